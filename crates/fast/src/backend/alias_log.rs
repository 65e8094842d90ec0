//! What a call's accesses under alias scopes have touched.
//!
//! In a correct program, accesses that scopes set apart mostly keep to addresses far from each other. So each class and
//! mode has a *zone*, and an access inside that is only appended to its [`Trail`]. That relies on this: no zone overlaps the
//! zone of a *rival*, which is a trail whose accesses may conflict with its own, nor an entry of one that could still do so.
//! An access outside its zone looks at each rival, and takes a new zone.
//!
//! If that meets an entry with the same bytes, or takes too long too often, the trails move into the [`WordLog`], which
//! takes every access from then on. They move back once few of its records still matter.

use std::rc::Rc;

use llvet_memory::{AliasClass, AliasClasses, AliasLog, Mode, Overlap, RivalClass, ScopedTouch};

use super::trail::{Entry, EntryGuesses, Trail};
use super::word_log::WordLog;

/// To find the rivals of all classes takes the square of their number.
const MOST_CLASSES: usize = 2048;
/// An access may look at this many rivals and entries on average, which takes about as long as the index does.
const EFFORT_PER_ACCESS: u64 = 16;
/// The effort that can be saved up.
const MOST_EFFORT_SAVED: u64 = 4096;
/// The index is used for at least this many accesses, and then until it has no more than so many records.
const LEAST_INDEXED: u64 = 2048;
const MOST_MOVED_BACK: usize = 128;
/// A trail may have this many entries before it drops any, but only one for every so many ticks of the clock. That
/// keeps the logs of a deep recursion small.
const MOST_FREE_ROOM: u64 = 512;
const TICKS_PER_ENTRY: u64 = 64;
/// Entries of many lengths can overlap without being repeats, and the index keeps only the last for each byte.
const MOST_ENTRIES: usize = 1 << 20;

#[inline(always)]
fn trail_index(class: AliasClass, mode: Mode) -> usize {
    2 * class.0 as usize + usize::from(mode == Mode::Write)
}

#[inline(always)]
fn entry_of(touch: &ScopedTouch, time: u64) -> Option<Entry> {
    let (address, length) = (touch.addresses.start, (touch.addresses.end - touch.addresses.start).try_into().ok()?);
    Some(Entry { address, length, object: touch.object, time, position: touch.position })
}

/// The log of one call. Each access has a time of its own.
#[derive(Clone, Debug, Default)]
pub struct TrailLog {
    /// By [`trail_index`]. Those that are missing are empty.
    trails: Vec<Trail>,
    /// The indices of the trails that have had a zone or an entry.
    used: Vec<u32>,
    /// It has the classes and the clock even while it has no accesses.
    index: WordLog,
    /// The time of the last declaration.
    declared: u64,
    /// While the index has the accesses, the time at which to try the trails again.
    indexed_until: Option<u64>,
    /// The effort so far, or what the time allows less what can be saved up, if that is more.
    effort: u64,
}

impl TrailLog {
    /// Records an access if that takes no look at any other. Says whether it repeats one since the last declaration.
    #[inline(always)]
    pub(crate) fn add_at_once(&mut self, touch: &ScopedTouch, guesses: &mut EntryGuesses) -> Option<bool> {
        let trail = self.trails.get_mut(trail_index(touch.class, touch.mode))?;
        let earlier = trail.add_at_once(entry_of(touch, self.index.declarations.tick())?, guesses)?;
        Some(earlier > self.declared)
    }

    /// Records an access, and gives an earlier one that it may not overlap. `STOPS` is as for [`WordLog::enter`].
    #[inline(always)]
    pub(crate) fn enter<const STOPS: bool>(&mut self, touch: &ScopedTouch) -> Option<Overlap> {
        let now = self.index.declarations.tick();
        if self.indexed_until.is_some_and(|until| until <= now) {
            self.move_to_trails();
        }
        if self.indexed_until.is_none() {
            if self.add_to_trail(touch, now).is_some() {
                return None;
            }
            self.move_to_index();
        }
        if self.index.repeat(touch) { None } else { self.index.enter::<STOPS>(touch, now) }
    }

