//! The forms of `recv` under `_FORTIFY_SOURCE`, which take the buffer's size before their flags.

use super::fortify::unless_overflowing;
use crate::call::{Call, LibraryResult, Table, on_linux64, sig};
use crate::linux::net::messages::{recv, recvfrom};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("__recv_chk", sig!(fn(Int, Ptr, Size, Size, Int) -> Size), |c| checked(c, recv)).calling_back(),
    on_linux64("__recvfrom_chk", sig!(fn(Int, Ptr, Size, Size, Int, Ptr, Ptr) -> Size), |c| checked(c, recvfrom))
        .calling_back(),
];

fn checked(c: &mut Call<'_>, receive: fn(&mut Call<'_>, usize) -> LibraryResult) -> LibraryResult {
    let overflows = c.size(2)? > c.size(3)?;
    let result = if overflows { c.give(0) } else { receive(c, 4) };
    unless_overflowing(c, overflows, result)
}
