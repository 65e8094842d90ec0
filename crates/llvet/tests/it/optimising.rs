//! `llvet opt`

use serde_json::json;

use crate::command::Scratch;

const PROGRAM: &str = "
define i32 @twice(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %r = mul nsw i32 %v, 2
  ret i32 %r
}
define i32 @main() noinline optnone {
  %a = add i32 20, 1
  %r = call i32 @twice(i32 %a)
  ret i32 %r
}";

#[test]
fn the_result_runs_alike_in_fewer_steps_and_each_step_is_proved() {
    let scratch = Scratch::with(&[("a.ll", PROGRAM)]);
    let run = scratch.run(&["opt", "a.ll", "--validate", "--verify-fixpoint", "-o", "b.ll", "-S"]);
    assert_eq!(run.ending(), (0, "ok"));
    assert_eq!(json!([run.report["proved"], run.report["bounded"], run.report["undecided"]]), json!([2, 0, 0]));
    let [before, after] = ["a.ll", "b.ll"].map(|file| scratch.run(&["run", file]).report);
    assert_eq!(json!([before["status"], after["status"], before["steps"], after["steps"]]), json!([42, 42, 8, 5]));
}

#[test]
fn only_the_named_passes_run_and_their_changes_are_shown() {
    let scratch = Scratch::with(&[("a.ll", PROGRAM)]);
    let run = scratch.run(&["opt", "a.ll", "--passes", "dce,mem2reg", "--print-changed", "--time-passes"]);
    assert!(run.stdout.contains("%r = mul nsw i32 %x, 2"), "{run:?}");
    assert!(run.stderr.starts_with("; *** IR Dump After mem2reg on @twice ***\n"), "{run:?}");
    assert!(run.stderr.contains("1  mem2reg\n") && run.stderr.ends_with("total\n"), "{run:?}");
    assert_eq!(run.report["passes"], json!([{ "name": "dce", "changed": 0 }, { "name": "mem2reg", "changed": 1 }]));
}

#[test]
fn bad_input_and_unknown_passes_write_nothing() {
    let scratch = Scratch::with(&[("a.ll", PROGRAM), ("bad.ll", "define void @f() {\n  ret i8 0\n}")]);
    assert_eq!(scratch.run(&["opt", "bad.ll", "-o", "out.ll"]).ending(), (1, "invalid"));
    let run = scratch.run(&["opt", "a.ll", "--passes", "mem2rag", "-o", "out.ll"]);
    assert!(run.status == 2 && run.stderr.contains("mem2reg"), "{run:?}");
    assert!(!scratch.path("out.ll").exists());
}
