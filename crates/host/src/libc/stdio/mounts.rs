//! Reads the tables of `<mntent.h>`. The system has none of its own.

use llvet_machine::Pointer;

use super::file::{close_stream, fopen};
use super::transfer::read_line;
use super::{stream_argument, transferring};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};

pub(super) const FUNCTIONS: Table = &transferring([
    on_linux64("setmntent", sig!(fn(Ptr, Ptr) -> Ptr), fopen),
    on_linux64("endmntent", sig!(fn(Ptr) -> Int), |c| {
        if c.pointer(0)?.is_null() {
            return c.give(1);
        }
        let stream = stream_argument(c, 0)?;
        close_stream(c, stream, |c, _| c.give(1))
    }),
    on_linux64("getmntent", sig!(fn(Ptr) -> Ptr), |c| {
        const RECORD: u64 = 40;
        const BUFFER: u64 = 4096;
        let record = c.variable("the result of `getmntent`", RECORD + BUFFER, |_, _| Ok(()))?;
        read_entry(c, record, record.offset(RECORD), BUFFER)
    }),
    on_linux64("getmntent_r", sig!(fn(Ptr, Ptr, Ptr, Int) -> Ptr), |c| {
        let (record, buffer, size) = (c.pointer(1)?, c.pointer(2)?, c.int(3)?);
        read_entry(c, record, buffer, size.max(0) as u64)
    }),
    on_linux64("hasmntopt", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (record, wanted) = (c.pointer(0)?, c.string(1)?);
        let mut next = c.load_pointer(record.offset(24))?;
        let options = c.text(next)?.to_vec();
        for option in options.split(|&byte| byte == b',') {
            if option.strip_prefix(&wanted[..]).is_some_and(|rest| rest.is_empty() || rest.starts_with(b"=")) {
                return c.give(next);
            }
            next = next.offset(option.len() as u64 + 1);
        }
        c.give(Pointer::NULL)
    }),
]);

/// The next line of the stream that is argument 0. It must fit in `size` bytes with its ends.
fn next_line(c: &mut Call<'_>, size: u64) -> Result<Option<Vec<u8>>, Failure> {
    let stream = stream_argument(c, 0)?;
    let Some(mut line) = read_line(c, stream, size.max(1))? else { return Ok(None) };
    if line.len() as u64 >= size {
        return Err(c.unsupported(format_args!("of a line that is longer than its buffer")).into());
    }
    line.pop_if(|last| *last == b'\n');
    Ok(Some(line))
}

fn read_entry(c: &mut Call<'_>, record: Pointer, buffer: Pointer, size: u64) -> LibraryResult {
    while let Some(line) = next_line(c, size)? {
        let mut words = line.split(|byte| b" \t".contains(byte)).filter(|word| !word.is_empty()).peekable();
        if words.peek().is_none_or(|first| first.starts_with(b"#")) {
            continue;
        }
        let texts: [_; 4] = std::array::from_fn(|_| words.next().map(unescaped));
        if let [_, _, Some(kind), Some(options)] = &texts
            && kind == b"autofs"
            && options.split(|&byte| byte == b',').any(|option| option == b"ignore")
        {
            continue;
        }
        let mut free = buffer;
        for (index, text) in (0..).zip(texts) {
            let field = match text {
                Some(text) => {
                    c.write_text(free, &text)?;
                    let next = free.offset(text.len() as u64 + 1);
                    std::mem::replace(&mut free, next)
                }
                None => c.constant_text(b"")?,
            };
            c.store_pointer(record.offset(8 * index), field)?;
        }
        let mut numbers = words.map_while(|word| std::str::from_utf8(word).ok()?.parse().ok()).fuse();
        c.store_int(record.offset(32), numbers.next().unwrap_or(0))?;
        c.store_int(record.offset(36), numbers.next().unwrap_or(0))?;
        return c.give(record);
    }
    c.give(Pointer::NULL)
}

fn unescaped(mut word: &[u8]) -> Vec<u8> {
    const ESCAPES: [(&[u8], u8); 5] =
        [(br"\040", b' '), (br"\011", b'\t'), (br"\012", b'\n'), (br"\134", b'\\'), (br"\\", b'\\')];
    let mut text = Vec::new();
    while let Some((&first, rest)) = word.split_first() {
        let escape = ESCAPES.iter().find_map(|&(escape, byte)| Some((byte, word.strip_prefix(escape)?)));
        let (byte, rest) = escape.unwrap_or((first, rest));
        text.push(byte);
        word = rest;
    }
    text
}
