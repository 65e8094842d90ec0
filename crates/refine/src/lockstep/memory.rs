//! What a load gives. A state of memory is named by the source's event that made it, and a load looks back past the
//! events that plainly write elsewhere.

use std::collections::BTreeMap;

use llvet_ir::{Flags, InstKind, Type};
use llvet_semantics::decoded::AccessContract;
use rustc_hash::FxHashMap;

use super::graph::{Form, Graph, Node, Operation, Shape, SidedType, Stride};
use super::paths::Paths;

/// Once this many reads are remembered, a load no longer looks past a write.
const MOST_READS: usize = 1_000_000;

/// A pointer as a sum. Whether it is poison is left out, since it is only used for an access that happens.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    pub root: Node,
    /// Each index with its stride.
    indices: BTreeMap<Node, i64>,
    offset: i64,
}

impl Place {
    /// Its distance from the root, if that is known.
    pub fn fixed_offset(&self) -> Option<i64> {
        self.indices.is_empty().then_some(self.offset)
    }
}

/// What is known of the object that a root points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A static `alloca`. If it is confined, no other root points to it.
    Local {
        is_confined: bool,
    },
    Global {
        is_constant: bool,
    },
    Argument {
        noalias: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Object {
    pub origin: Origin,
    /// How many bytes from the root on are known to exist when the function is entered.
    pub size: u64,
    pub align: u64,
    /// Whether that holds only if the root is not null.
    pub may_be_null: bool,
}

#[derive(Clone)]
pub enum Write {
    Bytes {
        pointer: Node,
        size: u64,
    },
    /// Any part of the object.
    Through(Node),
    /// Whatever the outside can reach.
    Shared,
}

impl Write {
    pub fn pointer_mut(&mut self) -> Option<&mut Node> {
        match self {
            Self::Bytes { pointer, .. } | Self::Through(pointer) => Some(pointer),
            Self::Shared => None,
        }
    }
}

/// How a state of memory comes from the one before.
#[derive(Clone)]
pub struct Change {
    pub before: Node,
    pub writes: Vec<Write>,
    /// For a plain store, the value.
    pub stored: Option<Node>,
    /// Whether it only changes bytes, so that a load that is allowed on one side of it is allowed on the other.
    pub is_mild: bool,
}

#[derive(Default)]
pub struct Layout {
    pub objects: FxHashMap<Node, Object>,
    pub changes: FxHashMap<Node, Change>,
    /// The size of each type that is loaded or stored, by its common id.
    pub sizes: FxHashMap<Type, u64>,
    /// Offsets below this are far from wrapping, in every address space.
    pub longest_offset: u64,
    reads: FxHashMap<(Node, Node, Type), Node>,
    epochs: FxHashMap<Node, Node>,
}

impl Graph {
    pub fn place(&self, pointer: Node) -> Place {
        match &self[pointer].form {
            Form::Operation(Operation::Promise(_), operands) => self.place(operands[0]),
            Form::Operation(Operation::Gep(strides, _), operands) => {
                let (mut place, mut indices) = (self.place(operands[0]), operands[1..].iter());
                for &stride in strides {
                    let (total, more) = match stride {
                        Stride::Fixed(offset) => (&mut place.offset, offset),
                        Stride::Scaled(stride) => {
                            (place.indices.entry(*indices.next().expect("it has an index")).or_default(), stride)
                        }
                    };
                    *total = total.wrapping_add(more);
                }
                place
            }
            _ => Place { root: pointer, indices: BTreeMap::new(), offset: 0 },
        }
    }

    /// The pointer that `pointer` is computed from, also by steps that a [`Place`] cannot express.
    pub fn root(&self, pointer: Node) -> Node {
        let root = self.place(pointer).root;
        match &self[root].form {
            Form::Operation(Operation::Instruction(Shape { kind: InstKind::Gep { .. }, .. }, _), operands) => {
                self.root(operands[0])
            }
            _ => root,
        }
    }

    /// The one node for all pointers with the same [`Place`].
    pub fn address(&mut self, pointer: Node) -> Node {
        let Place { root, indices, offset } = self.place(pointer);
        let fixed = (offset != 0).then_some(Stride::Fixed(offset));
        let strides: Vec<_> = indices.values().map(|&stride| Stride::Scaled(stride)).chain(fixed).collect();
        if strides.is_empty() {
            return root;
        }
        let operands = [root].into_iter().chain(indices.into_keys()).collect();
        self.operation(Operation::Gep(strides, Flags::NONE), operands, self[root].ty)
    }

    pub fn object(&self, root: Node) -> Option<Object> {
        self.layout.objects.get(&root).copied()
    }

    /// The state to read from: the first of all for `!invariant.load`, unless the object is made later.
    pub fn memory_for(&self, pointer: Node, access: &AccessContract, [start, current]: [Node; 2]) -> Node {
        let is_local = self.object(self.root(pointer)).is_some_and(|it| matches!(it.origin, Origin::Local { .. }));
        if access.invariant_load && !is_local { start } else { current }
    }

    /// What a load of type `ty` gives.
    pub fn read(&mut self, memory: Node, pointer: Node, ty: SidedType) -> Node {
        let address = self.address(pointer);
        if let Some(&known) = self.layout.reads.get(&(memory, address, ty.common)) {
            return known;
        }
        let (place, size) = (self.place(address), self.layout.sizes.get(&ty.common).copied());
        let is_there = |write: &Write| matches!(*write, Write::Bytes { pointer, .. } if self.place(pointer) == place);
        let value = match (self[memory].form.clone(), self.layout.changes.get(&memory)) {
            (Form::Choice(options), _) => {
                let options = options.into_iter().map(|(paths, option)| (paths, self.read(option, address, ty)));
                let options: Vec<_> = options.collect();
                self.choice(options, ty)
            }
            (_, Some(&Change { stored: Some(value), ref writes, .. }))
                if self[value].ty.common == ty.common && writes.iter().any(is_there) =>
            {
                value
            }
            (_, Some(change))
                if self.layout.reads.len() < MOST_READS
                    && change.writes.iter().all(|write| self.spares(write, &place, size)) =>
            {
                self.read(change.before, address, ty)
            }
            _ => self.node(Form::Operation(Operation::Load, vec![memory, address]), ty),
        };
        self.layout.reads.insert((memory, address, ty.common), value);
        value
    }

    /// Whether `write` leaves the `size` bytes at `place` alone, or else the source has UB.
    fn spares(&self, write: &Write, place: &Place, size: Option<u64>) -> bool {
        let origin = self.object(self.root(place.root)).map(|object| object.origin);
        match *write {
            _ if origin == Some(Origin::Global { is_constant: true }) => true,
            Write::Shared => origin == Some(Origin::Local { is_confined: true }),
            Write::Through(pointer) => self.are_apart(pointer, place.root),
            Write::Bytes { pointer, size: length } => {
                let other = self.place(pointer);
                let ends_before = |low: &Place, size: u64, high: &Place| {
                    (size..self.layout.longest_offset).contains(&(high.offset.wrapping_sub(low.offset) as u64))
                };
                let is_beside = |size| ends_before(place, size, &other) || ends_before(&other, length, place);
                self.are_apart(other.root, place.root)
                    || other.root == place.root && other.indices == place.indices && size.is_some_and(is_beside)
            }
        }
    }

    fn are_apart(&self, a: Node, b: Node) -> bool {
        use Origin::{Argument, Global, Local};
        let (a, b) = (self.root(a), self.root(b));
        let is_apart = |a: Node, b: Node| match [a, b].map(|root| self.object(root).map(|object| object.origin)) {
            [Some(Local { is_confined: true }), _] | [Some(Global { .. }), Some(Global { .. })] => true,
            [Some(Local { .. } | Argument { noalias: true }), other] => other.is_some(),
            _ => false,
        };
        a != b && (is_apart(a, b) || is_apart(b, a))
    }

    /// The state before the mild changes that led to `memory`.
    pub fn epoch(&mut self, memory: Node) -> Node {
        if let Some(&known) = self.layout.epochs.get(&memory) {
            return known;
        }
        let options = self.options(memory).into_iter().map(|(paths, option)| match self.layout.changes.get(&option) {
            Some(&Change { before, is_mild: true, .. }) => (paths, self.epoch(before)),
            _ => (paths, option),
        });
        let options: Vec<_> = options.collect();
        let epoch = self.choice(options, SidedType::VOID);
        self.layout.epochs.insert(memory, epoch);
        epoch
    }

    /// The paths on which two states of memory are the same.
    pub fn agree(&self, a: Node, b: Node) -> Paths {
        let others = self.options(b);
        let both = self.options(a).into_iter().filter_map(|(paths, option)| {
            others.iter().find(|&&(_, other)| other == option).map(|&(others, _)| paths & others)
        });
        Paths::any(both)
    }
}
