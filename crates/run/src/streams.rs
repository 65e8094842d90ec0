//! Standard streams that live in memory: output to compare, and input that many runs read.

use std::cell::RefCell;
use std::io::{self, Read, Write};
use std::rc::Rc;

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;

/// Output that is kept, to be compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Captured {
    /// Its start, up to the limit.
    pub bytes: Vec<u8>,
    /// The FNV-1a hash of the rest, if there is more.
    rest: Option<u64>,
}

impl Captured {
    /// A limit for a tool that keeps the output of many runs.
    pub const USUAL_LIMIT: usize = 1 << 20;

    /// Whether it is exactly `text`.
    pub fn is(&self, text: &str) -> bool {
        self.rest.is_none() && self.bytes == text.as_bytes()
    }

    /// The same output with only `limit` bytes kept. The hash of the rest still tells it from others.
    pub fn shortened(&self, limit: usize) -> Self {
        let mut capture = Capture::new(limit);
        let rest = self.rest.map(u64::to_le_bytes);
        capture
            .write_all(&self.bytes)
            .and_then(|()| capture.write_all(rest.as_ref().map_or(&[], |it| it)))
            .expect("it never fails");
        capture.take()
    }

    /// Whether there was more than `bytes`.
    pub fn is_cut(&self) -> bool {
        self.rest.is_some()
    }

    /// Its start, quoted on one line.
    pub fn excerpt(&self) -> String {
        const SHOWN: usize = 200;
        let text = String::from_utf8_lossy(&self.bytes[..self.bytes.len().min(SHOWN)]);
        format!("{text:?}{}", if self.bytes.len() > SHOWN { "..." } else { "" })
    }
}

/// A stream that fills a [`Captured`]. Its clones share it.
#[derive(Clone)]
pub(crate) struct Capture {
    captured: Rc<RefCell<Captured>>,
    limit: usize,
}

impl Capture {
    pub fn new(limit: usize) -> Self {
        Self { captured: Rc::default(), limit }
    }

    pub fn take(&self) -> Captured {
        self.captured.take()
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let captured = &mut *self.captured.borrow_mut();
        let (kept, rest) = bytes.split_at(bytes.len().min(self.limit - captured.bytes.len()));
        captured.bytes.extend(kept);
        for &byte in rest {
            let hash = captured.rest.unwrap_or(FNV_OFFSET);
            captured.rest = Some((hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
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
    /// A reader at the start of `source`. Each of its clones reads on its own.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn captured(text: &str) -> Captured {
        let mut capture = Capture::new(3);
        text.split_inclusive(' ').for_each(|word| capture.write_all(word.as_bytes()).unwrap());
        capture.take()
    }

    #[test]
    fn output_past_the_limit_is_dropped_but_still_tells_runs_apart() {
        assert!(captured("a b").is("a b"));
        assert_eq!(captured("a bc d").bytes, b"a b");
        assert!(!captured("a bc d").is("a b"));
        assert_ne!(captured("a bc d"), captured("a bc e"));
    }
}
