//! A math intrinsic gives what the library's function of the same name gives.

use std::fmt::Write;
use std::process::Command;

use llvet_machine::EngineKind;
use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::harness::{Program, compile, source};
use crate::native::builds_agree_with_native;

/// Each type, with the suffixes of its intrinsics and functions, and its width.
const FORMATS: [(&str, &str, &str, u32); 3] =
    [("float", "f32", "f", 32), ("double", "f64", "", 64), ("x86_fp80", "f80", "l", 80)];

const UNARY: &str = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 sqrt fabs floor ceil \
    trunc round roundeven rint nearbyint";
/// Each intrinsic, with its function.
const BINARY: [(&str, &str); 5] =
    [("pow", "pow"), ("atan2", "atan2"), ("minnum", "fmin"), ("maxnum", "fmax"), ("copysign", "copysign")];

/// Special values, and random ones between -8 and 8.
fn operands() -> Vec<f64> {
    let mut random = Xoshiro256StarStar::seed_from_u64(1);
    let mut operands = vec![1.0, 0.0, -1.0, 0.5, f64::INFINITY];
    operands.extend((0..20).map(|_| (random.next_u64() >> 11) as f64 / (1u64 << 49) as f64 - 8.0));
    operands
}

/// Requires that two instructions on `%x` and `%y` give the same bits, or both a NaN, which may be any.
fn assert_agree(ty: &str, width: u32, declarations: &str, [ours, theirs]: [&str; 2]) {
    let narrow = |name: &str| match ty {
        "float" => format!("%{name} = fptrunc double %{name}.given to float"),
        "double" => format!("%{name} = bitcast double %{name}.given to double"),
        _ => format!("%{name} = fpext double %{name}.given to {ty}"),
    };
    let (x, y) = (narrow("x"), narrow("y"));
    let mut text = format!(
        "{declarations}
        define i32 @differs(double %x.given, double %y.given) {{
          {x}
          {y}
          %a = {ours}
          %b = {theirs}
          %a.bits = bitcast {ty} %a to i{width}
          %b.bits = bitcast {ty} %b to i{width}
          %equal = icmp eq i{width} %a.bits, %b.bits
          %a.nan = fcmp uno {ty} %a, %a
          %b.nan = fcmp uno {ty} %b, %b
          %nans = and i1 %a.nan, %b.nan
          %same = or i1 %equal, %nans
          %result = select i1 %same, i32 0, i32 1
          ret i32 %result
        }}
        define i32 @main() {{
          %total.0 = add i32 0, 0\n"
    );
    let operands = operands();
    for (index, (x, y)) in operands.iter().zip(operands.iter().rev()).enumerate() {
        let (x, y, next) = (x.to_bits(), y.to_bits(), index + 1);
        writeln!(text, "%one.{index} = call i32 @differs(double 0x{x:016X}, double 0x{y:016X})").unwrap();
        writeln!(text, "%total.{next} = add i32 %total.{index}, %one.{index}").unwrap();
    }
    writeln!(text, "ret i32 %total.{}\n}}", operands.len()).unwrap();
    assert_eq!(Program::new(&text).run(0).status(), 0, "`{ours}` differs from `{theirs}`");
}

#[test]
fn intrinsics_agree_with_the_library() {
    for (ty, overload, suffix, width) in FORMATS {
        let unary = UNARY.split_ascii_whitespace().map(|name| (name, name, format!("{ty} %x")));
        let binary = BINARY.map(|(intrinsic, function)| (intrinsic, function, format!("{ty} %x, {ty} %y")));
        for (intrinsic, function, args) in unary.chain(binary) {
            let callees = [format!("@llvm.{intrinsic}.{overload}"), format!("@{function}{suffix}")];
            let [ours, theirs] = callees.map(|callee| format!("{ty} {callee}({args})"));
            let declarations = format!("declare {ours}\ndeclare {theirs}");
            assert_agree(ty, width, &declarations, [&format!("call {ours}"), &format!("call {theirs}")]);
        }
    }
}

#[test]
fn frem_agrees_with_fmod() {
    for (ty, _, suffix, width) in FORMATS {
        let fmod = format!("{ty} @fmod{suffix}({ty} %x, {ty} %y)");
        assert_agree(ty, width, &format!("declare {fmod}"), [&format!("frem {ty} %x, %y"), &format!("call {fmod}")]);
    }
}

#[test]
fn the_exponential_of_one_is_the_double_nearest_to_e() {
    let declaration = "declare double @llvm.exp.f64(double)";
    assert_agree(
        "double",
        64,
        declaration,
        ["call double @llvm.exp.f64(double 1.0)", "fadd double 0x4005BF0A8B145769, 0.0"],
    );
}

#[test]
#[ignore = "needs clang on x86-64"]
fn x86_intrinsics() {
    // This is what a native run prints, which needs a processor with AVX2.
    let expected = include_str!("../programs/x86.txt");
    for (level, seeds) in [("-O0", 0..1), ("-O2", 0..4)] {
        let flags = [level, "-w", "-mavx2", "-mf16c", "-S", "-emit-llvm", "-o-"];
        let program = Program::new(&compile(Command::new("clang-22").args(flags).arg(source("x86.c"))));
        for seed in seeds {
            let ending = program.run_on(EngineKind::Fast, seed);
            assert_eq!((ending.status(), ending.stdout.as_str()), (0, expected), "{level}, seed {seed}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn facts_of_the_processor() {
    builds_agree_with_native(&["clang-22"], "processor.c", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn calls_and_types() {
    builds_agree_with_native(&["clang-22"], "calling.c", &[&["-O0"], &["-O2"]], 1);
}
