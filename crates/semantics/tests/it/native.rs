//! Instructions and intrinsics against the processor, on seeded operands, through LLVM's JIT.

use std::fmt::Write;
use std::process::Command;

use llvet_ir::{Module, Type};
use llvet_semantics::float::Format;
use llvet_semantics::{Bits, Byte, Scalar, State, Value, decode, encode, filled};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::harness::{Program, Recorder};

const ROUNDS: usize = 200;
/// The bytes set aside for each operand and each result.
const SLOT: usize = 64;

/// One instruction, with `?` for each operand to be varied.
struct Case {
    result: String,
    text: String,
    /// Whether the NaN must be the very one that the processor gives, which needs the operands' order to be fixed.
    same_nan: bool,
}

fn instruction(result: &str, text: &str) -> Case {
    Case { result: result.into(), text: text.into(), same_nan: false }
}

/// A call, in which a parameter that is only a type is varied.
fn call(result: &str, name: &str, params: &[&str]) -> Case {
    let args: Vec<_> = params
        .iter()
        .map(|&param| if param.ends_with('>') || !param.contains(' ') { format!("{param} ?") } else { param.into() })
        .collect();
    instruction(result, &format!("call {result} @llvm.{name}({})", args.join(", ")))
}

fn suffix(ty: &str) -> &str {
    match ty {
        "half" => "f16",
        "bfloat" => "bf16",
        "float" => "f32",
        "double" => "f64",
        "x86_fp80" => "f80",
        "fp128" => "f128",
        _ => ty,
    }
}

impl Case {
    /// The parameter list, and the instruction with the parameters in it.
    fn function(&self) -> (Vec<String>, String) {
        let (mut types, mut body) = (Vec::<String>::new(), String::new());
        for piece in self.text.split_inclusive('?') {
            body += piece.trim_end_matches('?');
            if piece.ends_with('?') {
                let before = piece.trim_end_matches(['?', ' ']);
                let start =
                    if before.ends_with('>') { before.rfind('<') } else { before.rfind([' ', '(']).map(|at| at + 1) };
                types.push(start.map_or_else(|| types[0].clone(), |start| before[start..].into()));
                write!(body, "%p{}", types.len() - 1).unwrap();
            }
        }
        (types, body)
    }
}

/// Favours the values at which operations change course.
fn random_scalar(rng: &mut TestRng, format: Option<Format>, width: u32) -> Bits {
    let any = Bits::from_words(width, std::iter::repeat_with(|| rng.next_u64()));
    let (kind, small) =
        (rng.next_u32() % 8, Bits::new(8, (rng.next_u32() % 80).wrapping_sub(8).into()).resize_signed(width));
    let Some(format) = format else {
        return match kind {
            0..3 => small,
            3 => &Bits::sign_bit(width) - &Bits::new(width, (rng.next_u32() % 2).into()),
            4 => any.ashr(rng.next_u32() % width),
            _ => any,
        };
    };
    let exponent_is_set = any.low_u128() >> 64 & 0x7fff != 0;
    let magnitude = match kind {
        0 => [0, 1, format.infinity(), format.nan(&[])][rng.next_u32() as usize % 4],
        1..4 => format.ldexp(format.round_signed(&small), -1),
        4 | 5 => format.ldexp(format.round_unsigned(&any), (rng.next_u32() % 80) as i32 - 10 - width as i32),
        _ if format == Format::X87 => any.low_u128() & !(1 << 63) | u128::from(exponent_is_set) << 63,
        _ => any.low_u128(),
    };
    Bits::new(width, magnitude ^ (u128::from(rng.next_u32() % 2) * format.sign()))
}

fn format_of(m: &Module, ty: Type) -> Option<Format> {
    m.types.float_kind(m.types.scalar(ty)).and_then(Format::of)
}

fn agrees(m: &Module, ty: Type, ours: &Value, native: &Value, same_nan: bool) -> bool {
    let Value::Scalar(scalar) = ours else {
        let parts = m.types.parts(ty).iter().cycle().zip(ours.parts().iter().zip(native.parts()));
        return parts.into_iter().all(|(&ty, (ours, native))| agrees(m, ty, ours, native, same_nan));
    };
    let both_nan = format_of(m, ty)
        .is_some_and(|format| [scalar, native.scalar()].iter().all(|x| format.is_nan(x.bits.low_u128())));
    matches!(scalar.state, State::Poison(_)) || scalar.bits == native.scalar().bits || both_nan && !same_nan
}

