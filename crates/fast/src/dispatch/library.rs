//! The usual cases of the library's hottest functions, done with no frame. Each gives `None` where the host must be called.

use llvet_machine::Shortcut;
use llvet_machine::engine::LONG_OPERATION;
use llvet_memory::{BlockRequest, Family, Key, Mode, ObjectKind, Slot, Trace};

use super::Core;
use crate::bytecode::HostSite;
use crate::bytecode::registers::{Registers, is_tainted, put};

/// The bits and the tag of a register.
type Words = (u64, u64);

const NULL: Words = (0, 0);
/// Beyond this the host may have the allocation fail, and the call itself costs little.
const LARGEST_BLOCK: u64 = 1 << 30;

/// The allocator of a block, and its alignment.
#[derive(Clone, Copy)]
struct Source(Family, u64);

impl Source {
    fn usual(family: Family) -> Self {
        Self(family, Shortcut::ALIGNMENT)
    }

    fn rust(align: u64) -> Option<Self> {
        (align.is_power_of_two() && align <= LARGEST_BLOCK).then_some(Self(Family::Rust, align))
    }
}

impl Core<'_> {
    #[inline(never)]
    pub(super) fn call_library(&mut self, frame: &mut Registers, site: &HostSite) -> Option<()> {
        let shortcut = site.shortcut?;
        // After a call of the host the run may end, or another thread take over.
        if !self.resumes_at_once || self.fuel <= i64::from(site.position) + 1 || self.frames.len() > self.max_frames {
            return None;
        }
        let mut args = [NULL; 4];
        for (arg, &(listed, _)) in args.iter_mut().zip(&site.args) {
            *arg = Some(self.code.read(frame, listed)).filter(|&(_, tag)| !is_tainted(tag))?;
        }
        for check in &site.checks {
            let (bits, tag) = args[usize::from(check.register)];
            check.passes(self.objects, bits, Key(tag)).then_some(())?;
        }
        let [first, second, (third, _), (fourth, _)] = args;
        let result = match shortcut {
            Shortcut::Length => (self.length_of(site, first)?, 0),
            Shortcut::CompareStrings => (self.compare_strings(site, [first, second])?, 0),
            Shortcut::CompareBytes => (self.compare_bytes(site, [first, second], third)?, 0),
            Shortcut::SamePointer => site.known.filter(|&(thread, _)| thread == self.thread)?.1,
            Shortcut::Allocate(family) => self.allocate(site, Source::usual(family), first.0)?,
            Shortcut::RustAllocate if first.0 != 0 => self.allocate(site, Source::rust(second.0)?, first.0)?,
            Shortcut::Free(_) | Shortcut::FreeSized(_) if first == NULL => return Some(()),
            Shortcut::Free(family) => return self.free(site, Source::usual(family), first, None),
            Shortcut::FreeSized(family) => return self.free(site, Source::usual(family), first, Some(second.0)),
            Shortcut::RustFree => return self.free(site, Source::rust(third)?, first, Some(second.0)),
            Shortcut::Reallocate if first == NULL => self.allocate(site, Source::usual(Family::Malloc), second.0)?,
            Shortcut::Reallocate => self.reallocate(site, Source::usual(Family::Malloc), first, None, second.0)?,
            Shortcut::RustReallocate => self.reallocate(site, Source::rust(third)?, first, Some(second.0), fourth)?,
            Shortcut::RustAllocate => return None,
        };
        put(frame, site.result, result);
        Some(())
    }

    /// The call, with its callers.
    #[inline(always)]
    fn trace_of(&mut self, site: &HostSite) -> Option<Trace> {
        self.frames.last_mut()?.position = site.position;
        self.callers.trace(self.program.module, self.frames)
    }

    #[inline(never)]
    fn allocate(&mut self, site: &HostSite, Source(family, align): Source, size: u64) -> Option<Words> {
        (size <= LARGEST_BLOCK).then_some(())?;
        let request = BlockRequest { family, size, align, made: self.trace_of(site)?, depth: self.depth() + 1 };
        let (block, _) = self.heap.make_block(self.objects, request).ok()?;
        self.planes.forget(block.address, size);
        Some((block.address, block.key().0))
    }

    /// The block that a pointer may free, if nothing is promised of it and nothing watches.
    #[inline(always)]
    fn freeable(&self, Source(family, align): Source, (address, tag): Words, size: Option<u64>) -> Option<Slot> {
        (!self.has_regions && self.objects.observer.allow(Key(tag), address, 0, Mode::Write)).then_some(())?;
        let (slot, object) = (Key(tag).slot(), &self.objects[Key(tag).slot()]);
        let is_whole = object.extent.base == address && size.is_none_or(|size| size == object.extent.size);
        // No object has more alignment than it asked for, so its address shows that.
        let is_alike = object.kind == ObjectKind::Heap(family) && address.trailing_zeros() == align.trailing_zeros();
        (is_whole && is_alike && self.heap.is_usual(slot)).then_some(slot)
    }

    #[inline(never)]
    fn free(&mut self, site: &HostSite, source: Source, block: Words, size: Option<u64>) -> Option<()> {
        let (slot, ended) = (self.freeable(source, block, size)?, self.trace_of(site)?);
        self.heap.release_block(self.objects, slot, ended);
        Some(())
    }

    #[inline(never)]
    fn reallocate(
        &mut self,
        site: &HostSite,
        source: Source,
        old: Words,
        old_size: Option<u64>,
        size: u64,
    ) -> Option<Words> {
        let slot = self.freeable(source, old, old_size)?;
        let kept = self.objects[slot].extent.size.min(size);
        let is_readable = self.objects.observer.allow(Key(old.1), old.0, kept, Mode::Read);
        (size != 0 && kept < LONG_OPERATION && is_readable && self.planes.can_copy_alike(old.0, kept)).then_some(())?;
        let (ended, new) = (self.trace_of(site)?, self.allocate(site, source, size)?);
        self.planes.copy(new.0, old.0, kept).expect("the two blocks are aligned alike");
        self.heap.release_block(self.objects, slot, ended);
        Some(new)
    }
}
