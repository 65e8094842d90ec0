//! The accesses of one class of alias scopes and one mode. Of those that repeat each other, only the latest matters.

use std::ops::Range;

use llvet_memory::Key;

/// A trail has room for at least this many entries.
const SHORTEST: usize = 4;
const GUESSES: usize = 4096;

/// One access.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub address: u64,
    /// The key that its object was born with.
    pub object: Key,
    pub time: u64,
    pub length: u32,
    pub position: u32,
}

impl Entry {
    #[inline(always)]
    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + u64::from(self.length)
    }

    #[inline(always)]
    fn is_like(&self, other: &Self) -> bool {
        self.address == other.address && self.length == other.length && self.position == other.position
    }

    /// A hash of its address, in which neighbours stay together for the processor's cache.
    #[inline(always)]
    fn place(&self) -> usize {
        (self.address >> (self.length | 8).trailing_zeros()) as usize
    }
}

/// Where each instruction last put an entry for each address, in whichever trail. A right guess lets a repeated access
/// take the place of the last, and a wrong one is found out by the entry itself.
#[derive(Clone, Debug)]
pub(crate) struct EntryGuesses([u32; GUESSES]);

impl Default for EntryGuesses {
    fn default() -> Self {
        Self([0; GUESSES])
    }
}

impl EntryGuesses {
    #[inline(always)]
    fn of(&mut self, entry: &Entry) -> &mut u32 {
        &mut self.0[entry.place().wrapping_add(entry.position as usize * 129) % GUESSES]
    }
}

#[inline(always)]
fn overlap(first: &Range<u64>, second: &Range<u64>) -> bool {
    first.start < second.end && second.start < first.end
}

/// Shrinks a zone around `access` so that it leaves out `other`, which does not overlap that.
#[inline(always)]
fn exclude(zone: &mut Range<u64>, access: &Range<u64>, other: &Range<u64>) {
    if other.end <= access.start {
        zone.start = zone.start.max(other.end);
    } else {
        zone.end = zone.end.min(other.start);
    }
}

#[derive(Clone, Debug, Default)]
#[repr(align(64))]
pub(super) struct Trail {
    /// Where it may add accesses with no look at its rivals.
    pub zone: Range<u64>,
    /// Covers the entries, if there are any.
    hull: Range<u64>,
    /// The time of the latest entry.
    latest: u64,
    entries: Vec<Entry>,
}

impl Trail {
    /// Adds an access that is happening now, if that lies in the zone and there is room. Gives the time of the entry that it
    /// repeats, or zero.
    #[inline(always)]
    pub fn add_at_once(&mut self, entry: Entry, guesses: &mut EntryGuesses) -> Option<u64> {
        self.has_in_zone(&entry).then_some(())?;
        let (guess, is_full) = (guesses.of(&entry), self.is_full());
        let earlier = match self.entries.get_mut(*guess as usize) {
            Some(old) if old.is_like(&entry) => {
                old.object = entry.object;
                std::mem::replace(&mut old.time, entry.time)
            }
            _ if is_full => return None,
            _ => {
                *guess = self.entries.len() as u32;
                self.extend(entry);
                0
            }
        };
        self.latest = entry.time;
        Some(earlier)
    }

    #[inline(always)]
    pub fn has_in_zone(&self, entry: &Entry) -> bool {
        self.zone.start <= entry.address && entry.addresses().end <= self.zone.end
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.entries.len() == self.entries.capacity()
    }

    #[inline(always)]
    fn extend(&mut self, entry: Entry) {
        let (start, end) = (self.hull.start.min(entry.address), self.hull.end.max(entry.addresses().end));
        self.entries.push(entry);
        self.hull = start..end;
    }

    #[inline(always)]
    pub fn add(&mut self, entry: Entry) {
        if self.entries.is_empty() {
            self.hull = entry.addresses();
        }
        self.latest = self.latest.max(entry.time);
        self.extend(entry);
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.zone, self.latest) = (0..0, 0);
        self.entries.clear();
    }

    /// Gives up as much of the zone as a rival needs for `access`, and shrinks the rival's zone to what is left.
    #[inline(always)]
    pub fn share_zone(&mut self, access: &Range<u64>, theirs: &mut Range<u64>) {
        if overlap(&self.zone, access) {
            // Each gets half of what lies between them, so two that approach each other seldom come back here.
            self.zone = match self.entries.last().map(Entry::addresses) {
                Some(last) if last.end <= access.start => self.zone.start..last.end.midpoint(access.start),
                Some(last) if access.end <= last.start => access.end.midpoint(last.start)..self.zone.end,
                _ => 0..0,
            };
        }
        if !self.zone.is_empty() {
            exclude(theirs, access, &self.zone);
        }
    }

    /// Shrinks a rival's zone so that it leaves out the entries from time `since` on. Gives how many it had to look at, or
    /// `None` if one overlaps the rival's access.
    #[inline(always)]
    pub fn keep_out(&self, since: u64, access: &Entry, theirs: &mut Range<u64>) -> Option<usize> {
        let addresses = access.addresses();
        if self.latest < since {
            return Some(0);
        }
        if !overlap(&self.hull, &addresses) {
            exclude(theirs, &addresses, &self.hull);
            return Some(0);
        }
        for entry in self.entries.iter().filter(|entry| entry.time >= since) {
            match overlap(&entry.addresses(), &addresses) {
                false => exclude(theirs, &addresses, &entry.addresses()),
                true if entry.object == access.object => return None,
                // Another object's entry for the same bytes is of one that is gone.
                true => {}
            }
        }
        Some(self.entries.len())
    }

    /// Drops the entries before time `since`, but for one that stays to show where its accesses go.
    pub fn forget_before(&mut self, since: u64) {
        let since = since.min(self.latest);
        self.entries.retain(|entry| entry.time >= since);
        let addresses = self.entries.iter().map(Entry::addresses);
        self.hull = addresses.reduce(|all, it| all.start.min(it.start)..all.end.max(it.end)).unwrap_or_default();
    }

    /// Frees at least half of its room. It only grows until it has room for `free_room` entries, and then drops repeats,
    /// and the entries before time `since`.
    #[inline(never)]
    pub fn make_room(&mut self, since: u64, free_room: usize) {
        let room = self.entries.capacity();
        let is_crowded = |trail: &Self| room == 0 || 2 * trail.entries.len() > room;
        if room >= free_room {
            self.forget_before(since);
            if is_crowded(self) {
                self.drop_repeats();
            }
        }
        if is_crowded(self) {
            self.entries.reserve_exact((2 * room).max(SHORTEST) - self.entries.len());
        }
    }

    /// Drops most of the entries that a later one repeats.
    fn drop_repeats(&mut self) {
        let entries = &mut self.entries[..];
        // By a hash of the bytes, the index of an entry that is kept.
        let mut kept = vec![u32::MAX; (2 * entries.len()).next_power_of_two()];
        let (mask, mut count) = (kept.len() - 1, 0);
        for index in 0..entries.len() {
            let entry = entries[index];
            let shift = (entry.length as usize + 17 * entry.position as usize).wrapping_mul(0x9e37);
            let known = &mut kept[(entry.place() + (entry.place() >> 9) * 9).wrapping_add(shift) & mask];
            match entries.get_mut(*known as usize).filter(|other| other.is_like(&entry)) {
                Some(other) if other.time < entry.time => *other = entry,
                Some(_) => {}
                None => {
                    (entries[count], *known) = (entry, count as u32);
                    count += 1;
                }
            }
        }
        self.entries.truncate(count);
    }
}
