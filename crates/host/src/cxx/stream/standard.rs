//! `cin`, `cout`, `cerr`, `clog` and their wide twins. Their buffers hold nothing and go through stdio, until
//! `sync_with_stdio(false)` gives them file buffers.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{self, Buffer, EOF, Virtual, give_character, give_position, optional_character};
use super::file::{self, FileBuffer, succeeded};
use super::ios::{self, Flags};
use super::layout::StreamClass;
use super::object::{Part, StreamObject};
use super::{FLUSH, IN, OUT, Stream};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{address, nothing};
use crate::cxx::c_library::{self, Argument};
use crate::cxx::character::CharType;
use crate::cxx::exception;
use crate::cxx::names::Members;
use crate::cxx::string::Source;
use crate::libc::process::Process;
use crate::libc::stdio::{
    StreamId, flush_stream, read_stream_byte, seek_stream, stream_position, unread_stream_byte, write_narrow,
};
use crate::linux::fs::descriptor::seek_from;

/// The narrow and the wide name of each stream, with its descriptor.
const STREAMS: [([&str; 2], usize); 4] = [
    (["_ZSt3cin", "_ZSt4wcin"], 0),
    (["_ZSt4cout", "_ZSt5wcout"], 1),
    (["_ZSt4cerr", "_ZSt5wcerr"], 2),
    (["_ZSt4clog", "_ZSt5wclog"], 2),
];
const FILES: [StreamId; 3] = [StreamId::STDIN, StreamId::STDOUT, StreamId::STDERR];
const FILE_NAMES: [&str; 3] = ["stdin", "stdout", "stderr"];
const FLUSH_AT_EXIT: &str = "_ZNSt8ios_base4Init8_S_flushEv";
/// The most fill that is written in one go.
const MAX_FILL: u64 = 1 << 16;

#[derive(Clone, Default)]
struct Standard {
    /// By character type.
    families: [Family; 2],
    is_detached: bool,
}

#[derive(Clone, Default)]
struct Family {
    /// In the order of `STREAMS`, once the module has named any.
    streams: Vec<Pointer>,
    /// The buffer over each of `FILES`.
    buffers: Vec<Pointer>,
    /// What `unget` would put back.
    last_read: Option<u32>,
}

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    ("St8ios_base4Init", &[on_linux64("C1Ev D1Ev", sig!(fn(Ptr)), nothing)]),
    (
        "",
        &[on_linux64(FLUSH_AT_EXIT, sig!(fn()), |c| {
            let families = CharType::BOTH.into_iter().zip(&c.state.get::<Standard>().families);
            let outputs =
                families.flat_map(|(char_type, family)| family.streams.iter().skip(1).map(move |&it| (char_type, it)));
            flush_all(c, Vec::from_iter(outputs).into_iter())
        })],
    ),
    ("St8ios_base", &[on_linux64("15sync_with_stdioEb", sig!(fn(Bool) -> Bool), detach)]),
    (
        "{stdiobuf}",
        &[
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let is_flushed = succeeded(flush_stream(c, FILES[file]))?.is_some();
                c.give(if is_flushed { 0 } else { -1 })
            }),
            on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let character = read(c, file)?;
                character.map(|character| unread(c, file, character)).transpose()?;
                give_character(c, character)
            }),
            on_linux64("5uflowEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let character = read(c, file)?;
                family(c).last_read = character;
                give_character(c, character)
            }),
            on_linux64("9pbackfailE{int}", sig!(fn(Ptr, Int) -> Int), |c| {
                let file = file(c)?;
                let character = optional_character(c, 1)?.or(family(c).last_read.take());
                character.map(|character| unread(c, file, character)).transpose()?;
                give_character(c, character)
            }),
            on_linux64("8overflowE{int}", sig!(fn(Ptr, Int) -> Int), |c| {
                let Some(character) = optional_character(c, 1)? else { return c.delegate(Virtual::Sync as u64) };
                let is_written = write_as_asked(c, Source::Repeated(character, 1))?;
                c.give(if is_written { character as i32 } else { EOF })
            }),
            on_linux64("6xsputnEPK{c}l", sig!(fn(Ptr, Ptr, Long) -> Long), |c| {
                let source = Source::counted(c, 1)?;
                let is_written = write_as_asked(c, source)?;
                c.give(if is_written { source.length() } else { 0 })
            }),
            on_linux64("7seekoffE{offset}{mode}", sig!(fn(Ptr, Long, Int, Int) -> Pair), |c| {
                let origin = c.int(2)?;
                seek(c, origin)
            }),
            on_linux64("7seekposE{position}{mode}", sig!(fn(Ptr, Long, Member, Int) -> Pair), |c| seek(c, 0)),
        ],
    ),
];

