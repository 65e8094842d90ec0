//! The handlers for checks of numbers.

use llvet_semantics::{Rule, Stop};

use super::record::Record;
use super::{Verdict, handlers};
use crate::call::{Call, Table};

pub(super) const FUNCTIONS: Table = handlers! {
    "add_overflow" (Size, Size) |c, record| overflow(c, record, '+');
    "sub_overflow" (Size, Size) |c, record| overflow(c, record, '-');
    "mul_overflow" (Size, Size) |c, record| overflow(c, record, '*');
    "negate_overflow" (Size) negation;
    "divrem_overflow" (Size, Size) division;
    "shift_out_of_bounds" (Size, Size) shift;
    "float_cast_overflow" (Size) float_conversion;
    "implicit_conversion" (Size, Size) implicit_conversion;
    "load_invalid_value" (Size) invalid_value;
    "invalid_builtin" () builtin;
    "out_of_bounds" (Size) array_index;
    "vla_bound_not_positive" (Size) array_length;
};

fn overflow(c: &mut Call<'_>, record: &mut Record, operator: char) -> Result<Verdict, Stop> {
    let ty = record.source_type(c)?;
    if !ty.is_signed() {
        return Ok(Verdict::Defined(format!("`{operator}` wraps around in {ty}")));
    }
    let (a, b) = (ty.argument(c, 1)?, ty.argument(c, 2)?);
    Ok(Verdict::Undefined(Rule::SignedOverflow, format!("{a} {operator} {b} does not fit in {ty}")))
}

fn negation(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let ty = record.source_type(c)?;
    if !ty.is_signed() {
        return Ok(Verdict::Defined(format!("a negation wraps around in {ty}")));
    }
    Ok(Verdict::Undefined(Rule::SignedOverflow, format!("-({}) does not fit in {ty}", ty.argument(c, 1)?)))
}

fn division(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let ty = record.source_type(c)?;
    let (a, b) = (ty.argument(c, 1)?, ty.argument(c, 2)?);
    Ok(match b.is_negative() {
        _ if ty.is_float() => Verdict::Defined(format!("a {ty} is divided by zero")),
        true => Verdict::Undefined(Rule::DivisionOverflow, format!("{a} divided by {b} does not fit in {ty}")),
        false => Verdict::Undefined(Rule::DivisionByZero, format!("{a} is divided by zero")),
    })
}

fn shift(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (ty, amount_type) = (record.source_type(c)?, record.source_type(c)?);
    let (value, amount) = (ty.argument(c, 1)?, amount_type.argument(c, 2)?);
    let (rule, what) = if amount.is_negative() {
        (Rule::ShiftAmount, format!("the shift amount {amount} is negative"))
    } else if amount.clamped() >= ty.width() {
        (Rule::ShiftAmount, format!("the shift amount {amount} is too large for {ty}, which has {} bits", ty.width()))
    } else if value.is_negative() {
        (Rule::ShiftOverflow, format!("{value} << {amount} shifts a negative {ty}"))
    } else if ty.is_signed() {
        (Rule::ShiftOverflow, format!("{value} << {amount} does not fit in {ty}"))
    } else {
        return Ok(Verdict::Defined(format!("`<<` shifts set bits out of {ty}")));
    };
    Ok(Verdict::Undefined(rule, what))
}

fn float_conversion(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (from, to) = (record.source_type(c)?, record.source_type(c)?);
    let value = from.argument(c, 1)?;
    Ok(Verdict::Undefined(Rule::FloatToInt, format!("{value}, of type {from}, does not fit in {to}")))
}

fn implicit_conversion(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (from, to) = (record.source_type(c)?, record.source_type(c)?);
    Ok(Verdict::Defined(format!("an implicit conversion from {from} to {to} changes a value")))
}

fn invalid_value(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let ty = record.source_type(c)?;
    Ok(Verdict::Undefined(Rule::InvalidValue, format!("{} is read, which is no value of {ty}", ty.argument(c, 1)?)))
}

fn builtin(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (rule, what) = match record.number(c, 8)? {
        0 => (Rule::IntrinsicOperand, "zero is passed to `__builtin_ctz`"),
        1 => (Rule::IntrinsicOperand, "zero is passed to `__builtin_clz`"),
        2 => (Rule::Assume, "the condition that is assumed here is false"),
        _ => (Rule::IntrinsicOperand, "a builtin is given an argument that it does not take"),
    };
    Ok(Verdict::Undefined(rule, what.to_owned()))
}

fn array_index(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let (array, index) = (record.source_type(c)?, record.source_type(c)?.argument(c, 1)?);
    Ok(Verdict::Undefined(Rule::ArrayIndex, format!("index {index} is outside an array of type {array}")))
}

fn array_length(c: &mut Call<'_>, record: &mut Record) -> Result<Verdict, Stop> {
    let length = record.source_type(c)?.argument(c, 1)?;
    Ok(Verdict::Undefined(Rule::VlaBound, format!("a variable-length array is given the length {length}")))
}
