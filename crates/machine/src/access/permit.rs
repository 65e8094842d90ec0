//! Puts an access to memory, and decides what comes of each breach that it answers with.
//!
//! Here, and nowhere else, the leniencies for speculated loads apply (docs/semantics.md).

use std::ops::Range;

use llvet_memory::{Access, Breach, Consequence, Grant, Location, Mode, Patch, Point, Style};
use llvet_report::{Action, Limit, Outcome, Problem};
use llvet_semantics::decoded::Language;
use llvet_semantics::{Byte, Context, Note, Origin, Rule, Stop};

use crate::program::LONG_OPERATION;
use crate::state::{DeferredLoad, Engine, Machine};

/// A longer access to no object ends the run even if its rule is off: there is nothing sensible to go on with.
const LONGEST_PASSED_OVER: u64 = 1 << 20;

/// What an access may do, now that its breaches have been dealt with.
#[derive(Debug, Default)]
pub(crate) struct Permit {
    /// Its bytes. Without any, a read gives zeros and a write is dropped.
    pub location: Option<Location>,
    /// The bytes that a read gives in place of those.
    pub patches: Vec<Patch>,
    /// For an access that runs off the end of its object, and so has no location: the part that is inside.
    pub inside: Option<(Location, u64)>,
}

impl Permit {
    /// The bytes, if a read gives just what they hold.
    #[inline]
    pub fn whole(&self) -> Option<Location> {
        self.location.filter(|_| self.patches.is_empty())
    }
}

fn offsets_in(access: &Access, addresses: &Range<u64>) -> Range<u64> {
    addresses.start - access.pointer.address..addresses.end - access.pointer.address
}

/// Makes all that an access reads poison.
fn poisoned(access: &Access, origin: Origin) -> Patch {
    Patch { offsets: 0..access.length, byte: Byte::poison(origin) }
}

