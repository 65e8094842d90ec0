//! The values that pass between a running program and Rust.

use std::sync::atomic::{AtomicU64, Ordering};

use llvet_ir::{FloatKind, Module, Type, TypeData};
use llvet_machine::Kind;
use llvet_semantics::{Bits, Scalar};

/// A defined scalar of a running program, in short. [`Data`](crate::Data) has every value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// The result of a `void` function.
    Void,
    /// An integer of up to 64 bits. It arrives sign-extended, an `i1` as 0 or 1, and is cut to the width that it goes to.
    Int(i64),
    /// A `double`, or a `float`.
    Float(f64),
    /// A pointer, in any address space.
    Pointer(Pointer),
    /// A result of any other type, such as a struct. [`Run::value`](crate::Run::value) has it.
    Other,
}

/// An address, with the right to the object that the program derived it from. In another run it is a bare address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    inner: llvet_machine::Pointer,
    /// The run that its provenance belongs to, if it has any.
    run: Option<RunId>,
}

impl Pointer {
    /// What `inttoptr` gives. Zero is null.
    pub const fn from_address(address: u64) -> Self {
        Self { inner: llvet_machine::Pointer::from_address(address), run: None }
    }

    /// Where it points.
    pub const fn address(self) -> u64 {
        self.inner.address
    }

    /// The pointer `bytes` further on, with a right to the same object.
    #[must_use]
    pub fn offset(self, bytes: i64) -> Self {
        Self { inner: self.inner.offset(bytes as u64), ..self }
    }
}

/// Tells runs apart, since provenance means nothing outside its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RunId(u64);

impl RunId {
    pub fn new() -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        Self(STARTED.fetch_add(1, Ordering::Relaxed))
    }

    pub fn export(self, inner: llvet_machine::Pointer) -> Pointer {
        Pointer { inner, run: inner.provenance.map(|_| self) }
    }

    pub fn import(self, pointer: Pointer) -> llvet_machine::Pointer {
        if pointer.run == Some(self) { pointer.inner } else { llvet_machine::Pointer::from_address(pointer.address()) }
    }

    /// The datum of a scalar's bits, if its kind has one.
    pub fn datum(self, scalar: &Scalar, kind: Kind) -> Option<Datum> {
        let bits = scalar.bits.low_u64();
        Some(match kind {
            Kind::Int(1) => Datum::Int(bits as i64),
            Kind::Int(width @ 2..=64) => Datum::Int((bits as i64) << (64 - width) >> (64 - width)),
            Kind::Float(32) => Datum::Float(f32::from_bits(bits as u32).into()),
            Kind::Float(64) => Datum::Float(f64::from_bits(bits)),
            Kind::Pointer => Datum::Pointer(self.export(llvet_machine::Pointer::of(scalar))),
            _ => return None,
        })
    }

    /// The scalar of a datum, if that is of this kind.
    pub fn scalar(self, datum: Datum, kind: Kind, pointer_width: u32) -> Option<Scalar> {
        Some(match (datum, kind) {
            (Datum::Int(number), Kind::Int(width @ ..=64)) => Scalar::defined(Bits::new(width, number as u128)),
            (Datum::Float(number), Kind::Float(32)) => Scalar::int(32, (number as f32).to_bits().into()),
            (Datum::Float(number), Kind::Float(64)) => Scalar::int(64, number.to_bits()),
            (Datum::Pointer(pointer), Kind::Pointer) => self.import(pointer).to_scalar(pointer_width),
            _ => return None,
        })
    }
}

/// `Other` for a type that no datum has.
pub(super) fn kind_of(module: &Module, ty: Type) -> Kind {
    match module[ty] {
        TypeData::Int(width) => Kind::Int(width),
        TypeData::Float(kind @ (FloatKind::Float | FloatKind::Double)) => Kind::Float(kind.bits()),
        TypeData::Pointer(_) => Kind::Pointer,
        _ => Kind::Other,
    }
}