    #[inline(always)]
    fn add_to_trail(&mut self, touch: &ScopedTouch, now: u64) -> Option<()> {
        let (own, entry) = (trail_index(touch.class, touch.mode), entry_of(touch, now)?);
        if !self.trails.get(own).is_some_and(|trail| trail.has_in_zone(&entry)) {
            self.take_zone(touch, &entry)?;
        }
        let (trail, WordLog { classes, declarations, .. }) = (&mut self.trails[own], &self.index);
        if trail.is_full() {
            let free_room = (now / TICKS_PER_ENTRY).min(MOST_FREE_ROOM) as usize;
            trail.make_room(declarations.oldest_run(classes.declarers(touch.class)), free_room);
        }
        (trail.entries().len() < MOST_ENTRIES).then(|| trail.add(entry))
    }

    /// Gives an access's trail a zone around it, unless the access may conflict with another or that is too much effort.
    #[inline(always)]
    fn take_zone(&mut self, touch: &ScopedTouch, entry: &Entry) -> Option<()> {
        let WordLog { classes, declarations, .. } = &self.index;
        let rivals = (classes.count() <= MOST_CLASSES).then(|| classes.rivals(touch.class))?;
        let (mut zone, mut effort) = (0..u64::MAX, rivals.len());
        for &RivalClass { class, ref declarers } in rivals {
            let [reads, writes] = [Mode::Read, Mode::Write].map(|mode| trail_index(class, mode));
            let first = if touch.mode == Mode::Write { reads } else { writes };
            // A trail that is its own rival can have no zone.
            (class != touch.class || touch.mode == Mode::Read).then_some(())?;
            for rival in self.trails.get_mut(first..writes + 1).unwrap_or_default() {
                if !rival.entries().is_empty() {
                    rival.share_zone(&touch.addresses, &mut zone);
                    let seen = rival.keep_out(declarations.oldest_run(declarers.iter().copied()), entry, &mut zone)?;
                    if seen as u64 > EFFORT_PER_ACCESS / 2 {
                        rival.forget_before(declarations.oldest_run(classes.declarers(class)));
                    }
                    effort += seen;
                }
            }
        }
        let allowed = entry.time * EFFORT_PER_ACCESS;
        self.effort = self.effort.max(allowed) + effort as u64;
        (self.effort <= allowed + MOST_EFFORT_SAVED).then(|| self.trail_for(touch).zone = zone)
    }

    /// The trail of an access that is about to be added to it.
    #[inline(always)]
    fn trail_for(&mut self, touch: &ScopedTouch) -> &mut Trail {
        let own = trail_index(touch.class, touch.mode);
        if own >= self.trails.len() {
            self.trails.resize_with(trail_index(touch.class, Mode::Write) + 1, Trail::default);
        }
        if self.trails[own].entries().is_empty() {
            self.used.push(own as u32);
        }
        &mut self.trails[own]
    }

    #[inline]
    fn clear_trails(&mut self) {
        self.used.drain(..).for_each(|index| self.trails[index as usize].clear());
    }

    #[cold]
    fn move_to_index(&mut self) {
        let mut accesses = Vec::new();
        for &index in &self.used {
            let (class, mode) = (AliasClass(index / 2), if index % 2 == 1 { Mode::Write } else { Mode::Read });
            let since = self.index.declarations.oldest_run(self.index.classes.declarers(class));
            let entries = self.trails[index as usize].entries().iter();
            accesses.extend(entries.filter(|entry| entry.time >= since).map(|entry| (class, mode, entry)));
        }
        accesses.sort_unstable_by_key(|(.., entry)| entry.time);
        self.index.clear();
        for (class, mode, entry @ &Entry { object, time, position, .. }) in accesses {
            // None of these overlaps an earlier one that it may not.
            self.index
                .enter::<false>(&ScopedTouch { position, class, mode, object, addresses: entry.addresses() }, time);
        }
        self.clear_trails();
        self.stay_indexed();
    }

    /// A look at the whole index is paid for by as many accesses.
    fn stay_indexed(&mut self) {
        self.indexed_until = Some(self.index.declarations.now() + LEAST_INDEXED + 16 * self.index.room() as u64);
    }

    #[cold]
    fn move_to_trails(&mut self) {
        let Some(accesses) = self.index.accesses_if_few(MOST_MOVED_BACK) else { return self.stay_indexed() };
        for (touch, time) in accesses {
            self.trail_for(&touch).add(entry_of(&touch, time).expect("it lies in one word"));
        }
        (self.indexed_until, self.effort) = (None, 0);
    }
}

