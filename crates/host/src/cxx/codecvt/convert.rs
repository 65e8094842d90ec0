//! The conversions of the `codecvt` facets, on code units. Where the standard is vague, they follow native runs.

use crate::libc::encoding::is_tag;

/// `codecvt_base::result`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Ok,
    Partial,
    Error,
    NoConversion,
}

/// The encoding of the bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum External {
    Ascii,
    Utf8,
    Utf16,
}

/// What the program's characters are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Internal {
    Ucs2,
    Ucs4,
    Utf16,
}

/// The bits of `codecvt_mode`.
const LITTLE_ENDIAN: i32 = 1;
const GENERATE_HEADER: i32 = 2;
const CONSUME_HEADER: i32 = 4;

const BYTE_ORDER_MARK: u32 = 0xfeff;
const MAX_SINGLE: u32 = 0xffff;
pub(super) const MAX_CODE: u32 = 0x10_ffff;

#[derive(Clone, Copy)]
pub(super) struct Converter {
    pub(super) external: External,
    pub(super) internal: Internal,
    pub(super) max_code: u32,
    pub(super) mode: i32,
}

/// How far a conversion got.
pub(super) struct Progress<T> {
    pub(super) outcome: Outcome,
    pub(super) consumed: usize,
    pub(super) produced: Vec<T>,
}

/// A code point and the number of units that spell it, or why there is none.
type Decoded = Result<(u32, usize), Outcome>;

fn is_high(unit: u32) -> bool {
    (0xd800..0xdc00).contains(&unit)
}

fn is_low(unit: u32) -> bool {
    (0xdc00..0xe000).contains(&unit)
}

fn from_utf16(first: u32, second: Option<u32>) -> Decoded {
    match second {
        _ if is_low(first) => Err(Outcome::Error),
        _ if !is_high(first) => Ok((first, 1)),
        Some(low) if is_low(low) => Ok((0x1_0000 + ((first & 0x3ff) << 10 | low & 0x3ff), 2)),
        Some(_) => Err(Outcome::Error),
        None => Err(Outcome::Partial),
    }
}

fn to_utf16(code: u32) -> Vec<u32> {
    match code.checked_sub(0x1_0000) {
        Some(rest) => vec![0xd800 + (rest >> 10), 0xdc00 + (rest & 0x3ff)],
        None => vec![code],
    }
}

/// Surrogates pass, and a sequence is judged only once all its bytes are there.
fn from_utf8(bytes: &[u8]) -> Decoded {
    let (length, least) = match bytes[0] {
        first @ ..0x80 => return Ok((first.into(), 1)),
        0xc2..0xe0 => (2, 0x80),
        0xe0..0xf0 => (3, 0x800),
        0xf0..0xf5 => (4, 0x1_0000),
        _ => return Err(Outcome::Error),
    };
    let rest = bytes.get(1..length).ok_or(Outcome::Partial)?;
    let code = rest.iter().fold(u32::from(bytes[0] & 0x7f >> length), |code, &byte| code << 6 | u32::from(byte & 0x3f));
    if code >= least && rest.iter().all(|byte| byte & 0xc0 == 0x80) { Ok((code, length)) } else { Err(Outcome::Error) }
}

fn to_utf8(code: u32) -> Vec<u8> {
    let (following, mark) = match code {
        ..0x80 => (0, 0),
        0x80..0x800 => (1, 0xc0),
        0x800..0x1_0000 => (2, 0xe0),
        _ => (3, 0xf0),
    };
    let rest = (0..following).rev().map(|index| 0x80 | (code >> (6 * index)) as u8 & 0x3f);
    [mark | (code >> (6 * following)) as u8].into_iter().chain(rest).collect()
}

impl Converter {
    fn limit(self) -> u32 {
        self.max_code.min(if self.internal == Internal::Ucs2 { MAX_SINGLE } else { MAX_CODE })
    }

    /// The most bytes that one character needs.
    pub(super) fn max_length(self) -> usize {
        let header = if self.mode & CONSUME_HEADER == 0 { 0 } else { self.encode(BYTE_ORDER_MARK).len() };
        header + self.encode(if self.internal == Internal::Ucs2 { MAX_SINGLE } else { MAX_CODE }).len()
    }

