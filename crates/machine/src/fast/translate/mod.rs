//! Turns a function into operations.
//!
//! Each `lower_*` method gives `None` for whatever it has no operation for, and that instruction then always takes the
//! general path. An instruction's last operation is the first to write its result, which may share an operand's register.

mod branches;
mod calls;
mod memory;
mod values;
mod vectors;

use std::rc::Rc;

use llvet_ir::{BinaryOp, Block, CastOp, Constant, ConstantKind, Function, Inst, InstKind, Module, SecondaryMap, Type};
use rustc_hash::FxHashMap;

use self::branches::{Fixup, Trampoline};
use super::allocate::{Home, Homes, MOST_LANES};
use super::coalesce::loop_depths;
use super::op::{Op, Reg};
use super::plan::Plan;
use super::registers::{undef_tag, width_of};
use super::{Fallback, Fast, POOLED, Source, Translation};
use crate::analysis::{Facts, Operand};
use crate::machine::Machine;
use crate::trace::{Point, Routine};

/// The most registers that a function fills on entry with the constants of its loops.
const MOST_HOISTED: usize = 40;

struct Translator<'a, 'm> {
    machine: &'a mut Machine<'m, Fast>,
    module: &'m Module,
    function: &'m Function,
    routine: Routine,
    facts: Rc<Facts>,
    plan: Plan,
    homes: Homes,
    depths: Vec<u32>,

    ops: Vec<Op>,
    sources: Vec<Source>,
    /// The instruction being lowered, and what its next operations fall back on.
    position: u32,
    fallback: Fallback,
    block_pcs: SecondaryMap<Block, u32>,
    fixups: Vec<Fixup>,
    trampolines: Vec<Trampoline>,
    wide_phis: FxHashMap<Inst, FxHashMap<Block, Operand>>,
    /// What to put in registers on entry.
    prologue: Vec<(Reg, [u64; 2])>,
    hoisted: FxHashMap<Constant, Reg>,
    /// Runs of registers for the use of one instruction: the first, how many, and whether this one has them.
    scratch: Vec<(Reg, u32, bool)>,
}

pub(super) fn translate(machine: &mut Machine<'_, Fast>, routine: Routine) -> Translation {
    let (module, function, facts, vscale) =
        (machine.module, machine.function(routine), machine.analyse(routine), machine.options.vscale);
    let (plan, depths) = (Plan::new(module, function, &facts), loop_depths(function, &facts));
    let homes =
        Homes::new(module, function, &facts, &plan, &depths, &mut |ty| machine.engine.packer.count(module, ty, vscale));
    let mut translator = Translator {
        machine,
        module,
        function,
        routine,
        facts: facts.clone(),
        plan,
        homes,
        depths,
        ops: Vec::new(),
        sources: Vec::new(),
        position: 0,
        fallback: Fallback::Execute,
        block_pcs: SecondaryMap::new(),
        fixups: Vec::new(),
        trampolines: Vec::new(),
        wide_phis: FxHashMap::default(),
        prologue: Vec::new(),
        hoisted: FxHashMap::default(),
        scratch: Vec::new(),
    };
    let first_site = translator.machine.engine.code.sites.len();
    for (position, &inst) in (0..).zip(&facts.order) {
        let block = facts.block_of[position as usize];
        if facts.block_start[block] == position {
            translator.block_pcs[block] = translator.ops.len() as u32;
        }
        translator.start(position);
        translator.lower_or_generalize(inst);
    }
    translator.finish(first_site)
}

