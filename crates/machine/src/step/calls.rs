//! Calls: finding the callee, and checking what is passed to it (LangRef, "'call' Instruction").

use std::rc::Rc;

use llvet_ir::{ConstantKind, GlobalKind, Symbol, Type};
use llvet_memory::{ObjectKind, Point, Pointer, Routine};
use llvet_report::{CallProblem, Fault, Note};
use llvet_semantics::decoded::Effect;
use llvet_semantics::decoded::section_of;
use llvet_semantics::{Context, Rule, Stop, Value, call_intrinsic};
use smallvec::SmallVec;

use crate::program::{CallSite, Callee, Crossing};
use crate::state::{Engine, Flow, Machine};

pub(super) type Arguments = SmallVec<[Value; 4]>;

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn call(&mut self, site: CallSite<'m>) -> Result<Flow, Stop> {
        let module = self.module;
        let routine = match site.call.callee.as_constant().map(|callee| &module[callee].kind) {
            Some(ConstantKind::InlineAsm(assembly)) => return self.inline_assembly(site, assembly),
            Some(&ConstantKind::Global(global))
                if module.function(global).is_some() && self.placed_global(global) != Some(Pointer::NULL) =>
            {
                global.into()
            }
            _ => {
                let callee = self.defined_operand(site.call.callee, Rule::UndefinedAddress, "the callee")?;
                self.routine_at(Pointer::of(&callee))?
            }
        };
        let callee = self.program.callee(routine);
        if matches!(callee, Callee::Effect(Effect::Nothing | Effect::SideEffect | Effect::Fence)) {
            return Ok(Flow::Next);
        }
        let mut args = Arguments::new();
        for &arg in &site.call.args {
            args.push(self.operand(arg)?);
        }
        let crossing = match callee {
            Callee::Unknown => return Err(self.unknown_callee(routine)),
            Callee::Defined => self.check_signature(site, routine, &args)?,
            _ => None,
        };
        if callee.has_frame() && !self.running_outline().annotations.allows_callee(site.inst, routine.global()) {
            self.breach(Fault::Call(self.program.name_of(routine), CallProblem::NotListed), Vec::new())?;
        }
        if let Some(Crossing::Agrees { arguments: Some(transfer), .. }) = crossing.as_deref() {
            return self.enter_across(site, routine, transfer, args);
        }
        self.hold_arguments(Some(site), routine, &mut args)?;

        let mut result = match callee {
            Callee::Host(function) => return self.enter_host(Some(site), routine, function, args),
            Callee::Pure(pure) => call_intrinsic(self, module, site.function, &site.function[site.inst], pure, &args)?,
            Callee::Effect(Effect::SetJmp) => self.builtin_setjmp(&args[0])?,
            Callee::Effect(Effect::LongJmp) => return self.builtin_longjmp(&args[0]),
            Callee::Effect(effect) => self.run_effect(site, routine, effect, &args)?,
            Callee::Hook(hook) => self.run_hook(hook, &args)?,
            Callee::Defined | Callee::Unknown => return self.enter(Some(site), routine, args),
        };
        if site.result() != Type::VOID {
            self.hold_to_language(site.function, site.inst, &args, &mut result)?;
            self.hold_result(site, routine, &mut result)?;
        }
        self.finish(site.inst, site.result(), result);
        Ok(self.next_or_switch())
    }

    /// The function that a call of a defined pointer reaches.
    pub(super) fn routine_at(&mut self, pointer: Pointer) -> Result<Routine, Stop> {
        let mut routine = self.routine_or_ifunc_at(pointer)?;
        // A resolver may give another ifunc. Any longer chain than this is a circle.
        for _ in 0..self.image.ifunc_targets.len() {
            let Some(&target) = self.image.ifunc_targets.get(&routine.global()) else { break };
            routine = self.routine_or_ifunc_at(target)?;
        }
        Ok(routine)
    }

    fn routine_or_ifunc_at(&mut self, pointer: Pointer) -> Result<Routine, Stop> {
        let is_code = |&routine: &Routine| match routine.index() < self.program.global_count() {
            true => matches!(self.module[routine.global()].kind, GlobalKind::Function(_) | GlobalKind::IFunc { .. }),
            false => routine.index() < self.program.callees.len(),
        };
        self.image.routine_at(pointer.address).filter(is_code).ok_or_else(|| {
            let (place, remarks) = self.describe_pointer(pointer);
            if self.may_be_machine_code(pointer) {
                return self.unsupported(format_args!("call of machine code that a variable holds"));
            }
            self.end_at_ub(Fault::InvalidCallee(place), remarks)
        })
    }

    /// Whether a pointer is to a variable that nothing defines, or that lies among the code, or to a mapping.
    fn may_be_machine_code(&mut self, pointer: Pointer) -> bool {
        let Some(slot) = self.memory.object_of(pointer) else { return false };
        let (module, object) = (self.module, &self.memory.objects()[slot]);
        let is_text = |name: Symbol| module[name].starts_with(b".text") || module[name].starts_with(b"__TEXT,__text");
        match object.kind {
            ObjectKind::Global if object.made.point != Point::NONE => {
                section_of(module, object.made.point.routine.global()).is_some_and(is_text)
            }
            kind => matches!(kind, ObjectKind::Unknown | ObjectKind::Heap(llvet_memory::Family::Mapping)),
        }
    }

    pub(super) fn unknown_callee(&mut self, routine: Routine) -> Stop {
        let name = self.program.name_of(routine);
        if let Some(reason) = self.image.refusals.get(&routine.global()).cloned() {
            return self.unsupported(format_args!("call of {name}, {reason}"));
        }
        match self.program.declaration(routine) {
            None => self.unsupported(format_args!("call of the ifunc {name} before it is resolved to a function")),
            Some(_) if self.module.is_intrinsic(routine.global()) => {
                self.unsupported(format_args!("call of the intrinsic {name}, which llvet does not model"))
            }
            Some(_) => {
                self.unsupported(format_args!("call of {name}, which no input defines and llvet does not provide"))
            }
        }
    }

    /// Gives the call's crossing, if it has one.
    fn check_signature(
        &mut self,
        site: CallSite<'m>,
        routine: Routine,
        args: &[Value],
    ) -> Result<Option<Rc<Crossing>>, Stop> {
        let callee = self.program.function(routine);
        let describe = |machine: &Self, problem| {
            let remarks = vec![machine.header_remark(routine, Note::CalleeDefined)];
            (Fault::Call(machine.program.name_of(routine), problem), remarks)
        };
        let crossing = self.crossing(site, routine);
        let mismatch = match crossing.as_deref() {
            None | Some(Crossing::NotByCAbi) => self.program.type_mismatch(site, callee),
            Some(Crossing::Agrees { arguments: Some(_), .. }) => return Ok(crossing),
            Some(Crossing::Agrees { arguments: None, .. }) => None,
            Some(Crossing::Disagrees(problem)) => Some(problem.clone()),
            Some(Crossing::UnknownAbi) => {
                let name = self.program.name_of(routine);
                return Err(self.unsupported(format_args!(
                    "call of {name}, whose front end spells a structure otherwise, under the C ABI of this target"
                )));
            }
        };
        if let Some((fault, remarks)) = mismatch.map(|it| describe(self, it)) {
            return Err(self.end_at_ub(fault, remarks));
        }
        if let Some((fault, remarks)) = self.program.convention_mismatch(site, callee).map(|it| describe(self, it)) {
            self.breach(fault, remarks)?;
        }
        for (index, (arg, param)) in args.iter().zip(&callee.params).enumerate() {
            self.expose_if_retyped(arg, site.arg_type(self.module, index), param.ty);
        }
        Ok(crossing)
    }

    /// A pointer that arrives as an integer is exposed, as it would be by a store and a load.
    pub(super) fn expose_if_retyped(&mut self, value: &Value, from: Type, to: Type) {
        if from != to {
            value.for_each_scalar(&mut |scalar| self.memory.expose(scalar.provenance()));
        }
    }
}
