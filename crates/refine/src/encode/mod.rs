//! Turns the two functions into terms: one formula for each side's UB, result, memory and outside calls.
//!
//! Whatever is not modelled exactly is recorded with the condition under which it matters. A *gap* keeps a pair from
//! being proved, and a *doubt* keeps a counterexample from being believed. A path that is *cut* does both.

mod access;
mod allocators;
mod calculator;
mod calls;
mod compare;
mod constants;
mod contract;
mod control;
mod escape;
mod exceptions;
mod floats;
mod instruction;
mod intrinsics;
mod library;
mod markers;
pub mod memory;
mod mirror;
pub mod objects;
mod obligations;
mod operations;
mod order;
mod outside;
mod passing;
mod permissions;
mod placement;
mod promises;
mod query;
mod representation;
mod scope;
mod spaces;
mod strings;
mod tags;
mod unordered;
pub mod value;

use std::collections::BTreeSet;
use std::time::Instant;

use llvet_ir::{Flags, Module};
use llvet_machine::Site;
use llvet_semantics::decoded::Contract;

pub use access::starts_dead;
pub use calculator::Calculator;
pub use constants::reachable_globals;
pub use contract::requires_defined;
pub use control::loop_must_progress;
pub use floats::flushes_subnormals;
pub use order::{Loop, Order, Region};
pub use passing::Passing;
pub use promises::Promises;
pub use query::{Encoding, Mismatch, Refusal, encode};
pub use strings::STRING_FUNCTIONS;

use self::control::Frame;
use self::exceptions::Unwinding;
use self::memory::{History, MemoryVersion};
use self::objects::{GlobalObject, Local};
use self::obligations::NotedAccess;
use self::outside::OutsideCall;
use self::scope::{GuardedAccess, Scope};
use self::value::{Kind, MARKS, Provenance, Scalar, Value};
use crate::Side;
use crate::globals::Pair;
use crate::term::{Role, Term};

/// Something that has no encoding. It completes "llvet does not model ...".
#[derive(Clone, Debug)]
pub struct Unmodelled(pub String);

impl From<&str> for Unmodelled {
    fn from(what: &str) -> Self {
        Self(what.to_owned())
    }
}

/// Something that a counterexample may rest on, and that is only approximated.
pub struct Doubt {
    pub condition: Term,
    pub what: String,
    /// Whether the interpreter knows better, so that a replay settles it.
    pub yields_to_replay: bool,
}

/// What the two sides share.
pub struct World<'m> {
    pair: Pair<'m>,
    /// The width of a pointer.
    pub width: u32,
    pub is_big_endian: bool,
    null_is_valid: bool,
    /// 8 if the environment's bytes may be poison bit by bit, which only vectors of narrow lanes can show; else 1.
    pub poison_width: u32,
    /// Whether the environment's values may be undef in this encoding.
    has_undef_inputs: bool,
    /// Whether that would make a difference.
    pub could_take_undef: bool,
    is_undef_partial: bool,
    /// Whether a value of the target's that is compared has two looks at one undef.
    pub repeats_looks: bool,
    pub globals: Vec<GlobalObject>,
    locals: Vec<Local>,
    /// Each side's locals that the outside sees, by rank.
    published: [Vec<usize>; 2],
    history: History,
    deadline: Instant,
    /// True of every environment, and seldom needed.
    lazy_facts: Vec<Term>,
    pub doubts: Vec<Doubt>,
    /// For some of the source's looks at undef, the target's that they should copy.
    hints: Vec<(Term, Term)>,
    /// Whether the source makes a choice that is the same at every look.
    pub source_commits: bool,
    /// Whether the target has turned a pointer into an integer, as far as the encoding has come.
    target_casts_pointers: bool,
    /// Whether the target names a library function that allocates.
    target_allocates: bool,
    /// Whether the target names no function with `allockind`, so that the source's calls of such may have been elided.
    elides_allocators: bool,
    /// Whether there are pointers of other address spaces, in which an object may lie at zero.
    has_other_spaces: bool,
}

impl<'m> World<'m> {
    pub fn modules(&self) -> [&'m Module; 2] {
        self.pair.modules
    }

    fn doubt(&mut self, condition: Term, what: &str) {
        if !condition.is_never() {
            self.doubts.push(Doubt { condition, what: what.to_owned(), yields_to_replay: false });
        }
    }

