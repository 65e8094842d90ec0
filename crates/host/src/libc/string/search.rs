//! Measuring, searching and splitting strings.

use llvet_machine::{Pointer, Shortcut};
use llvet_semantics::Stop;

use crate::call::{Call, FIRST_RUN, LibraryResult, Table, on_linux, portable, sig};

/// Where `strtok` goes on.
#[derive(Clone)]
struct Tokenizer(Pointer);

impl Default for Tokenizer {
    fn default() -> Self {
        Self(Pointer::NULL)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    portable("strlen", sig!(fn(Ptr) -> Size), |c| {
        let text = c.pointer(0)?;
        let length = c.text(text)?.len();
        c.give(length)
    })
    .usually(Shortcut::Length),
    portable("strnlen", sig!(fn(Ptr, Size) -> Size), |c| {
        let (text, limit) = (c.pointer(0)?, c.size(1)?);
        let length = c.text_within(text, limit)?.len();
        c.give(length)
    }),
    portable("memchr", sig!(fn(Ptr, Int, Size) -> Ptr), |c| {
        let limit = c.size(2)?;
        memchr(c, limit)
    }),
    portable("rawmemchr", sig!(fn(Ptr, Int) -> Ptr), |c| memchr(c, u64::MAX)),
    portable("memrchr", sig!(fn(Ptr, Int, Size) -> Ptr), |c| {
        let (start, wanted, length) = (c.pointer(0)?, c.int(1)? as u8, c.size(2)?);
        let index =
            if length == 0 { None } else { c.guest.inspect(start, length)?.iter().rposition(|&byte| byte == wanted) };
        give_found(c, start, index)
    }),
    portable("strchr index", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (start, wanted) = (c.pointer(0)?, c.int(1)? as u8);
        let (length, found) = c.span(start, u64::MAX, |byte| byte == wanted || byte == 0)?;
        c.give(if found == Some(wanted) { start.offset(length) } else { Pointer::NULL })
    }),
    portable("strchrnul", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (start, wanted) = (c.pointer(0)?, c.int(1)? as u8);
        let (length, _) = c.span(start, u64::MAX, |byte| byte == wanted || byte == 0)?;
        c.give(start.offset(length))
    }),
    portable("strrchr rindex", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let (start, wanted) = (c.pointer(0)?, c.int(1)? as u8);
        let index = c.guest.inspect_until(start, 0, u64::MAX)?.iter().rposition(|&byte| byte == wanted);
        give_found(c, start, index)
    }),
    portable("strspn", sig!(fn(Ptr, Ptr) -> Size), |c| {
        let (start, set) = (c.pointer(0)?, ByteSet::argument(c, 1)?);
        let length = set.skip(c, start)?;
        c.give(length)
    }),
    portable("strcspn", sig!(fn(Ptr, Ptr) -> Size), |c| {
        let (start, set) = (c.pointer(0)?, ByteSet::argument(c, 1)?);
        let (length, _) = set.find(c, start)?;
        c.give(length)
    }),
    portable("strpbrk", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (start, set) = (c.pointer(0)?, ByteSet::argument(c, 1)?);
        let (length, is_found) = set.find(c, start)?;
        c.give(if is_found { start.offset(length) } else { Pointer::NULL })
    }),
    portable("strstr", sig!(fn(Ptr, Ptr) -> Ptr), |c| strstr(c, |a, b| a == b)),
    portable("strcasestr", sig!(fn(Ptr, Ptr) -> Ptr), |c| strstr(c, <[u8]>::eq_ignore_ascii_case)),
    portable("memmem", sig!(fn(Ptr, Size, Ptr, Size) -> Ptr), |c| {
        let (start, length, needle, needle_length) = (c.pointer(0)?, c.size(1)?, c.pointer(2)?, c.size(3)?);
        if needle_length == 0 || length < needle_length {
            return c.give(if needle_length == 0 { start } else { Pointer::NULL });
        }
        let needle = c.guest.inspect(needle, needle_length)?.to_vec();
        let index = c.guest.inspect(start, length)?.windows(needle.len()).position(|window| window == needle);
        give_found(c, start, index)
    }),
    portable("strtok", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let start = Some(c.pointer(0)?).filter(|start| !start.is_null()).unwrap_or(c.state.get::<Tokenizer>().0);
        let (token, rest) = next_token(c, start)?;
        c.state.get_mut::<Tokenizer>().0 = rest;
        c.give(token)
    }),
    portable("strtok_r __strtok_r", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
        let (start, state) = (c.pointer(0)?, c.pointer(2)?);
        let start = if start.is_null() { c.load_pointer(state)? } else { start };
        let (token, rest) = next_token(c, start)?;
        c.store_pointer(state, rest)?;
        c.give(token)
    }),
    on_linux("getsubopt", sig!(fn(Ptr, Ptr, Ptr) -> Int), getsubopt),
    portable("strsep", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (state, set) = (c.pointer(0)?, ByteSet::argument(c, 1)?);
        let start = c.load_pointer(state)?;
        if !start.is_null() {
            let (rest, was_cut) = set.cut(c, start)?;
            c.store_pointer(state, if was_cut { rest } else { Pointer::NULL })?;
        }
        c.give(start)
    }),
];

