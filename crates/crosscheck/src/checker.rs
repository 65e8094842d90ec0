//! The two comparisons, and which programs, mutants and shapes get them.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use llvet_ir::{Module, print};
use llvet_machine::EngineKind;
use llvet_opt::Pass;
use llvet_semantics::Rule;

use crate::observe::{Ending, Observation, Settings, Strictness};
use crate::shape::{self, LLVM_PASSES, Shape};
use crate::summary::{Difference, Summary};
use crate::{mutate, operations, pointers, text};

const MUTANTS_OF_GENERATED: usize = 2;
const MUTANTS_OF_POINTERS: usize = 6;

/// No generated program comes near this.
const MOST_STEPS: u64 = 10_000_000;

/// A module to check.
#[derive(Clone, Copy, Debug)]
pub struct Specimen<'a> {
    /// What to call it in a [`Difference`].
    pub name: &'a str,
    /// It must have been verified.
    pub module: &'a Module,
    /// How to run it. The limit on steps holds only where engines are compared.
    pub settings: &'a Settings,
}

/// Makes the comparisons, and collects what they show.
#[derive(Debug)]
pub struct Checker {
    /// The command of LLVM's `opt`, if its passes are to make shapes too.
    pub llvm_opt: Option<String>,
    /// Whether compiled code is compared too, which takes ten times as long.
    pub compiles: bool,
    /// What has been found so far.
    pub summary: Summary,
    rng: Rng,
}

