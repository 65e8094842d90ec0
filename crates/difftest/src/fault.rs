//! What a comparison can come to.

use std::fmt::Write;

use llvet_ir::{FunctionPrinter, Module};
use llvet_machine::{Finding, Outcome, Site};
use serde::{Deserialize, Serialize};

use crate::{Certainty, Compiler, PrintedModule};

/// The answer to "is it my IR or the compiler's bug?".
#[derive(Debug)]
pub enum Verdict {
    /// Every stage kept to a behaviour of the input.
    Agrees,
    /// The input has undefined behaviour, so a compiler may do anything.
    InputUb(Box<Finding>),
    /// llvet cannot tell, for this reason.
    Undecided(String),
    /// A compiler crashed, or its output differs. It is a bug unless the fault's certainty is doubtful.
    Differs(Box<Fault>),
}

/// How a compiler's fault shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Symptom {
    /// The output prints something else, or ends in another way.
    WrongValue,
    /// The output uses poison or undef where the input had a value.
    IntroducesPoison,
    /// The output has other undefined behaviour, or its native code crashes.
    IntroducesUb,
    /// The output is not valid IR.
    InvalidOutput,
    /// The compiler itself crashes.
    Crash,
}

impl Symptom {
    /// Its stable name.
    pub fn name(self) -> &'static str {
        match self {
            Self::WrongValue => "wrong-value",
            Self::IntroducesPoison => "introduces-poison",
            Self::IntroducesUb => "introduces-ub",
            Self::InvalidOutput => "invalid-output",
            Self::Crash => "crash",
        }
    }
}

/// What one compiler did to one input.
#[derive(Debug)]
pub struct Fault {
    /// The compiler.
    pub compiler: Compiler,
    /// What it was given: the program, or what an earlier stage made of it.
    pub input: PrintedModule,
    /// How the fault shows.
    pub difference: Difference,
    /// How well the input's behaviours are known.
    pub certainty: Certainty,
}

/// How an output departs from its input.
#[derive(Debug)]
pub struct Difference {
    /// Its kind.
    pub symptom: Symptom,
    /// What happens, in a sentence. For a crash it is the same for other crashes at that place.
    pub summary: String,
    /// The instructions involved, or what the compiler said.
    pub evidence: String,
    /// The IR that `opt` made.
    pub output: Option<PrintedModule>,
}

impl Fault {
    /// Whether both show the same symptom in the same stage.
    pub fn resembles(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.difference, &other.difference);
        (self.compiler.stage, ours.symptom) == (other.compiler.stage, theirs.symptom)
            && (ours.symptom != Symptom::Crash || ours.summary == theirs.summary)
    }

    /// Why the difference may be no bug, if it may.
    pub fn doubt(&self) -> Option<&str> {
        match &self.certainty {
            Certainty::Varying(doubt) | Certainty::Doubtful(doubt) => Some(doubt),
            Certainty::Several | Certainty::Single => None,
        }
    }
}

impl Difference {
    pub(crate) fn new(symptom: Symptom, summary: String) -> Self {
        Self { symptom, summary, evidence: String::new(), output: None }
    }

    /// The difference that a run of `output` shows by ending in `outcome`, if that is undefined.
    pub(crate) fn of_undefined(output: &Module, outcome: &Outcome) -> Option<Self> {
        let (symptom, what, finding) = match outcome {
            Outcome::Indeterminate(finding) => (Symptom::IntroducesPoison, "has no defined result", finding),
            Outcome::Undefined(finding) => {
                let is_poison = finding.rule().is_some_and(|rule| rule.group() == "definedness");
                let symptom = if is_poison { Symptom::IntroducesPoison } else { Symptom::IntroducesUb };
                (symptom, "has undefined behaviour", finding)
            }
            _ => return None,
        };
        let mut evidence = String::new();
        let remarks = finding.remarks.iter().map(|remark| (remark.message(), remark.site()));
        for (message, site) in [(finding.message(), finding.site())].into_iter().chain(remarks) {
            let _ = writeln!(evidence, "{message}");
            if let Some(Site { global, inst: Some(inst) }) = site
                && let Some(function) = output.function(global)
            {
                let text = FunctionPrinter::new(output, function).inst(inst);
                let _ = writeln!(evidence, "    in {}: {text}", output.display_global(global));
            }
        }
        Some(Self { evidence, ..Self::new(symptom, format!("the output {what}: {}", finding.message())) })
    }
}
