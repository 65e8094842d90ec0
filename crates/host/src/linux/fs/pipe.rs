//! What a pipe holds. Linux keeps it in pages, and that decides when the pipe is full.

use std::collections::VecDeque;

use crate::linux::process::PAGE_SIZE;

const PAGE: usize = PAGE_SIZE as usize;
/// How many pages make a pipe full.
const PAGES: usize = 16;

/// The bytes that were written and are not yet read.
#[derive(Default)]
pub(crate) struct Pipe {
    pages: VecDeque<Vec<u8>>,
    /// How much of the first page has been read.
    consumed: usize,
}

impl Pipe {
    pub(super) fn len(&self) -> usize {
        self.pages.iter().map(Vec::len).sum::<usize>() - self.consumed
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    pub(super) fn is_full(&self) -> bool {
        self.pages.len() >= PAGES
    }

    pub(super) fn read(&mut self, limit: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        while let Some(page) = self.pages.front().filter(|_| bytes.len() < limit) {
            let end = page.len().min(self.consumed + limit - bytes.len());
            bytes.extend(&page[self.consumed..end]);
            self.consumed = end % page.len();
            if self.consumed == 0 {
                self.pages.pop_front();
            }
        }
        bytes
    }

    /// Takes as much as fits, and gives the count. For a writer that `would_wait` for room, far more fits.
    pub(super) fn write(&mut self, bytes: &[u8], would_wait: bool) -> usize {
        const PAGES_IN_PLACE_OF_WAITING: usize = 1 << 16;
        let (odd, mut count) = (bytes.len() % PAGE, 0);
        if let Some(last) = self.pages.back_mut().filter(|last| last.len() + odd <= PAGE) {
            last.extend(&bytes[..odd]);
            count = odd;
        }
        let room = if would_wait { PAGES_IN_PLACE_OF_WAITING } else { PAGES }.saturating_sub(self.pages.len());
        for page in bytes[count..].chunks(PAGE).take(room) {
            self.pages.push_back(page.to_vec());
            count += page.len();
        }
        count
    }
}
