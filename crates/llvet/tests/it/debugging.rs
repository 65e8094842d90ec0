//! `llvet run --trace` and `--debug`

use crate::command::{Run, Scratch};

const PROGRAM: &str = "declare i32 @putchar(i32)
@cell = global { ptr, i8, i8, i8 } undef
define i8 @next(i8 %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
define i32 @main() {
entry:
  %c = call i32 @putchar(i32 65)
  %field = getelementptr i8, ptr @cell, i64 8
  store ptr %field, ptr @cell
  br label %loop
loop:
  %i = phi i8 [125, %entry], [%j, %loop]
  %j = call i8 @next(i8 %i)
  store i8 %j, ptr %field
  %more = icmp sgt i8 %j, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}";

fn debug(commands: &str) -> Run {
    Scratch::with(&[("a.ll", PROGRAM)]).run_with_input(&["run", "a.ll", "--debug"], &commands.replace("; ", "\n"))
}

#[test]
fn a_trace_has_each_instruction_with_its_result_and_changes_nothing() {
    let scratch = Scratch::with(&[("a.ll", PROGRAM)]);
    let (plain, traced) = (scratch.run(&["run", "a.ll"]), scratch.run(&["run", "a.ll", "--trace"]));
    assert_eq!((&plain.report, &plain.stdout), (&traced.report, &traced.stdout));
    traced.says(&[
        "in @main",
        "%c  => i32 65",
        "(offset 8 of the 16-byte global @cell)",
        "%loop ]  => i8 125",
        "in @next",
    ]);
    traced.says(&["add nsw i8 %x, 1  => i8 126", "%j  => i8 126", "=> i8 poison", "br i1 %more", "error["]);
}

#[test]
fn stepping_enters_calls_and_next_and_finish_pass_over_them() {
    let run = debug("break 14; continue; next; print %j; step 3; step; backtrace; finish; quit");
    run.says(&["a.ll:9", "breakpoint 1", "a.ll:15", "a.ll:16", "%j = i8 126", "a.ll:15", "a.ll:4"]);
    run.says(&["call stack", "next at a.ll:4", "main at a.ll:15", "finish", "a.ll:16", "quit"]);
    assert_eq!(run.ending(), (130, "interrupted"));
}

#[test]
fn going_back_restores_values_and_repeats_no_output() {
    let run = debug("b next; c; ; p x; back 6; p x; delete; c; c");
    run.says(&["x = i8 126", "back 6", "in next", "x = i8 125", "breakpoints: none", "error[branch-condition]"]);
    assert_eq!((run.ending(), run.stdout.as_str(), run.stderr.matches("error[").count()), ((120, "ub"), "A", 1));
}

#[test]
fn after_a_fault_values_and_memory_show_poison_undef_and_provenance() {
    let run = debug("c; p %j; p @cell; x @cell 11; quit");
    run.says(&["error[", "a.ll:18", "%j = i8 poison", "a.ll:4:3: the poison was made here: 127 + 1 overflows i8"]);
    run.says(&["i8 poison, i8 undef, i8 undef }", "00 00 pp ?? ??", "0..8: a pointer into the 16-byte global @cell"]);
    run.says(&["8..9: poison", "9..11: undef"]);
    assert_eq!(run.ending(), (120, "ub"));
}

#[test]
fn mistakes_are_explained_and_the_run_ends_when_the_commands_do() {
    let run = debug("contnue; break nxt; break 99; print %j; print %k; memory; delete 4; step x; break next\n");
    run.says(&[
        "did you mean `continue`",
        "`next`",
        "a.ll:99 has no code",
        "no value yet",
        "no %k here",
        "needs a name",
    ]);
    run.says(&["no breakpoint 4", "whole number"]);
    assert_eq!(run.ending(), (120, "ub"));
}
