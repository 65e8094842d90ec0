//! Runs passes on text, and asks `refine` about the result.

use std::collections::BTreeMap;

use llvet_ir::{FileId, Module, parse, print, verify};
use llvet_opt::{Optimizer, Pass};
use llvet_refine::{Options, Verdict};

/// The heading and body of each `=== heading` case in a file.
pub fn cases(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("\n=== ").skip(1).map(|case| case.split_once('\n').unwrap())
}

#[track_caller]
pub fn read(text: &str) -> Module {
    let module = parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(verify::verify(&module), [], "{text}");
    module
}

/// Runs `passes`, checking the module after each, and gives how often each peephole rule applied.
#[track_caller]
pub fn run(module: &mut Module, passes: &[Pass]) -> BTreeMap<&'static str, u64> {
    let mut optimizer = Optimizer::new(module);
    for &pass in passes {
        let changed = optimizer.run(pass);
        assert_eq!(optimizer.verify(), [], "after {pass}:\n{}", print(optimizer.module()));
        if pass == Pass::Combine {
            assert_eq!(optimizer.verify_fixpoint(&changed), Ok(()), "\n{}", print(optimizer.module()));
        }
    }
    optimizer.rule_counts().clone()
}

/// Whether `@f` of `after` refines that of `before`.
pub fn judge(before: &str, after: &str) -> Verdict {
    let (before, after) = (read(before), read(after));
    let subject = |module| (module, Module::find_global(module, "f").unwrap());
    llvet_refine::check(subject(&before), subject(&after), &Options::default())
}

/// The first of `expected` that `text` does not meet. A line is to be found in it, or after `not: ` not to be.
pub fn unmet<'e>(text: &str, expected: impl IntoIterator<Item = &'e str>) -> Option<&'e str> {
    expected.into_iter().find(|line| line.strip_prefix("not: ").map_or(!text.contains(line), |it| text.contains(it)))
}

/// Fails with every complaint, so that one run shows them all.
#[track_caller]
pub fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints: Vec<String> = complaints.into_iter().collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
