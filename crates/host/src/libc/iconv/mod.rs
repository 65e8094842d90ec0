//! `<iconv.h>`.

mod charset;
mod names;

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use self::charset::{Charset, Decoded, Order};
use super::encoding::{Encoding, is_tag};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

const BYTE_ORDER_MARK: u32 = 0xfeff;

/// glibc converts this many characters at a time, and with `//IGNORE` may return after any such batch.
const BATCH: u64 = 8160;

/// The open converters, by address.
#[derive(Clone, Default)]
struct Converters(FxHashMap<u64, Converter>);

#[derive(Clone)]
struct Converter {
    from: Side,
    to: Side,
}

#[derive(Clone)]
struct Side {
    charset: Charset,
    has_mark: bool,
    /// Whether the byte-order mark is still to come.
    awaits_mark: bool,
    /// `//IGNORE` and `//TRANSLIT`, which count only for the output.
    ignores: bool,
    transliterates: bool,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("iconv_open", sig!(fn(Ptr, Ptr) -> Ptr), |c| match (side(c, 0)?, side(c, 1)?) {
        (Some(to), Some(from)) => {
            if to.charset == Charset::Wide && from.charset == Charset::Wide {
                return Err(c.unsupported(format_args!("from `WCHAR_T` to itself")).into());
            }
            let handle = c.private_block(1)?;
            c.state.get_mut::<Converters>().0.insert(handle.address, Converter { from, to });
            c.give(handle)
        }
        _ => {
            c.set_errno(Errno::INVAL)?;
            c.give(Pointer::from_address(u64::MAX))
        }
    }),
    on_linux64("iconv", sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr) -> Size), iconv),
    on_linux64("iconv_close", sig!(fn(Ptr) -> Int), |c| {
        let (handle, _) = take_converter(c)?;
        c.free_private_block(handle)?;
        c.give(0)
    }),
];

/// What the name that is an argument asks for; `None` if glibc has no such set.
fn side(c: &mut Call<'_>, index: usize) -> Result<Option<Side>, Stop> {
    let mut text = c.string(index)?.to_ascii_uppercase();
    text.retain(|byte| byte.is_ascii_alphanumeric() || b"_-.,:/".contains(byte));
    let text = String::from_utf8_lossy(&text);
    let (name, options) = text.split_once("//").unwrap_or((&text, ""));
    let name = if name.is_empty() { Encoding::current(c).codeset() } else { name };
    let has_option = |wanted| options.split(['/', ',']).any(|option| option == wanted);
    let (ignores, transliterates) = (has_option("IGNORE"), has_option("TRANSLIT"));
    match names::find(name) {
        Some((charset, has_mark)) => {
            Ok(Some(Side { charset, has_mark, awaits_mark: has_mark, ignores, transliterates }))
        }
        None if names::may_be_known(name) => Err(c.unsupported(format_args!("of the character set {name}"))),
        None => Ok(None),
    }
}

fn take_converter(c: &mut Call<'_>) -> Result<(Pointer, Converter), Failure> {
    let handle = c.pointer(0)?;
    match c.state.get_mut::<Converters>().0.remove(&handle.address) {
        Some(converter) => Ok((handle, converter)),
        None if handle.address == u64::MAX => Err(Errno::BADF.into()),
        None => Err(c.invalid_handle(handle, "an open converter").into()),
    }
}

/// What is left of the input or of the output.
#[derive(Clone, Copy)]
struct Buffer {
    next: Pointer,
    left: u64,
}

impl Buffer {
    /// Reads the pointer and the count that the arguments from `first` on point to.
    fn load(c: &mut Call<'_>, first: usize) -> Result<Self, Stop> {
        let (next, left) = (c.pointer(first)?, c.pointer(first + 1)?);
        Ok(Self { next: c.load_pointer(next)?, left: c.load_long(left)? as u64 })
    }

    fn store(&self, c: &mut Call<'_>, first: usize) -> Result<(), Stop> {
        let (next, left) = (c.pointer(first)?, c.pointer(first + 1)?);
        c.store_pointer(next, self.next)?;
        c.store_long(left, self.left as i64)
    }

    fn advance(&mut self, length: usize) {
        (self.next, self.left) = (self.next.offset(length as u64), self.left - length as u64);
    }

    fn require_room(&self, length: usize) -> Result<(), Errno> {
        if self.left < length as u64 { Err(Errno::TOOBIG) } else { Ok(()) }
    }

    fn write(&mut self, c: &mut Call<'_>, bytes: &[u8]) -> Result<(), Failure> {
        self.require_room(bytes.len())?;
        c.guest.write(self.next, bytes)?;
        self.advance(bytes.len());
        Ok(())
    }

    /// The next bytes of the input, which is incomplete if it has fewer.
    fn peek<'a>(&self, c: &'a mut Call<'_>, length: usize) -> Result<&'a [u8], Failure> {
        self.require_room(length).or(Err(Errno::INVAL))?;
        Ok(c.guest.inspect(self.next, length as u64)?)
    }
}

