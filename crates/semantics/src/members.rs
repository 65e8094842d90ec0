//! The instructions that take vectors and aggregates apart and put them together.

use std::fmt;

use llvet_ir::{Constant, IntPredicate, Module};

use crate::choice::select_scalar;
use crate::shape::{lane, lanes, vector};
use crate::undef::{Cube, Operation, Spread, opaque};
use crate::{Bits, Context, Rule, Scalar, State, Value, integer};

/// Poison of `width` bits under `rule`, or zero if the rule is off.
pub(crate) fn poison_lane(cx: &mut dyn Context, rule: Rule, width: u32, why: fmt::Arguments<'_>) -> Scalar {
    cx.poison(rule, why).map_or_else(|| Scalar::int(width, 0), |origin| Scalar::poison(width, origin))
}

/// `index`, or poison if it may lie outside a vector of `count` lanes.
fn checked_index(cx: &mut dyn Context, index: &Scalar, count: usize) -> Scalar {
    let mut operation = Operation::on([index]);
    operation.poison_if(
        cx,
        Rule::LaneIndex,
        |[index]| index.clamped() as usize >= count,
        |[index], out| write!(out, "lane {} is outside a vector of {count} lanes", index.decimal(false)),
    );
    operation.finish(index.bits.clone(), |[index]| Spread::exact(index.clone()))
}

/// Whether `index` is `lane`.
fn is_lane(index: &Scalar, lane: usize) -> Scalar {
    let width = index.width().max(64);
    integer::test(IntPredicate::Eq, &integer::resize(index, width), &Scalar::int(width, lane as u64))
}

/// `extractelement`
pub(crate) fn extract_element(cx: &mut dyn Context, vector: &Value, index: &Scalar) -> Value {
    let count = vector.parts().len();
    let index = checked_index(cx, index, count);
    let witness = lane(vector, index.bits.clamped() as usize % count);
    Value::Scalar(match index.state {
        State::Defined | State::Pointer(_) => witness.clone(),
        State::Poison(_) => opaque([&index], witness.bits.clone()),
        State::Undef(_) => lanes(vector)
            .enumerate()
            .fold(witness.clone(), |result, (position, lane)| select_scalar(&is_lane(&index, position), lane, &result)),
    })
}

/// `insertelement`
pub(crate) fn insert_element(cx: &mut dyn Context, into: &Value, element: &Scalar, index: &Scalar) -> Value {
    let count = into.parts().len();
    let index = checked_index(cx, index, count);
    let may_be_outside = Cube::around(&index).greatest().clamped() as usize >= count;
    vector(lanes(into).enumerate().map(|(position, lane)| match index.origin() {
        None => if index.bits.clamped() as usize == position { element } else { lane }.clone(),
        Some(_) => match select_scalar(&is_lane(&index, position), element, lane) {
            result if may_be_outside => opaque([&index, &result], result.bits.clone()),
            result => result,
        },
    }))
}

/// `shufflevector`, giving `count` lanes.
pub(crate) fn shuffle(cx: &mut dyn Context, m: &Module, [a, b]: [&Value; 2], mask: Constant, count: u64) -> Value {
    let (a, b) = (a.parts(), b.parts());
    let mut missing = None;
    let lane = |position| match m.shuffle_lane(mask, position as u32).map(|source| source as usize) {
        Some(source) => a.get(source).unwrap_or_else(|| &b[source - a.len()]).clone(),
        None => {
            let (width, why) = (a[0].scalar().width(), format_args!("the shuffle mask has a poison lane"));
            missing.get_or_insert_with(|| poison_lane(cx, Rule::LaneIndex, width, why)).clone().into()
        }
    };
    Value::List((0..count).map(lane).collect())
}

/// `extractvalue`
pub(crate) fn extract_value(aggregate: &Value, indices: &[u32]) -> Value {
    indices.iter().fold(aggregate, |value, &index| &value.parts()[index as usize]).clone()
}

/// `insertvalue`
pub(crate) fn insert_value(aggregate: &Value, element: &Value, indices: &[u32]) -> Value {
    let mut result = aggregate.clone();
    let slot = indices.iter().fold(&mut result, |value, &index| match value {
        Value::List(parts) => &mut parts[index as usize],
        scalar => scalar,
    });
    *slot = element.clone();
    result
}

/// A truth value.
pub(crate) fn truth(value: bool) -> Scalar {
    Scalar::defined(Bits::new(1, value.into()))
}
