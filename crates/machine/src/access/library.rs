//! Holds a library function to what its declaration and its call promise.
//!
//! The host's pointers keep their object but are not followed further, so an access counts as going through the arguments
//! that point into its object. It is allowed if any one of them allows it. And since a function may have another pointer
//! into the same object, as `strtok` has, an argument is blamed only for an access that starts where it points.

use llvet_ir::AttributeKind;
use llvet_memory::{Breach, Consequence, Key, Life, Mode, Point, Pointer, Promise};
use llvet_report::{Action, Problem};
use llvet_semantics::{Stop, Value};

use crate::boundary::Kind;
use crate::program::LibraryContract;
use crate::state::{Engine, Machine, PointerArgument};

impl<E: Engine> Machine<'_, E> {
    /// Puts the library call whose arguments are ready under `contract`.
    #[inline]
    pub(crate) fn begin_library_contract(&mut self, contract: LibraryContract) {
        let call = &mut self.library_call;
        (call.contract, call.is_under_contract) = (contract, contract != LibraryContract::NONE);
        if !call.is_under_contract {
            return;
        }
        call.first_own = self.memory.objects().next_serial();
        call.pointers.clear();
        for (index, (arg, &kind)) in call.args.iter().zip(&call.kinds).enumerate() {
            if let (Value::Scalar(arg), Kind::Pointer) = (arg, kind)
                && let Some(provenance) = arg.provenance()
            {
                // An argument past the 63rd shares a bit that no mask has.
                let (slot, address) = (Key::from(provenance).slot(), arg.bits.low_u64());
                call.pointers.push(PointerArgument { slot, address, bit: 1 << index.min(63) });
            }
        }
    }

    /// The host function has returned, or steps aside.
    #[inline]
    pub(crate) fn end_library_contract(&mut self) {
        self.library_call.is_under_contract = false;
    }

    /// The newest frame's call, as a promise names it.
    pub(crate) fn promise_of_call(&self, argument: Option<u32>) -> Promise {
        self.promise_of_call_at(self.thread.depth(), argument)
    }

    /// The same for the frame at `depth`.
    pub(crate) fn promise_of_call_at(&self, depth: u32, argument: Option<u32>) -> Promise {
        let callers = &self.thread.frames[..depth as usize];
        let call = callers.iter().rfind(|frame| !frame.is_host()).map_or(Point::NONE, |frame| frame.point());
        Promise { call, callee: self.thread.frames[depth as usize].routine, argument }
    }

    /// What the running library function's contract has against an access or a free.
    #[inline(always)]
    pub(super) fn check_library_contract(&mut self, action: Action, pointer: Pointer) -> Option<Breach> {
        let call = &self.library_call;
        if !call.is_under_contract {
            return None;
        }
        let slot = pointer.provenance.map(|_| pointer.key().slot());
        let into_object = call.pointers.iter().filter(|arg| Some(arg.slot) == slot);
        let through = into_object.clone().fold(0, |bits, arg| bits | arg.bit);
        let starting_at =
            || into_object.filter(|arg| arg.address == pointer.address).fold(0, |bits, arg| bits | arg.bit);
        let (problem, argument) = objection(&call.contract, action, slot.map(|_| through), starting_at)?;
        self.library_breach(action, pointer, problem, argument)
    }

    #[cold]
    fn library_breach(
        &mut self,
        action: Action,
        pointer: Pointer,
        problem: Problem,
        argument: Option<u32>,
    ) -> Option<Breach> {
        let slot = self.memory.object_of(pointer)?;
        let object = &self.memory.objects()[slot];
        let length = if let Action::Access(_, length) = action { length } else { 0 };
        // What the object itself has against the access comes first.
        let is_accessible = object.life == Life::Live && object.holds(pointer.address, length);
        let is_covered = match (action, &problem) {
            (Action::Access(mode, _), Problem::ExcludedEffect) => {
                object.is_under_effects(self.library_call.first_own, mode)
            }
            _ => object.predates(self.library_call.first_own),
        };
        if !is_accessible || !is_covered {
            return None;
        }
        let consequence = match (action, &problem) {
            (Action::Access(Mode::Read, _), Problem::ExcludedEffect | Problem::NotYetWritten(_)) => {
                Consequence::Poison(pointer.address..pointer.address + length)
            }
            _ => Consequence::Undefined,
        };
        Some(
            Breach::new(action, pointer, Some(slot), problem).with(consequence).against(self.promise_of_call(argument)),
        )
    }

    /// Judges input, output or another effect outside the program's memory.
    pub(crate) fn input_output(&mut self) -> Result<(), Stop> {
        let by_contract = (self.library_call.is_under_contract
            && !self.library_call.contract.effects.allows_input_output())
        .then(|| {
            Breach::new(Action::InputOutput, Pointer::NULL, None, Problem::ExcludedEffect)
                .against(self.promise_of_call(None))
        });
        let breach = by_contract.or_else(|| self.memory.check_input_output());
        self.settle_all(breach)
    }
}

impl LibraryContract {
    /// Whether it has nothing against an action through the argument at `index`, even if no other points into that object.
    pub fn allows(&self, action: Action, index: usize) -> bool {
        objection(self, action, Some(1 << index), || 1 << index).is_none()
    }
}

/// What a contract has against an action, and the argument that it blames. `through` has the bits of the arguments that
/// point into the action's object, and is `None` for a pointer without provenance. `starting_at` gives those of them
/// that have its address.
#[inline(always)]
fn objection(
    contract: &LibraryContract,
    action: Action,
    through: Option<u64>,
    starting_at: impl FnOnce() -> u64,
) -> Option<(Problem, Option<u32>)> {
    let is_free = matches!(action, Action::Free(_));
    let mode = if let Action::Access(mode, _) = action { mode } else { Mode::Write };
    if is_free && contract.effects.nofree {
        return Some((Problem::NoFreeCall, None));
    }
    if !contract.effects.allows(mode, through.map(|arguments| arguments != 0)) {
        return Some((Problem::ExcludedEffect, None));
    }

    let through = through.filter(|&arguments| arguments != 0)?;
    let forbidding = contract.readnone
        | if mode == Mode::Write { contract.readonly } else { contract.writeonly }
        | if is_free { contract.nofree } else { 0 };
    if through & !forbidding != 0 {
        return None;
    }
    let index = Some(starting_at()).filter(|&arguments| arguments != 0)?.trailing_zeros();
    let has = |mask: u64| mask >> index & 1 != 0;
    let problem = match mode {
        _ if is_free && has(contract.nofree) => Problem::Forbidden(AttributeKind::NoFree),
        _ if has(contract.readnone) => Problem::Forbidden(AttributeKind::ReadNone),
        Mode::Write => Problem::Forbidden(AttributeKind::ReadOnly),
        Mode::Read => Problem::NotYetWritten(AttributeKind::WriteOnly),
    };
    Some((problem, Some(index)))
}
