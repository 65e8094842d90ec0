//! Makes, moves and destroys streams, and passes the members of string and file streams on to their buffers.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::buffer::Buffer;
use super::file::FileBuffer;
use super::file_buffer::PathType;
use super::input::{COUNT, failed_if};
use super::ios::{self, FAIL, Ios};
use super::layout::{Member, StreamClass};
use super::string_buffer::{Passing, StringBuffer};
use super::{IN, OUT, Stream};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::abi::WORD;
use crate::cxx::names::Members;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{istream} {ostream} {iostream}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| construct_plain(c, Part::Whole)),
            on_linux64("C1EP{own_streambuf}", sig!(fn(Ptr, Ptr)), |c| construct_plain(c, Part::Whole)),
            on_linux64("C2Ev", sig!(fn(Ptr, Ptr)), |c| construct_plain(c, Part::Base)),
            on_linux64("C2EP{own_streambuf}", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_plain(c, Part::Base)),
        ],
    ),
    (
        "{istream}",
        &[
            on_linux64("C1EO{Si|S2_}", sig!(fn(Ptr, Ptr)), |c| construct_by_moving(c, Part::Whole)),
            on_linux64("C2EO{Si|S2_}", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_by_moving(c, Part::Base)),
            on_linux64("4swapER{Si|S2_}", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("aSEO{Si|S2_}", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
        ],
    ),
    (
        "{ostream}",
        &[
            on_linux64("C1EO{So|S2_}", sig!(fn(Ptr, Ptr)), |c| construct_by_moving(c, Part::Whole)),
            on_linux64("C2EO{So|S2_}", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_by_moving(c, Part::Base)),
            on_linux64("4swapER{So|S2_}", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("aSEO{So|S2_}", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
        ],
    ),
    (
        "{iostream}",
        &[
            on_linux64("C1EO{Sd|S2_}", sig!(fn(Ptr, Ptr)), |c| construct_by_moving(c, Part::Whole)),
            on_linux64("C2EO{Sd|S2_}", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_by_moving(c, Part::Base)),
            on_linux64("4swapER{Sd|S2_}", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("aSEO{Sd|S2_}", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
        ],
    ),
    (
        "{istream} {ostream} {iostream} {istringstream} {ostringstream} {stringstream} {ifstream} {ofstream} {fstream}",
        &[on_linux64("D1Ev", sig!(fn(Ptr)), destroy)],
    ),
    (
        "{istringstream} {ostringstream} {stringstream}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| construct_on_string(c, Part::Whole, Passing::Copy)),
            on_linux64("C1E{mode}", sig!(fn(Ptr, Int)), |c| construct_on_string(c, Part::Whole, Passing::Copy)),
            on_linux64("C1ERK{own_string}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                construct_on_string(c, Part::Whole, Passing::Copy)
            }),
            on_linux64("C2Ev", sig!(fn(Ptr, Ptr)), |c| construct_on_string(c, Part::Base, Passing::Copy)),
            on_linux64("C2E{mode}", sig!(fn(Ptr, Ptr, Int)), |c| construct_on_string(c, Part::Base, Passing::Copy)),
            on_linux64("C2ERK{own_string}{mode}", sig!(fn(Ptr, Ptr, Ptr, Int)), |c| {
                construct_on_string(c, Part::Base, Passing::Copy)
            }),
            on_linux64("C1EO{own_string}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                construct_on_string(c, Part::Whole, Passing::Move)
            }),
            on_linux64("C2EO{own_string}{mode}", sig!(fn(Ptr, Ptr, Ptr, Int)), |c| {
                construct_on_string(c, Part::Base, Passing::Move)
            }),
            on_linux64("C1EOS4_", sig!(fn(Ptr, Ptr)), |c| construct_by_moving(c, Part::Whole)),
            on_linux64("C2EOS4_", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_by_moving(c, Part::Base)),
            on_linux64("4swapERS4_", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("aSEOS4_", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
            on_linux64("3strEv KR3strEv", sig!(fn(Ptr, Ptr)), |c| {
                StringBuffer(StreamObject::argument(c, 1)?.buffer()).give_string(c)
            }),
            on_linux64("O3strEv", sig!(fn(Ptr, Ptr)), |c| {
                StringBuffer(StreamObject::argument(c, 1)?.buffer()).give_up_string(c)
            }),
            on_linux64("4viewEv", sig!(fn(Ptr) -> Pair), |c| {
                StringBuffer(StreamObject::argument(c, 0)?.buffer()).give_view(c)
            }),
            on_linux64("3strERK{own_string}", sig!(fn(Ptr, Ptr)), |c| {
                StringBuffer(StreamObject::argument(c, 0)?.buffer()).set_string(c, Passing::Copy)
            }),
            on_linux64("3strEO{own_string}", sig!(fn(Ptr, Ptr)), |c| {
                StringBuffer(StreamObject::argument(c, 0)?.buffer()).set_string(c, Passing::Move)
            }),
            on_linux64("5rdbufEv", sig!(fn(Ptr) -> Ptr), give_buffer),
        ],
    ),
    (
        "{ifstream} {ofstream} {fstream}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| construct_on_file(c, Part::Whole, PathType::CString)),
            on_linux64("C1EPKc{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                construct_on_file(c, Part::Whole, PathType::CString)
            }),
            on_linux64("C2Ev", sig!(fn(Ptr, Ptr)), |c| construct_on_file(c, Part::Base, PathType::CString)),
            on_linux64("C2EPKc{mode}", sig!(fn(Ptr, Ptr, Ptr, Int)), |c| {
                construct_on_file(c, Part::Base, PathType::CString)
            }),
            on_linux64("C1ERK{path}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                construct_on_file(c, Part::Whole, PathType::String)
            }),
            on_linux64("C2ERK{path}{mode}", sig!(fn(Ptr, Ptr, Ptr, Int)), |c| {
                construct_on_file(c, Part::Base, PathType::String)
            }),
            on_linux64("C1EOS2_", sig!(fn(Ptr, Ptr)), |c| construct_by_moving(c, Part::Whole)),
            on_linux64("C2EOS2_", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_by_moving(c, Part::Base)),
            on_linux64("4swapERS2_", sig!(fn(Ptr, Ptr)), swap),
            on_linux64("aSEOS2_", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
            on_linux64("4openEPKc{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                StreamObject::argument(c, 0)?.open(c, PathType::CString, 1)
            }),
            on_linux64("4openERK{path}{mode}", sig!(fn(Ptr, Ptr, Int)), |c| {
                StreamObject::argument(c, 0)?.open(c, PathType::String, 1)
            }),
            on_linux64("5closeEv", sig!(fn(Ptr)), |c| {
                let is_closed = FileBuffer(StreamObject::argument(c, 0)?.buffer()).close(c)?;
                Stream::argument(c, 0)?.finish(c, failed_if(!is_closed))
            }),
            on_linux64("7is_openEv", sig!(fn(Ptr) -> Bool), |c| {
                FileBuffer(StreamObject::argument(c, 0)?.buffer()).give_is_open(c)
            }),
            on_linux64("5rdbufEv", sig!(fn(Ptr) -> Ptr), give_buffer),
        ],
    ),
];

/// What a constructor makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Whole,
    /// The base of another class, whose constructor has made the `basic_ios` and passes a VTT.
    Base,
}

