//! Checks a value that is passed, returned or loaded against what attributes or metadata promise of it.

use llvet_ir::{Constant, Module, Type};
use llvet_semantics::{Bits, Context, Rule, Scalar, State, Stop, Value, float_class_matches};

use super::ValueTerms;
use crate::machine::{Engine, Machine};
use crate::memory::{Life, ObjectKind};
use crate::report::bytes;
use crate::trace::{Point, Routine, Trace};
use crate::{Pointer, Remark};

/// What a value is to the instruction that checks it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Argument(Routine, usize),
    Result(Routine),
    Loaded,
    /// The result of `inttoptr`.
    Converted,
}

/// Terms, with the function whose header states them; `None` if the running instruction does.
pub(crate) type Promised<'a> = (&'a ValueTerms, Option<Routine>);

/// Whether `bits` is in the half-open range, which wraps if `lower` is the greater.
fn in_range(module: &Module, bits: &Bits, (lower, upper): (Constant, Constant)) -> bool {
    fn within<T: Ord>(value: T, lower: T, upper: T) -> bool {
        if lower <= upper { lower <= value && value < upper } else { lower <= value || value < upper }
    }
    if let (..=64, Some(lower), Some(upper)) = (bits.width(), module.as_u64(lower), module.as_u64(upper)) {
        return within(bits.low_u64(), lower, upper);
    }
    let words = bits.width().div_ceil(64) as usize;
    let high_first = |constant| {
        let mut digits = module.int_bits(constant).map(|bits| bits.to_u64_digits()).unwrap_or_default();
        digits.resize(words, 0);
        digits.into_iter().rev().collect::<Vec<_>>()
    };
    within((0..words).rev().map(|index| bits.word(index)).collect(), high_first(lower), high_first(upper))
}

/// The first promise that a defined scalar breaks and that makes it poison, worded to follow "argument 1 of @f".
fn broken_term(module: &Module, terms: &ValueTerms, ty: Type, bits: &Bits) -> Option<(Rule, String)> {
    let low = bits.low_u64();
    if terms.nonnull && low == 0 {
        return Some((Rule::NonNull, "is null, but `nonnull`".to_owned()));
    }
    if terms.align > 1 && low & (terms.align - 1) != 0 {
        return Some((
            Rule::Align,
            format!("has alignment {}, but `align {}`", 1u64 << low.trailing_zeros(), terms.align),
        ));
    }
    if !terms.ranges.is_empty() && !terms.ranges.iter().any(|&range| in_range(module, bits, range)) {
        let show = |constant| module.as_signed(constant).map_or("..".to_owned(), |value| value.to_string());
        let ranges: Vec<_> =
            terms.ranges.iter().map(|&(lower, upper)| format!("[{}, {})", show(lower), show(upper))).collect();
        let spare = 128u32.saturating_sub(bits.width());
        let value = ((bits.low_u128() << spare) as i128) >> spare;
        return Some((Rule::Range, format!("is {value}, but its `range` is {}", ranges.join(" or "))));
    }
    let element = element_type(module, ty);
    if terms.no_fp_class != 0 && float_class_matches(module, element, bits, terms.no_fp_class.into()) {
        return Some((
            Rule::NoFpClass,
            format!("has the bits {:#x}, a class that `nofpclass` excludes", bits.low_u128()),
        ));
    }
    None
}

/// The type of the scalars in a vector or a homogeneous aggregate.
fn element_type(module: &Module, ty: Type) -> Type {
    let member = |&ty: &Type| module.types.is_aggregate(ty).then(|| module.types.member(ty, 0)).flatten();
    module.types.scalar(std::iter::successors(Some(ty), member).last().unwrap_or(ty))
}

