//! Turns a function into operations.
//!
//! Each `lower_*` method gives `None` for whatever it has no operation for, and that instruction then always takes the
//! general path. An instruction's last operation is the first to write its result, which may share an operand's register.

mod atomics;
mod branches;
mod calls;
mod floats;
mod host_calls;
mod intrinsics;
mod memory;
mod operands;
mod values;
mod vectors;

use std::rc::Rc;

use llvet_ir::{Block, CastOp, Constant, Function, Inst, InstKind, Module, SecondaryMap, Type, TypeData};
use llvet_machine::engine::{Engine, Machine, Operand, Outline};
use llvet_memory::{BLOCK_SCOPE, Point, Routine};
use llvet_semantics::Choice;
use rustc_hash::FxHashMap;

use self::branches::{Fixup, Trampoline};
use crate::bytecode::registers::undef_tag;
use crate::bytecode::{Code, Fallback, Op, OpSource, Packer, Reg, width_of};
use crate::placement::{Homes, Plan, loop_depths};
use crate::proofs::Proofs;

/// A translated function.
#[derive(Debug)]
pub(crate) struct Translation {
    pub entry: u32,
    /// The `pc` after its last operation.
    pub end: u32,
    /// The registers that are filled on entry and never written again.
    pub constants: FxHashMap<Reg, [u64; 2]>,
    /// The words of its frame.
    pub size: u32,
    pub homes: Homes,
    pub block_pcs: SecondaryMap<Block, u32>,
}

struct Translator<'a, 'm, E: Engine> {
    /// It evaluates constants.
    machine: &'a mut Machine<'m, E>,
    code: &'a mut Code,
    packer: &'a mut Packer,
    proofs: &'a Proofs,
    module: &'m Module,
    function: &'m Function,
    routine: Routine,
    outline: Rc<Outline>,
    plan: Plan,
    homes: Homes,
    depths: Vec<u32>,

    ops: Vec<Op>,
    sources: Vec<OpSource>,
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
    constants: FxHashMap<Reg, [u64; 2]>,
    scratch: Vec<Scratch>,
}

/// A run of registers for the use of one instruction at a time.
struct Scratch {
    first: Reg,
    count: u32,
    is_taken: bool,
}

/// Appends a function, which has been outlined, to `code`.
pub(crate) fn translate<E: Engine>(
    machine: &mut Machine<'_, E>,
    code: &mut Code,
    packer: &mut Packer,
    proofs: &Proofs,
    routine: Routine,
) -> Translation {
    let (module, vscale) = (machine.module, machine.options.vscale);
    let (function, outline) = (machine.program.function(routine), machine.program.outline(routine).clone());
    let watched_at = |position| proofs.watchlist(Point { routine, position }).map_or(&[][..], |list| &list.pointers);
    let plan = Plan::new(&machine.program, function, &outline, watched_at);
    code.allows_nan = machine.is_settled(Choice::Nan) && machine.is_settled(Choice::Float);
    let depths = loop_depths(function, &outline);
    let homes = Homes::new(module, function, &outline, &plan, &depths, &mut |ty| packer.count(module, ty, vscale));
    let mut translator = Translator {
        machine,
        code,
        packer,
        proofs,
        module,
        function,
        routine,
        outline: outline.clone(),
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
        constants: FxHashMap::default(),
        scratch: Vec::new(),
    };
    let first_site = translator.code.sites.len();
    for (position, &inst) in (0..).zip(&outline.order) {
        let block = outline.block_of[position as usize];
        translator.start(position);
        if outline.block_start[block] == position {
            translator.start_block(block);
        }
        translator.count_stretch();
        translator.lower_or_generalize(inst);
    }
    translator.finish(first_site)
}

impl<E: Engine> Translator<'_, '_, E> {
    fn start(&mut self, position: u32) {
        (self.position, self.fallback) = (position, Fallback::Execute);
        self.scratch.iter_mut().for_each(|run| run.is_taken = false);
    }

    fn point(&self) -> Point {
        Point { routine: self.routine, position: self.position }
    }

    fn start_block(&mut self, block: Block) {
        self.block_pcs[block] = self.ops.len() as u32;
        // Every jump ends the scopes that have no declaration. That shows only in a block that names one, unless `longjmp`
        // comes back into the middle of it.
        let annotations = &self.outline.annotations;
        let names_one = |inst| {
            let class = annotations.at(self.outline.position[inst]).and_then(|annotation| annotation.class);
            class.is_some_and(|class| annotations.classes.declarers(class).any(|scope| scope == BLOCK_SCOPE))
        };
        if annotations.has_block_scopes
            && (self.outline.may_be_reentered || self.function.layout.block_insts(block).any(names_one))
        {
            self.emit(Op::DeclareScope { scope: BLOCK_SCOPE });
        }
    }

