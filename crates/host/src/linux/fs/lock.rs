//! `flock`. Its locks belong to open files, so two of them conflict even within one process.

use std::rc::Rc;

use llvet_machine::SyncId;

use super::Identity;
use super::descriptor::{Descriptors, descriptor_metadata};
use super::io::descriptor_argument;
use crate::call::{Call, Errno, LibraryResult};

/// Orders whoever takes a lock after those who held one. No object has this address.
pub(super) const LOCKS: SyncId = SyncId(5);

/// A lock that an open file holds.
#[derive(Clone, Copy)]
pub(super) struct Lock {
    file: Identity,
    is_exclusive: bool,
}

pub(super) fn flock(c: &mut Call<'_>) -> LibraryResult {
    const SHARED: i32 = 1;
    const EXCLUSIVE: i32 = 2;
    const NO_WAIT: i32 = 4;
    const UNLOCK: i32 = 8;
    let (number, operation) = (descriptor_argument(c, 0)?, c.int(1)?);
    let kind = operation & !NO_WAIT;
    if ![SHARED, EXCLUSIVE, UNLOCK].contains(&kind) {
        return Err(Errno::INVAL.into());
    }
    let (own, metadata) = (c.state.get::<Descriptors>().share(number)?, descriptor_metadata(c, number)?);
    // A change of kind gives up the old lock first, even if it then fails.
    if own.borrow_mut().lock.take().is_some() {
        c.guest.release(LOCKS);
    }
    if kind == UNLOCK {
        return c.give(0);
    }
    let wanted = Lock { file: metadata.identity(), is_exclusive: kind == EXCLUSIVE };
    let others = c.state.get::<Descriptors>().files().filter(|other| !Rc::ptr_eq(other, &own));
    let mut held = others.filter_map(|other| other.borrow().lock);
    let conflicts = held.any(|held| held.file == wanted.file && (held.is_exclusive || wanted.is_exclusive));
    drop(held);
    if !conflicts {
        c.guest.acquire(LOCKS);
        own.borrow_mut().lock = Some(wanted);
        c.give(0)
    } else if operation & NO_WAIT != 0 {
        Err(Errno::AGAIN.into())
    } else {
        Err(c.unsupported(format_args!("that must wait for a lock")).into())
    }
}
