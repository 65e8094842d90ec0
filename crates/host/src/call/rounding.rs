//! What the floating-point environment means for a function that converts between floats and text.

use llvet_semantics::Stop;
use llvet_semantics::float::{Exceptions, Round};

use super::Call;

impl Call<'_> {
    /// The direction that `fegetround` gives. On x86-64 that is the x87's, and elsewhere both units have the same.
    pub(crate) fn rounding(&mut self) -> Round {
        self.guest.float_environment().map_or(Round::NearestTiesToEven, |environment| environment.x87.rounding)
    }

    /// Notes that a float has been read from text, to the nearest value.
    pub(crate) fn note_parsed_float(&mut self, is_out_of_range: bool) -> Result<(), Stop> {
        if self.rounding() != Round::NearestTiesToEven {
            return Err(self.unsupported(format_args!("of a float in a rounding mode other than `FE_TONEAREST`")));
        }
        if let Some(environment) = self.guest.float_environment() {
            let range = (Exceptions::OVERFLOW | Exceptions::UNDERFLOW).when(is_out_of_range);
            environment.main.unknown |= range | Exceptions::INEXACT;
        }
        Ok(())
    }
}
