//! Verdicts against enumeration, against the interpreter, and on written pairs.

mod against_run;
mod enumeration;
mod modules;
mod mutants;
mod pairs;
mod programs;
mod runs;
mod undef_sets;

use llvet_ir::{FileId, Module};
use llvet_refine::{Options, Verdict};

fn module(text: &str) -> Module {
    let module = llvet_ir::parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
    let findings = llvet_ir::verify::verify(&module);
    assert!(!findings.iter().any(|finding| finding.is_error()), "{findings:?} in\n{text}");
    module
}

/// Only the solver, and time enough on a busy machine.
fn options() -> Options {
    Options { trials: 0, timeout: std::time::Duration::from_secs(300), ..Options::default() }
}

/// The verdict on `@src` and `@tgt`.
fn check(module: &Module, options: &Options) -> Verdict {
    let [source, target] = ["src", "tgt"].map(|name| (module, module.find_global(name).unwrap()));
    llvet_refine::check(source, target, options)
}
