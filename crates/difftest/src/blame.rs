//! Finds the pass that is at fault, by bisection with LLVM's `-opt-bisect-limit`.

use std::fmt;

use llvet_diagnostic::Failure;

use crate::compiler::Compiled;
use crate::trial::StageResult;
use crate::{Compiler, Fault, Limits, PrintedModule, Stage, Symptom, Trial, Verdict};

/// The passes whose name in a pipeline is not the name of their class with hyphens, which older releases print.
const PIPELINE_NAMES: [(&str, &str); 22] = [
    ("AggressiveInstCombine", "aggressive-instcombine"),
    ("ArgumentPromotion", "argpromotion"),
    ("ConstantMerge", "constmerge"),
    ("CorrelatedValuePropagation", "correlated-propagation"),
    ("DeadArgumentElimination", "deadargelim"),
    ("Float2Int", "float2int"),
    ("GlobalDCE", "globaldce"),
    ("GlobalOpt", "globalopt"),
    ("IndVarSimplify", "indvars"),
    ("Inliner", "inline"),
    ("InstCombine", "instcombine"),
    ("InstSimplify", "instsimplify"),
    ("LoopFullUnroll", "loop-unroll-full"),
    ("LoopIdiomRecognize", "loop-idiom"),
    ("LoopInstSimplify", "loop-instsimplify"),
    ("LoopSimplifyCFG", "loop-simplifycfg"),
    ("MemCpyOpt", "memcpyopt"),
    ("NewGVN", "newgvn"),
    ("PostOrderFunctionAttrs", "function-attrs"),
    ("Promote", "mem2reg"),
    ("SimplifyCFG", "simplifycfg"),
    ("TailCallElim", "tailcallelim"),
];

/// The first run of a pass after which the fault shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blame {
    /// For `opt`, its name in a pipeline.
    pub pass: String,
    /// The function, loop or module that it ran on.
    pub unit: String,
    /// The smallest `-opt-bisect-limit` that shows the fault, if the pass can be skipped.
    pub limit: Option<usize>,
}

