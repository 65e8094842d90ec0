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
