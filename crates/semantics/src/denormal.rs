//! How a function treats denormal floats (LangRef, `"denormal-fp-math"`).
//!
//! The mode `dynamic` follows the environment, which `floating` applies, so that mode is IEEE's here.

use llvet_ir::DenormalMode;

use crate::float::{FloatClass, Format};
use crate::{Choice, Context};

/// The modes for one float type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenormalHandling {
    /// Whether a denormal result may be flushed to zero.
    pub output: DenormalMode,
    /// Whether a denormal operand must be taken for zero.
    pub input: DenormalMode,
}

impl DenormalHandling {
    /// Denormals are numbers like any other.
    pub const IEEE: Self = Self { output: DenormalMode::Ieee, input: DenormalMode::Ieee };
}

/// The modes of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Denormals {
    /// For every type but `float`.
    pub general: DenormalHandling,
    /// For `float`.
    pub float: DenormalHandling,
}

impl Denormals {
    /// Those of a function that says nothing.
    pub const IEEE: Self = Self { general: DenormalHandling::IEEE, float: DenormalHandling::IEEE };

    /// The same, with every denormal operand taken for zero.
    pub(crate) fn flushing_operands(mut self) -> Self {
        (self.general.input, self.float.input) = (DenormalMode::PreserveSign, DenormalMode::PreserveSign);
        self
    }

    fn handling(self, format: Format) -> DenormalHandling {
        if format == Format::Single { self.float } else { self.general }
    }

    /// What an operation must take `operand` for.
    pub(crate) fn input(self, format: Format, operand: u128) -> u128 {
        flushed(self.handling(format).input, format, operand).unwrap_or(operand)
    }

    /// What an operation gives for `result`. Flushing is allowed and not required, so it is a choice.
    pub(crate) fn output(self, cx: &mut dyn Context, format: Format, result: u128) -> u128 {
        let mode = self.handling(format).output;
        let Some(zero) = flushed(mode, format, result) else { return result };
        // x86-64 flushes only the types of SSE, and only with their sign.
        let hardware_flushes = mode == DenormalMode::PreserveSign && matches!(format, Format::Single | Format::Double);
        let options = if hardware_flushes { [zero, result] } else { [result, zero] };
        options[cx.choose(Choice::Float, 2) as usize]
    }
}

/// The zero that stands for `value`, if it is denormal and `mode` flushes.
fn flushed(mode: DenormalMode, format: Format, value: u128) -> Option<u128> {
    let zero = match mode {
        DenormalMode::Ieee | DenormalMode::Dynamic => return None,
        DenormalMode::PreserveSign => value & format.sign(),
        DenormalMode::PositiveZero => 0,
    };
    (format.class(value) == FloatClass::Subnormal).then_some(zero)
}
