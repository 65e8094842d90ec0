//! Symbolic values. A value is the list of its scalars, with vectors and aggregates flattened.
//!
//! A scalar stands for a set: one member for each setting of the undef variables in its terms.

use llvet_ir::{FloatKind, Module, Type, TypeData};
use rustc_hash::FxHashMap;

use super::Unmodelled;
use super::objects::{NOWHERE, object_id};
use crate::term::{Node, Op, Role, Substitution, Term};

/// The most scalars in one value.
const MOST_SCALARS: u64 = 1024;
const WIDEST_INTEGER: u32 = 4096;
/// The width of [`Provenance::marks`].
pub const MARKS: u32 = 32;

/// What can be picked between by a condition.
pub trait Choose: Clone {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self;
}

impl Choose for Term {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        condition.ite(*a, *b)
    }
}

impl<T: Choose> Choose for Vec<T> {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        a.iter().zip(b).map(|(a, b)| T::choose(condition, a, b)).collect()
    }
}

/// The option whose condition holds, the later ones first, or else the first of all. There is at least one.
pub fn merge<T: Choose>(options: impl IntoIterator<Item = (Term, T)>) -> T {
    let mut options = options.into_iter();
    let (_, first) = options.next().expect("there is an option");
    options.fold(first, |earlier, (condition, later)| T::choose(condition, &later, &earlier))
}

/// What a pointer is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Provenance {
    pub object: Term,
    /// One bit for each parameter that promises something of the pointers based on it.
    pub marks: Term,
}

impl Provenance {
    pub fn of(object: Term) -> Self {
        Self { object, marks: Term::zero(MARKS) }
    }

    /// Whether it has one of the marks in `mask`.
    pub fn is_marked(self, mask: u64) -> Term {
        Term::any((0..MARKS).filter(|bit| mask >> bit & 1 == 1).map(|bit| self.marks.bit(bit)))
    }
}

impl Choose for Provenance {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        Self { object: condition.ite(a.object, b.object), marks: condition.ite(a.marks, b.marks) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// For a pointer, its offset in its object.
    pub bits: Term,
    pub poison: Term,
    /// Present exactly for pointers.
    pub provenance: Option<Provenance>,
}

pub type Value = Vec<Scalar>;

impl Choose for Scalar {
    fn choose(condition: Term, a: &Self, b: &Self) -> Self {
        // The bits of poison do not matter.
        let (x, y) = (if a.poison.is_always() { b } else { a }, if b.poison.is_always() { a } else { b });
        Self {
            bits: condition.ite(x.bits, y.bits),
            poison: condition.ite(a.poison, b.poison),
            provenance: x.provenance.zip(y.provenance).map(|(x, y)| Provenance::choose(condition, &x, &y)),
        }
    }
}

impl Scalar {
    pub fn new(bits: Term, poison: Term) -> Self {
        Self { bits, poison, provenance: None }
    }

    pub fn plain(bits: Term) -> Self {
        Self::new(bits, Term::truth(false))
    }

    pub fn pointer(object: Term, offset: Term) -> Self {
        Self { provenance: Some(Provenance::of(object)), ..Self::plain(offset) }
    }

    /// A scalar of `kind` that points to no object.
    pub fn of_kind(kind: Kind, bits: Term) -> Self {
        if kind.is_pointer() { Self::pointer(object_id(NOWHERE), bits) } else { Self::plain(bits) }
    }

    pub fn undef(kind: Kind) -> Self {
        Self::of_kind(kind, Term::variable(kind.width(), Role::Undef, Some(Term::zero(kind.width()))))
    }

    pub fn poisoned_if(self, condition: Term) -> Self {
        Self { poison: self.poison | condition, ..self }
    }

    /// The provenance of a pointer.
    pub fn based_on(self) -> Provenance {
        self.provenance.unwrap_or_else(|| Provenance::of(object_id(NOWHERE)))
    }

    pub fn object(self) -> Term {
        self.based_on().object
    }

    pub fn has(self, role: Role) -> bool {
        self.bits.has(role) || self.poison.has(role) || self.provenance.is_some_and(|p| p.object.has(role))
    }

    /// With each undef variable replaced, alike in all its terms.
    pub fn map_undef(self, mut replace: impl FnMut(Term) -> Term) -> Self {
        let replace = |leaf: Term| if leaf.is_variable() { replace(leaf) } else { leaf };
        let mut map = Substitution::new(Some(Role::Undef as u8), replace);
        Self {
            bits: map.apply(self.bits),
            poison: map.apply(self.poison),
            provenance: self.provenance.map(|p| Provenance { object: map.apply(p.object), marks: map.apply(p.marks) }),
        }
    }

    /// One member of the set, picked by new variables of `role`.
    pub fn look(self, role: Role) -> Self {
        self.map_undef(|variable| variable.twin(role))
    }

    /// One fixed member of the set.
    pub fn pinned(self) -> Self {
        self.map_undef(|variable| Term::zero(variable.width()))
    }

