//! `cin`, `cout`, `cerr` and `clog`. Their buffers hold nothing and go through stdio, until `sync_with_stdio(false)`
//! gives them file buffers.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::{self, Buffer, EOF, Virtual, give_character, give_position, optional_character};
use super::file_buffer::{self, FileBuffer, succeeded};
use super::ios::{self, Flags};
use super::layout::{INPUT, OUTPUT};
use super::object::{Part, StreamObject};
use super::{IN, OUT, Stream};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{address, nothing};
use crate::cxx::exception;
use crate::cxx::names::Members;
use crate::cxx::string::Source;
use crate::libc::process::Process;
use crate::libc::stdio::{
    StreamId, flush_stream, read_stream_byte, seek_stream, stream_position, unread_stream_byte, write_narrow,
};
use crate::linux::fs::descriptor::seek_from;

/// The streams, each with its descriptor.
const STREAMS: [(&str, usize); 4] = [("_ZSt3cin", 0), ("_ZSt4cout", 1), ("_ZSt4cerr", 2), ("_ZSt4clog", 2)];
const FILES: [StreamId; 3] = [StreamId::STDIN, StreamId::STDOUT, StreamId::STDERR];
const FLUSH_AT_EXIT: &str = "_ZNSt8ios_base4Init8_S_flushEv";
/// The most fill that is written in one go.
const MAX_FILL: u64 = 1 << 16;

