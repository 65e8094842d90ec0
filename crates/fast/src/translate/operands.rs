//! Finds the registers of an instruction's operands and result, and puts constants in registers.

use llvet_ir::{BinaryOp, CastOp, Constant, ConstantKind, GlobalKind, Inst, InstKind};
use llvet_machine::engine::{Engine, Machine, Operand};
use llvet_memory::Point;

use super::{Scratch, Translator};
use crate::bytecode::registers::is_tainted;
use crate::bytecode::{Listed, Op, Reg, width_of};
use crate::placement::{Home, MOST_LANES};

/// The most registers that a function fills on entry with the constants of its loops.
const MOST_HOISTED: usize = 40;

/// Whether a constant has one value in every thread, and evaluating it early cannot end the run or make a choice.
fn is_static<E: Engine>(machine: &Machine<'_, E>, constant: Constant, budget: &mut u32) -> bool {
    let (module, kind) = (machine.module, &machine.module[constant].kind);
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    let is_harmless = match kind {
        ConstantKind::Global(global) => match module[*global].kind {
            _ if machine.image.is_refused(*global) => false,
            GlobalKind::Alias { aliasee, .. } => is_static(machine, aliasee, budget),
            _ => !machine.image.is_thread_local(*global),
        },
        ConstantKind::Cast { op, .. } => {
            matches!(op, CastOp::PtrToInt | CastOp::IntToPtr | CastOp::Trunc | CastOp::BitCast)
        }
        ConstantKind::Binary { op, .. } => matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor),
        ConstantKind::InlineAsm(_) | ConstantKind::PtrAuth(_) => false,
        _ => true,
    };
    let mut operands_are = is_harmless;
    kind.for_each_operand(|operand| operands_are = operands_are && is_static(machine, operand, budget));
    operands_are
}

impl<E: Engine> Translator<'_, '_, E> {
    /// `None` if some of the `count` registers from `first` on lie beyond what an operation can name.
    pub(super) fn nameable(first: u32, count: u32) -> Option<Reg> {
        (count <= MOST_LANES && first.saturating_add(2 * count) < Reg::MAX.into()).then_some(first as Reg)
    }

    /// The registers that a value, or the variable that it points to, has to itself.
    pub(super) fn home(&mut self, operand: Operand) -> Option<Reg> {
        let Home::Register(first) = self.homes.of(operand) else { return None };
        Self::nameable(first, self.count(self.type_of(operand)))
    }

    pub(super) fn result(&mut self, inst: Inst) -> Option<Reg> {
        self.home(inst.into())
    }

    pub(super) fn take_scratch(&mut self, count: u32) -> Option<Reg> {
        if let Some(run) = self.scratch.iter_mut().find(|run| !run.is_taken && run.count == count) {
            run.is_taken = true;
            return Some(run.first);
        }
        Self::nameable(self.homes.size, count)?;
        let first = self.homes.take(count) as Reg;
        self.scratch.push(Scratch { first, count, is_taken: true });
        Some(first)
    }

    /// The registers that hold an operand, with whatever operations it takes to put it there.
    pub(super) fn read(&mut self, operand: Operand) -> Option<Reg> {
        match (operand, self.homes.of(operand)) {
            (Operand::Constant(constant), _) => self.materialize(constant),
            (Operand::Inst(inst), Home::Folded) => match self.function[inst].kind {
                InstKind::Load { pointer, .. } => self.home(pointer),
                InstKind::Cast { op: CastOp::ZExt, value } if self.function[inst].flags.is_empty() => self.read(value),
                ref kind => {
                    let to = self.take_scratch(1)?;
                    if matches!(kind, InstKind::Gep { .. }) {
                        self.lower_gep(inst, to)
                    } else {
                        self.lower_scalar(inst, to)
                    }
                    .map(|()| to)
                }
            },
            _ => self.home(operand),
        }
    }

