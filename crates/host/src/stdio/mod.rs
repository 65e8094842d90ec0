//! Buffered streams.

use std::io::{Read, Write};

use crate::call::{Call, Failure};

/// An open stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamId(usize);

impl StreamId {
    pub(crate) const STDIN: Self = Self(0);
    pub(crate) const STDOUT: Self = Self(1);
    pub(crate) const STDERR: Self = Self(2);
}

/// Every open stream.
pub(crate) struct Streams {
    stdin: Box<dyn Read>,
    stdout: Box<dyn Write>,
    stderr: Box<dyn Write>,
    pushed_back: Vec<u8>,
}

impl Streams {
    pub(crate) fn new(stdin: Box<dyn Read>, stdout: Box<dyn Write>, stderr: Box<dyn Write>) -> Self {
        Self { stdin, stdout, stderr, pushed_back: Vec::new() }
    }

    pub(crate) fn flush_all(&mut self) {
        let _ = self.stdout.flush();
    }

    pub(crate) fn discard_buffers(&mut self) {}
}

impl Call<'_> {
    /// Does what `fwrite` does. A failure sets the stream's error flag.
    pub(crate) fn write_stream(&mut self, stream: StreamId, bytes: &[u8]) -> Result<(), Failure> {
        let streams = &mut self.system.streams;
        let sink = if stream == StreamId::STDERR { &mut streams.stderr } else { &mut streams.stdout };
        sink.write_all(bytes).map_err(|_| Failure::ClosedPipe)
    }

    /// Does what `fflush` does.
    pub(crate) fn flush_stream(&mut self, _stream: StreamId) -> Result<(), Failure> {
        self.system.streams.stdout.flush().map_err(|_| Failure::ClosedPipe)
    }

    /// Does what `getc` does; `None` is the end of the file or an error.
    pub(crate) fn read_stream_byte(&mut self, _stream: StreamId) -> Result<Option<u8>, Failure> {
        let (streams, mut byte) = (&mut self.system.streams, [0]);
        Ok(streams.pushed_back.pop().or_else(|| streams.stdin.read_exact(&mut byte).ok().map(|()| byte[0])))
    }

    /// Does what `ungetc` does.
    pub(crate) fn unread_stream_byte(&mut self, _stream: StreamId, byte: u8) -> Result<(), Failure> {
        self.system.streams.pushed_back.push(byte);
        Ok(())
    }
}
