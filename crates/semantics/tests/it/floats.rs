//! Floats in every format, their NaNs, and the fast-math flags.

use std::collections::BTreeSet;

use llvet_semantics::Bits;
use llvet_semantics::float::Format;
use proptest::prelude::any;

use crate::domains::for_all;
use crate::harness::{Program, Recorder, check};

#[test]
fn arithmetic_rounds_in_each_format() {
    check(
        "fadd double 0.1, 0.2 => 0.30000000000000004
        frem float -7.5, 2.0 => -1.5
        %x = fadd half 2048.0, 1.0; bitcast half %x to i16 => 26624
        %x = fdiv bfloat 1.0, 3.0; bitcast bfloat %x to i16 => 16043
        %x = uitofp i64 -1 to x86_fp80; fptoui x86_fp80 %x to i64 => -1
        %x = sitofp i8 2 to fp128; %y = call fp128 @llvm.sqrt.f128(fp128 %x); fptrunc fp128 %y to double => 1.4142135623730951
        uitofp i32 65519 to half => 65504
        uitofp i32 65520 to half => inf
        %x = shl i300 -3, 200; %y = sitofp i300 %x to double; %z = fptosi double %y to i300; ashr exact i300 %z, 200 => -3
        %x = shl i300 9007199254740993, 200; %y = or i300 %x, 1; %d = uitofp i300 %y to double; %z = fptoui double %d to i300; lshr i300 %z, 200 => 9007199254740994
        fptoui double -0.5 to i8 => 0
        fptosi double -128.5 to i8 => -128
        fptosi double 128.0 to i8 => poison(float-to-int: 128.0 does not fit in i8)
        fptoui float -1.0 to i8 => poison(float-to-int: -1.0 does not fit in unsigned i8)
        fcmp ueq double 0x7FF8000000000000, 1.0 => 1
        fcmp one double 0.0, -0.0 => 0
        fadd ppc_fp128 zeroinitializer, zeroinitializer => unsupported(arithmetic on ppc_fp128)",
    );
}

#[test]
fn fast_math_flags_make_poison() {
    check(
        "fdiv nnan double 0.0, 0.0 => poison(fast-math: the result is NaN, which `nnan` excludes)
        fdiv ninf double 1.0, 0xFFF0000000000000 => poison(fast-math: an operand is -inf, which `ninf` excludes)
        fdiv nnan double 1.0, 0.0 => inf
        fcmp nnan true float 0x7FF8000000000000, 1.0 => poison(fast-math: an operand is NaN, which `nnan` excludes)
        select nnan i1 true, float 6.0, float 0x7FF8000000000000 => 6.0
        fneg ninf float undef => poison(fast-math: the result is inf, which `ninf` excludes, for one choice of undef bits)
        uitofp nneg i8 -1 to float => poison(nneg: -1 is negative)",
    );
}

#[test]
fn undef_floats() {
    check(
        "call float @llvm.fabs.f32(float undef) => undef(0x7fffffff)
        call float @llvm.copysign.f32(float 1.0, float undef) => undef(0x80000000)
        fadd float undef, 1.0 => undef(~0xffffffff)
        fcmp ogt double undef, 1.0 => undef(0x1)
        fcmp ogt double -1.0, undef => undef(0x1)
        fcmp oeq double undef, 2.5 => undef(0x1)
        fcmp ogt double undef, 0x7FF0000000000000 => undef(~0x1)
        fcmp false double undef, 1.0 => 0",
    );
}

/// The bits of the `float` that `body` gives by default, and under every choice.
fn outcomes(body: &str) -> (u64, Vec<u64>) {
    let program = Program::new("", body);
    let under =
        |option| program.run(&mut Recorder { option, ..Recorder::default() }, &[]).unwrap().scalar().bits.low_u64();
    (under(0), (0..12).map(under).collect::<BTreeSet<_>>().into_iter().collect())
}

#[test]
fn choices_cover_what_langref_allows() {
    assert_eq!(outcomes("fdiv float 0.0, 0.0"), (0xffc0_0000, vec![0x7fc0_0000, 0xffc0_0000]));
    let propagated = vec![0x7f80_0001, 0x7fc0_0000, 0x7fc0_0001, 0xff80_0001, 0xffc0_0000, 0xffc0_0001];
    assert_eq!(outcomes("%x = bitcast i32 2139095041 to float; fadd float 1.0, %x"), (0x7fc0_0001, propagated));
    assert_eq!(outcomes("%x = bitcast i32 2139095041 to float; fneg float %x"), (0xff80_0001, vec![0xff80_0001]));
    assert_eq!(outcomes("fptrunc double 0x7FF0000000000001 to float"), (0x7fc0_0000, vec![0x7fc0_0000, 0xffc0_0000]));
    assert_eq!(outcomes("fsub nsz float 1.0, 1.0"), (0, vec![0, 0x8000_0000]));
    assert_eq!(
        outcomes("call float @llvm.fmuladd.f32(float 4097.0, float 4097.0, float -16785408.0)"),
        (0, vec![0, 0x3f80_0000])
    );
}

#[test]
fn software_formats_agree_with_the_host() {
    // A format of more than twice the precision rounds innocently, so `fp128` must give what `double` does.
    for_all(2000, (any::<f64>(), any::<f64>(), any::<i64>()), |(x, y, integer)| {
        let [a, b] = [x, y].map(|value| Format::Double.convert(value.to_bits().into(), Format::Quad));
        let narrow = |quad| f64::from_bits(Format::Quad.convert(quad, Format::Double) as u64);
        let same =
            |found: f64, expected: f64| found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
        assert!(same(narrow(Format::Quad.sqrt(a)), x.sqrt()));
        assert!(same(narrow(Format::Quad.quotient(a, b)), x / y));
        assert!(same(narrow(Format::Quad.round_signed(&Bits::new(64, integer as u128))), integer as f64));
        assert_eq!(Format::Quad.to_integer_saturating(a, 64, true).low_u64(), x as i64 as u64);
        assert_eq!(Format::Double.to_integer_saturating(x.to_bits().into(), 128, false).low_u128(), x as u128);
    });
}

#[test]
fn every_half_has_the_right_root() {
    for half in 0..0x7c00 {
        let root = Format::Double.sqrt(Format::Half.convert(half, Format::Double));
        assert_eq!(Format::Half.sqrt(half), Format::Double.convert(root, Format::Half), "{half:#x}");
    }
}
