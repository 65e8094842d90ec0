//! `llvet diff`

use llvet_diagnostic::{Diagnostic, Ending, Failure, Narrator, Reporter, Severity};
use llvet_difftest::{Fault, PrintedModule, Symptom, Trial, Verdict, blame, setup};

use crate::flags::{Bounds, ComparisonArgs};
use crate::terminal::output;

const AGREES: Ending = Ending::new("agrees", 0);
const MISCOMPILED: Ending = Ending::new("miscompiled", 1);
const CRASHED: Ending = Ending::new("crashed", 1);
const INPUT_UB: Ending = Ending::new("input-ub", 3);
const UNDECIDED: Ending = Ending::new("undecided", 3);

/// Tell whether a wrong result is the program's fault or the compiler's
///
/// Runs the program in llvet, then the optimiser's output in llvet, then the code generator's output natively. Only
/// the stages named are run; with neither, they are `opt -O2` and `llc -O2`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub(super) subject: ComparisonArgs,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(Args { subject, bounds }: Args, reporter: &mut Reporter) -> Result<Ending, Failure> {
    let trial = bounds.trial();
    let mut compilers = subject.compilers(&trial)?;
    let (mut program, author) = subject.load(reporter)?;
    setup::reconcile(&mut program, author, &mut compilers);
    let outcome = match trial.check(&program, &compilers)? {
        Verdict::Agrees => AGREES,
        Verdict::InputUb(finding) => {
            Narrator { reporter, module: &program.module }.tell(Severity::Error, "ub", &finding);
            INPUT_UB
        }
        Verdict::Undecided(why) => undecided(reporter, why),
        Verdict::Differs(fault) => match fault.doubt() {
            Some(doubt) => {
                let (compiler, summary) = (&fault.compiler, &fault.difference.summary);
                undecided(reporter, format!("with `{compiler}`, {summary}; that may be no bug, since {doubt}"))
            }
            None => accuse(&trial, &program, &fault, reporter)?,
        },
    };
    output::line(outcome.name)?;
    Ok(outcome)
}

fn undecided(reporter: &mut Reporter, why: String) -> Ending {
    reporter.report.set("message", why.as_str());
    reporter.emit(&Diagnostic::new(Severity::Warning, UNDECIDED.name, why));
    UNDECIDED
}

fn accuse(trial: &Trial, program: &PrintedModule, fault: &Fault, reporter: &mut Reporter) -> Result<Ending, Failure> {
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
        reporter.report.set("pass", blame.pass);
    }
    reporter.report.set("stage", compiler.stage.name());
    reporter.report.set("symptom", difference.symptom.name());
    reporter.emit(&diagnostic.help("`llvet reduce`, with the same flags, makes a small example"));
    Ok(outcome)
}
