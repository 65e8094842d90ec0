//! `refine --opt`: validates what a real pipeline makes of each function, and bisects for the pass at fault.

use llvet_difftest::blame::{self, Blame};
use llvet_difftest::{Compiler, Limits, Stage};
use llvet_ir::{DEFAULT_DATA_LAYOUT, FileId, Global, Module};
use llvet_refine::{Options, Reason, Verdict};

use super::{Results, namesakes};
use crate::shell::diagnostic::Diagnostic;
use crate::shell::input::Input;
use crate::shell::{Failure, Shell};

/// What one run of `opt` may use.
const LIMITS: Limits = Limits { seconds: 300, memory: 4 << 30, steps: 0 };
/// The passes that use what they know of all of an internal function's callers.
const WHOLE_MODULE_PASSES: [&str; 7] =
    ["ipsccp", "globalopt", "deadargelim", "argpromotion", "attributor", "attributor-cgscc", "rpo-function-attrs"];

struct Pipeline<'a> {
    compiler: Compiler,
    /// The input as the tool reads it.
    text: String,
    before: &'a Module,
    options: &'a Options,
}

pub fn validate(
    command: &str,
    mut before: Module,
    only: Option<&str>,
    options: &Options,
    results: &mut Results,
    shell: &mut Shell,
) -> Result<(), Failure> {
    let compiler = Compiler::new(Stage::Opt, crate::comparison::words(command)?, LIMITS)?.reading_printed_text();
    // Without a layout, `opt` would assume another than llvet does.
    if before.data_layout_text().is_none() {
        before.set_data_layout(DEFAULT_DATA_LAYOUT).map_err(Failure::usage)?;
    }
    let text = llvet_ir::print_for(&before, compiler.release)
        .map_err(|error| shell.refuse(&shell.diagnostic(&error.into())))?;
    let pipeline = Pipeline { compiler, text, before: &before, options };
    let bytes = blame::output(&pipeline.compiler, &pipeline.text, None, LIMITS)?;
    let bytes = bytes.map_err(|why| {
        Failure::System(Box::new(Diagnostic::error("crashed", format!("`{}` {why}", pipeline.compiler))))
    })?;
    let mut after = shell.load_inputs(vec![Input { name: "<output of opt>".to_owned(), bytes, built: None }])?;
    pipeline.undo_upgrade(&mut after);
    let mut pairs = namesakes(&before, &after, only);
    pairs.retain(|&(source, target)| !llvet_refine::is_unchanged((&before, source), (&after, target)));
    if pairs.is_empty() {
        shell.say("the pipeline changed no function that it kept");
    }
    for (source, target) in pairs {
        let verdict = llvet_refine::check((&before, source), (&after, target), options);
        let pass = if matches!(verdict, Verdict::Refuted(_)) { pipeline.first_at_fault(source)? } else { None };
        let may_know_callers = pass.as_ref().is_none_or(|blame| WHOLE_MODULE_PASSES.contains(&blame.pass.as_str()));
        let name = before.display_global(source).to_string();
        if matches!(verdict, Verdict::Refuted(_)) && may_know_callers && before[source].linkage.is_local() {
            let reason = Reason::new("the function is internal, and the pipeline may have relied on how it is called");
            results.tell(shell, &name, Verdict::Undecided(reason), None)?;
        } else {
            results.tell(shell, &name, verdict, pass.map(|blame| blame.to_string()))?;
        }
    }
    Ok(())
}

impl Pipeline<'_> {
    /// Newer releases add to an older one's layout as they read it, unless that changes no type that is in use.
    fn undo_upgrade(&self, after: &mut Module) {
        let layout = self.before.data_layout_text().unwrap_or(DEFAULT_DATA_LAYOUT);
        if after.data_layout() != self.before.data_layout() {
            let mut restored = after.clone();
            let is_alike = restored.set_data_layout(layout).is_ok()
                && after
                    .types
                    .iter()
                    .all(|(ty, _)| ty == llvet_ir::Type::I128 || after.layout_of(ty) == restored.layout_of(ty));
            if is_alike {
                *after = restored;
            }
        }
    }

    fn is_refuted_after(&self, source: Global, limit: usize) -> Result<bool, Failure> {
        let bytes = blame::output(&self.compiler, &self.text, Some(limit), LIMITS)?.unwrap_or_default();
        let Ok(mut after) = llvet_ir::parse(&String::from_utf8_lossy(&bytes), FileId(u32::MAX)) else {
            return Ok(false);
        };
        self.undo_upgrade(&mut after);
        let is_valid = !llvet_ir::verify::verify(&after).iter().any(|finding| finding.is_error());
        let pair = namesakes(self.before, &after, Some(&self.before.global_name(source))).pop().filter(|_| is_valid);
        Ok(pair.is_some_and(|(_, target)| {
            matches!(llvet_refine::check((self.before, source), (&after, target), self.options), Verdict::Refuted(_))
        }))
    }

    /// The run of a pass before which the function is not refuted, and after which it is.
    fn first_at_fault(&self, source: Global) -> Result<Option<Blame>, Failure> {
        let (mut passes, _) = blame::passes(&self.compiler, &self.text, LIMITS)?;
        let (mut good, mut bad) = (0, passes.len());
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *(if self.is_refuted_after(source, middle)? { &mut bad } else { &mut good }) = middle;
        }
        let is_unskippable = bad == 0 || good == 0 && self.is_refuted_after(source, 0)?;
        Ok((!is_unskippable).then(|| passes.swap_remove(bad - 1)))
    }
}
