//! Stacks that keep to one range of addresses, their *home*, for a program that asks where its stack is.
//!
//! A home lies among the mappings. Its chunks are taken from the top down, so the stack grows as a native one does, if
//! only a chunk at a time.

use super::{Backend, Memory};
use crate::model::{Slot, ThreadId};
use crate::objects::{PAGE_SIZE, Span, Stack, Usage};
use crate::storage::{Location, Storage};

impl<B: Backend> Memory<B> {
    /// Gives a thread's stack a home of `size` bytes. Gives its lowest address, or `None` if there is no room.
    pub fn place_stack(&mut self, thread: ThreadId, size: u64) -> Option<u64> {
        let length = size.checked_next_multiple_of(PAGE_SIZE).filter(|_| self.layout.pointer_width == 64)?;
        let (home, _) = self.mappings.space.take(length.max(2 * PAGE_SIZE))?;
        if self.widen_storage(home.end()).is_err() {
            self.mappings.space.give_back(home);
            return None;
        }
        self.mappings.stacks.insert(home.start..home.end());
        self.parked.get_mut(&thread).map_or(&mut self.running, Box::as_mut).stack.home = Some(home);
        Some(home.start)
    }

    /// The next chunk of the running thread's home, if it has one with room for `needed` bytes.
    pub(super) fn take_chunk_at_home(&mut self, needed: u64, usual: u64) -> Option<Span> {
        let vacant = self.running.stack.vacant_home().filter(|vacant| needed <= vacant.length)?;
        // A program that measures how much is left must not find the stack full while much of a chunk is free.
        let length = needed.max(usual.min(vacant.length / 8)).next_multiple_of(PAGE_SIZE);
        if self.space.in_use().saturating_add(length) > self.limit {
            return None;
        }
        let chunk = Span { start: vacant.end() - length, length };
        self.space.charge(length);
        self.objects.pages.usage.insert(chunk.start..chunk.end(), Usage::Dirty);
        Some(chunk)
    }

    pub(super) fn give_back_chunk(&mut self, chunk: Span) {
        if !self.mappings.area.contains(&chunk.start) {
            return self.space.give_back(chunk);
        }
        // A mapping may get these addresses, and takes them for zeros.
        self.storage.clear(Location { slot: Slot(0), offset: 0, address: chunk.start }, chunk.length);
        self.objects.pages.usage.remove(chunk.start..chunk.end());
        self.space.refund(chunk.length);
    }

    pub(super) fn give_back_stack(&mut self, stack: Stack) {
        if let Some(home) = stack.home {
            self.mappings.stacks.remove(home.start..home.end());
            self.mappings.space.give_back(home);
        }
        stack.into_chunks().into_iter().for_each(|chunk| self.give_back_chunk(chunk));
    }
}