impl<E: Engine> Machine<'_, E> {
    /// Asks for an access. One of no bytes needs nothing of its pointer.
    #[inline(always)]
    pub(crate) fn request(&mut self, access: &Access) -> Result<Permit, Stop> {
        if access.length == 0 {
            return Ok(Permit::default());
        }
        if access.length >= LONG_OPERATION {
            self.before_long_access(access)?;
        }
        if let Some(breach) = self.check_library_contract(access.action(), access.pointer) {
            return self.go_on_against_contract(&breach, access);
        }
        let permit = match E::admit(self, access) {
            Some(location) => Permit { location: Some(location), ..Permit::default() },
            None => self.request_in_full(access)?,
        };
        if self.program.has_rare_metadata
            && let Some(location) = permit.location
        {
            self.check_rare_claims(access, location.slot)?;
        }
        Ok(permit)
    }

    /// A global may be larger than the limit on memory, for as long as the program does not write that much of it.
    #[cold]
    fn before_long_access(&mut self, access: &Access) -> Result<(), Stop> {
        let limit = self.options.max_memory;
        let is_in_bounds = self.memory.locate(access.pointer).is_some_and(|(_, room)| access.length <= room);
        if access.writes() && access.length > limit && is_in_bounds {
            return Err(self.end_at_limit(Limit::Memory(limit)));
        }
        self.heartbeat()
    }

    #[inline(never)]
    fn request_in_full(&mut self, access: &Access) -> Result<Permit, Stop> {
        let (memory, mut actor) = self.memory_and_actor();
        match memory.access(&mut actor, access) {
            Ok(Grant { location, breaches }) => {
                if access.writes() {
                    self.require_room()?;
                }
                let mut patches = Vec::new();
                for breach in &breaches {
                    patches.extend(self.settle(breach, Some(access))?);
                }
                Ok(Permit { location: Some(location), patches, inside: None })
            }
            Err(breach) => self.go_on_without_bytes(&breach, access),
        }
    }

    /// A library function's own promise is the innermost, so it decides. The object holds the bytes.
    #[cold]
    fn go_on_against_contract(&mut self, breach: &Breach, access: &Access) -> Result<Permit, Stop> {
        let patch = self.settle(breach, Some(access))?;
        let location = self.memory.locate(access.pointer).map(|(location, _)| location);
        Ok(Permit { location, patches: Vec::from_iter(patch), inside: None })
    }

    #[cold]
    fn go_on_without_bytes(&mut self, breach: &Breach, access: &Access) -> Result<Permit, Stop> {
        let is_undefined = matches!(breach.consequence, Consequence::Undefined | Consequence::MayBeSpeculated);
        if is_undefined && access.length > LONGEST_PASSED_OVER {
            return Err(self.end(Outcome::Undefined(self.breach_finding(breach))));
        }
        let is_overrun = breach.problem == Problem::OutOfBounds;
        if is_overrun && self.is_endless_overrun(breach) {
            return Err(self.end(Outcome::Undefined(self.breach_finding(breach))));
        }
        let is_news = !is_overrun || self.is_new_overrun(breach);
        let mut patch = if is_news { self.settle(breach, Some(access))? } else { None };

        let inside = is_overrun.then(|| self.memory.locate(access.pointer)).flatten();
        let inside = inside.filter(|(start, _)| !access.writes() || self.memory.objects()[start.slot].writable);
        // Nobody knows what the rest of the read would have given, so nothing that comes of it is a fault of its own.
        if patch.is_none() && access.mode == Mode::Read && self.checked_rule(breach).is_some() {
            let offsets = inside.map_or(0, |(_, length)| length)..access.length;
            // Poison would spread to the bytes that were there to read.
            let note = Note::Origin(self.origins.reported(self.point()));
            patch = Some(Patch { offsets, byte: Byte { note, ..Byte::UNWRITTEN } });
        }
        Ok(Permit { location: None, patches: Vec::from_iter(patch), inside })
    }

    fn checked_rule(&self, breach: &Breach) -> Option<Rule> {
        breach.problem.rule(breach.action).filter(|&rule| self.options.checks.has(rule))
    }

    /// Deals with breaches that change no read.
    #[inline]
    pub(crate) fn settle_all(&mut self, breaches: impl IntoIterator<Item = Breach>) -> Result<(), Stop> {
        breaches.into_iter().try_for_each(|breach| self.settle(&breach, None).map(drop))
    }

    /// Deals with one breach, and gives what it makes `access` read.
    #[cold]
    fn settle(&mut self, breach: &Breach, access: Option<&Access>) -> Result<Option<Patch>, Stop> {
        if self.reads_constant_of_section(breach) {
            return Ok(None);
        }
        let restated = self.restate(breach);
        let breach = restated.as_ref().unwrap_or(breach);
        if breach.consequence == Consequence::Unmodelled {
            return Err(self.end(Outcome::Unsupported(self.breach_finding(breach))));
        }
        let Some(rule) = self.checked_rule(breach) else { return Ok(None) };
        if self.suppresses_breach(rule, breach) {
            return Ok(None);
        }
        let is_lenient = self.program.is_lenient_at(self.point());
        let is_source = self.program.language_at(self.point()).is_some();
        let read = access.filter(|access| access.mode == Mode::Read);
        match (&breach.consequence, read) {
            _ if self.is_known_broken(Some(rule), breach.promise) => Ok(None),
            // The source languages have no poison, and forbid the read of a dead object itself.
            (Consequence::Poison(addresses), Some(read)) if !is_source || rule != Rule::Lifetime => {
                let fault = self.describe_breach(breach);
                let offsets = offsets_in(read, addresses);
                Ok(self
                    .poison(rule, format_args!("{fault}"))
                    .map(|origin| Patch { offsets, byte: Byte::poison(origin) }))
            }
            (Consequence::Race(addresses), _) if !self.is_race_of_source(breach) => {
                self.warn_of(rule, breach)?;
                // What a racing volatile load gives is left to the target.
                Ok(read.filter(|read| read.style != Style::Volatile).map(|read| self.racing_bytes(read, addresses)))
            }
            // Optimisers speculate plain loads that would be UB, and then ignore the result. So such a load gives poison
            // that remembers the fault, and the fault is reported if the poison matters.
            (Consequence::MayBeSpeculated, Some(read)) if is_lenient && read.style == Style::Plain => {
                let load = DeferredLoad { finding: self.breach_finding(breach), promise: breach.promise };
                Ok(Some(poisoned(read, self.origins.defer(self.point(), load))))
            }
            (Consequence::EarlierMayBeSpeculated, _) if self.may_be_after_speculation(breach) => {
                self.warn_of(rule, breach).map(|()| None)
            }
            // Correct source does this too.
            (Consequence::MayBeReuse, _) if !self.options.strict => Ok(None),
            _ if self.has_new_cause(rule, breach.promise) => self.report_ub(self.breach_finding(breach)).map(|()| None),
            _ => Ok(None),
        }
    }

    /// Whether a race is one that a source language forbids: one of its accesses is in marked code, and neither may be
    /// an optimiser's own. Optimisers add only plain reads.
    fn is_race_of_source(&self, breach: &Breach) -> bool {
        let (Problem::Race { earlier, .. }, Some(other)) = (&breach.problem, breach.other) else { return false };
        let reads = matches!(breach.action, Action::Access(Mode::Read, _));
        let accesses = [(self.point(), reads), (other.point, earlier.mode == Mode::Read && !earlier.is_atomic)];
        let is_in_source = |&(point, _): &(Point, bool)| self.program.language_at(point).is_some();
        let may_be_added =
            |&(point, reads): &(Point, bool)| reads && !self.program.header_contract(point.routine).is_unoptimised();
        accesses.iter().any(is_in_source) && !accesses.iter().any(may_be_added)
    }

    /// Whether the read that a write conflicts with may have been speculated. Where that is not recorded, it may have
    /// been in any function. But Rust has no valid pointer that optimised code could read beside a unique reference.
    fn may_be_after_speculation(&self, breach: &Breach) -> bool {
        match (breach.other, breach.promise) {
            (Some(read), _) => self.program.is_lenient_at(read.point),
            (_, Some(promise)) if self.program.header_contract(promise.callee).source == Some(Language::Rust) => false,
            _ => self.program.is_lenient_anywhere(),
        }
    }

    fn warn_of(&mut self, rule: Rule, breach: &Breach) -> Result<(), Stop> {
        if self.would_warn(rule) { self.report_warning(self.breach_finding(breach)) } else { Ok(()) }
    }

    fn racing_bytes(&mut self, read: &Access, addresses: &Range<u64>) -> Patch {
        let origin = self.origins.undef(self.point(), format_args!("the read races with a write"));
        Patch { offsets: offsets_in(read, addresses), byte: Byte { note: Note::Origin(origin), ..Byte::UNWRITTEN } }
    }
}
