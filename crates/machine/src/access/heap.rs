//! Makes and frees heap blocks and mappings for the host.

use std::ops::Range;

use llvet_memory::{BlockRequest, Breach, Contents, Family, FreeGrant, Pointer, Slot};
use llvet_report::{Action, Fault};
use llvet_semantics::{Choice, Context, Rule, Stop};

use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// Makes a heap block; `None` if the program is to see failure.
    pub(crate) fn allocate_block(
        &mut self,
        family: Family,
        size: u64,
        align: u64,
        contents: Contents,
    ) -> Result<Option<Pointer>, Stop> {
        if align > 1 << 32 || self.allocation_fails(family, size) {
            return Ok(None);
        }
        let (made, depth) = (self.trace(), self.thread.depth());
        let block = self.memory.allocate_block(
            BlockRequest { family, size, align: align.max(1).next_power_of_two(), made, depth },
            contents,
        );
        block.map(Some).map_err(|limit| self.end_at_limit(limit))
    }

    #[inline]
    fn allocation_fails(&mut self, family: Family, size: u64) -> bool {
        // No real allocator could give more than half of a 48-bit address space, and programs test for that.
        size >> (self.pointer_width().min(48) - 1) != 0
            || self.options.allocation_may_fail && family.is_manual() && self.choose(Choice::Allocation, 2) != 0
    }

    /// Makes a mapping with no pages; `None` if the program is to see failure, or `address` is not free.
    pub(crate) fn reserve_mapping(&mut self, address: Option<u64>, size: u64) -> Result<Option<Pointer>, Stop> {
        if address.is_none() && self.allocation_fails(Family::Mapping, size) {
            return Ok(None);
        }
        let made = self.trace();
        self.memory.reserve_mapping(address, size, made).map_err(|limit| self.end_at_limit(limit))
    }

    pub(crate) fn unmap_pages(&mut self, addresses: &Range<u64>) -> Result<(), Stop> {
        let (memory, mut actor) = self.memory_and_actor();
        let races = memory.unmap(&mut actor, addresses);
        self.settle_all(races)
    }

    /// Ends the run if the use of pages has exceeded the limit on memory.
    #[inline]
    pub(crate) fn require_room(&mut self) -> Result<(), Stop> {
        self.memory.exceeded_limit().map_or(Ok(()), |limit| Err(self.end_at_limit(limit)))
    }

    /// The size of the block that starts at `pointer`; zero if there is none and the run goes on regardless.
    pub(crate) fn size_of_block(&mut self, family: Family, pointer: Pointer) -> Result<u64, Stop> {
        let answer = self.memory.block_at(family, pointer);
        Ok(self.granted_block(answer)?.map_or(0, |slot| self.memory.objects()[slot].extent.size))
    }

    /// Whatever else is wrong with the pointer is for [`free_block`](Self::free_block) to report.
    pub(crate) fn check_block_layout(
        &mut self,
        operation: &str,
        pointer: Pointer,
        size: u64,
        align: u64,
    ) -> Result<(), Stop> {
        let block = self.memory.block_at(Family::Rust, pointer).ok().filter(|grant| grant.breaches.is_empty());
        let Some(FreeGrant { slot, .. }) = block else { return Ok(()) };
        // No object has more alignment than it asked for, so its address shows that.
        let (own_size, own_align) = (self.memory.objects()[slot].extent.size, 1 << pointer.address.trailing_zeros());
        if (own_size, own_align) == (size, align) {
            return Ok(());
        }
        let why = format!(
            "`{operation}` with size {size} and alignment {align} of a block that was allocated with size {own_size} and \
             alignment {own_align}"
        );
        self.breach(Fault::Stated(Some(Rule::DeallocLayout), why), self.object_remarks(Some(slot)))
    }

    pub(crate) fn free_block(
        &mut self,
        family: Family,
        pointer: Pointer,
        claimed_size: Option<u64>,
    ) -> Result<(), Stop> {
        let unpromised = self.check_library_contract(Action::Free(family.allocator()), pointer);
        self.settle_all(unpromised)?;
        let (memory, mut actor) = self.memory_and_actor();
        let answer = memory.check_free(&mut actor, family, pointer, claimed_size);
        if let Some(slot) = self.granted_block(answer)? {
            let ended = self.trace();
            self.memory.release_block(slot, ended);
        }
        Ok(())
    }

    #[inline]
    fn granted_block(&mut self, answer: Result<FreeGrant, Box<Breach>>) -> Result<Option<Slot>, Stop> {
        match answer {
            Ok(FreeGrant { slot, breaches }) => self.settle_all(breaches).map(|()| Some(slot)),
            Err(breach) => self.settle_all([*breach]).map(|()| None),
        }
    }
}
