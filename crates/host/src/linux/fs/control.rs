//! `ioctl`, and the settings of terminals.

use std::io::SeekFrom;

use super::FileType;
use super::descriptor::{Descriptors, OpenFlags, Resource, descriptor_metadata};
use super::io::descriptor_argument;
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("ioctl", sig!(fn(Int, Long, ...) -> Int), ioctl),
    on_linux64("tcgetattr", sig!(fn(Int, Ptr) -> Int), terminal_request),
    on_linux64("tcsetattr", sig!(fn(Int, Int, Ptr) -> Int), terminal_request),
];

fn ioctl(c: &mut Call<'_>) -> LibraryResult {
    const WINDOW_SIZE: u32 = 0x5413;
    const UNREAD: u32 = 0x541b;
    const SET_NON_BLOCKING: u32 = 0x5421;
    const KEEP_ON_EXEC: u32 = 0x5450;
    const CLOSE_ON_EXEC: u32 = 0x5451;
    let (number, request) = (descriptor_argument(c, 0)?, c.integer(1)? as u32);
    let is_terminal = c.state.get::<Descriptors>().get(number)?.is_terminal();
    match request {
        WINDOW_SIZE if is_terminal => {
            let size = c.pointer(2)?;
            c.write_record(size, 8, &[(0, 2, 24), (2, 2, 80)])?;
        }
        // From `TCGETS` to `TIOCSWINSZ`.
        0x5401..=0x5414 => return terminal_request(c),
        UNREAD => {
            let (result, count) = (c.pointer(2)?, unread(c, number)?);
            c.store_int(result, count as i32)?;
        }
        SET_NON_BLOCKING => {
            let switch = c.pointer(2)?;
            let flag = if c.load_int(switch)? == 0 { 0 } else { OpenFlags::NON_BLOCKING };
            let mut file = c.state.get::<Descriptors>().get(number)?;
            file.flags.0 = file.flags.0 & !OpenFlags::NON_BLOCKING | flag;
        }
        KEEP_ON_EXEC | CLOSE_ON_EXEC => {
            c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = request == CLOSE_ON_EXEC;
        }
        _ => return Err(c.unsupported(format_args!("with request {request:#x}")).into()),
    }
    c.give(0)
}

/// How many bytes a read could take now.
fn unread(c: &mut Call<'_>, number: i32) -> Result<u64, Failure> {
    if let Resource::Pipe(pipe) = &c.state.get::<Descriptors>().get(number)?.object {
        return Ok(pipe.borrow().len() as u64);
    }
    let metadata = descriptor_metadata(c, number)?;
    if metadata.file_type != FileType::Regular {
        return Err(c.unsupported(format_args!("with `FIONREAD` on descriptor {number}")).into());
    }
    Ok(metadata.size.wrapping_sub(c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?))
}

fn terminal_request(c: &mut Call<'_>) -> LibraryResult {
    let number = descriptor_argument(c, 0)?;
    if c.state.get::<Descriptors>().get(number)?.is_terminal() {
        return Err(c.unsupported(format_args!("of a terminal's settings")).into());
    }
    Err(Errno::NOTTY.into())
}