/// Whether a constant has one value in every thread, and evaluating it early cannot end the run or make a choice.
fn is_static(machine: &Machine<'_, Fast>, constant: Constant, budget: &mut u32) -> bool {
    let (module, kind) = (machine.module, &machine.module[constant].kind);
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    let is_harmless = match kind {
        ConstantKind::Global(global) => match module[*global].kind {
            llvet_ir::GlobalKind::Alias { aliasee, .. } => is_static(machine, aliasee, budget),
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

impl Translator<'_, '_> {
    fn start(&mut self, position: u32) {
        (self.position, self.fallback) = (position, Fallback::Execute);
        self.scratch.iter_mut().for_each(|run| run.2 = false);
    }

    fn emit(&mut self, op: Op) -> Option<()> {
        self.ops.push(op);
        self.sources.push(Source { position: self.position, next: 0, fallback: self.fallback });
        Some(())
    }

    fn lower_or_generalize(&mut self, inst: Inst) {
        let (first, kind) = (self.ops.len(), &self.function[inst].kind);
        if self.plan.sunk.contains(inst) || kind.is_phi() {
            return;
        }
        if self.lower(inst).is_none() {
            self.ops.truncate(first);
            self.sources.truncate(first);
            self.fallback = Fallback::Execute;
            self.emit(Op::General);
        }
        if !kind.is_terminator() || kind.as_call().is_some() {
            let next = self.ops.len() as u32;
            self.sources[first..].iter_mut().for_each(|source| source.next = next);
        }
        if let InstKind::Invoke { normal, .. } | InstKind::CallBr { default: normal, .. } = *kind {
            self.start(self.position);
            self.go_to(normal);
        }
    }

    fn lower(&mut self, inst: Inst) -> Option<()> {
        let data = &self.function[inst];
        match &data.kind {
            InstKind::Ret { value } => self.lower_return(*value),
            InstKind::Br { target } => {
                self.go_to(*target);
                Some(())
            }
            InstKind::CondBr { condition, if_true, if_false } => self.lower_branch(*condition, *if_true, *if_false),
            InstKind::Switch { value, default, cases } => self.lower_switch(*value, *default, cases),
            InstKind::IndirectBr { address, targets } => self.lower_indirect_branch(*address, targets),
            InstKind::Call { call } | InstKind::Invoke { call, .. } => self.lower_call(inst, call),
            InstKind::Alloca { .. } => self.lower_alloca(inst),
            &InstKind::Load { pointer, align, atomic: None, .. } => self.lower_load(inst, pointer, align),
            &InstKind::Store { value, pointer, align, atomic: None, .. } => self.lower_store(value, pointer, align),
            InstKind::Gep { .. } => self.result(inst).and_then(|to| self.lower_gep(inst, to)),
            InstKind::ExtractValue { .. }
            | InstKind::ExtractElement { .. }
            | InstKind::InsertValue { .. }
            | InstKind::InsertElement { .. }
            | InstKind::ShuffleVector { .. } => self.lower_members(inst),
            kind => {
                let operand_is_vector =
                    kind.operands().iter().any(|&operand| self.module.types.lanes(self.type_of(operand)).is_some());
                if operand_is_vector || self.module.types.lanes(data.ty).is_some() {
                    self.lower_vector(inst)
                } else {
                    self.result(inst).and_then(|to| self.lower_scalar(inst, to))
                }
            }
        }
    }

    fn type_of(&self, operand: Operand) -> Type {
        self.module.type_of(self.function, operand)
    }

    fn count(&mut self, ty: Type) -> u32 {
        self.machine.engine.packer.count(self.module, ty, self.machine.options.vscale)
    }

    /// The width of a scalar type that fits one register.
    fn word_width(&self, ty: Type) -> Option<u8> {
        width_of(self.module, ty).filter(|&width| width <= 64).map(|width| width as u8)
    }

    /// `None` if some of the `count` registers from `first` on lie beyond what an operation can name.
    fn nameable(first: u32, count: u32) -> Option<Reg> {
        (count <= MOST_LANES && first.saturating_add(2 * count) < Reg::MAX.into()).then_some(first as Reg)
    }

    /// The registers that a value, or the contents of a private alloca, has to itself.
    fn home(&mut self, operand: Operand) -> Option<Reg> {
        let Home::Register(first) = self.homes.of(operand) else { return None };
        Self::nameable(first, self.count(self.type_of(operand)))
    }

    fn result(&mut self, inst: Inst) -> Option<Reg> {
        self.home(inst.into())
    }

    fn take_scratch(&mut self, count: u32) -> Option<Reg> {
        if let Some(run) = self.scratch.iter_mut().find(|run| !run.2 && run.1 == count) {
            run.2 = true;
            return Some(run.0);
        }
        Self::nameable(self.homes.size, count)?;
        let first = self.homes.take(count) as Reg;
        self.scratch.push((first, count, true));
        Some(first)
    }

    /// The registers that hold an operand, with whatever operations it takes to put it there.
    fn read(&mut self, operand: Operand) -> Option<Reg> {
        match (operand, self.homes.of(operand)) {
            (Operand::Constant(constant), _) => self.materialize(constant),
            (Operand::Inst(inst), Home::Sunk) => match self.function[inst].kind {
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
    fn words_of(&mut self, constant: Constant, position: u32) -> Option<Vec<[u64; 2]>> {
        let (ty, count) = (self.module[constant].ty, self.count(self.module[constant].ty));
        let is_flat = self.module.types.parts(ty).iter().all(|&part| {
            width_of(self.module, part).is_some()
                || count > 0 && self.module.types.parts(part).iter().all(|&it| width_of(self.module, it).is_some())
        });
        if !(1..=MOST_LANES).contains(&count) || !is_flat || !is_static(self.machine, constant, &mut 256) {
            return None;
        }
        let outer = self.machine.evaluating_for.replace(Point { routine: self.routine, position });
        let value = self.machine.constant(constant);
        self.machine.evaluating_for = outer;
        let mut words = vec![[0; 2]; count as usize];
        self.machine.engine.packer.pack(&value.ok()?, words.as_flattened_mut());
        Some(words)
    }

    /// The bits of an operand that is a constant of plain data in one register.
    fn immediate(&mut self, operand: Operand) -> Option<u64> {
        let constant = operand.as_constant()?;
        match self.module[constant].kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => {
                self.word_width(self.module[constant].ty).map(|_| bits as u64)
            }
            ConstantKind::Null => self.words_of(constant, self.position).map(|words| words[0][0]),
            _ => None,
        }
    }

    fn pool(&mut self, words: &[[u64; 2]]) -> u32 {
        let pool = &mut self.machine.engine.code.pool;
        pool.extend_from_slice(words);
        (pool.len() - words.len()) as u32
    }

    fn fill_op(&mut self, to: Reg, words: &[[u64; 2]]) -> Op {
        match *words {
            [[bits, 0]] => Op::Constant { to, bits },
            [_] => Op::Pooled { to, index: self.pool(words) },
            _ => Op::PooledMany { to, count: words.len() as u16, first: self.pool(words) },
        }
    }

    fn materialize(&mut self, constant: Constant) -> Option<Reg> {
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
            if !words.iter().any(|&[_, tag]| super::registers::is_tainted(tag)) {
                self.hoisted.insert(constant, first);
            }
            self.prologue.extend((first..).step_by(2).zip(words));
            return Some(first);
        }
        let to = self.take_scratch(count)?;
        let op = self.fill_op(to, &words);
        self.emit(op).map(|()| to)
    }

    /// An operand's registers as entries of `Code::operands`, which can name constants directly.
    fn listed(&mut self, operand: Operand) -> Option<impl Iterator<Item = u32> + use<>> {
        let count = self.count(self.type_of(operand));
        let (first, stride) = match operand {
            Operand::Constant(constant) => {
                (self.words_of(constant, self.position).map(|words| self.pool(&words))? | POOLED, 1)
            }
            _ => (self.read(operand)?.into(), 2),
        };
        Some((0..count).map(move |index| first + stride * index))
    }

    /// Copies an operand of any type, poison and all.
    fn copy(&mut self, to: Reg, operand: Operand) -> Option<()> {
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

    fn start_undef(&mut self, alloca: Inst) -> Option<()> {
        if self.plan.uninitialized.binary_search(&alloca).is_ok() {
            let origin = self.machine.origins.unwritten(Point { routine: self.routine, position: self.position });
            let register = self.home(alloca.into())?;
            self.prologue.push((register, [0, undef_tag(origin)]));
        }
        Some(())
    }

    /// Appends the function to the engine's code, after the operations that fill its registers on entry.
    fn finish(mut self, first_site: usize) -> Translation {
        self.emit_trampolines();
        let mut prologue = std::mem::take(&mut self.prologue);
        prologue.sort_unstable_by_key(|&(register, _)| register);
        let entry = self.machine.engine.code.ops.len() as u32;
        for run in prologue.chunk_by(|a, b| a.0 + 2 == b.0) {
            let op = self.fill_op(run[0].0, &run.iter().map(|&(_, words)| words).collect::<Vec<_>>());
            let code = &mut self.machine.engine.code;
            code.ops.push(op);
            code.sources.push(Source { position: 0, next: 0, fallback: Fallback::Execute });
        }
        let base = self.machine.engine.code.ops.len() as u32;
        self.sources.iter_mut().for_each(|source| source.next += base);
        self.function.layout.blocks().for_each(|block| self.block_pcs[block] += base);
        self.resolve_jumps(base);

        let (module, vscale, engine) = (self.module, self.machine.options.vscale, &mut self.machine.engine);
        self.homes.place_large_values(self.function, &self.facts, &mut |ty| engine.packer.count(module, ty, vscale));
        engine.code.ops.append(&mut self.ops);
        engine.code.sources.append(&mut self.sources);
        engine.code.sites[first_site..].iter_mut().for_each(|site| site.caller_size = self.homes.size);
        Translation { entry, size: self.homes.size, homes: self.homes, block_pcs: self.block_pcs }
    }
}
