//! Whether an access is allowed (LangRef, "Pointer Aliasing Rules", "Object Lifetime" and the `load` instruction).

use llvet_report::{Action, Mode, NotDereferenceable, Place, Problem};
use llvet_semantics::{Provenance, Rule};

use super::{Backend, Memory};
use crate::model::{Access, Actor, Breach, Consequence, Key, Pointer, Slot, Style};
use crate::objects::{Life, ObjectKind};
use crate::storage::Location;

/// Addresses below this count as null plus an offset.
const NULL_PAGE: u64 = 4096;

/// An access has bytes to go to.
#[derive(Debug)]
pub struct Grant {
    /// The first of them.
    pub location: Location,
    /// What is wrong with it all the same, in the order in which to report it.
    pub breaches: Vec<Breach>,
}

impl<B: Backend> Memory<B> {
    /// The full check of an access. `Err` means that it has no bytes to go to.
    ///
    /// The access counts as made from here on: promises and the check of races have recorded it.
    pub fn access(&mut self, actor: &mut dyn Actor, access: &Access) -> Result<Grant, Box<Breach>> {
        let slot = self.object_of(access.pointer).ok_or_else(|| self.access_to_nothing(actor, access))?;
        self.check_object(access, slot)?;
        if !self.objects[slot].open_to.allows(access.mode) {
            self.check_pages(access, slot)?;
        }

        let mut breaches = Vec::new();
        self.check_collected(access, slot, &mut breaches);
        breaches.extend(misalignment(access, slot));
        let races = self.check_race(actor, access, slot);
        self.check_promises(actor, access, slot, !races.is_empty(), &mut breaches);
        breaches.extend(races);
        Ok(Grant { location: self.objects.location(slot, access.pointer.address), breaches })
    }

    /// The object must be live, must hold all the bytes, and must be writable if they are written.
    fn check_object(&self, access: &Access, slot: Slot) -> Result<(), Box<Breach>> {
        use Consequence::{MayBeSpeculated, Poison, Undefined, Unmodelled};
        let object = &self.objects[slot];
        let is_inside = object.holds(access.pointer.address, access.length);
        let (problem, consequence) = match (object.kind, object.life, access.mode) {
            (_, Life::Released, _) if self.checks.has(Rule::StalePointer) && self.is_stale(access.pointer.key()) => {
                (Problem::Stale, Undefined)
            }
            (ObjectKind::Unknown, ..) => (Problem::NotProvided, Unmodelled),
            (ObjectKind::Code, _, Mode::Read) => (Problem::Code, Unmodelled),
            (ObjectKind::Code, _, Mode::Write) => (Problem::Code, Undefined),
            (ObjectKind::Heap(_), Life::Released, Mode::Read) if is_inside => (Problem::Freed, MayBeSpeculated),
            (ObjectKind::Heap(_), Life::Released, _) => (Problem::Freed, Undefined),
            (ObjectKind::Global, Life::Released, _) => (Problem::ThreadEnded, Undefined),
            (_, Life::Released, _) => (Problem::Released, Undefined),
            _ if !is_inside => (Problem::OutOfBounds, Undefined),
            (_, Life::Dormant, Mode::Read) => (Problem::OutsideLifetime, Poison(access.addresses())),
            (_, Life::Dormant, Mode::Write) => (Problem::OutsideLifetime, Undefined),
            (_, Life::Live, Mode::Write) if !object.writable => (Problem::Constant, Undefined),
            (_, Life::Live, _) => return Ok(()),
        };
        Err(Box::new(Breach::of(access, slot, problem).with(consequence)))
    }

