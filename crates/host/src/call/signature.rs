//! The types of a library function's parameters and result.

/// A type of C or C++, as far as a call can tell types apart. Signedness is not among that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    /// `size_t` and `ssize_t`.
    Size,
    /// The count that `read` and `write` take and give: a `size_t`, but an `int` on Windows.
    IoSize,
    /// `off_t`, whose width a program may choose where a `long` has 32 bits.
    FileOffset,
    /// A pointer, a reference, or the place for a result that is returned in memory.
    Ptr,
    Float,
    Double,
    LongDouble,
    VaList,
    /// An `int`, for which programs without a prototype commonly pass a `long`.
    IntOrLong,
    /// Eight bytes of a structure that is passed by value. They need not be defined.
    Member,
    /// One part of a `double _Complex`.
    ComplexPart,
    /// A `float _Complex`, which is passed as one vector or array.
    FloatComplex,
    /// A `long double _Complex` as an argument: the address of a copy on x86-64, and an array on AArch64.
    LongComplex,
    /// A result: a structure in two registers.
    Pair,
    /// A result: an `int` that is zero or an error number. `errno` is left alone.
    ErrorNumber,
    /// A result: a `long` that is the negated error number on failure, as the kernel gives it. `errno` is left alone.
    NegatedError,
    /// A result: an `int` that is one of C11's `thrd_success`, `thrd_busy` and their kin.
    ThreadCode,
}

impl Type {
    pub(super) const COUNT: usize = Self::ThreadCode as usize + 1;
}

/// What a function takes and returns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub(crate) parameters: &'static [Type],
    pub(crate) is_variadic: bool,
    pub(crate) result: Type,
}

impl Signature {
    /// Whether it takes a structure by value, which each front end spells in its own way.
    pub(super) fn takes_structure(&self) -> bool {
        self.parameters
            .iter()
            .any(|ty| matches!(ty, Type::Member | Type::ComplexPart | Type::FloatComplex | Type::LongComplex))
    }
}

/// A [`Signature`], written like the type of a function: `sig!(fn(Ptr, Size, ...) -> Int)`.
macro_rules! sig {
    (fn($($parameter:ident),*) $(-> $result:ident)?) => {
        $crate::call::sig!(@ [$($parameter)*] false $($result)?)
    };
    (fn($($parameter:ident,)* ...) $(-> $result:ident)?) => {
        $crate::call::sig!(@ [$($parameter)*] true $($result)?)
    };
    (@ $parameters:tt $is_variadic:literal) => {
        $crate::call::sig!(@ $parameters $is_variadic Void)
    };
    (@ [$($parameter:ident)*] $is_variadic:literal $result:ident) => {{
        #[allow(unused_imports, reason = "a signature may consist of aliases")]
        use $crate::call::Type::*;
        $crate::call::Signature { parameters: &[$($parameter),*], is_variadic: $is_variadic, result: $result }
    }};
}
pub(crate) use sig;
