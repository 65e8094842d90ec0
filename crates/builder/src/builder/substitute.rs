//! Putting values in place of others, wherever those are mentioned. Replacing and removing share this.

use llvet_ir::{self as ir, ConstantKind, GlobalKind, InstKind, MdValue};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::Block;
use crate::diagnostic::Result;
use crate::misuse::WRONG_TYPE;
use crate::uses::{Reach, Used, User, is_wrapper, mentions, wrappers};

/// What to put in place of each value.
pub(super) type Substitution = FxHashMap<Used, ir::Value>;

impl Builder {
    /// Adds to `substitution` what each constant becomes when the addresses of `globals` become other constants.
    pub(super) fn rebuild_constants(
        &mut self,
        reach: &Reach,
        globals: &FxHashMap<ir::Global, ir::Constant>,
        substitution: &mut Substitution,
    ) -> Result {
        // A constant's parts have smaller ids, so they are rebuilt before it.
        for constant in self.held_constants(reach) {
            let ir::ConstantData { ty, mut kind } = self.module[constant].clone();
            match &mut kind {
                ConstantKind::Global(old) => kind = self.module[globals[old]].kind.clone(),
                ConstantKind::DsoLocalEquivalent(old) | ConstantKind::NoCfi(old) => {
                    let Some(new) = self.module.as_global(globals[old].into()) else {
                        let name = self.module.global_name(*old);
                        return Err(self.misuse(WRONG_TYPE, format!("only a global can replace @{name}")));
                    };
                    *old = new;
                }
                _ => kind.for_each_operand_mut(|part| substitute_constant(substitution, part)),
            }
            substitution.insert(Used::Constant(constant), self.module.constants.intern(ty, kind).into());
        }
        Ok(())
    }

    /// The constants that were reached and that something holds, in the order of their ids.
    ///
    /// Each edit leaves a constant's old form behind. To rebuild those too would double their number every time.
    fn held_constants(&self, reach: &Reach) -> Vec<ir::Constant> {
        let mut pending = Vec::new();
        for &user in &reach.users {
            mentions(&self.module, user, |used| pending.push(used));
            if let User::Block(function, id) = user {
                let records = self.debug.trailing.get(&self.block_handle(function, id)).into_iter().flatten();
                pending.extend(records.flat_map(ir::DebugRecord::values).map(|it| Used::operand(function, it)));
            }
        }
        let mut held = FxHashSet::default();
        while let Some(used) = pending.pop() {
            if let Used::Constant(constant) = used
                && reach.used.contains(&used)
                && held.insert(constant)
            {
                self.module[constant].kind.for_each_operand(|part| pending.push(Used::Constant(part)));
            }
        }
        let mut held = Vec::from_iter(held);
        held.sort_unstable();
        held
    }

    pub(super) fn block_handle(&self, function: ir::Global, id: ir::Block) -> Block {
        Block { function: self.walk().public_function(function), id }
    }

    /// If `edited`, which is to replace `inst`, calls another function than that does, makes it call in that one's way.
    pub(super) fn follow_callee(&mut self, function: ir::Global, inst: ir::Inst, edited: &mut InstKind) -> Result {
        let (Some(old), Some(new)) = (self.walk().body(function)[inst].kind.as_call(), edited.as_call_mut()) else {
            return Ok(());
        };
        let (was, is) = (self.direct_callee(old), self.direct_callee(new));
        if let (Some(_), None, Some(named)) = (was, is, self.named_callee(new)) {
            let name = self.module.global_name(named);
            return Err(self.misuse(WRONG_TYPE, format!("@{name} has another type than its call")));
        }
        if was != is {
            self.state_abi(new);
        }
        Ok(())
    }

    /// Applies `substitution` in each of `users` that is still there. It changes nothing if it fails.
    pub(super) fn substitute(&mut self, users: &[User], substitution: &Substitution) -> Result {
        let mut edits = Vec::new();
        for &user in users {
            if let User::Inst(function, inst) = user
                && self.walk().has_inst(function, inst)
            {
                edits.push((function, inst, self.substituted(function, inst, substitution)?));
            }
        }
        for (function, inst, data) in edits {
            self.substitute_in_wrappers(function, &data.kind, substitution);
            self.function_mut(function)[inst] = data;
        }
        let new_values: FxHashSet<_> = substitution.values().copied().collect();
        for &user in users {
            match user {
                User::Global(global) => self.substitute_in_global(global, substitution),
                User::Node(node) => self.substitute_in_node(node, substitution),
                User::Block(function, id) => {
                    let block = self.block_handle(function, id);
                    let mut records = self.take_records(block, None);
                    substitute_in_records(substitution, function, &mut records);
                    self.put_records(block, None, records);
                }
                User::Inst(..) | User::Constant(_) => {}
            }
            self.note_new_values(user, &new_values);
        }
        Ok(())
    }