    /// Why a pointer reaches no object.
    #[cold]
    fn access_to_nothing(&self, actor: &dyn Actor, access: &Access) -> Box<Breach> {
        let Pointer { address, provenance } = access.pointer;
        let breach = |problem| Breach::new(access.action(), access.pointer, None, problem);
        let is_volatile = access.style == Style::Volatile;
        Box::new(match (provenance, provenance.map_or_else(|| self.objects.any_at(address), |_| None)) {
            (Some(Provenance::NOTHING), _) => breach(Problem::BasedOnNothing),
            // A slot is reused only for the same kind of object.
            (Some(provenance), _) if self.objects[Key::from(provenance).slot()].kind.is_local() => {
                breach(Problem::ReleasedLongAgo)
            }
            (Some(_), _) => breach(Problem::FreedLongAgo),
            (None, Some(slot)) => return self.access_to_unexposed(access, slot),
            (None, None) if is_volatile && address >= NULL_PAGE || actor.null_may_be_valid() => {
                breach(Problem::DeviceMemory).with(Consequence::Unmodelled)
            }
            (None, None) if is_volatile => breach(Problem::VolatileNull).with(Consequence::Unmodelled),
            (None, None) if address < NULL_PAGE => breach(Problem::Null),
            (None, None) => breach(Problem::NoObject),
        })
    }

    /// A pointer without provenance has the address of an object that is not exposed, or not any more.
    fn access_to_unexposed(&self, access: &Access, slot: Slot) -> Box<Breach> {
        let object = &self.objects[slot];
        if object.kind.is_collected() && self.checks.has(Rule::StalePointer) {
            return Box::new(Breach::of(access, slot, Problem::StaleInteger));
        }
        let released = self.check_object(access, slot).err().filter(|_| object.life == Life::Released);
        released.unwrap_or_else(|| Box::new(Breach::of(access, slot, Problem::NotExposed)))
    }

    /// The object that a pointer reaches, live or not. Without provenance that is the exposed one at its address.
    #[inline]
    pub fn object_of(&mut self, pointer: Pointer) -> Option<Slot> {
        self.objects.object_of(pointer)
    }

    /// Lets pointers without provenance reach a pointer's object.
    #[inline]
    pub fn expose(&mut self, provenance: Option<Provenance>) {
        self.objects.expose(provenance.into());
    }

    /// Whether `length` bytes at `pointer` could be accessed in this way, were no promise in force. `place` names a
    /// place in an object. Nothing is known of an external variable, so it passes.
    pub fn check_dereferenceable(
        &mut self,
        pointer: Pointer,
        length: u64,
        mode: Mode,
    ) -> Result<(), fn(Place) -> NotDereferenceable> {
        let Some(slot) = self.object_of(pointer) else {
            return Err(if pointer.is_null() {
                |_| NotDereferenceable::Null
            } else {
                |_| NotDereferenceable::NoObject
            });
        };
        let object = &self.objects[slot];
        match object.life {
            _ if object.kind == ObjectKind::Unknown => Ok(()),
            Life::Released => Err(NotDereferenceable::Released),
            _ if !object.holds(pointer.address, length) => Err(NotDereferenceable::TooShort),
            _ if self.objects.lacks_pages(slot, pointer.address, length) => Err(NotDereferenceable::Released),
            _ if mode == Mode::Write && !object.writable => Err(NotDereferenceable::NotWritable),
            _ => Ok(()),
        }
    }

    /// The ranges of `memcpy` must be equal or disjoint. Ranges in different objects are left to the bounds check.
    #[inline]
    pub fn check_overlap(&mut self, to: Pointer, from: Pointer, length: u64) -> Option<Breach> {
        let distance = to.address.abs_diff(from.address);
        if distance == 0 || distance >= length {
            return None;
        }
        let slot = self.object_of(to).filter(|&slot| Some(slot) == self.object_of(from))?;
        Some(Breach::new(Action::Copy(length), to, Some(slot), Problem::Overlap(length - distance)))
    }
}

/// Alignment is judged on the actual address.
fn misalignment(access: &Access, slot: Slot) -> Option<Breach> {
    let address = access.pointer.address;
    let problem = || Problem::Misaligned { claimed: access.align, actual: 1 << address.trailing_zeros() };
    (!address.is_multiple_of(access.align)).then(|| Breach::of(access, slot, problem()))
}
