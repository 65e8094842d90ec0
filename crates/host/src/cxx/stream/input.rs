//! `std::istream`: its sentry, words and lines, and the unformatted operations.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::buffer::{Buffer, EOF, Virtual, give_character, give_position, optional_character};
use super::ios::{BAD, END, FAIL, Flags};
use super::scan::{Ending, Run, Step, Transfer};
use super::{IN, OnThrow, Stream};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{Rest, WORD, address, long};
use crate::cxx::character::CharType;
use crate::cxx::names::Members;
use crate::cxx::string::{Source, Text};
use crate::libc::ctype;

/// The offset of what `gcount` gives.
pub(super) const COUNT: u64 = WORD;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[
            on_linux64("_ZStrs{char,alloc}RSt13basic_istreamIT_T0_ES7_R{any_string}", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let string = c.pointer(1)?;
                read_word(c, u64::MAX, move |c, mut word, end| {
                    // A wide word reaches its string in pieces, and an exception loses the last.
                    const PIECE: u64 = 128;
                    if end.ending.has_thrown() && c.char_type() == CharType::Wide {
                        word.truncate(word.length().saturating_sub(1) / PIECE * PIECE);
                    }
                    assign(c, string, word, end)
                })
            }),
            on_linux64(
                "_ZSt17__istream_extract{RSiPcl|IwSt11char_traitsIwEEvRSt13basic_istreamIT_T0_EPS3_l}",
                sig!(fn(Ptr, Ptr, Long)),
                |c| {
                    let size = c.size(2)?;
                    read_word_into_array(c, size)
                },
            ),
            on_linux64("{extract}PS3_ {extract_narrow}Pa {extract_narrow}Ph", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                read_word_into_array(c, u64::MAX - 1)
            }),
            on_linux64("{extract}RS3_ {extract_narrow}Ra {extract_narrow}Rh", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (stream, to) = (Stream::argument(c, 0)?, c.pointer(1)?);
                stream.formatted(c, move |c, buffer| {
                    buffer.take(c, move |c, character| store_character(c, stream, to, character))
                })
            }),
            on_linux64(
                "_ZSt7getline{char,alloc}RSt13basic_istreamIT_T0_ES7_R{any_string}",
                sig!(fn(Ptr, Ptr) -> Ptr),
                read_line,
            ),
            on_linux64(
                "_ZSt7getline{char,alloc}RSt13basic_istreamIT_T0_ES7_R{any_string}S4_",
                sig!(fn(Ptr, Ptr, Char) -> Ptr),
                read_line,
            ),
            on_linux64(
                "_ZSt17__copy_streambufs{char}lPSt15basic_streambufIT_T0_ES6_",
                sig!(fn(Ptr, Ptr) -> Long),
                copy_buffer,
            ),
            on_linux64(
                "_ZSt21__copy_streambufs_eof{char}lPSt15basic_streambufIT_T0_ES6_Rb",
                sig!(fn(Ptr, Ptr, Ptr) -> Long),
                copy_buffer,
            ),
            on_linux64("_ZSt2ws{char}RSt13basic_istreamIT_T0_ES6_", sig!(fn(Ptr) -> Ptr), |c| {
                let stream = Stream::argument(c, 0)?;
                stream.when_ready(c, move |c, _| stream.skip_space(c, move |c, state| stream.finish(c, state)))
            }),
        ],
    ),
    (
        "{istream}",
        &[
            on_linux64("6gcountEv", sig!(fn(Ptr) -> Long), |c| c.give_field(COUNT, Kind::Int(64))),
            on_linux64("6sentryC1ER{Si|S2_}b 6sentryC2ER{Si|S2_}b", sig!(fn(Ptr, Ptr, Bool)), |c| {
                let (sentry, stream, keeps_space) = (c.pointer(0)?, Stream::argument(c, 1)?, c.boolean(2)?);
                c.guest.write(sentry, &[0])?;
                stream.begin_input(c, !keeps_space, move |c, is_ready| super::set_sentry(c, sentry, is_ready))
            }),
            on_linux64("3getEv", sig!(fn(Ptr) -> Int), |c| {
                unformatted(
                    c,
                    |c| c.give(EOF),
                    |c, (stream, buffer)| {
                        buffer.used_by(stream, OnThrow::BadAndFail).take(c, move |c, character| {
                            stream.count(c, character.is_some().into())?;
                            stream.ios.add_state(c, if character.is_some() { 0 } else { END | FAIL })?;
                            give_character(c, character)
                        })
                    },
                )
            }),
            on_linux64("3getER{c}", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let to = c.pointer(1)?;
                on_stream(c, move |c, (stream, buffer)| {
                    buffer.used_by(stream, OnThrow::BadAndFail).take(c, move |c, character| {
                        stream.count(c, character.is_some().into())?;
                        store_character(c, stream, to, character)
                    })
                })
            }),
            on_linux64("4peekEv", sig!(fn(Ptr) -> Int), |c| {
                unformatted(
                    c,
                    |c| c.give(EOF),
                    |c, (stream, buffer)| {
                        buffer.peek(c, move |c, character| {
                            stream.ios.add_state(c, if character.is_some() { 0 } else { END })?;
                            give_character(c, character)
                        })
                    },
                )
            }),
            on_linux64("3getEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| read_into_array(c, Step::Leave)),
            on_linux64("3getEP{c}l{c}", sig!(fn(Ptr, Ptr, Long, Char) -> Ptr), |c| read_into_array(c, Step::Leave)),
            on_linux64("7getlineEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| read_into_array(c, Step::TakeLast)),
            on_linux64("7getlineEP{c}l{c}", sig!(fn(Ptr, Ptr, Long, Char) -> Ptr), |c| {
                read_into_array(c, Step::TakeLast)
            }),
            on_linux64("3getER{own_streambuf}", sig!(fn(Ptr, Ptr) -> Ptr), read_into_buffer),
            on_linux64("3getER{own_streambuf}{c}", sig!(fn(Ptr, Ptr, Char) -> Ptr), read_into_buffer),
            on_linux64("rsEP{own_streambuf}", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (stream, to) = (Stream::argument(c, 0)?, Buffer::argument(c, 1)?);
                if to.this.is_null() {
                    return stream.finish(c, FAIL);
                }
                stream.formatted(c, move |c, from| {
                    let transfer = Transfer {
                        from: from.used_by(stream, OnThrow::Fail),
                        to: to.used_by(stream, OnThrow::Fail),
                        delimiter: None,
                        count: 0,
                    };
                    transfer.run(
                        c,
                        Box::new(move |c, (count, ending)| stream.finish(c, ending.state() | failed_if(count == 0))),
                    )
                })
            }),
            on_linux64("6ignoreEv", sig!(fn(Ptr) -> Ptr), ignore),
            on_linux64("6ignoreEl", sig!(fn(Ptr, Long) -> Ptr), ignore),
            on_linux64("6ignoreEl{int}", sig!(fn(Ptr, Long, Int) -> Ptr), ignore),
            on_linux64("4readEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
                let (to, wanted) = (c.pointer(1)?, c.long(2)?);
                on_stream(c, move |c, (stream, buffer)| {
                    buffer.call(c, Virtual::Read, vec![address(to), long(wanted)], move |c, count| {
                        stream.count(c, count as u64)?;
                        stream.finish(c, if count == wanted { 0 } else { END | FAIL })
                    })
                })
            }),
            on_linux64("8readsomeEP{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), read_available),
            on_linux64("5ungetEv", sig!(fn(Ptr) -> Ptr), |c| put_back(c, None)),
            on_linux64("7putbackE{c}", sig!(fn(Ptr, Char) -> Ptr), |c| {
                let character = c.character(1)?;
                put_back(c, Some(character))
            }),
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| {
                let stream = Stream::argument(c, 0)?;
                stream.begin_input(c, false, move |c, is_ready| {
                    if !is_ready {
                        return c.give(-1);
                    }
                    stream.buffer(c)?.call(c, Virtual::Sync, Vec::new(), move |c, result| {
                        stream.ios.add_state(c, if result == -1 { BAD } else { 0 })?;
                        c.give(-i32::from(result == -1))
                    })
                })
            }),
            on_linux64("5tellgEv", sig!(fn(Ptr) -> Pair), |c| {
                let stream = Stream::argument(c, 0)?;
                stream.begin_input(c, false, move |c, _| stream.tell(c, IN, |_, position| give_position(position)))
            }),
            on_linux64("5seekgE{position}", sig!(fn(Ptr, Long, Member) -> Ptr), |c| seek(c, Virtual::SeekPosition)),
            on_linux64("5seekgE{offset}", sig!(fn(Ptr, Long, Int) -> Ptr), |c| seek(c, Virtual::SeekOffset)),
        ],
    ),
];

