//! Error numbers, and each thread's `errno`.

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::{Call, Type};

/// One of Linux's error numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Errno(pub(crate) i32);

impl Errno {
    pub(crate) const PERM: Self = Self(1);
    pub(crate) const NOENT: Self = Self(2);
    pub(crate) const SRCH: Self = Self(3);
    pub(crate) const INTR: Self = Self(4);
    pub(crate) const IO: Self = Self(5);
    pub(crate) const NXIO: Self = Self(6);
    pub(crate) const TOOBIG: Self = Self(7);
    pub(crate) const NOEXEC: Self = Self(8);
    pub(crate) const BADF: Self = Self(9);
    pub(crate) const CHILD: Self = Self(10);
    pub(crate) const AGAIN: Self = Self(11);
    pub(crate) const NOMEM: Self = Self(12);
    pub(crate) const ACCES: Self = Self(13);
    pub(crate) const FAULT: Self = Self(14);
    pub(crate) const BUSY: Self = Self(16);
    pub(crate) const EXIST: Self = Self(17);
    pub(crate) const XDEV: Self = Self(18);
    pub(crate) const NODEV: Self = Self(19);
    pub(crate) const NOTDIR: Self = Self(20);
    pub(crate) const ISDIR: Self = Self(21);
    pub(crate) const INVAL: Self = Self(22);
    pub(crate) const MFILE: Self = Self(24);
    pub(crate) const NOTTY: Self = Self(25);
    pub(crate) const NOSPC: Self = Self(28);
    pub(crate) const SPIPE: Self = Self(29);
    pub(crate) const ROFS: Self = Self(30);
    pub(crate) const PIPE: Self = Self(32);
    pub(crate) const DOM: Self = Self(33);
    pub(crate) const RANGE: Self = Self(34);
    pub(crate) const DEADLK: Self = Self(35);
    pub(crate) const NAMETOOLONG: Self = Self(36);
    pub(crate) const NOSYS: Self = Self(38);
    pub(crate) const NOTEMPTY: Self = Self(39);
    pub(crate) const LOOP: Self = Self(40);
    pub(crate) const OVERFLOW: Self = Self(75);
    pub(crate) const ILSEQ: Self = Self(84);
    pub(crate) const NOTSOCK: Self = Self(88);
    pub(crate) const DESTADDRREQ: Self = Self(89);
    pub(crate) const MSGSIZE: Self = Self(90);
    pub(crate) const PROTOTYPE: Self = Self(91);
    pub(crate) const NOPROTOOPT: Self = Self(92);
    pub(crate) const PROTONOSUPPORT: Self = Self(93);
    pub(crate) const SOCKTNOSUPPORT: Self = Self(94);
    pub(crate) const OPNOTSUPP: Self = Self(95);
    pub(crate) const AFNOSUPPORT: Self = Self(97);
    pub(crate) const ADDRINUSE: Self = Self(98);
    pub(crate) const ADDRNOTAVAIL: Self = Self(99);
    pub(crate) const NETUNREACH: Self = Self(101);
    pub(crate) const CONNABORTED: Self = Self(103);
    pub(crate) const CONNRESET: Self = Self(104);
    pub(crate) const ISCONN: Self = Self(106);
    pub(crate) const NOTCONN: Self = Self(107);
    pub(crate) const TOOMANYREFS: Self = Self(109);
    pub(crate) const TIMEDOUT: Self = Self(110);
    pub(crate) const OWNERDEAD: Self = Self(130);
    pub(crate) const NOTRECOVERABLE: Self = Self(131);
    pub(crate) const CONNREFUSED: Self = Self(111);
    pub(crate) const INPROGRESS: Self = Self(115);

    /// What a function of C11's `<threads.h>` returns for it.
    pub(super) fn thread_code(self) -> i32 {
        const BUSY: i32 = 1;
        const ERROR: i32 = 2;
        const TIMED_OUT: i32 = 4;
        match self {
            Self::BUSY => BUSY,
            Self::TIMEDOUT => TIMED_OUT,
            _ => ERROR,
        }
    }
}

impl From<std::io::Error> for Errno {
    fn from(error: std::io::Error) -> Self {
        error.raw_os_error().map_or(Self::IO, Self)
    }
}

/// Each thread's `errno`.
#[derive(Clone, Default)]
struct Errnos(FxHashMap<ThreadId, Cell>);

/// An `errno` moves into the program's memory when its address is first asked for.
#[derive(Clone, Copy)]
enum Cell {
    Unseen(Errno),
    Variable(Pointer),
}

/// What a system call in assembly would have stored in `errno`, which it must not touch.
#[derive(Clone, Default)]
struct Withheld(Option<Errno>);

impl Call<'_> {
    pub(crate) fn take_withheld_errno(&mut self) -> Option<Errno> {
        self.state.get_mut::<Withheld>().0.take()
    }

    fn errno_cell(&mut self) -> &mut Cell {
        self.state.get_mut::<Errnos>().0.entry(self.guest.thread()).or_insert(Cell::Unseen(Errno(0)))
    }

    pub(crate) fn errno_location(&mut self) -> Result<Pointer, Stop> {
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
        if self.signature().result == Type::NegatedError {
            self.state.set(Withheld(Some(errno)));
            return Ok(());
        }
        match self.errno_cell() {
            Cell::Unseen(held) => *held = errno,
            &mut Cell::Variable(location) => self.store_int(location, errno.0)?,
        }
        Ok(())
    }
}