impl Checker {
    /// A checker whose shapes, mutants and run seeds come from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { llvm_opt: None, compiles: true, summary: Summary::default(), rng: Rng::with_seed(seed) }
    }

    /// Checks one program from each generator, and mutants of the defined ones. They depend on nothing but `seed`.
    pub fn check_seed(&mut self, seed: u64) -> Result<()> {
        self.rng = Rng::with_seed(seed);
        let generated = llvet_generate::generate(seed, &llvet_generate::Config::default()).module;
        let with_pointers = text::read(&pointers::program(&mut self.rng)).context("a generated program is invalid")?;
        let programs = [("gen", generated, MUTANTS_OF_GENERATED), ("pointers", with_pointers, MUTANTS_OF_POINTERS)];
        for (family, module, mutants) in &programs {
            let name = format!("{family}-{seed}");
            let settings = Settings { max_steps: Some(MOST_STEPS), ..Settings::default() };
            let steps = self.program(Specimen { name: &name, module, settings: &settings })?;
            // A mutant may loop for ever.
            let settings = Settings { max_steps: Some(2 * steps), ..settings };
            for number in 0..*mutants {
                let module = &mutate::mutant(module, &mut self.rng);
                self.check_mutant(Specimen { name: &format!("{name}-mutant-{number}"), module, settings: &settings });
            }
        }
        self.check_operations(seed)
    }

    /// Checks one program of rare operations, past all its faults and up to some step. The run seed 0 is always among
    /// those tried, since it settles choices that the fast engine otherwise leaves to the general path.
    pub fn check_operations(&mut self, seed: u64) -> Result<()> {
        self.rng = Rng::with_seed(seed);
        let program = operations::program(&mut self.rng);
        let module = &text::read(&program).with_context(|| format!("this generated program is invalid:\n{program}"))?;
        let (name, usual) = (&format!("operations-{seed}"), Settings { keep_going: true, ..Settings::default() });
        self.summary.mutants += 1;
        let steps = self.compare_runs(Specimen { name, module, settings: &usual }).steps;
        let mut unusual = Settings { max_steps: Some(self.rng.u64(..=2 * steps)), ..usual };
        unusual.skipped.extend((self.rng.u8(..4) == 0).then_some(Rule::Lifetime));
        let strictness = [Strictness::Default, Strictness::Strict, Strictness::Everything][self.rng.usize(..3)];
        self.compare_engines(Specimen { name, module, settings: &unusual }, strictness);
        Ok(())
    }

    /// Checks a program that exits. It is an error if it does not, or if LLVM's `opt` cannot be run.
    pub fn check_program(&mut self, subject: Specimen<'_>) -> Result<()> {
        self.program(subject).map(drop)
    }

    /// Checks a module that may do anything.
    pub fn check_mutant(&mut self, subject: Specimen<'_>) {
        self.summary.mutants += 1;
        self.compare_engines(subject, Strictness::Default);
        let strictness = if self.rng.u8(..4) == 0 { Strictness::Everything } else { Strictness::Strict };
        let (settings, observed) = self.compare_engines(subject, strictness);

        let unusual = self.unusual_settings(subject.settings, observed.ending);
        self.compare_engines(Specimen { settings: &unusual, ..subject }, Strictness::Default);

        *self.summary.endings.entry(observed.ending.label()).or_default() += 1;
        let mut warned: Vec<_> = observed.warnings.iter().filter_map(|warning| Some(warning.rule?.name())).collect();
        warned.sort_unstable();
        warned.dedup();
        warned.into_iter().for_each(|rule| *self.summary.warnings.entry(rule).or_default() += 1);

        // A split edge takes one more step, which moves the point where a limit ends the run or threads switch.
        let depends_on_steps =
            observed.ending == Ending::Limit || subject.module.find_global("pthread_create").is_some();
        if !depends_on_steps && self.rng.u8(..4) == 0 {
            let settings = Settings { max_steps: Some(2 * observed.steps + 100), ..settings };
            self.compare_shape(Specimen { settings: &settings, ..subject }, &observed, &Shape::EXACT);
        }
    }

    /// Settings under which a run gets past the fault that it ended in. A shortcut may rely on that fault ending it.
    fn unusual_settings(&mut self, usual: &Settings, ending: Ending) -> Settings {
        let mut settings = usual.clone();
        match ending {
            Ending::Undefined { rule, cause } if self.rng.bool() => settings.skipped.extend(cause.or(rule)),
            _ => settings.keep_going = true,
        }
        settings
    }

    /// Gives the steps that the program takes.
    fn program(&mut self, subject: Specimen<'_>) -> Result<u64> {
        self.summary.programs += 1;
        let known = self.summary.disagreements.len();
        self.compare_engines(subject, Strictness::Default);
        self.compare_engines(subject, Strictness::Strict);

        // The fast engine may then be wrong enough to loop for ever, and is no measure of other shapes.
        if self.summary.disagreements.len() > known {
            return Ok(subject.settings.max_steps.unwrap_or(MOST_STEPS));
        }

        let unlimited = Settings { max_steps: None, ..subject.settings.clone() };
        let original = Observation::of(subject.module, EngineKind::Fast, &unlimited);
        let exits = matches!(original.ending, Ending::Exit(_));
        ensure!(exits, "{} does not exit: {}", subject.name, original.describe(subject.module));

        // A wrong shape may loop for ever, and no right one is this much slower.
        let generous = Settings { max_steps: Some(20 * original.steps + 10_000), ..unlimited };
        let whole = Specimen { settings: &generous, ..subject };
        self.compare_shape(whole, &original, &Shape::EXACT);
        let pass = Pass::ALL[self.rng.usize(..Pass::ALL.len())];
        for first in [Shape::Optimise, Shape::Pass(pass)] {
            self.compare_shape(whole, &original, &[first, Shape::ShuffleBlocks]);
        }
        if let Some(opt) = self.llvm_opt.clone() {
            self.compare_after_llvm(&opt, subject, &generous, &original)?;
        }
        Ok(original.steps)
    }

    /// Runs every engine with a new run seed. Gives the settings, and what the reference did.
    fn compare_engines(&mut self, subject: Specimen<'_>, strictness: Strictness) -> (Settings, Observation) {
        let settings = Settings { strictness, seed: self.rng.u64(..1000), ..subject.settings.clone() };
        let observed = self.compare_runs(Specimen { settings: &settings, ..subject });
        (settings, observed)
    }

    /// Runs every engine, and gives what the reference did.
    fn compare_runs(&mut self, Specimen { name, module, settings }: Specimen<'_>) -> Observation {
        let reference = Observation::of(module, EngineKind::Reference, settings);
        let engines = [EngineKind::Interpreted, EngineKind::Compiled, EngineKind::Hasty]
            .into_iter()
            .take(if self.compiles { 3 } else { 1 });
        let mut runs = engines.map(|engine| (engine, Observation::of(module, engine, settings)));
        if let Some((engine, other)) = runs.find(|(_, run)| *run != reference || run.ending == Ending::Panic) {
            let mut account = format!(
                "the engines differ{} under {settings}\n{engine:?}: {}\nreference: {}",
                if other.has_output_of(&reference) { "" } else { " in output" },
                other.describe(module),
                reference.describe(module),
            );
            if let Some([ours, theirs]) = other.first_other_finding(&reference) {
                account += &format!("\n{engine:?} reports {ours:?}\nreference reports {theirs:?}");
            }
            let name = format!("{name}-{:?}", settings.strictness).to_lowercase();
            self.summary.disagreements.push(Difference { name, account, module: print(module), original: None });
        }
        reference
    }

    /// Applies `shapes` in turn, and compares a run of the outcome on the fast engine with `original`.
    fn compare_shape(&mut self, subject: Specimen<'_>, original: &Observation, shapes: &[Shape]) {
        self.summary.shapes += 1;
        let mut module = subject.module.clone();
        let applied = shapes.iter().try_for_each(|shape| shape.apply(&mut module, &mut self.rng));
        let account = match applied.and_then(|()| text::verify(&module)) {
            Err(error) => Some(format!("it is invalid: {error}")),
            Ok(()) => changed_result(subject, original, &module),
        };
        if let Some(account) = account {
            let account = format!("after {shapes:?}, {account}");
            let difference = between_shapes(subject, self.summary.shapes, account, print(&module));
            self.summary.disagreements.push(difference);
        }
    }

    /// LLVM has faults of its own, so here only a difference between the engines is llvet's for certain.
    fn compare_after_llvm(
        &mut self,
        opt: &str,
        subject: Specimen<'_>,
        generous: &Settings,
        original: &Observation,
    ) -> Result<()> {
        self.summary.shapes += 1;
        // A generator of its own keeps a seed's mutants the same with and without LLVM.
        let outer = self.rng.clone();
        let pass = LLVM_PASSES[self.rng.usize(..LLVM_PASSES.len())];
        let printed = shape::through_llvm(opt, pass, subject.module).context(subject.name.to_owned())?;
        let module = text::read(&printed).with_context(|| format!("{} after `{pass}`", subject.name))?;

        let known = self.summary.disagreements.len();
        let name = &format!("{}-llvm", subject.name);
        self.compare_engines(Specimen { name, module: &module, ..subject }, Strictness::Default);
        if self.summary.disagreements.len() == known
            && let Some(account) = changed_result(Specimen { settings: generous, ..subject }, original, &module)
        {
            let account = format!("after `{opt} -passes={pass}`, {account}");
            self.summary.changed_by_llvm.push(between_shapes(subject, self.summary.shapes, account, printed));
        }
        self.rng = outer;
        Ok(())
    }
}

/// How the result of `reshaped` differs from the `original` one, if it does.
fn changed_result(subject: Specimen<'_>, original: &Observation, reshaped: &Module) -> Option<String> {
    let observed = Observation::of(reshaped, EngineKind::Fast, subject.settings);
    (!observed.has_result_of(original)).then(|| {
        format!(
            "the {} changed under {}\nbefore: {}\nafter: {}",
            if observed.ending == original.ending { "output" } else { "ending" },
            subject.settings,
            original.describe(subject.module),
            observed.describe(reshaped),
        )
    })
}

fn between_shapes(subject: Specimen<'_>, number: u64, account: String, module: String) -> Difference {
    let name = format!("{}-shape-{number}", subject.name);
    Difference { name, account, module, original: Some(print(subject.module)) }
}
