//! Operands, and the instructions that are neither calls nor terminators.

use llvet_ir::{BinaryOp, CastOp, Constant, ConstantKind, Flags, Inst, InstKind, Linkage, Type, Value};
use llvet_semantics::decoded::{
    Gep, GepOffset, MemoryOperation, ParamContract, ValueContract, guaranteed_variable_align,
};

use super::Tracer;
use crate::encode::flushes_subnormals;
use crate::lockstep::graph::{Form, Node, Operation, SidedType, Stride};
use crate::lockstep::locals::Role;
use crate::lockstep::memory::{Object, Origin, Write};
use crate::lockstep::paths::Paths;
use crate::lockstep::steps::{Action, Load, Occasion, Pick, Property};
use crate::lockstep::subjects::is_plain_store;

impl Tracer<'_, '_> {
    pub(super) fn ty(&self, ty: Type) -> SidedType {
        self.subjects.ty(self.side, ty)
    }

    pub(super) fn operand(&mut self, operand: Value) -> Option<Node> {
        match operand {
            Value::Constant(constant) => self.constant(constant),
            // It is a part of the instruction's shape.
            Value::Metadata(_) => Some(self.graph.node(Form::Undef, SidedType::VOID)),
            _ => self.values.get(&operand).copied(),
        }
    }

    pub(super) fn operands(&mut self, inst: Inst) -> Option<Vec<Node>> {
        self.function[inst].kind.operands().into_iter().map(|operand| self.operand(operand)).collect()
    }

    fn constant(&mut self, constant: Constant) -> Option<Node> {
        let (module, ty) = (self.module, self.ty(self.module[constant].ty));
        // Blocks are not matched, so their addresses cannot be.
        if module.any_part(constant, |part| matches!(part, ConstantKind::BlockAddress { .. })) {
            return None;
        }
        if let Some(node) = Gep::of_constant(module, constant).and_then(|gep| self.step(&gep, ty)) {
            return Some(node);
        }
        let form = match module[constant].kind {
            ConstantKind::Undef => Form::Undef,
            ConstantKind::Poison => Form::Poison,
            _ => Form::Constant(self.subjects.pair.ids[self.side as usize].of_constant(constant)),
        };
        let node = self.graph.node(form, ty);
        self.graph.constants.entry(node).or_insert((self.side, constant));
        if let ConstantKind::Global(global) = module[constant].kind
            && let Some(variable) =
                module[global].as_variable().filter(|_| module[global].linkage != Linkage::ExternWeak)
        {
            let size = module.layout_of(variable.ty).map_or(0, |layout| layout.size);
            let (origin, align) =
                (Origin::Global { is_constant: variable.constant }, guaranteed_variable_align(module, global).bytes());
            self.graph.layout.objects.entry(node).or_insert(Object { origin, size, align, may_be_null: false });
        }
        Some(node)
    }

    /// A `getelementptr` of one pointer, whose fixed steps are short.
    fn step(&mut self, gep: &Gep, ty: SidedType) -> Option<Node> {
        if gep.in_range.is_some() || self.module.types.lanes(ty.own).is_some() {
            return None;
        }
        let (mut strides, mut operands) = (Vec::new(), vec![self.operand(gep.base)?]);
        let longest = self.graph.layout.longest_offset;
        for step in &gep.steps {
            let mut offset = match step.offset(self.module)? {
                GepOffset::Scaled { index, stride } if stride.unsigned_abs() < longest => {
                    strides.push(Stride::Scaled(stride));
                    operands.push(self.operand(index)?);
                    continue;
                }
                GepOffset::Scaled { .. } => return None,
                GepOffset::Fixed(0) => continue,
                GepOffset::Fixed(offset) => offset,
            };
            if let Some(Stride::Fixed(earlier)) = strides.pop_if(|it| offset > 0 && matches!(it, Stride::Fixed(1..))) {
                offset = offset.checked_add(earlier)?;
            }
            if offset.unsigned_abs() >= longest || offset < 0 && gep.flags.contains(Flags::NUW) {
                return None;
            }
            strides.push(Stride::Fixed(offset));
        }
        Some(match strides[..] {
            [] => operands[0],
            _ => self.graph.operation(Operation::Gep(strides, gep.flags), operands, ty),
        })
    }

