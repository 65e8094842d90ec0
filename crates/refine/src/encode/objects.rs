//! Memory objects, named by numbers, and what never changes about them.
//!
//! An object term is a tree of choices whose leaves are constants or *outer* objects. Outer objects exist before the
//! call and belong to both sides: globals, and whatever the inputs point to. *Local* ones are made by one side. The
//! k-th local that the source lets the outside see corresponds to the k-th that the target does.

use std::collections::BTreeMap;
use std::rc::Rc;

use llvet_ir::Global;
use rustc_hash::FxHashMap;

use super::memory::{Byte, MemoryVersion};
use super::value::{Choose, Scalar};
use super::{Side, World};
use crate::term::{Node, Op, Term};

/// The width of an object's number. Outer objects have the top bit clear.
pub const OBJECT: u32 = 16;
/// The object of null, undef and their offsets. Its address is zero.
pub const NOWHERE: u64 = 0;
/// The object of a pointer made from an integer. Its address is zero too.
pub const WILD: u64 = 0x8000;
/// The object that may lie at zero in the other address spaces, and that their null points to.
pub const LOWEST: u64 = WILD - 1;
const FIRST_LOCAL: u64 = WILD + 1;
const FIRST_SHARED: u64 = 0xc000;
pub const MOST_LOCALS: usize = (FIRST_SHARED - FIRST_LOCAL) as usize;

/// The names of the oracles for what is known of an outer object.
pub const BASE: &str = "base";
pub const SIZE: &str = "size";
pub const WRITABLE: &str = "writable";
pub const HEAP: &str = "heap";

pub fn object_id(number: u64) -> Term {
    Term::number(OBJECT, number)
}

pub fn local_id(index: usize) -> Term {
    object_id(FIRST_LOCAL + index as u64)
}

/// A variable or function, matched between the modules by name.
pub struct GlobalObject {
    pub name: String,
    pub ids: [Option<Global>; 2],
    pub size: u64,
    /// Whether the definition is elsewhere, and may have more than `size` bytes.
    pub may_be_larger: bool,
    pub align: u64,
    pub is_function: bool,
    pub is_constant: bool,
    /// The bytes of a constant, if they are known.
    pub contents: Option<Rc<[Byte]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Stack,
    /// The copy that `byval` makes.
    Argument,
    Heap,
}

pub struct Local {
    pub side: Side,
    pub storage: Storage,
    pub size: Term,
    pub align: u64,
    pub base: Term,
    /// Each time that it may come alive: the condition, and the memory just before.
    pub births: Vec<(Term, MemoryVersion)>,
    /// Whether its frame has returned.
    pub has_expired: bool,
    /// Whether the outside can reach it, as far as the encoding has come.
    pub escaped: Term,
    /// Whether its address is turned into an integer.
    pub is_exposed: bool,
    /// Whether the outside is given a pointer to it, and not just that integer.
    pub is_shown: bool,
    /// Its rank among the locals that the outside sees.
    pub rank: Option<usize>,
    /// The locals that it may hold pointers to.
    pub holds: BTreeMap<usize, Term>,
    /// The marks of all the pointers that it may hold.
    pub held_marks: Term,
}

/// What a leaf of an object term is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaf {
    Wild,
    Local(usize),
    Outer,
}

impl Leaf {
    pub fn of(leaf: Term) -> Self {
        match leaf.small_value() {
            Some(WILD) => Self::Wild,
            Some(number @ FIRST_LOCAL..) => Self::Local((number - FIRST_LOCAL) as usize),
            _ => Self::Outer,
        }
    }
}

/// Applies `answer` to each leaf of an object term, and picks among the answers as the term does.
pub fn by_leaf<T: Choose>(object: Term, mut answer: impl FnMut(Term) -> T) -> T {
    fn walk<T: Choose>(term: Term, answer: &mut dyn FnMut(Term) -> T, done: &mut FxHashMap<Term, T>) -> T {
        if let Some(known) = done.get(&term) {
            return known.clone();
        }
        let result = match term.node() {
            Node::Ite(c, a, b) => T::choose(c, &walk(a, answer, done), &walk(b, answer, done)),
            _ => answer(term),
        };
        done.insert(term, result.clone());
        result
    }
    if matches!(object.node(), Node::Ite(..)) {
        walk(object, &mut answer, &mut FxHashMap::default())
    } else {
        answer(object)
    }
}

