//! `llvet test`

use std::fs;

use serde_json::json;

use crate::command::Scratch;

const MODULE: &str = "@count = global i8 0
@hi = constant [3 x i8] c\"hi\\00\"
declare i32 @puts(ptr)
declare void @elsewhere()
define i8 @next(i8 %x) {
  %y = add nsw i8 %x, 1
  ret i8 %y
}
define i8 @bump() {
  %old = atomicrmw add ptr @count, i8 1 seq_cst
  ret i8 %old
}
define <2 x double> @same(<2 x double> %v) { ret <2 x double> %v }
define ptr @address() { ret ptr @count }
define i8 @get(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define void @away() {
  call void @elsewhere()
  ret void
}
define i32 @main(i32 %argc, ptr %argv) {
  call i32 @puts(ptr @hi)
  ret i32 3
}
";

/// The rule of the first failure, or "passed".
fn verdict(text: &str) -> String {
    let run = Scratch::with(&[("a.ll", text)]).run(&["test", "a.ll"]);
    assert_eq!(run.ending(), if run.report["failed"] == 0 { (0, "passed") } else { (1, "failed") }, "{run:?}");
    run.report["rule"].as_str().unwrap_or("passed").to_owned()
}

#[test]
fn true_assertions_pass_each_in_a_fresh_process() {
    let comments = "; ASSERT EQ: i8 4 = call i8 @next(i8 3)
;; ASSERT EQ i8 -1 = call i8 @next(i64 -2, i8** null) ; converted, and one ignored
; ASSERT EQ: i8 poison = call i8 @next(i8 127)
; ASSERT POISON: call i8 @next(i8 poison)
; ASSERT EQ: i8 0 = call i8 @bump()
; ASSERT EQ: i8 0 = call i8 @bump()
; ASSERT EQ: <2 x double> <double 0x7FF8000000000001, double poison> = call <2 x double> @same(<2 x double> <double 0x7FF8000000000001, double poison>)
; ASSERT EQ: ptr @count = call ptr @address()
; ASSERT SUCCEEDS: call i8 @get(ptr @hi)
; ASSERT FAILS: call i8 @get(ptr null)
; EXPECT: exit 3
; STDOUT: hi
; ASSERTIONS and words like ASSERT EQ in prose are no tests.
";
    let scratch = Scratch::with(&[("a.ll", &(comments.to_owned() + MODULE).replace('\n', "\r\n"))]);
    for engine in ["fast", "reference"] {
        let run = scratch.run(&["test", "a.ll", "--engine", engine]);
        assert_eq!((run.ending(), run.stdout.as_str()), ((0, "passed"), "11 passed, 0 failed, in 1 file\n"), "{run:?}");
    }
}

#[test]
fn false_assertions_fail() {
    for comment in [
        "ASSERT EQ: i8 5 = call i8 @next(i8 3)",
        "ASSERT EQ: i8 -128 = call i8 @next(i8 127)",
        "ASSERT EQ: i8 poison = call i8 @next(i8 3)",
        "ASSERT EQ: i8 poison = call i8 @get(ptr null)",
        "ASSERT EQ: i8 undef = call i8 @next(i8 3)",
        "ASSERT EQ: <2 x double> <double 0.0, double -0.0> = call <2 x double> @same(<2 x double> zeroinitializer)",
        "ASSERT EQ: ptr @hi = call ptr @address()",
        "ASSERT SUCCEEDS: call i8 @get(ptr null)",
        "ASSERT FAILS: call i8 @get(ptr @hi)",
        "ASSERT SUCCEEDS: call void @away()",
        "ASSERT FAILS: call void @away()",
        "EXPECT: exit 0",
        "EXPECT: ub",
        "EXPECT: warning",
        "EXPECT: invalid",
        "EXPECT: exit 3\n; STDOUT: ho",
    ] {
        assert_eq!(verdict(&format!("; {comment}\n{MODULE}")), "assertion", "{comment}");
    }
}

#[test]
fn malformed_assertions_are_errors() {
    for comment in [
        "ASSERT",
        "ASSERT EQQ: i8 4 = call i8 @next(i8 3)",
        "ASSERT EQ: call i8 @next(i8 3)",
        "ASSERT EQ: 4 = call i8 @next(i8 3)",
        "ASSERT EQ: i16 4 = call i8 @next(i8 3)",
        "ASSERT EQ: i16 4 = call i16 @next(i8 3)",
        "ASSERT EQ: i8 4 = call i8 @next(i8 3",
        "ASSERT EQ: i8 4 = call i8 @next(i8 3) call i8 @bump()",
        "ASSERT FAILS: call i8 @next()",
        "ASSERT FAILS: call i8 @absent()",
        "ASSERT POISON: call void @away()",
        "EXPECT: exit",
        "EXPECT: ub no-such-rule",
        "STDOUT: hi",
        "FLAGS: --dir /",
    ] {
        assert_eq!(verdict(&format!("; {comment}\n{MODULE}")), "malformed-assertion", "{comment}");
    }
}

#[test]
fn an_expected_error_must_have_its_rule_and_line() {
    let ub = |header: &str, first: &str| format!("; EXPECT: {header}\ndefine i32 @main() {{{first}\nunreachable\n}}");
    assert_eq!(verdict(&ub("ub unreachable", "")), "passed");
    assert_eq!(verdict(&ub("ub noalias", "")), "assertion");
    assert_eq!(verdict(&ub("ub", " ; <- here")), "assertion");
    let invalid = |header: &str| verdict(&format!("; EXPECT: {header}\n@g = common global i8 1 ; <- here"));
    assert_eq!(
        ["invalid linkage", "invalid syntax", "valid", "ub"].map(invalid),
        ["passed", "assertion", "assertion", "assertion"]
    );
}

#[test]
fn folders_are_searched_and_nothing_to_test_is_a_failure() {
    let scratch = Scratch::with(&[("plain.ll", MODULE), ("good.ll", "; EXPECT: valid"), ("other.txt", "; ASSERT")]);
    fs::create_dir(scratch.path("inner")).unwrap();
    assert_eq!(scratch.run(&["test", "inner", "good.ll"]).report["rule"], "no-assertions");
    assert_eq!(scratch.run(&["test", "plain.ll"]).ending(), (1, "failed"));
    assert_eq!(scratch.run(&["test", "absent.ll", "good.ll"]).ending(), (1, "failed"));

    fs::write(scratch.path("inner/bad.ll"), format!("\n; ASSERT EQ: i8 0 = call i8 @next(i8 127)\n{MODULE}")).unwrap();
    let run = scratch.run(&["test", "."]);
    let report = &run.report;
    assert_eq!(json!([report["passed"], report["failed"], report["line"]]), json!([1, 1, 2]));
    run.says(&["expected i8 0, but the call returned i8 poison", "bad.ll:2", "127 + 1 overflows i8"]);
}