    /// `value` under the promises of `contract`.
    pub(super) fn enforce(&mut self, value: Node, contract: &ParamContract) -> Node {
        let value = self.graph.promised(value, &contract.value);
        self.require_of(value, contract);
        value
    }

    /// The promises that it is UB to break. The target's `dereferenceable` is proved by matching its instruction with
    /// one that promises as much of the same value at the same time.
    pub(super) fn require_of(&mut self, value: Node, contract: &ParamContract) {
        if crate::encode::requires_defined(contract) {
            self.require(value, Property::Defined);
        }
        if contract.value.dereferenceable > 0 && self.side == crate::Side::Source {
            self.require(value, Property::Within(contract.value.dereferenceable));
        }
    }

    pub(super) fn execute(&mut self, inst: Inst) -> Option<()> {
        let (module, data) = (self.module, &self.function[inst]);
        let result = match (self.locals.roles.get(&inst).cloned(), &data.kind) {
            (Some(Role::Addresses), _) => return Some(()),
            (Some(Role::Clears(slots)), _) => {
                for slot in slots {
                    self.state.slots[slot] = self.graph.node(Form::Undef, self.ty(self.locals.slots[slot]));
                }
                return Some(());
            }
            (Some(Role::Accesses(slot)), InstKind::Store { value, .. }) => {
                self.state.slots[slot] = self.operand(*value)?;
                return Some(());
            }
            (Some(Role::Accesses(slot)), _) => self.state.slots[slot],
            (Some(Role::Makes(local)), _) => {
                let symbol = self.graph.symbol(self.ty(data.ty));
                self.add(Action::Allocate(symbol, local));
                symbol
            }
            (None, InstKind::CleanupPad { .. }) if self.is_empty_cleanup(Value::Inst(inst)) => return Some(()),
            (None, InstKind::Call { call }) => return self.call(inst, call).map(drop),
            (None, InstKind::Load { pointer, volatile: false, atomic: None, .. }) => self.load(inst, *pointer)?,
            (None, kind) if is_plain_store(kind) => return self.store(inst),
            (None, _) if self.may_choose(inst) => {
                let operands = self.operands(inst)?;
                self.pick(inst, operands, false)
            }
            (None, _) if self.is_pure(inst) => self.compute(inst)?,
            (None, _) => return self.opaque_event(inst, 0).map(drop),
        };
        let value = ValueContract::of_metadata(module, &data.attachments);
        let result = self.enforce(result, &ParamContract { value, ..ParamContract::default() });
        self.values.insert(Value::Inst(inst), result);
        Some(())
    }

    /// Whether two runs of an instruction without effects may differ on the same operands.
    fn may_choose(&self, inst: Inst) -> bool {
        let data = &self.function[inst];
        let is_inexact = || !data.flags.is_empty() || flushes_subnormals(self.module, self.function);
        match data.kind {
            InstKind::Freeze { .. } | InstKind::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => true,
            InstKind::Binary { op, .. } => op.is_float(),
            InstKind::Select { .. } => !data.flags.is_empty(),
            InstKind::FNeg { .. }
            | InstKind::FCmp { .. }
            | InstKind::Cast { op: CastOp::FpToSi | CastOp::FpToUi, .. } => is_inexact(),
            _ => false,
        }
    }

