//! Error numbers, and each thread's `errno`.

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use crate::call::Call;
use crate::table::Table;

/// One of Linux's error numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Errno(pub(crate) i32);

impl Errno {
    pub(crate) const NOMEM: Self = Self(12);
    pub(crate) const INVAL: Self = Self(22);
}

/// Each thread's `errno`.
#[derive(Default)]
pub(crate) struct Errnos(FxHashMap<ThreadId, Cell>);

/// An `errno` moves into the program's memory when its address is first asked for.
#[derive(Clone, Copy)]
enum Cell {
    Unseen(Errno),
    Variable(Pointer),
}

pub(crate) const FUNCTIONS: Table = &[("__errno_location", |c| {
    let location = c.errno_location()?;
    c.give(location)
})];

impl Call<'_> {
    fn errno_cell(&mut self) -> &mut Cell {
        self.system.errnos.0.entry(self.guest.thread()).or_insert(Cell::Unseen(Errno(0)))
    }

    fn errno_location(&mut self) -> Result<Pointer, Stop> {
        match *self.errno_cell() {
            Cell::Variable(location) => Ok(location),
            Cell::Unseen(errno) => {
                let location = self.guest.define_variable("errno", 4, 4)?;
                *self.errno_cell() = Cell::Variable(location);
                self.set_errno(errno)?;
                Ok(location)
            }
        }
    }

    pub(crate) fn errno(&mut self) -> Result<Errno, Stop> {
        match *self.errno_cell() {
            Cell::Unseen(errno) => Ok(errno),
            Cell::Variable(location) => self.load_int(location).map(Errno),
        }
    }

    pub(crate) fn set_errno(&mut self, errno: Errno) -> Result<(), Stop> {
        match self.errno_cell() {
            Cell::Unseen(held) => *held = errno,
            &mut Cell::Variable(location) => self.store_int(location, errno.0)?,
        }
        Ok(())
    }
}
