//! The string comparisons of SSE4.2. A result depends only on the elements up to the end of each string.

use super::Call;
use crate::shape::{lanes, vector};
use crate::undef::opaque;
use crate::{Bits, Scalar, Value};

/// Which of the instruction's results an intrinsic gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Answer {
    Index,
    Mask,
    /// Nothing matched, and the second string fills its register.
    Above,
    Carry,
    /// The first element matched.
    Overflow,
    /// The first string ends within its register.
    Sign,
    /// The second does.
    Zero,
}

// The fields of the immediate.
const WORDS: u64 = 1;
const SIGNED: u64 = 2;
const NEGATES: u64 = 0x10;
const NEGATES_ONLY_VALID: u64 = 0x20;
/// The last index in place of the first, or a mask of elements in place of one of bits.
const OTHER_FORM: u64 = 0x40;

struct Text<'a> {
    elements: Vec<i64>,
    /// What the length and the elements come from.
    sources: Vec<&'a Scalar>,
}

impl<'a> Text<'a> {
    /// Without a `length`, the text ends at its first zero.
    fn read(register: &'a Value, length: Option<&'a Scalar>, control: u64) -> Self {
        let limit = length.map_or(usize::MAX, |length| length.bits.clamped_signed().unsigned_abs() as usize);
        let mut text = Self { elements: Vec::new(), sources: Vec::from_iter(length) };
        for bytes in register.parts().chunks(1 << (control & WORDS)).take(limit) {
            text.sources.extend(bytes.iter().map(Value::scalar));
            let element = bytes.iter().rev().fold(0, |high, byte| high << 8 | byte.scalar().bits.low_u64() as i64);
            if element == 0 && length.is_none() {
                break;
            }
            let spare = if control & SIGNED == 0 { 0 } else { 64 - 8 * bytes.len() };
            text.elements.push(element << spare >> spare);
        }
        text
    }
}

pub(super) fn apply(answer: Answer, call: Call<'_>) -> Value {
    let control = call.immediate(call.args.len() - 1).low_u64();
    let (registers, lengths) = match call.args {
        [a, a_length, b, b_length, _] => ([a, b], [Some(a_length.scalar()), Some(b_length.scalar())]),
        _ => (call.first(), [None; 2]),
    };
    let [a, b] = [0, 1].map(|side| Text::read(registers[side], lengths[side], control));
    let size = 16 >> (control & WORDS);
    let found = (0..size).fold(0u32, |found, index| {
        let negates = control & NEGATES != 0 && (control & NEGATES_ONLY_VALID == 0 || index < b.elements.len());
        found | u32::from(matches_at(&a.elements, &b.elements, index, size, control) != negates) << index
    });

    let of_both =
        |width, value: u32| opaque(a.sources.iter().chain(&b.sources).copied(), Bits::new(width, value.into()));
    let is_short = |text: &Text<'_>, length: Option<&Scalar>| {
        let sources = length.map_or_else(|| text.sources.clone(), |length| vec![length]);
        opaque(sources, Bits::new(32, (text.elements.len() < size).into()))
    };
    match answer {
        Answer::Index if found == 0 => of_both(32, size as u32).into(),
        Answer::Index if control & OTHER_FORM == 0 => of_both(32, found.trailing_zeros()).into(),
        Answer::Index => of_both(32, found.ilog2()).into(),
        Answer::Mask => vector((0..lanes(registers[0]).len()).map(|byte| match control & OTHER_FORM {
            0 if 8 * byte >= size => Scalar::int(8, 0),
            0 => of_both(8, found >> (8 * byte)),
            _ => of_both(8, 0xff * (found >> (byte * size / 16) & 1)),
        })),
        Answer::Above => of_both(32, (found == 0 && b.elements.len() == size).into()).into(),
        Answer::Carry => of_both(32, (found != 0).into()).into(),
        Answer::Overflow => of_both(32, found & 1).into(),
        Answer::Sign => is_short(&a, lengths[0]).into(),
        Answer::Zero => is_short(&b, lengths[1]).into(),
    }
}

/// Whether the element `index` of `text` is in a set, is in a range, equals its counterpart or starts a substring.
fn matches_at(pattern: &[i64], text: &[i64], index: usize, size: usize, control: u64) -> bool {
    let element = text.get(index);
    match control >> 2 & 3 {
        0 => element.is_some_and(|element| pattern.contains(element)),
        1 => element.is_some_and(|element| pattern.chunks_exact(2).any(|ends| (ends[0]..=ends[1]).contains(element))),
        2 => pattern.get(index) == element,
        _ => (index..size).zip(pattern).all(|(place, wanted)| text.get(place) == Some(wanted)),
    }
}
