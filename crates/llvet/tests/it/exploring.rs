//! `llvet explore`, and `llvet run --replay`.

use std::collections::BTreeSet;
use std::fs;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use serde_json::Value;

use crate::command::{Run, Scratch};

const THREADS: &str = "declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
define i32 @main() {
  %handle = alloca i64
  call i32 @pthread_create(ptr %handle, ptr null, ptr @other, ptr null)
  call ptr @own(ptr null)
  %thread = load i64, ptr %handle
  call i32 @pthread_join(i64 %thread, ptr null)
  %result = load i32, ptr @x
  ret i32 %result
}
@x = global i32 0
";

/// The least frozen value ends in status 0 and the others in 1, 2 and 3.
const FOUR_WAYS: &str = "define i32 @main() {\n  %x = freeze i2 poison\n  %y = zext i2 %x to i32\n  ret i32 %y\n}";

fn behaviours(run: &Run) -> &[Value] {
    run.report["behaviours"].as_array().unwrap_or_else(|| panic!("{run:?}"))
}

fn statuses(run: &Run) -> BTreeSet<i64> {
    behaviours(run).iter().map(|behaviour| behaviour["status"].as_i64().unwrap()).collect()
}

/// Explores `a.ll`, and checks that each replay file gives its behaviour on both engines.
fn explore(scratch: &Scratch, flags: &[&str]) -> Run {
    let explored = scratch.run(&[&["explore", "a.ll", "--seconds", "600"], flags].concat());
    for (behaviour, engine) in behaviours(&explored).iter().flat_map(|it| [(it, "fast"), (it, "reference")]) {
        let run = scratch.run(&["run", "a.ll", "--engine", engine, "--replay", behaviour["replay"].as_str().unwrap()]);
        assert!(!run.stderr.contains("warning[replay]"), "{run:?}");
        for field in ["outcome", "status", "steps", "result"] {
            assert_eq!(run.report[field], behaviour[field], "{field} of {behaviour}");
        }
    }
    explored
}

/// A function that mixes `count` nondeterministic values into `@x`, and computes long enough to be preempted.
fn random_function(name: &str, count: u32, random: &mut Xoshiro256PlusPlus) -> String {
    let mut text = format!("define ptr @{name}(ptr %unused) {{\nentry:\n  br label %loop\nloop:\n");
    text += "  %i = phi i32 [0, %entry], [%j, %loop]\n  %j = add i32 %i, 1\n";
    text += &format!("  %more = icmp ult i32 %j, {}\n", random.next_u32() % 300);
    text += "  br i1 %more, label %loop, label %work\nwork:\n";
    for n in 0..count {
        let sign = format!("%b{n} = bitcast float %f{n} to i32\n  %v{n} = lshr i32 %b{n}, 31");
        let value = match random.next_u32() % 5 {
            0 => format!("%f{n} = freeze i1 poison\n  %v{n} = zext i1 %f{n} to i32"),
            1 => format!("%u{n} = and i32 undef, 2\n  %v{n} = freeze i32 %u{n}"),
            2 => format!("%f{n} = fdiv float 0.0, 0.0\n  {sign}"),
            3 => format!("%f{n} = call float @llvm.minnum.f32(float 0.0, float -0.0)\n  {sign}"),
            _ => format!("%v{n} = load atomic i32, ptr @x seq_cst, align 4"),
        };
        let operation = ["add", "xor", "xchg", "nand"][random.next_u32() as usize % 4];
        text += &format!("  {value}\n  %w{n} = add i32 %v{n}, {}\n", random.next_u32() % 16);
        text += &format!("  atomicrmw {operation} ptr @x, i32 %w{n} seq_cst\n");
    }
    text + "  ret ptr null\n}\n"
}

#[test]
fn every_seeded_run_lies_in_the_exhaustive_set() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..6 {
        let text =
            [THREADS, &random_function("own", 2, &mut random), &random_function("other", 1, &mut random)].concat();
        let scratch = Scratch::with(&[("a.ll", &text)]);
        let explored = explore(&scratch, &[]);
        assert_eq!(explored.ending(), (0, "exhaustive"), "{}\n{text}", explored.stdout);
        let seeded = |seed: u32| i64::from(scratch.run(&["run", "a.ll", "--seed", &seed.to_string()]).status);
        let seen: BTreeSet<_> = (0..24).map(seeded).collect();
        assert!(seen.len() > 1 && seen.is_subset(&statuses(&explored)), "{seen:?}\n{}\n{text}", explored.stdout);
    }
}

#[test]
fn a_deadlock_that_only_some_schedules_reach_is_one_behaviour() {
    let locker = |name: &str, [first, second]: [&str; 2]| {
        let calls = [("lock", first), ("lock", second), ("unlock", second), ("unlock", first)];
        let calls = calls.map(|(verb, mutex)| format!("  call i32 @pthread_mutex_{verb}(ptr @{mutex})\n")).concat();
        format!(
            "@{first} = global [5 x i64] zeroinitializer\ndefine ptr @{name}(ptr %unused) {{\n{calls}  ret ptr null\n}}\n"
        )
    };
    let declarations = "declare i32 @pthread_mutex_lock(ptr)\ndeclare i32 @pthread_mutex_unlock(ptr)\n";
    let text = [THREADS, declarations, &locker("own", ["a", "b"]), &locker("other", ["b", "a"])].concat();
    let run = explore(&Scratch::with(&[("a.ll", &text)]), &[]);
    assert_eq!((run.ending(), behaviours(&run).len(), statuses(&run)), ((0, "exhaustive"), 2, [0, 134].into()));
    run.says(&["deadlock", "thread 0 waits", "thread 1 waits", "--replay a.replays/1.json"]);
}

