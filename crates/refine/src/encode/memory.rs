//! Memory as the history of its changes. A read walks back through it, so the solver needs no theory of arrays.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::World;
use super::objects::{Leaf, NOWHERE, by_leaf, object_id, same_object};
use super::value::{Choose, MARKS, Provenance, Scalar};
use crate::solve::{MOST_TERMS, Unknown};
use crate::term::{Node, Op, Role, SOURCE_ROLES, Term};

/// The names of the oracles for the bytes that the environment has written. Their key is the number of outside calls
/// so far, the object, and the offset; for [`POINTEES`], the number of the aligned word.
pub const BITS: &str = "bits";
pub const POISON: &str = "poison";
pub const UNDEF: &str = "undef";
pub const POINTEES: &str = "pointee";
pub const DEAD: &str = "dead";
/// The width of a count of outside calls.
pub const CALLS: u32 = 16;

const MOST_READS: usize = 4_000_000;
/// The most bytes of a constant that a read at an unknown offset picks among.
const LONGEST_TABLE: usize = 4096;
/// The most bytes of a constant that a pointer from the environment is known to see.
const LONGEST_ALIASED: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Byte {
    /// For a piece of a pointer, a byte of its address.
    pub bits: Term,
    /// A mask.
    pub poison: Term,
    /// A mask, of bits that are undef afresh at every load.
    pub undef: Term,
    /// Whether it was stored as anything but a pointer.
    pub is_data: Term,
    /// Whether it was stored as a pointer. The environment's bytes are neither, and may be either.
    pub is_pointer: Term,
    pub provenance: Provenance,
}

impl Byte {
    pub fn data(bits: Term, poison: Term) -> Self {
        let provenance = Provenance::of(object_id(NOWHERE));
        Self {
            bits,
            poison,
            undef: Term::zero(8),
            is_data: Term::truth(true),
            is_pointer: Term::truth(false),
            provenance,
        }
    }

    pub fn known(value: u8) -> Self {
        Self::data(Term::number(8, value.into()), Term::zero(8))
    }

    pub fn unwritten() -> Self {
        Self { undef: Term::ones(8), is_data: Term::truth(false), ..Self::known(0) }
    }

    /// With poison for undef, and all poison if it `is_spoilt`.
    pub fn loosened(self, is_spoilt: Term) -> Self {
        Self { poison: self.poison | self.undef | is_spoilt.resize_signed(8), ..self }
    }

    /// Its bits, with a new variable in the place of the undef ones.
    pub fn loaded(self) -> Term {
        if self.undef.is_never() {
            return self.bits;
        }
        let any = Term::variable(8, Role::Undef, Some(self.undef));
        match self.undef.node() {
            Node::SignExtend(all) if all.width() == 1 => all.ite(any, self.bits),
            _ => self.bits & !self.undef | any & self.undef,
        }
    }
}

impl Choose for Byte {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        let (x, y) = (if a.is_data.is_always() { b } else { a }, if b.is_data.is_always() { a } else { b });
        Self {
            bits: condition.ite(a.bits, b.bits),
            poison: condition.ite(a.poison, b.poison),
            undef: condition.ite(a.undef, b.undef),
            is_data: condition.ite(a.is_data, b.is_data),
            is_pointer: condition.ite(a.is_pointer, b.is_pointer),
            provenance: Provenance::choose(condition, &x.provenance, &y.provenance),
        }
    }
}

/// The state of memory after some change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryVersion(pub usize);

impl MemoryVersion {
    /// As the caller left it.
    pub const INITIAL: Self = Self(0);
}

/// The objects that an outside call may touch in some way.
#[derive(Clone)]
pub struct Reach {
    /// Whether all outer objects are among them.
    pub outer: Term,
    /// Further objects, each with the condition.
    pub objects: Vec<(Term, Term)>,
}

impl Reach {
    pub fn includes(&self, leaf: Term) -> Term {
        let named = self.objects.iter().map(|&(object, condition)| condition & same_object(object, leaf));
        self.outer.only_if(Leaf::of(leaf) == Leaf::Outer) | Term::any(named)
    }

    pub fn is_empty(&self) -> bool {
        self.outer.is_never() && self.objects.iter().all(|(_, condition)| condition.is_never())
    }
}

/// What an outside call does to memory.
pub struct Havoc {
    /// How many outside calls there have been, with this one.
    pub number: Term,
    pub reads: Reach,
    pub writes: Reach,
    pub may_free: Term,
    /// The locals that it may store pointers to.
    pub locals: Vec<(usize, Term)>,
    /// The marks that the pointers which it stores may have.
    pub marks: Term,
}

/// What is written to a range of bytes.
#[derive(Clone)]
pub enum Contents {
    Bytes(Rc<[Byte]>),
    Repeated(Byte),
    Copy {
        memory: MemoryVersion,
        from: Scalar,
    },
    /// The same, with poison for undef.
    LooseCopy {
        memory: MemoryVersion,
        from: Scalar,
    },
}

