//! Where poison and undef came from, and their path through memory and calls.
//!
//! An [`Origin`] is a node: either a source, or one hop on from another node. Nodes are interned and paths are cut
//! short, so a loop that keeps making or moving poison does not grow the table.

use std::fmt::{self, Write};

use llvet_memory::{Point, Promise};
use llvet_report::{Finding, Hop};
use llvet_semantics::{Origin, Rule, State, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Hop {
        from: Origin,
        hop: Hop,
    },
    /// Breaking the rule made poison. If it has a note, the point has done so often, and `why` is of the last time.
    Poison {
        rule: Rule,
        why: String,
        note: Option<u32>,
    },
    Undef {
        why: String,
    },
    /// The constant `poison` or `undef`.
    Literal,
    /// Bytes of the object that was made at the node's point.
    Unwritten,
    /// A read that has been reported or suppressed, and that the run went on from. What it gave causes no further report.
    Reported,
    /// A load that was UB unless it was speculated.
    Deferred {
        load: Box<DeferredLoad>,
        reported: bool,
    },
}

/// The fault of a load that may have been speculated.
#[derive(Clone, Debug)]
pub(crate) struct DeferredLoad {
    pub finding: Finding,
    /// The promise that it breaks, if any.
    pub promise: Option<Promise>,
}

/// The operands with which a binary instruction last made poison of an origin that stands for many times.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct OperandNote {
    /// In the instruction's order.
    pub operands: [u64; 2],
    /// Whether they are newer than the origin's explanation.
    pub is_unworded: bool,
}

/// The sources at one point that get a node, and so an explanation, of their own.
const SOURCES_PER_POINT: usize = 16;
const LONGEST_PATH: usize = 24;
const MOST_NODES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Identity {
    Hop(Origin, Hop),
    Undef,
    Literal,
    Unwritten,
    Reported,
    Deferred,
}

/// The nodes of one run.
#[derive(Clone, Debug)]
pub struct Origins {
    nodes: Vec<(Point, Node)>,
    interned: FxHashMap<(Point, Identity), Origin>,
    poison: FxHashMap<(Point, Rule), Vec<Origin>>,
    scratch: String,
    /// An engine writes these in place of wording each time.
    pub operand_notes: Vec<OperandNote>,
}

impl Default for Origins {
    fn default() -> Self {
        let nodes = vec![(Point::NONE, Node::Unwritten)];
        Self {
            nodes,
            interned: FxHashMap::default(),
            poison: FxHashMap::default(),
            scratch: String::new(),
            operand_notes: Vec::new(),
        }
    }
}

impl Origins {
    fn intern(&mut self, point: Point, identity: Identity, node: impl FnOnce() -> Node) -> Origin {
        *self.interned.entry((point, identity)).or_insert_with(|| {
            self.nodes.push((point, node()));
            Origin(self.nodes.len() as u32 - 1)
        })
    }

    pub(crate) fn poison(&mut self, point: Point, rule: Rule, why: fmt::Arguments<'_>) -> Origin {
        self.scratch.clear();
        self.scratch.write_fmt(why).expect("a string takes any text");
        let known = self.poison.entry((point, rule)).or_default();
        if let Some(&last) = known.get(SOURCES_PER_POINT) {
            if let (_, Node::Poison { why, note: Some(note), .. }) = &mut self.nodes[last.0 as usize] {
                self.operand_notes[*note as usize].is_unworded = false;
                std::mem::swap(why, &mut self.scratch);
            }
            return last;
        }
        let same = |origin: &&Origin| matches!(&self.nodes[origin.0 as usize].1, Node::Poison { why, .. } if *why == self.scratch);
        if let Some(&origin) = known.iter().find(same) {
            return origin;
        }
        let origin = Origin(self.nodes.len() as u32);
        let note = (known.len() == SOURCES_PER_POINT).then_some(self.operand_notes.len() as u32);
        self.operand_notes.extend(note.map(|_| OperandNote::default()));
        self.nodes.push((point, Node::Poison { rule, why: self.scratch.clone(), note }));
        known.push(origin);
        origin
    }

