//! A thread's stack objects. They lie in chunks of address space, taken as the stack deepens.

use llvet_semantics::Extent;

use super::{Life, ObjectKind, Objects, Observer, Span, exactly_aligned};
use crate::model::{Pointer, Slot, Trace};

/// A stack object of an active call.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// The object.
    pub slot: Slot,
    /// The depth of its call.
    pub depth: u32,
    /// The stack's top before it was made.
    below: u64,
}

/// A stack object that is to be made.
#[derive(Clone, Copy, Debug)]
pub struct StackRequest {
    /// What it is.
    pub kind: ObjectKind,
    /// Whether it is live from the start.
    pub life: Life,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
    /// The depth of the call that owns it.
    pub depth: u32,
    /// What makes it.
    pub made: Trace,
}

/// A thread's stack objects.
#[derive(Clone, Debug, Default)]
pub struct Stack {
    locals: Vec<Local>,
    chunks: Vec<Span>,
    /// The addresses that it has been given for its chunks, if any. It takes them from the top down.
    pub(crate) home: Option<Span>,
    /// How many chunks are in use.
    used: usize,
    /// The bounds of the last chunk in use.
    start: u64,
    end: u64,
    top: u64,
}

impl Stack {
    /// The objects, oldest first.
    #[inline(always)]
    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    /// The objects of the call at `depth`, newest first.
    #[inline]
    pub fn locals_at(&self, depth: u32) -> impl Iterator<Item = &Local> {
        let deep_enough = self.locals.iter().rev().take_while(move |local| local.depth >= depth);
        deep_enough.filter(move |local| local.depth == depth)
    }

    /// Makes an object if the current chunk has room. Its contents are the caller's to set.
    #[inline(always)]
    pub fn push<O: Observer>(&mut self, objects: &mut Objects<O>, request: StackRequest) -> Option<Pointer> {
        self.push_above(self.top, objects, request)
    }

    #[inline(always)]
    fn push_above<O: Observer>(
        &mut self,
        below: u64,
        objects: &mut Objects<O>,
        request: StackRequest,
    ) -> Option<Pointer> {
        let StackRequest { kind, life, size, align, depth, made } = request;
        let base = if kind == ObjectKind::Unaddressed { align } else { exactly_aligned(self.top, align) };
        if kind != ObjectKind::Unaddressed {
            self.top = base.checked_add(size).filter(|&end| end < self.end)? + 1;
        }
        let key = objects.create(kind, life, Extent { base, size }, made);
        self.locals.push(Local { slot: key.slot(), depth, below });
        Some(Pointer { address: base, provenance: key.provenance() })
    }

    /// Makes an object at the start of the next chunk, which must have room for it.
    pub(crate) fn push_in_next_chunk<O: Observer>(
        &mut self,
        objects: &mut Objects<O>,
        request: StackRequest,
    ) -> Pointer {
        let below = self.top;
        self.use_chunks(self.used + 1);
        self.top = self.start;
        self.push_above(below, objects, request).expect("the chunk has room")
    }

    /// Releases the objects of the calls from `depth` on.
    #[inline(always)]
    pub fn release_from_depth<O: Observer>(&mut self, objects: &mut Objects<O>, depth: u32, ended: Trace) {
        while self.locals.last().is_some_and(|local| local.depth >= depth) {
            self.pop(objects, ended);
        }
    }

    /// Releases all but the oldest `count` objects.
    pub(crate) fn truncate<O: Observer>(&mut self, objects: &mut Objects<O>, count: usize, ended: Trace) {
        while self.locals.len() > count {
            self.pop(objects, ended);
        }
    }

    #[inline(always)]
    fn pop<O: Observer>(&mut self, objects: &mut Objects<O>, ended: Trace) {
        let Some(local) = self.locals.pop() else { return };
        objects.release(local.slot, ended);
        self.top = local.below;
        while self.used > 0 && !(self.start..=self.end).contains(&self.top) {
            self.use_chunks(self.used - 1);
        }
    }

    fn use_chunks(&mut self, count: usize) {
        self.used = count;
        (self.start, self.end) = self.chunks[..count].last().map_or((0, 0), |chunk| (chunk.start, chunk.end()));
    }

    pub(crate) fn chunks_in_use(&self) -> usize {
        self.used
    }

    /// The length of the chunk that would be used next, if one has been taken.
    pub(crate) fn spare_length(&self) -> Option<u64> {
        self.chunks.get(self.used).map(|chunk| chunk.length)
    }

    pub(crate) fn take_spare_chunks(&mut self) -> impl Iterator<Item = Span> {
        self.chunks.drain(self.used..)
    }

    /// The part of its home that no chunk has.
    pub(crate) fn vacant_home(&self) -> Option<Span> {
        let home = self.home?;
        let lowest =
            self.chunks.iter().rev().map(|chunk| chunk.start).find(|start| (home.start..home.end()).contains(start));
        Some(Span { start: home.start, length: lowest.unwrap_or(home.end()) - home.start })
    }

    pub(crate) fn add_chunk(&mut self, chunk: Span) {
        self.chunks.push(chunk);
    }

    pub(crate) fn into_chunks(self) -> Vec<Span> {
        self.chunks
    }
}
