//! The standard streams of a program: joined to llvet's own, or kept in memory.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Read, Write};
use std::rc::Rc;

use crate::shell::{interrupt, progress};

/// The most output of one run that is kept.
const MOST_CAPTURED: usize = 1 << 20;

/// One of llvet's own output streams, lent to the program.
pub struct Shared<W> {
    stream: W,
    is_terminal: bool,
    is_closed: Rc<Cell<bool>>,
}

impl<W: Write + IsTerminal> Shared<W> {
    /// `is_closed` is set once the reader has gone.
    pub fn new(stream: W, is_closed: &Rc<Cell<bool>>) -> Self {
        Self { is_terminal: stream.is_terminal(), stream, is_closed: is_closed.clone() }
    }
}

impl<W: Write> Write for Shared<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_terminal {
            progress::make_way(bytes);
        }
        match self.stream.write_all(bytes).and_then(|()| self.stream.flush()) {
            // Natively SIGPIPE would end the program here, so it is not told of an error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed.set(true),
            written => written?,
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// llvet's own standard input, lent to the program.
pub struct Keyboard;

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        progress::clear();
        interrupt::while_blocked(|| io::stdin().read(buffer))
    }
}

/// Output that is kept, to be compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Captured {
    /// Its first mebibyte.
    pub bytes: Vec<u8>,
    /// The FNV-1a hash of the rest, if there is more.
    rest: Option<u64>,
}

impl Captured {
    /// Whether it is exactly `text`.
    pub fn is(&self, text: &str) -> bool {
        self.rest.is_none() && self.bytes == text.as_bytes()
    }

    /// Its start, quoted on one line.
    pub fn excerpt(&self) -> String {
        const SHOWN: usize = 200;
        let text = String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(SHOWN)]);
        format!("{text:?}{}", if self.bytes.len() > SHOWN { "..." } else { "" })
    }
}

/// A stream that fills a [`Captured`]. Its clones share it.
#[derive(Clone, Default)]
pub struct Capture(Rc<RefCell<Captured>>);

impl Capture {
    pub fn take(&self) -> Captured {
        self.0.take()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let captured = &mut *self.0.borrow_mut();
        let (kept, rest) = bytes.split_at(bytes.len().min(MOST_CAPTURED - captured.bytes.len()));
        captured.bytes.extend(kept);
        for &byte in rest {
            let hash = captured.rest.unwrap_or(0xcbf2_9ce4_8422_2325);
            captured.rest = Some((hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Input that many runs read from its start. The source is read once, and only as far as some run asks.
#[derive(Clone)]
pub struct Repeatable {
    source: Rc<RefCell<Box<dyn Read>>>,
    seen: Rc<RefCell<Vec<u8>>>,
    position: usize,
}

impl Repeatable {
    pub fn new(source: Box<dyn Read>) -> Self {
        Self { source: Rc::new(RefCell::new(source)), seen: Rc::default(), position: 0 }
    }
}

impl Read for Repeatable {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (source, seen) = (&mut *self.source.borrow_mut(), &mut *self.seen.borrow_mut());
        if self.position == seen.len() && !buffer.is_empty() {
            match source.read(buffer)? {
                // A terminal would wait again after its end.
                0 => *source = Box::new(io::empty()),
                count => seen.extend(&buffer[..count]),
            }
        }
        let count = (&seen[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}
