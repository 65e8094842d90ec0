//! Counterexamples: reading one out of a model or a pair of runs, replaying it, and putting it into words.

mod case;
mod model;
mod program;
mod trial;

use llvet_ir::{FunctionPrinter, Location, Module, Value as Operand};
use llvet_machine::{Outcome, Site};
use llvet_semantics::Value;

use self::case::{Case, Datum, Expectation};
pub use self::model::from_model;
pub use self::trial::Trial;
use crate::{Counterexample, FunctionRef, Reason, Side};

/// The most lines shown of one side. The middle is left out.
const MOST_LINES: usize = 200;
/// An object is replayed faithfully if this many low bits of its address are clear.
pub const ALIGNED_BITS: u32 = 6;
/// The seeds under which the target is given the chance to show its fault.
const SEEDS: u64 = 8;

/// What the interpreter says of a counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replay {
    Confirmed,
    /// It confirms a part, or nothing, and contradicts nothing.
    Partial,
    /// It completes "on the interpreter ...".
    Contradicted(String),
}

pub fn location(module: &Module, site: Site) -> Location {
    let inst = module.function(site.global).zip(site.inst);
    inst.map_or(module[site.global].location, |(function, inst)| function[inst].location)
}

/// The line for an instruction of a side, with its result if it has one.
fn line(subject: FunctionRef<'_>, site: Site, result: &[Datum], case: &Case) -> Option<String> {
    let (module, inst) = (subject.0, site.inst?);
    let function = module.function(site.global)?;
    let text = FunctionPrinter::new(module, function).inst(inst);
    let place =
        if site.global == subject.1 { String::new() } else { format!("in {}: ", module.display_global(site.global)) };
    Some(match result {
        [] => format!("{place}{text}"),
        _ => format!("{place}{text}  ; {}", case.show(module, function[inst].ty, result)),
    })
}

/// The lines of `steps`, followed by `ending`.
fn lines(subject: FunctionRef<'_>, steps: &[(Site, Vec<Datum>)], case: &Case, ending: String) -> Vec<String> {
    let show = |steps: &[(Site, Vec<Datum>)]| {
        steps.iter().filter_map(|(site, result)| line(subject, *site, result, case)).collect::<Vec<_>>()
    };
    let mut lines = match steps.len().checked_sub(MOST_LINES) {
        None | Some(0) => show(steps),
        Some(skipped) => {
            let (head, tail) = (&steps[..MOST_LINES / 2], &steps[MOST_LINES / 2 + skipped..]);
            [show(head), vec![format!("... {skipped} more ...")], show(tail)].concat()
        }
    };
    lines.push(ending);
    lines
}

fn returning((module, global): FunctionRef<'_>, result: &[Datum], case: &Case) -> String {
    match module.function(global).filter(|_| !result.is_empty()) {
        Some(function) => format!("returns {}", case.show(module, function.result, result)),
        None => "returns".to_owned(),
    }
}

fn argument_lines((module, global): FunctionRef<'_>, case: &Case) -> Vec<String> {
    let Some(function) = module.function(global) else { return Vec::new() };
    let printer = FunctionPrinter::new(module, function);
    let params = function.params.iter().zip(&case.arguments).zip(0..).map(|((param, data), index)| {
        format!(
            "{} {} = {}",
            module.display_type(param.ty),
            printer.value(Operand::Param(index)),
            case.show(module, param.ty, data)
        )
    });
    params.collect()
}

fn wrong_result(found: &Datum) -> &'static str {
    match found {
        Datum::Poison => "the target returns poison where the source does not",
        Datum::Undef(_) => "the target returns undef where the source does not",
        _ => "the target returns a value that the source does not",
    }
}

/// The counterexample that two runs on `arguments` make, if they do. The source's is its only behaviour.
pub fn from_runs(
    subjects: [FunctionRef<'_>; 2],
    arguments: &[Value],
    source: &Trial,
    target: &Trial,
) -> Option<Counterexample> {
    let allowed = Datum::all_of(source.run.result.as_ref()?);
    let mut case = Case {
        arguments: arguments.iter().map(Datum::all_of).collect(),
        objects: Vec::new(),
        expectation: Expectation::NoUb,
    };
    let (fault, ending) = match (&target.run.outcome, &target.run.result) {
        (Outcome::Undefined(finding), _) => {
            let location = finding.site().map(|site| location(subjects[1].0, site));
            (
                Reason { message: format!("the target has undefined behaviour: {}", finding.message()), location },
                "has undefined behaviour".to_owned(),
            )
        }
        (_, Some(result)) if target.run.warnings.is_empty() => {
            let found = Datum::all_of(result);
            let differs =
                |(a, b): (&Datum, &Datum)| matches!(a, Datum::Bits(_)) && !matches!(b, Datum::Undef(_)) && a != b;
            let lane = allowed.iter().zip(&found).position(differs)?;
            case.expectation = Expectation::Result(lane, allowed[lane].clone());
            let location = Some(subjects[1].0[subjects[1].1].location);
            (Reason { message: wrong_result(&found[lane]).to_owned(), location }, returning(subjects[1], &found, &case))
        }
        _ => return None,
    };
    let steps = |side: Side, ending| {
        let (module, global) = subjects[side as usize];
        lines(subjects[side as usize], &trial::steps_of(module, &module.global_name(global), arguments), &case, ending)
    };
    Some(Counterexample {
        spreads_copy: false,
        fault,
        arguments: argument_lines(subjects[0], &case),
        memory: Vec::new(),
        steps: [steps(Side::Source, returning(subjects[0], &allowed, &case)), steps(Side::Target, ending)],
        unconfirmed: Vec::new(),
        program: program::write(subjects[1], &case),
    })
}

/// What running the programs of a case shows.
struct Evidence {
    /// The source passes, and could not have done otherwise.
    source_is_confirmed: bool,
    /// The source's own UB, if it has any.
    source_ub: Option<String>,
    target_fails: bool,
    /// Whether both got to an end that says something.
    is_conclusive: bool,
}

fn run_programs(source: &str, target: &str) -> Option<Evidence> {
    let [source, target] = [source, target].map(|text| llvet_ir::parse(text, llvet_ir::FileId(0)).ok());
    let (source, target) = source.zip(target)?;
    if [&source, &target]
        .into_iter()
        .any(|module| llvet_ir::verify::verify(module).iter().any(|finding| finding.is_error()))
    {
        return None;
    }
    let first = Trial::of_program(&source, Side::Source, 0);
    let (mut target_fails, mut is_conclusive) =
        (false, matches!(first.run.outcome, Outcome::Exit(_) | Outcome::Undefined(_)));
    for seed in 0..SEEDS {
        let trial = Trial::of_program(&target, Side::Target, seed);
        target_fails = matches!(trial.run.outcome, Outcome::Undefined(_) | Outcome::Exit(1));
        is_conclusive &= target_fails || trial.run.outcome == Outcome::Exit(0) && trial.run.warnings.is_empty();
        if target_fails || !trial.made_choices {
            break;
        }
    }
    let is_in_main = |site: Site| source.global_name(site.global) == "main";
    let source_ub = match &first.run.outcome {
        Outcome::Undefined(finding) if !finding.site().is_some_and(is_in_main) => Some(finding.message()),
        _ => None,
    };
    let source_is_confirmed = first.run.outcome == Outcome::Exit(0) && first.is_the_only_behaviour();
    Some(Evidence { source_is_confirmed, source_ub, target_fails, is_conclusive })
}
