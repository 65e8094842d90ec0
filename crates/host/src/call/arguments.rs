//! Reads a call's arguments.
//!
//! Those for the declared parameters have been checked before the body runs. A variadic one is checked as it is read.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Scalar, Stop, Value};

use super::Call;

impl<'a> Call<'a> {
    /// The number of declared parameters, for a body that serves several overloads.
    pub(crate) fn parameter_count(&self) -> usize {
        self.signature().parameters.len()
    }

    /// The arguments as they were passed, for a function that hands them on.
    pub(crate) fn args(&self) -> &'a [Value] {
        self.args
    }

    /// An argument as it was passed, for a function that checks it against a format or only copies it.
    pub(crate) fn unchecked_argument(&self, index: usize) -> Option<(Kind, &'a Scalar)> {
        static PLACEHOLDER: std::sync::LazyLock<Scalar> = std::sync::LazyLock::new(|| Scalar::int(64, 0));
        let scalar = if let Value::Scalar(scalar) = self.args.get(index)? { scalar } else { &PLACEHOLDER };
        Some((self.kinds[index], scalar))
    }

    /// The argument for a declared parameter.
    #[inline]
    fn declared(&self, index: usize) -> Option<&'a Scalar> {
        match self.args.get(index) {
            Some(Value::Scalar(scalar)) if index < self.parameter_count() => Some(scalar),
            _ => None,
        }
    }

    /// An argument of this type.
    #[inline]
    pub(crate) fn argument(&mut self, index: usize, kind: Kind) -> Result<&'a Scalar, Stop> {
        self.declared(index).map_or_else(|| self.check_argument(index, kind), Ok)
    }

    /// An `int` argument.
    #[inline]
    pub(crate) fn int(&mut self, index: usize) -> Result<i32, Stop> {
        Ok(self.argument(index, Kind::Int(32))?.bits.low_u64() as i32)
    }

    /// A `long` argument.
    pub(crate) fn long(&mut self, index: usize) -> Result<i64, Stop> {
        Ok(signed(self.argument(index, Kind::Int(self.target().long_width))?))
    }

    /// A `size_t` argument.
    #[inline]
    pub(crate) fn size(&mut self, index: usize) -> Result<u64, Stop> {
        let scalar = self.declared(index).map_or_else(|| self.check_argument(index, self.word_kind()), Ok)?;
        Ok(scalar.bits.low_u64())
    }

    /// A signed argument of 32 or 64 bits, such as those of `syscall`.
    pub(crate) fn integer(&mut self, index: usize) -> Result<i64, Stop> {
        let kind = if self.kinds.get(index) == Some(&Kind::Int(32)) { Kind::Int(32) } else { Kind::Int(64) };
        Ok(signed(self.argument(index, kind)?))
    }

    /// A pointer argument.
    #[inline]
    pub(crate) fn pointer(&mut self, index: usize) -> Result<Pointer, Stop> {
        Ok(Pointer::of(self.argument(index, Kind::Pointer)?))
    }

    /// The bits of a complex argument that is passed as one vector or array.
    pub(crate) fn parts(&self, index: usize) -> [u128; 2] {
        [0, 1].map(|part| self.args[index].parts()[part].scalar().bits.low_u128())
    }

    /// The text of a string argument, without its NUL.
    pub(crate) fn string(&mut self, index: usize) -> Result<Vec<u8>, Stop> {
        let pointer = self.pointer(index)?;
        Ok(self.text(pointer)?.to_vec())
    }
}

/// The value of a scalar of at most 64 bits, read as signed.
pub(crate) fn signed(scalar: &Scalar) -> i64 {
    let spare = 64u32.saturating_sub(scalar.bits.width().max(1));
    (scalar.bits.low_u64() as i64) << spare >> spare
}
