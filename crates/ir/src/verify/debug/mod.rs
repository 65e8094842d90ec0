//! Debug info, and the walk over all reachable metadata that finds it.
//!
//! LLVM strips debug info that is broken, so a fault is a warning. It is an error only in a node that would survive:
//! one that other named metadata or another kind of attachment leads to.

mod expression;
mod locations;
mod nodes;
mod tags;

pub(crate) use expression::operand_count;

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Check, Verifier};
use crate::findings::Severity;
use crate::{Global, MdValue, Metadata, Module, Node, NodeKind};

/// The value of the flag "Debug Info Version" since LLVM 3.7.
const VERSION: u64 = 3;

/// The roots found so far, and what is known of scopes.
pub(super) struct Graph {
    /// Nodes that stay when debug info is stripped, and in which no `DILocation` belongs.
    roots: Vec<Metadata>,
    strippable_roots: Vec<Metadata>,
    /// The function that each subprogram describes.
    described: SecondaryMap<Metadata, Option<Global>>,
    /// The subprogram that each scope, variable or location is in, where known.
    subprograms: SecondaryMap<Metadata, Option<Option<Metadata>>>,
    /// The last of each location's chain of `inlinedAt`, where known.
    outermost: SecondaryMap<Metadata, Option<Option<Metadata>>>,
}

impl Graph {
    pub fn new() -> Self {
        let (described, subprograms, outermost) = Default::default();
        Self { roots: Vec::new(), strippable_roots: Vec::new(), described, subprograms, outermost }
    }

    pub fn add_root(&mut self, node: Metadata) {
        self.roots.push(node);
    }

    pub fn add_strippable_root(&mut self, node: Metadata) {
        self.strippable_roots.push(node);
    }
}

impl Verifier<'_> {
    pub(super) fn check_metadata_graph(&mut self) {
        let module = self.module;
        let mut named_roots = Vec::new();
        for named in &module.named_metadata {
            let name = &module[named.name];
            let is_debug_info = name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov";
            if is_debug_info { &mut self.debug.strippable_roots } else { &mut named_roots }.extend(&named.nodes);
            if name == b"llvm.dbg.cu" && named.nodes.iter().any(|&node| module.node(node).kind != NodeKind::CompileUnit)
            {
                self.report(named.location, Err(fault!(DebugInfo, "`!llvm.dbg.cu` lists only compile units")));
            }
        }
        let (roots, strippable_roots) =
            (std::mem::take(&mut self.debug.roots), std::mem::take(&mut self.debug.strippable_roots));
        let mut seen = EntitySet::with_capacity(module.metadata.ids().len());
        self.walk(named_roots, &mut seen, Severity::Error, nodes::check_node);
        self.walk(roots, &mut seen, Severity::Error, |module, node, verdicts| {
            let is_location = |operand: &MdValue| {
                operand.as_node().is_some_and(|child| module.node(child).kind == NodeKind::Location)
            };
            ensure!(
                !node.operands.iter().any(is_location),
                DebugInfo,
                "only `!dbg` and `!llvm.loop` can lead to a `DILocation`"
            );
            nodes::check_node(module, node, verdicts)
        });
        self.walk(strippable_roots, &mut seen, Severity::Warning, nodes::check_node);
        if let Some(&unit) = module.named_nodes("llvm.dbg.cu").first() {
            self.report(module.node(unit).location, check_version(module));
        }
    }

    fn walk(
        &mut self,
        mut pending: Vec<Metadata>,
        seen: &mut EntitySet<Metadata>,
        severity: Severity,
        check: fn(&Module, Node<'_>, &mut nodes::ListVerdicts) -> Check,
    ) {
        let mut verdicts = nodes::ListVerdicts::default();
        pending.retain(|&root| seen.insert(root));
        while let Some(node) = pending.pop() {
            let node = self.module.node(node);
            if let Err(mut fault) = check(self.module, node, &mut verdicts) {
                fault.severity = severity;
                fault.note = (severity == Severity::Error)
                    .then(|| "this is an error because something other than debug info refers to the node".to_owned());
                self.record(node.location, *fault);
            }
            pending.extend(
                node.operands.iter().filter_map(|operand| operand.as_node()).filter(|&child| seen.insert(child)),
            );
        }
    }
}

fn check_version(module: &Module) -> Check {
    let mut flags = module.named_nodes("llvm.module.flags").iter().map(|&flag| module.node(flag));
    let flag = flags
        .find(|flag| matches!(flag.operands, [_, MdValue::String(name), _] if &module[*name] == b"Debug Info Version"));
    let holds = flag.and_then(|flag| flag.int_operand(2)) == Some(VERSION);
    ensure!(holds, DebugInfo, "LLVM ignores debug info unless the module flag \"Debug Info Version\" is {VERSION}");
    Ok(())
}
