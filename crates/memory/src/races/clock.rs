//! Vector clocks that share what they have in common.
//!
//! A clock has a time for every thread that has ever run, and a program may start threads without end. So the times of all
//! but the first few lie in trees. A copy shares the trees, and a join passes over the parts that it shares or has met before.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::model::ThreadId;

/// Each level of a tree takes this many bits of a thread's number.
const DIGIT: u32 = 4;
const WIDTH: usize = 1 << DIGIT;

/// `None` has time zero for all its threads.
type Tree = Option<Rc<Node>>;

#[derive(Clone, Debug)]
enum Node {
    Times([u32; WIDTH]),
    Parts([Tree; WIDTH]),
}

/// For each thread, how much of it happens before.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    first: [u32; WIDTH],
    /// For the threads whose numbers have two digits, then three, and so on.
    rest: Vec<Tree>,
}

fn digit(thread: ThreadId, level: usize) -> usize {
    (thread.0 >> (DIGIT * level as u32)) as usize % WIDTH
}

/// The level of a thread's first digit.
fn height(thread: ThreadId) -> usize {
    (thread.0.max(1).ilog2() / DIGIT) as usize
}

impl Clock {
    /// A thread's time.
    #[inline]
    pub fn of(&self, thread: ThreadId) -> u32 {
        match self.first.get(thread.0 as usize) {
            Some(&time) => time,
            None => self.in_tree(thread).unwrap_or(0),
        }
    }

    fn in_tree(&self, thread: ThreadId) -> Option<u32> {
        let mut level = height(thread);
        let mut tree = self.rest.get(level - 1)?;
        loop {
            match tree.as_deref()? {
                Node::Times(times) => return Some(times[digit(thread, 0)]),
                Node::Parts(parts) => tree = &parts[digit(thread, level)],
            }
            level -= 1;
        }
    }

    /// Changes a thread's time.
    pub fn set(&mut self, thread: ThreadId, time: u32) {
        let mut level = height(thread);
        if level == 0 {
            self.first[digit(thread, 0)] = time;
            return;
        }
        self.rest.resize(self.rest.len().max(level), None);
        let mut tree = &mut self.rest[level - 1];
        loop {
            let empty = || Rc::new(if level == 0 { Node::Times([0; WIDTH]) } else { Node::Parts(Default::default()) });
            match Rc::make_mut(tree.get_or_insert_with(empty)) {
                Node::Times(times) => return times[digit(thread, 0)] = time,
                Node::Parts(parts) => tree = &mut parts[digit(thread, level)],
            }
            level -= 1;
        }
    }

    pub(super) fn tick(&mut self, thread: ThreadId) {
        self.set(thread, self.of(thread).saturating_add(1));
    }

    #[inline]
    pub(super) fn join(&mut self, other: &Self, joins: &mut Joins) {
        self.first = later_times(&self.first, &other.first);
        if self.rest.len() < other.rest.len() {
            self.rest.resize(other.rest.len(), None);
        }
        for (ours, theirs) in self.rest.iter_mut().zip(&other.rest) {
            *ours = joins.join(ours, theirs).into_tree(ours, theirs);
        }
    }

    /// Whether no time of `other` is later.
    pub(super) fn includes(&self, other: &Self, joins: &mut Joins) -> bool {
        let tree = |index| self.rest.get(index).unwrap_or(&None);
        later_times(&self.first, &other.first) == self.first
            && other.rest.iter().enumerate().all(|(index, theirs)| joins.join(tree(index), theirs).is_ours())
    }

    /// Whether nothing but joins that brought no news has happened to this clock since `earlier` was cloned from it.
    pub fn is_copy_of(&self, earlier: &Self) -> bool {
        let tree_of_earlier = |index| earlier.rest.get(index).unwrap_or(&None);
        self.first == earlier.first
            && self.rest.iter().enumerate().all(|(index, tree)| is_same(tree, tree_of_earlier(index)))
    }

    /// Whether every thread has the same time in both.
    pub fn has_times_of(&self, other: &Self) -> bool {
        self.includes(other, &mut Joins::default()) && other.includes(self, &mut Joins::default())
    }
}

#[inline]
fn later_times(ours: &[u32; WIDTH], theirs: &[u32; WIDTH]) -> [u32; WIDTH] {
    std::array::from_fn(|index| ours[index].max(theirs[index]))
}

fn is_same(first: &Tree, second: &Tree) -> bool {
    first.as_ref().map(Rc::as_ptr) == second.as_ref().map(Rc::as_ptr)
}

/// What the join of two trees is.
#[derive(Clone, Debug)]
enum Joined {
    Either,
    Ours,
    Theirs,
    New(Rc<Node>),
}