impl Part {
    /// The index of the constructor's first parameter in the source.
    fn first_parameter(self) -> usize {
        match self {
            Self::Whole => 1,
            Self::Base => 2,
        }
    }
}

/// A stream of one of the library's classes, or that part of a stream of the program's.
#[derive(Clone, Copy)]
pub(super) struct StreamObject {
    pub(super) this: Pointer,
    pub(super) class: &'static StreamClass,
}

impl StreamObject {
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        Ok(Self { this: c.pointer(index)?, class: StreamClass::of(c) })
    }

    fn buffer(self) -> Buffer {
        Buffer::at(self.this.offset(self.class.member_offset()))
    }

    /// What a stream of one side adds to the mode that it is given.
    fn forced_mode(self) -> i32 {
        if self.class.sides == IN | OUT { 0 } else { self.class.sides }
    }

    /// Constructs all but the buffer.
    pub(super) fn construct(self, c: &mut Call<'_>, part: Part, buffer: Pointer) -> Result<Stream, Stop> {
        let tables = if part == Part::Base {
            c.pointer(1)?
        } else {
            Ios(self.this.offset(self.class.ios_offset(c))).construct(c)?;
            self.class.table_of_tables(c)?
        };
        let stream = self.class.install(c, self.this, tables)?;
        if self.class.sides & IN != 0 {
            c.store_size(self.this.offset(COUNT), 0)?;
        }
        stream.ios.initialise(c, buffer).map(|()| stream)
    }

    fn open(self, c: &mut Call<'_>, path: PathType, index: usize) -> LibraryResult {
        let stream = Stream::at(c, self.this)?;
        match FileBuffer(self.buffer()).open_as_asked(c, path, index, self.forced_mode())? {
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

fn give_buffer(c: &mut Call<'_>) -> LibraryResult {
    let buffer = StreamObject::argument(c, 0)?.buffer();
    c.give(buffer.this)
}

fn destroy(c: &mut Call<'_>) -> LibraryResult {
    let object = StreamObject::argument(c, 0)?;
    match object.class.member {
        Some(Member::String) => StringBuffer(object.buffer()).destroy(c)?,
        Some(Member::File) => FileBuffer(object.buffer()).destroy(c)?,
        None => {}
    }
    c.give(())
}

fn construct_plain(c: &mut Call<'_>, part: Part) -> LibraryResult {
    let (object, first) = (StreamObject::argument(c, 0)?, part.first_parameter());
    let buffer = if c.parameter_count() > first { c.pointer(first)? } else { Pointer::NULL };
    object.construct(c, part, buffer)?;
    c.give(())
}

fn construct_on_string(c: &mut Call<'_>, part: Part, passing: Passing) -> LibraryResult {
    let (object, first) = (StreamObject::argument(c, 0)?, part.first_parameter());
    StringBuffer(object.buffer()).construct_as_asked(c, passing, first, object.class.sides, object.forced_mode())?;
    object.construct(c, part, object.buffer().this)?;
    c.give(())
}

fn construct_on_file(c: &mut Call<'_>, part: Part, path: PathType) -> LibraryResult {
    let (object, first) = (StreamObject::argument(c, 0)?, part.first_parameter());
    FileBuffer(object.buffer()).construct(c)?;
    object.construct(c, part, object.buffer().this)?;
    if c.parameter_count() > first { object.open(c, path, first) } else { c.give(()) }
}

fn construct_by_moving(c: &mut Call<'_>, part: Part) -> LibraryResult {
    let (object, other) = (StreamObject::argument(c, 0)?, StreamObject::argument(c, part.first_parameter())?);
    let (stream, source) = (object.construct(c, part, Pointer::NULL)?, Stream::at(c, other.this)?);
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

fn swap(c: &mut Call<'_>) -> LibraryResult {
    let (object, other) = (StreamObject::argument(c, 0)?, StreamObject::argument(c, 1)?);
    let (ios, other_ios) = (Stream::argument(c, 0)?.ios, Stream::argument(c, 1)?.ios);
    ios.swap(c, other_ios)?;
    object.swap_counts(c, other)?;
    match object.class.member {
        Some(Member::String) => StringBuffer(object.buffer()).swap(c, StringBuffer(other.buffer()))?,
        Some(Member::File) => FileBuffer(object.buffer()).swap(c, FileBuffer(other.buffer()))?,
        None => {}
    }
    c.give(())
}

/// Swaps, and then empties or closes the other stream's buffer.
fn assign_by_moving(c: &mut Call<'_>) -> LibraryResult {
    swap(c)?;
    let other = StreamObject::argument(c, 1)?;
    match other.class.member {
        Some(Member::String) => StringBuffer(other.buffer()).clear(c)?,
        Some(Member::File) => drop(FileBuffer(other.buffer()).close(c)?),
        None => {}
    }
    c.give_this()
}
