//! What is mapped, and how the shared mappings of a file follow the changes to it.

use std::collections::BTreeMap;
use std::io::SeekFrom;
use std::ops::Range;

use llvet_machine::Pointer;

use super::Identity;
use super::descriptor::{Descriptors, descriptor_metadata};
use crate::call::{Call, Errno, Failure};

/// The live mappings, by address.
#[derive(Clone, Default)]
pub(crate) struct Mappings(pub(crate) BTreeMap<u64, Mapping>);

#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    pub start: Pointer,
    pub size: u64,
    /// How much of it has not been unmapped.
    pub mapped: u64,
    pub source: Source,
}

/// What a mapping shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Zeros,
    SharedZeros,
    PrivateFile,
    /// It follows what the program does to the file.
    SharedFile {
        file: Identity,
        offset: u64,
    },
}

impl Mappings {
    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.0.values().map(|mapping| mapping.start)
    }

    pub(crate) fn containing(&mut self, pointer: Pointer) -> Option<&mut Mapping> {
        let (_, mapping) = self.0.range_mut(..=pointer.address).next_back()?;
        (pointer.address - mapping.start.address < mapping.size).then_some(mapping)
    }
}

/// The shared mappings of a descriptor's file, each with the part of the file that it shows.
fn views(c: &Call<'_>, number: i32) -> Result<Vec<(Pointer, Range<u64>)>, Errno> {
    let mut views = Vec::new();
    for mapping in c.state.get::<Mappings>().0.values() {
        if let Source::SharedFile { file, offset } = mapping.source
            && file == descriptor_metadata(c, number)?.identity()
        {
            views.push((mapping.start, offset..offset + mapping.size));
        }
    }
    Ok(views)
}

/// Shows in a file's shared mappings the `bytes` that were just written through a descriptor.
pub(super) fn show_write(c: &mut Call<'_>, number: i32, bytes: &[u8]) -> Result<(), Failure> {
    for (start, shown) in views(c, number)? {
        let end = c.state.get::<Descriptors>().get(number)?.seek(SeekFrom::Current(0))?;
        let first = end.saturating_sub(bytes.len() as u64);
        let (from, to) = (first.max(shown.start), end.min(shown.end));
        if from < to {
            c.write_bytes(start.offset(from - shown.start), &bytes[(from - first) as usize..(to - first) as usize])?;
        }
    }
    Ok(())
}

/// Clears what a file's shared mappings show beyond its new end.
pub(super) fn show_size(c: &mut Call<'_>, number: i32) -> Result<(), Failure> {
    for (start, shown) in views(c, number)? {
        let from = descriptor_metadata(c, number)?.size.clamp(shown.start, shown.end);
        c.zero(start.offset(from - shown.start), shown.end - from)?;
    }
    Ok(())
}