impl fmt::Display for Blame {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` on {}", self.pass, self.unit)?;
        self.limit.map_or(Ok(()), |limit| write!(out, " (-opt-bisect-limit={limit})"))
    }
}

/// The guilty pass, unless the tool cannot skip passes, or the fault shows with all of them skipped.
pub fn blame(trial: &Trial, fault: &Fault) -> Result<Option<Blame>, Failure> {
    let Fault { compiler, input, difference, .. } = fault;
    if difference.symptom == Symptom::Crash {
        let (mut passes, log) = passes(compiler, &input.text, trial.limits)?;
        let last_started = passes.pop().filter(|_| compiler.stage == Stage::Opt);
        return Ok(last_started.or_else(|| log.lines().rev().find_map(stack_dump_line)));
    }
    let subject = trial.subject(input);
    bisect(compiler, &input.text, trial.limits, |shortened| {
        let result = trial.step(&subject, input, shortened)?;
        Ok(matches!(result, StageResult::Ended(Verdict::Differs(_) | Verdict::InputUb(_))))
    })
}

/// The run of a pass before which a fault does not show, and after which it does.
///
/// The fault must show when `compiler` runs all its passes on `text`. `shows_fault` is given the same compiler, made to
/// stop sooner. There is no answer if the tool cannot skip passes, or the fault shows with all of them skipped.
pub fn bisect(
    compiler: &Compiler,
    text: &str,
    limits: Limits,
    mut shows_fault: impl FnMut(&Compiler) -> Result<bool, Failure>,
) -> Result<Option<Blame>, Failure> {
    let (mut passes, _) = passes(compiler, text, limits)?;
    let mut shows_after = |count: usize| shows_fault(&up_to(compiler, count as i64));
    let (mut good, mut bad) = (0, passes.len());
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if shows_after(middle)? { bad = middle } else { good = middle }
    }
    // That no passes at all are good was only assumed.
    if bad == 0 || good == 0 && shows_after(0)? {
        return Ok(None);
    }
    Ok(Some(passes.swap_remove(bad - 1)))
}

/// Each run of a pass that can be skipped, with the same compiler made to stop after it.
pub fn stages(compiler: &Compiler, text: &str, limits: Limits) -> Result<Vec<(Blame, Compiler)>, Failure> {
    Ok(passes(compiler, text, limits)?.0.into_iter().zip((1..).map(|count| up_to(compiler, count))).collect())
}

/// The same kind of fault from the guilty pass alone, on the IR that reached it, if it shows that way.
pub(crate) fn isolate(trial: &Trial, fault: &Fault, blame: &Blame) -> Result<Option<Fault>, Failure> {
    let Fault { compiler, input, .. } = fault;
    let Some(limit) = blame.limit.filter(|_| compiler.stage == Stage::Opt) else { return Ok(None) };
    let is_alone = compiler.option("passes").is_some_and(|it| !it.contains(',') && it.contains(&blame.pass));
    if is_alone {
        return Ok(None);
    }
    let (Compiled::Output(text), _) = up_to(compiler, limit as i64 - 1).compile(&input.text, trial.limits)? else {
        return Ok(None);
    };
    let Ok(before) = PrintedModule::parse(String::from_utf8_lossy(&text).into_owned()) else { return Ok(None) };
    // A pipeline may give the pass parameters that the fault needs.
    let (_, pipeline) = compiler.with("-print-pipeline-passes").compile("", trial.limits)?;
    let with_parameters = format!("{}<", blame.pass);
    let mut spellings = vec![blame.pass.as_str()];
    for spelling in pipeline.split([',', '(', ')', '\n']).filter(|it| it.starts_with(&with_parameters)) {
        spellings.extend((!spellings.contains(&spelling)).then_some(spelling));
    }
    let subject = trial.subject(&before);
    for spelling in spellings {
        let passes = if blame.pass == "licm" { format!("loop-mssa({spelling})") } else { spelling.to_owned() };
        if let StageResult::Ended(Verdict::Differs(alone)) =
            trial.step(&subject, &before, &compiler.with_pipeline(&passes))?
            && (alone.difference.symptom == Symptom::Crash) == (fault.difference.symptom == Symptom::Crash)
            && alone.certainty.rank() >= fault.certainty.rank()
        {
            return Ok(Some(*alone));
        }
    }
    Ok(None)
}

/// The runs of passes that can be skipped, in order, and all that the tool said.
fn passes(compiler: &Compiler, text: &str, limits: Limits) -> Result<(Vec<Blame>, String), Failure> {
    let (_, log) = up_to(compiler, -1).compile(text, limits)?;
    Ok((log.lines().filter_map(|line| bisect_line(line, compiler.stage)).collect(), log))
}

fn up_to(compiler: &Compiler, limit: i64) -> Compiler {
    compiler.with(format!("-opt-bisect-limit={limit}"))
}

/// Reads "BISECT: running pass (7) InstCombinePass on f".
fn bisect_line(line: &str, stage: Stage) -> Option<Blame> {
    let (number, rest) = line.strip_prefix("BISECT: running pass (")?.split_once(") ")?;
    let (pass, unit) = rest.split_once(" on ")?;
    let pass = if stage == Stage::Opt { pipeline_name(pass) } else { pass.to_owned() };
    Some(Blame { pass, unit: unit.to_owned(), limit: number.parse().ok() })
}

/// Reads "2. Running pass 'X86 DAG->DAG Instruction Selection' on function '@f'".
fn stack_dump_line(line: &str) -> Option<Blame> {
    let (pass, unit) = line.split_once("Running pass '")?.1.split_once("' on ")?;
    Some(Blame { pass: pass.to_owned(), unit: unit.to_owned(), limit: None })
}

fn pipeline_name(printed: &str) -> String {
    let class = printed.strip_suffix("Pass").unwrap_or(printed);
    if let Some((_, name)) = PIPELINE_NAMES.iter().find(|(known, _)| *known == class) {
        return (*name).to_owned();
    }
    let letters: Vec<char> = class.chars().collect();
    let mut name = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let is_lower = |index: usize| letters.get(index).is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && index > 0 && (is_lower(index - 1) || is_lower(index + 1)) {
            name.push('-');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_release_gives_a_pass_the_same_name() {
        let printed = ["SLPVectorizerPass", "EarlyCSEPass", "GVNPass", "InstCombinePass", "loop-vectorize"];
        assert_eq!(printed.map(pipeline_name), ["slp-vectorizer", "early-cse", "gvn", "instcombine", "loop-vectorize"]);
    }
}
