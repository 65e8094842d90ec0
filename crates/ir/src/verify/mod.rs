//! The verifier: whether a module is well formed, by the rules of LLVM 22's own.
//!
//! It trusts nothing that the parser checked, so a module built or edited in memory is held to the same rules. Once
//! [`verify`] finds no error, operands have the types that their opcodes need, definitions dominate uses, and every
//! intrinsic call matches its signature. [`crate::findings::Rule`] lists the rules.
//!
//! A check returns its first fault, and the driver places it and goes on to the next check. Constants and metadata
//! are checked where first used, once each and without recursion.

/// Returns a fault under `rule` from the enclosing check, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $rule:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(fault!($rule, $($message)+));
        }
    };
}

macro_rules! fault {
    ($rule:ident, $($message:tt)+) => {
        $crate::verify::new_fault($crate::findings::Rule::$rule, format_args!($($message)+))
    };
}

mod attributes;
mod body;
mod bundles;
mod calls;
mod constants;
mod convergence;
mod debug;
mod dominance;
mod exceptions;
mod function_attributes;
mod functions;
mod globals;
mod inline_asm;
mod instructions;
pub(crate) mod intrinsics;
mod memory;
mod metadata;
mod operators;
mod placement;
mod slots;
mod structure;
mod types;

pub use attributes::Position;
use body::{BodyContext, show_global, show_type};
pub(crate) use debug::operand_count;
pub use placement::verify_placement;

use crate::analysis::{Cfg, DominatorTree};
use crate::findings::{Finding, Rule};
use crate::{Function, Global, Location, Module};

type Fault = Box<Finding>;
type Check<T = ()> = Result<T, Fault>;

#[cold]
fn new_fault(rule: Rule, message: std::fmt::Arguments<'_>) -> Fault {
    Box::new(Finding::new(rule, message.to_string()))
}

/// The name, less `llvm.` and type suffixes, of the intrinsic that `name` declares, if calls of it are checked in full.
pub fn intrinsic_stem(name: &str) -> Option<&'static str> {
    intrinsics::Intrinsic::find(name).map(|intrinsic| intrinsic.name)
}

/// Every error and warning in `module`, in the order of their places. It is valid if none [`Finding::is_error`].
pub fn verify(module: &Module) -> Vec<Finding> {
    let mut verifier = Verifier::new(module);
    verifier.check_types();
    let mut deoptimize_convention = None;
    for &global in module.globals.ids() {
        verifier.check_global(global);
        let check = verifier.intrinsics.check_convention(module, global, &mut deoptimize_convention);
        verifier.report(module[global].location, check);
    }
    verifier.check_aliases();
    verifier.check_named_metadata();
    verifier.check_metadata_graph();
    verifier.finish()
}

/// The errors in one function's header and body, for checking it after a transformation.
///
/// Setting up takes time in proportion to the module's globals and types.
pub fn verify_function(module: &Module, function: Global) -> Vec<Finding> {
    let mut verifier = Verifier::new(module);
    verifier.check_global(function);
    verifier.finish()
}

/// Checks analyses that were kept up to date through edits against ones computed afresh.
pub fn verify_analyses(function: &Function, cfg: &Cfg, dominators: &DominatorTree) -> Vec<Finding> {
    let fresh_cfg = Cfg::new(function);
    let fresh_dominators = DominatorTree::new(&fresh_cfg);
    let mut findings = Vec::new();
    for block in function.layout.blocks() {
        let stale = if cfg.successors(block) != fresh_cfg.successors(block) {
            "successors"
        } else if cfg.predecessors(block) != fresh_cfg.predecessors(block) {
            "predecessors"
        } else if dominators.immediate_dominator(block) != fresh_dominators.immediate_dominator(block)
            || dominators.is_reachable(block) != fresh_dominators.is_reachable(block)
        {
            "dominators"
        } else {
            continue;
        };
        let message = format!("the stored {stale} of {block} differ from those that the function has now");
        findings.push(Finding::new(Rule::StaleAnalysis, message).at(function[block].location));
    }
    findings
}

/// The findings so far, and what is remembered so that nothing shared is checked twice.
struct Verifier<'m> {
    module: &'m Module,
    findings: Vec<Finding>,
    /// The global being checked, which names the place of a fault in something built in memory.
    global: Option<Global>,
    types: types::TypeFacts,
    intrinsics: intrinsics::Declarations,
    attributes: attributes::Checked,
    constants: constants::Checked,
    metadata: metadata::Checked,
    debug: debug::Graph,
}

impl<'m> Verifier<'m> {
    fn new(module: &'m Module) -> Self {
        Self {
            module,
            findings: Vec::new(),
            global: None,
            types: types::TypeFacts::new(module),
            intrinsics: intrinsics::Declarations::new(module),
            attributes: attributes::Checked::default(),
            constants: constants::Checked::new(module),
            metadata: metadata::Checked::default(),
            debug: debug::Graph::new(),
        }
    }

    /// Records a check's fault, at `location` unless it has a place of its own, and says whether the check passed.
    #[inline]
    fn report(&mut self, location: Location, check: Check) -> bool {
        check.map_err(|fault| self.record(location, *fault)).is_ok()
    }

    #[cold]
    fn record(&mut self, location: Location, mut finding: Finding) {
        if finding.location.line == 0 {
            finding.location = location;
        }
        if let (0, Some(global)) = (finding.location.line, self.global) {
            finding.message = format!("in {}: {}", show_global(self.module, global), finding.message);
        }
        self.findings.push(finding);
    }

    fn finish(mut self) -> Vec<Finding> {
        self.findings.sort_by_key(|finding| (finding.location.line == 0, finding.location));
        self.findings.dedup();
        self.findings
    }
}
