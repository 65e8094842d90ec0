//! What a module assumes of its processor.

use llvet_machine::{Options, Outcome};

use crate::harness::run;

const NEEDS_VSCALE: &str = "define i32 @main() vscale_range(2, 4) {\n%v = call i32 @llvm.vscale.i32()\nret i32 %v\n}";

#[test]
fn vscale_stays_in_the_range_that_functions_state() {
    let with = |vscale| run(NEEDS_VSCALE, &Options { vscale, ..Options::default() });
    assert_eq!([with(1).run.outcome, with(4).run.outcome], [Outcome::Exit(2), Outcome::Exit(4)]);
    assert!(matches!(with(8).run.outcome, Outcome::Unsupported(finding) if finding.message().contains("--vscale 2")));
}

#[test]
fn only_aarch64_fuses_a_multiply_add_by_default() {
    // A third times 3 rounds to 1, so only a fused operation sees that it falls short.
    let body = "define i32 @main() {
      %rest = call double @llvm.fmuladd.f64(double 0x3FD5555555555555, double 3.0, double -1.0)
      %short = fcmp olt double %rest, 0.0
      %status = zext i1 %short to i32
      ret i32 %status
    }";
    for (triple, status) in [("aarch64-linux-gnu", 1), ("x86_64-linux-gnu", 0)] {
        let ending = run(&format!("target triple = \"{triple}\"\n{body}"), &Options::default());
        assert_eq!(ending.run.outcome, Outcome::Exit(status));
    }
}