#[derive(Clone)]
pub enum Change {
    Initial,
    Write {
        at: Scalar,
        length: Term,
        contents: Contents,
    },
    Life {
        object: Term,
        is_alive: bool,
    },
    Call(Rc<Havoc>),
    /// If the condition holds, memory is this other one.
    Unless(Term, MemoryVersion),
}

/// A byte's place. `word` is the aligned word that it lies in, if that is known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub object: Term,
    pub offset: Term,
    pub word: Option<Term>,
}

impl Cell {
    pub fn at(pointer: Scalar, index: u64) -> Self {
        Self { object: pointer.object(), offset: pointer.bits.plus(index as i64), word: None }
    }
}

pub struct History {
    changes: Vec<(MemoryVersion, Change)>,
    bytes: FxHashMap<(MemoryVersion, Cell), Byte>,
    lives: FxHashMap<(MemoryVersion, Term), Term>,
}

impl History {
    pub fn new() -> Self {
        let (bytes, lives) = Default::default();
        Self { changes: vec![(MemoryVersion::INITIAL, Change::Initial)], bytes, lives }
    }

    /// Fails once the encoding is too large. From then on reads give any answer, so as to end soon.
    pub fn check_limits(&self) -> Result<(), Unknown> {
        let is_too_large = self.bytes.len() + self.lives.len() > MOST_READS || Term::count() > MOST_TERMS;
        if is_too_large { Err(Unknown::TooLarge) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.check_limits().is_err()
    }

    pub fn after(&mut self, memory: MemoryVersion, change: Change) -> MemoryVersion {
        self.changes.push((memory, change));
        MemoryVersion(self.changes.len() - 1)
    }

    pub fn choose(&mut self, condition: Term, a: MemoryVersion, b: MemoryVersion) -> MemoryVersion {
        match () {
            () if a == b || condition.is_always() => a,
            () if condition.is_never() => b,
            () => self.after(b, Change::Unless(condition, a)),
        }
    }
}

/// `bytes[index]`, or any byte if that is out of range.
fn select(bytes: &[Byte], index: Term) -> Byte {
    if let Some(index) = index.small_value() {
        return bytes[(index as usize).min(bytes.len() - 1)];
    }
    let Some(bit) = (bytes.len() - 1).checked_ilog2() else { return bytes[0] };
    let (low, high) = bytes.split_at(1 << bit);
    if bit >= index.width() {
        select(low, index)
    } else {
        Byte::choose(index.bit(bit), &select(high, index), &select(low, index))
    }
}

impl World<'_> {
    pub fn read(&mut self, memory: MemoryVersion, cell: Cell) -> Byte {
        by_leaf(cell.object, |object| self.read_leaf(memory, Cell { object, ..cell }))
    }

    pub(super) fn read_leaf(&mut self, memory: MemoryVersion, cell: Cell) -> Byte {
        if let Some(&byte) = self.history.bytes.get(&(memory, cell)) {
            return byte;
        }
        if self.history.is_spent() {
            return Byte::unwritten();
        }
        let (before, change) = self.history.changes[memory.0].clone();
        let newer = match change {
            Change::Initial => Some((Term::truth(true), self.initial_byte(cell))),
            Change::Life { .. } => None,
            Change::Unless(condition, other) => Some((condition, self.read_leaf(other, cell))),
            Change::Write { at, length, contents } => {
                let (is_same, index) = (same_object(at.object(), cell.object), || cell.offset - at.bits);
                let is_hit = if is_same.is_never() { is_same } else { is_same & index().ult(length) };
                (!is_hit.is_never()).then(|| (is_hit, self.written_byte(&contents, index())))
            }
            Change::Call(havoc) => {
                // A callee that cannot read a byte cannot write it back either, so it must be able to leave it alone.
                let key = [havoc.number, self.shared_name(cell.object), cell.offset];
                let is_hit = havoc.writes.includes(cell.object)
                    & self.is_writable(cell.object)
                    & (havoc.reads.includes(cell.object) | Term::ask("overwrites", &key, 1));
                (!is_hit.is_never()).then(|| (is_hit, self.given_byte(havoc.number, cell, &havoc.locals, havoc.marks)))
            }
        };
        let byte = match newer {
            Some((is_hit, byte)) if is_hit.is_always() => byte,
            Some((is_hit, byte)) => Byte::choose(is_hit, &byte, &self.read_leaf(before, cell)),
            None => self.read_leaf(before, cell),
        };
        self.history.bytes.insert((memory, cell), byte);
        byte
    }

