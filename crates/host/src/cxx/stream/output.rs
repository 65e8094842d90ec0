//! `std::ostream`: its sentry, text and padding, and the unformatted operations.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::buffer::{Buffer, EOF, Side, Virtual, give_position};
use super::ios::{BAD, FAIL, Flags};
use super::scan::Transfer;
use super::{OUT, OnThrow, Stream, standard};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{Rest, WORD, address, long};
use crate::cxx::character::WIDE;
use crate::cxx::exception;
use crate::cxx::names::Members;
use crate::cxx::string::{Reader, Source};

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[
            on_linux64(
                "_ZSt16__ostream_insert{char}RSt13basic_ostreamIT_T0_ES6_PKS3_l",
                sig!(fn(Ptr, Ptr, Long) -> Ptr),
                |c| insert(c, Source::counted),
            ),
            on_linux64(
                "_ZStls{char,alloc}RSt13basic_ostreamIT_T0_ES7_RK{any_string}",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| insert(c, Source::string),
            ),
            on_linux64(
                "{insert_narrow}PKc {insert_narrow}PKa {insert_narrow}PKh",
                sig!(fn(Ptr, Ptr) -> Ptr),
                insert_c_string,
            ),
            on_linux64("{insert_narrow}c {insert_narrow}a {insert_narrow}h", sig!(fn(Ptr, Char) -> Ptr), |c| {
                let character = c.character(1)?;
                insert_character(c, character)
            }),
            on_linux64("_ZN{ostream}lsEDn", sig!(fn(Ptr, Ptr) -> Ptr), |c| insert_bytes(c, b"nullptr".to_vec())),
            on_linux64("_ZSt4endl{char}RSt13basic_ostreamIT_T0_ES6_", sig!(fn(Ptr) -> Ptr), |c| {
                let this = c.pointer(0)?;
                let args = vec![address(this), c.char_type().value(b'\n'.into())];
                c.call_member("_ZN{ostream}3putE{c}", args, move |c, _| flush(c, this))
            }),
            on_linux64("_ZSt4ends{char}RSt13basic_ostreamIT_T0_ES6_", sig!(fn(Ptr) -> Ptr), |c| put(c, 0)),
            on_linux64(
                "_ZSt5flush{char}RSt13basic_ostreamIT_T0_ES6_ _ZN{ostream}5flushEv",
                sig!(fn(Ptr) -> Ptr),
                |c| {
                    let this = c.pointer(0)?;
                    flush(c, this)
                },
            ),
        ],
    ),
    (
        WIDE,
        &[
            on_linux64("{insert}PKS3_", sig!(fn(Ptr, Ptr) -> Ptr), insert_c_string),
            on_linux64("{insert}S3_", sig!(fn(Ptr, Int) -> Ptr), |c| {
                let character = c.character(1)?;
                insert_character(c, character)
            }),
            on_linux64("{insert}PKc", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                require_string(c)?;
                let text = c.string(1)?;
                insert_bytes(c, text)
            }),
            on_linux64("{insert}c", sig!(fn(Ptr, Char) -> Ptr), |c| {
                let byte = c.character(1)? as u8;
                insert_character(c, c.char_type().widen(byte))
            }),
        ],
    ),
    (
        "{ostream}",
        &[
            on_linux64("3putE{c}", sig!(fn(Ptr, Char) -> Ptr), |c| {
                let character = c.character(1)?;
                put(c, character)
            }),
            on_linux64("5writeEPK{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
                let piece = Piece::Memory(c.pointer(1)?, c.long(2)?.max(0) as u64);
                Stream::argument(c, 0)?.write(c, OnThrow::Bad, |_, _| Ok(vec![piece]))
            }),
            on_linux64("lsEP{own_streambuf}", sig!(fn(Ptr, Ptr) -> Ptr), insert_buffer),
            on_linux64("5tellpEv", sig!(fn(Ptr) -> Pair), |c| {
                let stream = Stream::argument(c, 0)?;
                stream.begin_output(c, move |c, _| {
                    stream.tell(c, OUT, move |c, position| stream.end_sentry(c, move |_, ()| give_position(position)))
                })
            }),
            on_linux64("5seekpE{position}", sig!(fn(Ptr, Long, Member) -> Ptr), |c| seek(c, Virtual::SeekPosition)),
            on_linux64("5seekpE{offset}", sig!(fn(Ptr, Long, Int) -> Ptr), |c| seek(c, Virtual::SeekOffset)),
            on_linux64("6sentryC1ER{So|S2_} 6sentryC2ER{So|S2_}", sig!(fn(Ptr, Ptr)), |c| {
                let (sentry, stream) = (c.pointer(0)?, Stream::argument(c, 1)?);
                c.store_pointer(sentry.offset(WORD), stream.this)?;
                stream.begin_output(c, move |c, is_ready| super::set_sentry(c, sentry, is_ready))
            }),
            on_linux64("6sentryD1Ev 6sentryD2Ev", sig!(fn(Ptr)), |c| {
                let field = c.field(WORD)?;
                let this = c.load_pointer(field)?;
                Stream::at(c, this)?.end_output(c, 0)
            }),
        ],
    ),
    ("{ostream} {istream}", &[on_linux64("6sentrycvbEv", sig!(fn(Ptr) -> Bool), |c| c.give_field(0, Kind::Int(8)))]),
];