    /// Holds for some setting of the undef variables exactly if it is poison or has several values.
    pub fn is_indefinite(self) -> Term {
        self.poison | varies(self.bits, 8) | varies(self.object(), 8)
    }
}

/// Holds for some setting of the undef variables exactly if `term` has several values.
fn varies(term: Term, depth: u32) -> Term {
    let is_fixed = |term: Term| !term.has(Role::Undef);
    match term.node() {
        _ if is_fixed(term) => Term::truth(false),
        Node::Variable(_) => Term::truth(true),
        Node::Not(a) | Node::SignExtend(a) => varies(a, depth),
        Node::Ite(c, a, b) if depth > 0 && is_fixed(c) => c.ite(varies(a, depth - 1), varies(b, depth - 1)),
        Node::Binary(op, a, b)
            if depth > 0
                && (op == Op::Concat || matches!(op, Op::Add | Op::Sub | Op::Xor) && (is_fixed(a) || is_fixed(b))) =>
        {
            varies(a, depth - 1) | varies(b, depth - 1)
        }
        _ => term.differs(Scalar::plain(term).pinned().bits),
    }
}

/// The type of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer(u32),
    Float(FloatKind),
    Pointer(u32),
}

impl Kind {
    /// The kind of a scalar type, or of a vector's lanes.
    pub fn of(module: &Module, ty: Type) -> Result<Self, Unmodelled> {
        let widths = |space| (module.data_layout().pointer(space).bits, module.data_layout().pointer(space).index_bits);
        match module[module.types.scalar(ty)] {
            TypeData::Int(width) if width <= WIDEST_INTEGER => Ok(Self::Integer(width)),
            TypeData::Float(kind) => Ok(Self::Float(kind)),
            TypeData::Pointer(space) if widths(space) == widths(0) => Ok(Self::Pointer(widths(0).0)),
            _ => Err(Unmodelled(format!("the type {}", module.display_type(ty)))),
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Integer(width) | Self::Pointer(width) => width,
            Self::Float(kind) => kind.bits(),
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }
}

/// A scalar or a vector, at an offset in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub kind: Kind,
    pub lanes: usize,
}

/// The scalars and vectors that a type is made of, in order.
pub fn pieces(module: &Module, ty: Type) -> Result<Vec<Piece>, Unmodelled> {
    let refuse = || Unmodelled(format!("values of type {}", module.display_type(ty)));
    let (mut pending, mut found, mut work) = (vec![(ty, 0u64)], Vec::new(), 0u64);
    while let Some((part, offset)) = pending.pop() {
        let count = match &module[part] {
            TypeData::Vector { lanes, .. } => u64::from(*lanes),
            TypeData::Array { length, .. } => *length,
            _ => 1,
        };
        work = work.saturating_add(count);
        if work > 2 * MOST_SCALARS {
            return Err(refuse());
        }
        match &module[part] {
            TypeData::Void | TypeData::Metadata => {}
            TypeData::Vector { scalable: true, .. } => return Err(refuse()),
            TypeData::Array { element, length } => {
                let stride = module.layout_of(*element).ok_or_else(refuse)?.size;
                pending.extend(
                    (0..*length).rev().map(|index| (*element, offset.wrapping_add(index.wrapping_mul(stride)))),
                );
            }
            TypeData::Struct(data) => {
                let offsets = &module.layout_of(part).ok_or_else(refuse)?.offsets;
                pending.extend(
                    data.fields.iter().zip(offsets).rev().map(|(&field, at)| (field, offset.wrapping_add(*at))),
                );
            }
            _ => found.push(Piece { offset, kind: Kind::of(module, part)?, lanes: count as usize }),
        }
    }
    Ok(found)
}

/// The kind of each scalar of a type.
pub fn kinds(module: &Module, ty: Type) -> Result<Vec<Kind>, Unmodelled> {
    Ok(pieces(module, ty)?.iter().flat_map(|piece| std::iter::repeat_n(piece.kind, piece.lanes)).collect())
}

/// Where the member at `indices` lies among the scalars of an aggregate.
pub fn member_range(module: &Module, mut ty: Type, indices: &[u32]) -> Result<std::ops::Range<usize>, Unmodelled> {
    let mut start = 0;
    for &index in indices {
        let member = |index: u32| module.types.member(ty, index.into()).unwrap_or(Type::VOID);
        for earlier in 0..index {
            start += kinds(module, member(earlier))?.len();
        }
        ty = member(index);
    }
    Ok(start..start + kinds(module, ty)?.len())
}

/// Whether the value of `term` is computed from undef bits.
pub fn rests_on_undef(term: Term) -> Term {
    fn walk(term: Term, done: &mut FxHashMap<Term, Term>) -> Term {
        if !term.has(Role::Undef) || term.is_variable() {
            return Term::truth(term.has(Role::Undef));
        }
        if let Some(&known) = done.get(&term) {
            return known;
        }
        let result = match term.node() {
            Node::Ite(c, a, b) => walk(c, done) | c.ite(walk(a, done), walk(b, done)),
            node => Term::any(node.operands().map(|operand| walk(operand, done))),
        };
        done.insert(term, result);
        result
    }
    walk(term, &mut FxHashMap::default())
}
