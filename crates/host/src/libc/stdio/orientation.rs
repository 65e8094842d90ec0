//! A stream carries bytes or wide characters, and its first use decides which.

use llvet_semantics::Rule;

use super::backing::Backing;
use super::{StreamId, stream_state};
use crate::call::{Call, Failure};
use crate::libc::encoding::Encoding;

/// The values are those that `fwide` gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Orientation {
    Narrow = -1,
    Wide = 1,
}

/// Orients a stream that has no orientation, and reports one that has the other (C17 7.21.2). If the run goes on
/// after that, the call fails and leaves `errno` alone, as most of glibc's do.
#[inline]
pub(super) fn orient(c: &mut Call<'_>, stream: StreamId, wanted: Orientation) -> Result<(), Failure> {
    let state = stream_state(c, stream);
    if state.orientation == Some(wanted) {
        return Ok(());
    } else if state.orientation.is_none() {
        state.orientation = Some(wanted);
        stream_state(c, stream).encoding = Encoding::current(c);
        return Ok(());
    }
    let other = match (wanted, state.backing) {
        // It is glibc, not the program, that orients these.
        (Orientation::Wide, Backing::Memory(_) | Backing::Cookie(_)) => {
            return Err(c.unsupported(format_args!("on a stream of bytes in memory, or with a cookie")).into());
        }
        (Orientation::Narrow, _) => "wide characters",
        (Orientation::Wide, _) => "bytes",
    };
    let why = format_args!("`{}` gets a stream that is oriented to {other}", c.name());
    c.guest.undefined(Rule::LibraryContract, why)?;
    Err(c.errno()?.into())
}
