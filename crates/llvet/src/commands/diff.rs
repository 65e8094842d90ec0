//! `llvet diff`

use llvet_difftest::{Compiler, Fault, Program, Symptom, Trial, Verdict, blame};

use crate::comparison::{Bounds, Subject};
use crate::execution::narrator::Narrator;
use crate::shell::diagnostic::{Diagnostic, Severity};
use crate::shell::{Failure, Outcome, Shell, output};

const AGREES: Outcome = Outcome::new("agrees", 0);
const MISCOMPILED: Outcome = Outcome::new("miscompiled", 1);
const CRASHED: Outcome = Outcome::new("crashed", 1);
const INPUT_UB: Outcome = Outcome::new("input-ub", 3);
const UNDECIDED: Outcome = Outcome::new("undecided", 3);

/// Tell whether a wrong result is the program's fault or the compiler's
///
/// Runs the program in llvet, then the optimiser's output in llvet, then the code generator's output natively. Only
/// the stages named are run; with neither, they are `opt -O2` and `llc -O2`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(Args { subject, bounds }: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let trial = bounds.trial(subject.allow_host);
    let mut compilers = subject.compilers(&trial)?;
    let (mut program, is_from_clang) = subject.load(shell)?;
    if is_from_clang {
        // The newest clang may write what these tools cannot read.
        let release = compilers.iter().map(|compiler| compiler.release).min().unwrap_or_default();
        program.text = llvet_ir::print_for(&program.module, release).unwrap_or(program.text);
    }
    if program.text.split(|c: char| c.is_whitespace() || "(),<>[]{}".contains(c)).any(|word| word == "ptr") {
        compilers = compilers.into_iter().map(Compiler::reading_printed_text).collect();
    }
    let outcome = match trial.check(&program, &compilers)? {
        Verdict::Agrees => AGREES,
        Verdict::InputUb(finding) => {
            Narrator { shell, module: &program.module }.tell(Severity::Error, "ub", &finding);
            INPUT_UB
        }
        Verdict::Undecided(why) => undecided(shell, why),
        Verdict::Differs(fault) => match fault.doubt() {
            Some(doubt) => {
                let (compiler, summary) = (&fault.compiler, &fault.difference.summary);
                undecided(shell, format!("with `{compiler}`, {summary}; that may be no bug, since {doubt}"))
            }
            None => accuse(&trial, &program, &fault, shell)?,
        },
    };
    output::line(outcome.name)?;
    Ok(outcome)
}

fn undecided(shell: &mut Shell, why: String) -> Outcome {
    shell.report.set("message", why.as_str());
    shell.emit(&Diagnostic::new(Severity::Warning, UNDECIDED.name, why));
    UNDECIDED
}

fn accuse(trial: &Trial, program: &Program, fault: &Fault, shell: &mut Shell) -> Result<Outcome, Failure> {
    let Fault { compiler, difference, .. } = fault;
    let (outcome, verb) =
        if difference.symptom == Symptom::Crash { (CRASHED, "crashes on") } else { (MISCOMPILED, "miscompiles") };
    let what = if fault.input.text == program.text { "this program" } else { "the optimiser's output" };
    let mut diagnostic = Diagnostic::error(outcome.name, format!("`{compiler}` {verb} {what}: {}", difference.summary));
    if !difference.evidence.is_empty() {
        diagnostic = diagnostic.note(difference.evidence.trim_end());
    }
    if let Some(blame) = blame::blame(trial, fault)? {
        diagnostic = diagnostic.note(format!("the guilty pass is {blame}"));
        shell.report.set("pass", blame.pass);
    }
    shell.report.set("stage", compiler.stage.name());
    shell.report.set("symptom", difference.symptom.name());
    shell.emit(&diagnostic.help("`llvet reduce`, with the same flags, makes a small example"));
    Ok(outcome)
}
