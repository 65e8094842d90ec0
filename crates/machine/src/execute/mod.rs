//! What each instruction does to the machine. Both engines run this; what touches no state is in `llvet_semantics`.

mod assembly;
mod assume;
mod builtins;
mod call_rules;
mod callee;
mod calls;
mod control;
mod cpuid;
mod host_calls;
mod masked;
mod memory;
mod returns;
mod signature;
mod unwind;
mod variadic;

pub(crate) use callee::{Builtin, Callee};
pub(crate) use calls::{CallPromises, CallSite};
pub(crate) use host_calls::{HostPromises, HostTerms, PendingCall, kind_of};
use llvet_ir::{CastOp, Function, Inst, InstKind, Type};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value, evaluate};
pub(crate) use signature::same_representation;
use smallvec::SmallVec;
pub(crate) use variadic::VariadicArguments;

use crate::analysis::Operand;
use crate::machine::{Engine, Machine};
pub(crate) use crate::promise::Departure;
use crate::promise::Role;
use crate::{HostFunction, Pointer};

/// Why an engine hands control to the driver.
#[derive(Debug)]
pub(crate) enum Event {
    /// The newest frame is this host function's, and its arguments are in `Machine::host_call`.
    HostCall(HostFunction),
    /// A function returned to the host.
    Returned(Box<Value>),
    /// The exception is leaving the newest frame.
    Unwinding(Pointer),
    /// A limit, a heartbeat or another thread may be due.
    Pause,
}

/// What follows an instruction.
#[derive(Debug)]
pub(crate) enum Flow {
    Next,
    /// The newest frame's `pc` says, and the frame may be another.
    Moved,
    Event(Event),
}

impl<'m, E: Engine> Machine<'m, E> {
    #[inline]
    pub fn operand(&mut self, operand: Operand) -> Result<Value, Stop> {
        match operand {
            Operand::Constant(constant) => self.constant(constant),
            Operand::Metadata(_) => Ok(Value::VOID),
            Operand::Inst(_) | Operand::Param(_) => E::get(self, operand),
        }
    }

    /// A scalar operand that it is UB to leave poison or undef.
    #[inline]
    fn defined_operand(&mut self, operand: Operand, rule: Rule, role: &str) -> Result<Scalar, Stop> {
        let Value::Scalar(scalar) = self.operand(operand)? else { unreachable!("verified IR has a scalar here") };
        self.require_defined(rule, role, &scalar).map(|()| scalar)
    }

    #[inline]
    fn address_operand(&mut self, operand: Operand) -> Result<Pointer, Stop> {
        self.defined_operand(operand, Rule::UndefinedAddress, "the address").map(|scalar| Pointer::of(&scalar))
    }

    /// Runs an instruction of the newest frame, whose position is set.
    pub fn execute(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        let data = &function[inst];
        let value = match &data.kind {
            InstKind::Ret { value } => return self.ret(function, *value),
            InstKind::Br { target } => return self.jump(*target),
            InstKind::CondBr { condition, if_true, if_false } => return self.branch(*condition, *if_true, *if_false),
            InstKind::Switch { value, default, cases } => return self.switch(*value, *default, cases),
            InstKind::IndirectBr { address, targets } => return self.indirect_branch(*address, targets),
            InstKind::Call { call } | InstKind::Invoke { call, .. } | InstKind::CallBr { call, .. } => {
                return self.call(CallSite { function, inst, call });
            }
            InstKind::Resume { value } => return self.resume(*value),
            InstKind::Unreachable => {
                return Err(self.fatal(Rule::Unreachable, format_args!("`unreachable` was reached")));
            }
            InstKind::CatchSwitch { .. }
            | InstKind::CatchRet { .. }
            | InstKind::CleanupRet { .. }
            | InstKind::CatchPad { .. }
            | InstKind::CleanupPad { .. } => return Err(self.funclets_are_unsupported()),
            InstKind::LandingPad { .. } => self.landing_pad(data.ty)?,
            InstKind::Alloca { allocated, count, align, .. } => {
                self.alloca(inst, data.ty, *allocated, *count, *align)?
            }
            InstKind::Load { .. }
            | InstKind::Store { .. }
            | InstKind::AtomicRmw { .. }
            | InstKind::CmpXchg { .. }
            | InstKind::Fence { .. } => {
                return self.access_memory(function, inst);
            }
            InstKind::VaArg { list } => self.va_arg(*list, data.ty)?,
            InstKind::Phi { .. } => unreachable!("phis run on the edge into their block"),
            kind => {
                let mut operands = SmallVec::<[Value; 3]>::new();
                for operand in kind.operands() {
                    operands.push(self.operand(operand)?);
                }
                let module = self.module;
                let mut value = evaluate(self, module, function, inst, &operands)?;
                if let InstKind::Cast { op: CastOp::IntToPtr, .. } = kind {
                    self.constrain_annotated(inst, data.ty, &mut value, Role::Converted)?;
                }
                value
            }
        };
        Ok(self.finish(inst, data.ty, value))
    }

    #[inline]
    fn finish(&mut self, inst: Inst, ty: Type, value: Value) -> Flow {
        if ty != Type::VOID {
            E::set(self, inst.into(), value);
        }
        Flow::Next
    }

    /// The width of a pointer type.
    fn width_of_pointer(&self, ty: Type) -> u32 {
        self.module
            .types
            .address_space(ty)
            .map_or(self.pointer_width, |space| self.module.data_layout().pointer(space).bits)
    }
}