/// A third argument learns whether the source ended.
fn copy_buffer(c: &mut Call<'_>) -> LibraryResult {
    let transfer = Transfer { from: Buffer::argument(c, 0)?, to: Buffer::argument(c, 1)?, delimiter: None, count: 0 };
    let flag = (c.parameter_count() > 2).then(|| c.pointer(2)).transpose()?;
    let finish = move |c: &mut Call<'_>, (count, ending): (u64, Ending)| {
        flag.map(|flag| c.guest.write(flag, &[(ending == Ending::EndOfFile).into()])).transpose()?;
        c.give(count)
    };
    transfer.run(c, Box::new(finish))
}

fn read_into_buffer(c: &mut Call<'_>) -> LibraryResult {
    let (to, delimiter) = (Buffer::argument(c, 1)?, delimiter(c, 2)?);
    on_stream(c, move |c, (stream, from)| {
        let [from, to] = [from, to].map(|buffer| buffer.used_by(stream, OnThrow::BadAndFail));
        let transfer = Transfer { from, to, delimiter: Some(delimiter), count: 0 };
        transfer.run(
            c,
            Box::new(move |c, (count, ending)| {
                stream.count(c, count)?;
                stream.finish(c, ending.state() | failed_if(count == 0))
            }),
        )
    })
}

