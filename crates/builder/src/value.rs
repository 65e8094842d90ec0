//! The handles that a builder gives out. Each knows its module, so that one used with another is an error.
//!
//! Scalar types and simple constants belong to no builder, so that writing one needs no borrow.

use std::sync::atomic::{AtomicU64, Ordering};

use llvet_ir as ir;

use crate::Metadata;

/// Tells modules apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner(u64);

impl Owner {
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(MADE.fetch_add(1, Ordering::Relaxed))
    }
}

/// A type. Equal types compare equal. Structs, arrays and vectors come from a [`Builder`](crate::Builder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) Shape);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Void,
    Int(u32),
    Float(ir::FloatKind),
    Pointer(u32),
    Metadata,
    Token,
    Compound(Owner, ir::Type),
}

impl Type {
    /// `void`: the result of a function that gives none.
    pub const VOID: Self = Self(Shape::Void);
    /// `i1`
    pub const I1: Self = Self::int(1);
    /// `i8`
    pub const I8: Self = Self::int(8);
    /// `i16`
    pub const I16: Self = Self::int(16);
    /// `i32`
    pub const I32: Self = Self::int(32);
    /// `i64`
    pub const I64: Self = Self::int(64);
    /// `i128`
    pub const I128: Self = Self::int(128);
    /// `half`
    pub const HALF: Self = Self(Shape::Float(ir::FloatKind::Half));
    /// `bfloat`
    pub const BFLOAT: Self = Self(Shape::Float(ir::FloatKind::BFloat));
    /// `float`
    pub const FLOAT: Self = Self(Shape::Float(ir::FloatKind::Float));
    /// `double`
    pub const DOUBLE: Self = Self(Shape::Float(ir::FloatKind::Double));
    /// `x86_fp80`
    pub const X86_FP80: Self = Self(Shape::Float(ir::FloatKind::X86Fp80));
    /// `fp128`
    pub const FP128: Self = Self(Shape::Float(ir::FloatKind::Fp128));
    /// `ppc_fp128`
    pub const PPC_FP128: Self = Self(Shape::Float(ir::FloatKind::PpcFp128));
    /// `metadata`, which only an intrinsic takes.
    pub const METADATA: Self = Self(Shape::Metadata);
    /// `token`, which only an intrinsic takes or gives. Its zero is `none`.
    pub const TOKEN: Self = Self(Shape::Token);
    /// `ptr`
    pub const PTR: Self = Self::pointer(0);
    /// `ptr addrspace(1)`: a pointer that a collector may move, and that statepoints relocate.
    pub const GC_PTR: Self = Self::pointer(1);

    /// `iN`. A width that LLVM does not allow is an error where the type is used.
    pub const fn int(bits: u32) -> Self {
        Self(Shape::Int(bits))
    }

    /// `ptr addrspace(N)`
    pub const fn pointer(address_space: u32) -> Self {
        Self(Shape::Pointer(address_space))
    }
}

/// A constant, a parameter or the result of an instruction. It knows its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(crate) ty: Type,
    pub(crate) source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Int(i128),
    Float(Float),
    Zero,
    Undef,
    Poison,
    /// The address of a global always takes this form, so that equal addresses compare equal.
    Global(Owner, ir::Global),
    Constant(Owner, ir::Constant),
    Metadata(Metadata),
    Local(Function, ir::Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Float {
    /// The bits of a `double`, to be rounded to the value's type.
    Rounded(u64),
    /// Bits in the format of the value's type.
    Exact(u128),
}

impl Value {
    /// An integer constant. Where it is used, `value` must fit `ty`, as a signed or an unsigned number.
    pub const fn int(ty: Type, value: i128) -> Self {
        Self { ty, source: Source::Int(value) }
    }

    /// A floating-point constant, rounded to `ty`.
    pub const fn float(ty: Type, value: f64) -> Self {
        Self { ty, source: Source::Float(Float::Rounded(value.to_bits())) }
    }

    /// The floating-point constant that has exactly these bits, as `bitcast` from an integer would give it.
    pub const fn float_from_bits(ty: Type, bits: u128) -> Self {
        Self { ty, source: Source::Float(Float::Exact(bits)) }
    }

    /// `zeroinitializer` of any type: zero, null, or an aggregate of those.
    pub const fn zero(ty: Type) -> Self {
        Self { ty, source: Source::Zero }
    }

    /// `undef`
    pub const fn undef(ty: Type) -> Self {
        Self { ty, source: Source::Undef }
    }

    /// `poison`
    pub const fn poison(ty: Type) -> Self {
        Self { ty, source: Source::Poison }
    }

    /// Its type. That of a call which gives no result is [`Type::VOID`].
    pub const fn ty(self) -> Type {
        self.ty
    }

    /// Whether it is a constant, as the address of a global is, and so may be used in any function or initialiser.
    pub const fn is_constant(self) -> bool {
        !matches!(self.source, Source::Local(..) | Source::Metadata(_))
    }
}

/// A function stands for its address.
impl From<Function> for Value {
    fn from(function: Function) -> Self {
        function.address()
    }
}

/// A node as an argument of type [`Type::METADATA`].
impl From<Metadata> for Value {
    fn from(node: Metadata) -> Self {
        Self { ty: Type::METADATA, source: Source::Metadata(node) }
    }
}

/// A function of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub(crate) owner: Owner,
    pub(crate) global: ir::Global,
    pub(crate) address_space: u32,
}

impl Function {
    /// Its address, a constant of type [`Type::PTR`].
    pub const fn address(self) -> Value {
        Value { ty: Type::pointer(self.address_space), source: Source::Global(self.owner, self.global) }
    }
}

/// A basic block of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(crate) function: Function,
    pub(crate) id: ir::Block,
}

impl Block {
    /// The function that it is in.
    pub const fn function(self) -> Function {
        self.function
    }
}
