//! Each peephole rule applies to its examples, and `refine` proves the result, at several widths.

use std::collections::BTreeSet;

use llvet_ir::print;
use llvet_opt::{Pass, peephole_rules};
use llvet_refine::Verdict;

use crate::harness::{assert_none, cases, judge, read, run, unmet};

const EXAMPLES: &str = include_str!("../peepholes.txt");

/// The widths that `iN`, `iM` and `iW` stand for.
const WIDTHS: [[u32; 3]; 3] = [[4, 5, 7], [8, 13, 16], [32, 48, 64]];

fn instantiate(example: &str, [narrow, middle, wide]: [u32; 3]) -> String {
    let least = -1i64 << (narrow - 1);
    let text = example.replace("SMIN", &least.to_string()).replace("SMAX", &(!least).to_string());
    text.replace("iN", &format!("i{narrow}")).replace("iM", &format!("i{middle}")).replace("iW", &format!("i{wide}"))
}

/// The function around an example's instructions, which returns `%r`.
fn function(body: &str) -> String {
    let with = |result: &str| {
        let parameters = "iN %x, iN %y, iW %w, iN noundef %n, iN range(iN 0, 4) %small, i1 %c, ptr %p";
        format!(
            "@g = global [8 x i8] zeroinitializer\ndefine {result} @f({parameters}) {{\n{body}  ret {result} %r\n}}"
        )
    };
    let is_valid = |text: &String| {
        llvet_ir::parse(&instantiate(text, WIDTHS[0]), llvet_ir::FileId(0))
            .is_ok_and(|it| llvet_ir::verify::verify(&it).is_empty())
    };
    ["iN", "iM", "iW", "i1", "ptr", "float"].map(with).into_iter().find(is_valid).unwrap_or_else(|| with("iN"))
}

fn complaint(rule: &str, example: &str, widths: [u32; 3]) -> Option<String> {
    let (body, expected) = example.split_once("-->\n").unwrap();
    let (before, expected) = (instantiate(&function(body), widths), instantiate(expected, widths));
    let mut module = read(&before);
    let applied = run(&mut module, &[Pass::Combine]).contains_key(rule.trim_start_matches("not "));
    let after = print(&module);
    let fault = match judge(&before, &after) {
        _ if applied == rule.starts_with("not ") => format!("applied: {applied}"),
        Verdict::Proved(_) => format!("expected `{}`", unmet(&after, expected.lines())?),
        verdict => format!("{verdict:?}"),
    };
    Some(format!("{rule}: {fault}\n{before}\n{after}"))
}

#[test]
fn each_example_is_rewritten_as_expected_and_proved() {
    assert_none(
        cases(EXAMPLES).filter_map(|(rule, example)| WIDTHS.into_iter().find_map(|it| complaint(rule, example, it))),
    );
}

#[test]
fn every_rule_has_an_example() {
    let named: BTreeSet<&str> = cases(EXAMPLES).map(|case| case.0).filter(|it| !it.starts_with("not ")).collect();
    assert_eq!(named, peephole_rules().collect());
}
