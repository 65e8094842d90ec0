//! Memory for machine code. No page of it is ever writable and executable at once.

use memmap2::{Mmap, MmapMut};

/// The most code that a run may have, with that of all its processes and all that has been replaced.
const MOST_CODE: u64 = 64 << 20;
const CHUNK: usize = 256 << 10;
const ALIGNMENT: usize = 32;

/// Code stays where it is put until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct Executable {
    full: Vec<Mmap>,
    /// With the bytes of it that are taken.
    open: Option<(Mmap, usize)>,
    /// The bytes that may still be added.
    room: usize,
    is_lost: bool,
}

impl Executable {
    pub fn new(memory: u64) -> Self {
        Self { room: memory.min(MOST_CODE) as usize, ..Self::default() }
    }

    /// Gives the address of a copy of `code`; `None` at the limit, or if the host refuses. No code of it may be running.
    pub fn add(&mut self, code: &[u8]) -> Option<*const u8> {
        self.room = self.room.checked_sub(code.len()).filter(|_| !self.is_lost)?;
        self.full.extend(self.open.take_if(|(chunk, used)| *used + code.len() > chunk.len()).map(|(chunk, _)| chunk));
        // A change of protection that fails takes its chunk with it.
        self.is_lost = self.open.is_some();
        let (mut chunk, start) = match self.open.take() {
            Some((chunk, used)) => (chunk.make_mut().ok()?, used),
            None => (MmapMut::map_anon(code.len().max(CHUNK)).ok()?, 0),
        };
        chunk[start..][..code.len()].copy_from_slice(code);
        let (chunk, _) = self.open.insert((chunk.make_exec().ok()?, (start + code.len()).next_multiple_of(ALIGNMENT)));
        self.is_lost = false;
        Some(chunk[start..].as_ptr())
    }

    /// Whether some code that it has held is gone, so that none may be entered.
    #[inline]
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }
}
