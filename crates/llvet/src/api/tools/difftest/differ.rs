//! Whether a wrong result is the program's fault or a compiler's.

use llvet_builder::internal::{into_ir, reported, sources};
use llvet_diagnostic::{Author, Failure, Narrator, Severity, Sources};
use llvet_difftest::{Compiler, Fault, PrintedModule, blame, setup};

use super::{Subject, Trial};
use crate::api::run::fault::describe;
use crate::api::watcher::{Watcher, error_of};
use crate::{Category, Diagnostic};

/// Runs a program in llvet, then the optimiser's output in llvet, then the code generator's output natively.
///
/// ```no_run
/// use llvet::difftest::{Differ, Trial, Verdict};
///
/// let module = llvet::Loader::new().load(["prog.ll"])?;
/// if let Verdict::Bug(bug) = Differ::new(&Trial::new().opt("opt-22 -O3"))?.diff(&module)? {
///     println!("{}", bug.fault.rendered());
/// }
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Differ {
    trial: llvet_difftest::Trial,
    compilers: Vec<Compiler>,
}

/// What a comparison comes to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Every stage kept to a behaviour of the program.
    Agrees,
    /// The program has this undefined behaviour, so a compiler may do anything.
    InputUndefined(Diagnostic),
    /// llvet cannot tell, for this reason.
    Undecided(Diagnostic),
    /// A compiler crashed, or its output does what the program cannot.
    Bug(Bug),
}

/// A compiler's fault.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bug {
    /// Which compiler it is.
    pub stage: Stage,
    /// How it shows.
    pub symptom: Symptom,
    /// The guilty pass, if bisection finds one.
    pub pass: Option<String>,
    /// All of that in words, with the evidence. Its rule is `crashed` or `miscompiled`.
    pub fault: Diagnostic,
}

/// A kind of compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The optimiser.
    Opt,
    /// The code generator.
    Llc,
}

/// How a compiler's fault shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

impl Stage {
    /// Its stable name, such as `opt`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opt => llvet_difftest::Stage::Opt.name(),
            Self::Llc => llvet_difftest::Stage::Llc.name(),
        }
    }

    fn of(stage: llvet_difftest::Stage) -> Self {
        match stage {
            llvet_difftest::Stage::Opt => Self::Opt,
            llvet_difftest::Stage::Llc => Self::Llc,
        }
    }
}

impl Symptom {
    /// Its stable name, such as `wrong-value`.
    pub fn name(self) -> &'static str {
        use llvet_difftest::Symptom as Seen;
        let seen = match self {
            Self::WrongValue => Seen::WrongValue,
            Self::IntroducesPoison => Seen::IntroducesPoison,
            Self::IntroducesUb => Seen::IntroducesUb,
            Self::InvalidOutput => Seen::InvalidOutput,
            Self::Crash => Seen::Crash,
        };
        seen.name()
    }

    fn of(symptom: llvet_difftest::Symptom) -> Self {
        use llvet_difftest::Symptom as Seen;
        match symptom {
            Seen::WrongValue => Self::WrongValue,
            Seen::IntroducesPoison => Self::IntroducesPoison,
            Seen::IntroducesUb => Self::IntroducesUb,
            Seen::InvalidOutput => Self::InvalidOutput,
            Seen::Crash => Self::Crash,
        }
    }
}

impl Differ {
    /// Finds the compilers of `trial`. It is an error if one is not installed.
    pub fn new(trial: &Trial) -> Result<Self, Diagnostic> {
        Ok(Self { trial: trial.inner, compilers: trial.compilers().map_err(error_of)? })
    }

    /// Verifies a program, and puts it through the compilers.
    pub fn diff(&self, subject: impl Into<Subject>) -> Result<Verdict, Diagnostic> {
        let Subject { module, text } = subject.into();
        module.verify()?;
        Watcher::default().work(sources(&module), |reporter| {
            let module = into_ir(module);
            let (text, author) = text.unwrap_or_else(|| (llvet_ir::print(&module), Author::Compiler));
            let (mut program, mut compilers) = (PrintedModule::new(module, text), self.compilers.clone());
            setup::reconcile(&mut program, author, &mut compilers);
            Ok(match self.trial.check(&program, &compilers)? {
                llvet_difftest::Verdict::Agrees => Verdict::Agrees,
                llvet_difftest::Verdict::InputUb(finding) => {
                    let narrator = &mut Narrator { reporter, module: &program.module };
                    Verdict::InputUndefined(describe(narrator, Severity::Error, "ub", &finding))
                }
                llvet_difftest::Verdict::Undecided(why) => undecided(why),
                llvet_difftest::Verdict::Differs(fault) => match fault.doubt() {
                    Some(doubt) => {
                        let (compiler, summary) = (&fault.compiler, &fault.difference.summary);
                        undecided(format!("with `{compiler}`, {summary}; that may be no bug, since {doubt}"))
                    }
                    None => Verdict::Bug(self.accuse(&program, &fault)?),
                },
            })
        })
    }

    fn accuse(&self, program: &PrintedModule, fault: &Fault) -> Result<Bug, Failure> {
        let Fault { compiler, difference, .. } = fault;
        let symptom = Symptom::of(difference.symptom);
        let (rule, verb) =
            if symptom == Symptom::Crash { ("crashed", "crashes on") } else { ("miscompiled", "miscompiles") };
        let what = if fault.input.text == program.text { "this program" } else { "the optimiser's output" };
        let mut error = Diagnostic::error(rule, format!("`{compiler}` {verb} {what}: {}", difference.summary));
        if !difference.evidence.is_empty() {
            error = error.with_note(difference.evidence.trim_end());
        }
        let blame = blame::blame(&self.trial, fault)?;
        if let Some(blame) = &blame {
            error = error.with_note(format!("the guilty pass is {blame}"));
        }
        Ok(Bug { stage: Stage::of(compiler.stage), symptom, pass: blame.map(|blame| blame.pass), fault: error })
    }
}

fn undecided(why: String) -> Verdict {
    let warning = llvet_diagnostic::Diagnostic::new(Severity::Warning, "undecided", why);
    Verdict::Undecided(reported(&warning, &Sources::default(), Category::Input))
}
