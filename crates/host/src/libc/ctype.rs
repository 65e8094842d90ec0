//! `<ctype.h>`, with the tables that glibc's macros index from -128 to 255.

use llvet_machine::{Pointer, Shortcut};
use llvet_semantics::{Scalar, Stop};

use crate::call::{Call, LibraryResult, Table, on_linux, portable, sig};

/// The classes, in the order of their bits in glibc's table.
#[derive(Clone, Copy)]
pub(crate) enum CharacterClass {
    Upper,
    Lower,
    Alpha,
    Digit,
    HexDigit,
    Space,
    Print,
    Graph,
    Blank,
    Control,
    Punctuation,
    Alphanumeric,
}

impl CharacterClass {
    pub(super) const ALL: [(&str, Self); 12] = [
        ("upper", Self::Upper),
        ("lower", Self::Lower),
        ("alpha", Self::Alpha),
        ("digit", Self::Digit),
        ("xdigit", Self::HexDigit),
        ("space", Self::Space),
        ("print", Self::Print),
        ("graph", Self::Graph),
        ("blank", Self::Blank),
        ("cntrl", Self::Control),
        ("punct", Self::Punctuation),
        ("alnum", Self::Alphanumeric),
    ];

    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|(known, _)| known.as_bytes() == name).map(|(_, class)| class)
    }

    pub(crate) fn contains(self, byte: u8) -> bool {
        match self {
            Self::Upper => byte.is_ascii_uppercase(),
            Self::Lower => byte.is_ascii_lowercase(),
            Self::Alpha => byte.is_ascii_alphabetic(),
            Self::Digit => byte.is_ascii_digit(),
            Self::HexDigit => byte.is_ascii_hexdigit(),
            Self::Space => is_space(byte),
            Self::Print => byte.is_ascii_graphic() || byte == b' ',
            Self::Graph => byte.is_ascii_graphic(),
            Self::Blank => byte == b' ' || byte == b'\t',
            Self::Control => byte.is_ascii_control(),
            Self::Punctuation => byte.is_ascii_punctuation(),
            Self::Alphanumeric => byte.is_ascii_alphanumeric(),
        }
    }
}

/// The tables that glibc's macros read: a name, the width of an entry, and the entry for a character.
type Entry = fn(&Call<'_>, i32) -> i32;
const TABLES: [(&str, u32, Entry); 3] = [
    ("__ctype_b_loc", 16, |c, character| class_bits(c, character).into()),
    ("__ctype_tolower_loc", 32, |_, character| convert(character, u8::to_ascii_lowercase)),
    ("__ctype_toupper_loc", 32, |_, character| convert(character, u8::to_ascii_uppercase)),
];

pub(crate) const FUNCTIONS: Table = &[
    portable("isupper", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Upper)),
    on_linux("isupper_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Upper)),
    portable("islower", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Lower)),
    on_linux("islower_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Lower)),
    portable("isalpha", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Alpha)),
    on_linux("isalpha_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Alpha)),
    portable("isdigit", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Digit)),
    on_linux("isdigit_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Digit)),
    portable("isxdigit", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::HexDigit)),
    on_linux("isxdigit_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::HexDigit)),
    portable("isspace", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Space)),
    on_linux("isspace_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Space)),
    portable("isprint", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Print)),
    on_linux("isprint_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Print)),
    portable("isgraph", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Graph)),
    on_linux("isgraph_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Graph)),
    portable("isblank", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Blank)),
    on_linux("isblank_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Blank)),
    portable("iscntrl", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Control)),
    on_linux("iscntrl_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Control)),
    portable("ispunct", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Punctuation)),
    on_linux("ispunct_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Punctuation)),
    portable("isalnum", sig!(fn(Int) -> Int), |c| classify(c, CharacterClass::Alphanumeric)),
    on_linux("isalnum_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, CharacterClass::Alphanumeric)),
    portable("isascii", sig!(fn(Int) -> Int), |c| {
        let character = c.int(0)?;
        c.give(character & !0x7f == 0)
    }),
    portable("toascii", sig!(fn(Int) -> Int), |c| {
        let character = c.int(0)?;
        c.give(character & 0x7f)
    }),
    portable("tolower _tolower", sig!(fn(Int) -> Int), to_lower),
    on_linux("tolower_l", sig!(fn(Int, Ptr) -> Int), to_lower),
    portable("toupper _toupper", sig!(fn(Int) -> Int), to_upper),
    on_linux("toupper_l", sig!(fn(Int, Ptr) -> Int), to_upper),
    on_linux("__ctype_b_loc", sig!(fn() -> Ptr), |c| give_table(c, 0)).usually(Shortcut::SamePointer),
    on_linux("__ctype_tolower_loc", sig!(fn() -> Ptr), |c| give_table(c, 1)).usually(Shortcut::SamePointer),
    on_linux("__ctype_toupper_loc", sig!(fn() -> Ptr), |c| give_table(c, 2)).usually(Shortcut::SamePointer),
];

fn to_lower(c: &mut Call<'_>) -> LibraryResult {
    let character = c.int(0)?;
    c.give(convert(character, u8::to_ascii_lowercase))
}

fn to_upper(c: &mut Call<'_>) -> LibraryResult {
    let character = c.int(0)?;
    c.give(convert(character, u8::to_ascii_uppercase))
}

/// C's `isspace`, which unlike Rust's takes the vertical tab.
#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// glibc numbers the bits of an entry as a big-endian machine would store them.
fn in_table_order(c: &Call<'_>, bits: u16) -> u16 {
    if c.guest.is_big_endian() { bits } else { bits.swap_bytes() }
}

pub(crate) fn class_bits(c: &Call<'_>, character: i32) -> u16 {
    let Ok(byte) = u8::try_from(character) else { return 0 };
    in_table_order(
        c,
        CharacterClass::ALL.iter().rfold(0, |bits, (_, class)| bits << 1 | u16::from(class.contains(byte))),
    )
}

fn classify(c: &mut Call<'_>, class: CharacterClass) -> LibraryResult {
    let (character, bit) = (c.int(0)?, in_table_order(c, 1 << class as u16));
    if !(-128..=255).contains(&character) {
        return Err(c.misuse(format_args!("takes a character or `EOF`, but gets {character}")).into());
    }
    c.give(u32::from(class_bits(c, character) & bit))
}

/// A negative `char` other than `EOF` maps to its unsigned value.
fn convert(character: i32, map: fn(&u8) -> u8) -> i32 {
    if matches!(character, -128..=-2 | 0..=255) { map(&(character as u8)).into() } else { character }
}

fn give_table(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let variable = table_variable(c, index)?;
    c.give(variable)
}

/// A variable that points to entry 0 of one of the three tables: classes, lower case and upper case.
pub(crate) fn table_variable(c: &mut Call<'_>, index: usize) -> Result<Pointer, Stop> {
    let (name, width, entry) = TABLES[index];
    c.variable(name, c.word_size(), |c, variable: Pointer| {
        let size = u64::from(width / 8);
        let table = c.guest.define_variable(&format!("the table of `{name}`"), 384 * size, size)?;
        for (index, character) in (0..).zip(-128..=255) {
            c.guest.store(table.offset(index * size), &Scalar::int(width, entry(c, character) as u64))?;
        }
        c.guest.make_constant(table);
        c.store_pointer(variable, table.offset(128 * size))
    })
}
