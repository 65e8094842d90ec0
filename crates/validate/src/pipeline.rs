//! `refine --opt`: validates what a real pipeline makes of each function, and bisects for the pass at fault.

use std::cell::OnceCell;

use llvet_diagnostic::{Author, Diagnostic, Failure, Reporter};
use llvet_difftest::blame::{self, Blame};
use llvet_difftest::{Compiler, Limits, Stage};
use llvet_input::{Content, Input};
use llvet_ir::{DEFAULT_DATA_LAYOUT, FileId, Global, Module, Type};
use llvet_process::tool;
use llvet_refine::{Options, Reason, Verdict};

use crate::{Judgement, judge_globals, namesakes};

/// What one run of `opt` may use.
pub(crate) const LIMITS: Limits = Limits { seconds: 300, memory: 4 << 30, steps: 0 };
/// The passes that use what they know of all of an internal function's callers.
const WHOLE_MODULE_PASSES: [&str; 7] =
    ["ipsccp", "globalopt", "deadargelim", "argpromotion", "attributor", "attributor-cgscc", "rpo-function-attrs"];

/// A module before and after a pipeline.
pub struct Pipeline {
    pub(crate) compiler: Compiler,
    /// The input as the tool reads it.
    pub(crate) text: String,
    pub(crate) before: Module,
    pub(crate) after: Module,
    /// Each run of a pass, with the command that stops after it. Few checks need them.
    pub(crate) stages: OnceCell<Vec<(Blame, Compiler)>>,
}

impl Pipeline {
    /// Puts `before` through the `opt` command `command`.
    pub fn run(command: &str, mut before: Module, reporter: &mut Reporter) -> Result<Self, Failure> {
        let compiler = Compiler::new(Stage::Opt, tool::split_all(&[command])?, LIMITS)?.reading_printed_text();
        // Without a layout, `opt` would assume another than llvet does.
        if before.data_layout_text().is_none() {
            before.set_data_layout(DEFAULT_DATA_LAYOUT).map_err(Failure::usage)?;
        }
        let text =
            llvet_ir::print_for_optimizer(&before, compiler.release).map_err(|error| reporter.refuse_ir(error))?;
        let crashed = |why| Failure::System(Box::new(Diagnostic::error("crashed", format!("`{compiler}` {why}"))));
        let content = Content::Bytes(compiler.output(&text, LIMITS)?.map_err(crashed)?);
        let output = Input { name: "<output of opt>".to_owned(), author: Author::User, content };
        let after = with_layout_of(&before, llvet_input::load_inputs(vec![output], reporter)?);
        Ok(Self { compiler, text, before, after, stages: OnceCell::new() })
    }

    /// The functions that the pipeline kept and changed, before and after; or the one called `only`, if that or anything
    /// that it uses has changed.
    pub fn changed(&self, only: Option<&str>) -> Vec<(Global, Global)> {
        let is_same = if only.is_some() { llvet_refine::is_identical } else { llvet_refine::is_unchanged };
        let mut pairs = namesakes(&self.before, &self.after, only);
        pairs.retain(|&(source, target)| !is_same((&self.before, source), (&self.after, target)));
        pairs
    }

    /// What else the pipeline did to the module.
    pub fn judge_globals(&self) -> Vec<Judgement> {
        judge_globals(&self.before, &self.after)
    }

    /// Checks one of the [`changed`](Self::changed) functions.
    pub fn judge(&self, (source, target): (Global, Global), options: &Options) -> Result<Judgement, Failure> {
        let name = self.before.display_global(source).to_string();
        let verdict = self.check((source, target), options)?;
        if !matches!(verdict, Verdict::Refuted(_)) {
            return Ok(Judgement { name, verdict, blame: None });
        }
        let is_refuted = |shortened: &Compiler| self.is_refuted_by(shortened, source, options);
        let blame = blame::bisect(&self.compiler, &self.text, LIMITS, is_refuted)?;
        let knows_callers = |blame: &Blame| WHOLE_MODULE_PASSES.contains(&blame.pass.as_str());
        if self.before[source].linkage.is_local() && blame.as_ref().is_none_or(knows_callers) {
            let reason = Reason::new("the function is internal, and the pipeline may have relied on how it is called");
            return Ok(Judgement { name, verdict: Verdict::Undecided(reason), blame: None });
        }
        Ok(Judgement { name, verdict, blame })
    }

    fn is_refuted_by(&self, compiler: &Compiler, source: Global, options: &Options) -> Result<bool, Failure> {
        Ok(self.version(compiler, source)?.is_some_and(|(after, target)| {
            matches!(llvet_refine::check((&self.before, source), (&after, target), options), Verdict::Refuted(_))
        }))
    }

    /// What `compiler` makes of the module, and the function `source` in that, if it is valid and still has one.
    pub(crate) fn version(&self, compiler: &Compiler, source: Global) -> Result<Option<(Module, Global)>, Failure> {
        let bytes = compiler.output(&self.text, LIMITS)?.unwrap_or_default();
        let Ok(after) = llvet_ir::parse(&String::from_utf8_lossy(&bytes), FileId(u32::MAX)) else { return Ok(None) };
        let after = with_layout_of(&self.before, after);
        let is_valid = !llvet_ir::verify::verify(&after).iter().any(|finding| finding.is_error());
        let pair = namesakes(&self.before, &after, Some(&self.before.global_name(source))).pop().filter(|_| is_valid);
        Ok(pair.map(|(_, target)| (after, target)))
    }
}

/// Newer releases add to an older one's data layout as they read it. This undoes that, unless it changed a type in use.
fn with_layout_of(before: &Module, after: Module) -> Module {
    if after.data_layout() == before.data_layout() {
        return after;
    }
    let mut restored = after.clone();
    let is_alike = restored.set_data_layout(before.data_layout_text().unwrap_or(DEFAULT_DATA_LAYOUT)).is_ok()
        && after.types.iter().all(|(ty, _)| ty == Type::I128 || after.layout_of(ty) == restored.layout_of(ty));
    if is_alike { restored } else { after }
}
