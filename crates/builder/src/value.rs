//! The handles that a builder gives out. Each knows its builder, so that one used with another is an error.
//!
//! Scalar types and simple constants belong to no builder, so that writing one needs no borrow.

use llvet_ir as ir;

/// Tells builders apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Owner(pub u64);

/// A type. Equal types compare equal. Structs, arrays and vectors come from a [`Builder`](crate::Builder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) Shape);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Void,
    Int(u32),
    Float(ir::FloatKind),
    Pointer(u32),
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
    /// `float`
    pub const FLOAT: Self = Self(Shape::Float(ir::FloatKind::Float));
    /// `double`
    pub const DOUBLE: Self = Self(Shape::Float(ir::FloatKind::Double));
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
    /// The bits of a `double`.
    Float(u64),
    Zero,
    Poison,
    Constant(Owner, ir::Constant),
    Local(Function, ir::Value),
}

impl Value {
    /// An integer constant. Where it is used, `value` must fit `ty`, as a signed or an unsigned number.
    pub const fn int(ty: Type, value: i128) -> Self {
        Self { ty, source: Source::Int(value) }
    }

    /// A `float` or `double` constant, rounded to `ty`.
    pub const fn float(ty: Type, value: f64) -> Self {
        Self { ty, source: Source::Float(value.to_bits()) }
    }

    /// `zeroinitializer` of any type: zero, null, or an aggregate of those.
    pub const fn zero(ty: Type) -> Self {
        Self { ty, source: Source::Zero }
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
        !matches!(self.source, Source::Local(..))
    }
}

/// A function of the module being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    pub(crate) owner: Owner,
    pub(crate) global: ir::Global,
    pub(crate) address: ir::Constant,
}

impl Function {
    /// Its address, a constant of type [`Type::PTR`].
    pub const fn address(self) -> Value {
        Value { ty: Type::PTR, source: Source::Constant(self.owner, self.address) }
    }
}

/// A basic block of a function being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(crate) function: Function,
    pub(crate) id: ir::Block,
}
