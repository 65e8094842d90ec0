//! Metadata whose meaning LLVM knows, apart from debug info: attachments and named metadata.

mod attachments;
mod named;
mod ranges;
mod tbaa;

use rustc_hash::FxHashSet;

pub(super) use attachments::check_scope_list;

use super::{BodyContext, Check, Verifier};
use crate::{Constant, ConstantKind, Global, InstData, MdValue, Metadata, Module, Node, Symbol, Type};

/// What has passed, since many instructions share a few nodes.
#[derive(Default)]
pub(super) struct Checked {
    /// Each kind and node, with the type of an instruction that it was on.
    nodes: FxHashSet<(Symbol, Metadata, Type)>,
    tbaa: tbaa::Checked,
}

impl<'m> Verifier<'m> {
    #[inline]
    pub(super) fn check_attachments(&mut self, body: BodyContext<'m>, data: &InstData) {
        for (kind, node) in data.attachments.iter().filter(|&(kind, _)| kind != Symbol::DBG) {
            let name = &body.module[kind];
            self.report(data.location, attachments::check_carrier(body, name, data, body.module.node(node)));
            // A fault in the node is reported once, at the node.
            if self.metadata.nodes.insert((kind, node, data.ty)) {
                match name {
                    b"llvm.loop" | b"heapallocsite" | b"DIAssignID" => self.debug.add_strippable_root(node),
                    _ => self.debug.add_root(node),
                }
                let node = body.module.node(node);
                let check = match name {
                    b"tbaa" => self.metadata.tbaa.check_tag(body.module, node),
                    _ => attachments::check_node(body.module, name, node, data.ty),
                };
                self.report_in_node(node, data.location, check);
            }
        }
    }

    pub(super) fn check_global_attachments(&mut self, global: Global) {
        let (module, data) = (self.module, &self.module[global]);
        self.report(data.location, attachments::check_global_carrier(module, data));
        for (kind, node) in data.attachments.iter().filter(|&(kind, _)| kind != Symbol::DBG) {
            self.debug.add_root(node);
            let node = module.node(node);
            self.report_in_node(
                node,
                data.location,
                attachments::check_global_node(module, &module[kind], node, global),
            );
        }
        self.check_debug_attachments(global);
    }

    fn report_in_node(&mut self, node: Node<'_>, carrier: crate::Location, check: Check) {
        if let Err(fault) = check {
            let fault = if fault.location.line == 0 { fault.at(node.location) } else { *fault };
            let is_inline = fault.location.line == carrier.line;
            self.record(carrier, if is_inline { fault } else { fault.with_related(carrier, "it is attached here") });
        }
    }
}

/// The integer literal that an operand is.
fn integer(module: &Module, operand: MdValue) -> Option<Constant> {
    operand
        .as_constant()
        .filter(|&constant| matches!(module[constant].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_)))
}

fn text(module: &Module, operand: MdValue) -> Option<&[u8]> {
    Some(&module[operand.as_string()?])
}

/// Whether LLVM would merge two operands into one. Nodes nested in nodes are compared by identity.
fn is_same(module: &Module, a: MdValue, b: MdValue) -> bool {
    let uniqued = |operand: MdValue| operand.as_node().map(|node| module.node(node)).filter(|node| !node.distinct);
    a == b || uniqued(a).zip(uniqued(b)).is_some_and(|(a, b)| a.kind == b.kind && a.operands == b.operands)
}
