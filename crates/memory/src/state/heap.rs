//! Where heap blocks lie. Making and releasing one needs no more of memory than this and the table of objects.

use llvet_report::Limit;
use llvet_semantics::Extent;
use rustc_hash::FxHashMap;

use crate::model::{Family, Point, Pointer, Slot, Trace};
use crate::objects::{AddressSpace, GRAIN, Life, ObjectKind, Objects, Observer, Span, exactly_aligned};

/// Each with the serial of the object, the instruction that promised that it is never freed, and what breaking that is.
pub(super) type NeverFreed = FxHashMap<Slot, (u64, Point, llvet_report::Problem)>;

/// A heap block that is to be made.
#[derive(Clone, Copy, Debug)]
pub struct BlockRequest {
    /// Its allocator.
    pub family: Family,
    /// Its size in bytes.
    pub size: u64,
    /// A power of two.
    pub align: u64,
    /// What makes it.
    pub made: Trace,
    /// The depth of the allocator's call.
    pub depth: u32,
}

/// The addresses of a memory.
pub struct Heap<'a> {
    pub(super) space: &'a mut AddressSpace,
    pub(super) unusual_spans: &'a mut FxHashMap<Slot, Span>,
    pub(super) never_freed: &'a NeverFreed,
    pub(super) limit: u64,
}

/// The span of a block that is aligned to less than the grain, which its address shows.
pub(super) fn usual_span(Extent { base, size }: Extent) -> Span {
    let align = 1 << base.trailing_zeros();
    Span { start: base - align, length: Span::length_for(size, align).expect("it was allocated") }
}

impl Heap<'_> {
    /// Takes address space for the heap or a stack, and says whether it is untouched. `None` is a length that overflowed.
    #[inline]
    pub(super) fn take_span<O: Observer>(
        &mut self,
        objects: &Objects<O>,
        length: Option<u64>,
    ) -> Result<(Span, bool), Limit> {
        let fits = |&length: &u64| self.space.in_use().saturating_add(length) <= self.limit;
        let length = length.filter(fits).ok_or(Limit::Memory(self.limit))?;
        if objects.is_full() {
            return Err(Limit::AddressSpace);
        }
        self.space.take(length).ok_or(Limit::AddressSpace)
    }

    /// Makes a block, and says whether its addresses are untouched. Its contents are the caller's to set.
    #[inline]
    pub fn make_block<O: Observer>(
        &mut self,
        objects: &mut Objects<O>,
        request: BlockRequest,
    ) -> Result<(Pointer, bool), Limit> {
        let BlockRequest { family, size, align, made, depth } = request;
        let (span, is_untouched) = self.take_span(objects, Span::length_for(size, align))?;
        let extent = Extent { base: exactly_aligned(span.start, align), size };
        let key = objects.create(ObjectKind::Heap(family), Life::Live, extent, made);
        objects.set_newest_block_maker(depth, made.point);
        if align >= GRAIN {
            self.unusual_spans.insert(key.slot(), span);
        }
        Ok((Pointer { address: extent.base, provenance: key.provenance() }, is_untouched))
    }

    /// Whether nothing has been noted of a block beyond what its object says.
    #[inline]
    pub fn is_usual(&self, slot: Slot) -> bool {
        (self.unusual_spans.is_empty() || !self.unusual_spans.contains_key(&slot))
            && (self.never_freed.is_empty() || !self.never_freed.contains_key(&slot))
    }

    /// Releases a live block. Its pages and its contents are the caller's to forget.
    #[inline]
    pub fn release_block<O: Observer>(&mut self, objects: &mut Objects<O>, slot: Slot, ended: Trace) {
        let unusual = if self.unusual_spans.is_empty() { None } else { self.unusual_spans.remove(&slot) };
        self.space.give_back(unusual.unwrap_or_else(|| usual_span(objects[slot].extent)));
        objects.release(slot, ended);
    }
}
