//! The birth and death of objects (LangRef, "Allocated Objects" and "Object Lifetime").

use llvet_report::{Action, Limit, Problem};
use llvet_semantics::Extent;

use super::heap::usual_span;
use super::{Backend, BlockRequest, Heap, Memory, Parts};
use crate::model::{Actor, Breach, Family, Point, Pointer, Slot, ThreadId, Trace};
use crate::objects::{Life, ObjectKind, Objects, Protection, Span, StackRequest, exactly_aligned};
use crate::storage::{Contents, Location, Storage};

/// A pointer is to the start of a live heap block.
#[derive(Debug)]
pub struct FreeGrant {
    /// The block.
    pub slot: Slot,
    /// What is wrong with freeing it all the same.
    pub breaches: Vec<Breach>,
}

impl<B: Backend> Memory<B> {
    /// Makes a zero-filled object at addresses that are never reused.
    pub fn allocate_static(&mut self, kind: ObjectKind, size: u64, align: u64, made: Point) -> Result<Pointer, Limit> {
        let extent = Extent { base: self.space.place(size, align).ok_or(Limit::GlobalSize(size))?, size };
        let key = self.objects.create(kind, Life::Live, extent, Trace::at(made));
        self.storage.create(Location::start(key.slot(), extent), size, Contents::Untouched);
        Ok(Pointer { address: extent.base, provenance: key.provenance() })
    }

    /// Makes the running thread's zero-filled copy of a thread-local variable. The first thread's is like any global. A
    /// later one's counts as heap, and its addresses are used again.
    pub fn allocate_thread_local(&mut self, size: u64, align: u64, made: Point) -> Result<Pointer, Limit> {
        if self.running.id == ThreadId(0) {
            return self.allocate_static(ObjectKind::Global, size, align, made);
        }
        let (span, is_untouched) = self.take_span(Span::length_for(size, align))?;
        let extent = Extent { base: exactly_aligned(span.start, align), size };
        let key = self.objects.create(ObjectKind::Global, Life::Live, extent, Trace::at(made));
        self.unusual_spans.insert(key.slot(), span);
        let contents = if is_untouched { Contents::Untouched } else { Contents::Zero };
        self.storage.create(Location::start(key.slot(), extent), size, contents);
        Ok(Pointer { address: extent.base, provenance: key.provenance() })
    }

    /// Releases a thread's copy of a thread-local variable.
    pub fn release_thread_local(&mut self, pointer: Pointer) {
        let slot = pointer.key().slot();
        self.objects.release(slot, Trace::NONE);
        self.storage.destroy(slot);
        if let Some(span) = self.unusual_spans.remove(&slot) {
            self.space.give_back(span);
        }
    }

    /// Forbids further writes to a pointer's object.
    pub fn make_constant(&mut self, pointer: Pointer) {
        if let Some(slot) = self.object_of(pointer) {
            self.objects.change(slot, |object| object.writable = false);
        }
    }

    /// Notes that some code is told that a pointer's object is constant, although it is not.
    pub fn take_for_constant(&mut self, pointer: Pointer) {
        if let Some(slot) = self.object_of(pointer) {
            self.objects.change(slot, |object| object.is_taken_for_constant = true);
        }
    }

    fn heap(&mut self) -> (Heap<'_>, &mut Objects<B::Observer>) {
        let Parts { heap, objects, .. } = self.parts();
        (heap, objects)
    }

    fn take_span(&mut self, length: Option<u64>) -> Result<(Span, bool), Limit> {
        let (mut heap, objects) = self.heap();
        heap.take_span(objects, length)
    }

    /// Makes a stack object of unwritten bytes.
    pub fn allocate_local(&mut self, request: StackRequest) -> Result<Pointer, Limit> {
        let pointer = match self.running.stack.push(&mut self.objects, request) {
            Some(pointer) => pointer,
            None => {
                self.prepare_stack_chunk(Span::length_for(request.size, request.align))?;
                self.running.stack.push(&mut self.objects, request).expect("the new chunk has room")
            }
        };
        let start = Location { slot: pointer.key().slot(), offset: 0, address: pointer.address };
        self.storage.create(start, request.size, Contents::Unwritten);
        Ok(pointer)
    }

    /// Gives the stack a next chunk that has `needed` bytes.
    fn prepare_stack_chunk(&mut self, needed: Option<u64>) -> Result<(), Limit> {
        let stack = &mut self.running.stack;
        Vec::from_iter(stack.take_spare_chunks()).into_iter().for_each(|chunk| self.give_back_chunk(chunk));
        let stack = &self.running.stack;
        // A call that crosses into another chunk is slow, so there should be few of them.
        let usual = if self.layout.pointer_width < 32 { 1024 } else { 8192 << (2 * stack.chunks_in_use()).min(7) };
        let chunk = match needed.and_then(|needed| self.take_chunk_at_home(needed, usual)) {
            Some(chunk) => chunk,
            None => self.take_span(needed.map(|needed| needed.max(usual)))?.0,
        };
        self.running.stack.add_chunk(chunk);
        Ok(())
    }

