//! The intrinsics that read or set the floating-point environment.

use llvet_memory::Style;
use llvet_semantics::decoded::EnvironmentOp;
use llvet_semantics::float::{Environment, Exceptions, Round, Unit};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value};

use crate::boundary::Kind;
use crate::state::{Engine, Machine};

/// In the order of C's `FLT_ROUNDS`.
const DIRECTIONS: [Round; 4] =
    [Round::TowardZero, Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative];

impl<E: Engine> Machine<'_, E> {
    pub(super) fn run_environment_op(&mut self, op: EnvironmentOp, args: &[Value]) -> Result<Value, Stop> {
        let mut environment = self.thread.float_environment;
        match (op, args) {
            (EnvironmentOp::GetRounding, _) => {
                // x86 reads the x87's direction, and elsewhere the two are the same.
                let index = DIRECTIONS.iter().position(|&direction| direction == environment.x87.rounding);
                return Ok(Scalar::int(32, index.unwrap_or(1) as u64).into());
            }
            (EnvironmentOp::SetRounding, [Value::Scalar(mode)]) => {
                self.require_defined(Rule::UndefinedOperand, "the rounding mode", mode)?;
                let Some(&direction) = DIRECTIONS.get(mode.bits.clamped() as usize) else {
                    return Err(self.unsupported(format_args!("the rounding mode {}", mode.bits.decimal(true))));
                };
                environment.set_rounding(direction);
            }
            (EnvironmentOp::Reset, _) => environment = Environment::default(),
            (EnvironmentOp::ResetModes, _) => {
                for unit in [&mut environment.main, &mut environment.x87] {
                    *unit = Unit { raised: unit.raised, unknown: unit.unknown, ..Unit::default() };
                }
            }
            (EnvironmentOp::LoadMxcsr, [place @ Value::Scalar(_)]) => {
                let place = self.address(place)?;
                let bits = self.load_scalar(place, Kind::Int(32), Style::Plain)?;
                self.require_defined(Rule::UndefinedOperand, "the new value of MXCSR", &bits)?;
                environment.main = Unit::from_mxcsr(bits.bits.low_u64() as u32).ok_or_else(|| {
                    self.unsupported(format_args!("a value of MXCSR that unmasks an exception or sets a reserved bit"))
                })?;
            }
            (EnvironmentOp::StoreMxcsr, [place @ Value::Scalar(_)]) => {
                if environment.main.doubtful() != Exceptions::NONE {
                    return Err(self.unsupported(format_args!(
                        "reading MXCSR, after an operation whose exceptions depend on the compiler or the library"
                    )));
                }
                let place = self.address(place)?;
                self.store_scalar(place, &Scalar::int(32, environment.main.mxcsr().into()), Style::Plain)?;
            }
            _ => return Err(self.mistyped_intrinsic()),
        }
        self.thread.float_environment = environment;
        Ok(Value::VOID)
    }
}