/// A part of what one operation writes.
#[derive(Clone)]
pub(super) enum Piece {
    Memory(Pointer, u64),
    Bytes(Vec<u8>),
    Characters(Vec<u32>),
    /// Characters that the buffer gets one at a time.
    Repeated(u32, u64),
    /// No characters: the stream's width is used up, unless the operation has thrown by now.
    EndOfField,
}

impl Stream {
    /// Does what constructing a sentry does, and goes on with whether the stream is ready.
    fn begin_output(self, c: &mut Call<'_>, rest: impl Rest<bool>) -> LibraryResult {
        self.flush_tie(c, move |c, ()| {
            let state = self.ios.state(c)?;
            if state & BAD != 0 {
                self.ios.add_state(c, FAIL)?;
            }
            rest(c, state == 0)
        })
    }

    /// Adds to the state, does what destroying a sentry does, and returns the stream.
    fn end_output(self, c: &mut Call<'_>, state: i32) -> LibraryResult {
        self.ios.add_state(c, state)?;
        self.end_sentry(c, move |c, ()| c.give(self.this))
    }

    /// Does what destroying a sentry does.
    fn end_sentry(self, c: &mut Call<'_>, rest: impl Rest<()>) -> LibraryResult {
        if !self.ios.flags(c)?.has(Flags::UNIT_BUFFER) || exception::is_unwinding(c) || self.buffer(c)?.this.is_null() {
            return rest(c, ());
        }
        self.buffer(c)?.call(c, Virtual::Sync, Vec::new(), move |c, result| {
            self.ios.add_state(c, if result == -1 { BAD } else { 0 })?;
            rest(c, ())
        })
    }

    /// A whole output operation. `make` runs only if the stream is ready.
    pub(super) fn write(
        self,
        c: &mut Call<'_>,
        on_throw: OnThrow,
        make: impl FnOnce(&mut Call<'_>, Self) -> Result<Vec<Piece>, Stop> + Clone + 'static,
    ) -> LibraryResult {
        self.begin_output(c, move |c, is_ready| {
            let mut pieces = if is_ready { make(c, self)? } else { Vec::new() };
            pieces.reverse();
            self.send(c, on_throw, pieces)
        })
    }

    /// Ends an operation whose buffer refused, with these pieces left.
    fn give_up(self, c: &mut Call<'_>, pieces: &[Piece]) -> LibraryResult {
        self.ios.add_state(c, BAD)?;
        if let Some(Piece::EndOfField) = pieces.first() {
            self.ios.take_width(c)?;
        }
        self.end_output(c, 0)
    }

    /// Writes pieces, the last first, and ends the operation.
    fn send(self, c: &mut Call<'_>, on_throw: OnThrow, mut pieces: Vec<Piece>) -> LibraryResult {
        let buffer = self.buffer(c)?.used_by(self, on_throw);
        let go_on = move |c: &mut Call<'_>, pieces: Vec<Piece>, is_written| {
            if is_written { self.send(c, on_throw, pieces) } else { self.give_up(c, &pieces) }
        };
        while let Some(piece) = pieces.pop() {
            let source = match piece {
                Piece::Memory(start, length) => Source::Memory(start, length),
                Piece::Bytes(ref bytes) => Source::Bytes(bytes),
                Piece::Characters(ref characters) => Source::Characters(characters),
                Piece::Repeated(character, count) => Source::Repeated(character, count),
                Piece::EndOfField => {
                    self.ios.take_width(c)?;
                    continue;
                }
            };
            match write_directly(c, buffer, source)? {
                Some(true) => continue,
                Some(false) => return self.give_up(c, &pieces),
                None => {}
            }
            let (start, length, temporary) = match piece {
                Piece::Repeated(character, count) => {
                    pieces.push(Piece::Repeated(character, count - 1));
                    return buffer.put(c, character, move |c, result| go_on(c, pieces, result != EOF.into()));
                }
                Piece::Memory(start, length) => (start, length, None),
                _ => {
                    let block = c.private_block(c.char_type().bytes(source.length()))?;
                    source.write(c, block)?;
                    (block, source.length(), Some(block))
                }
            };
            return buffer.call(c, Virtual::Write, vec![address(start), long(length as i64)], move |c, written| {
                temporary.map(|block| c.free_private_block(block)).transpose()?;
                go_on(c, pieces, written as u64 == length)
            });
        }
        self.end_output(c, 0)
    }
}

