//! `fcntl` and `ioctl`.

use std::io::SeekFrom;

use super::descriptor::{Descriptors, OpenFlags, descriptor_metadata};
use super::io::descriptor_argument;
use super::lock::{Request, Style, control_lock};
use super::pipe::PipeEnd;
use super::waiting::wake_all;
use super::{FileType, terminal};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::MAX_DESCRIPTORS;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("fcntl fcntl64", sig!(fn(Int, Int, ...) -> Int), fcntl).calling_back(),
    on_linux64("ioctl", sig!(fn(Int, Long, ...) -> Int), ioctl),
];

fn fcntl(c: &mut Call<'_>) -> LibraryResult {
    const DUPLICATE: i32 = 0;
    const GET_DESCRIPTOR_FLAGS: i32 = 1;
    const SET_DESCRIPTOR_FLAGS: i32 = 2;
    const GET_FILE_FLAGS: i32 = 3;
    const SET_FILE_FLAGS: i32 = 4;
    const GET_LOCK: i32 = 5;
    const GET_OPEN_FILE_LOCK: i32 = 36;
    const DUPLICATE_CLOSE_ON_EXEC: i32 = 1030;
    const SET_PIPE_SIZE: i32 = 1031;
    const GET_PIPE_SIZE: i32 = 1032;
    const CHANGEABLE: i32 = OpenFlags::APPEND | OpenFlags::NON_BLOCKING;
    /// The commands on locks come in this order.
    const REQUESTS: [Request; 3] = [Request::Test, Request::Try, Request::Wait];

    let (number, command) = (descriptor_argument(c, 0)?, c.int(1)?);
    let file = c.state.get::<Descriptors>().share(number)?;
    match command {
        DUPLICATE | DUPLICATE_CLOSE_ON_EXEC => {
            let least = Some(c.integer(2)? as i32).filter(|least| (0..MAX_DESCRIPTORS).contains(least));
            let table = c.state.get_mut::<Descriptors>();
            let copy = table.duplicate(number, table.first_free(least.ok_or(Errno::INVAL)?)?)?;
            table.entry(copy)?.closes_on_exec = command == DUPLICATE_CLOSE_ON_EXEC;
            c.give(copy)
        }
        GET_DESCRIPTOR_FLAGS => {
            let closes = c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec;
            c.give(closes)
        }
        SET_DESCRIPTOR_FLAGS => {
            c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = c.integer(2)? & 1 != 0;
            c.give(0)
        }
        GET_FILE_FLAGS => c.give(file.borrow().status_flags(c.target())),
        SET_FILE_FLAGS => {
            const SIGNAL_DRIVEN: i32 = 0o20000;
            let (wanted, direct) = (c.integer(2)? as i32, c.target().aarch64_or(0o200000, 0o40000));
            // `O_DIRECT` would turn a pipe's bytes into packets.
            if wanted & SIGNAL_DRIVEN != 0 || wanted & direct != 0 && file.borrow().channel().is_some() {
                return Err(c.unsupported(format_args!("that sets `O_ASYNC` or `O_DIRECT`")).into());
            }
            let flags = OpenFlags(file.borrow().flags.0 & !CHANGEABLE | wanted & CHANGEABLE);
            file.borrow_mut().set_flags(flags).map_err(Errno::from)?;
            c.give(0)
        }
        GET_LOCK..8 => control_lock(c, number, Style::RangeOfProcess, REQUESTS[(command - GET_LOCK) as usize]),
        GET_OPEN_FILE_LOCK..39 => {
            control_lock(c, number, Style::RangeOfOpenFile, REQUESTS[(command - GET_OPEN_FILE_LOCK) as usize])
        }
        SET_PIPE_SIZE | GET_PIPE_SIZE => {
            let Some(pipe) = file.borrow().channel_of_type::<PipeEnd>() else {
                return Err(match descriptor_metadata(c, number)?.file_type {
                    FileType::Pipe => c.unsupported(format_args!("of the size of a standard stream")).into(),
                    _ => Errno::BADF.into(),
                });
            };
            if command == SET_PIPE_SIZE {
                pipe.set_capacity(c.integer(2)? as u32)?;
                wake_all(c);
            }
            c.give(pipe.capacity())
        }
        _ => Err(c.unsupported(format_args!("with command {command}")).into()),
    }
}

fn ioctl(c: &mut Call<'_>) -> LibraryResult {
    const UNREAD: u32 = 0x541b;
    const SET_NON_BLOCKING: u32 = 0x5421;
    const KEEP_ON_EXEC: u32 = 0x5450;
    const CLOSE_ON_EXEC: u32 = 0x5451;
    const SHARE_BLOCKS: u32 = 0x4004_9409;
    let (number, request) = (descriptor_argument(c, 0)?, c.integer(1)? as u32);
    let file = c.state.get::<Descriptors>().share(number)?;
    match request {
        _ if terminal::REQUESTS.contains(&request) => return terminal::ioctl(c, number, request),
        UNREAD => {
            let (result, count) = (c.pointer(2)?, unread(c, number)?);
            c.store_int(result, count as i32)?;
        }
        SET_NON_BLOCKING => {
            let switch = c.pointer(2)?;
            let flag = if c.load_int(switch)? == 0 { 0 } else { OpenFlags::NON_BLOCKING };
            let flags = &mut file.borrow_mut().flags.0;
            *flags = *flags & !OpenFlags::NON_BLOCKING | flag;
        }
        KEEP_ON_EXEC | CLOSE_ON_EXEC => {
            c.state.get_mut::<Descriptors>().entry(number)?.closes_on_exec = request == CLOSE_ON_EXEC;
        }
        // `FICLONE`. As on ext4, no two files share their blocks.
        SHARE_BLOCKS => {
            let source = c.integer(2)? as i32;
            let (source, target) = (descriptor_metadata(c, source)?, descriptor_metadata(c, number)?);
            let are_files = source.file_type == FileType::Regular && target.file_type == FileType::Regular;
            return Err(if are_files { Errno::OPNOTSUPP } else { Errno::XDEV }.into());
        }
        _ => return Err(c.unsupported(format_args!("with request {request:#x}")).into()),
    }
    c.give(0)
}

/// How many bytes a read could take now.
fn unread(c: &mut Call<'_>, number: i32) -> Result<u64, Failure> {
    if let Some(channel) = c.state.get::<Descriptors>().get(number)?.channel() {
        return Ok(channel.unread()? as u64);
    }
    let metadata = descriptor_metadata(c, number)?;
    if metadata.file_type != FileType::Regular {
        return Err(c.unsupported(format_args!("with `FIONREAD` on descriptor {number}")).into());
    }
    Ok(metadata.size.wrapping_sub(c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?))
}
