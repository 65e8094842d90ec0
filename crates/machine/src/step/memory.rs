//! The memory instructions: `alloca`, `load`, `store`, `fence`, `cmpxchg` and `atomicrmw`.

use llvet_ir::{Access, Align, AtomicOrdering, Function, Inst, InstKind, Type};
use llvet_memory::{Atomic, AtomicKind, Life, Mode, ObjectKind, StackRequest, Style, Trace};
use llvet_semantics::decoded::{MemoryOperation, alloca_align};
use llvet_semantics::{Context, Rule, Scalar, State, Stop, Value, atomic_update};

use crate::access::TypedAccess;
use crate::program::Operand;
use crate::state::{Cleanup, Engine, Flow, Machine};

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn alloca(
        &mut self,
        inst: Inst,
        ty: Type,
        allocated: Type,
        count: Option<Operand>,
        align: Option<Align>,
    ) -> Result<Value, Stop> {
        let mut size = self.sizes_of(allocated)?.allocated;
        if let Some(count) = count {
            let count = self.defined_operand(count, Rule::UndefinedOperand, "the number of elements")?.bits;
            size = size.saturating_mul(count.low_u128().try_into().unwrap_or(u64::MAX));
        }
        let outline = self.running_outline();
        let is_dormant = outline.dormant.contains(inst) && self.options.checks.has(Rule::Lifetime);
        let request = StackRequest {
            kind: if outline.variables.at(inst.into()).is_some() { ObjectKind::Unaddressed } else { ObjectKind::Stack },
            life: if is_dormant { Life::Dormant } else { Life::Live },
            size,
            align: alloca_align(self.module, allocated, align).bytes(),
            depth: self.thread.depth(),
            made: Trace::at(self.point()),
        };
        let pointer = self.memory.allocate_local(request).map_err(|limit| self.end_at_limit(limit))?;
        self.thread.top_mut().needs(Cleanup::Locals);
        Ok(pointer.to_scalar(self.width_of_pointer(ty)).into())
    }

    pub(super) fn access_memory(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        let (module, data) = (self.module, &function[inst]);
        let operation = MemoryOperation::of(module, function, inst).expect("the instruction accesses memory");
        let result = match operation.atomic {
            Some(atomic) if self.is_among_threads(atomic) => {
                self.synchronise(|it| it.run_access(function, inst, operation))?
            }
            _ => self.run_access(function, inst, operation)?,
        };
        self.finish(inst, data.ty, result);
        self.scheduler.switch_offered |= operation.atomic.is_some();
        Ok(self.next_or_switch())
    }

    fn run_access(&mut self, function: &'m Function, inst: Inst, operation: MemoryOperation) -> Result<Value, Stop> {
        let (module, data) = (self.module, &function[inst]);
        if operation.atomic.is_some_and(|atomic| atomic.elementwise) {
            return self.run_elementwise(function, inst, operation);
        }
        Ok(match data.kind {
            InstKind::Store { value, .. } => {
                let mut value = self.operand(value)?;
                let access = self.typed_access(operation)?;
                self.restrict_stored_pointer(inst, &mut value)?;
                self.store(access, value)?;
                self.check_invariant_group(inst, access, Mode::Write)?;
                Value::VOID
            }
            InstKind::AtomicRmw { op, value, .. } => {
                let operand = self.operand(value)?;
                let access = self.typed_access(operation)?;
                let old = self.load(access)?;
                let new = atomic_update(self, module, op, data.ty, &old, &operand)?;
                self.store(access, new)?;
                old
            }
            InstKind::CmpXchg { expected, replacement, failure, .. } => {
                let access = self.typed_access(operation)?;
                let (expected, replacement) = (self.operand(expected)?, self.operand(replacement)?);
                self.compare_exchange(access, expected.scalar(), replacement, failure)?
            }
            _ => {
                let access = self.typed_access(operation)?;
                let mut value = self.load(access)?;
                self.check_invariant_group(inst, access, Mode::Read)?;
                self.hold_to_metadata(inst, data.ty, &mut value)?;
                value
            }
        })
    }

    /// An `elementwise` access, which is an atomic access to each lane.
    fn run_elementwise(
        &mut self,
        function: &'m Function,
        inst: Inst,
        operation: MemoryOperation,
    ) -> Result<Value, Stop> {
        let (module, data) = (self.module, &function[inst]);
        if self.scheduler.has_others() {
            self.choices_incomplete("another thread may run between the lanes of an `elementwise` access");
        }
        let (whole, ty) = (self.typed_access(operation)?, module.types.scalar(operation.ty));
        let operand = match data.kind {
            InstKind::Store { value, .. } | InstKind::AtomicRmw { value, .. } => self.operand(value)?,
            _ => Value::VOID,
        };
        let (size, count) = (self.sizes_of(ty)?.stored, module.types.lanes(operation.ty).map_or(0, |(lanes, _)| lanes));
        let mut loaded = Vec::new();
        for index in 0..count as usize {
            let offset = index as u64 * size;
            let align = 1 << (whole.align | offset).trailing_zeros();
            let access = TypedAccess { pointer: whole.pointer.offset(offset), ty, align, ..whole };
            if operation.access.reads() {
                loaded.push(self.load(access)?);
            }
            let new = match data.kind {
                InstKind::AtomicRmw { op, .. } => {
                    atomic_update(self, module, op, ty, &loaded[index], &operand.parts()[index])?
                }
                InstKind::Store { .. } => operand.parts()[index].clone(),
                _ => continue,
            };
            self.store(access, new)?;
        }
        let mut result = Value::List(loaded);
        if operation.access == Access::Read {
            self.hold_to_metadata(inst, data.ty, &mut result)?;
        }
        Ok(result)
    }

    fn typed_access(&mut self, operation: MemoryOperation) -> Result<TypedAccess, Stop> {
        let kind = match operation.access {
            Access::Read => AtomicKind::Load,
            Access::Write => AtomicKind::Store,
            _ => AtomicKind::Update,
        };
        let style = match operation.atomic {
            Some(atomic) => Style::Atomic(Atomic { kind, ordering: atomic.ordering }),
            None if operation.volatile => Style::Volatile,
            None => Style::Plain,
        };
        let pointer = self.address_operand(operation.pointer)?;
        Ok(TypedAccess { pointer, ty: operation.ty, align: operation.align.bytes(), style })
    }

    /// Until the values prove equal it is only a load, with the ordering for `failure`.
    fn compare_exchange(
        &mut self,
        update: TypedAccess,
        expected: &Scalar,
        replacement: Value,
        failure: AtomicOrdering,
    ) -> Result<Value, Stop> {
        let style = Style::Atomic(Atomic { kind: AtomicKind::Load, ordering: failure });
        let old = self.load(TypedAccess { style, ..update })?;
        self.require_comparable("the expected value", expected)?;
        self.require_comparable("the value in memory", old.scalar())?;

        let is_equal = old.scalar().bits == expected.bits;
        // A constant may not be the target even of an exchange that fails.
        let target = self.memory.object_of(update.pointer);
        if is_equal || target.is_some_and(|slot| !self.memory.objects()[slot].writable) {
            self.store(update, replacement)?;
        }
        Ok(Value::List(vec![old, Scalar::int(1, is_equal.into()).into()]))
    }

    fn require_comparable(&mut self, role: &str, value: &Scalar) -> Result<(), Stop> {
        match &value.state {
            // Padding reaches `cmpxchg` in correct programs.
            State::Undef(undef) if !self.options.strict => {
                let why = format_args!("{role} that `cmpxchg` compares has undef bits");
                self.warn(Rule::UndefinedOperand, why, Some(undef.origin))
            }
            _ => self.require_defined(Rule::UndefinedOperand, role, value),
        }
    }

    pub(super) fn fence(&mut self, atomic: llvet_ir::Atomic) -> Result<Value, Stop> {
        if self.is_among_threads(atomic) {
            self.fence_among_threads(atomic.ordering)?;
        }
        Ok(Value::VOID)
    }

    pub(crate) fn fence_among_threads(&mut self, ordering: AtomicOrdering) -> Result<(), Stop> {
        self.synchronise(|machine| {
            machine.memory.fence(ordering);
            Ok(())
        })
    }

    fn is_among_threads(&self, atomic: llvet_ir::Atomic) -> bool {
        &self.module[atomic.scope] != b"singlethread"
    }
}
