//! How code is tied to debug info: `!dbg` attachments and debug records.

use cranelift_entity::SecondaryMap;

use super::Graph;
use super::expression::check_fragment;
use super::nodes::is_definition;
use crate::verify::{BodyContext, Check, Verifier, show_global};
use crate::{DebugRecord, DebugRecordKind, Global, GlobalData, InstData, Metadata, Module, Node, NodeKind, Symbol};

impl<'m> Verifier<'m> {
    pub(in crate::verify) fn check_debug_attachments(&mut self, global: Global) {
        let (module, data) = (self.module, &self.module[global]);
        for (index, (_, node)) in data.attachments.iter().filter(|&(kind, _)| kind == Symbol::DBG).enumerate() {
            self.debug.add_strippable_root(node);
            let check = self.debug.check_description(module, global, module.node(node), index);
            self.report(data.location, check);
        }
    }

    pub(in crate::verify) fn check_debug_locations(&mut self, body: BodyContext<'m>, owner: &GlobalData) {
        let subprogram =
            owner.attachments.get(Symbol::DBG).filter(|&node| body.module.node(node).kind == NodeKind::Subprogram);
        let mut previous = None;
        for inst in body.function.layout.insts() {
            let data = &body.function[inst];
            for record in &data.debug_records {
                let check = self.debug.check_record(body.module, record, subprogram);
                self.report(record.location, check);
            }
            let location = data.attachments.get(Symbol::DBG);
            let check = match location {
                Some(_) if location == previous => continue,
                Some(location) => self.debug.check_location(body.module, location, subprogram),
                None => check_call_needs_no_location(body, data, subprogram),
            };
            previous = location;
            self.report(data.location, check);
        }
    }
}

fn check_call_needs_no_location(body: BodyContext<'_>, data: &InstData, subprogram: Option<Metadata>) -> Check {
    let callee =
        data.kind.as_call().and_then(|call| body.module.direct_callee(call)).map(|callee| &body.module[callee]);
    let can_inline =
        callee.is_some_and(|callee| !callee.is_declaration() && callee.attachments.get(Symbol::DBG).is_some());
    ensure!(
        !(can_inline && subprogram.is_some()),
        DebugInfo,
        "a call between functions with debug info needs a `!dbg` location"
    );
    Ok(())
}

fn expect_kind<'m>(module: &'m Module, what: &str, node: Metadata, kind: NodeKind) -> Check<Node<'m>> {
    let node = module.node(node);
    ensure!(node.kind == kind, DebugInfo, "{what} must be a `{kind}`");
    Ok(node)
}

impl Graph {
    fn check_description(&mut self, module: &Module, global: Global, node: Node<'_>, index: usize) -> Check {
        if module.function(global).is_none() {
            return expect_kind(module, "the `!dbg` of a variable", node.id, NodeKind::GlobalVariableExpression)
                .map(drop);
        }
        ensure!(index == 0, DebugInfo, "a function can have only one `!dbg`");
        expect_kind(module, "the `!dbg` of a function", node.id, NodeKind::Subprogram)?;
        if module[global].is_declaration() {
            ensure!(!node.distinct, DebugInfo, "the subprogram of a declaration cannot be `distinct`");
            return Ok(());
        }
        ensure!(
            node.distinct && is_definition(node),
            DebugInfo,
            "the subprogram of a definition must be a `distinct` definition"
        );
        let first = *self.described[node.id].get_or_insert(global);
        ensure!(first == global, DebugInfo, "the subprogram already describes {}", show_global(module, first));
        Ok(())
    }

    fn check_location(&mut self, module: &Module, location: Metadata, subprogram: Option<Metadata>) -> Check {
        self.add_strippable_root(location);
        let node = expect_kind(module, "a source location", location, NodeKind::Location)?;
        let is_outermost = |node: Node<'_>| node.child("inlinedAt").is_none();
        let outermost = follow(module, &mut self.outermost, node, "inlinedAt", is_outermost);
        let found = outermost.and_then(|outermost| self.subprogram_of(module, outermost));
        ensure!(
            subprogram.is_none() || found == subprogram,
            DebugInfo,
            "the location is not in this function's subprogram"
        );
        Ok(())
    }

    fn check_record(&mut self, module: &Module, record: &DebugRecord, subprogram: Option<Metadata>) -> Check {
        let assign = record.assign.iter().flat_map(|assign| [assign.id, assign.expression]);
        self.strippable_roots.extend([record.variable].into_iter().chain(record.expression).chain(assign));
        self.check_location(module, record.source, subprogram)?;
        let kind = if record.kind == DebugRecordKind::Label { NodeKind::Label } else { NodeKind::LocalVariable };
        let variable = expect_kind(module, "what a debug record describes", record.variable, kind)?;
        let holds = self.subprogram_of(module, record.variable) == self.subprogram_of(module, record.source);
        ensure!(holds, DebugInfo, "the record's variable and location are in different subprograms");
        if let Some(assign) = &record.assign {
            expect_kind(module, "the id of `#dbg_assign`", assign.id, NodeKind::AssignId)?;
            expect_kind(module, "the address expression of `#dbg_assign`", assign.expression, NodeKind::Expression)?;
        }
        let Some(expression) = record.expression else { return Ok(()) };
        check_fragment(
            module,
            variable,
            expect_kind(module, "a record's expression", expression, NodeKind::Expression)?,
        )
    }

    fn subprogram_of(&mut self, module: &Module, node: Metadata) -> Option<Metadata> {
        follow(module, &mut self.subprograms, module.node(node), "scope", |node| node.kind == NodeKind::Subprogram)
    }
}

/// The first node that `is_goal` along the chain of `field` from `node`. Answers are remembered for the whole chain.
fn follow<'m>(
    module: &'m Module,
    known: &mut SecondaryMap<Metadata, Option<Option<Metadata>>>,
    mut node: Node<'m>,
    field: &str,
    is_goal: impl Fn(Node<'_>) -> bool,
) -> Option<Metadata> {
    let mut chain = smallvec::SmallVec::<[Metadata; 8]>::new();
    let goal = loop {
        // A node on the chain has no answer meanwhile, which is the answer if the chain comes back to it.
        if let Some(goal) = known[node.id] {
            break goal;
        }
        if is_goal(node) {
            break Some(node.id);
        }
        known[node.id] = Some(None);
        chain.push(node.id);
        let Some(next) = node.field(field).and_then(|next| next.as_node()) else { break None };
        node = module.node(next);
    };
    chain.into_iter().for_each(|node| known[node] = Some(goal));
    goal
}