impl Stream {
    /// Does what constructing a sentry does, and goes on with whether the stream is ready.
    fn begin_input(self, c: &mut Call<'_>, may_skip: bool, rest: impl Rest<bool>) -> LibraryResult {
        let conclude = move |c: &mut Call<'_>, state: i32| {
            let is_ready = state | self.ios.state(c)? == 0;
            self.ios.add_state(c, state | failed_if(!is_ready))?;
            rest(c, is_ready)
        };
        self.flush_tie(c, move |c, ()| {
            let skips = may_skip && self.ios.state(c)? == 0 && self.ios.flags(c)?.has(Flags::SKIP_SPACE);
            if skips { self.skip_space(c, conclude) } else { conclude(c, 0) }
        })
    }

    /// Goes on with the state that skipping adds.
    fn skip_space(self, c: &mut Call<'_>, rest: impl Rest<i32>) -> LibraryResult {
        let accept = |_: &[u8], character| if is_space(character) { Step::Take } else { Step::Leave };
        self.buffer(c)?
            .scan(c, accept, move |c, (_, ending)| self.after_scan(c, ending, move |c, ()| rest(c, ending.state())))
    }

    fn operate(self, c: &mut Call<'_>, may_skip: bool, operation: impl Rest<Buffer>) -> LibraryResult {
        self.begin_input(c, may_skip, move |c, is_ready| {
            let buffer = self.buffer(c)?;
            if is_ready { operation(c, buffer) } else { c.give(self.this) }
        })
    }

    /// Runs an operation that returns the stream, if that is ready.
    fn when_ready(self, c: &mut Call<'_>, operation: impl Rest<Buffer>) -> LibraryResult {
        self.operate(c, false, operation)
    }

    /// The same, after any white space.
    pub(super) fn formatted(self, c: &mut Call<'_>, operation: impl Rest<Buffer>) -> LibraryResult {
        self.operate(c, true, operation)
    }

    fn count(self, c: &mut Call<'_>, count: u64) -> Result<(), Stop> {
        c.store_size(self.this.offset(COUNT), count)
    }
}

fn is_space(character: u32) -> bool {
    u8::try_from(character).is_ok_and(ctype::is_space)
}

pub(super) fn failed_if(has_failed: bool) -> i32 {
    if has_failed { FAIL } else { 0 }
}

