//! What each instruction does to the machine. What touches no state is in `llvet_semantics`.

mod assembly;
mod assume;
mod call_addresses;
mod call_promises;
mod calls;
mod contracts;
mod control;
mod cpuid;
mod crossing;
mod float_environment;
mod frames;
mod host_calls;
mod interruption;
mod intrinsics;
mod language;
mod masked;
mod memory;
mod nosync;
mod returns;
mod sanitizer;
mod speculative;
mod statepoints;
mod system_call;
mod threads;
mod unwind;
mod variadic;
mod vector_access;

pub use threads::LONGEST_QUANTUM;
pub use variadic::{VariadicPlace, VariadicPlan};

use llvet_ir::{CastOp, Function, Inst, InstKind, Type};
use llvet_memory::Pointer;
use llvet_report::Problem;
use llvet_semantics::{Context, Rule, Scalar, Stop, Value, evaluate};
use smallvec::SmallVec;

use crate::program::{CallSite, Operand};
use crate::state::{Engine, Flow, Machine};

impl<'m, E: Engine> Machine<'m, E> {
    /// Runs an instruction of the newest frame, whose position is set.
    pub fn execute(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        if self.program.has_long_values {
            self.heartbeat()?;
        }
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
                return Err(self.end_at_stated_ub(Rule::Unreachable, format_args!("`unreachable` was reached")));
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
            InstKind::Load { .. } | InstKind::Store { .. } | InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. } => {
                return self.access_memory(function, inst);
            }
            InstKind::Fence { atomic } => self.fence(*atomic)?,
            InstKind::VaArg { list } => self.va_arg(*list, data.ty)?,
            InstKind::Phi { .. } => unreachable!("phis run on the edge into their block"),
            _ => self.compute(function, inst)?,
        };
        Ok(self.finish(inst, data.ty, value))
    }

    /// The result of an instruction that depends only on its operands.
    pub fn compute(&mut self, function: &'m Function, inst: Inst) -> Result<Value, Stop> {
        let (module, data) = (self.module, &function[inst]);
        let mut operands = SmallVec::<[Value; 3]>::new();
        for operand in data.kind.operands() {
            operands.push(self.operand(operand)?);
        }
        let mut value = evaluate(self, module, function, inst, &operands)?;
        self.hold_to_language(function, inst, &operands, &mut value)?;
        if let InstKind::Cast { op: CastOp::IntToPtr, .. } = data.kind {
            self.hold_to_metadata(inst, data.ty, &mut value)?;
            if self.rare_claim(inst, |claims| claims.nofree) == Some(true) {
                self.forbid_freeing(&value, Problem::NoFreeObject);
            }
        }
        Ok(value)
    }

    /// Makes it a `problem` ever to free what `value` points to, as the running instruction promises.
    fn forbid_freeing(&mut self, value: &Value, problem: Problem) {
        let point = self.point();
        value.for_each_scalar(&mut |scalar| {
            if scalar.origin().is_none() {
                self.memory.forbid_freeing(Pointer::of(scalar), point, problem.clone());
            }
        });
    }

    /// The value of an operand in the newest frame.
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

    /// A value that is about to be used as an address.
    #[inline]
    fn address(&mut self, value: &Value) -> Result<Pointer, Stop> {
        // The access itself then says that it is to null.
        if value.scalar().origin().is_some() && !self.is_member_of_null(value.scalar()) {
            self.require_defined(Rule::UndefinedAddress, "the address", value.scalar())?;
        }
        Ok(Pointer::of(value.scalar()))
    }

    #[inline]
    fn address_operand(&mut self, operand: Operand) -> Result<Pointer, Stop> {
        let value = self.operand(operand)?;
        self.address(&value)
    }

    /// Assigns the running instruction its result.
    #[inline]
    fn finish(&mut self, inst: Inst, ty: Type, value: Value) -> Flow {
        if ty != Type::VOID {
            E::set(self, inst.into(), value);
        }
        Flow::Next
    }

    /// The width of a pointer type.
    fn width_of_pointer(&self, ty: Type) -> u32 {
        let space = self.module.types.address_space(ty);
        space.map_or(self.pointer_width(), |space| self.module.data_layout().pointer(space).bits)
    }
}