    /// The index of an origin's note, if it stands for all further poison that is made at `point`.
    pub fn note_at(&self, origin: Origin, point: Point) -> Option<u32> {
        match self.node(origin) {
            (at, Node::Poison { note, .. }) if at == point => *note,
            _ => None,
        }
    }

    pub(crate) fn undef(&mut self, point: Point, why: fmt::Arguments<'_>) -> Origin {
        self.intern(point, Identity::Undef, || Node::Undef { why: why.to_string() })
    }

    pub(crate) fn literal(&mut self, point: Point) -> Origin {
        self.intern(point, Identity::Literal, || Node::Literal)
    }

    pub(crate) fn reported(&mut self, point: Point) -> Origin {
        self.intern(point, Identity::Reported, || Node::Reported)
    }

    /// The bytes of the object that was made at `allocated`, before they are written.
    pub fn unwritten(&mut self, allocated: Point) -> Origin {
        self.intern(allocated, Identity::Unwritten, || Node::Unwritten)
    }

    /// Remembers the latest fault of the load at `point`.
    pub(crate) fn defer(&mut self, point: Point, latest: DeferredLoad) -> Origin {
        let first = || Node::Deferred { load: Box::new(latest.clone()), reported: false };
        let origin = self.intern(point, Identity::Deferred, first);
        if let (_, Node::Deferred { load, .. }) = &mut self.nodes[origin.0 as usize] {
            **load = latest;
        }
        origin
    }

    /// The fault that `origin` remembers, if any, which counts as reported from now on.
    pub(crate) fn take_deferred(&mut self, origin: Origin) -> Option<DeferredLoad> {
        let source = self.source(origin);
        let (_, Node::Deferred { load, reported }) = &mut self.nodes[source.0 as usize] else { return None };
        *reported = true;
        Some((**load).clone())
    }

    /// The remembered faults whose poison never mattered.
    pub(crate) fn unreported(&self) -> impl Iterator<Item = &DeferredLoad> {
        self.nodes.iter().filter_map(|(_, node)| match node {
            Node::Deferred { load, reported: false } => Some(&**load),
            _ => None,
        })
    }

    /// The origin one hop on. A path that comes back to a point is cut back to it.
    pub fn after(&mut self, from: Origin, point: Point, hop: Hop) -> Origin {
        let identity = Identity::Hop(from, hop);
        if let Some(&known) = self.interned.get(&(point, identity)) {
            return known;
        }
        if self.interned.len() >= MOST_NODES {
            return from;
        }
        let is_here = |origin: &Origin| matches!(self.node(*origin), (at, Node::Hop { hop: its, .. }) if (at, *its) == (point, hop));
        let earlier = self.path(from).find(is_here).or_else(|| self.path(from).nth(LONGEST_PATH).map(|_| from));
        match earlier {
            Some(earlier) => *self.interned.entry((point, identity)).or_insert(earlier),
            None => self.intern(point, identity, || Node::Hop { from, hop }),
        }
    }

    /// Adds a hop to the path of every poison or undef scalar in `value`.
    pub fn follow(&mut self, value: &mut Value, point: Point, hop: Hop) {
        value.for_each_scalar_mut(&mut |scalar| {
            if let State::Poison(origin) | State::Undef(llvet_semantics::Undef { origin, .. }) = &mut scalar.state {
                *origin = self.after(*origin, point, hop);
            }
        });
    }

    pub(crate) fn node(&self, origin: Origin) -> (Point, &Node) {
        let (point, node) = &self.nodes[origin.0 as usize];
        (*point, node)
    }

    /// Where the poison or undef of `origin` was made.
    pub(crate) fn source(&self, origin: Origin) -> Origin {
        self.path(origin).last().unwrap_or(origin)
    }

    /// Whether `origin` comes from a read that has been reported.
    pub(crate) fn is_reported(&self, origin: Origin) -> bool {
        matches!(self.node(self.source(origin)).1, Node::Reported)
    }

    /// From `origin` back to its source.
    pub(crate) fn path(&self, origin: Origin) -> impl Iterator<Item = Origin> + '_ {
        std::iter::successors(Some(origin), |&origin| match self.node(origin).1 {
            Node::Hop { from, .. } => Some(*from),
            _ => None,
        })
    }
}