    /// The index has the user's other mentions already, and would grow by all of them at each edit.
    fn note_new_values(&mut self, user: User, new_values: &FxHashSet<ir::Value>) {
        let mut found = Vec::new();
        mentions(&self.module, user, |used| match used {
            Used::Local(_, value) if new_values.contains(&value) => found.push(used),
            Used::Constant(constant) if new_values.contains(&constant.into()) => found.push(used),
            _ => {}
        });
        found.into_iter().for_each(|used| self.note(used, user));
    }

    fn substituted(
        &mut self,
        function: ir::Global,
        inst: ir::Inst,
        substitution: &Substitution,
    ) -> Result<ir::InstData> {
        let mut data = self.walk().body(function)[inst].clone();
        data.kind.for_each_operand_mut(|value| {
            let new = substitution.get(&Used::operand(function, *value));
            *value = new.copied().filter(|&new| new != inst.into()).unwrap_or(*value);
        });
        data.kind.for_each_immediate_mut(|constant| substitute_constant(substitution, constant));
        substitute_in_records(substitution, function, &mut data.debug_records);
        self.follow_callee(function, inst, &mut data.kind).map(|()| data)
    }

    fn substitute_in_global(&mut self, global: ir::Global, substitution: &Substitution) {
        let itself = ir::Value::from(self.module.address_of(global));
        let places = match &mut self.module[global].kind {
            GlobalKind::Variable(variable) => vec![variable.initializer.as_mut()],
            GlobalKind::Function(it) => vec![it.prefix.as_mut(), it.prologue.as_mut(), it.personality.as_mut()],
            // A variable may hold its own address, but an alias cannot stand for itself.
            GlobalKind::Alias { aliasee, .. } if substitution.get(&Used::Constant(*aliasee)) == Some(&itself) => return,
            GlobalKind::Alias { aliasee: target, .. } | GlobalKind::IFunc { resolver: target, .. } => {
                vec![Some(target)]
            }
        };
        places.into_iter().flatten().for_each(|constant| substitute_constant(substitution, constant));
    }

    /// As in LLVM, a node holds null where it held something that is gone.
    fn substitute_in_node(&mut self, node: ir::Metadata, substitution: &Substitution) {
        let mut operands = self.module.node(node).operands.to_vec();
        for operand in &mut operands {
            let new = operand.as_constant().and_then(|old| substitution.get(&Used::Constant(old))?.as_constant());
            if let Some(new) = new {
                let is_gone = self.module[new].kind == ConstantKind::Poison && !is_wrapper(&self.module, node);
                *operand = if is_gone { MdValue::Null } else { MdValue::Constant(new) };
            }
        }
        self.module.metadata.operands_mut(node).copy_from_slice(&operands);
    }

    /// Only the local values: the constants in these nodes are seen to as those of any node are.
    fn substitute_in_wrappers(&mut self, function: ir::Global, kind: &InstKind, substitution: &Substitution) {
        for node in Vec::from_iter(wrappers(&self.module, kind)) {
            for operand in self.module.metadata.operands_mut(node) {
                if let Some(&new) = operand.as_value().and_then(|old| substitution.get(&Used::Local(function, old))) {
                    *operand = new.into();
                }
            }
            self.note_all(User::Node(node));
        }
    }
}

fn substitute_constant(substitution: &Substitution, constant: &mut ir::Constant) {
    *constant = substitution.get(&Used::Constant(*constant)).and_then(|new| new.as_constant()).unwrap_or(*constant);
}

fn substitute_in_records(substitution: &Substitution, function: ir::Global, records: &mut [ir::DebugRecord]) {
    let substitute =
        |value: &mut ir::Value| *value = *substitution.get(&Used::operand(function, *value)).unwrap_or(value);
    records.iter_mut().for_each(|record| record.for_each_value_mut(substitute));
}