impl AliasLog for TrailLog {
    #[inline]
    fn restart(&mut self, classes: &Rc<AliasClasses>) {
        // Another call of the same function can keep the zones. The entries are too old to matter.
        if !Rc::ptr_eq(classes, &self.index.classes) {
            self.index.classes = classes.clone();
            self.clear_trails();
        }
        self.index.declarations.restart(classes);
        (self.indexed_until, self.effort) = (None, 0);
    }

    #[inline(always)]
    fn declare(&mut self, scope: u32) {
        self.index.declarations.declare(scope);
        self.declared = self.index.declarations.now();
    }

    fn record(&mut self, touch: &ScopedTouch) -> Option<Overlap> {
        self.enter::<false>(touch)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use llvet_memory::{AliasClass, AliasClasses, AliasLog, Backend, ClassScopes, Key, Mode, Plain, ScopedTouch};
    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::{EntryGuesses, TrailLog};

    fn random_classes(below: &mut impl FnMut(u64) -> u64, may_exclude_itself: bool) -> Rc<AliasClasses> {
        let class = |_| {
            let [own, mut noalias] = [0; 2].map(|_| (1..=3).filter(|_| below(3) == 0).collect::<Vec<u32>>());
            noalias.retain(|scope| may_exclude_itself || !own.contains(scope));
            ClassScopes { own: own.chunk_by(|&first, _| first == 1).map(Into::into).collect(), noalias }
        };
        Rc::new(AliasClasses::new((0..4).map(class).collect(), 3, [1, 2]))
    }

    /// Each class mostly keeps to addresses of its own, and now and then strays to another's.
    #[test]
    fn it_finds_what_the_reference_log_does() {
        let (mut overlaps, mut moves_to_index, mut moves_back) = (0, 0, 0);
        for seed in 0..120 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut below = |bound: u64| random.next_u64() % bound;
            let functions = [false, seed % 8 == 0].map(|it| random_classes(&mut below, it));
            let (mut ours, mut theirs) = (TrailLog::default(), <Plain as Backend>::AliasLog::default());
            let mut guesses = EntryGuesses::default();
            let [stray_odds, declare_odds, call_odds] = [0; 3].map(|_| [3, 40, 400, 4000][below(4) as usize]);
            let (is_interleaved, places, mut object) = (below(3) == 0, [2, 8, 200][below(3) as usize], 1);
            let lengths: &[u64] = if below(2) == 0 { &[1, 4, 8, 8] } else { &[1, 4, 8, 8, 20, 300] };

            for step in 0..5000 {
                if step == 0 || below(8 * call_odds) == 0 {
                    let classes = &functions[below(2) as usize];
                    ours.restart(classes);
                    theirs.restart(classes);
                }
                for scope in (0..3).filter(|_| below(if step < 3 { 2 } else { declare_odds }) == 0) {
                    ours.declare(scope);
                    theirs.declare(scope);
                }
                // The addresses go to a new object.
                object += u64::from(below(2000) == 0);
                let (position, length) = (below(12) as u32, lengths[below(lengths.len() as u64) as usize]);
                let (class, mode) = (AliasClass(position % 4), if below(2) == 0 { Mode::Read } else { Mode::Write });
                let home = if below(stray_odds) == 0 { below(4) } else { class.0.into() };
                let start = match is_interleaved {
                    true => 4096 + 2048 * below(places) + 512 * home,
                    false => 4096 + 2048 * home + 4 * below(places),
                };
                let touch =
                    ScopedTouch { position, class, mode, object: Key(object), addresses: start..start + length };

                // As the engine does it: each way is tried if the one before gave up.
                let was_indexed = ours.indexed_until.is_some();
                let passes = ours.add_at_once(&touch, &mut guesses).is_some() || ours.enter::<true>(&touch).is_none();
                let found = if passes { None } else { ours.record(&touch) };
                assert_eq!(found, theirs.record(&touch), "seed {seed}, step {step}, {touch:?}");
                overlaps += usize::from(found.is_some());
                moves_to_index += usize::from(!was_indexed && ours.indexed_until.is_some());
                moves_back += usize::from(was_indexed && ours.indexed_until.is_none());
            }
        }
        assert!(overlaps > 1000 && moves_to_index > 200 && moves_back > 10, "{overlaps} {moves_to_index} {moves_back}");
    }
}
