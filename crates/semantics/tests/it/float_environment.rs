//! Constrained intrinsics, and functions that flush denormals.

use llvet_ir::DenormalMode::{self, Dynamic, Ieee, PositiveZero, PreserveSign};
use llvet_semantics::decoded::Intrinsic;
use llvet_semantics::{Choice, DenormalHandling, Denormals};

use crate::harness::{Program, Recorder, check};

#[test]
fn every_constrained_intrinsic_is_known() {
    let names =
        "fadd fsub fmul fdiv frem fma fmuladd fptoui fptosi uitofp sitofp fptrunc fpext fcmp fcmps sqrt pow powi
        ldexp sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log10 log2 rint lrint llrint nearbyint maxnum
        minnum maximum minimum ceil floor round roundeven lround llround trunc";
    for name in names.split_whitespace() {
        assert!(Intrinsic::named(&format!("llvm.experimental.constrained.{name}.f64")).is_some(), "{name}");
    }
}

#[test]
fn constrained_intrinsics_run_in_the_default_environment_alone() {
    let table = r#"call i1 @C.fcmps.f64(double 1.0, double 2.0, metadata !"olt", STRICT) => 1
        call i1 @C.fcmp.f64(double 0x7FF8000000000000, double 2.0, metadata !"oge", STRICT) => 0
        call <2 x i1> @C.fcmp.v2f32(<2 x float> <float 1.0, float 2.0>, <2 x float> splat (float 2.0), metadata !"une", STRICT) => [1, 0]
        call i32 @C.lrint.i32.f64(double 2.5, metadata !"round.dynamic", STRICT) => 2
        call i32 @C.fptosi.i32.f64(double -2.5, STRICT) => -2
        call i32 @C.lrint.i32.f64(double 3.5, metadata !"round.tonearest", STRICT) => 4
        call i32 @C.lrint.i32.f64(double 2.5, metadata !"round.upward", STRICT) => unsupported(a float operation in the rounding mode "round.upward")
        call float @llvm.fptrunc.round.f32.f64(double 0.1, metadata !"round.towardzero") => unsupported(a float operation in the rounding mode "round.towardzero")"#;
    check(&table.replace("@C", "@llvm.experimental.constrained").replace("STRICT", r#"metadata !"fpexcept.strict""#));
}

/// The bits of each result that `operation` may have, in the order of the options. In it, `TINY` is the negative
/// double nearest zero, and `LEAST` is the least normal double.
fn results(denormals: Denormals, operation: &str) -> Vec<u128> {
    let operation = operation.replace("TINY", "0x8000000000000001").replace("LEAST", "0x0010000000000000");
    let program = Program::new("", &operation);
    let run = |option| {
        let mut cx = Recorder { denormals: Some(denormals), option, ..Recorder::default() };
        (program.run(&mut cx, &[]).unwrap().scalar().bits.low_u128(), cx.offered)
    };
    let (first, offered) = run(0);
    assert!(offered.iter().all(|&offer| offer == (Choice::Float, 2)));
    if offered.is_empty() { vec![first] } else { vec![first, run(1).0] }
}

fn modes(output: DenormalMode, input: DenormalMode) -> Denormals {
    let handling = DenormalHandling { output, input };
    Denormals { general: handling, float: handling }
}

const NEGATIVE_ZERO: u128 = 1 << 63;

#[test]
fn denormal_operands_must_be_taken_for_zero() {
    for operation in [
        "fmul double TINY, 0x7FE0000000000000",
        "call double @llvm.floor.f64(double TINY)",
        "call double @llvm.ldexp.f64.i32(double TINY, i32 100)",
        "call double @llvm.minnum.f64(double TINY, double 1.0)",
        "call double @llvm.canonicalize.f64(double TINY)",
        "call double @llvm.fmuladd.f64(double TINY, double 2.0, double TINY)",
        "call double @llvm.vector.reduce.fmul.v1f64(double 2.0, <1 x double> <double TINY>)",
    ] {
        assert_eq!(results(modes(Ieee, PreserveSign), operation), [NEGATIVE_ZERO], "{operation}");
        assert_eq!(results(modes(Ieee, PositiveZero), operation), [0], "{operation}");
        assert!(results(Denormals::IEEE, operation)[0] > NEGATIVE_ZERO, "{operation}");
    }
    assert_eq!(results(modes(Ieee, PreserveSign), "fcmp oeq double TINY, 0.0"), [1]);
    assert_eq!(results(modes(PreserveSign, Ieee), "fcmp oeq double TINY, 0.0"), [0]);
    assert_eq!(results(modes(Ieee, PreserveSign), "fpext float 0x36A0000000000000 to double"), [0]);
}

#[test]
fn denormal_results_may_be_flushed() {
    let (operation, exact) = ("fmul double LEAST, -0.5", NEGATIVE_ZERO | 1 << 51);
    assert_eq!(results(modes(PreserveSign, Ieee), operation), [NEGATIVE_ZERO, exact]);
    assert_eq!(results(modes(PositiveZero, Ieee), operation), [exact, 0]);
    for denormals in [Denormals::IEEE, modes(Ieee, PreserveSign), modes(Dynamic, Dynamic)] {
        assert_eq!(results(denormals, operation), [exact]);
    }
}

#[test]
fn float_has_modes_of_its_own() {
    let denormals = Denormals { general: DenormalHandling::IEEE, ..modes(PreserveSign, PreserveSign) };
    assert_eq!(results(denormals, "fptrunc double 0x36A0000000000000 to float"), [0, 1]);
    assert_eq!(results(denormals, "fadd double TINY, 0.0"), [NEGATIVE_ZERO | 1]);
}

#[test]
fn operations_on_bits_never_flush() {
    let denormals = modes(PreserveSign, PreserveSign);
    for operation in [
        "fneg double TINY",
        "call double @llvm.fabs.f64(double TINY)",
        "call double @llvm.copysign.f64(double TINY, double 1.0)",
        "call i1 @llvm.is.fpclass.f64(double TINY, i32 16)",
    ] {
        assert_eq!(results(denormals, operation), [1], "{operation}");
    }
}