/// Runs an operation that counts its characters, or `otherwise` if the stream is not ready.
fn unformatted(
    c: &mut Call<'_>,
    otherwise: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
    operation: impl Rest<(Stream, Buffer)>,
) -> LibraryResult {
    let stream = Stream::argument(c, 0)?;
    stream.count(c, 0)?;
    stream.begin_input(c, false, move |c, is_ready| {
        let buffer = stream.buffer(c)?;
        if is_ready { operation(c, (stream, buffer)) } else { otherwise(c) }
    })
}

/// The same, for an operation that returns the stream.
fn on_stream(c: &mut Call<'_>, operation: impl Rest<(Stream, Buffer)>) -> LibraryResult {
    let this = c.pointer(0)?;
    unformatted(c, move |c| c.give(this), operation)
}

fn forget_end(c: &mut Call<'_>) -> Result<Stream, Failure> {
    let stream = Stream::argument(c, 0)?;
    let state = stream.ios.state(c)?;
    stream.ios.set_state(c, state & !END).map(|()| stream)
}

/// The last argument of an overload that has one, or else a newline.
fn delimiter(c: &mut Call<'_>, index: usize) -> Result<u32, Stop> {
    if c.parameter_count() > index { c.character(index) } else { Ok(b'\n'.into()) }
}

fn store_character(c: &mut Call<'_>, stream: Stream, to: Pointer, character: Option<u32>) -> LibraryResult {
    Source::Characters(character.as_slice()).write(c, to)?;
    stream.finish(c, if character.is_some() { 0 } else { END | FAIL })
}

/// How an operation that has scanned is to end.
#[derive(Clone, Copy)]
struct End {
    stream: Stream,
    ending: Ending,
    state: i32,
}

impl End {
    fn finish(self, c: &mut Call<'_>) -> LibraryResult {
        self.stream.finish_scan(c, self.ending, self.state)
    }
}

/// Assigns to a string, and ends the operation.
fn assign(c: &mut Call<'_>, string: Pointer, text: Run, end: End) -> LibraryResult {
    let length = text.length();
    let store = move |c: &mut Call<'_>| {
        Text::at(c, string)?.assign(c, text.source())?;
        end.finish(c)
    };
    if length <= Text::at(c, string)?.capacity(c)? {
        return store(c);
    }
    // Only a function that is called afresh can allocate.
    c.call_member("_ZN{string}7reserveEm", vec![address(string), long(length as i64)], move |c, _| store(c))
}