    fn is_pure(&self, inst: Inst) -> bool {
        use InstKind::*;
        let data = &self.function[inst];
        let space = |ty| self.module.types.address_space(self.module.types.scalar(ty)).unwrap_or(0);
        let is_computed = match data.kind {
            // A collector may move what a pointer of another space points to.
            Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr, value } => {
                space(data.ty) == 0 && space(self.module.type_of(self.function, value)) == 0
            }
            FNeg { .. } | Binary { .. } | Cast { .. } | ICmp { .. } | FCmp { .. } | Select { .. } | Gep { .. } => true,
            ExtractElement { .. } | InsertElement { .. } | ShuffleVector { .. } => true,
            ExtractValue { .. } | InsertValue { .. } => true,
            _ => false,
        };
        is_computed && !self.subjects.has_promises(self.side, inst)
    }

    fn compute(&mut self, inst: Inst) -> Option<Node> {
        let data = &self.function[inst];
        if let Some(node) = Gep::of_instruction(self.module, data).and_then(|gep| self.step(&gep, self.ty(data.ty))) {
            return Some(node);
        }
        let operands = self.operands(inst)?;
        if matches!(data.kind, InstKind::Cast { op: CastOp::BitCast, .. })
            && self.graph[operands[0]].ty.common == self.ty(data.ty).common
        {
            return Some(operands[0]);
        }
        let node = self.apply(inst, operands);
        if let InstKind::Binary { op: BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem, .. } =
            data.kind
        {
            self.require(node, Property::Safe);
        }
        Some(node)
    }

    pub(super) fn apply(&mut self, inst: Inst, operands: Vec<Node>) -> Node {
        let data = &self.function[inst];
        let operation = Operation::Instruction(self.subjects.shape(self.side, inst), data.flags);
        self.graph.instructions.entry(operation.clone()).or_insert((self.side, inst));
        self.graph.operation(operation, operands, self.ty(data.ty))
    }

    pub(super) fn pick(&mut self, inst: Inst, operands: Vec<Node>, may_have_ub: bool) -> Node {
        let result = self.graph.symbol(self.ty(self.function[inst].ty));
        self.add(Action::Pick(Pick { inst, operands, result, cycle: self.cycle, may_have_ub }));
        result
    }

    /// Notes how many bytes an access has, unless that is not fixed.
    fn measure(&mut self, inst: Inst) -> Option<u64> {
        let ty = MemoryOperation::of(self.module, self.function, inst)?.ty;
        let size = self.module.layout_of(ty).filter(|layout| !layout.scalable)?.store_size;
        self.graph.layout.sizes.insert(self.ty(ty).common, size);
        Some(size)
    }

    /// What the source's access tells of its pointer. The target's is proved by the access that it stands for.
    fn note_access(&mut self, inst: Inst, pointer: Node) {
        let size = self.measure(inst);
        if self.side == crate::Side::Source {
            self.require(pointer, Property::Defined);
            self.require(pointer, Property::Aligned(self.subjects.alignment(self.side, inst)));
            size.filter(|&size| size > 0).into_iter().for_each(|size| self.require(pointer, Property::Within(size)));
        }
    }

    fn load(&mut self, inst: Inst, pointer: Value) -> Option<Node> {
        let (pointer, result) = (self.operand(pointer)?, self.graph.symbol(self.ty(self.function[inst].ty)));
        (self.measure(inst) != Some(0)).then_some(())?;
        self.note_access(inst, pointer);
        self.add(Action::Load(Load { inst, memory: self.state.memory, pointer, result }));
        Some(result)
    }

    fn store(&mut self, inst: Inst) -> Option<()> {
        let (operands, size) = (self.operands(inst)?, self.measure(inst));
        (size != Some(0)).then_some(())?;
        let pointer = operands[1];
        self.note_access(inst, pointer);
        let write = size.map_or(Write::Through(pointer), |size| Write::Bytes { pointer, size });
        self.event(Occasion::Instruction(inst), operands, SidedType::VOID).writes.push(write);
        Some(())
    }

    /// An event of which little is known. It may not go on. Gives an atom for each of its `successors`.
    pub(super) fn opaque_event(&mut self, inst: Inst, successors: usize) -> Option<Vec<Paths>> {
        let (data, operands) = (&self.function[inst], self.operands(inst)?);
        let writes = match data.kind {
            InstKind::Load { atomic: None, .. } | InstKind::Alloca { .. } | InstKind::LandingPad { .. } => Vec::new(),
            InstKind::Store { atomic: None, .. } => vec![Write::Through(operands[1])],
            _ => operands.iter().map(|&operand| Write::Through(operand)).chain([Write::Shared]).collect(),
        };
        let decisions: Vec<Paths> = (0..=successors).map(|_| Paths::of(self.graph.next_moment())).collect();
        let event = self.event(Occasion::Instruction(inst), operands, self.ty(data.ty));
        (event.writes, event.decisions) = (writes, decisions.clone());
        let (result, value) = (event.result, ValueContract::of_metadata(self.module, &data.attachments));
        self.state.paths &= decisions[0];
        let result = self.enforce(result, &ParamContract { value, ..ParamContract::default() });
        self.values.insert(Value::Inst(inst), result);
        Some(decisions[1..].to_vec())
    }
}