/// Writes without a virtual call where the program could not tell, and then says whether that succeeded.
fn write_directly(c: &mut Call<'_>, buffer: Buffer, source: Source) -> Result<Option<bool>, Failure> {
    // `sputc` returns its character, so `WEOF` looks like a failure.
    if matches!(source, Source::Repeated(character, _) if character as i32 == EOF) {
        return Ok(None);
    }
    let area = buffer.area(c, Side::Put)?;
    let is_singly = matches!(source, Source::Repeated(..));
    if source.length() <= area.left() && (is_singly || buffer.only_copies(c, source.length(), area.left())?) {
        if source.length() > 0 {
            source.write(c, area.next)?;
            buffer.advance(c, Side::Put, source.length() as i64)?;
        }
        return Ok(Some(true));
    }
    standard::write_if_standard(c, buffer, source)
}

/// The fill before and after `length` characters.
pub(super) fn padding(c: &mut Call<'_>, stream: Stream, length: u64) -> Result<(u32, u64, u64), Stop> {
    let missing = stream.ios.width(c)?.saturating_sub(length);
    if missing == 0 {
        return Ok((0, 0, 0));
    }
    let (fill, is_left) = (stream.ios.fill(c)?, stream.ios.flags(c)?.0 & Flags::ADJUSTMENT == Flags::LEFT);
    Ok(if is_left { (fill, 0, missing) } else { (fill, missing, 0) })
}

/// Writes a text, padded to the stream's width.
fn insert_piece(c: &mut Call<'_>, piece: Piece, length: u64) -> LibraryResult {
    Stream::argument(c, 0)?.write(c, OnThrow::Bad, move |c, stream| {
        let (fill, before, after) = padding(c, stream, length)?;
        let pad = |count| (count > 0).then_some(Piece::Repeated(fill, count));
        Ok([pad(before), Some(piece), pad(after), Some(Piece::EndOfField)].into_iter().flatten().collect())
    })
}

/// The same, for narrow text.
pub(super) fn insert_bytes(c: &mut Call<'_>, text: Vec<u8>) -> LibraryResult {
    let length = text.len() as u64;
    insert_piece(c, Piece::Bytes(text), length)
}

fn require_string(c: &mut Call<'_>) -> Result<(), Stop> {
    if c.pointer(1)?.is_null() { Err(c.misuse(format_args!("needs a string, but gets null"))) } else { Ok(()) }
}

fn insert_c_string(c: &mut Call<'_>) -> LibraryResult {
    require_string(c)?;
    insert(c, Source::c_string)
}

fn insert(c: &mut Call<'_>, read: impl Reader) -> LibraryResult {
    let source = read(c, 1)?;
    let piece = if let Source::Memory(start, length) = source {
        Piece::Memory(start, length)
    } else {
        Piece::Characters(source.characters(c)?)
    };
    insert_piece(c, piece, source.length())
}

/// Without a width, the buffer gets the character by `sputc` and not as a text.
fn insert_character(c: &mut Call<'_>, character: u32) -> LibraryResult {
    if Stream::argument(c, 0)?.ios.has_width(c)? {
        insert_piece(c, Piece::Characters(vec![character]), 1)
    } else {
        put(c, character)
    }
}

fn put(c: &mut Call<'_>, character: u32) -> LibraryResult {
    Stream::argument(c, 0)?.write(c, OnThrow::Bad, move |_, _| Ok(vec![Piece::Repeated(character, 1)]))
}

pub(super) fn flush(c: &mut Call<'_>, this: Pointer) -> LibraryResult {
    let stream = Stream::at(c, this)?;
    if stream.buffer(c)?.this.is_null() {
        return c.give(this);
    }
    stream.begin_output(c, move |c, is_ready| {
        if !is_ready {
            return stream.end_output(c, 0);
        }
        stream.buffer(c)?.call(c, Virtual::Sync, Vec::new(), move |c, result| {
            stream.end_output(c, if result == -1 { BAD } else { 0 })
        })
    })
}

fn insert_buffer(c: &mut Call<'_>) -> LibraryResult {
    let (stream, source) = (Stream::argument(c, 0)?, Buffer::argument(c, 1)?);
    stream.begin_output(c, move |c, is_ready| {
        if source.this.is_null() || !is_ready {
            return stream.end_output(c, if source.this.is_null() { BAD } else { 0 });
        }
        let copy = Transfer {
            from: source.used_by(stream, OnThrow::Fail),
            to: stream.buffer(c)?.used_by(stream, OnThrow::Fail),
            delimiter: None,
            count: 0,
        };
        copy.run(c, Box::new(move |c, (count, _)| stream.end_output(c, if count == 0 { FAIL } else { 0 })))
    })
}

fn seek(c: &mut Call<'_>, function: Virtual) -> LibraryResult {
    let (stream, args) = (Stream::argument(c, 0)?, c.args().to_vec());
    stream.begin_output(c, move |c, _| {
        if stream.ios.has_failed(c)? {
            return stream.end_output(c, 0);
        }
        stream.seek(c, function, args, OUT, move |c, state| stream.end_output(c, state))
    })
}
