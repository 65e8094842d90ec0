//! `llvet explain`. The rules' examples are run by the `cases` target.

use llvet_semantics::Rule;

use crate::command::Scratch;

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
