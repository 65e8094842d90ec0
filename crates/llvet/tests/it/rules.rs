//! Every rule that runs check has a failing program, a passing twin and a snapshot of its report.
//!
//! With `LLVET_BLESS=1` these tests rewrite the snapshots and docs/rules.md instead of comparing them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use llvet_semantics::{Coverage, Rule};

use crate::command::Scratch;

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn checked_rules() -> impl Iterator<Item = &'static str> {
    let is_checked = |rule: &&Rule| matches!(rule.coverage(), Coverage::Checked | Coverage::OptIn);
    Rule::ALL.iter().filter(is_checked).map(|rule| rule.name())
}

fn assert_current(path: &Path, text: &str) {
    if std::env::var_os("LLVET_BLESS").is_some() {
        fs::write(path, text).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap_or_default();
    assert!(stored == text, "{} is out of date; LLVET_BLESS=1 rewrites it as:\n{text}", path.display());
}

/// The example with the text of its `; twin:` comment in place of the line before that.
fn twin(example: &str) -> String {
    let (before, after) = example.split_once("; twin:").expect("an example has a twin");
    format!("{}\n{after}", before.trim_end().rsplit_once('\n').unwrap().0)
}

#[test]
fn each_example_is_reported_and_its_twin_is_clean_on_both_engines() {
    for name in checked_rules() {
        let example = fs::read_to_string(in_crate(&format!("rules/{name}.ll")));
        let example = example.unwrap_or_else(|_| panic!("the rule `{name}` has no example"));
        let flags = example.lines().find_map(|line| line.strip_prefix("; FLAGS:")).unwrap_or_default();
        let scratch = Scratch::with(&[("bad.ll", &example), ("twin.ll", &twin(&example))]);
        let [bad, good] = ["bad.ll", "twin.ll"].map(|file| {
            let [fast, reference] = ["fast", "reference"].map(|engine| {
                scratch.run(&[vec!["run", file, "--engine", engine], flags.split_whitespace().collect()].concat())
            });
            assert!(fast.report["steps"].as_u64() > Some(0), "{name}: {fast:?}");
            assert_eq!((&fast.report, &fast.stderr), (&reference.report, &reference.stderr), "{name}");
            fast
        });
        assert_eq!(bad.ending(), (120, "ub"), "{name}: {}", bad.stderr);
        assert!(bad.report["rule"] == name || bad.report["cause"] == name, "{name}: {}", bad.stderr);
        assert_eq!((good.ending(), good.stderr.as_str()), ((0, "exit"), ""), "{name}");
        assert_current(&in_crate(&format!("tests/reports/{name}.stderr")), &bad.stderr);
        let explained = scratch.run(&["explain", name]).stdout;
        assert!(explained.contains(&format!("; EXPECT: ub {name}\n")), "`explain {name}` has no example");
    }
}

#[test]
fn each_example_blames_its_marked_line() {
    let run = Scratch::with(&[]).run(&["test", in_crate("rules").to_str().unwrap()]);
    assert_eq!((run.ending(), &run.report["passed"]), ((0, "passed"), &checked_rules().count().into()), "{run:?}");
}

#[test]
fn no_snapshot_outlives_its_rule() {
    let known: BTreeSet<_> = checked_rules().map(|name| format!("{name}.stderr")).collect();
    for entry in fs::read_dir(in_crate("tests/reports")).unwrap() {
        assert!(known.contains(entry.as_ref().unwrap().file_name().to_str().unwrap()), "{entry:?}");
    }
}

#[test]
fn the_manual_s_page_is_current() {
    assert_current(&in_crate("../../docs/rules.md"), &Scratch::with(&[]).run(&["explain", "--markdown"]).stdout);
}

#[test]
fn explain_knows_every_rule_and_suggests_one() {
    let scratch = Scratch::with(&[]);
    let index = scratch.run(&["explain"]).stdout;
    let of_inputs = llvet_ir::findings::Rule::ALL.iter().map(|rule| (rule.name(), rule.description()));
    for (name, text) in of_inputs.chain(Rule::ALL.iter().map(|rule| (rule.name(), rule.summary()))) {
        assert!(index.contains(text) && scratch.run(&["explain", name]).stdout.contains(text), "{name}");
    }
    assert!(scratch.run(&["explain", "aliasing"]).stdout.contains("alias-scope"));
    let unknown = scratch.run(&["explain", "error[no-alias]:"]);
    assert_eq!(unknown.ending(), (2, "usage"));
    unknown.says(&["did you mean `noalias`"]);
}