/// A function that applies case `index` to each round's operands and prints the results.
fn driver(index: usize, case: &Case, inputs: &[u8]) -> String {
    let (types, body) = case.function();
    let (size, stride) = (inputs.len(), SLOT * types.len());
    let data: String = inputs.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let loads: String = (types.iter().enumerate())
        .map(|(n, ty)| {
            format!(
                "%a{n} = getelementptr i8, ptr %row, i64 {}\n%p{n} = load volatile {ty}, ptr %a{n}, align 1\n",
                n * SLOT
            )
        })
        .collect();
    format!(
        "@in{index} = global [{size} x i8] c\"{data}\"
        define void @case{index}() {{
        entry:
          br label %loop
        loop:
          %at = phi i64 [0, %entry], [%next, %loop]
          %row = getelementptr i8, ptr @in{index}, i64 %at
          {loads}%result = {body}
          store {} %result, ptr @out
          call i64 @write(i32 1, ptr @out, i64 {SLOT})
          %next = add i64 %at, {stride}
          %more = icmp ult i64 %next, {size}
          br i1 %more, label %loop, label %done
        done:
          ret void
        }}\n",
        case.result
    )
}

fn compare(cases: &[Case]) {
    compare_if(true, cases);
}

/// Gives a digest of llvet's results, so that they can be checked where the processor cannot run the cases.
fn compare_if(can_run: bool, cases: &[Case]) -> u64 {
    let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let mut text =
        format!("@out = global [{SLOT} x i8] zeroinitializer, align {SLOT}\ndeclare i64 @write(i32, ptr, i64)\n");
    let (mut main, mut expected) = (String::new(), Vec::new());
    for (index, case) in cases.iter().enumerate() {
        let (types, body) = case.function();
        let params: Vec<_> = types.iter().enumerate().map(|(n, ty)| format!("{ty} %p{n}")).collect();
        let program = Program::with_layout(llvet_ir::DEFAULT_DATA_LAYOUT, &params.join(", "), &body);
        let (m, mut inputs, mut rounds) = (&program.module, Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let random_value = |param: &llvet_ir::Param| {
                let mut value = filled(m, param.ty, 1, &|width| Scalar::int(width, 0));
                value.for_each_scalar_mut(&mut |lane| {
                    lane.bits = random_scalar(&mut rng, format_of(m, param.ty), lane.width())
                });
                value
            };
            let args: Vec<_> = program.function().params.iter().map(random_value).collect();
            // Operands that are UB, or whose result is arbitrary, are left out.
            let mut cx = Recorder::default();
            let Ok(result) = program.run(&mut cx, &args) else { continue };
            if cx.offered.iter().any(|&(choice, _)| choice == llvet_semantics::Choice::Freeze) {
                continue;
            }
            for (param, arg) in program.function().params.iter().zip(&args) {
                let mut bytes = [Byte::UNWRITTEN; SLOT];
                encode(m, param.ty, 1, arg, &mut bytes[..m.layout_of(param.ty).unwrap().store_size as usize]);
                inputs.extend(bytes.map(|byte| byte.bits));
            }
            rounds.push((args, result));
        }
        assert!(rounds.len() > ROUNDS / 10, "{} is seldom defined", case.text);
        text += &driver(index, case, &inputs);
        writeln!(main, "call void @case{index}()").unwrap();
        expected.push((program, rounds));
    }
    let results: String = expected.iter().flat_map(|(_, rounds)| rounds).map(|(_, ours)| hex(ours)).collect();
    let digest = results.bytes().fold(0u64, |digest, byte| digest.wrapping_mul(1_000_003) ^ u64::from(byte));
    if !can_run {
        return digest;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{text}define i32 @main() {{\n{main}ret i32 0\n}}")).unwrap();
    let output =
        Command::new("lli-22").arg("--dlopen=libgcc_s.so.1").arg(file.path()).output().expect("lli-22 is on PATH");
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}", errors.split("Stack dump").next().unwrap());

    let (mut slots, mut wrong) = (output.stdout.chunks(SLOT), String::new());
    for (case, (program, rounds)) in cases.iter().zip(&expected) {
        let (m, ty) = (&program.module, program.result_type());
        let differences = rounds.iter().filter_map(|(args, ours)| {
            let bytes: Vec<_> = slots.next().unwrap().iter().copied().map(Byte::defined).collect();
            let native =
                decode(&mut Recorder::default(), m, ty, &bytes[..m.layout_of(ty).unwrap().store_size as usize])
                    .unwrap();
            let (args, same) = (Value::List(args.clone()), agrees(m, ty, ours, &native, case.same_nan));
            (!same).then(|| format!("on {} gives {} and not {}", hex(&args), hex(ours), hex(&native)))
        });
        if let [first, rest @ ..] = &differences.collect::<Vec<_>>()[..] {
            writeln!(wrong, "{} {first} ({} more)", case.text, rest.len()).unwrap();
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
    digest
}

/// Whether this is an x86-64 processor with all of these extensions.
macro_rules! has_extensions {
    ($($name:tt),*) => {{
        #[cfg(target_arch = "x86_64")]
        let has_all = true $(&& std::arch::is_x86_feature_detected!($name))*;
        #[cfg(not(target_arch = "x86_64"))]
        let has_all = false;
        has_all
    }};
}

fn hex(value: &Value) -> String {
    match value {
        Value::Scalar(scalar) => format!("{:x}", scalar.bits.to_big()),
        Value::List(parts) => format!("[{}]", parts.iter().map(hex).collect::<Vec<_>>().join(" ")),
    }
}

#[test]
#[ignore = "needs lli-22 on x86-64"]
fn integers() {
    let mut cases = Vec::new();
    for t in ["i7", "i16", "i32", "i64", "i128", "i256"] {
        for op in "add sub mul udiv sdiv urem srem shl lshr ashr".split(' ') {
            cases.push(instruction(t, &format!("{op} {t} ?, ?")));
        }
        for name in "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat".split(' ') {
            cases.push(call(t, &format!("{name}.{t}"), &[t, t]));
        }
        cases.extend(
            ["sadd", "uadd", "ssub", "usub", "smul", "umul"]
                .map(|op| call(&format!("{{{t}, i1}}"), &format!("{op}.with.overflow.{t}"), &[t, t])),
        );
        cases.extend(["abs", "ctlz", "cttz"].map(|name| call(t, &format!("{name}.{t}"), &[t, "i1 false"])));
        cases.extend(["ctpop", "bitreverse"].map(|name| call(t, &format!("{name}.{t}"), &[t])));
        cases.extend(["fshl", "fshr"].map(|name| call(t, &format!("{name}.{t}"), &[t, t, t])));
        cases.extend(["scmp", "ucmp"].map(|name| call("i8", &format!("{name}.i8.{t}"), &[t, t])));
    }
    for t in ["i16", "i32"] {
        cases.extend(["bswap"].map(|name| call(t, &format!("{name}.{t}"), &[t])));
        cases.push(call(t, &format!("clmul.{t}"), &[t, t]));
        for name in ["smul", "umul", "sdiv", "udiv"] {
            cases.extend(["fix", "fix.sat"].map(|kind| call(t, &format!("{name}.{kind}.{t}"), &[t, t, "i32 5"])));
        }
    }
    for name in "add mul and or xor smin smax umin umax".split(' ') {
        cases.push(call("i16", &format!("vector.reduce.{name}.v5i16"), &["<5 x i16>"]));
    }
    cases.push(instruction("<5 x i3>", "bitcast <3 x i5> ? to <5 x i3>"));
    cases.push(call("<8 x i1>", "get.active.lane.mask.v8i1.i32", &["i32", "i32"]));
    cases.push(call("<8 x i32>", "experimental.vector.compress.v8i32", &["<8 x i32>", "<8 x i1>", "<8 x i32>"]));
    compare(&cases);
}

#[test]
#[ignore = "needs lli-22 on x86-64"]
fn floats() {
    let mut cases = Vec::new();
    let formats = ["half", "float", "double", "x86_fp80", "fp128"];
    for (rank, t) in formats.into_iter().enumerate() {
        let (s, same_nan) = (suffix(t), matches!(t, "float" | "double" | "x86_fp80"));
        cases.extend(["fadd", "fmul", "frem"].map(|op| instruction(t, &format!("{op} {t} ?, ?"))));
        cases.extend(["fsub", "fdiv"].map(|op| Case { same_nan, ..instruction(t, &format!("{op} {t} ?, ?")) }));
        for predicate in "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split(' ') {
            cases.push(instruction("i1", &format!("fcmp {predicate} {t} ?, ?")));
        }
        for narrow in &formats[..rank] {
            cases.push(Case { same_nan, ..instruction(narrow, &format!("fptrunc {t} ? to {narrow}")) });
            cases.push(instruction(t, &format!("fpext {narrow} ? to {t}")));
        }
        for i in ["i8", "i64", "i128"] {
            cases.extend(["fptosi", "fptoui"].map(|op| instruction(i, &format!("{op} {t} ? to {i}"))));
            cases.extend(["sitofp", "uitofp"].map(|op| instruction(t, &format!("{op} {i} ? to {t}"))));
            cases.extend(["fptosi", "fptoui"].map(|op| call(i, &format!("{op}.sat.{i}.{s}"), &[t])));
        }
        for name in "sqrt fabs floor ceil trunc round roundeven rint nearbyint".split(' ') {
            cases.push(Case { same_nan, ..call(t, &format!("{name}.{s}"), &[t]) });
        }
        cases.push(call(t, &format!("copysign.{s}"), &[t, t]));
        // LLVM cannot compile these for the wider formats.
        if !matches!(t, "x86_fp80" | "fp128") {
            cases.extend(
                ["minimum", "maximum", "minimumnum", "maximumnum"].map(|name| call(t, &format!("{name}.{s}"), &[t, t])),
            );
        }
        cases.extend(["lround", "lrint"].map(|name| call("i64", &format!("{name}.i64.{s}"), &[t])));
        cases.extend((0..10).map(|bit| call("i1", &format!("is.fpclass.{s}"), &[t, &format!("i32 {}", 1 << bit)])));
        cases.push(call(t, &format!("fma.{s}"), &[t, t, t]));
        cases.push(call(t, &format!("ldexp.{s}.i32"), &[t, "i32"]));
        cases.push(call(&format!("{{{t}, i32}}"), &format!("frexp.{s}.i32"), &[t]));
        // LLVM cannot compile these for `half`.
        if t != "half" {
            cases.push(call(&format!("{{{t}, {t}}}"), &format!("modf.{s}"), &[t]));
            cases.push(call(t, &format!("powi.{s}.i32"), &[t, "i32"]));
        }
    }
    cases.push(call("float", "vector.reduce.fadd.v4f32", &["float", "<4 x float>"]));
    cases.push(call("float", "vector.reduce.fminimum.v4f32", &["<4 x float>"]));
    compare(&cases);
}

#[test]
#[ignore = "needs lli-22 on x86-64"]
fn x86() {
    let signatures = "sse2.pmovmskb.128:i32,b avx2.pmovmskb:i32,B sse.movmsk.ps:i32,s avx.movmsk.pd.256:i32,F
        ssse3.pshuf.b.128:b,b,b avx2.pshuf.b:B,B,B avx2.permd:D,D,D avx2.permps:S,S,D avx.vpermilvar.ps.256:S,S,D
        avx.vpermilvar.pd.256:F,F,Q sse41.pblendvb:b,b,b,b sse41.blendvps:s,s,s,s avx.blendv.pd.256:F,F,F,F
        sse2.packsswb.128:b,w,w sse2.packssdw.128:w,d,d avx2.packuswb:B,W,W sse41.packusdw:w,d,d sse2.pavg.b:b,b,b
        avx2.pavg.w:W,W,W ssse3.psign.b.128:b,b,b avx2.psign.d:D,D,D sse2.pmulh.w:w,w,w avx2.pmulhu.w:W,W,W
        ssse3.pmul.hr.sw.128:w,w,w sse2.pmadd.wd:d,w,w avx2.pmadd.ub.sw:W,B,B sse2.psad.bw:q,b,b avx2.psad.bw:Q,B,B
        ssse3.phadd.w.128:w,w,w avx2.phsub.d:D,D,D avx2.phadd.sw:W,W,W ssse3.phsub.sw.128:w,w,w sse41.phminposuw:w,w
        sse2.psll.q:q,q,q sse2.psrl.w:w,w,w avx2.psra.d:D,D,d avx2.psrl.q:Q,Q,q sse2.pslli.w:w,w,i32 sse2.psrai.w:w,w,i32
        avx2.psrli.q:Q,Q,i32 avx2.psllv.d:d,d,d avx2.psrlv.q.256:Q,Q,Q avx2.psrav.d.256:D,D,D sse41.ptestz:i32,q,q
        sse41.ptestc:i32,q,q avx.ptestnzc.256:i32,Q,Q pclmulqdq:q,q,q,1 pclmulqdq:q,q,q,16 sse42.crc32.32.8:i32,i32,i8
        sse42.crc32.32.32:i32,i32,i32 sse42.crc32.64.64:i64,i64,i64 bmi.bextr.32:i32,i32,i32 bmi.bextr.64:i64,i64,i64
        bmi.bzhi.32:i32,i32,i32 bmi.bzhi.64:i64,i64,i64 bmi.pdep.64:i64,i64,i64 bmi.pext.32:i32,i32,i32 sse.min.ps:s,s,s
        sse2.max.sd:f,f,f avx.max.pd.256:F,F,F sse.min.ss:s,s,s sse.cmp.ss:s,s,s,5 sse.comieq.ss:i32,s,s
        sse2.ucomineq.sd:i32,f,f sse2.comilt.sd:i32,f,f sse.ucomile.ss:i32,s,s sse.comigt.ss:i32,s,s sse.comige.ss:i32,s,s
        sse3.hadd.ps:s,s,s avx.hsub.pd.256:F,F,F sse3.addsub.ps:s,s,s sse.cvtss2si:i32,s sse2.cvttsd2si64:i64,f
        sse2.cvtps2dq:d,s sse2.cvttpd2dq:d,f avx.cvt.pd2dq.256:d,F avx.cvtt.ps2dq.256:D,S sse2.cvtpd2ps:s,f
        avx.cvt.pd2.ps.256:s,F sse2.cvtsd2ss:s,s,f avx.vtestz.ps:i32,s,s avx.vtestc.pd.256:i32,F,F avx.vtestnzc.pd:i32,f,f
        sse41.insertps:s,s,s,-98 sse41.insertps:s,s,s,112 sse41.mpsadbw:w,b,b,5 avx2.mpsadbw:W,B,B,51 sse41.dpps:s,s,s,-3
        sse41.dppd:f,f,f,49 avx.dp.ps.256:S,S,S,118 fma.vfmaddsub.ps:s,s,s,s fma.vfmaddsub.pd.256:F,F,F,F
        aesni.aesenc:q,q,q aesni.aesenclast:q,q,q aesni.aesdec:q,q,q aesni.aesdeclast:q,q,q aesni.aesimc:q,q
        aesni.aeskeygenassist:q,q,27";
    let mut cases: Vec<_> = signatures.split_whitespace().map(x86_call).collect();
    cases.extend((0..32).map(|predicate| x86_call(&format!("avx.cmp.pd.256:F,F,F,{predicate}"))));
    for (name, t) in [("addcarry.32", "i32"), ("addcarry.64", "i64"), ("subborrow.32", "i32"), ("subborrow.64", "i64")]
    {
        cases.push(call(&format!("{{i8, {t}}}"), &format!("x86.{name}"), &["i8", t, t]));
    }
    for mode in [0, 1, 2, 11, 5].map(|mode| format!("i32 {mode}")) {
        cases.push(call("<4 x double>", "x86.avx.round.pd.256", &["<4 x double>", &mode]));
        cases.push(call("<4 x float>", "x86.sse41.round.ss", &["<4 x float>", "<4 x float>", &mode]));
        cases.push(call("<8 x i16>", "x86.vcvtps2ph.128", &["<4 x float>", &mode]));
    }
    let can_run = has_extensions!("avx2", "fma", "f16c", "bmi1", "bmi2", "aes", "pclmulqdq");
    assert_eq!(compare_if(can_run, &cases), 2_557_378_821_319_338_595);
}

#[test]
#[ignore = "needs lli-22 on x86-64"]
fn x86_hashes() {
    let signatures =
        "sha1rnds4:d,d,d,0 sha1rnds4:d,d,d,1 sha1rnds4:d,d,d,2 sha1rnds4:d,d,d,3 sha1nexte:d,d,d sha1msg1:d,d,d
        sha1msg2:d,d,d sha256rnds2:d,d,d,d sha256msg1:d,d,d sha256msg2:d,d,d";
    let cases: Vec<_> = signatures.split_whitespace().map(x86_call).collect();
    assert_eq!(compare_if(has_extensions!("sha"), &cases), 17_799_174_499_803_499_974);
}

/// A name is followed by its result and parameters. A letter is a vector of 128 bits, or of 256 as a capital.
fn x86_call(signature: &str) -> Case {
    let spell = |code: &str| {
        let lanes =
            [("b", "i8", 16), ("w", "i16", 8), ("d", "i32", 4), ("q", "i64", 2), ("s", "float", 4), ("f", "double", 2)];
        match lanes.into_iter().find(|(letter, ..)| code.eq_ignore_ascii_case(letter)) {
            Some((letter, lane, count)) => format!("<{} x {lane}>", if code == letter { count } else { 2 * count }),
            None if code.starts_with('i') => code.to_owned(),
            None => format!("i8 {code}"),
        }
    };
    let (name, codes) = signature.split_once(':').unwrap();
    let types: Vec<_> = codes.split(',').map(spell).collect();
    call(&types[0], &format!("x86.{name}"), &types[1..].iter().map(String::as_str).collect::<Vec<_>>())
}
