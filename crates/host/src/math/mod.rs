//! `<math.h>` for `float`, `double` and `long double`, and the floating-point environment.

pub(crate) mod complex;
pub(crate) mod exact;
pub(crate) mod transcendental;

use llvet_machine::Kind;
use llvet_semantics::float::{Class, Format};
use llvet_semantics::{Bits, Stop};

use crate::call::{Call, FloatBits, Outcome};
use crate::errno::Errno;
use crate::number::format_of;
use crate::table::Table;

/// A table in which each name also comes with the suffixes `f` and `l`. A body takes a [`Math`].
macro_rules! in_every_precision {
    ($($name:literal => $body:expr,)*) => {
        &[$(
            ($name, |c| Math::run(c, 64, $body)),
            (concat!($name, "f"), |c| Math::run(c, 32, $body)),
            (concat!($name, "l"), |c| Math::run(c, c.long_double_width(), $body)),
        )*]
    };
}
use in_every_precision;

// The machine computes in the default environment and keeps no exception flags.
pub(crate) const ENVIRONMENT: Table = &[
    ("fegetround feclearexcept fesetenv feupdateenv fegetexcept fedisableexcept", |c| c.give(0)),
    ("fesetround", |c| match c.int(0)? {
        0 => c.give(0),
        _ => Err(c.unsupported(format_args!("to a mode other than `FE_TONEAREST`")).into()),
    }),
    ("fegetenv feholdexcept", |c| {
        c.require_x86_64_layout()?;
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
    fn run(c: &mut Call<'_>, width: u32, body: fn(&mut Math<'_, '_>) -> Outcome) -> Outcome {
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
    fn give(&mut self, value: u128) -> Outcome {
        self.c.give(FloatBits(self.bits(value)))
    }

    fn is_finite(&self, value: u128) -> bool {
        matches!(self.format.class(value), Class::Zero | Class::Subnormal | Class::Normal)
    }

    /// Returns `result`, with `EDOM` for a NaN that no operand explains and `ERANGE` for such an infinity.
    #[inline]
    fn give_checked(&mut self, result: u128, operands: &[u128]) -> Outcome {
        match self.format.class(result) {
            Class::QuietNan if !operands.iter().any(|&operand| self.format.is_nan(operand)) => {
                self.c.set_errno(Errno::DOM)?
            }
            Class::Infinite if operands.iter().all(|&operand| self.is_finite(operand)) => {
                self.c.set_errno(Errno::RANGE)?
            }
            _ => {}
        }
        self.give(result)
    }

    /// [`give_checked`](Self::give_checked) for a function that is zero only by underflow, or if its first operand is.
    fn give_nonzero(&mut self, result: u128, operands: &[u128]) -> Outcome {
        let is_zero = |value| self.format.class(value) == Class::Zero;
        if is_zero(result) && !is_zero(operands[0]) && operands.iter().all(|&operand| self.is_finite(operand)) {
            self.c.set_errno(Errno::RANGE)?;
        }
        self.give_checked(result, operands)
    }
}
