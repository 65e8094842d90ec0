//! The links of `std::list`, which is a ring of nodes with one in the list object itself.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::names::Members;
use crate::call::{Call, LibraryResult, on_linux64, sig};

const NEXT: u64 = 0;
const PREVIOUS: u64 = 8;

pub(super) const FUNCTIONS: &[Members] = &[(
    "St8__detail15_List_node_base",
    &[
        on_linux64("7_M_hookEPS0_", sig!(fn(Ptr, Ptr)), |c| {
            let (node, position) = (c.pointer(0)?, c.pointer(1)?);
            let before = c.load_pointer(position.offset(PREVIOUS))?;
            join(c, before, node)?;
            join(c, node, position)?;
            c.give(())
        }),
        on_linux64("9_M_unhookEv", sig!(fn(Ptr)), |c| {
            let node = c.pointer(0)?;
            let (before, after) = neighbours(c, node)?;
            join(c, before, after)?;
            c.give(())
        }),
        on_linux64("11_M_transferEPS0_S1_", sig!(fn(Ptr, Ptr, Ptr)), transfer),
        on_linux64("10_M_reverseEv", sig!(fn(Ptr)), reverse),
        on_linux64("4swapERS0_S1_", sig!(fn(Ptr, Ptr)), |c| {
            let (a, b) = (c.pointer(0)?, c.pointer(1)?);
            for (new, old, (last, first)) in [(a, b, neighbours(c, b)?), (b, a, neighbours(c, a)?)] {
                let is_empty = first.address == old.address;
                join(c, if is_empty { new } else { last }, new)?;
                join(c, new, if is_empty { new } else { first })?;
            }
            c.give(())
        }),
    ],
)];

fn neighbours(c: &mut Call<'_>, node: Pointer) -> Result<(Pointer, Pointer), Stop> {
    Ok((c.load_pointer(node.offset(PREVIOUS))?, c.load_pointer(node.offset(NEXT))?))
}

fn join(c: &mut Call<'_>, before: Pointer, after: Pointer) -> Result<(), Stop> {
    c.store_pointer(before.offset(NEXT), after)?;
    c.store_pointer(after.offset(PREVIOUS), before)
}

/// Moves the nodes from argument 1 up to argument 2 in front of this one.
fn transfer(c: &mut Call<'_>) -> LibraryResult {
    let (position, first, end) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
    if position.address != end.address {
        let [new_before, old_before, last] =
            [neighbours(c, position)?.0, neighbours(c, first)?.0, neighbours(c, end)?.0];
        join(c, old_before, end)?;
        join(c, new_before, first)?;
        join(c, last, position)?;
    }
    c.give(())
}

fn reverse(c: &mut Call<'_>) -> LibraryResult {
    let start = c.pointer(0)?;
    let mut node = start;
    loop {
        let (before, after) = neighbours(c, node)?;
        c.store_pointers(node, &[before, after])?;
        if after.address == start.address {
            return c.give(());
        }
        node = after;
    }
}
