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
    /// The depths of the active `tail` calls that have their callers' objects out of reach.
    tail_calls: Vec<u32>,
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
    #[inline(always)]
    pub fn locals_at(&self, depth: u32) -> impl Iterator<Item = &Local> {
        let mut rest = &self.locals[..];
        while let [older @ .., newest] = rest
            && newest.depth > depth
        {
            rest = older;
        }
        std::iter::from_fn(
            #[inline(always)]
            move || rest.split_off_last().filter(|local| local.depth == depth),
        )
    }

    /// Makes an object if the current chunk has room, or else a spare one that follows it. Its contents are the caller's
    /// to set.
    #[inline(always)]
    pub fn push<O: Observer>(&mut self, objects: &mut Objects<O>, request: StackRequest) -> Option<Pointer> {
        self.push_above(self.top, objects, request).or_else(|| self.push_in_spare_chunk(objects, request))
    }

    /// Whether objects that take this many bytes, with their gaps, are sure to be made by [`push`](Self::push).
    #[inline]
    pub fn has_room_for(&self, length: u64) -> bool {
        self.top + length < self.end || self.chunks.get(self.used).is_some_and(|chunk| length < chunk.length)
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

    #[inline(never)]
    fn push_in_spare_chunk<O: Observer>(&mut self, objects: &mut Objects<O>, request: StackRequest) -> Option<Pointer> {
        if self.chunks.get(self.used)?.length < Span::length_for(request.size, request.align)? {
            return None;
        }
        let below = self.top;
        self.use_chunks(self.used + 1);
        self.top = self.start;
        self.push_above(below, objects, request)
    }

    /// Releases the objects of the calls from `depth` on.
    #[inline(always)]
    pub(crate) fn release_from_depth<O: Observer>(&mut self, objects: &mut Objects<O>, depth: u32, ended: Trace) {
        while self.locals.last().is_some_and(|local| local.depth >= depth) {
            self.pop(objects, ended);
        }
    }

    /// Releases the objects of the newest call, which is at `depth`, and puts its caller's back in reach.
    #[inline(always)]
    pub fn end_call<O: Observer>(&mut self, objects: &mut Objects<O>, depth: u32, ended: Trace) {
        self.release_from_depth(objects, depth, ended);
        if self.tail_calls.last() == Some(&depth) {
            self.tail_calls.pop();
            self.reveal(objects, depth - 1);
        }
    }

    /// Keeps the newest call, which is at `depth`, off its caller's objects until it ends. Says whether there are any.
    #[inline]
    pub fn begin_tail_call<O: Observer>(
        &mut self,
        objects: &mut Objects<O>,
        depth: u32,
        spared: Option<ObjectKind>,
    ) -> bool {
        let any = self.hide(objects, depth - 1, spared);
        if any {
            self.tail_calls.push(depth);
        }
        any
    }

    /// Puts the live objects of the call at `depth` out of reach, but for those of kind `spared`. Says whether there are any.
    #[inline]
    pub(crate) fn hide<O: Observer>(&self, objects: &mut Objects<O>, depth: u32, spared: Option<ObjectKind>) -> bool {
        let mut any = false;
        for local in self.locals_at(depth) {
            if objects[local.slot].life == Life::Live && Some(objects[local.slot].kind) != spared {
                objects.change(local.slot, |object| object.is_behind_tail_call = true);
                any = true;
            }
        }
        any
    }

    #[inline(never)]
    pub(crate) fn reveal<O: Observer>(&self, objects: &mut Objects<O>, depth: u32) {
        for local in self.locals_at(depth) {
            objects.change(local.slot, |object| object.is_behind_tail_call = false);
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