    /// The contents of a constant's registers, as the instruction at `position` would see it.
    pub(super) fn words_of(&mut self, constant: Constant, position: u32) -> Option<Vec<[u64; 2]>> {
        let (ty, count) = (self.module[constant].ty, self.count(self.module[constant].ty));
        let is_flat = self.module.types.parts(ty).iter().all(|&part| {
            width_of(self.module, part).is_some()
                || count > 0 && self.module.types.parts(part).iter().all(|&it| width_of(self.module, it).is_some())
        });
        if !(1..=MOST_LANES).contains(&count) || !is_flat || !is_static(self.machine, constant, &mut 256) {
            return None;
        }
        let point = Point { routine: self.routine, position };
        let value = self.machine.on_behalf_of(point, |machine| machine.constant(constant));
        let mut words = vec![[0; 2]; count as usize];
        self.packer.pack(&value.ok()?, words.as_flattened_mut());
        Some(words)
    }

    /// The bits of an operand that is a constant of plain data in one register.
    pub(super) fn immediate(&mut self, operand: Operand) -> Option<u64> {
        let constant = operand.as_constant()?;
        match self.module[constant].kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                self.word_width(self.module[constant].ty).map(|_| bits as u64)
            }
            ConstantKind::Null => self.words_of(constant, self.position).map(|words| words[0][0]),
            _ => None,
        }
    }

    pub(super) fn pool(&mut self, words: &[[u64; 2]]) -> u32 {
        let pool = &mut self.code.pool;
        pool.extend_from_slice(words);
        (pool.len() - words.len()) as u32
    }

    pub(super) fn fill_op(&mut self, to: Reg, words: &[[u64; 2]]) -> Op {
        match *words {
            [[bits, 0]] => Op::Constant { to, bits },
            [_] => Op::Pooled { to, index: self.pool(words) },
            _ => Op::PooledMany { to, count: words.len() as u16, first: self.pool(words) },
        }
    }

    pub(super) fn materialize(&mut self, constant: Constant) -> Option<Reg> {
        if let Some(&register) = self.hoisted.get(&constant) {
            return Some(register);
        }
        let words = self.words_of(constant, self.position)?;
        let count = words.len() as u32;
        if self.depths[self.position as usize] > 0
            && self.prologue.len() + words.len() <= MOST_HOISTED + self.plan.uninitialized.len()
        {
            let first = Self::nameable(self.homes.size, count)?;
            self.homes.take(count);
            // Poison and undef name the instruction that uses them.
            if !words.iter().any(|&[_, tag]| is_tainted(tag)) {
                self.hoisted.insert(constant, first);
                self.constants.extend((first..).step_by(2).zip(words.iter().copied()));
            }
            self.prologue.extend((first..).step_by(2).zip(words));
            return Some(first);
        }
        let to = self.take_scratch(count)?;
        let op = self.fill_op(to, &words);
        self.emit(op).map(|()| to)
    }

    /// An operand's registers, for a list that can name constants directly.
    pub(super) fn listed(&mut self, operand: Operand) -> Option<Vec<Listed>> {
        let count = self.count(self.type_of(operand));
        if let Operand::Constant(constant) = operand {
            let first = self.words_of(constant, self.position).map(|words| self.pool(&words))?;
            return Some((first..first + count).map(Listed::pooled).collect());
        }
        Some((self.read(operand)?..).step_by(2).take(count as usize).map(Listed::register).collect())
    }

    /// Copies an operand of any type, poison and all.
    pub(super) fn copy(&mut self, to: Reg, operand: Operand) -> Option<()> {
        if let Operand::Constant(constant) = operand {
            let op = self.words_of(constant, self.position).map(|words| self.fill_op(to, &words))?;
            return self.emit(op);
        }
        let from = self.read(operand)?;
        match self.count(self.type_of(operand)) {
            _ if to == from => Some(()),
            1 => self.emit(Op::Move { to, from }),
            count => self.emit(Op::MoveMany { to, from, count: count as u16 }),
        }
    }
}
