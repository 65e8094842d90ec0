//! What compiled code takes for granted, put to the test once a loop has run for long enough to be compiled.

use std::ops::ControlFlow;

use llvet_machine::{Monitor, Options, Outcome, Seeded};
use llvet_semantics::Rule;

use crate::harness::{Bare, Ending, run};

/// A program whose loop runs `body` for `%i` from 0 to 299, and has `%late` from 250 on. The loop starts at line 5.
fn in_loop(before: &str, body: &str, rest: &str) -> String {
    format!(
        "define i32 @main() {{
entry:
  {before}
  br label %loop
loop: %i = phi i64 [0, %entry], [%next, %latch] %late = icmp uge i64 %i, 250
{body}
  br label %latch
latch:
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 300
  br i1 %done, label %end, label %loop
end:
  ret i32 0
}}
@small = global [2 x i32] zeroinitializer, align 8
@large = global [300 x i32] zeroinitializer, align 8
@fixed = constant [2 x i32] zeroinitializer, align 8
{rest}"
    )
}

#[track_caller]
fn assert_late_fault(text: &str, rule: Rule) -> Ending {
    let ending = run(text, &Options::default());
    assert_eq!(ending.finding().rule(), Some(rule), "{:?}", ending.finding());
    assert!(ending.run.steps > 1000, "it ended after {} steps", ending.run.steps);
    ending
}

#[test]
fn a_pointer_that_changes_is_checked_again() {
    let changes = [
        ("getelementptr (i8, ptr @small, i64 8)", Rule::OutOfBounds),
        ("getelementptr (i8, ptr @small, i64 -4)", Rule::OutOfBounds),
        ("getelementptr (i8, ptr @large, i64 2)", Rule::Misaligned),
        ("@fixed", Rule::WriteToConstant),
        ("null", Rule::NullAccess),
    ];
    for (other, rule) in changes {
        let body = format!("%p = select i1 %late, ptr {other}, ptr @large\nstore i32 1, ptr %p, align 4");
        assert_eq!(assert_late_fault(&in_loop("", &body, ""), rule).line, Some(7));
    }
}

#[test]
fn a_pointer_that_stays_is_checked_again_once_its_object_has_changed() {
    let ending = "call void @llvm.lifetime.end.p0(ptr %cell)";
    for change in [ending, "call void @end(ptr %cell)"] {
        let body = format!(
            "%n = trunc i64 %i to i32 store i32 %n, ptr %cell\nbr i1 %late, label %change, label %latch\nchange: {change}"
        );
        let before = "%cell = alloca i32 call void @llvm.lifetime.start.p0(ptr %cell) store ptr %cell, ptr @small";
        let rest = "define void @end(ptr %p) { call ptr @llvm.invariant.start.p0(i64 4, ptr %p) ret void }";
        let rule = if change == ending { Rule::Lifetime } else { Rule::Invariant };
        assert_eq!(assert_late_fault(&in_loop(before, &body, rest), rule).line, Some(6));
    }
}

#[test]
fn what_a_loop_presumes_is_checked_on_each_way_in() {
    let rest = "define i32 @sum(ptr %p, i32 %count) {
entry:
  br label %loop
loop:
  %n = phi i32 [0, %entry], [%next, %body]
  %more = icmp ult i32 %n, %count
  br i1 %more, label %body, label %end
body:
  %value = load i64, ptr %p, align 8
  %next = add i32 %n, 1
  br label %loop
end:
  ret i32 %n
}";
    let calling = |pointer: &str, count: u32| {
        let body = format!(
            "%p = select i1 %late, ptr {pointer}, ptr @large %count = select i1 %late, i32 {count}, i32 5
             call i32 @sum(ptr %p, i32 %count)"
        );
        in_loop("", &body, rest)
    };
    assert_late_fault(&calling("getelementptr (i8, ptr @large, i64 4)", 5), Rule::Misaligned);
    assert_late_fault(&calling("getelementptr (i8, ptr @small, i64 8)", 5), Rule::OutOfBounds);
    // A loop that does not turn needs nothing of its pointer.
    for pointer in ["null", "poison", "getelementptr (i8, ptr @small, i64 9)"] {
        assert!(run(&calling(pointer, 0), &Options::default()).is_exit());
    }
}

