//! The standard streams of a program, joined to llvet's own.

use std::cell::Cell;
use std::io::{self, IsTerminal, Read, Write};
use std::rc::Rc;

use llvet::Console;
use llvet::text::visible;

use super::{interrupt, progress};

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

/// llvet's own standard input, lent to the program or to the debugger.
pub struct Keyboard;

impl Read for Keyboard {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        progress::clear();
        interrupt::while_blocked(|| io::stdin().read(buffer))
    }
}

impl Console for Keyboard {
    /// A command that was not typed is echoed, to make a transcript.
    fn read_command(&mut self) -> Option<String> {
        let _ = write!(io::stderr(), "(llvet) ");
        let mut line = String::new();
        let has_line = interrupt::while_blocked(|| io::stdin().read_line(&mut line)).is_ok_and(|length| length > 0);
        if !has_line || !io::stdin().is_terminal() {
            let _ = writeln!(io::stderr(), "{}", visible(line.trim_end()));
        }
        has_line.then_some(line)
    }

    fn take_interrupt(&mut self) -> bool {
        interrupt::take_request()
    }
}
