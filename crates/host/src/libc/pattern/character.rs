//! The characters of patterns and texts.

use llvet_semantics::Stop;

use crate::call::Call;
use crate::libc::ctype::CharacterClass;
use crate::libc::encoding::Encoding;
use crate::libc::wide::unicode;

/// In the "C" locale a byte beyond ASCII is a character with no class and no case. It is kept as one of these code
/// points, which Unicode has for private use.
const RAW_BYTES: u32 = 0x10_ff00;

pub(super) fn of_bytes(bytes: &[u8]) -> Vec<char> {
    let raw = |byte: u8| char::from_u32(RAW_BYTES + u32::from(byte)).unwrap_or(char::MAX);
    bytes.iter().map(|&byte| if byte.is_ascii() { byte.into() } else { raw(byte) }).collect()
}

fn is_raw(character: char) -> bool {
    u32::from(character) >= RAW_BYTES
}

/// How many bytes a character came from.
pub(super) fn length(character: char) -> usize {
    if is_raw(character) { 1 } else { character.len_utf8() }
}

/// Gives `None` for bytes that are no text in the encoding.
pub(super) fn decode(c: &mut Call<'_>, encoding: Encoding, bytes: &[u8]) -> Result<Option<Vec<char>>, Stop> {
    if encoding == Encoding::Ascii || bytes.is_ascii() {
        return Ok(Some(of_bytes(bytes)));
    }
    let Ok(text) = str::from_utf8(bytes) else { return Ok(None) };
    match text.chars().find(|&character| is_raw(character) || !character.is_ascii() && unicode::is_disputed(character))
    {
        Some(character) => Err(c.unsupported(format_args!("of U+{:04X}", u32::from(character)))),
        None => Ok(Some(text.chars().collect())),
    }
}

pub(super) fn is_in_class(character: char, class: CharacterClass) -> bool {
    !is_raw(character) && unicode::is_in_class(character, class)
}

pub(super) fn is_word(character: char) -> bool {
    character == '_' || is_in_class(character, CharacterClass::Alphanumeric)
}

pub(super) fn upper(character: char) -> char {
    if character.is_ascii() { character.to_ascii_uppercase() } else { unicode::to_upper(character) }
}

pub(super) fn lower(character: char) -> char {
    if character.is_ascii() { character.to_ascii_lowercase() } else { unicode::to_lower(character) }
}

pub(super) fn class_named(name: &[char]) -> Option<CharacterClass> {
    CharacterClass::named(String::from_iter(name).as_bytes())
}
