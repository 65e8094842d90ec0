//! `eventfd`: a counter behind a descriptor.

use std::cell::Cell;
use std::rc::Rc;

use super::FileType;
use super::channel::{Anchor, Channel, Filling, event, open_channel};
use super::descriptor::OpenFlags;
use super::io::descriptor_argument;
use super::transfer::{read_then, write_then};
use crate::call::{Errno, Table, on_linux64, sig};

/// The size of what is read and written.
const SIZE: usize = 8;
const MOST: u64 = u64::MAX - 1;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("eventfd", sig!(fn(Int, Int) -> Int), |c| {
        const SEMAPHORE: i32 = 1;
        let (value, flags) = (Cell::new(u64::from(c.int(0)? as u32)), c.int(1)?);
        if flags & !(SEMAPHORE | OpenFlags::NON_BLOCKING | OpenFlags::CLOSE_ON_EXEC) != 0 {
            return Err(Errno::INVAL.into());
        }
        let anchor = Anchor::new(c, FileType::Anonymous);
        let counter = Counter { anchor, value, is_semaphore: flags & SEMAPHORE != 0 };
        let number = open_channel(c, Rc::new(counter), flags & !SEMAPHORE)?;
        c.give(number)
    }),
    on_linux64("eventfd_read", sig!(fn(Int, Ptr) -> Int), |c| {
        let (number, result) = (descriptor_argument(c, 0)?, c.pointer(1)?);
        read_then(c, number, vec![(result, SIZE as u64)], |c, count| c.give(if count == SIZE { 0 } else { -1 }))
    })
    .calling_back(),
    on_linux64("eventfd_write", sig!(fn(Int, Long) -> Int), |c| {
        let (number, bytes) = (descriptor_argument(c, 0)?, c.long(1)?.to_le_bytes());
        write_then(c, number, bytes.to_vec(), |c, count| c.give(if count == SIZE { 0 } else { -1 }))
    })
    .calling_back(),
];

struct Counter {
    anchor: Anchor,
    value: Cell<u64>,
    /// Whether a read takes one, and not all.
    is_semaphore: bool,
}

impl Channel for Counter {
    fn anchor(&self) -> &Anchor {
        &self.anchor
    }

    fn events(&self) -> u32 {
        event::those([(event::IN, self.value.get() > 0), (event::OUT, self.value.get() < MOST)])
    }

    fn read(&self, limit: usize, _: OpenFlags) -> Result<Vec<u8>, Errno> {
        let taken = match self.value.get() {
            _ if limit < SIZE => return Err(Errno::INVAL),
            0 => return Err(Errno::AGAIN),
            _ if self.is_semaphore => 1,
            all => all,
        };
        self.value.update(|value| value - taken);
        self.anchor.notify(event::OUT);
        Ok(taken.to_le_bytes().to_vec())
    }

    fn write(&self, bytes: &[u8], _: Filling) -> Result<usize, Errno> {
        let added = bytes.first_chunk().map(|&bytes| u64::from_le_bytes(bytes)).filter(|&added| added <= MOST);
        let sum = self.value.get().checked_add(added.ok_or(Errno::INVAL)?).filter(|&sum| sum <= MOST);
        self.value.set(sum.ok_or(Errno::AGAIN)?);
        self.anchor.notify(event::IN);
        Ok(SIZE)
    }
}
