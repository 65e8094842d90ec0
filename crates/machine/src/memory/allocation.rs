//! The birth and death of stack objects and heap blocks (LangRef, "Allocated Objects" and "Object Lifetime").

use llvet_semantics::{Choice, Context, Extent, Rule, Stop};

use super::space::{Span, exactly_aligned};
use super::{Contents, Key, Life, Location, ObjectKind, Objects, Slot, Storage};
use crate::machine::{Engine, Machine};
use crate::trace::Trace;
use crate::{Family, Pointer};

/// A stack object of an active call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub slot: Slot,
    /// The index of its frame.
    pub depth: u32,
    /// The stack's top before it was made.
    below: u64,
}

/// A thread's stack objects. They lie in chunks of address space, taken as the stack deepens.
#[derive(Debug, Default)]
pub(crate) struct Stack {
    pub locals: Vec<Local>,
    chunks: Vec<Span>,
    /// How many chunks are in use, and the bounds of the last of them.
    used: usize,
    start: u64,
    end: u64,
    top: u64,
}

impl Stack {
    /// Makes an object if the current chunk has room. Its contents are the caller's to set.
    #[inline(always)]
    pub fn push(
        &mut self,
        objects: &mut Objects,
        depth: u32,
        (size, align): (u64, u64),
        (kind, life): (ObjectKind, Life),
        made: Trace,
    ) -> Option<(u64, Key)> {
        let below = self.top;
        let base = if kind == ObjectKind::Private { align } else { exactly_aligned(below, align) };
        if kind != ObjectKind::Private {
            self.top = base.checked_add(size).filter(|&end| end < self.end)? + 1;
        }
        let key = objects.create(kind, life, Extent { base, size }, made);
        self.locals.push(Local { slot: key.slot(), depth, below });
        Some((base, key))
    }

    /// Releases the newest objects for as long as `doomed` holds of their index and themselves.
    #[inline(always)]
    pub fn pop_while(&mut self, objects: &mut Objects, ended: Trace, doomed: impl Fn(usize, &Local) -> bool) {
        while let Some(&local) = self.locals.last().filter(|local| doomed(self.locals.len() - 1, local)) {
            self.locals.pop();
            objects.release(local.slot, ended);
            self.top = local.below;
            while self.used > 0 && !(self.start..=self.end).contains(&self.top) {
                self.use_chunks(self.used - 1);
            }
        }
    }

    fn use_chunks(&mut self, count: usize) {
        self.used = count;
        (self.start, self.end) = self.chunks[..count].last().map_or((0, 0), |chunk| (chunk.start, chunk.end()));
    }
}

impl Family {
    fn allocator(self) -> &'static str {
        match self {
            Self::Malloc => "malloc",
            Self::New => "new",
            Self::NewArray => "new[]",
            Self::Mapping => "mmap",
            Self::Runtime => "the library",
            Self::Collected { .. } => "the collector",
        }
    }

    fn releaser(self) -> &'static str {
        match self {
            Self::Malloc => "free",
            Self::New => "delete",
            Self::NewArray => "delete[]",
            Self::Mapping => "munmap",
            Self::Runtime => "the library",
            Self::Collected { .. } => "the collector",
        }
    }

    /// Whether the program itself asks for such blocks, and releases them.
    fn is_manual(self) -> bool {
        !matches!(self, Self::Runtime | Self::Collected { .. })
    }
}

/// The alignment of heap blocks whose span can be worked out from their extent.
const USUAL_ALIGN: u64 = 16;

