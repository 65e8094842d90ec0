//! `verify` and `graph`.

use serde_json::json;

use crate::command::Scratch;

const UNDOMINATED: &str = r#"define i32 @f(i1 %c) {
entry:
  br i1 %c, label %"a\22&", label %join
"a\22&":
  %a = add i32 1, 1
  br label %join
join:
  ret i32 %a
}
"#;
const DIVIDES_BY_ZERO: &str = "define i8 @f() {\n  %a = udiv i8 1, 0\n  ret i8 %a\n}\n";

#[test]
fn an_error_shows_its_line_its_cause_and_the_related_place() {
    let run = Scratch::with(&[("a.ll", UNDOMINATED)]).run(&["verify", "a.ll"]);
    let expected = "\
error[dominance]: `%a` is not defined on every path to this use
 --> a.ll:8:3
  |
8 |   ret i32 %a
  |   ^^^^^^^^^^
  |
  = note: this path avoids the definition: `%entry` -> `%join`
note: it is defined here
 --> a.ll:5:3
  |
5 |   %a = add i32 1, 1
  |   ^^^^^^^^^^^^^^^^^
";
    assert_eq!((run.ending(), &*run.stderr), ((1, "invalid"), expected));
}

#[test]
fn every_file_is_checked_and_the_first_error_is_reported() {
    let scratch = Scratch::with(&[("a.ll", DIVIDES_BY_ZERO), ("b.ll", "\n\nwhat"), ("c.ll", UNDOMINATED)]);
    let report = scratch.run(&["verify", "--lint", "a.ll", "b.ll", "c.ll"]).report;
    assert_eq!(json!([report["file"], report["line"], report["errors"], report["warnings"]]), json!(["b.ll", 3, 2, 1]));
    let files: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|entry| &entry["file"]).collect();
    assert_eq!(files, ["a.ll", "b.ll", "c.ll"]);
}

#[test]
fn lints_are_asked_for_and_fail_only_if_denied() {
    let scratch = Scratch::with(&[("a.ll", DIVIDES_BY_ZERO)]);
    assert_eq!(scratch.run(&["verify", "a.ll"]).stderr, "");
    let run = scratch.run(&["verify", "--lint", "a.ll"]);
    assert!(run.ending() == (0, "valid") && run.stderr.starts_with("warning[zero-divisor]"), "{run:?}");
    assert_eq!(scratch.run(&["verify", "--lint", "--deny", "warnings", "a.ll"]).ending(), (1, "invalid"));
}

#[test]
fn graphs_have_the_right_edges_and_literal_labels() {
    let scratch = Scratch::with(&[("a.ll", UNDOMINATED)]);
    let edges = |dot: &str| dot.lines().filter(|line| line.contains("->")).map(str::trim).collect::<Vec<_>>().join(" ");
    let flow = scratch.run(&["graph", "a.ll", "--function", "@f"]);
    assert_eq!(edges(&flow.stdout), r#"b0 -> b1 [label="true"]; b0 -> b2 [label="false"]; b1 -> b2;"#);
    assert!(flow.stdout.contains(r#"b1 [label="%\"a\\22&amp;\"\l  %a = add i32 1, 1\l"#), "{}", flow.stdout);
    assert!(flow.ending() == (0, "ok") && flow.stderr.starts_with("warning[dominance]"), "{flow:?}");
    let tree = scratch.run(&["graph", "a.ll", "--dominators", "--labels-only"]).stdout;
    assert!(edges(&tree) == "b0 -> b1; b0 -> b2;" && !tree.contains("add"), "{tree}");
    let unknown = scratch.run(&["graph", "a.ll", "--function", "g"]);
    assert!(unknown.status == 2 && unknown.stderr.contains("include f"), "{unknown:?}");
}

#[test]
fn fmt_prints_for_an_older_release_or_names_the_line_that_it_cannot() {
    let newer = "declare void @f(ptr captures(none))\n@g = global i64 ptrtoaddr (ptr @f to i64)";
    let scratch = Scratch::with(&[("a.ll", newer.lines().next().unwrap()), ("b.ll", newer)]);
    assert_eq!(scratch.run(&["fmt", "a.ll", "--llvm", "16"]).stdout, "declare void @f(ptr nocapture)\n");
    let report = scratch.run(&["fmt", "b.ll", "--llvm", "16", "-o", "out.ll"]).report;
    assert_eq!(json!([report["outcome"], report["rule"], report["line"]]), json!(["invalid", "release", 2]));
    assert!(!scratch.path("out.ll").exists());
    assert_eq!(scratch.run(&["fmt", "a.ll", "--llvm", "9"]).status, 2);
}
