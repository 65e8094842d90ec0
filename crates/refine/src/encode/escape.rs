//! Following where pointers get to: which locals the outside can reach, and what a pointer made from an integer can.

use llvet_ir::MemoryEffects;

use super::Encoder;
use super::memory::Byte;
use super::objects::{Leaf, WILD, by_leaf, is_object, locals_in};
use super::scope::GuardedAccess;
use super::value::{Choose, MARKS, Provenance, Scalar};
use crate::Side;
use crate::term::Term;

/// What some pointers may be based on.
pub struct Held {
    /// Each local with the condition.
    pub locals: Vec<(usize, Term)>,
    pub marks: Term,
}

impl Encoder<'_, '_> {
    /// The pointers that `object` may hold. Only for a local is that known.
    pub(super) fn held_by(&self, object: Term) -> Held {
        let mut held = Held { locals: Vec::new(), marks: Term::zero(MARKS) };
        for holder in locals_in(object).into_iter().map(|(index, _)| &self.world.locals[index]) {
            held.locals.extend(holder.holds.iter().map(|(&index, &condition)| (index, condition)));
            held.marks |= holder.held_marks;
        }
        held
    }

    /// Notes that pointers are written to the `length` bytes at `at`.
    pub(super) fn put_pointers(&mut self, at: Scalar, length: Term, Held { locals, marks }: Held) {
        let (object, marks) = (at.object(), Scalar::plain(marks).pinned().bits);
        for (holder, _) in locals_in(object) {
            self.world.locals[holder].held_marks |= marks;
        }
        self.check_stored_marks(object, marks);
        for (index, condition) in locals {
            let condition = self.here(condition);
            for (holder, is_there) in locals_in(object) {
                *self.world.locals[holder].holds.entry(index).or_insert(Term::truth(false)) |= condition & is_there;
            }
            let guard = condition & self.is_shared(object);
            self.escape(index, guard);
            if self.side == Side::Source && !guard.is_never() {
                self.escaping_stores.push(GuardedAccess { guard, pointer: at, length, writes: true });
            }
        }
    }

    /// A local stays escaped for good, although the pointer that it escaped by may be overwritten before anything looks.
    pub(super) fn doubt_overwritten_escapes(&mut self, write: GuardedAccess) {
        let overwrites = self.escaping_stores.iter().map(|store| store.touches(write.pointer, write.length));
        self.world.doubt(write.guard & Term::any(overwrites), "whether a pointer that was overwritten has escaped");
    }

    /// Whether the outside can reach `object` now.
    pub(super) fn is_shared(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Local(index) => self.world.locals[index].escaped,
            _ => Term::truth(true),
        })
    }

    /// Lets the outside reach a local from now on, if `condition` holds.
    pub(super) fn escape(&mut self, index: usize, condition: Term) {
        if !condition.is_never() {
            self.world.locals[index].escaped |= condition;
            self.show(index, condition);
        }
    }

    /// Lets the outside look into a local, and so reach whatever that points to.
    pub(super) fn show(&mut self, index: usize, condition: Term) {
        self.world.publish(index);
        self.world.locals[index].is_shown = true;
        self.check_shown_marks(self.world.locals[index].held_marks, condition);
        let held = std::mem::take(&mut self.world.locals[index].holds);
        for (&inner, &is_held) in &held {
            if self.world.history.is_spent() {
                break;
            }
            // The pointer may have been overwritten since.
            self.world.doubt(condition & is_held, "which local objects can be reached through others");
            self.escape(inner, condition & is_held);
        }
        self.world.locals[index].holds = held;
    }

    /// Notes that a copy of a pointer may get to the outside, if `condition` holds.
    pub(super) fn leak(&mut self, pointer: Provenance, condition: Term) {
        let marks = Scalar::plain(pointer.marks).pinned().bits;
        if !marks.is_never() {
            self.leaked_marks |= self.here(condition).ite(marks, Term::zero(MARKS));
        }
    }

    /// Turns a pointer into an integer, if `condition` holds. That lets outside code reach the object.
    pub(super) fn expose(&mut self, pointer: Provenance, condition: Term) {
        self.leak(pointer, condition);
        for (index, is_local) in locals_in(pointer.object) {
            let (condition, was_shown) = (self.here(condition & is_local), self.world.locals[index].is_shown);
            self.escape(index, condition);
            self.world.locals[index].is_shown = was_shown;
            self.world.locals[index].is_exposed |= !condition.is_never();
        }
    }

    /// Notes that `bytes` of `object` are read as something other than a pointer, if `condition` holds. That exposes
    /// what they point to. Only the locals that `object` holds can be news to the outside.
    pub(super) fn expose_bytes(&mut self, object: Term, bytes: &[Byte], condition: Term) {
        let is_holder = !self.held_by(object).locals.is_empty();
        let mut pointers: Vec<_> = bytes.iter().map(|byte| (byte.provenance, byte.is_pointer & condition)).collect();
        pointers.dedup();
        for (pointer, condition) in pointers.into_iter().filter(|(_, condition)| !condition.is_never()) {
            self.see_address_if(pointer, true, condition);
            if is_holder {
                self.expose(pointer, condition);
            }
        }
    }

    /// For a pointer that was made from an integer, the pointer into the object whose address went into that integer,
    /// if the `length` bytes lie in it. Any other pointer stays as it is.
    pub(super) fn resolve(&mut self, pointer: Scalar, length: Term) -> Scalar {
        let is_wild = is_object(pointer.object(), WILD);
        if is_wild.is_never() || self.behaviour.cast_pointers.is_empty() {
            return pointer;
        }
        let (parts, mut resolved) = (Term::within([pointer.bits]), pointer);
        for (is_cast, Provenance { object, .. }) in self.behaviour.cast_pointers.clone() {
            let base = self.world.base(object);
            if base.is_constant() || parts.binary_search(&base).is_err() {
                continue;
            }
            let inside = Scalar::pointer(object, pointer.bits - base);
            let fits = self.world.is_in_bounds(inside, length) & self.world.is_alive(self.state.memory, object);
            resolved = Scalar::choose(is_wild & is_cast & fits, &inside, &resolved);
        }
        // Which promises an access through such a pointer is bound by is not settled.
        let has_promises =
            Term::any(self.behaviour.cast_pointers.iter().map(|(is_cast, it)| *is_cast & !it.marks.is_zero()));
        let is_limited = self.scopes.iter().any(|scope| scope.call_contract.function.memory != MemoryEffects::ANY);
        Scalar::choose(has_promises | Term::truth(is_limited), &pointer, &resolved)
    }
}