    /// A freedom of the environment's that proofs cover and counterexamples must do without.
    fn rare_freedom(&mut self, what: &str) -> Term {
        let switch = Term::ask(what, &[], 1);
        if !self.doubts.iter().any(|doubt| doubt.condition == switch) {
            self.doubt(switch, what);
        }
        switch
    }

    fn is_given_undef(&mut self, name: &str, key: &[Term]) -> Term {
        self.could_take_undef = true;
        Term::ask(name, key, 1).only_if(self.has_undef_inputs)
    }

    /// A defined scalar that the environment picks. A pointer may point to one of `locals`.
    fn given_defined(&self, kind: Kind, name: &str, key: &[Term], locals: &[(usize, Term)]) -> Scalar {
        let bits = Term::ask(name, key, kind.width());
        let provenance = kind.is_pointer().then(|| Provenance {
            object: self.given_object(&format!("{name}.object"), key, locals),
            marks: if key.is_empty() { Term::zero(MARKS) } else { Term::ask(&format!("{name}.marks"), key, MARKS) },
        });
        Scalar { provenance, ..Scalar::plain(bits) }
    }

    /// The same, but it may be poison or undef.
    fn given(&mut self, kind: Kind, name: &str, key: &[Term], locals: &[(usize, Term)]) -> Scalar {
        let is_undef = self.is_given_undef(&format!("{name}.{}", memory::UNDEF), key);
        let mut scalar = self.given_defined(kind, name, key, locals);
        if !is_undef.is_never() {
            let mut undef = Scalar::of_kind(kind, Term::variable(kind.width(), Role::Undef, Some(scalar.bits)));
            if self.is_undef_partial {
                let other = self.given_defined(kind, &format!("{name}.other"), key, locals);
                undef = value::Choose::choose(Term::variable(1, Role::Undef, Some(scalar.bits)), &other, &scalar);
            }
            scalar = value::Choose::choose(is_undef, &undef, &scalar);
        }
        scalar.poisoned_if(Term::ask(&format!("{name}.{}", memory::POISON), key, 1))
    }
}

/// How far the functions are followed.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    /// For each side.
    pub unroll: [u32; 2],
    /// Whether a call of a defined function, or of a string function, is followed, or is an outside call like any.
    pub follows_calls: bool,
    /// Whether a quiet callee may answer the same inputs differently each time.
    pub callees_choose: bool,
    /// Whether the source's copies spread poison, and make poison of undef, as LLVM's rewrites of them do.
    pub spreads_copies: bool,
    /// A bit for each argument that is known to give the source UB if it is undef.
    pub definite_arguments: u64,
    /// Whether an input that is undef is one of two values, and a byte has some undef bits. Otherwise it is any value.
    pub is_undef_partial: bool,
}

/// Where a path has got to.
#[derive(Clone, Copy)]
pub struct State {
    /// The condition of the branches that lead here.
    pub path: Term,
    pub memory: MemoryVersion,
    /// The number of outside calls with effects so far.
    pub calls: Term,
    /// What that number was after the last call that may have synchronised with another thread.
    pub epoch: Term,
}

/// Something that happens at a place, if its condition holds.
pub struct Incident {
    pub condition: Term,
    pub site: Site,
    pub what: String,
    /// How many of [`Behaviour::values`] come before it.
    pub step: usize,
}

/// All that one side may do.
pub struct Behaviour {
    pub undefined: Vec<Incident>,
    /// Where a loop or a recursion goes past the bound.
    pub bounds: Vec<Incident>,
    /// Where a path meets something that is not modelled.
    pub cuts: Vec<Incident>,
    pub gaps: Vec<Incident>,
    pub calls: Vec<OutsideCall>,
    /// Each instruction's result, in the order of execution.
    pub values: Vec<(Term, Site, Value)>,
    /// Whether it looks at an address, other than to check its alignment.
    pub sees_addresses: bool,
    /// The widths of its loads and stores that are not of whole bytes.
    odd_widths: BTreeSet<u32>,
    /// Whether an outside call has ended the function, or the path was cut, as far as the encoding has come.
    stopped: Term,
    /// The ways out by an exception.
    unwindings: Vec<Unwinding>,
    /// Whether it has an `invoke`.
    has_handlers: bool,
    accesses: Vec<NotedAccess>,
    /// Each pointer that `ptrtoint` was given, with the condition.
    cast_pointers: Vec<(Term, Provenance)>,
    /// Whether it promises that its loops end.
    promises_progress: bool,
    /// The fast-math flags that all its float operations have, if it has any such.
    common_flags: Option<Flags>,
}