fn family<'a>(c: &'a mut Call<'_>) -> &'a mut Family {
    let index = c.char_type() as usize;
    &mut c.state.get_mut::<Standard>().families[index]
}

/// The standard stream of this name.
pub(in crate::cxx) fn variable(c: &mut Call<'_>, name: &str) -> Result<Option<Pointer>, Stop> {
    for char_type in CharType::BOTH {
        if let Some(index) = STREAMS.iter().position(|(names, _)| names[char_type as usize] == name) {
            return char_type.within(c, |c| {
                if family(c).streams.is_empty() {
                    create(c)?;
                }
                Ok(Some(family(c).streams[index]))
            });
        }
    }
    Ok(None)
}

fn side_of(descriptor: usize) -> i32 {
    if descriptor == 0 { IN } else { OUT }
}

fn create(c: &mut Call<'_>) -> Result<(), Stop> {
    if c.state.get::<Standard>().families.iter().all(|family| family.streams.is_empty()) {
        // The first handler to be registered runs last, after every static object's destructor.
        let flush = c.library_function(FLUSH_AT_EXIT)?;
        c.state.get_mut::<Process>().at_exit(flush, Pointer::NULL);
    }
    for _ in FILES {
        let this = c.guest.define_variable("the buffer of a standard stream", buffer::SIZE, 8)?;
        Buffer::at(this).construct(c, "{stdiobuf}")?;
        family(c).buffers.push(this);
    }
    let mut streams = Vec::new();
    for (names, descriptor) in STREAMS {
        let (class, buffer) = (StreamClass::plain(c.char_type(), side_of(descriptor)), family(c).buffers[descriptor]);
        let this = c.guest.define_variable(names[c.char_type() as usize], class.ios_offset(c) + ios::SIZE, 8)?;
        streams.push(StreamObject { this, class }.construct(c, Part::Whole, buffer)?);
    }
    let (input, output, errors) = (streams[0], streams[1], streams[2]);
    c.store_pointer(input.ios.0.offset(ios::TIE), output.this)?;
    c.store_pointer(errors.ios.0.offset(ios::TIE), output.this)?;
    errors.ios.change_flags(c, 0, Flags::UNIT_BUFFER)?;
    family(c).streams = streams.iter().map(|stream| stream.this).collect();
    Ok(())
}

fn flush_all(c: &mut Call<'_>, mut streams: std::vec::IntoIter<(CharType, Pointer)>) -> LibraryResult {
    let Some((char_type, stream)) = streams.next() else { return c.give(()) };
    let flush = c.library_function(&char_type.name(FLUSH))?;
    c.try_call(flush, vec![address(stream)], move |c, result| match result {
        Ok(_) => flush_all(c, streams),
        Err(thrown) => exception::swallow(c, thrown, |c| c.give(())),
    })
}

fn detach(c: &mut Call<'_>) -> LibraryResult {
    let was_attached = !c.state.get::<Standard>().is_detached;
    if was_attached && !c.boolean(0)? {
        c.state.get_mut::<Standard>().is_detached = true;
        // libstdc++ flushes each `FILE` as it takes over its descriptor.
        for file in [StreamId::STDOUT, StreamId::STDERR] {
            succeeded(flush_stream(c, file))?;
        }
        CharType::BOTH.into_iter().try_for_each(|char_type| char_type.within(c, give_file_buffers))?;
    }
    c.give(was_attached)
}