#[test]
fn an_index_is_held_to_its_object_at_both_ends() {
    for (index, rule) in [("300", Rule::OutOfBounds), ("-1", Rule::OutOfBounds), ("4294967296", Rule::OutOfBounds)] {
        let body = format!(
            "%at = select i1 %late, i64 {index}, i64 %i
             %p = getelementptr i32, ptr @large, i64 %at store i32 1, ptr %p"
        );
        assert_late_fault(&in_loop("", &body, ""), rule);
    }
}

#[test]
fn a_register_that_was_plain_may_become_poison() {
    let body = "%big = select i1 %late, i32 2147483647, i32 1
        %sum = add nsw i32 %big, 1
        %kept = select i1 true, i32 %sum, i32 0
        switch i32 %kept, label %on [] on:";
    assert_late_fault(&in_loop("", body, ""), Rule::BranchCondition);
}

const RECURSION: &str = "define i32 @down(i32 %n) {
  %cell = alloca i32
  store ptr %cell, ptr @last
  %ends = icmp eq i32 %n, 0
  br i1 %ends, label %bottom, label %deeper
deeper:
  %less = sub i32 %n, 1
  %below = call i32 @between(i32 %less)
  %sum = add i32 %below, 1
  ret i32 %sum
bottom:
  ret i32 0
}
define i32 @between(i32 %n) {
  %result = call i32 @down(i32 %n)
  ret i32 %result
}
@last = global ptr null
define i32 @main() {
  %first = call i32 @down(i32 20)
  %second = call i32 @down(i32 500)
  %sum = add i32 %first, %second
  ret i32 %sum
}";

#[test]
fn recursion_goes_deeper_than_the_native_stack_and_stops_at_the_limit() {
    assert_eq!(run(RECURSION, &Options::default()).run.outcome, Outcome::Exit(520));
    for max_frames in [127, 128, 129, 130, 131, 132, 700] {
        assert!(matches!(run(RECURSION, &Options { max_frames, ..Options::default() }).run.outcome, Outcome::Limit(_)));
    }
}

#[test]
fn every_engine_stops_at_the_same_step() {
    let body = "%low = and i64 %i, 3 switch i64 %low, label %latch [i64 0, label %calls i64 1, label %skips]
        calls: call void @leaf() br label %skips
        skips:";
    let branching = in_loop("", body, "define void @leaf() { ret void }");
    for (text, limit) in (900..930).flat_map(|limit| [(branching.as_str(), limit), (RECURSION, limit)]) {
        let ending = run(text, &Options { max_steps: Some(limit), ..Options::default() });
        assert!(matches!(ending.run.outcome, Outcome::Limit(_)), "{:?}", ending.run);
    }
}

/// Counts the mappings that could be compiled code, whenever the run pauses.
#[derive(Default)]
struct Mappings {
    most_executable: usize,
}

impl Monitor for Mappings {
    fn progress(&mut self, _: u64) -> ControlFlow<()> {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        assert!(!maps.contains(" rwx"), "{maps}");
        let is_nameless_code = |line: &&str| line.contains(" r-xp ") && line.split_whitespace().count() == 5;
        self.most_executable = self.most_executable.max(maps.lines().filter(is_nameless_code).count());
        ControlFlow::Continue(())
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_hot_loop_is_compiled_by_default_into_memory_that_cannot_be_written() {
    let text = in_loop("", "", "").replace("%next, 300", "%next, 200000");
    let (module, mut mappings) = (llvet_ir::parse(&text, llvet_ir::FileId(0)).unwrap(), Mappings::default());
    let run = llvet_jit::run(&module, &Options::default(), &mut Bare, &mut Seeded::new(0), &mut mappings);
    assert_eq!(run.outcome, Outcome::Exit(0));
    assert!(mappings.most_executable > 0);
}