pub fn same_object(a: Term, b: Term) -> Term {
    if a == b { Term::truth(true) } else { by_leaf(a, |a| by_leaf(b, |b| a.equals(b))) }
}

pub fn is_object(object: Term, number: u64) -> Term {
    same_object(object, object_id(number))
}

/// The locals that `object` may be, each with the condition.
pub fn locals_in(object: Term) -> Vec<(usize, Term)> {
    let mut indices = Vec::new();
    by_leaf(object, |leaf| {
        if let Leaf::Local(index) = Leaf::of(leaf) {
            indices.push(index);
        }
        leaf
    });
    indices.into_iter().map(|index| (index, same_object(object, local_id(index)))).collect()
}

/// An outer object that the environment picks.
pub fn outer_object(name: &str, key: &[Term]) -> Term {
    Term::ask(name, key, OBJECT - 1).resize(OBJECT)
}

impl World<'_> {
    /// The global that a constant leaf names.
    pub fn global_of(&self, leaf: Term) -> Option<&GlobalObject> {
        self.globals.get((leaf.small_value()? as usize).checked_sub(1)?)
    }

    /// The globals, each with its object.
    pub fn numbered_globals(&self) -> impl Iterator<Item = (Term, &GlobalObject)> {
        self.globals.iter().zip(1..).map(|(global, number)| (object_id(number), global))
    }

    /// What `known` says of the global that the outer `leaf` is, and otherwise `other`.
    pub fn of_globals(&self, leaf: Term, other: Term, known: impl Fn(&GlobalObject) -> Option<Term>) -> Term {
        if leaf.is_constant() {
            return self.global_of(leaf).and_then(known).unwrap_or(other);
        }
        let answers = self.numbered_globals().filter_map(|(id, global)| Some((id, known(global)?)));
        answers.fold(other, |rest, (id, answer)| leaf.equals(id).ite(answer, rest))
    }

    /// Whether `variable` is the address of a local.
    pub fn is_placement(&self, variable: Term) -> bool {
        self.locals.iter().any(|local| local.base == variable)
    }

    pub fn word(&self, value: u64) -> Term {
        Term::number(self.width, value)
    }

    pub fn size(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Wild => self.word(0),
            Leaf::Local(index) => self.locals[index].size,
            Leaf::Outer => {
                let unknown = Term::ask(SIZE, &[leaf], self.width - 1).resize(self.width);
                let size = self.of_globals(leaf, unknown, |global| {
                    let least = self.word(global.size);
                    Some(least.ult(unknown).only_if(global.may_be_larger).ite(unknown, least))
                });
                leaf.equals_number(NOWHERE).only_if(!self.null_is_valid).ite(self.word(0), size)
            }
        })
    }

    pub fn base(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Wild => self.word(0),
            Leaf::Local(index) => self.locals[index].base,
            Leaf::Outer => self.is_at_zero(leaf).ite(self.word(0), Term::ask(BASE, &[leaf], self.width)),
        })
    }

    pub fn is_at_zero(&self, object: Term) -> Term {
        is_object(object, NOWHERE) | is_object(object, LOWEST).only_if(self.has_other_spaces)
    }

    pub fn address(&self, pointer: Scalar) -> Term {
        self.base(pointer.object()) + pointer.bits
    }

    /// The offset that `address` has in `object`.
    pub fn offset_of(&self, address: Term, object: Term) -> Term {
        match (address.node(), object.node()) {
            (Node::Ite(c, a, b), Node::Ite(d, x, y)) if c == d && object.is_shallow() => {
                c.ite(self.offset_of(a, x), self.offset_of(b, y))
            }
            _ => address - self.base(object),
        }
    }

    pub fn is_null(&self, pointer: Scalar) -> Term {
        // An object's first byte is not at zero, so that needs no look at its address.
        if pointer.bits.is_never() {
            return self.is_at_zero(pointer.object()) | is_object(pointer.object(), WILD);
        }
        self.address(pointer).is_zero()
    }

    /// Whether the address is a multiple of `align`, a power of two.
    pub fn is_aligned(&self, pointer: Scalar, align: u64) -> Term {
        let count = align.trailing_zeros().min(self.width);
        if count == 0 {
            return Term::truth(true);
        }
        let low = by_leaf(pointer.object(), |leaf| {
            let known = match Leaf::of(leaf) {
                Leaf::Local(index) => self.locals[index].align,
                _ => self.global_of(leaf).map_or(1, |global| global.align),
            };
            if known >= align { Term::zero(count) } else { self.base(leaf).resize(count) }
        });
        (low + pointer.bits.resize(count)).is_zero()
    }

    /// Whether the `length` bytes at `pointer` lie in its object.
    pub fn is_in_bounds(&self, pointer: Scalar, length: Term) -> Term {
        let end = pointer.bits.small_value().zip(length.small_value()).and_then(|(start, n)| start.checked_add(n));
        if end.zip(self.global_of(pointer.object())).is_some_and(|(end, global)| end <= global.size) {
            return Term::truth(true);
        }
        let size = self.size(pointer.object());
        // Sizes are below half the address space, so the sum does not wrap.
        !pointer.bits.sign() & !length.sign() & (pointer.bits + length).ule(size)
    }

    pub fn is_writable(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Outer => {
                self.of_globals(leaf, Term::ask(WRITABLE, &[leaf], 1), |global| Some(Term::truth(!global.is_constant)))
            }
            _ => Term::truth(true),
        })
    }

    /// Whether it is a global that `test` accepts.
    pub fn is_global(&self, object: Term, test: impl Fn(&GlobalObject) -> bool) -> Term {
        by_leaf(object, |leaf| self.of_globals(leaf, Term::truth(false), |g| test(g).then(|| Term::truth(true))))
    }

    /// Whether it is a local that `test` accepts.
    pub fn is_local(&self, object: Term, test: impl Fn(usize, &Local) -> bool) -> Term {
        by_leaf(object, |leaf| Term::truth(matches!(Leaf::of(leaf), Leaf::Local(at) if test(at, &self.locals[at]))))
    }

    pub fn is_heap(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Wild => Term::truth(false),
            Leaf::Local(index) => Term::truth(self.locals[index].storage == Storage::Heap),
            Leaf::Outer => !self.is_global(leaf, |_| true) & Term::ask(HEAP, &[leaf], 1),
        })
    }

    /// The name that the outside knows `object` by.
    pub fn shared_name(&self, object: Term) -> Term {
        by_leaf(object, |leaf| match Leaf::of(leaf) {
            Leaf::Local(index) if let Some(rank) = self.locals[index].rank => object_id(FIRST_SHARED + rank as u64),
            _ => leaf,
        })
    }

    /// Gives a local the next rank of its side, unless it has one.
    pub fn publish(&mut self, index: usize) {
        let published = &mut self.published[self.locals[index].side as usize];
        self.locals[index].rank.get_or_insert_with(|| {
            published.push(index);
            published.len() - 1
        });
    }

    /// The source's and the target's locals that correspond.
    pub fn counterparts(&self) -> Vec<(usize, usize)> {
        self.published[0].iter().copied().zip(self.published[1].iter().copied()).collect()
    }

    /// The locals of `side` that the outside can reach now, each with the condition.
    pub fn escaped(&self, side: Side) -> Vec<(usize, Term)> {
        let published = self.published[side as usize].iter().map(|&index| (index, self.locals[index].escaped));
        published.filter(|(_, escaped)| !escaped.is_never()).collect()
    }

    /// An object that the environment picks: an outer one, or one of `locals` where its condition holds.
    pub fn given_object(&self, name: &str, key: &[Term], locals: &[(usize, Term)]) -> Term {
        locals.iter().fold(outer_object(name, key), |rest, &(index, condition)| {
            let is_picked = Term::ask(&format!("{name}.local"), key, OBJECT).equals(self.shared_name(local_id(index)));
            (condition & is_picked).ite(local_id(index), rest)
        })
    }
}

impl Term {
    /// Whether it has few enough choices in it to follow each without remembering.
    fn is_shallow(self) -> bool {
        fn within(term: Term, depth: u32) -> bool {
            match term.node() {
                Node::Ite(_, a, b) => depth > 0 && within(a, depth - 1) && within(b, depth - 1),
                Node::Binary(Op::Concat, ..) | Node::Constant(_) => true,
                _ => false,
            }
        }
        within(self, 6)
    }
}