    /// Releases the stack objects of the calls from `depth` on.
    #[inline]
    pub fn release_locals_from(&mut self, depth: u32, at: Point) {
        self.running.stack.release_from_depth(&mut self.objects, depth, Trace::at(at));
    }

    /// Releases all but the running thread's oldest `count` stack objects.
    pub fn release_locals_after(&mut self, count: usize, at: Point) {
        self.running.stack.truncate(&mut self.objects, count, Trace::at(at));
    }

    /// `llvm.lifetime.start` and `llvm.lifetime.end`.
    pub fn set_lifetime(&mut self, pointer: Pointer, life: Life, at: Point) {
        if let Some((slot, extent)) = self.objects.set_lifetime(pointer, life, Trace::at(at))
            && life == Life::Live
        {
            self.storage.create(Location::start(slot, extent), extent.size, Contents::Unwritten);
        }
    }

    /// Makes a heap block, which holds zeros or else unwritten bytes.
    pub fn allocate_block(&mut self, request: BlockRequest, contents: Contents) -> Result<Pointer, Limit> {
        let (mut heap, objects) = self.heap();
        let (block, is_untouched) = heap.make_block(objects, request)?;
        let contents = if contents == Contents::Zero && is_untouched { Contents::Untouched } else { contents };
        self.storage.create(self.objects.location(block.key().slot(), block.address), request.size, contents);
        if matches!(request.family, Family::Collected { .. }) {
            self.manage(block.key(), request.size);
        }
        Ok(block)
    }

    /// Makes a live block other than [usual](Heap::is_usual).
    pub fn watch_block(&mut self, slot: Slot) {
        self.unusual_spans.entry(slot).or_insert_with(|| usual_span(self.objects[slot].extent));
    }

    /// The live heap block that starts at `pointer`, which `family` should have made.
    pub fn block_at(&mut self, family: Family, pointer: Pointer) -> Result<FreeGrant, Box<Breach>> {
        let found = self.object_of(pointer);
        let breach = |problem| Breach::new(Action::Free(family.allocator()), pointer, found, problem);
        let Some(slot) = found else {
            let problem = if pointer.provenance.is_some() { Problem::FreedLongAgo } else { Problem::NoObject };
            return Err(Box::new(breach(problem)));
        };
        let object = &self.objects[slot];
        let offset = pointer.address.wrapping_sub(object.extent.base) as i64;
        let problem = match object.kind {
            ObjectKind::Heap(_) if object.life == Life::Released => Problem::AlreadyFreed,
            ObjectKind::Heap(_) if offset != 0 => Problem::Interior(offset),
            ObjectKind::Heap(Family::Mapping) => Problem::OtherAllocator(Family::Mapping.allocator()),
            ObjectKind::Heap(actual) if actual == family => return Ok(FreeGrant { slot, breaches: Vec::new() }),
            ObjectKind::Heap(actual) => {
                return Ok(FreeGrant { slot, breaches: vec![breach(Problem::OtherAllocator(actual.allocator()))] });
            }
            _ => Problem::NotOnHeap,
        };
        Err(Box::new(breach(problem)))
    }

    /// The full check of a free. `claimed_size` is what a sized `delete` says.
    pub fn check_free(
        &mut self,
        actor: &mut dyn Actor,
        family: Family,
        pointer: Pointer,
        claimed_size: Option<u64>,
    ) -> Result<FreeGrant, Box<Breach>> {
        let FreeGrant { slot, mut breaches } = self.block_at(family, pointer)?;
        let action = Action::Free(family.allocator());
        if let Some(claimed) = claimed_size.filter(|&claimed| claimed != self.objects[slot].extent.size) {
            breaches.push(Breach::new(action, pointer, Some(slot), Problem::OtherSize(claimed)));
        }
        if family.is_manual() {
            if let Some((_, promised, problem)) =
                self.never_freed.get(&slot).filter(|it| it.0 == self.objects[slot].serial)
            {
                breaches
                    .push(Breach::new(action, pointer, Some(slot), problem.clone()).involving(Trace::at(*promised)));
            }
            if let Some(breach) = self.check_promises_at_free(actor, action, pointer, slot) {
                breaches.push(breach);
            }
            if let Some(breach) =
                self.check_race_at_release(actor, action, pointer, slot, self.objects[slot].addresses())
            {
                breaches.push(breach);
            }
        }
        Ok(FreeGrant { slot, breaches })
    }

    /// The instruction at `point` promises that the pointer's object is never freed from here on, on pain of `problem`.
    pub fn forbid_freeing(&mut self, pointer: Pointer, point: Point, problem: Problem) {
        if let Some(slot) = self.object_of(pointer) {
            self.never_freed.insert(slot, (self.objects[slot].serial, point, problem));
        }
    }

    /// Releases a live heap block.
    pub fn release_block(&mut self, slot: Slot, ended: Trace) {
        if self.objects[slot].open_to != Protection::ReadWrite {
            self.forget_pages(slot);
        }
        let (mut heap, objects) = self.heap();
        heap.release_block(objects, slot, ended);
        self.storage.destroy(slot);
    }
}