impl<E: Engine> Machine<'_, E> {
    /// Takes address space for the heap or a stack, and says whether it is untouched.
    fn take_span(&mut self, length: Option<u64>) -> Result<(Span, bool), Stop> {
        let limit = self.options.max_memory;
        let allowed = length.filter(|&length| self.space.in_use().saturating_add(length) <= limit);
        let taken = allowed.filter(|_| !self.objects.is_full()).and_then(|length| self.space.take(length));
        taken.ok_or_else(|| match allowed {
            Some(_) => {
                self.limit(format_args!("the address space is exhausted; --max-memory widens it if pointers allow"))
            }
            None => self.limit(format_args!(
                "the program needs more than {limit} bytes of memory; --max-memory raises the limit"
            )),
        })
    }

    /// Makes a stack object that the frame at `depth` owns.
    pub fn allocate_local(
        &mut self,
        depth: usize,
        (size, align): (u64, u64),
        kind: (ObjectKind, Life),
        made: Trace,
    ) -> Result<Pointer, Stop> {
        let stack = &mut self.thread.stack;
        let (address, key) = match stack.push(&mut self.objects, depth as u32, (size, align), kind, made) {
            Some(pushed) => pushed,
            None => {
                let below = stack.top;
                self.next_stack_chunk(Span::length_for(size, align))?;
                let stack = &mut self.thread.stack;
                let pushed = stack.push(&mut self.objects, depth as u32, (size, align), kind, made);
                stack.locals.last_mut().expect("the chunk has room").below = below;
                pushed.expect("the chunk has room")
            }
        };
        self.storage.create(Location { slot: key.slot(), offset: 0, address }, size, Contents::Unwritten);
        Ok(Pointer { address, provenance: key.provenance() })
    }

    fn next_stack_chunk(&mut self, needed: Option<u64>) -> Result<(), Stop> {
        let stack = &mut self.thread.stack;
        if stack.chunks.get(stack.used).is_none_or(|spare| needed.is_none_or(|needed| spare.length < needed)) {
            stack.chunks.drain(stack.used..).for_each(|chunk| self.space.give_back(chunk));
            // A call that crosses into another chunk is slow, so there should be few of them.
            let usual = if self.pointer_width < 32 { 1024 } else { 8192 << (2 * stack.used).min(7) };
            let (chunk, _) = self.take_span(needed.map(|needed| needed.max(usual)))?;
            self.thread.stack.chunks.push(chunk);
        }
        let stack = &mut self.thread.stack;
        stack.use_chunks(stack.used + 1);
        stack.top = stack.start;
        Ok(())
    }

    /// Gives the address space of an empty stack back.
    pub fn release_stack(&mut self) {
        std::mem::take(&mut self.thread.stack).chunks.into_iter().for_each(|chunk| self.space.give_back(chunk));
    }

    /// `llvm.lifetime.start` and `llvm.lifetime.end`.
    pub fn set_lifetime(&mut self, pointer: Pointer, life: Life) {
        let at = Trace::at(self.point());
        if let Some((slot, extent)) = self.objects.set_lifetime(pointer.provenance.into(), pointer.address, life, at)
            && life == Life::Live
        {
            self.storage.create(Location::start(slot, extent), extent.size, Contents::Unwritten);
        }
    }

    /// Makes a heap block; `None` if the program is to see failure.
    pub fn allocate_block(
        &mut self,
        family: Family,
        size: u64,
        align: u64,
        zeroed: bool,
    ) -> Result<Option<Pointer>, Stop> {
        // No real allocator could give more than half of a 48-bit address space, and programs test for that.
        if size >> (self.pointer_width.min(48) - 1) != 0 || align > 1 << 32 {
            return Ok(None);
        }
        if self.options.allocation_may_fail && family.is_manual() && self.choose(Choice::Allocation, 2) != 0 {
            return Ok(None);
        }
        let align = align.max(1).next_power_of_two();
        let (span, untouched) = self.take_span(Span::length_for(size, align))?;
        let extent = Extent { base: exactly_aligned(span.start, align), size };
        let made = self.trace();
        let key = self.objects.create(ObjectKind::Heap(family), Life::Live, extent, made);
        if align != USUAL_ALIGN {
            self.unusual_spans.insert(key.slot(), span);
        }
        let contents = match (zeroed, untouched) {
            (false, _) => Contents::Unwritten,
            (true, false) => Contents::Zero,
            (true, true) => Contents::Untouched,
        };
        self.storage.create(Location::start(key.slot(), extent), size, contents);
        if matches!(family, Family::Collected { .. }) {
            self.manage(key, size);
        }
        Ok(Some(Pointer { address: extent.base, provenance: key.provenance() }))
    }

    /// The live heap block that starts at `pointer`; `None` if there is none and the run goes on regardless.
    pub fn block_at(&mut self, family: Family, pointer: Pointer) -> Result<Option<Slot>, Stop> {
        let found = self.object_of(pointer);
        let releaser = family.releaser();
        let Some(slot) = found else {
            let message = match pointer.provenance {
                Some(_) => format!("{releaser} of an object that was released long ago"),
                None => format!("{releaser} of address {:#x}, which is in no live exposed object", pointer.address),
            };
            return self.breach(Rule::InvalidFree, message, Vec::new()).map(|()| None);
        };
        let (object, offset) = (&self.objects[slot], pointer.address.wrapping_sub(self.objects.extent(slot).base));
        let what = || self.describe_object(slot);
        let (rule, message) = match object.kind {
            ObjectKind::Heap(_) if object.life == Life::Released => {
                (Rule::InvalidFree, format!("{releaser} of {}, which was already freed", what()))
            }
            ObjectKind::Heap(_) if offset != 0 => {
                (Rule::InvalidFree, format!("{releaser} of a pointer {} bytes into {}", offset as i64, what()))
            }
            ObjectKind::Heap(actual) if actual == family => return Ok(Some(slot)),
            ObjectKind::Heap(actual) => {
                (Rule::MismatchedFree, format!("{releaser} of {}, which came from {}", what(), actual.allocator()))
            }
            _ => (Rule::InvalidFree, format!("{releaser} of {}, which is not on the heap", what())),
        };
        self.breach(rule, message, self.object_remarks(slot))?;
        Ok((rule == Rule::MismatchedFree).then_some(slot))
    }

    pub fn free_block(&mut self, family: Family, pointer: Pointer, claimed_size: Option<u64>) -> Result<(), Stop> {
        let Some(slot) = self.block_at(family, pointer)? else { return Ok(()) };
        let extent = self.objects.extent(slot);
        if let Some(claimed) = claimed_size.filter(|&claimed| claimed != extent.size) {
            let message = format!("{} of {claimed} bytes for {}", family.releaser(), self.describe_object(slot));
            self.breach(Rule::MismatchedFree, message, self.object_remarks(slot))?;
        }
        if family.is_manual() {
            self.check_free(pointer, slot)?;
        }
        let ended = self.trace();
        self.objects.release(slot, ended);
        self.storage.destroy(slot);
        let unusual = if self.unusual_spans.is_empty() { None } else { self.unusual_spans.remove(&slot) };
        self.space.give_back(unusual.unwrap_or_else(|| Span {
            start: extent.base - USUAL_ALIGN,
            length: Span::length_for(extent.size, USUAL_ALIGN).expect("it was allocated"),
        }));
        Ok(())
    }
}

impl Objects {
    /// Moves the stack object that starts at `address` in or out of its lifetime. Markers on anything else do nothing.
    #[inline(always)]
    pub fn set_lifetime(&mut self, key: Key, address: u64, life: Life, at: Trace) -> Option<(Slot, Extent)> {
        let slot = self.slot_of(key)?;
        let (extent, object) = (self.extent(slot), &mut self[slot]);
        if object.kind != ObjectKind::Stack || object.life == Life::Released || extent.base != address {
            return None;
        }
        if object.life == Life::Live {
            object.ended = at;
        }
        object.life = life;
        // Whatever was promised of the old contents ends with them.
        object.tracking.take_if(|tracking| tracking.forget_invariants());
        self.refresh(slot);
        Some((slot, extent))
    }
}
