//! Descriptions of functions and variables, which a builder checks when it is given them.

use crate::{Function, Type, Value};

/// Who can see a function or variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Linkage {
    /// Every module. Only such a function may be left without a body, to be defined elsewhere.
    External,
    /// This module alone.
    Internal,
    /// This module alone, and it has no entry in the symbol table.
    Private,
}

/// A calling convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// The platform's C convention.
    C,
    /// `fastcc`
    Fast,
    /// `tailcc`, which allows tail calls between functions of different parameters.
    Tail,
}

/// How a function is called: its result, parameters and convention.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) result: Type,
    pub(crate) params: Vec<Type>,
    pub(crate) variadic: bool,
    pub(crate) convention: Convention,
}

impl Signature {
    /// A signature in the C convention.
    pub fn new(result: Type, params: &[Type]) -> Self {
        Self { result, params: params.to_vec(), variadic: false, convention: Convention::C }
    }

    /// The same, taking any further arguments.
    #[must_use]
    pub fn variadic(self) -> Self {
        Self { variadic: true, ..self }
    }

    /// The same, in another convention.
    #[must_use]
    pub fn convention(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }
}

/// What a call calls. A [`Function`] converts to one.
#[derive(Clone, Debug)]
pub struct Callee(pub(crate) Target);

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Direct(Function),
    Indirect(Value, Signature),
}

impl Callee {
    /// The function that `pointer` points to, which must have this signature.
    pub fn indirect(pointer: Value, signature: &Signature) -> Self {
        Self(Target::Indirect(pointer, signature.clone()))
    }
}

impl From<Function> for Callee {
    fn from(function: Function) -> Self {
        Self(Target::Direct(function))
    }
}

/// A global variable, for [`Builder::variable`](crate::Builder::variable).
#[derive(Clone, Debug)]
pub struct Variable {
    pub(crate) ty: Type,
    pub(crate) initial: Option<Value>,
    pub(crate) linkage: Linkage,
    pub(crate) constant: bool,
    pub(crate) address_space: u32,
    pub(crate) align: Option<u64>,
}

impl Variable {
    /// A mutable variable that starts as the constant `initial`.
    pub fn new(initial: Value, linkage: Linkage) -> Self {
        Self { initial: Some(initial), linkage, ..Self::external(initial.ty) }
    }

    /// A variable that another module defines.
    pub fn external(ty: Type) -> Self {
        Self { ty, initial: None, linkage: Linkage::External, constant: false, address_space: 0, align: None }
    }

    /// The same, never written.
    #[must_use]
    pub fn constant(self) -> Self {
        Self { constant: true, ..self }
    }

    /// The same, in another address space.
    #[must_use]
    pub fn address_space(self, address_space: u32) -> Self {
        Self { address_space, ..self }
    }

    /// The same, at a multiple of `bytes`, which is a power of two.
    #[must_use]
    pub fn align(self, bytes: u64) -> Self {
        Self { align: Some(bytes), ..self }
    }
}