impl<E: Engine> Machine<'_, E> {
    /// Turns into poison what breaks a promise, and reports what is UB.
    pub fn constrain(
        &mut self,
        value: &mut Value,
        ty: Type,
        promises: &[Promised<'_>],
        role: Role,
    ) -> Result<(), Stop> {
        match value {
            Value::Scalar(scalar) => self.constrain_scalar(scalar, ty, promises, role),
            Value::List(parts) => parts.iter_mut().try_for_each(|part| self.constrain(part, ty, promises, role)),
        }
    }

    fn constrain_scalar(
        &mut self,
        scalar: &mut Scalar,
        ty: Type,
        promises: &[Promised<'_>],
        role: Role,
    ) -> Result<(), Stop> {
        let must_be_defined = promises.iter().rev().find(|(terms, _)| terms.needs_defined());
        if scalar.origin().is_some() {
            // An undef value might keep the promise or not. Leaving it undef claims less than poison would.
            let Some(&(_, promiser)) = must_be_defined else { return Ok(()) };
            let remarks = self.promiser_remark(promiser, "a defined value");
            return self.undefined_use(Rule::NoUndef, &self.describe_role(role), scalar, remarks);
        }
        for &(terms, promiser) in promises.iter().rev().filter(|(terms, _)| !terms.any_defined_value_fits()) {
            if let Some((rule, problem)) = broken_term(self.module, terms, ty, &scalar.bits) {
                let role = self.describe_role(role);
                if must_be_defined.is_some() {
                    let remarks = self.promiser_remark(promiser, &format!("`{}`", rule.name()));
                    return self.breach(rule, format!("{role} {problem}, and it may not be poison"), remarks);
                }
                let line = promiser
                    .map(|promiser| format!(" (promised at line {})", self.module[promiser.global()].location.line));
                if let Some(origin) = self.poison(rule, format_args!("{role} {problem}{}", line.unwrap_or_default())) {
                    scalar.state = State::Poison(origin);
                }
                return Ok(());
            }
            let pointer = Pointer::of(scalar);
            let length = terms.dereferenceable.max(if pointer.is_null() { 0 } else { terms.dereferenceable_or_null });
            if length != 0
                && let Some((rule, problem, mut remarks)) = self.not_dereferenceable(pointer, length, terms.writable)?
            {
                remarks.splice(..0, self.promiser_remark(promiser, &format!("`{}`", rule.name())));
                let message = format!("{} promises {}, but {problem}", self.describe_role(role), bytes(length));
                return self.breach(rule, message, remarks);
            }
        }
        Ok(())
    }

    /// Why `length` bytes at `pointer` could not be loaded, or stored if `writable`.
    pub fn not_dereferenceable(
        &mut self,
        pointer: Pointer,
        length: u64,
        writable: bool,
    ) -> Result<Option<(Rule, String, Vec<Remark>)>, Stop> {
        let Some(slot) = self.object_of(pointer) else {
            if self.null_may_be_valid() && pointer.provenance.is_none() {
                return Err(
                    self.unsupported(format_args!("memory at address {:#x}, outside every object", pointer.address))
                );
            }
            let problem = if pointer.is_null() { "is null" } else { "points to no live object" };
            return Ok(Some((Rule::Dereferenceable, problem.to_owned(), Vec::new())));
        };
        let object = &self.objects[slot];
        let (rule, problem) = match object.life {
            _ if object.kind == ObjectKind::Unknown => return Ok(None),
            Life::Released => (Rule::Dereferenceable, ", which is no longer live"),
            _ if !self.objects.holds(slot, pointer.address, length) => (Rule::Dereferenceable, ""),
            _ if writable && !object.writable => (Rule::Writable, ", which is not writable"),
            _ => return Ok(None),
        };
        Ok(Some((
            rule,
            format!("points to {}{problem}", self.describe_place(slot, pointer)),
            self.object_remarks(slot),
        )))
    }

    fn promiser_remark(&self, promiser: Option<Routine>, what: &str) -> Vec<Remark> {
        let remark = |promiser| self.remark(Trace::at(Point::header(promiser)), format!("{what} is promised here"));
        promiser.map(remark).into_iter().collect()
    }

    fn describe_role(&self, role: Role) -> String {
        match role {
            Role::Argument(callee, index) => format!("argument {} of {}", index + 1, self.routine_name(callee)),
            Role::Result(callee) => format!("the result of {}", self.routine_name(callee)),
            Role::Converted => "the pointer".to_owned(),
            Role::Loaded => "the loaded value".to_owned(),
        }
    }
}