/// Reads a word for a destination of `size` characters, of which an array needs one for its NUL.
fn read_word(
    c: &mut Call<'_>,
    size: u64,
    store: impl FnOnce(&mut Call<'_>, Run, End) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let stream = Stream::argument(c, 0)?;
    stream.formatted(c, move |c, buffer| {
        let width = Some(stream.ios.width(c)?).filter(|&width| width > 0).unwrap_or(u64::MAX);
        let limit = width.min(size).saturating_sub((size != u64::MAX).into());
        let accept = move |word: &[u8], character| {
            if is_space(character) || word.len() as u64 == limit { Step::Leave } else { Step::Take }
        };
        buffer.scan(c, accept, move |c, (word, ending)| {
            let state = failed_if(word.length() == 0) | if word.length() == limit { 0 } else { ending.state() };
            if !ending.has_thrown() {
                stream.ios.take_width(c)?;
            }
            store(c, word, End { stream, ending, state })
        })
    })
}

fn write_terminated(c: &mut Call<'_>, array: Pointer, text: Source) -> Result<(), Stop> {
    text.write(c, array)?;
    c.store_character(c.char_type().offset(array, text.length()), 0)
}

fn read_word_into_array(c: &mut Call<'_>, size: u64) -> LibraryResult {
    let array = c.pointer(1)?;
    read_word(c, size.min(u64::MAX - 1), move |c, word, end| {
        if end.ending.has_thrown() {
            word.source().write(c, array)?
        } else {
            write_terminated(c, array, word.source())?
        }
        end.finish(c)
    })
}

fn read_line(c: &mut Call<'_>) -> LibraryResult {
    let (stream, string, delimiter) = (Stream::argument(c, 0)?, c.pointer(1)?, delimiter(c, 2)?);
    stream.when_ready(c, move |c, buffer| {
        let accept = move |_: &[u8], character| if character == delimiter { Step::TakeLast } else { Step::Take };
        buffer.scan(c, accept, move |c, (mut line, ending)| {
            let state = ending.state() | failed_if(line.length() == 0);
            line.drop_delimiter(ending);
            assign(c, string, line, End { stream, ending, state })
        })
    })
}

/// `get` and `getline`, which differ in what they do with the delimiter.
fn read_into_array(c: &mut Call<'_>, at_delimiter: Step) -> LibraryResult {
    let (this, array, size, delimiter) = (c.pointer(0)?, c.pointer(1)?, c.long(2)?, delimiter(c, 3)?);
    let store = move |c: &mut Call<'_>, line: Source| if size > 0 { write_terminated(c, array, line) } else { Ok(()) };
    let accept = move |line: &[u8], character| match character == delimiter {
        true => at_delimiter,
        false if line.len() as i64 + 1 < size => Step::Take,
        false => Step::Leave,
    };
    let otherwise = move |c: &mut Call<'_>| {
        store(c, Source::EMPTY)?;
        c.give(this)
    };
    unformatted(c, otherwise, move |c, (stream, buffer)| {
        buffer.scan(c, accept, move |c, (mut line, ending)| {
            let count = line.length();
            stream.count(c, count)?;
            line.drop_delimiter(ending);
            // An exception that is passed on leaves the array without its end.
            if ending.has_thrown() && stream.ios.throws_for(c, BAD)? {
                line.source().write(c, array)?
            } else {
                store(c, line.source())?
            }
            let is_cut = at_delimiter == Step::TakeLast && ending == Ending::Left;
            stream.finish_scan(c, ending, ending.state() | failed_if(count == 0 || is_cut))
        })
    })
}

fn ignore(c: &mut Call<'_>) -> LibraryResult {
    let limit = if c.parameter_count() > 1 { c.long(1)? } else { 1 };
    let delimiter = if c.parameter_count() > 2 && c.int(2)? >= 0 { optional_character(c, 2)? } else { None };
    // Any other form looks at the character after its last.
    let is_single = limit == 1 && delimiter.is_none();
    on_stream(c, move |c, (stream, buffer)| {
        if limit <= 0 {
            return c.give(stream.this);
        }
        let accept = move |skipped: &[u8], character| match skipped.len() as i64 == limit {
            true => Step::Leave,
            false if is_single || Some(character) == delimiter => Step::TakeLast,
            false => Step::Take,
        };
        buffer.scan(c, accept, move |c, (skipped, ending)| {
            stream.count(c, skipped.length())?;
            stream.finish_scan(c, ending, if skipped.length() == limit as u64 { 0 } else { ending.state() })
        })
    })
}

fn read_available(c: &mut Call<'_>) -> LibraryResult {
    let (to, wanted) = (c.pointer(1)?, c.long(2)?);
    unformatted(
        c,
        |c| c.give(0),
        move |c, (stream, buffer)| {
            buffer.available(c, move |c, available| {
                if available <= 0 {
                    stream.ios.add_state(c, if available == -1 { END } else { 0 })?;
                    return c.give(0);
                }
                buffer.call(c, Virtual::Read, vec![address(to), long(wanted.min(available))], move |c, count| {
                    stream.count(c, count as u64)?;
                    c.give(count)
                })
            })
        },
    )
}

fn put_back(c: &mut Call<'_>, character: Option<u32>) -> LibraryResult {
    Stream::argument(c, 0)?.count(c, 0)?;
    forget_end(c)?;
    on_stream(c, move |c, (stream, buffer)| {
        buffer.put_back(c, character, move |c, result| stream.finish(c, if result == EOF.into() { BAD } else { 0 }))
    })
}

fn seek(c: &mut Call<'_>, function: Virtual) -> LibraryResult {
    let (stream, args) = (forget_end(c)?, c.args().to_vec());
    stream.when_ready(c, move |c, _| stream.seek(c, function, args, IN, move |c, state| stream.finish(c, state)))
}
