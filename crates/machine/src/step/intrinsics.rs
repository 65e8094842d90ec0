//! The intrinsics that touch memory or the machine.

use llvet_ir::{AtomicOrdering, Type};
use llvet_memory::{Atomic, AtomicKind, Life, ObjectKind, Pointer, Routine, Style};
use llvet_report::{Fault, Outcome};
use llvet_semantics::decoded::{BulkForm, Effect};
use llvet_semantics::int::Word;
use llvet_semantics::{Byte, Context, Rule, Scalar, Stop, Value, encode_scalar};

use crate::access::TypedAccess;
use crate::boundary::Kind;
use crate::program::CallSite;
use crate::state::{Engine, Machine};

/// The pointer that a marker is on. A marker on poison does nothing.
fn marked(value: &Value) -> Option<Pointer> {
    Some(value.scalar()).filter(|scalar| scalar.origin().is_none()).map(Pointer::of)
}

fn sign_extended(scalar: &Scalar) -> u64 {
    Word::new(scalar.width().min(64)).signed(scalar.bits.low_u64()) as u64
}

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn run_effect(
        &mut self,
        site: CallSite<'m>,
        callee: Routine,
        effect: Effect,
        args: &[Value],
    ) -> Result<Value, Stop> {
        // An intrinsic has no frame of its own, but `tail` binds it like any callee.
        let depth = self.thread.depth();
        let is_hiding =
            site.is_tail() && !effect.only_informs() && !is_about_variadics(effect) && self.hide_locals(depth);
        let result = self.effect_result(site, callee, effect, args)?;
        if is_hiding {
            self.memory.end_tail_call(depth);
        }
        if result == Value::VOID && site.result() != Type::VOID {
            return Err(self.mistyped_intrinsic());
        }
        Ok(result)
    }

    fn effect_result(
        &mut self,
        site: CallSite<'m>,
        callee: Routine,
        effect: Effect,
        args: &[Value],
    ) -> Result<Value, Stop> {
        let width = self.width_of_pointer(site.result());
        let pointer_result = |pointer: Pointer| Ok(pointer.to_scalar(width).into());
        match effect {
            Effect::MemCopy(form) | Effect::MemMove(form) | Effect::MemSet(form) => {
                self.bulk_memory(site, effect, form, args)?
            }
            Effect::MemSetPattern => self.set_pattern(site, args)?,
            Effect::Masked(masked) => return self.masked(site, callee, masked, args),
            Effect::VectorAccess(op) => return self.vector_access(site, op, args),
            Effect::Environment(op) => return self.run_environment_op(op, args),
            Effect::SpeculativeLoad => return self.speculative_load(site, args),
            Effect::LoadRelative => return pointer_result(self.load_relative(args)?),

            Effect::LifetimeStart => self.mark_lifetime(args, Life::Live),
            Effect::LifetimeEnd => self.mark_lifetime(args, Life::Dormant),
            Effect::InvariantStart => {
                if let Some(pointer) = marked(&args[1]) {
                    self.memory.start_invariant(pointer, args[0].scalar().bits.low_u64(), self.point());
                }
                return pointer_result(Pointer::NULL);
            }
            Effect::InvariantEnd => {
                if let Some(pointer) = marked(&args[2]) {
                    self.memory.end_invariant(pointer, args[1].scalar().bits.low_u64());
                }
            }
            Effect::ScopeDeclaration => {
                if let Some(scope) = self.running_outline().annotations.declared_scope(site.inst) {
                    self.declare_alias_scope(scope);
                }
            }
            Effect::Assume => self.assume(site, args[0].scalar())?,

            Effect::VaStart => self.address(&args[0]).and_then(|list| self.va_start(list))?,
            Effect::VaEnd => self.address(&args[0]).and_then(|list| self.va_end(list))?,
            Effect::VaCopy => {
                let (list, source) = (self.address(&args[0])?, self.address(&args[1])?);
                self.va_copy(list, source)?;
            }
            Effect::StackSave => return pointer_result(Pointer::from_address(1 + self.addressed_locals())),
            Effect::StackRestore => self.restore_stack(&args[0])?,
            Effect::FrameAddress => return pointer_result(self.frame_address(args[0].scalar().bits.low_u64())?),
            Effect::ReturnAddress => return pointer_result(self.return_address(args[0].scalar().bits.low_u64())?),
            Effect::AddressOfReturnAddress => return pointer_result(self.address_of_return_address()?),

            Effect::ThreadLocalAddress => return Ok(args[0].clone()),
            Effect::TypeId => return Ok(Scalar::int(32, self.type_id(args[0].scalar().bits.low_u64()) as u64).into()),
            Effect::CycleCounter => return Ok(Scalar::int(64, self.clock()).into()),
            Effect::Spin => self.scheduler.switch_offered = true,
            Effect::Trap | Effect::DebugTrap => {
                self.judge_sanitizer_trap(site, args)?;
                let trap = Fault::Trap { is_breakpoint: effect == Effect::DebugTrap };
                return Err(self.end(Outcome::Abort(self.finding(trap, Vec::new()))));
            }
            Effect::SideEffect | Effect::Fence | Effect::Nothing => {}
            // The statepoints that llvet models have been lowered.
            Effect::Gc(_) => return Err(self.unknown_callee(callee)),
            Effect::SetJmp | Effect::LongJmp => unreachable!("`call` runs these, since they move control"),
        }
        Ok(Value::VOID)
    }

    /// Starts an alias scope in the newest frame, and ends its previous run.
    pub(super) fn declare_alias_scope(&mut self, scope: u32) {
        let log = self.alias_log_at(self.thread.depth());
        self.memory.declare_alias_scope(log, scope);
    }

    fn length(&mut self, value: &Value) -> Result<u64, Stop> {
        self.require_defined(Rule::UndefinedOperand, "the length", value.scalar())?;
        Ok(value.scalar().bits.low_u128().try_into().unwrap_or(u64::MAX))
    }

    /// `llvm.memcpy`, `llvm.memmove` and `llvm.memset`. With a length of zero, the pointers may be anything.
    fn bulk_memory(&mut self, site: CallSite<'m>, effect: Effect, form: BulkForm, args: &[Value]) -> Result<(), Stop> {
        let length = self.length(&args[2])?;
        if length == 0 {
            return Ok(());
        }
        let style = if form == BulkForm::ElementAtomic {
            let element = args[3].scalar().bits.low_u64();
            if !length.is_multiple_of(element) {
                let why = format_args!("the length {length} is no multiple of the element size {element}");
                self.undefined(Rule::ElementSize, why)?;
            }
            Style::Atomic(Atomic { kind: AtomicKind::Store, ordering: AtomicOrdering::Unordered })
        } else if form.is_volatile(self.module, site.call) {
            Style::Volatile
        } else {
            Style::Bulk
        };

        let to = self.address(&args[0])?;
        if let Effect::MemSet(_) = effect {
            let mut byte = [Byte::UNWRITTEN];
            encode_scalar(args[1].scalar(), false, &mut byte);
            return self.fill_bytes(to, byte[0], length, style);
        }
        let from = self.address(&args[1])?;
        match effect {
            Effect::MemCopy(_) => self.copy_disjoint_bytes(to, from, length, style),
            _ => self.copy_bytes(to, from, length, style),
        }
    }

    fn set_pattern(&mut self, site: CallSite<'m>, args: &[Value]) -> Result<(), Stop> {
        let (ty, count) = (site.arg_type(self.module, 1), self.length(&args[2])?);
        let stride = self.sizes_of(ty)?.allocated;
        for index in 0..if stride == 0 { 0 } else { count } {
            let pointer = self.address(&args[0])?.offset(index.wrapping_mul(stride));
            self.store(TypedAccess::bulk(pointer, ty), args[1].clone())?;
        }
        Ok(())
    }

    /// The result points into another object than the table, so it has no provenance.
    fn load_relative(&mut self, args: &[Value]) -> Result<Pointer, Stop> {
        let (table, offset) = (self.address(&args[0])?, args[1].scalar());
        self.require_defined(Rule::UndefinedAddress, "the offset", offset)?;
        let entry = self.load_scalar(table.offset(sign_extended(offset)), Kind::Int(32), Style::Plain)?;
        self.require_defined(Rule::UndefinedAddress, "the table's entry", &entry)?;
        Ok(Pointer::from_address(table.offset(sign_extended(&entry)).address))
    }

    fn mark_lifetime(&mut self, args: &[Value], life: Life) {
        if let Some(pointer) = args.last().and_then(marked).filter(|_| self.options.checks.has(Rule::Lifetime)) {
            self.memory.set_lifetime(pointer, life, self.point());
        }
    }

    /// How many allocas that take addresses the newest frame has. `llvm.stacksave` gives that, plus one.
    fn addressed_locals(&self) -> u64 {
        let own = self.memory.stack().locals_at(self.thread.depth());
        own.filter(|local| self.memory.objects()[local.slot].kind == ObjectKind::Stack).count() as u64
    }

    fn restore_stack(&mut self, saved: &Value) -> Result<(), Stop> {
        let saved = self.address(saved)?;
        let Some(kept) = saved.address.checked_sub(1).filter(|_| saved.provenance.is_none()) else {
            return Err(self.unsupported(format_args!("restoring a pointer that no `llvm.stacksave` gave")));
        };
        // Allocas that take no address come before any call, so those made since the save are the newest.
        let doomed = self.addressed_locals().saturating_sub(kept) as usize;
        self.memory.release_locals_after(self.memory.stack().locals().len() - doomed, self.point());
        Ok(())
    }
}

/// These work on the caller's own arguments, whatever their call says.
fn is_about_variadics(effect: Effect) -> bool {
    matches!(effect, Effect::VaStart | Effect::VaCopy | Effect::VaEnd)
}