fn iconv(c: &mut Call<'_>) -> LibraryResult {
    let ((handle, mut converter), input) = (take_converter(c)?, c.pointer(1)?);
    let result = if input.is_null() || c.load_pointer(input)?.is_null() {
        for side in [&mut converter.from, &mut converter.to] {
            side.awaits_mark = side.has_mark;
        }
        Ok(())
    } else {
        let (mut input, mut output) = (Buffer::load(c, 1)?, Buffer::load(c, 3)?);
        let result = converter.convert(c, &mut input, &mut output);
        if result != Err(Failure::Stop) {
            input.store(c, 1)?;
            output.store(c, 3)?;
        }
        result
    };
    c.state.get_mut::<Converters>().0.insert(handle.address, converter);
    result?;
    c.give(0)
}

impl Converter {
    /// glibc decodes ahead and then encodes. With `//IGNORE`, that shows in which error it reports and where it stops.
    fn convert(&mut self, c: &mut Call<'_>, input: &mut Buffer, output: &mut Buffer) -> Result<(), Failure> {
        let (length, is_direct) = (input.left, self.to.charset == Charset::Wide);
        if length > 0 && self.from.awaits_mark {
            self.read_mark(c, input)?;
        }
        let (mut skipped_bytes, mut skipped_character, mut encoded_to) = (false, false, *input);
        while input.left > 0 {
            let is_whole = input.left >= self.from.charset.unit() as u64;
            if is_direct && (is_whole || self.from.charset == Charset::Ucs4(Order::Big)) {
                output.require_room(Charset::Wide.unit())?;
            }
            let (wide, used) = match self.read_character(c, input) {
                Err(Failure::Errno(_)) if skipped_character => break,
                character => character?,
            };
            let is_converted = match wide.map(|wide| self.write_character(c, wide, output)) {
                None => false,
                Some(Ok(is_written)) => is_written,
                Some(Err(failure)) => {
                    *input = encoded_to;
                    return Err(failure);
                }
            };
            if !is_converted {
                if !self.to.ignores {
                    return Err(Errno::ILSEQ.into());
                } else if wide.is_none() && matches!(self.from.charset, Charset::Ucs2(_) | Charset::Ucs4(_)) {
                    // Each of glibc's decoders for these reports that in its own way.
                    return Err(c.unsupported(format_args!("with `//IGNORE` of malformed UCS-2 or UCS-4")).into());
                } else if length > BATCH {
                    return Err(c.unsupported(format_args!("with `//IGNORE` of over {BATCH} bytes")).into());
                }
                skipped_bytes |= wide.is_none();
                skipped_character |= wide.is_some();
            }
            input.advance(used);
            if wide.is_some() {
                encoded_to = *input;
            }
        }
        if skipped_bytes || skipped_character { Err(Errno::ILSEQ.into()) } else { Ok(()) }
    }

    fn read_mark(&mut self, c: &mut Call<'_>, input: &mut Buffer) -> Result<(), Failure> {
        let Side { charset, awaits_mark, .. } = &mut self.from;
        let mark = charset.write_unit(BYTE_ORDER_MARK);
        let swapped: Vec<_> = mark.iter().rev().copied().collect();
        let first = input.peek(c, mark.len())?;
        *awaits_mark = false;
        if first == swapped {
            charset.swap_order();
        } else if first != mark {
            return Ok(());
        }
        input.advance(mark.len());
        // glibc may take the next one for a mark too.
        if input.left >= mark.len() as u64 && [&mark[..], &swapped].contains(&input.peek(c, mark.len())?) {
            return Err(c.unsupported(format_args!("of text that starts with two byte-order marks")).into());
        }
        Ok(())
    }

    /// The next character, unless it is illegal, and its length.
    fn read_character(&self, c: &mut Call<'_>, input: &Buffer) -> Result<(Option<u32>, usize), Failure> {
        let mut length = 0;
        loop {
            length += self.from.charset.unit();
            match self.from.charset.decode(input.peek(c, length)?) {
                Decoded::Character(wide) => return Ok((Some(wide), length)),
                Decoded::Illegal(length) => return Ok((None, length)),
                Decoded::Incomplete => {}
            }
        }
    }

    /// Gives `false` if the output's set lacks the character.
    fn write_character(&mut self, c: &mut Call<'_>, wide: u32, output: &mut Buffer) -> Result<bool, Failure> {
        let Side { charset, awaits_mark, transliterates, .. } = &mut self.to;
        if *awaits_mark {
            output.write(c, &charset.write_unit(BYTE_ORDER_MARK))?;
            *awaits_mark = false;
        }
        output.require_room(charset.unit())?;
        match charset.encode(wide) {
            Some(bytes) => output.write(c, &bytes).map(|()| true),
            None if is_tag(wide) => Ok(true),
            None if *transliterates => Err(c.unsupported(format_args!("that must transliterate U+{wide:04X}")).into()),
            None => Ok(false),
        }
    }
}
