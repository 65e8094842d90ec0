//! `<wctype.h>` and `wcwidth`. In the "C" locale only ASCII has classes and cases.

use llvet_semantics::Stop;

use super::unicode;
use crate::call::{Call, LibraryResult, Table, on_linux, sig};
use crate::libc::ctype::CharacterClass::{self, *};
use crate::libc::encoding::{Encoding, wide_text};

type Mapping = fn(char) -> char;
const MAPPINGS: [(&str, Mapping); 2] = [("tolower", unicode::to_lower), ("toupper", unicode::to_upper)];

pub(crate) const FUNCTIONS: Table = &[
    on_linux("iswupper", sig!(fn(Int) -> Int), |c| classify(c, Upper, 1)),
    on_linux("iswupper_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Upper, 1)),
    on_linux("iswlower", sig!(fn(Int) -> Int), |c| classify(c, Lower, 1)),
    on_linux("iswlower_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Lower, 1)),
    on_linux("iswalpha", sig!(fn(Int) -> Int), |c| classify(c, Alpha, 1)),
    on_linux("iswalpha_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Alpha, 1)),
    on_linux("iswdigit", sig!(fn(Int) -> Int), |c| classify(c, Digit, 1)),
    on_linux("iswdigit_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Digit, 1)),
    on_linux("iswxdigit", sig!(fn(Int) -> Int), |c| classify(c, HexDigit, 1)),
    on_linux("iswxdigit_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, HexDigit, 1)),
    on_linux("iswspace", sig!(fn(Int) -> Int), |c| classify(c, Space, 1)),
    on_linux("iswspace_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Space, 1)),
    on_linux("iswprint", sig!(fn(Int) -> Int), |c| classify(c, Print, 1)),
    on_linux("iswprint_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Print, 1)),
    on_linux("iswgraph", sig!(fn(Int) -> Int), |c| classify(c, Graph, 1)),
    on_linux("iswgraph_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Graph, 1)),
    on_linux("iswblank", sig!(fn(Int) -> Int), |c| classify(c, Blank, 1)),
    on_linux("iswblank_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Blank, 1)),
    on_linux("iswcntrl", sig!(fn(Int) -> Int), |c| classify(c, Control, 1)),
    on_linux("iswcntrl_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Control, 1)),
    on_linux("iswpunct", sig!(fn(Int) -> Int), |c| classify(c, Punctuation, 1)),
    on_linux("iswpunct_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Punctuation, 1)),
    on_linux("iswalnum", sig!(fn(Int) -> Int), |c| classify(c, Alphanumeric, 1)),
    on_linux("iswalnum_l", sig!(fn(Int, Ptr) -> Int), |c| classify(c, Alphanumeric, 1)),
    on_linux("towlower", sig!(fn(Int) -> Int), |c| convert(c, unicode::to_lower, 1)),
    on_linux("towlower_l __towlower_l", sig!(fn(Int, Ptr) -> Int), |c| convert(c, unicode::to_lower, 1)),
    on_linux("towupper", sig!(fn(Int) -> Int), |c| convert(c, unicode::to_upper, 1)),
    on_linux("towupper_l __towupper_l", sig!(fn(Int, Ptr) -> Int), |c| convert(c, unicode::to_upper, 1)),
    on_linux("wctype", sig!(fn(Ptr) -> Long), wctype),
    on_linux("wctype_l __wctype_l", sig!(fn(Ptr, Ptr) -> Long), wctype),
    on_linux("iswctype", sig!(fn(Int, Long) -> Int), iswctype),
    on_linux("iswctype_l __iswctype_l", sig!(fn(Int, Long, Ptr) -> Int), iswctype),
    on_linux("wctrans", sig!(fn(Ptr) -> Ptr), wctrans),
    on_linux("wctrans_l", sig!(fn(Ptr, Ptr) -> Ptr), wctrans),
    on_linux("towctrans", sig!(fn(Int, Ptr) -> Int), towctrans),
    on_linux("towctrans_l", sig!(fn(Int, Ptr, Ptr) -> Int), towctrans),
    on_linux("wcwidth", sig!(fn(Int) -> Int), |c| {
        let wide = c.int(0)?;
        let width = width(c, wide as u32)?;
        c.give(width.unwrap_or(-1))
    }),
    on_linux("wcswidth", sig!(fn(Ptr, Size) -> Int), |c| {
        let (text, limit) = (c.pointer(0)?, c.size(1)?);
        let text = wide_text(c, text, limit)?;
        let total: Option<i32> = text.into_iter().map(|wide| width(c, wide)).sum::<Result<_, Stop>>()?;
        c.give(total.unwrap_or(-1))
    }),
];

/// The encoding of the locale that is argument `index`, or of the thread's if the function takes none.
pub(super) fn encoding_at(c: &mut Call<'_>, index: usize) -> Result<Encoding, Stop> {
    if index < c.parameter_count() { Encoding::of_argument(c, index) } else { Ok(Encoding::current(c)) }
}

/// A wide character, if the locale knows it.
fn character(c: &mut Call<'_>, wide: u32, encoding: Encoding) -> Result<Option<char>, Stop> {
    let known = char::from_u32(wide).filter(|character| character.is_ascii() || encoding == Encoding::Utf8);
    if known.is_some_and(|character| !character.is_ascii() && unicode::is_disputed(character)) {
        return Err(c.unsupported(format_args!("of U+{wide:04X}, on which versions of Unicode differ")));
    }
    Ok(known)
}

fn classify(c: &mut Call<'_>, class: CharacterClass, locale: usize) -> LibraryResult {
    let (wide, encoding) = (c.int(0)? as u32, encoding_at(c, locale)?);
    let is_member = character(c, wide, encoding)?.is_some_and(|character| unicode::is_in_class(character, class));
    c.give(is_member)
}

fn mapped(c: &mut Call<'_>, wide: i32, encoding: Encoding, map: Mapping) -> Result<i32, Stop> {
    Ok(character(c, wide as u32, encoding)?.map_or(wide, |character| map(character) as i32))
}

/// Does what `towlower` does.
pub(super) fn lower(c: &mut Call<'_>, wide: i32, encoding: Encoding) -> Result<i32, Stop> {
    mapped(c, wide, encoding, unicode::to_lower)
}

fn convert(c: &mut Call<'_>, map: Mapping, locale: usize) -> LibraryResult {
    let (wide, encoding) = (c.int(0)?, encoding_at(c, locale)?);
    let converted = mapped(c, wide, encoding, map)?;
    c.give(converted)
}

/// The name that is argument 0. "C.UTF-8" has a few more than C, which are not modelled.
fn property_name(c: &mut Call<'_>, extensions: &[&str]) -> Result<Vec<u8>, Stop> {
    let (name, encoding) = (c.string(0)?, encoding_at(c, 1)?);
    match extensions.iter().find(|extension| extension.as_bytes() == name) {
        Some(extension) if encoding == Encoding::Utf8 => Err(c.unsupported(format_args!("of \"{extension}\""))),
        _ => Ok(name),
    }
}

fn wctype(c: &mut Call<'_>) -> LibraryResult {
    let class = CharacterClass::named(&property_name(c, &["combining", "combining_level3"])?);
    c.give(class.map_or(0, |class| class as i32 + 1))
}

fn iswctype(c: &mut Call<'_>) -> LibraryResult {
    match CharacterClass::ALL.get((c.size(1)? as usize).wrapping_sub(1)) {
        Some(&(_, class)) => classify(c, class, 2),
        None => c.give(0),
    }
}

fn wctrans(c: &mut Call<'_>) -> LibraryResult {
    let name = property_name(c, &["totitle"])?;
    c.give(MAPPINGS.iter().position(|(known, _)| known.as_bytes() == name).map_or(0, |index| index + 1))
}

fn towctrans(c: &mut Call<'_>) -> LibraryResult {
    let mapping = MAPPINGS.get((c.size(1)? as usize).wrapping_sub(1));
    convert(c, mapping.map_or(|character| character, |&(_, map)| map), 2)
}

/// The columns that a character takes; `None` if it is not printable.
fn width(c: &mut Call<'_>, wide: u32) -> Result<Option<i32>, Stop> {
    Ok(match character(c, wide, Encoding::current(c))? {
        Some('\0') => Some(0),
        Some(' '..='~') => Some(1),
        other => other.filter(|&character| unicode::is_in_class(character, Print)).map(unicode::width),
    })
}
