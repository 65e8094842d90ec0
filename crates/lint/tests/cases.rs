//! The modules in `cases.txt`, one a line, each under a heading that says what the lints must find in it.
//!
//! `[valid]` has no warning, and `[warning RULE]` has warnings of just that rule. What follows `|>` on a line is the
//! body of a function, and `SAFEPOINT` stands for a statepoint.

use llvet_ir::findings::Rule;
use llvet_ir::{FileId, ParseOptions, parse_with, verify};

const CASES: &str = include_str!("cases.txt");
const HEADER: &str = "define void @test(i1 %c, i32 %i, ptr %p, <4 x i32> %v) gc \"statepoint-example\" {\nentry:\n";
const SAFEPOINT: &str = "call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0\
    (i64 0, i32 0, ptr elementtype(void ()) %p, i32 0, i32 0, i32 0, i32 0)";

/// The names of the rules that are warned of.
fn warnings(line: &str) -> Vec<&'static str> {
    let text = match line.replace("SAFEPOINT", SAFEPOINT).split_once("|>") {
        Some((top, body)) => format!("{top}\n{HEADER}{body}\n  ret void\n}}\n"),
        None => line.to_owned(),
    };
    let parsed = parse_with(&text, FileId(0), &ParseOptions::default()).unwrap_or_else(|_| panic!("{line}"));
    assert!(verify::verify(&parsed.module).is_empty(), "{line}");
    let mut rules: Vec<_> = llvet_lint::lint_parsed(&parsed).iter().map(|finding| finding.rule.name()).collect();
    rules.dedup();
    rules
}

#[test]
fn each_case_has_the_warning_of_its_heading() {
    let mut expected = None;
    for line in CASES.lines() {
        match line.strip_prefix('[') {
            Some(heading) => expected = heading.trim_end_matches(']').strip_prefix("warning "),
            None => assert_eq!(warnings(line), Vec::from_iter(expected), "{line}"),
        }
    }
}

#[test]
fn every_lint_has_a_case() {
    for rule in Rule::ALL.iter().skip_while(|&&rule| rule != Rule::ConstantOutOfBounds) {
        assert!(CASES.contains(&format!("[warning {}]", rule.name())), "{rule:?}");
    }
}
