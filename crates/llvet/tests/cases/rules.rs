//! Every rule that runs check has a failing program, a passing twin and a snapshot of its report.
//!
//! With `SNAPSHOTS=overwrite` these tests rewrite the snapshots and docs/rules.md instead of comparing them.

use std::fs;

use libtest_mimic::{Failed, Trial};
use llvet_semantics::{Coverage, Rule};
use snapbox::{Data, assert_data_eq};

use crate::command::Scratch;
use crate::{ENGINES, entries, file_name, in_crate};

pub fn trials() -> Vec<Trial> {
    let examples = checked_rules().map(|rule| Trial::test(format!("rules/{rule}"), move || check_example(rule)));
    let others = [
        Trial::test("rules/no_snapshot_outlives_its_rule", no_snapshot_outlives_its_rule),
        Trial::test("rules/the_manual_s_page_is_current", the_manual_s_page_is_current),
    ];
    examples.chain(others).collect()
}

fn checked_rules() -> impl Iterator<Item = &'static str> {
    let is_checked = |rule: &&Rule| matches!(rule.coverage(), Coverage::Checked | Coverage::OptIn);
    Rule::ALL.iter().filter(is_checked).map(|rule| rule.name())
}

fn assert_current(path: &str, text: &str) {
    assert_data_eq!(text, Data::read_from(&in_crate(path), None).raw());
}

/// The example with the text of its `; twin:` comment in place of the line before that.
fn twin(example: &str) -> String {
    let (before, after) = example.split_once("; twin:").expect("an example has a twin");
    format!("{}\n{after}", before.trim_end().rsplit_once('\n').unwrap().0)
}

/// The engines run in one test, since their whole reports must be equal.
fn check_example(name: &str) -> Result<(), Failed> {
    let example = fs::read_to_string(in_crate(&format!("rules/{name}.ll"))).map_err(|_| "the rule has no example")?;
    let flags = example.lines().find_map(|line| line.strip_prefix("; FLAGS:")).unwrap_or_default();
    let scratch = Scratch::with(&[("bad.ll", &example), ("twin.ll", &twin(&example))]);
    let [bad, good] = ["bad.ll", "twin.ll"].map(|file| {
        let [fast, compiled, reference] = ENGINES.map(|engine| {
            scratch.run(&[vec!["run", file, "--engine", engine], flags.split_whitespace().collect()].concat())
        });
        assert!(fast.report["steps"].as_u64() > Some(0), "{fast:?}");
        for run in [&fast, &compiled] {
            assert_eq!((&run.report, &run.stderr), (&reference.report, &reference.stderr));
        }
        fast
    });
    assert_eq!(bad.ending(), (120, "ub"), "{}", bad.stderr);
    assert!(bad.report["rule"] == name || bad.report["cause"] == name, "{}", bad.stderr);
    assert_eq!((good.ending(), good.stderr.as_str()), ((0, "exit"), ""));
    assert_current(&format!("tests/reports/{name}.stderr"), &bad.stderr);

    let claims = scratch.run(&["test", "bad.ll"]);
    assert_eq!(claims.ending(), (0, "passed"), "{}", claims.stderr);
    let explained = scratch.run(&["explain", name]).stdout;
    assert!(explained.contains(&format!("; EXPECT: ub {name}\n")), "`explain {name}` has no example");
    Ok(())
}

fn no_snapshot_outlives_its_rule() -> Result<(), Failed> {
    for path in entries(&in_crate("tests/reports")) {
        let rule = file_name(&path).strip_suffix(".stderr");
        assert!(checked_rules().any(|name| Some(name) == rule), "{}", path.display());
    }
    Ok(())
}

fn the_manual_s_page_is_current() -> Result<(), Failed> {
    assert_current("../../docs/rules.md", &Scratch::with(&[]).run(&["explain", "--markdown"]).stdout);
    Ok(())
}
