//! The values that registers hold: poison per scalar, undef per bit, provenance on whatever was copied from a pointer.

use std::num::NonZeroU64;

use crate::Bits;

/// Names the record of where poison or undef came from. Only the [`Context`](crate::Context) can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

impl Origin {
    /// Memory that was never written, or padding. A load replaces this with an origin that names the object.
    pub const UNWRITTEN: Self = Self(0);
}

/// Which object a pointer may access, and how. Only the memory model can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Provenance(pub NonZeroU64);

impl Provenance {
    /// Gives access to nothing: what a frozen poison or undef pointer has.
    pub const NOTHING: Self = Self(NonZeroU64::MIN);
}

/// The undefined part of a scalar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undef {
    /// The bits that may vary; never zero.
    pub mask: Bits,
    /// Whether the mask may over-approximate. If not, every filling of the masked bits is a possible value.
    pub inexact: bool,
    /// If not zero, an `inexact` value is known exactly after all: these bits of the mask flip only all together, as
    /// the copies of an undef sign bit do, and the rest of the mask is free. Zero is always sound, but an `icmp` of a
    /// sign-extended undef then only warns.
    pub tied: u64,
    /// Whether the masked bits are poison instead. Only a value of a byte type can be poison in part.
    pub is_poison: bool,
    /// Where the undefined bits came from.
    pub origin: Origin,
}

impl Undef {
    /// Whether the value surely has more than one possibility, so that a use that needs it defined is UB.
    #[inline]
    pub fn is_certain(&self) -> bool {
        !self.inexact || self.tied != 0
    }
}

/// How far a scalar's bits can be relied on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// Plain data. As a pointer it has `inttoptr` provenance: it may reach any exposed object.
    Defined,
    /// A pointer, or a plain copy of one at another type. Arithmetic treats it as `Defined`.
    Pointer(Provenance),
    /// Some bits are undef, and the scalar's bits are one value that it may take.
    Undef(Undef),
    /// Poison. The scalar's bits are what hardware would give, for runs that go on past UB.
    Poison(Origin),
}

/// An integer, a float (as its bits) or a pointer (as its address).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// The value, or a witness of it.
    pub bits: Bits,
    /// Whether it is defined.
    pub state: State,
}

impl Scalar {
    /// A defined scalar without provenance.
    #[inline]
    pub fn defined(bits: Bits) -> Self {
        Self { bits, state: State::Defined }
    }

    /// The low `width` bits of `value`.
    #[inline]
    pub fn int(width: u32, value: u64) -> Self {
        Self::defined(Bits::new(width, value.into()))
    }

    /// A scalar whose every bit is undef, with zero as the witness.
    pub fn undef(width: u32, origin: Origin) -> Self {
        let undef = Undef { mask: Bits::ones(width), inexact: false, tied: 0, is_poison: false, origin };
        Self { bits: Bits::zero(width), state: State::Undef(undef) }
    }

    /// Poison, with zero as its bits.
    pub fn poison(width: u32, origin: Origin) -> Self {
        Self { bits: Bits::zero(width), state: State::Poison(origin) }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.bits.width()
    }

    /// Where it came from, if this is poison.
    #[inline]
    pub fn poison_origin(&self) -> Option<Origin> {
        if let State::Poison(origin) = self.state { Some(origin) } else { None }
    }

    /// The provenance, if this is a pointer or a copy of one.
    #[inline]
    pub fn provenance(&self) -> Option<Provenance> {
        match self.state {
            State::Pointer(provenance) => Some(provenance),
            _ => None,
        }
    }

    /// Where it came from, if this is poison or has an undef bit.
    #[inline]
    pub fn origin(&self) -> Option<Origin> {
        match &self.state {
            State::Defined | State::Pointer(_) => None,
            State::Undef(Undef { origin, .. }) | State::Poison(origin) => Some(*origin),
        }
    }
}

/// A value of any first-class type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// An integer, float or pointer.
    Scalar(Scalar),
    /// The lanes of a vector, or the members of an array or struct. `void` and `token` are the empty list.
    List(Vec<Value>),
}

impl Value {
    /// What an instruction without a result gives.
    pub const VOID: Self = Self::List(Vec::new());

    /// The scalar that this is.
    ///
    /// # Panics
    /// If it is a list, which verified IR rules out wherever a scalar type is required.
    #[inline]
    pub fn scalar(&self) -> &Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            Self::List(_) => panic!("verified IR has a scalar here"),
        }
    }

    /// The lanes or members; a scalar is its own only lane.
    #[inline]
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Scalar(_) => std::slice::from_ref(self),
            Self::List(parts) => parts,
        }
    }

    /// Visits every scalar, in order.
    pub fn for_each_scalar(&self, visit: &mut impl FnMut(&Scalar)) {
        match self {
            Self::Scalar(scalar) => visit(scalar),
            Self::List(parts) => parts.iter().for_each(|part| part.for_each_scalar(visit)),
        }
    }

    /// Visits every scalar, in order, to change it.
    pub fn for_each_scalar_mut(&mut self, visit: &mut impl FnMut(&mut Scalar)) {
        match self {
            Self::Scalar(scalar) => visit(scalar),
            Self::List(parts) => parts.iter_mut().for_each(|part| part.for_each_scalar_mut(visit)),
        }
    }
}

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        Self::Scalar(scalar)
    }
}
