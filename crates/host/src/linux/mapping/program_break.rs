//! `brk` and `sbrk`. The break moves within one large mapping, which `malloc` does not use.

use llvet_machine::{Pointer, Protection};
use llvet_semantics::Stop;

use super::advice::new_settings;
use super::{MORE_THAN_ANY_MACHINE, give_address};
use crate::call::{Call, Errno, Failure, Table, on_linux64, sig};
use crate::linux::fs::mapped::{Mappings, apply_protection};
use crate::linux::process::PAGE_SIZE;

/// How far the break can move.
const ROOM: u64 = 16 << 30;

/// Where the break started and how far it has moved, once the program has asked for it.
#[derive(Clone, Default)]
struct Break(Option<(Pointer, u64)>);

pub(super) const FUNCTIONS: Table = &[
    on_linux64("sbrk __sbrk", sig!(fn(Long) -> Ptr), |c| give_address(c, sbrk)),
    on_linux64("brk", sig!(fn(Ptr) -> Int), |c| {
        let wanted = c.pointer(0)?.address;
        if move_break(c, wanted)?.address < wanted { Err(Errno::NOMEM.into()) } else { c.give(0) }
    }),
];

fn sbrk(c: &mut Call<'_>) -> Result<Pointer, Failure> {
    let (increment, old) = (c.integer(0)?, move_break(c, 0)?);
    let wanted = old.address.checked_add_signed(increment).ok_or(Errno::NOMEM)?;
    if move_break(c, wanted)?.address < wanted { Err(Errno::NOMEM.into()) } else { Ok(old) }
}

fn current(c: &mut Call<'_>) -> Result<(Pointer, u64), Stop> {
    if let Some(current) = c.state.get::<Break>().0 {
        return Ok(current);
    }
    // Only a chosen failure gives nothing, and asking where the break is cannot fail.
    let start = c.guest.reserve(None, ROOM)?.ok_or_else(|| c.unsupported(format_args!("where allocations fail")))?;
    c.guest.pages().protect(&(start.address..start.address + ROOM), Protection::None);
    c.state.set(Break(Some((start, 0))));
    Ok((start, 0))
}

/// Does what the system call `brk` does: moves the break if it can, and gives where it is then.
pub(crate) fn move_break(c: &mut Call<'_>, wanted: u64) -> Result<Pointer, Stop> {
    let (start, old_size) = current(c)?;
    let Some(size) = wanted.checked_sub(start.address).filter(|&size| size < MORE_THAN_ANY_MACHINE) else {
        return Ok(start.offset(old_size));
    };
    if size > ROOM {
        return Err(c.unsupported(format_args!("for more than {} GiB", ROOM >> 30)));
    }
    let [old_end, end] = [old_size, size].map(|size| start.address + size.next_multiple_of(PAGE_SIZE));
    if end > old_end {
        let settings = new_settings(c, Protection::ReadWrite);
        c.state.get_mut::<Mappings>().settings.insert(old_end..end, settings);
        apply_protection(c, &(old_end..end));
    } else if end < old_end {
        c.state.get_mut::<Mappings>().settings.remove(end..old_end);
        c.guest.pages().discard(&(end..old_end));
        c.guest.pages().protect(&(end..old_end), Protection::None);
    }
    c.state.set(Break(Some((start, size))));
    Ok(start.offset(size))
}
