//! The facets `ctype<char>` and `ctype<wchar_t>` of the "C" locale, in which only ASCII has classes and cases.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Scalar, Stop};

use super::abi::nothing;
use super::character::CharType;
use super::classes;
use super::names::Members;
use super::string::Source;
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::libc::ctype::class_bits;

pub(super) const NARROW_CLASS: &str = "St5ctypeIcE";
pub(super) const WIDE_CLASS: &str = "LSt5ctypeIwE";

/// The fields of `ctype<char>` that inlined code reads. A cache holds 256 characters, and its flag is 1 if each
/// stands for itself.
const CLASS_TABLE: u64 = 48;
const WIDEN_FLAG: u64 = 56;
const NARROW_FLAG: u64 = 569;
const NARROW_SIZE: u64 = 576;
const WIDE_SIZE: u64 = 1344;

/// The members that are alike for both types.
pub(super) const TEMPLATES: &[Members] = &[(
    "St5ctypeI{c}E",
    &[
        on_linux64("10do_toupperE{c}", sig!(fn(Ptr, Char) -> Char), |c| convert(c, u8::to_ascii_uppercase)),
        on_linux64("10do_tolowerE{c}", sig!(fn(Ptr, Char) -> Char), |c| convert(c, u8::to_ascii_lowercase)),
        on_linux64("10do_toupperEP{c}PK{c}", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
            convert_range(c, u8::to_ascii_uppercase)
        }),
        on_linux64("10do_tolowerEP{c}PK{c}", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
            convert_range(c, u8::to_ascii_lowercase)
        }),
        on_linux64("8do_widenEPKcS2_P{c}", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), |c| {
            let (start, end, to) = (c.pointer(1)?, c.pointer(2)?, c.pointer(3)?);
            let length = CharType::Narrow.distance(start, end);
            let bytes = if length == 0 { Vec::new() } else { c.guest.inspect(start, length)?.to_vec() };
            Source::Bytes(&bytes).write(c, to)?;
            c.give(end)
        }),
    ],
)];

pub(super) const FUNCTIONS: &[Members] = &[
    ("{ios}", &[on_linux64("6narrowEcc", sig!(fn(Ptr, Char, Char) -> Char), narrow)]),
    ("L{ios}", &[on_linux64("6narrowEwc", sig!(fn(Ptr, Int, Char) -> Char), narrow)]),
    ("{ios} L{ios}", &[on_linux64("5widenEc", sig!(fn(Ptr, Char) -> Int), widen)]),
    ("St5ctypeIcE LSt5ctypeIwE", &[on_linux64("8do_widenEc", sig!(fn(Ptr, Char) -> Int), widen)]),
    (
        NARROW_CLASS,
        &[
            on_linux64("9do_narrowEcc", sig!(fn(Ptr, Char, Char) -> Char), narrow),
            on_linux64("9do_narrowEPKcS2_cPc", sig!(fn(Ptr, Ptr, Ptr, Char, Ptr) -> Ptr), narrow_range),
            on_linux64("13_M_widen_initEv 14_M_narrow_initEv", sig!(fn(Ptr)), nothing),
            on_linux64("13classic_tableEv", sig!(fn() -> Ptr), |c| {
                let table = class_table(c)?;
                c.give(table)
            }),
        ],
    ),
    (
        WIDE_CLASS,
        &[
            on_linux64("9do_narrowEwc", sig!(fn(Ptr, Int, Char) -> Char), narrow),
            on_linux64("9do_narrowEPKwS2_cPc", sig!(fn(Ptr, Ptr, Ptr, Char, Ptr) -> Ptr), narrow_range),
            on_linux64("5do_isEtw", sig!(fn(Ptr, Short, Int) -> Bool), |c| {
                let (mask, character) = (mask(c)?, c.character(2)?);
                c.give(classes_of(c, character) & mask != 0)
            }),
            on_linux64("5do_isEPKwS2_Pt", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), |c| {
                let (text, end, to) = (Source::range(c, 1)?.characters(c)?, c.pointer(2)?, c.pointer(3)?);
                let masks = text.into_iter().flat_map(|character| classes_of(c, character).to_le_bytes());
                c.write_bytes(to, &Vec::from_iter(masks))?;
                c.give(end)
            }),
            on_linux64("10do_scan_isEtPKwS2_", sig!(fn(Ptr, Short, Ptr, Ptr) -> Ptr), |c| scan(c, |bits| bits != 0)),
            on_linux64("11do_scan_notEtPKwS2_", sig!(fn(Ptr, Short, Ptr, Ptr) -> Ptr), |c| scan(c, |bits| bits == 0)),
        ],
    ),
];

