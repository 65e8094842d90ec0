//! Where the output of one test goes, amid what the harness prints around it.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use super::libtest::{Opening, Transcript, may_hold_verdict};

/// Keeps all that is written to it or to its clones.
#[derive(Clone, Default)]
pub(super) struct Capture(Rc<RefCell<Record>>);

#[derive(Default)]
struct Record {
    bytes: Vec<u8>,
    echo: Option<Echo>,
    /// How much of the test's own output has been echoed.
    echoed: usize,
}

/// Passes the test's own output on as it comes, until the harness may have spoken again.
struct Echo {
    test: String,
    is_announced: bool,
}

impl Capture {
    /// One that also shows what the test `name` writes.
    pub fn echoing(name: &str) -> Self {
        let echo = Some(Echo { test: name.to_owned(), is_announced: false });
        Self(Rc::new(RefCell::new(Record { echo, ..Record::default() })))
    }

    /// What came of the test `name`, with only the output that has not been shown.
    pub fn transcript(&self, name: &str) -> Transcript {
        let record = self.0.borrow();
        let mut transcript = Transcript::parse(name, &record.bytes);
        transcript.output.drain(..record.echoed.min(transcript.output.len()));
        transcript
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let record = &mut *self.0.borrow_mut();
        record.bytes.extend_from_slice(bytes);
        record.echo.take_if(|echo| echo.is_announced && may_hold_verdict(bytes));
        let shown = match &mut record.echo {
            Some(Echo { is_announced: true, .. }) => bytes.to_vec(),
            Some(Echo { test, is_announced }) => match Opening::find(test, &record.bytes) {
                Some(Opening { before, after, .. }) => {
                    *is_announced = true;
                    [before, after].concat()
                }
                None => Vec::new(),
            },
            None => Vec::new(),
        };
        record.echoed += shown.len();
        // If the reader has gone, printing the verdict finds that out.
        let _ = io::stdout().write_all(&shown).and_then(|()| io::stdout().flush());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
