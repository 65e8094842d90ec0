//! `fopencookie`: a stream over four functions of the program.
//!
//! Each operation is reached twice. The first time it calls the program's function, and leaves the result in the stream.
//! The library function then [resumes](Resume), comes to the same operation, and takes that result.

use std::io::SeekFrom;

use llvet_machine::Pointer;
use llvet_semantics::{Rule, Scalar, Value};

use super::backing::Backing;
use super::file::{give_stream, mode};
use super::suspend::Resume;
use super::{StreamId, stream_state};
use crate::call::{Call, Failure, Table, on_linux64, sig, signed};

pub(super) const FUNCTIONS: Table = &[on_linux64("fopencookie", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
    // The structure of functions is passed by value, in memory.
    let (argument, access, functions) = (c.pointer(0)?, mode(c, 1)?, c.pointer(2)?);
    let mut member = |index: u64| c.load_pointer(functions.offset(8 * index));
    let cookie = Cookie { argument, read: member(0)?, write: member(1)?, seek: member(2)?, close: member(3)? };
    give_stream(c, Backing::Cookie(cookie), access)
})];

/// Any of the functions may be null.
#[derive(Clone, Copy)]
pub(super) struct Cookie {
    pub(super) argument: Pointer,
    read: Pointer,
    write: Pointer,
    seek: Pointer,
    close: Pointer,
}

/// What one of a cookie's functions gave.
#[derive(Clone, Copy)]
pub(super) struct Answer {
    result: i64,
    /// What it was given to read or write, which is yet to be freed.
    block: Pointer,
}

impl Cookie {
    pub(super) fn can_seek(&self) -> bool {
        !self.seek.is_null()
    }

    pub(super) fn read(&self, c: &mut Call<'_>, stream: StreamId, limit: u64) -> Result<Vec<u8>, Failure> {
        if self.read.is_null() {
            return Err(c.errno()?.into());
        }
        let Some(Answer { result, block }) = stream_state(c, stream).answer.take() else {
            let (block, size) = (c.private_block(limit)?, Scalar::int(64, limit).into());
            return Err(self.call(c, stream, self.read, (block, Some(size)), &Resume::Restart));
        };
        let Ok(count) = u64::try_from(result) else { return fail(c, block) };
        let bytes = c.outgoing_bytes(block, count)?;
        c.free_private_block(block)?;
        Ok(bytes)
    }

    pub(super) fn write(
        &self,
        c: &mut Call<'_>,
        stream: StreamId,
        bytes: &[u8],
        resume: &Resume,
    ) -> Result<usize, Failure> {
        if self.write.is_null() {
            return Ok(0);
        }
        let Some(Answer { result, block }) = stream_state(c, stream).answer.take() else {
            let (block, size) = (c.private_block(bytes.len() as u64)?, Scalar::int(64, bytes.len() as u64).into());
            c.write_bytes(block, bytes)?;
            return Err(self.call(c, stream, self.write, (block, Some(size)), resume));
        };
        c.free_private_block(block)?;
        if result > bytes.len() as i64 {
            return Err(c.misuse(format_args!("has a cookie that writes {result} of {} bytes", bytes.len())).into());
        }
        Ok(result.max(0) as usize)
    }

    pub(super) fn seek(
        &self,
        c: &mut Call<'_>,
        stream: StreamId,
        to: SeekFrom,
        resume: &Resume,
    ) -> Result<u64, Failure> {
        if self.seek.is_null() {
            return Err(c.errno()?.into());
        }
        let Some(Answer { result, block }) = stream_state(c, stream).answer.take() else {
            let (offset, whence) = match to {
                SeekFrom::Start(offset) => (offset as i64, 0),
                SeekFrom::Current(offset) => (offset, 1),
                SeekFrom::End(offset) => (offset, 2),
            };
            let block = c.private_block(8)?;
            c.store_long(block, offset)?;
            return Err(self.call(c, stream, self.seek, (block, Some(Scalar::int(32, whence).into())), resume));
        };
        let position = c.load_long(block)?;
        if result == -1 || position < 0 {
            return fail(c, block);
        }
        c.free_private_block(block)?;
        Ok(position as u64)
    }

    pub(super) fn close(&self, c: &mut Call<'_>, stream: StreamId, resume: &Resume) -> Result<i32, Failure> {
        match stream_state(c, stream).answer.take() {
            _ if self.close.is_null() => Ok(0),
            Some(answer) => Ok(answer.result as i32),
            None => Err(self.call(c, stream, self.close, (Pointer::NULL, None), resume)),
        }
    }

    /// Calls `function` with the cookie, and then with the block and the last argument if it has those.
    fn call(
        &self,
        c: &mut Call<'_>,
        stream: StreamId,
        function: Pointer,
        (block, last): (Pointer, Option<Value>),
        resume: &Resume,
    ) -> Failure {
        let mut args = vec![c.pointer_value(self.argument)];
        args.extend(last.into_iter().flat_map(|last| [c.pointer_value(block), last]));
        resume.after(c, |c, rest| {
            c.call_back(function, args, move |c, result| {
                let Value::Scalar(result) = result else {
                    return Err(c.misuse(format_args!("has a cookie whose function returns no integer")).into());
                };
                c.guest.require_defined(Rule::LibraryInput, "the result of a cookie's function", &result)?;
                stream_state(c, stream).answer = Some(Answer { result: signed(&result), block });
                rest(c)
            })
        })
    }
}

/// Fails with the `errno` that the program's function left.
fn fail<T>(c: &mut Call<'_>, block: Pointer) -> Result<T, Failure> {
    c.free_private_block(block)?;
    Err(c.errno()?.into())
}