#[test]
fn sampling_finds_ub_at_an_edge_of_a_wide_value() {
    let text = "define i32 @main() {\n  %x = freeze i32 poison\n  %y = srem i32 %x, -1\n  ret i32 %y\n}";
    let run = explore(&Scratch::with(&[("a.ll", text)]), &["--max-runs", "200"]);
    assert_eq!(
        (run.ending(), &run.report["rule"], &run.report["line"]),
        ((1, "ub"), &"division-overflow".into(), &3.into())
    );
}

#[test]
fn whatever_leaves_behaviours_out_makes_the_search_a_sample() {
    let main = |body: &str| format!("@g = global i8 0\ndeclare void @elsewhere()\ndefine i32 @main() {{\n{body}\n}}");
    let racer = |name: &str| format!("define ptr @{name}(ptr %p) {{\n  store i32 0, ptr @x\n  ret ptr null\n}}\n");
    for (text, flags, gap) in [
        (FOUR_WAYS.to_owned(), &["--max-runs", "10"][..], "--max-runs"),
        (main("call void @elsewhere()\nret i32 0"), &[], "to its end"),
        (main("%a = ptrtoint ptr @g to i32\n%b = lshr i32 %a, 10\nret i32 %b"), &[], "addresses"),
        (main("%a = alloca i8\n%b = alloca i8\n%c = icmp ult ptr %a, %b\nret i32 0"), &[], "addresses"),
        (main("%a = icmp eq i64 ptrtoint (ptr @g to i64), 64\nret i32 0"), &[], "addresses"),
        (main("%a = fadd fast float 1.0, 2.0\nret i32 0"), &[], "fast-math"),
        ([THREADS, &racer("own"), &racer("other")].concat(), &[], "data-race"),
    ] {
        let run = explore(&Scratch::with(&[("a.ll", &text)]), flags);
        assert!(run.ending() == (3, "sampled") && run.stdout.contains(gap), "{gap}: {run:?}");
    }
}

#[test]
fn allocations_fail_only_on_request_and_a_replay_keeps_the_settings() {
    let text = "declare ptr @malloc(i64)
define i8 @f(i8 %x) {
  %p = call ptr @malloc(i64 1)
  store i8 %x, ptr %p
  %y = add nuw i8 %x, 1
  ret i8 %y
}";
    let scratch = Scratch::with(&[("a.ll", text)]);
    let flags = ["--entry", "f(i8 -1)", "--skip", "nuw", "--fail-allocations"];
    assert_eq!(explore(&scratch, &flags).report["rule"], "null-access");
    assert_eq!(explore(&scratch, &flags[..4]).ending(), (0, "exhaustive"));
    assert!(!scratch.path("a.replays/2.json").exists(), "the first search's file is stale");
}

#[test]
fn distances_and_order_within_one_object_do_not_depend_on_the_layout() {
    let text = "@g = global [4 x i8] zeroinitializer
define i32 @main() {
  %end = getelementptr i8, ptr @g, i64 4
  %before = icmp ult ptr @g, %end
  %high = ptrtoint ptr %end to i32
  %size = sub i32 %high, ptrtoint (ptr @g to i32)
  ret i32 %size
}";
    let run = explore(&Scratch::with(&[("a.ll", text)]), &[]);
    assert_eq!((run.ending(), statuses(&run)), ((0, "exhaustive"), [4].into()));
}

#[test]
fn the_output_of_threads_interleaves_in_every_way() {
    let writer = |name: &str| {
        let write = format!("  call i64 @write(i32 1, ptr @{name}.text, i64 1)\n");
        format!(
            "@{name}.text = constant i8 {}\ndefine ptr @{name}(ptr %p) {{\n{write}{write}  ret ptr null\n}}\n",
            name.len() + 48
        )
    };
    let text = [THREADS, "declare i64 @write(i32, ptr, i64)\n", &writer("own"), &writer("other")].concat();
    let run = explore(&Scratch::with(&[("a.ll", &text)]), &[]);
    assert_eq!((run.ending(), behaviours(&run).len()), ((0, "exhaustive"), 6), "{}", run.stdout);
}

#[test]
fn every_run_reads_the_same_input() {
    let text = "declare i32 @getchar()\ndefine i32 @main() {\n  %c = call i32 @getchar()\n  ret i32 %c\n}";
    assert_eq!(statuses(&Scratch::with(&[("a.ll", text)]).run_with_input(&["explore", "a.ll"], "AB")), [65].into());
}

#[test]
fn a_replay_file_of_format_1_opens_and_a_wrong_one_is_explained() {
    let stored = r#"{"format":1,"kind":"llvet-replay","seed":0,"allocation_may_fail":false,"flags":[],"entry":null,
        "arguments":[],"choices":[{"index":2,"kind":"freeze","taken":3,"options":4}]}"#;
    let scratch = Scratch::with(&[("a.ll", FOUR_WAYS)]);
    let follow = |text: &str| {
        fs::write(scratch.path("r.json"), text).unwrap();
        scratch.run(&["run", "a.ll", "--replay", "r.json"])
    };
    assert_eq!(follow(stored).ending(), (3, "exit"));
    follow(&stored.replace("\"options\":4", "\"options\":8")).says(&["warning[replay]"]);
    for (from, to, complaint) in [
        ("\"format\":1", "\"format\":2", "format 2"),
        ("\"taken\":3", "\"taken\":4", "`taken`"),
        ("\"flags\":[]", "\"flags\":[\"--dir=.\"]", "--dir"),
        ("llvet-replay", "", "did not write it"),
        ("}]}", "", "not JSON"),
    ] {
        let run = follow(&stored.replace(from, to));
        assert_eq!(run.ending(), (123, "invalid"));
        run.says(&[complaint]);
    }
}
