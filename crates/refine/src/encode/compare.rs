//! When a value or a memory of the target's is one that the source's allows.

use super::World;
use super::memory::{Byte, Cell, MemoryVersion, Reach};
use super::objects::{NOWHERE, OBJECT, Storage, WILD, is_object, local_id, same_object};
use super::outside::{OutsideCall, OutsideCallee};
use super::value::Scalar;
use crate::Side;
use crate::term::{Role, Term};

/// A scalar as an observer sees it. A second look tells undef from a value that was chosen once.
#[derive(Clone, Copy)]
pub struct Seen {
    pub first: Scalar,
    pub second: Scalar,
}

impl Seen {
    pub fn by(side: Side, scalar: Scalar) -> Self {
        let [first, second] = if side == Side::Source { [Role::Picked; 2] } else { [Role::Free, Role::Late] };
        Self { first: scalar.look(first), second: scalar.look(second) }
    }
}

/// A byte that the observer picks: this offset in this outer object, or in any local that both sides show.
#[derive(Clone, Copy)]
pub struct Probe {
    pub object: Term,
    pub offset: Term,
}

/// The comparison of one byte.
pub struct ByteCheck {
    /// The source's object.
    pub object: Term,
    pub bytes: [Byte; 2],
    pub differs: Term,
    pub life_differs: Term,
}

