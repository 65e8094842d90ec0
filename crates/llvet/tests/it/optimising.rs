//! `llvet opt`

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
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

/// An interpreter's loop, whose switch has so many arms that its edges are changed in bulk.
fn huge_switch(seed: u64) -> String {
    const ARMS: u64 = 700;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let chooser = if seed.is_multiple_of(4) { "650" } else { "%turn" };
    let cases: String =
        (0..ARMS).map(|n| format!("i32 {n}, label %arm{}\n", n - random.next_u64() % 2 * (n % 2))).collect();
    let arm = |n: u64| {
        let update = format!(
            "%l{n} = load i32, ptr %slot\n%k{n} = add i32 {n}, 1\n%v{n} = xor i32 %l{n}, %k{n}\nstore i32 %v{n}, ptr %slot"
        );
        let body = match random.next_u64() % 6 {
            0 => "br label %join".to_owned(),
            1 => format!("{update}\nbr label %arm{}", n + 1),
            2 => format!("br i1 true, label %then{n}, label %join\nthen{n}:\n{update}\nbr label %join"),
            3 => format!("br i1 false, label %then{n}, label %join\nthen{n}:\n{update}\nbr label %join"),
            4 => format!("br i1 %odd, label %then{n}, label %join\nthen{n}:\n{update}\nbr label %join"),
            _ => format!("store i32 {n}, ptr %slot\nbr label %join"),
        };
        format!("arm{n}:\n{body}\n")
    };
    let arms: String = (0..ARMS).map(arm).collect();
    format!(
        "define i32 @f() {{\nentry:\n%slot = alloca i32\nstore i32 1, ptr %slot\nbr label %head
        head:\n%turn = phi i32 [0, %entry], [%next, %join]\n%odd = trunc i32 %turn to i1
        switch i32 {chooser}, label %join [\n{cases}]\n{arms}arm{ARMS}:\nbr label %join
        join:\n%got = load i32, ptr %slot\n%mixed = mul i32 %got, 31\nstore i32 %mixed, ptr %slot
        %next = add i32 %turn, 1\n%more = icmp ult i32 %next, {ARMS}\nbr i1 %more, label %head, label %end
        end:\nret i32 %mixed\n}}"
    )
}

#[test]
fn a_huge_switch_keeps_its_meaning() {
    for seed in 0..8 {
        let scratch = Scratch::with(&[("in.ll", &huge_switch(seed))]);
        assert_eq!(scratch.run(&["opt", "in.ll", "-o", "out.ll"]).ending(), (0, "ok"));
        let [before, after] = ["in.ll", "out.ll"].map(|file| scratch.run(&["run", "--entry", "f", file]).report);
        assert!(before["result"].is_string() && before["result"] == after["result"], "seed {seed}: {before} {after}");
    }
}
