//! The static constant members of the library's classes. A program names one when it binds a reference to it.

use llvet_machine::Pointer;
use llvet_semantics::{Scalar, Stop};

use super::character::CharType;
use super::names::expand_for;
use crate::call::Call;

/// The members of `ios_base`, as three lists in which each is the next bit.
const BITS: [&str; 3] = [
    "boolalpha dec fixed hex internal left oct right scientific showbase showpoint showpos skipws unitbuf uppercase",
    "badbit eofbit failbit",
    "app ate binary in out trunc",
];

const OTHERS: [(&str, u64); 7] = [
    ("goodbit", 0),
    ("beg", 0),
    ("cur", 1),
    ("end", 2),
    ("adjustfield", 0xb0),
    ("basefield", 0x4a),
    ("floatfield", 0x104),
];

fn value(symbol: &str) -> Option<Scalar> {
    if CharType::BOTH.into_iter().any(|char_type| symbol == expand_for(char_type, "_ZN{string}4nposE")) {
        return Some(Scalar::int(64, u64::MAX));
    }
    let name = symbol
        .strip_prefix("_ZNSt8ios_base")?
        .strip_suffix('E')?
        .trim_start_matches(|next: char| next.is_ascii_digit());
    let bit = BITS.iter().find_map(|list| list.split(' ').position(|known| known == name)).map(|index| 1 << index);
    let other = || OTHERS.iter().find(|&&(known, _)| known == name).map(|&(_, value)| value);
    bit.or_else(other).map(|value| Scalar::int(32, value))
}

pub(super) fn variable(c: &mut Call<'_>, symbol: &str) -> Result<Option<Pointer>, Stop> {
    let Some(value) = value(symbol) else { return Ok(None) };
    let size = u64::from(value.bits.width() / 8);
    let variable = c.guest.define_variable(symbol, size, size)?;
    c.guest.store(variable, &value)?;
    c.guest.make_constant(variable);
    Ok(Some(variable))
}
