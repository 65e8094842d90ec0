//! `mremap`, which shrinks, grows, moves or repeats a part of one mapping.

use llvet_machine::{Pointer, Protection, intersection};

use super::{
    MORE_THAN_ANY_MACHINE, Placement, commit_if_ordinary, has_mapped_page, map, pages_from, place, refuse_ordinary,
    reuse, unmap, whole_pages,
};
use crate::call::{Call, Errno, Failure};
use crate::linux::fs::mapped::{Mappings, Source};

pub(super) fn mremap(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    const MAY_MOVE: i32 = 1;
    const FIXED: i32 = 2;
    const DONT_UNMAP: i32 = 4;
    let (start, flags) = (c.pointer(0)?, c.int(3)?);
    let old = pages_from(start.address, c.size(1)?).map_err(|_| Errno::INVAL)?;
    let (old_size, size) = (old.end - old.start, whole_pages(c.size(2)?)?);
    if flags & !(MAY_MOVE | FIXED | DONT_UNMAP) != 0 || (flags != 0 && flags & MAY_MOVE == 0) {
        return Err(Errno::INVAL.into());
    } else if flags & DONT_UNMAP != 0 {
        return Err(c.unsupported(format_args!("with `MREMAP_DONTUNMAP`")).into());
    }
    refuse_ordinary(c, &(old.start..old.start.saturating_add(1)))?;
    let mappings = c.state.get::<Mappings>();
    let (run, &settings) = mappings.settings.get_key_value(&old.start).ok_or(Errno::FAULT)?;
    if size <= old_size && flags & FIXED == 0 {
        if size < old_size {
            unmap(c, &(old.start + size..old.end))?;
        }
        return Ok(start);
    }

    // What is kept must be a part of one mapping, as Linux counts them.
    let kept = old.start..old.start + old_size.min(size);
    let source = mappings.sources.get_key_value(&old.start);
    let has_one_source = source.map_or(!mappings.sources.overlaps(&kept), |(run, _)| kept.end <= run.end);
    let source = source.map(|(_, source)| source.clone());
    if old_size == 0 && !source.as_ref().is_some_and(|source| source.is_shared) {
        return Err(Errno::INVAL.into());
    } else if kept.end > run.end || !has_one_source {
        return Err(Errno::FAULT.into());
    } else if size >= MORE_THAN_ANY_MACHINE && source.is_none() && settings.protection == Protection::ReadWrite {
        return Err(Errno::NOMEM.into());
    }
    let source_from = |address: u64| {
        source.clone().map(|source| Source { displacement: address.wrapping_add(source.displacement), ..source })
    };
    let added = old.end..old.start + size;
    if flags & FIXED == 0 && !has_mapped_page(c, &added) && reuse(c, &(old.start..added.end)).is_some() {
        return map(c, &added, settings, source_from(added.start)).map(|()| start);
    } else if flags & MAY_MOVE == 0 {
        return Err(Errno::NOMEM.into());
    }

    let mut placement = Placement::Near(0);
    if flags & FIXED != 0 {
        let wanted = pages_from(c.pointer(4)?.address, size).map_err(|_| Errno::INVAL)?;
        if !intersection(&wanted, &old).is_empty() {
            return Err(Errno::INVAL.into());
        }
        placement = Placement::Replacing(wanted.start);
    }
    let new = place(c, placement, size)?;
    let addresses = new.address..new.address + size;
    map(c, &addresses, settings, source_from(old.start))?;
    if !old.is_empty() {
        c.guest.pages().copy_pages(&kept, new.address);
        unmap(c, &old)?;
    }
    if source.is_none() && flags & FIXED == 0 {
        commit_if_ordinary(c, &addresses, settings.protection);
    }
    Ok(new)
}