/// The classes of the characters from -128 to 255, as the address of that of 0.
fn class_table(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let table = c.variable("the table of std::ctype<char>", 2 * 384, |c, table| {
        (0..).zip(-128..=255).try_for_each(|(index, character)| {
            c.guest.store(table.offset(2 * index), &Scalar::int(16, class_bits(c, character).into()))
        })
    })?;
    Ok(table.offset(2 * 128))
}

pub(super) fn facet(c: &mut Call<'_>, char_type: CharType) -> Result<Pointer, Stop> {
    if char_type == CharType::Wide {
        return c.variable("std::ctype<wchar_t>", WIDE_SIZE, |c, facet| classes::set_class(c, facet, WIDE_CLASS));
    }
    c.variable("std::ctype<char>", NARROW_SIZE, |c, facet| {
        classes::set_class(c, facet, NARROW_CLASS)?;
        let (table, identity) = (class_table(c)?, Vec::from_iter(0..=u8::MAX));
        c.store_pointer(facet.offset(CLASS_TABLE), table)?;
        c.guest.write(facet.offset(WIDEN_FLAG), &[&[1], &identity[..], &identity[..]].concat())?;
        c.guest.write(facet.offset(NARROW_FLAG), &[1])
    })
}

fn widen(c: &mut Call<'_>) -> LibraryResult {
    let byte = c.character(1)? as u8;
    c.give(c.char_type().widen(byte))
}

fn narrow(c: &mut Call<'_>) -> LibraryResult {
    let (character, otherwise) = (c.character(1)?, c.character(2)?);
    c.give(c.char_type().narrow(character).map_or(otherwise, u32::from))
}

fn narrow_range(c: &mut Call<'_>) -> LibraryResult {
    let (text, end, otherwise, to) =
        (Source::range(c, 1)?.characters(c)?, c.pointer(2)?, c.character(3)?, c.pointer(4)?);
    let bytes = text.into_iter().map(|character| c.char_type().narrow(character).unwrap_or(otherwise as u8));
    c.write_bytes(to, &Vec::from_iter(bytes))?;
    c.give(end)
}

fn in_case(character: u32, map: fn(&u8) -> u8) -> u32 {
    u8::try_from(character).map_or(character, |byte| map(&byte).into())
}

fn convert(c: &mut Call<'_>, map: fn(&u8) -> u8) -> LibraryResult {
    let character = c.character(1)?;
    c.give(in_case(character, map))
}

fn convert_range(c: &mut Call<'_>, map: fn(&u8) -> u8) -> LibraryResult {
    let (start, end, text) = (c.pointer(1)?, c.pointer(2)?, Source::range(c, 1)?.characters(c)?);
    Source::Characters(&Vec::from_iter(text.into_iter().map(|character| in_case(character, map)))).write(c, start)?;
    c.give(end)
}

fn mask(c: &mut Call<'_>) -> Result<u16, Stop> {
    Ok(c.argument(1, Kind::Int(16))?.bits.low_u64() as u16)
}

/// The classes of a wide character. C++ makes `graph` and `alnum` of other classes, so C's bits for them stay clear.
fn classes_of(c: &Call<'_>, character: u32) -> u16 {
    const GRAPH_AND_ALNUM: u16 = 0x8008;
    class_bits(c, character as i32) & !GRAPH_AND_ALNUM
}

/// Finds the first character for whose classes in the mask `stops` holds.
fn scan(c: &mut Call<'_>, stops: fn(u16) -> bool) -> LibraryResult {
    let (mask, start, text) = (mask(c)?, c.pointer(2)?, Source::range(c, 2)?.characters(c)?);
    let passed = text.into_iter().take_while(|&character| !stops(classes_of(c, character) & mask)).count();
    c.give(CharType::Wide.offset(start, passed as u64))
}
