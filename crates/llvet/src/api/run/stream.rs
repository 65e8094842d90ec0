//! Where a program's output goes.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

/// One output stream. Its clones share it, since the debugger starts the program many times.
#[derive(Clone)]
pub(super) enum Stream {
    Kept(Rc<RefCell<Vec<u8>>>),
    Passed(Rc<RefCell<dyn Write>>),
}

impl Default for Stream {
    fn default() -> Self {
        Self::Kept(Rc::default())
    }
}

impl Stream {
    pub fn to(writer: impl Write + 'static) -> Self {
        Self::Passed(Rc::new(RefCell::new(writer)))
    }

    /// What has been kept so far.
    pub fn take(&self) -> Vec<u8> {
        match self {
            Self::Kept(bytes) => bytes.take(),
            Self::Passed(_) => Vec::new(),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Kept(kept) => kept.borrow_mut().write(bytes),
            Self::Passed(writer) => writer.borrow_mut().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Kept(_) => Ok(()),
            Self::Passed(writer) => writer.borrow_mut().flush(),
        }
    }
}
