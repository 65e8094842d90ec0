//! Makes, moves and destroys streams, and passes the members of string and file streams on to their buffers.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::Buffer;
use super::file_buffer::FileBuffer;
use super::input::{COUNT, failed_if};
use super::ios::{self, FAIL, Ios};
use super::layout::{Member, StreamClass};
use super::string_buffer::StringBuffer;
use super::{IN, OUT, Stream};
use crate::call::{Call, Outcome};
use crate::cxx::abi::WORD;
use crate::cxx::names::Members;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "Si So Sd",
        &[("C1Ev C1EP{streambuf}", |c| {
            let (object, first) = Object::under_construction(c)?;
            let buffer = if c.args().len() > first { c.pointer(first)? } else { Pointer::NULL };
            object.construct(c, first, buffer)?;
            c.give(())
        })],
    ),
    ("Si", &[("C1EOSi", construct_by_moving), ("4swapERSi aSEOSi", swap)]),
    ("So", &[("C1EOSo", construct_by_moving), ("4swapERSo aSEOSo", swap)]),
    ("Sd", &[("C1EOSd", construct_by_moving), ("4swapERSd aSEOSd", swap)]),
    ("Si So Sd {istringstream} {ostringstream} {stringstream} {ifstream} {ofstream} {fstream}", &[("D1Ev", destroy)]),
    (
        "{istringstream} {ostringstream} {stringstream}",
        &[
            ("C1Ev C1E{mode} C1ERK{own_string}{mode} C1EO{own_string}{mode}", |c| {
                let (object, first) = Object::under_construction(c)?;
                StringBuffer(object.buffer()).construct_as_asked(c, first, object.class.sides, object.forced_mode())?;
                object.construct(c, first, object.buffer().this)?;
                c.give(())
            }),
            ("C1EOS4_", construct_by_moving),
            ("4swapERS4_ aSEOS4_", swap),
            ("3strEv KR3strEv", |c| StringBuffer(Object::argument(c, 1)?.buffer()).give_string(c)),
            ("O3strEv", |c| StringBuffer(Object::argument(c, 1)?.buffer()).give_up_string(c)),
            ("4viewEv", |c| StringBuffer(Object::argument(c, 0)?.buffer()).give_view(c)),
            ("3strERK{own_string} 3strEO{own_string}", |c| {
                StringBuffer(Object::argument(c, 0)?.buffer()).set_string(c)
            }),
            ("5rdbufEv", give_buffer),
        ],
    ),
    (
        "{ifstream} {ofstream} {fstream}",
        &[
            ("C1Ev C1EPKc{mode} C1ERK{path}{mode}", |c| {
                let (object, first) = Object::under_construction(c)?;
                FileBuffer(object.buffer()).construct(c)?;
                object.construct(c, first, object.buffer().this)?;
                if c.args().len() > first { object.open(c, first) } else { c.give(()) }
            }),
            ("C1EOS2_", construct_by_moving),
            ("4swapERS2_ aSEOS2_", swap),
            ("4openEPKc{mode} 4openERK{path}{mode}", |c| Object::argument(c, 0)?.open(c, 1)),
            ("5closeEv", |c| {
                let is_closed = FileBuffer(Object::argument(c, 0)?.buffer()).close(c)?;
                Stream::argument(c, 0)?.finish(c, failed_if(!is_closed))
            }),
            ("7is_openEv", |c| FileBuffer(Object::argument(c, 0)?.buffer()).give_is_open(c)),
            ("5rdbufEv", give_buffer),
        ],
    ),
];

/// A stream of one of the library's classes, or that part of a stream of the program's.
#[derive(Clone, Copy)]
pub(super) struct Object {
    pub(super) this: Pointer,
    pub(super) class: &'static StreamClass,
}