impl Joined {
    /// `new` is needed only if the join is neither of the two.
    fn of(is_ours: bool, is_theirs: bool, new: impl FnOnce() -> Node) -> Self {
        match (is_ours, is_theirs) {
            (true, true) => Self::Either,
            (true, false) => Self::Ours,
            (false, true) => Self::Theirs,
            (false, false) => Self::New(Rc::new(new())),
        }
    }

    fn is_ours(&self) -> bool {
        matches!(self, Self::Either | Self::Ours)
    }

    fn is_theirs(&self) -> bool {
        matches!(self, Self::Either | Self::Theirs)
    }

    fn into_tree(self, ours: &Tree, theirs: &Tree) -> Tree {
        match self {
            Self::Either | Self::Ours => ours.clone(),
            Self::Theirs => theirs.clone(),
            Self::New(node) => Some(node),
        }
    }
}

/// A join with its two trees, which while it holds them neither change nor give up their addresses.
type KnownJoin = (Joined, [Rc<Node>; 2]);

/// Recent joins of trees, by the addresses of both.
#[derive(Clone, Debug, Default)]
pub(super) struct Joins {
    known: FxHashMap<[*const Node; 2], KnownJoin>,
    threads: usize,
    /// How many joins were not known.
    worked_out: u64,
}

impl Joins {
    /// Forgetting costs a walk of whole trees, so with more threads it must be rarer.
    pub fn count_thread(&mut self) {
        self.threads += 1;
    }

    #[inline]
    fn join(&mut self, ours: &Tree, theirs: &Tree) -> Joined {
        match (ours, theirs) {
            _ if is_same(ours, theirs) => Joined::Either,
            (_, None) => Joined::Ours,
            (None, _) => Joined::Theirs,
            (Some(ours), Some(theirs)) => self.join_nodes(ours, theirs),
        }
    }

    fn join_nodes(&mut self, ours: &Rc<Node>, theirs: &Rc<Node>) -> Joined {
        let (our_parts, their_parts) = match (&**ours, &**theirs) {
            (Node::Times(ours), Node::Times(theirs)) => {
                let times = later_times(ours, theirs);
                return Joined::of(times == *ours, times == *theirs, || Node::Times(times));
            }
            (Node::Parts(ours), Node::Parts(theirs)) => (ours, theirs),
            _ => unreachable!("trees at the same place have the same height"),
        };
        let key = [Rc::as_ptr(ours), Rc::as_ptr(theirs)];
        if let Some((joined, _)) = self.known.get(&key) {
            return joined.clone();
        }
        self.worked_out += 1;
        let worked_out = self.worked_out;
        let parts: [Joined; WIDTH] = std::array::from_fn(|index| self.join(&our_parts[index], &their_parts[index]));
        let part = |index: usize| parts[index].clone().into_tree(&our_parts[index], &their_parts[index]);
        let (is_ours, is_theirs) = (parts.iter().all(Joined::is_ours), parts.iter().all(Joined::is_theirs));
        let joined = Joined::of(is_ours, is_theirs, || Node::Parts(std::array::from_fn(part)));
        // A tree with a part that has just changed will soon change again. Any other is remembered the next time.
        if self.worked_out != worked_out {
            return joined;
        }
        if self.known.len() > 1024 + self.threads / 8 {
            self.known.clear();
        }
        self.known.insert(key, (joined.clone(), [ours.clone(), theirs.clone()]));
        joined
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand_xoshiro::Xoshiro256PlusPlus;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::*;

    #[test]
    fn clocks_hold_what_plain_maps_do() {
        const THREADS: [u32; 12] = [0, 1, 15, 16, 17, 40, 255, 256, 4095, 4096, 70_000, u32::MAX];
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut below = |bound: usize| random.next_u64() as usize % bound;
        let mut clocks = vec![(Clock::default(), BTreeMap::<u32, u32>::new()); 6];
        let mut joins = Joins::default();
        for _ in 0..20_000 {
            let (other, their_times) = clocks[below(6)].clone();
            let (clock, times) = &mut clocks[below(6)];
            let includes = their_times.iter().all(|(thread, time)| times.get(thread) >= Some(time));
            assert_eq!(clock.includes(&other, &mut joins), includes);
            assert_eq!(clock.has_times_of(&other), *times == their_times);
            match below(8) {
                0 => (*clock, *times) = (other, their_times),
                1 | 2 => {
                    let before = clock.clone();
                    clock.join(&other, &mut joins);
                    assert_eq!(clock.is_copy_of(&before), includes);
                    for (thread, time) in their_times {
                        times.entry(thread).and_modify(|ours| *ours = time.max(*ours)).or_insert(time);
                    }
                }
                _ => {
                    let thread = THREADS[below(THREADS.len())];
                    clock.tick(ThreadId(thread));
                    *times.entry(thread).or_default() += 1;
                }
            }
            for thread in THREADS {
                assert_eq!(clock.of(ThreadId(thread)), times.get(&thread).copied().unwrap_or(0));
            }
        }
    }
}
