//! The two instructions that stop poison: `select`, which ignores one arm, and `freeze`.

use llvet_ir::{Module, Type};

use crate::undef::{Operation, Spread, opaque};
use crate::{Bits, Choice, Context, Provenance, Scalar, State, Undef, Value};

/// `select` on one scalar of each arm.
pub(crate) fn select_scalar(condition: &Scalar, if_true: &Scalar, if_false: &Scalar) -> Scalar {
    let (taken, other) = if condition.bits.is_zero() { (if_false, if_true) } else { (if_true, if_false) };
    match &condition.state {
        State::Defined | State::Pointer(_) => taken.clone(),
        State::Poison(origin) => Scalar { bits: taken.bits.clone(), state: State::Poison(*origin) },
        State::Undef(_) if taken.bits == other.bits && taken.origin().is_none() && other.origin().is_none() => {
            taken.clone()
        }
        // The other arm may be out of reach, so its poison cannot be claimed.
        State::Undef(Undef { inexact: true, .. }) if other.poison_origin().is_some() => {
            opaque([condition, taken], taken.bits.clone())
        }
        State::Undef(_) => {
            Operation::on([condition, taken, other]).finish(taken.bits.clone(), |[condition, taken, other]| {
                let taken = Spread::exact(taken.clone());
                if condition.is_point() { taken } else { taken.join(Spread::exact(other.clone())) }
            })
        }
    }
}

/// `select`. A vector condition picks lane by lane, and a scalar one picks whole values.
pub(crate) fn select(condition: &Value, if_true: &Value, if_false: &Value) -> Value {
    match (condition, if_true) {
        (Value::Scalar(condition), Value::Scalar(if_true)) => {
            select_scalar(condition, if_true, if_false.scalar()).into()
        }
        (_, arm) => {
            let arms = arm.parts().iter().zip(if_false.parts());
            Value::List(condition.parts().iter().cycle().zip(arms).map(|(lane, (a, b))| select(lane, a, b)).collect())
        }
    }
}

/// `freeze` on a value of type `ty`.
pub fn freeze(cx: &mut dyn Context, m: &Module, ty: Type, value: &Value) -> Value {
    match value {
        Value::Scalar(scalar) if scalar.origin().is_none() => value.clone(),
        Value::Scalar(scalar) => {
            let state =
                if m.types.address_space(ty).is_some() { State::Pointer(Provenance::NOTHING) } else { State::Defined };
            Scalar { bits: pick(cx, scalar), state }.into()
        }
        Value::List(parts) => {
            let types = m.types.parts(ty).iter().cycle();
            Value::List(types.zip(parts).map(|(&ty, part)| freeze(cx, m, ty, part)).collect())
        }
    }
}

/// One of the values that `scalar` may take. Taking option 0 at every choice gives its own bits.
pub(crate) fn pick(cx: &mut dyn Context, scalar: &Scalar) -> Bits {
    let width = scalar.width();
    let flips = match &scalar.state {
        State::Defined | State::Pointer(_) => Bits::zero(width),
        State::Poison(_) => any_subset(cx, &Bits::ones(width)),
        State::Undef(Undef { inexact: false, mask, .. }) => any_subset(cx, mask),
        State::Undef(Undef { tied: 0, .. }) => {
            cx.choices_incomplete("a frozen value has undef bits that llvet tracks only roughly");
            Bits::zero(width)
        }
        State::Undef(Undef { tied, mask, .. }) => {
            let tied = Bits::new(width, (*tied).into());
            let free = any_subset(cx, &(mask ^ &tied));
            if cx.choose(Choice::Freeze, 2) == 1 { &free | &tied } else { free }
        }
    };
    &scalar.bits ^ &flips
}

/// Chooses any of the bits of `mask`, 32 places at a time.
pub(crate) fn any_subset(cx: &mut dyn Context, mask: &Bits) -> Bits {
    let mut choose_within = |mut places: u64| {
        let mut choice = if places == 0 { 0 } else { cx.choose(Choice::Freeze, 1 << places.count_ones()) };
        let mut chosen = 0;
        while choice != 0 {
            let lowest = places & places.wrapping_neg();
            chosen |= lowest * (choice & 1);
            places ^= lowest;
            choice >>= 1;
        }
        chosen
    };
    let words = (0..).map(|index| mask.word(index));
    Bits::from_words(
        mask.width(),
        words.map(|word| choose_within(word & 0xffff_ffff) | choose_within(word >> 32 << 32)),
    )
}