fn give_file_buffers(c: &mut Call<'_>) -> Result<(), Failure> {
    let mut buffers = Vec::new();
    for (stream, (_, descriptor)) in family(c).streams.clone().into_iter().zip(STREAMS) {
        if descriptor == buffers.len() {
            let this = c.guest.define_variable("the buffer of a standard stream", file::object_size(c), 8)?;
            FileBuffer(Buffer::at(this)).construct(c)?;
            FileBuffer(Buffer::at(this)).attach(c, descriptor as i32, side_of(descriptor))?;
            buffers.push(this);
        }
        let ios = Stream::at(c, stream)?.ios;
        c.store_pointer(ios.0.offset(ios::BUFFER), buffers[descriptor])?;
        ios.set_state(c, 0)?;
    }
    Ok(())
}

/// The index in `FILES` of the file behind a buffer.
fn file_of(c: &mut Call<'_>, buffer: Pointer) -> Option<usize> {
    family(c).buffers.iter().position(|known| known.address == buffer.address)
}

/// The same, for the buffer in the first argument.
fn file(c: &mut Call<'_>) -> Result<usize, Stop> {
    c.guest.outside_effect()?;
    let this = c.pointer(0)?;
    file_of(c, this).ok_or_else(|| c.unsupported(format_args!("of a buffer that the program made")))
}

/// Calls `getwc`, or with a character `putwc` or `ungetwc`.
fn call_wide(c: &mut Call<'_>, name: &str, character: Option<u32>, file: usize) -> Result<Option<u32>, Failure> {
    let file = Argument::Address(c_library::standard_file(c, FILE_NAMES[file])?);
    let arguments =
        Vec::from_iter(character.map(|character| Argument::Int(character as i32)).into_iter().chain([file]));
    Ok(Some(c_library::call(c, name, &arguments)?.address as u32).filter(|&result| result != EOF as u32))
}

fn read(c: &mut Call<'_>, file: usize) -> Result<Option<u32>, Failure> {
    match c.char_type() {
        CharType::Narrow => Ok(read_stream_byte(c, FILES[file])?.map(u32::from)),
        CharType::Wide => call_wide(c, "getwc", None, file),
    }
}

fn unread(c: &mut Call<'_>, file: usize, character: u32) -> Result<(), Failure> {
    match c.char_type() {
        CharType::Narrow => unread_stream_byte(c, FILES[file], character as u8),
        CharType::Wide => call_wide(c, "ungetwc", Some(character), file).map(drop),
    }
}

fn write(c: &mut Call<'_>, file: usize, source: Source) -> Result<bool, Failure> {
    let bytes = source.outgoing_bytes(c)?;
    if c.char_type() == CharType::Narrow {
        return Ok(bytes.is_empty() || succeeded(write_narrow(c, FILES[file], &bytes))?.is_some());
    }
    for character in CharType::Wide.decode(&bytes) {
        if call_wide(c, "putwc", Some(character), file)?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn write_as_asked(c: &mut Call<'_>, source: Source) -> Result<bool, Failure> {
    let file = file(c)?;
    write(c, file, source)
}

/// Writes to a buffer if it is one of those over stdio, and then says whether that succeeded.
pub(super) fn write_if_standard(c: &mut Call<'_>, buffer: Buffer, source: Source) -> Result<Option<bool>, Failure> {
    let is_too_long = matches!(source, Source::Repeated(_, count) if count > MAX_FILL);
    file_of(c, buffer.this).filter(|_| !is_too_long).map(|file| write(c, file, source)).transpose()
}

fn seek(c: &mut Call<'_>, origin: i32) -> LibraryResult {
    let (file, to) = (FILES[file(c)?], seek_from(c.long(1)?, origin));
    let position =
        to.map_err(Failure::from).and_then(|to| seek_stream(c, file, to)).and_then(|()| stream_position(c, file));
    give_position(succeeded(position)?.unwrap_or(-1))
}
