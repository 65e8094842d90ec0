//! An index from each value and block to what mentions it, so that an edit takes time in proportion to what it touches.
//!
//! The IR has no use lists. The index is made when first needed, and from then on the builder notes each new mention.
//! Nothing is noted when a mention goes away, so an entry is only a candidate, to be checked against the module.

use llvet_ir::{self as ir, ConstantKind, MdValue, NodeKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Something that can be mentioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Used {
    Local(ir::Global, ir::Value),
    Block(ir::Global, ir::Block),
    Global(ir::Global),
    Constant(ir::Constant),
}

impl Used {
    /// An operand in `function`.
    pub fn operand(function: ir::Global, value: ir::Value) -> Self {
        value.as_constant().map_or(Self::Local(function, value), Self::Constant)
    }
}

/// Something that can mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum User {
    Global(ir::Global),
    Inst(ir::Global, ir::Inst),
    /// The debug records at the end of an open block, which only the builder has.
    Block(ir::Global, ir::Block),
    Node(ir::Metadata),
    Constant(ir::Constant),
}

#[derive(Default)]
pub(crate) struct Uses {
    users: FxHashMap<Used, Vec<User>>,
    /// The constants whose own parts have been noted.
    entered: FxHashSet<ir::Constant>,
}

/// What a search from some roots finds.
pub(crate) struct Reach {
    /// The roots, and each constant that holds one at any depth.
    pub used: FxHashSet<Used>,
    /// The candidates to mention any of those, other than constants, each once.
    pub users: Vec<User>,
}

impl Uses {
    pub fn of(module: &ir::Module) -> Self {
        let mut uses = Self::default();
        for (global, data) in module.globals.iter() {
            uses.note_all(module, User::Global(global));
            for inst in data.as_function().into_iter().flat_map(|body| body.layout.insts()) {
                uses.note_all(module, User::Inst(global, inst));
            }
        }
        module.metadata.ids().for_each(|node| uses.note_all(module, User::Node(node)));
        uses
    }

    pub fn note_all(&mut self, module: &ir::Module, user: User) {
        mentions(module, user, |used| self.note(module, used, user));
    }

    pub fn note(&mut self, module: &ir::Module, used: Used, user: User) {
        match used {
            Used::Constant(constant) => self.note_constant(module, constant, user),
            _ => self.add(used, user),
        }
    }

    fn add(&mut self, used: Used, user: User) {
        let users = self.users.entry(used).or_default();
        if users.last() != Some(&user) {
            users.push(user);
        }
    }

    fn note_constant(&mut self, module: &ir::Module, constant: ir::Constant, user: User) {
        let mut pending = vec![(constant, user)];
        while let Some((constant, user)) = pending.pop() {
            let (kind, whole) = (&module[constant].kind, User::Constant(constant));
            let mut has_parts = false;
            kind.for_each_operand(|_| has_parts = true);
            // Nothing asks who uses a number.
            if !has_parts && kind.global().is_none() {
                continue;
            }
            self.add(Used::Constant(constant), user);
            if self.entered.insert(constant) {
                kind.for_each_operand(|part| pending.push((part, whole)));
                kind.global().into_iter().for_each(|global| self.add(Used::Global(global), whole));
                if let ConstantKind::BlockAddress { function, block } = *kind {
                    self.add(Used::Block(function, block), whole);
                }
            }
        }
    }

    pub fn reach(&self, roots: impl IntoIterator<Item = Used>) -> Reach {
        let mut used = FxHashSet::from_iter(roots);
        let (mut pending, mut users) = (Vec::from_iter(used.iter().copied()), Vec::new());
        while let Some(next) = pending.pop() {
            for &user in self.users.get(&next).into_iter().flatten() {
                match user {
                    User::Constant(whole) if used.insert(Used::Constant(whole)) => pending.push(Used::Constant(whole)),
                    User::Constant(_) => {}
                    _ => users.push(user),
                }
            }
        }
        users.sort_unstable();
        users.dedup();
        Reach { used, users }
    }
}

/// Visits all that an instruction, a global or a node mentions directly.
pub(crate) fn mentions(module: &ir::Module, user: User, mut visit: impl FnMut(Used)) {
    match user {
        User::Global(global) => module[global].kind.constants().map(Used::Constant).for_each(visit),
        User::Node(node) => {
            module
                .node(node)
                .operands
                .iter()
                .copied()
                .filter_map(MdValue::as_constant)
                .map(Used::Constant)
                .for_each(visit);
        }
        User::Inst(function, inst) => {
            let Some(data) = module.function(function).map(|body| &body[inst]) else { return };
            needs(function, &data.kind, &mut visit);
            if let ir::InstKind::Phi { incoming } = &data.kind {
                incoming.iter().for_each(|&(_, from)| visit(Used::Block(function, from)));
            }
            let wrapped = wrappers(module, &data.kind).flat_map(|node| module.node(node).operands);
            let recorded = data.debug_records.iter().flat_map(ir::DebugRecord::values);
            let values = wrapped.filter_map(|operand| operand.as_value()).chain(recorded);
            values.for_each(|value| visit(Used::operand(function, value)));
        }
        User::Block(..) | User::Constant(_) => {}
    }
}

/// Visits what an instruction cannot do without: its operands and successors. Debug info is no such need.
pub(crate) fn needs(function: ir::Global, kind: &ir::InstKind, mut visit: impl FnMut(Used)) {
    kind.for_each_operand(|value| visit(Used::operand(function, value)));
    kind.for_each_immediate(|constant| visit(Used::Constant(constant)));
    kind.for_each_successor(|block| visit(Used::Block(function, block)));
}

/// Whether `node` only stands for the values in it, which may be local, as a `metadata` argument.
pub(crate) fn is_wrapper(module: &ir::Module, node: ir::Metadata) -> bool {
    matches!(module.node(node).kind, NodeKind::Wrapper | NodeKind::ArgList)
}

/// The arguments of a call that are such nodes.
pub(crate) fn wrappers<'a>(module: &'a ir::Module, kind: &'a ir::InstKind) -> impl Iterator<Item = ir::Metadata> + 'a {
    kind.as_call().into_iter().flat_map(|call| &call.args).filter_map(|&arg| match arg {
        ir::Value::Metadata(node) if is_wrapper(module, node) => Some(node),
        _ => None,
    })
}