    fn written_byte(&mut self, contents: &Contents, index: Term) -> Byte {
        match contents {
            Contents::Bytes(bytes) => select(bytes, index),
            Contents::Repeated(byte) => Byte { bits: Scalar::plain(byte.bits).look(Role::Undef).bits, ..*byte },
            &Contents::LooseCopy { memory, from } => {
                self.written_byte(&Contents::Copy { memory, from }, index).loosened(Term::truth(false))
            }
            Contents::Copy { memory, from } => {
                self.read(*memory, Cell { object: from.object(), offset: from.bits + index, word: None })
            }
        }
    }

    /// The number of the aligned word that holds a byte.
    pub fn word_of(&self, object: Term, offset: Term) -> Term {
        (self.base(object) + offset).shift(Op::LShr, self.word((self.width / 8).trailing_zeros().into()))
    }

    /// A byte that the environment wrote. All bytes of an aligned word point to one object.
    fn given_byte(&mut self, number: Term, cell: Cell, locals: &[(usize, Term)], marks: Term) -> Byte {
        let name = self.shared_name(cell.object);
        let key = [number, name, cell.offset];
        let word = [number, name, cell.word.unwrap_or_else(|| self.word_of(cell.object, cell.offset))];
        let undef_bits = if self.is_undef_partial { Term::ask("undef bits", &key, 8) } else { Term::ones(8) };
        let marks = marks & Term::ask("marks", &word, MARKS);
        Byte {
            bits: Term::ask(BITS, &key, 8),
            poison: Term::ask(POISON, &key, self.poison_width).resize_signed(8),
            undef: self.is_given_undef(UNDEF, &key).resize_signed(8) & undef_bits,
            is_data: Term::truth(false),
            is_pointer: Term::truth(false),
            provenance: Provenance { object: self.given_object(POINTEES, &word, locals), marks },
        }
    }

    fn initial_byte(&mut self, cell: Cell) -> Byte {
        if Leaf::of(cell.object) != Leaf::Outer {
            return Byte::unwritten();
        }
        let is_usable = |bytes: &Rc<[Byte]>| cell.offset.is_constant() || bytes.len() <= LONGEST_TABLE;
        if let Some(bytes) = self.global_of(cell.object).and_then(|global| global.contents.clone()).filter(is_usable) {
            return select(&bytes, cell.offset);
        }
        let byte = self.given_byte(Term::zero(CALLS), cell, &[], Term::zero(MARKS));
        if cell.object.has(Role::Late) {
            return byte;
        }
        let mut is_vague = Term::truth(false);
        for (id, bytes) in
            self.numbered_globals().filter_map(|(id, g)| Some((id, g.contents.clone()?))).collect::<Vec<_>>()
        {
            let is_there = cell.object.equals(id) & cell.offset.ult(self.word(bytes.len() as u64));
            let is_plain = |byte: &Byte| byte.is_data.is_always() && byte.bits.is_constant() && byte.poison.is_never();
            if is_there.is_never()
                || is_there.contains(SOURCE_ROLES)
                || bytes.len() > LONGEST_ALIASED
                || !bytes.iter().all(is_plain)
            {
                is_vague |= is_there;
                continue;
            }
            let agrees = byte.bits.equals(select(&bytes, cell.offset).bits) & (byte.poison | byte.undef).is_zero();
            self.lazy_facts.push(is_there.implies(agrees));
        }
        self.doubt(is_vague, "the contents of a constant that is reached in a roundabout way");
        byte
    }

    pub fn is_alive(&mut self, memory: MemoryVersion, object: Term) -> Term {
        by_leaf(object, |leaf| self.is_leaf_alive(memory, leaf))
    }

    fn is_leaf_alive(&mut self, memory: MemoryVersion, leaf: Term) -> Term {
        if self.global_of(leaf).is_some() || self.history.is_spent() {
            return Term::truth(true);
        }
        if let Some(&known) = self.history.lives.get(&(memory, leaf)) {
            return known;
        }
        let (before, change) = self.history.changes[memory.0].clone();
        let answer = match change {
            Change::Initial if Leaf::of(leaf) != Leaf::Outer => Term::truth(false),
            Change::Initial => self.is_global(leaf, |_| true) | !Term::ask(DEAD, &[leaf], 1),
            Change::Life { object, is_alive } if object == leaf => Term::truth(is_alive),
            Change::Life { object, is_alive } => {
                same_object(object, leaf).ite(Term::truth(is_alive), self.is_leaf_alive(before, leaf))
            }
            Change::Write { .. } => self.is_leaf_alive(before, leaf),
            Change::Unless(c, other) => c.ite(self.is_leaf_alive(other, leaf), self.is_leaf_alive(before, leaf)),
            Change::Call(havoc) => {
                let frees = Term::ask("frees", &[havoc.number, self.shared_name(leaf)], 1);
                let may = havoc.may_free
                    & self.is_heap(leaf)
                    & (havoc.writes.includes(leaf) | Term::truth(Leaf::of(leaf) == Leaf::Outer));
                self.is_leaf_alive(before, leaf) & !(may & frees)
            }
        };
        self.history.lives.insert((memory, leaf), answer);
        answer
    }
}