    fn encode(self, code: u32) -> Vec<u8> {
        let order = if self.mode & LITTLE_ENDIAN == 0 { u16::to_be_bytes } else { u16::to_le_bytes };
        match self.external {
            External::Ascii => vec![code as u8],
            External::Utf8 => to_utf8(code),
            External::Utf16 => to_utf16(code).into_iter().flat_map(|unit| order(unit as u16)).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> Decoded {
        let order = if self.mode & LITTLE_ENDIAN == 0 { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units = bytes.as_chunks().0.iter().map(|&pair| u32::from(order(pair)));
        match self.external {
            External::Ascii => Ok((bytes[0].into(), 1)),
            External::Utf8 => from_utf8(bytes),
            External::Utf16 => {
                from_utf16(units.next().ok_or(Outcome::Partial)?, units.next()).map(|(code, count)| (code, 2 * count))
            }
        }
    }

    /// The length of a byte order mark that is to be skipped, and the converter for what follows it.
    fn after_header(self, bytes: &[u8]) -> (usize, Self) {
        let orders = [self.mode, self.mode ^ LITTLE_ENDIAN].map(|mode| Self { mode, ..self });
        let marked = orders.into_iter().find(|converter| bytes.starts_with(&converter.encode(BYTE_ORDER_MARK)));
        match marked {
            Some(converter) if self.mode & CONSUME_HEADER != 0 => (self.encode(BYTE_ORDER_MARK).len(), converter),
            _ => (0, self),
        }
    }

    /// Converts bytes to at most `room` characters.
    pub(super) fn read(self, bytes: &[u8], room: u64) -> Progress<u32> {
        let (mut consumed, converter) = self.after_header(bytes);
        let mut produced = Vec::new();
        // Half a unit of UTF-16 is an error.
        let least = if self.external == External::Utf16 { 2 } else { 1 };
        let outcome = loop {
            if bytes.len() < consumed + least {
                break if consumed == bytes.len() { Outcome::Ok } else { Outcome::Error };
            } else if produced.len() as u64 == room {
                break self.when_full(produced.last().copied());
            }
            let (units, length) = match converter.decode(&bytes[consumed..]) {
                Ok((code, _)) if code > self.limit() => break Outcome::Error,
                Ok((code, length)) if self.internal == Internal::Utf16 => (to_utf16(code), length),
                Ok((code, length)) => (vec![code], length),
                Err(_) if self.internal == Internal::Ucs2 => break Outcome::Error,
                Err(outcome) => break outcome,
            };
            if (produced.len() + units.len()) as u64 > room {
                break Outcome::Partial;
            }
            produced.extend(units);
            consumed += length;
        };
        Progress { outcome, consumed, produced }
    }

    /// The outcome if the output is full and input is left. `last` is the character that filled it.
    fn when_full(self, last: Option<u32>) -> Outcome {
        match (self.external, self.internal) {
            (External::Ascii, _) if last.is_none_or(|last| last == 0) => Outcome::Ok,
            (External::Utf8, Internal::Ucs2 | Internal::Utf16) => Outcome::Ok,
            _ => Outcome::Partial,
        }
    }

    /// Converts characters to at most `room` bytes.
    pub(super) fn write(self, units: &[u32], room: u64) -> Progress<u8> {
        let mut produced = if self.mode & GENERATE_HEADER == 0 { Vec::new() } else { self.encode(BYTE_ORDER_MARK) };
        if produced.len() as u64 > room {
            return Progress { outcome: Outcome::Partial, consumed: 0, produced: Vec::new() };
        }
        let mut consumed = 0;
        let outcome = loop {
            let Some(&first) = units.get(consumed) else { break Outcome::Ok };
            let left = room - produced.len() as u64;
            let decoded = match (self.external, self.internal) {
                (External::Ascii, _) if left == 0 => break self.when_full(units[..consumed].last().copied()),
                (External::Utf16, Internal::Ucs2) if left < 2 => break Outcome::Partial,
                (External::Utf16, Internal::Ucs2) if is_low(first) => Ok((first, 1)),
                (_, Internal::Ucs2) => from_utf16(first, None).map_err(|_| Outcome::Error),
                (_, Internal::Ucs4) => Ok((first, 1)),
                (_, Internal::Utf16) => from_utf16(first, units.get(consumed + 1).copied()),
            };
            let (bytes, count) = match decoded {
                Ok((code, count)) if code <= self.limit() => (self.encode(code), count),
                Ok((code, count)) if self.external == External::Ascii && is_tag(code) => (Vec::new(), count),
                // The first half of a pair waits for the second.
                Err(Outcome::Partial) => break Outcome::Ok,
                _ => break Outcome::Error,
            };
            if bytes.len() as u64 > left {
                break Outcome::Partial;
            }
            produced.extend(bytes);
            consumed += count;
        };
        Progress { outcome, consumed, produced }
    }
}