impl World<'_> {
    pub fn probe(&self, role: Role) -> Probe {
        Probe {
            object: Term::variable(OBJECT - 1, role, None).resize(OBJECT),
            offset: Term::variable(self.width, role, None),
        }
    }

    /// Whether the source's scalar allows the target's. `guard` says when the question is asked.
    pub fn allows(&mut self, guard: Term, source: Seen, target: Seen) -> Term {
        self.mirror_scalars(source.first, target.first);
        self.mirror_scalars(source.second, target.second);
        let first = self.allows_once(guard, source.first, target.first);
        let needs_second = target.first != target.second && (self.source_commits || source.first.has(Role::Frozen));
        if needs_second { first & self.allows_once(guard, source.second, target.second) } else { first }
    }

    fn allows_once(&mut self, guard: Term, source: Scalar, target: Scalar) -> Term {
        let mut is_same = source.bits.equals(target.bits);
        if source.provenance.is_some() {
            let (a, b) = (source.object(), target.object());
            is_same &= same_object(self.shared_name(a), self.shared_name(b));
            if !is_same.is_always() {
                // A pointer that reaches nothing may be replaced by any with its address.
                let same_address = self.address(source).equals(self.address(target));
                let is_useless = is_object(a, NOWHERE).only_if(!self.null_is_valid)
                    | (is_object(a, WILD) & source.bits.is_zero()).only_if(!self.has_other_spaces);
                is_same |= is_useless & same_address;
                let fails = guard & !is_same & !source.poison & !target.poison;
                self.doubt(
                    fails & (is_object(a, WILD) | is_object(b, WILD)) & same_address,
                    "what a pointer made from an integer may reach",
                );
                self.doubt_identity(fails, a, b);
            }
        }
        source.poison | !target.poison & is_same
    }

    /// Two objects that are told apart may correspond after all.
    fn doubt_identity(&mut self, fails: Term, a: Term, b: Term) {
        let fails = fails & !same_object(self.shared_name(a), self.shared_name(b));
        let are_local = self.is_local(a, |_, _| true) & self.is_local(b, |_, _| true);
        self.doubt(fails & are_local, "which local objects of the two sides correspond");
        let is_replaceable = |object| self.is_global(object, |global| global.ids.contains(&None));
        let is_copy = self.is_global(b, |global| global.is_constant) & self.is_local(a, |_, _| true);
        let is_renamed = is_replaceable(a) | is_replaceable(b) | is_copy;
        self.doubt(fails & is_renamed, "a constant that stands in for another object");
    }

    fn allows_byte(&mut self, guard: Term, source: Byte, target: Byte) -> Term {
        if source == target {
            return Term::truth(true);
        }
        let pack = |byte: Byte, bits: Term| Scalar { bits, poison: byte.poison, provenance: Some(byte.provenance) };
        let (seen, other) =
            (Seen::by(Side::Source, pack(source, source.bits)), Seen::by(Side::Target, pack(target, target.loaded())));
        let mut once = |a: Scalar, b: Scalar| {
            self.mirror_scalars(a, b);
            let matters = !a.poison & !source.undef;
            let is_pointer = !source.is_data & !target.is_data & !matters.is_zero() & !is_object(a.object(), NOWHERE);
            let strays = is_pointer & !same_object(self.shared_name(a.object()), self.shared_name(b.object()));
            self.doubt_identity(guard & strays, a.object(), b.object());
            self.doubt(
                guard & strays & (is_object(a.object(), WILD) | is_object(b.object(), WILD)),
                "what a pointer made from an integer may reach",
            );
            // Data reaches whatever is exposed at its address, which may be more or less than a pointer's object.
            let has_object = |x: Scalar| !is_object(x.object(), NOWHERE) & !is_object(x.object(), WILD);
            // Without a cast, the target can only have the bits of the environment's byte by a copy, which keeps all.
            let loses =
                !source.is_data & target.is_data & (source.is_pointer | Term::truth(self.target_casts_pointers));
            let narrows = source.is_data & target.is_pointer;
            let is_recast = !matters.is_zero() & (loses & has_object(a) | narrows & has_object(b));
            let has_same_bits = (b.poison & !a.poison).is_zero() & (a.bits & matters).equals(b.bits & matters);
            self.doubt(guard & has_same_bits & is_recast, "whether a stored integer is as good as a stored pointer");
            has_same_bits & !strays & !is_recast
        };
        let first = once(seen.first, other.first);
        let second = once(seen.second, other.second);
        let is_padded = !source.undef.is_zero() & !(!source.undef).is_zero();
        let spare_is_poison = !(target.poison & source.undef).is_zero();
        let what = "the spare bits of a store that is not of whole bytes";
        self.doubt(guard & is_padded & Scalar::plain(spare_is_poison).pinned().bits, what);
        if other.first != other.second && self.source_commits { first & second } else { first }
    }

    /// Compares the probed byte of each object within `reach`; `None` stands for all that the outside can reach.
    pub fn check_memory(
        &mut self,
        guard: Term,
        memories: [MemoryVersion; 2],
        reach: Option<&Reach>,
        probe: Probe,
    ) -> Vec<ByteCheck> {
        let locals = self.counterparts().into_iter().map(|(a, b)| (Some(a), [local_id(a), local_id(b)]));
        let mut checks = Vec::new();
        for (local, objects) in [(None, [probe.object; 2])].into_iter().chain(locals) {
            let is_visible = match (reach, local) {
                (Some(reach), _) => reach.includes(objects[0]),
                (None, Some(index)) => self.locals[index].escaped,
                (None, None) => Term::truth(true),
            };
            let guard = guard & is_visible;
            if guard.is_never() {
                continue;
            }
            let [was, is] = [0, 1].map(|side| self.is_alive(memories[side], objects[side]));
            let bytes = [0, 1].map(|side| {
                self.read(memories[side], Cell { object: objects[side], offset: probe.offset, word: None })
            });
            let [is_inside, stays_inside] = objects.map(|object| probe.offset.ult(self.size(object)));
            let is_stack = local.is_some_and(|index| self.locals[index].storage != Storage::Heap);
            let life_differs = guard & (if is_stack { was & !is } else { was ^ is } | was & is_inside & !stays_inside);
            let is_compared = guard & was & is_inside;
            let differs = is_compared & !self.allows_byte(is_compared, bytes[0], bytes[1]);
            checks.push(ByteCheck { object: objects[0], bytes, differs, life_differs });
        }
        checks
    }

    pub fn same_callee(&self, a: &OutsideCallee, b: &OutsideCallee) -> Term {
        match (a.pointer, b.pointer) {
            (Some(x), Some(y)) if a.name.is_none() || b.name.is_none() => self.address(x).equals(self.address(y)),
            (Some(x), Some(y)) => same_object(x.object(), y.object()),
            _ => Term::truth(a.name == b.name),
        }
    }

    /// Whether a call by `side` gives its callee nothing that the source's quiet call `earlier` did not.
    pub fn same_inputs(&mut self, earlier: &OutsideCall, call: &OutsideCall, side: Side) -> Term {
        let guard = earlier.guard & call.guard;
        let mut is_same = Term::truth(true);
        for (&a, &b) in earlier.args.iter().zip(&call.args) {
            is_same &= match side {
                Side::Target => self.allows(guard, a, b),
                Side::Source => self.allows_once(guard, a.first, b.first) & self.allows_once(guard, b.first, a.first),
            };
        }
        if is_same.is_never() || earlier.reads.is_empty() || earlier.memory == call.memory {
            return is_same;
        }
        if side == Side::Target {
            let checks =
                self.check_memory(guard, [earlier.memory, call.memory], Some(&earlier.reads), self.probe(Role::Late));
            return is_same & !Term::any(checks.iter().map(|check| check.differs | check.life_differs));
        }
        let probe = self.probe(Role::Free);
        for object in self.published[0].iter().map(|&index| local_id(index)).chain([probe.object]).collect::<Vec<_>>() {
            let cell = Cell { object, offset: probe.offset, word: None };
            let [a, b] = [earlier.memory, call.memory].map(|memory| self.read(memory, cell));
            if a != b {
                let parts = |byte: Byte| {
                    Scalar::plain(Term::join([byte.bits, byte.poison, byte.undef, byte.provenance.object]))
                        .look(Role::Picked)
                        .bits
                };
                is_same &= earlier.reads.includes(object).implies(parts(a).equals(parts(b)));
            }
        }
        is_same
    }
}