impl Object {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        Ok(Self { this: c.pointer(index)?, class: StreamClass::of(c.name) })
    }

    /// A constructor's object, and the index of its first declared parameter. That of a base has a VTT before it.
    fn under_construction(c: &mut Call<'_>) -> Result<(Self, usize), Stop> {
        Ok((Self::argument(c, 0)?, if c.name.contains("C2E") { 2 } else { 1 }))
    }

    fn buffer(self) -> Buffer {
        Buffer::at(self.this.offset(self.class.member_offset()))
    }

    /// What a stream of one side adds to the mode that it is given.
    fn forced_mode(self) -> i32 {
        if self.class.sides == IN | OUT { 0 } else { self.class.sides }
    }

    /// Constructs all but the buffer. `first` is as [`under_construction`](Self::under_construction) gives it.
    pub(super) fn construct(self, c: &mut Call<'_>, first: usize, buffer: Pointer) -> Result<Stream, Stop> {
        let tables = if first == 2 {
            c.pointer(1)?
        } else {
            Ios(self.this.offset(self.class.ios_offset())).construct(c)?;
            self.class.table_of_tables(c)?
        };
        let stream = self.class.install(c, self.this, tables)?;
        if self.class.sides & IN != 0 {
            c.store_size(self.this.offset(COUNT), 0)?;
        }
        stream.ios.initialise(c, buffer).map(|()| stream)
    }

    fn open(self, c: &mut Call<'_>, index: usize) -> Outcome {
        let stream = Stream::at(c, self.this)?;
        match FileBuffer(self.buffer()).open_as_asked(c, index, self.forced_mode())? {
            true => stream.ios.set_state(c, 0)?,
            false => stream.ios.add_state(c, FAIL)?,
        }
        c.give(())
    }

    fn swap_counts(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        if self.class.sides & IN == 0 {
            Ok(())
        } else {
            c.swap_bytes(self.this.offset(COUNT), other.this.offset(COUNT), WORD)
        }
    }
}

fn give_buffer(c: &mut Call<'_>) -> Outcome {
    let buffer = Object::argument(c, 0)?.buffer();
    c.give(buffer.this)
}

fn destroy(c: &mut Call<'_>) -> Outcome {
    let object = Object::argument(c, 0)?;
    match object.class.member {
        Some(Member::String) => StringBuffer(object.buffer()).destroy(c)?,
        Some(Member::File) => drop(FileBuffer(object.buffer()).close(c)?),
        None => {}
    }
    c.give(())
}

fn construct_by_moving(c: &mut Call<'_>) -> Outcome {
    let (object, first) = Object::under_construction(c)?;
    let other = Object::argument(c, first)?;
    let (stream, source) = (object.construct(c, first, Pointer::NULL)?, Stream::at(c, other.this)?);
    stream.ios.take_over(c, source.ios)?;
    object.swap_counts(c, other)?;
    match object.class.member {
        Some(Member::String) => StringBuffer(object.buffer()).construct_from(c, StringBuffer(other.buffer()))?,
        Some(Member::File) => {
            FileBuffer(object.buffer()).construct(c)?;
            FileBuffer(object.buffer()).swap(c, FileBuffer(other.buffer()))?;
        }
        None => return c.give(()),
    }
    c.store_pointer(stream.ios.0.offset(ios::BUFFER), object.buffer().this)?;
    c.give(())
}

/// Swaps, or assigns by moving, which also empties or closes the other stream's buffer.
fn swap(c: &mut Call<'_>) -> Outcome {
    let (object, other, is_move) = (Object::argument(c, 0)?, Object::argument(c, 1)?, !c.name.contains("4swap"));
    let (ios, other_ios) = (Stream::argument(c, 0)?.ios, Stream::argument(c, 1)?.ios);
    ios.swap(c, other_ios)?;
    object.swap_counts(c, other)?;
    match object.class.member {
        Some(Member::String) => {
            StringBuffer(object.buffer()).swap(c, StringBuffer(other.buffer()))?;
            is_move.then(|| StringBuffer(other.buffer()).clear(c)).transpose()?;
        }
        Some(Member::File) => {
            FileBuffer(object.buffer()).swap(c, FileBuffer(other.buffer()))?;
            is_move.then(|| FileBuffer(other.buffer()).close(c)).transpose()?;
        }
        None => {}
    }
    c.give_this()
}