#[derive(Clone, Default)]
pub(in crate::cxx) struct Standard {
    /// In the order of `STREAMS`, once the module has named any.
    streams: Vec<Pointer>,
    /// The buffer over each of `FILES`.
    buffers: Vec<Pointer>,
    /// What `unget` would put back.
    last_read: Option<u8>,
    is_detached: bool,
}

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    ("St8ios_base4Init", &[on_linux64("C1Ev D1Ev", sig!(fn(Ptr)), nothing)]),
    ("", &[on_linux64(FLUSH_AT_EXIT, sig!(fn()), |c| flush_from(c, 1))]),
    ("St8ios_base", &[on_linux64("15sync_with_stdioEb", sig!(fn(Bool) -> Bool), detach)]),
    (
        "{stdiobuf}",
        &[
            on_linux64("4syncEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let is_flushed = succeeded(flush_stream(c, file))?.is_some();
                c.give(if is_flushed { 0 } else { -1 })
            }),
            on_linux64("9underflowEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let byte = read_stream_byte(c, file)?;
                byte.map(|byte| unread_stream_byte(c, file, byte)).transpose()?;
                give_character(c, byte)
            }),
            on_linux64("5uflowEv", sig!(fn(Ptr) -> Int), |c| {
                let file = file(c)?;
                let byte = read_stream_byte(c, file)?;
                c.state.get_mut::<Standard>().last_read = byte;
                give_character(c, byte)
            }),
            on_linux64("9pbackfailEi", sig!(fn(Ptr, Int) -> Int), |c| {
                let file = file(c)?;
                let byte = optional_character(c, 1)?.or(c.state.get_mut::<Standard>().last_read.take());
                byte.map(|byte| unread_stream_byte(c, file, byte)).transpose()?;
                give_character(c, byte)
            }),
            on_linux64("8overflowEi", sig!(fn(Ptr, Int) -> Int), |c| {
                let Some(byte) = optional_character(c, 1)? else { return c.delegate(Virtual::Sync as u64) };
                let is_written = write_as_asked(c, Source::Repeated(byte, 1))?;
                c.give(if is_written { byte.into() } else { EOF })
            }),
            on_linux64("6xsputnEPKcl", sig!(fn(Ptr, Ptr, Long) -> Long), |c| {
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

/// The standard stream of this name.
pub(in crate::cxx) fn variable(c: &mut Call<'_>, name: &str) -> Result<Option<Pointer>, Stop> {
    let Some(index) = STREAMS.iter().position(|&(known, _)| known == name) else { return Ok(None) };
    if c.state.get::<Standard>().streams.is_empty() {
        create(c)?;
    }
    Ok(Some(c.state.get::<Standard>().streams[index]))
}

fn create(c: &mut Call<'_>) -> Result<(), Stop> {
    for _ in FILES {
        let this = c.guest.define_variable("the buffer of a standard stream", buffer::SIZE, 8)?;
        Buffer::at(this).construct(c, "{stdiobuf}")?;
        c.state.get_mut::<Standard>().buffers.push(this);
    }
    let mut streams = Vec::new();
    for (name, descriptor) in STREAMS {
        let class = if descriptor == 0 { INPUT } else { OUTPUT };
        let this = c.guest.define_variable(name, class.ios_offset() + ios::SIZE, 8)?;
        streams.push(StreamObject { this, class }.construct(
            c,
            Part::Whole,
            c.state.get::<Standard>().buffers[descriptor],
        )?);
    }
    let (input, output, errors) = (streams[0], streams[1], streams[2]);
    c.store_pointer(input.ios.0.offset(ios::TIE), output.this)?;
    c.store_pointer(errors.ios.0.offset(ios::TIE), output.this)?;
    errors.ios.change_flags(c, 0, Flags::UNIT_BUFFER)?;
    c.state.get_mut::<Standard>().streams = streams.iter().map(|stream| stream.this).collect();
    // The first handler to be registered runs last, after every static object's destructor.
    let flush = c.library_function(FLUSH_AT_EXIT)?;
    c.state.get_mut::<Process>().at_exit(flush, Pointer::NULL);
    Ok(())
}

fn flush_from(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let Some(&stream) = c.state.get::<Standard>().streams.get(index) else { return c.give(()) };
    let flush = c.library_function("_ZNSo5flushEv")?;
    c.try_call(flush, vec![address(stream)], move |c, result| match result {
        Ok(_) => flush_from(c, index + 1),
        Err(thrown) => exception::swallow(c, thrown, |c| c.give(())),
    })
}

fn detach(c: &mut Call<'_>) -> LibraryResult {
    let was_attached = !c.state.get::<Standard>().is_detached;
    if was_attached && !c.boolean(0)? {
        c.state.get_mut::<Standard>().is_detached = true;
        let mut buffers = Vec::new();
        for descriptor in 0..FILES.len() as i32 {
            let this = c.guest.define_variable("the buffer of a standard stream", file_buffer::SIZE, 8)?;
            FileBuffer(Buffer::at(this)).construct(c)?;
            FileBuffer(Buffer::at(this)).attach(c, descriptor, if descriptor == 0 { IN } else { OUT })?;
            buffers.push(this);
        }
        for (this, (_, descriptor)) in c.state.get::<Standard>().streams.clone().into_iter().zip(STREAMS) {
            let ios = Stream::at(c, this)?.ios;
            c.store_pointer(ios.0.offset(ios::BUFFER), buffers[descriptor])?;
            ios.set_state(c, 0)?;
        }
    }
    c.give(was_attached)
}

fn file_of(c: &Call<'_>, buffer: Pointer) -> Option<StreamId> {
    c.state.get::<Standard>().buffers.iter().position(|known| known.address == buffer.address).map(|index| FILES[index])
}

/// The file behind the buffer in the first argument.
fn file(c: &mut Call<'_>) -> Result<StreamId, Stop> {
    c.guest.outside_effect()?;
    let this = c.pointer(0)?;
    file_of(c, this).ok_or_else(|| c.unsupported(format_args!("of a buffer that the program made")))
}

fn write(c: &mut Call<'_>, file: StreamId, source: Source) -> Result<bool, Failure> {
    let bytes = match source {
        Source::Memory(start, length) => c.outgoing_bytes(start, length)?,
        _ => source.inspect(c)?,
    };
    Ok(bytes.is_empty() || succeeded(write_narrow(c, file, &bytes))?.is_some())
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
    let (file, to) = (file(c)?, seek_from(c.long(1)?, origin));
    let position =
        to.map_err(Failure::from).and_then(|to| seek_stream(c, file, to)).and_then(|()| stream_position(c, file));
    give_position(succeeded(position)?.unwrap_or(-1))
}