/// The bytes of a string, which never include NUL.
struct ByteSet([bool; 256]);

impl ByteSet {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let (text, mut set) = (c.pointer(index)?, [false; 256]);
        c.text(text)?.iter().for_each(|&byte| set[usize::from(byte)] = true);
        Ok(Self(set))
    }

    /// How many members a string starts with.
    fn skip(&self, c: &mut Call<'_>, start: Pointer) -> Result<u64, Stop> {
        Ok(c.span(start, u64::MAX, |byte| !self.0[usize::from(byte)])?.0)
    }

    /// The offset of the first member or the NUL, and whether it is a member.
    fn find(&self, c: &mut Call<'_>, start: Pointer) -> Result<(u64, bool), Stop> {
        let (length, found) = c.span(start, u64::MAX, |byte| byte == 0 || self.0[usize::from(byte)])?;
        Ok((length, found != Some(0)))
    }

    /// Ends a string at its first member. Gives the rest, and whether there was a member.
    fn cut(&self, c: &mut Call<'_>, start: Pointer) -> Result<(Pointer, bool), Stop> {
        let (length, is_found) = self.find(c, start)?;
        c.zero(start.offset(length), is_found.into())?;
        Ok((start.offset(length + u64::from(is_found)), is_found))
    }
}

fn give_found(c: &mut Call<'_>, start: Pointer, index: Option<usize>) -> LibraryResult {
    c.give(index.map_or(Pointer::NULL, |index| start.offset(index as u64)))
}

fn memchr(c: &mut Call<'_>, limit: u64) -> LibraryResult {
    let (start, wanted) = (c.pointer(0)?, c.int(1)? as u8);
    let bytes = if limit == 0 { &[] } else { c.guest.inspect_until(start, wanted, limit)? };
    let index = bytes.strip_suffix(&[wanted]).map(<[u8]>::len);
    give_found(c, start, index)
}

/// Looks at ever longer prefixes, so that finding each of many matches in a long text does not measure all of it.
fn strstr(c: &mut Call<'_>, equal: impl Fn(&[u8], &[u8]) -> bool) -> LibraryResult {
    let (start, needle) = (c.pointer(0)?, c.string(1)?);
    let (mut searched, mut limit) = (0, FIRST_RUN + needle.len() as u64);
    while !needle.is_empty() {
        let text = c.text_within(start.offset(searched), limit)?;
        let index = text.windows(needle.len()).position(|window| equal(window, &needle));
        if index.is_some() || (text.len() as u64) < limit {
            return give_found(c, start.offset(searched), index);
        }
        (searched, limit) = (searched + limit + 1 - needle.len() as u64, limit * 2);
    }
    c.give(start)
}

/// Takes one `name=value` from a list with commas, and returns the index of the name.
fn getsubopt(c: &mut Call<'_>) -> LibraryResult {
    let (state, names, result) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
    let start = c.load_pointer(state)?;
    let (rest, _) = ByteSet(std::array::from_fn(|byte| byte == usize::from(b','))).cut(c, start)?;
    c.store_pointer(state, rest)?;
    let option = c.text(start)?.to_vec();
    let equals = option.iter().position(|&byte| byte == b'=');
    for index in 0.. {
        let name = c.load_pointer(names.offset(index * c.word_size()))?;
        if name.is_null() {
            break;
        } else if c.text(name)? == &option[..equals.unwrap_or(option.len())] {
            c.store_pointer(result, equals.map_or(Pointer::NULL, |equals| start.offset(equals as u64 + 1)))?;
            return c.give(index);
        }
    }
    c.store_pointer(result, start)?;
    c.give(-1)
}

/// The next token or null, and where to go on from.
fn next_token(c: &mut Call<'_>, start: Pointer) -> Result<(Pointer, Pointer), Stop> {
    let delimiters = ByteSet::argument(c, 1)?;
    let token = start.offset(delimiters.skip(c, start)?);
    let (rest, _) = delimiters.cut(c, token)?;
    Ok((if rest == token { Pointer::NULL } else { token }, rest))
}