    fn count_stretch(&mut self) {
        if let Some(counter) = self.machine.stretch_counter(self.point()) {
            self.emit(Op::Count { index: self.code.counters.len() as u32 });
            self.code.counters.push(counter);
        }
    }

    fn emit(&mut self, op: Op) -> Option<()> {
        self.ops.push(op);
        self.sources.push(OpSource { position: self.position, next: 0, fallback: self.fallback });
        Some(())
    }

    fn lower_or_generalize(&mut self, inst: Inst) {
        let (first, kind) = (self.ops.len(), &self.function[inst].kind);
        if self.plan.folded.contains(inst) || kind.is_phi() {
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
            _ if self.outline.annotations.rare.is_on(inst) => None,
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
            InstKind::Load { .. } => self.lower_load(inst),
            &InstKind::Store { value, .. } => self.lower_store(inst, value),
            InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } => self.lower_update(inst),
            InstKind::Fence { .. } => self.emit(Op::Alone),
            InstKind::Gep { .. } if self.outline.variables.at(inst.into()).is_some() => Some(()),
            // A value that is poison in part becomes poison altogether, which a plain copy would miss.
            &InstKind::Cast { op: CastOp::BitCast, value } if self.is_bytes(self.type_of(value)) => None,
            InstKind::Gep { .. } => self.result(inst).and_then(|to| self.lower_gep(inst, to)),
            InstKind::ExtractValue { .. }
            | InstKind::ExtractElement { .. }
            | InstKind::InsertValue { .. }
            | InstKind::InsertElement { .. }
            | InstKind::ShuffleVector { .. } => self.lower_members(inst),
            kind => {
                let (to, inputs) = (self.result(inst)?, kind.operands());
                let mut types = inputs.iter().map(|&input| self.type_of(input)).chain([data.ty]);
                let is_copy = matches!(kind, InstKind::Select { .. } | InstKind::Freeze { .. });
                let needs_kernel = types
                    .any(|ty| self.module.types.lanes(ty).is_some() || (!is_copy && self.word_width(ty).is_none()));
                match self.float_instruction(inst) {
                    Some(op) => self.lower_float(op, inst, to, &inputs),
                    None if needs_kernel => self.lower_vector(inst, to),
                    None => self.lower_scalar(inst, to),
                }
            }
        }
    }

    fn type_of(&self, operand: Operand) -> Type {
        self.module.type_of(self.function, operand)
    }

    fn is_bytes(&self, ty: Type) -> bool {
        matches!(self.module[self.module.types.scalar(ty)], TypeData::Byte(_))
    }

    fn count(&mut self, ty: Type) -> u32 {
        self.packer.count(self.module, ty, self.machine.options.vscale)
    }

    /// The width of a scalar type that fits one register.
    fn word_width(&self, ty: Type) -> Option<u8> {
        width_of(self.module, ty).filter(|&width| width <= 64).map(|width| width as u8)
    }

    /// The width of a scalar type or of a vector's lanes, if that fits two registers.
    fn lane_width(&self, ty: Type) -> Option<u8> {
        width_of(self.module, self.module.types.scalar(ty)).filter(|&width| width <= 128).map(|width| width as u8)
    }

    /// What the variables of an unaddressed alloca hold before they are written.
    fn unwritten(&mut self, alloca: Inst) -> [u64; 2] {
        let made = Point { routine: self.routine, position: self.outline.position[alloca] };
        [0, undef_tag(self.machine.origins.unwritten(made))]
    }

    /// Appends the function to the engine's code, after the operations that fill its registers on entry.
    fn finish(mut self, first_site: usize) -> Translation {
        self.emit_trampolines();
        let mut prologue = std::mem::take(&mut self.prologue);
        prologue.sort_unstable_by_key(|&(register, _)| register);
        let entry = self.code.ops.len() as u32;
        for run in prologue.chunk_by(|a, b| a.0 + 2 == b.0) {
            let op = self.fill_op(run[0].0, &run.iter().map(|&(_, words)| words).collect::<Vec<_>>());
            self.code.ops.push(op);
            self.code.sources.push(OpSource { position: 0, next: 0, fallback: Fallback::Execute });
        }
        let base = self.code.ops.len() as u32;
        self.sources.iter_mut().for_each(|source| source.next += base);
        self.function.layout.blocks().for_each(|block| self.block_pcs[block] += base);
        self.resolve_jumps(base);

        let (module, vscale) = (self.module, self.machine.options.vscale);
        self.homes.place_large_values(self.function, &self.outline, &mut |ty| self.packer.count(module, ty, vscale));
        self.code.ops.append(&mut self.ops);
        self.code.sources.append(&mut self.sources);
        self.code.sites[first_site..].iter_mut().for_each(|site| site.caller_size = self.homes.size);
        let (end, constants) = (self.code.ops.len() as u32, self.constants);
        Translation { entry, end, constants, size: self.homes.size, homes: self.homes, block_pcs: self.block_pcs }
    }
}
