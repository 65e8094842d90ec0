//! Edits that change what instructions and globals refer to.

use llvet_ir::InstKind;
use rustc_hash::FxHashMap;

use super::Builder;
use super::position::leads_block;
use super::substitute::Substitution;
use crate::misuse::{NOT_APPLICABLE, OUT_OF_RANGE};
use crate::uses::{Used, User};
use crate::{Block, Diagnostic, Value};

impl Builder {
    /// Puts `new` in place of the parameter, instruction or global `old`, everywhere but in `new` itself.
    ///
    /// A global is replaced within constants and metadata too, and only by a constant. A call whose callee becomes another
    /// function takes that one's convention.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) -> Result<(), Diagnostic> {
        self.replace_all(&[(old.into(), new.into())])
    }

    /// [`replace_uses`](Self::replace_uses) for each old and new value, all at once: two may swap.
    ///
    /// A large phi or table is rewritten once, however many of its members change.
    pub fn replace_all(&mut self, pairs: &[(Value, Value)]) -> Result<(), Diagnostic> {
        let (mut substitution, mut globals) = (Substitution::default(), FxHashMap::default());
        for &(old, new) in pairs {
            let (used, wanted, found) = (self.walk().used(old)?, self.value_type(old.ty)?, self.value_type(new.ty)?);
            self.require_type(found, wanted, "the replacement")?;
            if new.is_constant() {
                let constant = self.constant(new)?;
                self.require_intact(constant)?;
            }
            let is_repeat = match used {
                Used::Local(home, _) => {
                    let (new, _) = self.operand_in(self.walk().public_function(home), new)?;
                    substitution.insert(used, new).is_some()
                }
                _ => globals.insert(self.walk().own_global(old)?, self.constant(new)?).is_some(),
            };
            require!(self, !is_repeat, NOT_APPLICABLE, "a value is given two replacements");
        }
        let reach = self.reach(substitution.keys().copied().chain(globals.keys().copied().map(Used::Global)));
        self.rebuild_constants(&reach, &globals, &mut substitution)?;
        self.substitute(&reach.users, &substitution)
    }

    /// Changes one of an instruction's [operands](crate::Walk::operands) to another value of its type.
    pub fn set_operand(&mut self, inst: Value, index: usize, value: impl Into<Value>) -> Result<(), Diagnostic> {
        let (function, inst) = self.walk().own_inst(inst)?;
        let (new, found) = self.operand_in(function, value.into())?;
        let (mut kind, mut position, mut old) = (self.body(function)[inst].kind.clone(), 0, None);
        kind.for_each_operand_mut(|operand| {
            if position == index {
                old = Some(std::mem::replace(operand, new));
            }
            position += 1;
        });
        let type_of = |value| self.module.type_of(self.body(function), value);
        let Some(old) = old else {
            return Err(self.misuse(OUT_OF_RANGE, format!("this `{}` has no operand {index}", kind.opcode())));
        };
        self.require_type(found, type_of(old), "the new operand")?;
        // A vector of pointers or of indices is left to the verifier.
        if let InstKind::Gep { source, base, indices } = &kind
            && self.is_scalar(self.body(function)[inst].ty)
        {
            self.check_gep(*source, type_of(*base), &Vec::from_iter(indices.iter().map(|&it| (it, type_of(it)))))?;
        }
        self.follow_callee(function.global, inst, &mut kind)?;
        self.body_mut(function)[inst].kind = kind;
        self.note(Used::operand(function.global, new), User::Inst(function.global, inst));
        Ok(())
    }

    /// Points one of the [edges](crate::Walk::successors) out of `block` at `target`.
    ///
    /// The phis at both ends are yours to mend, with [`remove_incoming`](Self::remove_incoming) and `add_incoming`.
    pub fn set_successor(&mut self, block: Block, index: usize, target: Block) -> Result<(), Diagnostic> {
        let body = self.walk().own_block(block)?;
        let Some(end) = body.terminator(block.id).filter(|_| index < body.successors(block.id).len()) else {
            return Err(self.misuse(OUT_OF_RANGE, format!("the block has no successor {index}")));
        };
        let (target, home, mut position) = (self.target_in(block.function, target)?, block.function.global, 0);
        self.body_mut(block.function)[end].kind.for_each_successor_mut(|successor| {
            if position == index {
                *successor = target;
            }
            position += 1;
        });
        self.note(Used::Block(home, target), User::Inst(home, end));
        Ok(())
    }

    /// Drops the value that `phi` has for one edge from `predecessor`.
    pub fn remove_incoming(&mut self, phi: Value, predecessor: Block) -> Result<(), Diagnostic> {
        let (function, inst) = self.walk().own_inst(phi)?;
        let from = self.block_in(function, predecessor)?;
        if let InstKind::Phi { incoming } = &mut self.body_mut(function)[inst].kind
            && let Some(index) = incoming.iter().position(|entry| entry.1 == from)
        {
            incoming.remove(index);
            return Ok(());
        }
        Err(self.misuse(NOT_APPLICABLE, "the instruction has no incoming value from that block".to_owned()))
    }

    /// Moves `first` and all after it to a new block, which the old one then ends by jumping to. Phis are kept right.
    pub fn split_block(&mut self, first: Value, name: &str) -> Result<Block, Diagnostic> {
        let (old, first) = self.place_of(first)?;
        let (function, home) = (old.function, old.function.global);
        let kind = &self.body(function)[first].kind;
        require!(self, !leads_block(kind), NOT_APPLICABLE, "a block cannot be split before `{}`", kind.opcode());
        let name = self.local_name(function, name)?;
        let new = Block { function, id: self.body_mut(function).split_block(first, name) };

        let body = self.body(function);
        let mut successors = body.successors(new.id);
        successors.sort_unstable();
        successors.dedup();
        let mut mentions: Vec<_> = successors.into_iter().flat_map(|successor| body.phis(successor)).collect();
        mentions.extend(body.terminator(old.id));
        if self.current == Some(old) && self.before.is_none_or(|next| body.layout.inst_block(next) == Some(new.id)) {
            self.current = Some(new);
        }
        mentions.into_iter().for_each(|inst| self.note(Used::Block(home, new.id), User::Inst(home, inst)));
        let trailing = self.take_records(old, None);
        self.put_records(new, None, trailing);
        Ok(new)
    }
}
