//! `llvet diff`

use llvet::difftest::{Differ, Symptom, Verdict};

use crate::flags::{Bounds, ComparisonArgs};
use crate::terminal::output;
use crate::terminal::{Ending, Failure, Reporter};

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

pub fn run(Args { subject, bounds }: Args, reporter: &Reporter) -> Result<Ending, Failure> {
    let differ = Differ::new(&subject.trial(&bounds))?;
    let outcome = match differ.diff(subject.load(reporter)?).map_err(|error| reporter.refuse(error))? {
        Verdict::Agrees => AGREES,
        Verdict::InputUndefined(fault) => {
            reporter.emit(&fault);
            INPUT_UB
        }
        Verdict::Undecided(why) => {
            reporter.set("message", why.message());
            reporter.emit(&why);
            UNDECIDED
        }
        Verdict::Bug(bug) => {
            if let Some(pass) = bug.pass {
                reporter.set("pass", pass);
            }
            reporter.set("stage", bug.stage.name());
            reporter.set("symptom", bug.symptom.name());
            reporter.emit(&bug.fault.with_help("`llvet reduce`, with the same flags, makes a small example"));
            if bug.symptom == Symptom::Crash { CRASHED } else { MISCOMPILED }
        }
        _ => return Err(Failure::Internal),
    };
    output::line(outcome.name)?;
    Ok(outcome)
}