pub fn any_of(incidents: &[Incident]) -> Term {
    Term::any(incidents.iter().map(|incident| incident.condition))
}

/// Encodes one side.
struct Encoder<'a, 'm> {
    world: &'a mut World<'m>,
    module: &'m Module,
    side: Side,
    /// The source's behaviour, when this is the target.
    source: Option<&'a Behaviour>,
    /// What the source function promises.
    original: &'a Contract,
    depth: Depth,
    state: State,
    site: Site,
    frames: Vec<Frame<'m>>,
    scopes: Vec<Scope>,
    /// For each `invoke` under way, the number of scopes around it.
    handlers: Vec<usize>,
    marks_used: u32,
    /// The marks of all the pointers that the outside may have got hold of.
    leaked_marks: Term,
    /// The source's stores by which a local escapes.
    escaping_stores: Vec<GuardedAccess>,
    /// What each landing pad has given.
    caught: Vec<Value>,
    allocations: u64,
    behaviour: Behaviour,
}

impl Encoder<'_, '_> {
    /// Whether execution is here.
    fn guard(&self) -> Term {
        self.state.path & !self.behaviour.stopped
    }

    fn spreads_copies(&self) -> bool {
        self.depth.spreads_copies && self.side == Side::Source
    }

    /// The role of this side's looks at undef.
    fn looking_role(&self) -> Role {
        if self.side == Side::Source { Role::Picked } else { Role::Free }
    }

    /// The role of this side's lasting choices.
    fn committing_role(&mut self) -> Role {
        self.world.source_commits |= self.side == Side::Source;
        if self.side == Side::Source { Role::Frozen } else { Role::Free }
    }

    /// A lasting choice. `purpose` pairs it with the other side's.
    fn choice(&mut self, width: u32, purpose: &str) -> Term {
        Term::variable(width, self.committing_role(), Some(Term::ask(purpose, &[], 1)))
    }

    /// That execution is here and `condition` holds at one look.
    fn here(&self, condition: Term) -> Term {
        if condition.is_never() {
            condition
        } else {
            self.guard() & Scalar::plain(condition).look(self.looking_role()).bits
        }
    }

    fn incident(&self, condition: Term, what: &str) -> Option<Incident> {
        let condition = self.here(condition);
        (!condition.is_never()).then(|| Incident {
            condition,
            site: self.site,
            what: what.to_owned(),
            step: self.behaviour.values.len(),
        })
    }

    fn undefined_if(&mut self, condition: Term, what: &str) {
        let incident = self.incident(condition, what);
        self.behaviour.undefined.extend(incident);
    }

    /// The one value of `scalar`; it is UB if there is not just one. `role` completes "... is poison or undef".
    fn require_defined(&mut self, scalar: Scalar, role: &str) -> Scalar {
        self.undefined_if(scalar.is_indefinite(), &format!("{role} is poison or undef"));
        Scalar { poison: Term::truth(false), ..scalar.pinned() }
    }

    /// Gives up the path if `condition` holds.
    fn cut_if(&mut self, condition: Term, what: &str) {
        if let Some(incident) = self.incident(condition, what) {
            self.behaviour.stopped |= incident.condition;
            self.behaviour.cuts.push(incident);
        }
    }

    fn gap_if(&mut self, condition: Term, what: &str) {
        let incident = self.incident(condition, what);
        self.behaviour.gaps.extend(incident);
    }

    fn doubt_if(&mut self, condition: Term, what: &str) {
        let condition = self.here(condition);
        self.world.doubt(condition, what);
    }

    /// A doubt about something that the interpreter does exactly.
    fn doubt_until_replayed(&mut self, condition: Term, what: &str) {
        let condition = self.here(condition);
        if !condition.is_never() {
            self.world.doubts.push(Doubt { condition, what: what.to_owned(), yields_to_replay: true });
        }
    }

    /// Notes a promise that is not checked: the side may have more UB or poison than its encoding.
    fn unchecked_if(&mut self, condition: Term, what: &str) {
        match self.side {
            Side::Source => self.doubt_if(condition, what),
            Side::Target => self.gap_if(condition, what),
        }
    }
}
