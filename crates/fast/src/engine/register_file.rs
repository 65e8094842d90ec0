//! The registers of one thread.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::bytecode::registers::WINDOW;

/// Every thread needs a whole window of them and touches few, so they are mapped: the allocator would clear them all.
#[derive(Debug, Default)]
pub(crate) struct RegisterFile(Option<MmapMut>);

impl RegisterFile {
    /// Makes it reach a whole window past `end`, and keeps its first `used` words. `None` if the host refuses.
    pub fn reserve(&mut self, end: u32, used: u32) -> Option<()> {
        let needed = end as usize + WINDOW;
        if self.len() < needed {
            let mut larger = Self(Some(MmapMut::map_anon((needed + needed / 2) * size_of::<u64>()).ok()?));
            let used = (used as usize).min(self.len());
            larger[..used].copy_from_slice(&self[..used]);
            *self = larger;
        }
        Some(())
    }

    /// A copy of its first `used` words, with as much room. `None` if the host refuses.
    pub fn duplicate(&self, used: u32) -> Option<Self> {
        let Some(mapping) = &self.0 else { return Some(Self(None)) };
        let mut copy = Self(Some(MmapMut::map_anon(mapping.len()).ok()?));
        let used = (used as usize).min(self.len());
        copy[..used].copy_from_slice(&self[..used]);
        Some(copy)
    }
}

impl Deref for RegisterFile {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        self.0.as_deref().map_or(&[], bytemuck::cast_slice)
    }
}

impl DerefMut for RegisterFile {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u64] {
        self.0.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut)
    }
}
