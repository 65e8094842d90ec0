//! `<math.h>` for `float`, `double` and `long double`, and the floating-point environment.

pub(crate) mod complex;
pub(crate) mod exact;
pub(crate) mod transcendental;

use llvet_machine::Kind;
use llvet_semantics::float::{FloatClass, Format};
use llvet_semantics::{Bits, Stop};

use super::number::format_of;
use crate::call::{Call, Errno, FloatBits, LibraryResult, Table, on_linux64, on_x86_64, sig};

/// A table in which each name also comes with the suffixes `f` and `l`. In a signature, `Real` stands for the float of
/// each. A body takes a [`Math`].
macro_rules! in_every_precision {
    ($($declare:ident($name:literal, $signature:expr, $body:expr),)*) => {
        &[$(
            {
                use crate::call::Type::Double as Real;
                $declare($name, $signature, |c| Math::run(c, 64, $body))
            },
            {
                use crate::call::Type::Float as Real;
                $declare(concat!($name, "f"), $signature, |c| Math::run(c, 32, $body))
            },
            {
                use crate::call::Type::LongDouble as Real;
                $declare(concat!($name, "l"), $signature, |c| {
                    let width = c.long_double_width()?;
                    Math::run(c, width, $body)
                })
            },
        )*]
    };
}
use in_every_precision;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    complex::FUNCTIONS,
    exact::FUNCTIONS,
    FUNCTIONS,
    transcendental::FUNCTIONS,
    transcendental::OTHERS,
];

// The machine computes in the default environment and keeps no exception flags.
pub(crate) const FUNCTIONS: Table = &[
    on_linux64("fegetround fegetexcept", sig!(fn() -> Int), |c| c.give(0)),
    on_linux64("feclearexcept fedisableexcept", sig!(fn(Int) -> Int), |c| c.give(0)),
    on_linux64("fesetenv feupdateenv", sig!(fn(Ptr) -> Int), |c| c.give(0)),
    on_linux64("fesetround", sig!(fn(Int) -> Int), |c| match c.int(0)? {
        0 => c.give(0),
        _ => Err(c.unsupported(format_args!("to a mode other than `FE_TONEAREST`")).into()),
    }),
    on_x86_64("fegetenv feholdexcept", sig!(fn(Ptr) -> Int), |c| {
        let environment = c.pointer(0)?;
        c.zero(environment, 32)?;
        c.give(0)
    }),
];

/// A call of a function on floats of one format, which are held as their bits.
struct Math<'a, 'c> {
    c: &'a mut Call<'c>,
    format: Format,
}

impl Math<'_, '_> {
    #[inline]
    fn run(c: &mut Call<'_>, width: u32, body: fn(&mut Math<'_, '_>) -> LibraryResult) -> LibraryResult {
        body(&mut Math { c, format: format_of(width) })
    }

    #[inline]
    fn operand(&mut self, index: usize) -> Result<u128, Stop> {
        Ok(self.c.argument(index, Kind::Float(self.format.width()))?.bits.low_u128())
    }

    #[inline]
    fn bits(&self, value: u128) -> Bits {
        Bits::new(self.format.width(), value)
    }

    #[inline]
    fn give(&mut self, value: u128) -> LibraryResult {
        self.c.give(FloatBits(self.bits(value)))
    }

    fn is_finite(&self, value: u128) -> bool {
        matches!(self.format.class(value), FloatClass::Zero | FloatClass::Subnormal | FloatClass::Normal)
    }

    /// Returns `result`, with `EDOM` for a NaN that no operand explains and `ERANGE` for such an infinity.
    #[inline]
    fn give_checked(&mut self, result: u128, operands: &[u128]) -> LibraryResult {
        match self.format.class(result) {
            FloatClass::QuietNan if !operands.iter().any(|&operand| self.format.is_nan(operand)) => {
                self.c.set_errno(Errno::DOM)?
            }
            FloatClass::Infinite if operands.iter().all(|&operand| self.is_finite(operand)) => {
                self.c.set_errno(Errno::RANGE)?
            }
            _ => {}
        }
        self.give(result)
    }

    /// [`give_checked`](Self::give_checked) for a function that is zero only by underflow, or if its first operand is.
    fn give_nonzero(&mut self, result: u128, operands: &[u128]) -> LibraryResult {
        let is_zero = |value| self.format.class(value) == FloatClass::Zero;
        if is_zero(result) && !is_zero(operands[0]) && operands.iter().all(|&operand| self.is_finite(operand)) {
            self.c.set_errno(Errno::RANGE)?;
        }
        self.give_checked(result, operands)
    }
}
