//! The `shared_ptr`s that the library makes, and that inlined code copies and destroys.
//!
//! Each points into one private block, which starts with the virtual table and the two counts of a control block.
//! The block's class says in `_M_dispose` how to end what follows them.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{Rest, WORD, address};
use crate::cxx::classes;
use crate::cxx::names::Members;

const OWNERS: u64 = WORD;
const WATCHERS: u64 = WORD + 4;
pub(super) const CONTENTS: u64 = 2 * WORD;
const DISPOSE_SLOT: u64 = 2;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "St15__library_owner",
        &[on_linux64("10_M_destroyEv", sig!(fn(Ptr)), |c| {
            let block = c.pointer(0)?;
            c.free_private_block(block)?;
            c.give(())
        })],
    ),
    (
        "{shared_dir} {shared_dir_stack}",
        &[on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
            SharedPointer(c.pointer(0)?).construct_empty(c)?;
            c.give(())
        })],
    ),
    ("{shared_dir}", &[on_linux64("C1EOS5_", sig!(fn(Ptr, Ptr)), construct_by_moving)]),
    ("{shared_dir_stack}", &[on_linux64("C1EOS6_", sig!(fn(Ptr, Ptr)), construct_by_moving)]),
    ("{shared_dir}", &[on_linux64("aSEOS5_", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving)]),
    (
        "{filesystem}28recursive_directory_iterator",
        &[
            on_linux64("D1Ev", sig!(fn(Ptr)), |c| SharedPointer(c.pointer(0)?).reset(c, |c, ()| c.give(()))),
            on_linux64("aSEOS1_", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
            on_linux64("aSERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (this, block) = (SharedPointer(c.pointer(0)?), SharedPointer(c.pointer(1)?).block(c)?);
                block.map(|block| count(c, block, 1)).transpose()?;
                this.replace(c, block, move |c, ()| c.give(this.0))
            }),
        ],
    ),
];

/// A pointer to the contents, and one to the control block.
#[derive(Clone, Copy)]
pub(super) struct SharedPointer(pub(super) Pointer);

impl SharedPointer {
    pub(super) fn construct_empty(self, c: &mut Call<'_>) -> Result<(), Stop> {
        self.set(c, None)
    }

    /// Makes this the only owner of a new block, and gives that.
    pub(super) fn construct(self, c: &mut Call<'_>, class: &str, size: u64) -> Result<Pointer, Stop> {
        let block = c.private_block(CONTENTS + size)?;
        classes::set_class(c, block, class)?;
        c.store_int(block.offset(OWNERS), 1)?;
        c.store_int(block.offset(WATCHERS), 1)?;
        self.set(c, Some(block)).map(|()| block)
    }

    pub(super) fn block(self, c: &mut Call<'_>) -> Result<Option<Pointer>, Stop> {
        Ok(Some(c.load_pointer(self.0.offset(WORD))?).filter(|block| !block.is_null()))
    }

    fn set(self, c: &mut Call<'_>, block: Option<Pointer>) -> Result<(), Stop> {
        c.store_pointers(self.0, &block.map_or([Pointer::NULL; 2], |block| [block.offset(CONTENTS), block]))
    }

    pub(super) fn reset(self, c: &mut Call<'_>, rest: impl Rest<()>) -> LibraryResult {
        self.replace(c, None, rest)
    }

    /// Takes over one ownership of `new`, and gives up that of its old block.
    fn replace(self, c: &mut Call<'_>, new: Option<Pointer>, rest: impl Rest<()>) -> LibraryResult {
        let old = self.block(c)?;
        self.set(c, new)?;
        match old {
            Some(block) if count(c, block, -1)? == 0 => {
                let dispose = c.virtual_function(block, DISPOSE_SLOT)?;
                c.call_back(dispose, vec![address(block)], move |c, _| {
                    c.free_private_block(block)?;
                    rest(c, ())
                })
            }
            _ => rest(c, ()),
        }
    }
}

/// Changes the number of a block's owners, and gives it.
fn count(c: &mut Call<'_>, block: Pointer, change: i32) -> Result<i32, Stop> {
    let owners = c.load_int(block.offset(OWNERS))?.wrapping_add(change);
    c.store_int(block.offset(OWNERS), owners).map(|()| owners)
}

/// Empties the pointer in argument 1, and gives its block.
fn take_other(c: &mut Call<'_>) -> Result<Option<Pointer>, Stop> {
    let other = SharedPointer(c.pointer(1)?);
    let block = other.block(c)?;
    other.set(c, None).map(|()| block)
}

fn construct_by_moving(c: &mut Call<'_>) -> LibraryResult {
    let block = take_other(c)?;
    SharedPointer(c.pointer(0)?).set(c, block)?;
    c.give(())
}

fn assign_by_moving(c: &mut Call<'_>) -> LibraryResult {
    let (this, block) = (SharedPointer(c.pointer(0)?), take_other(c)?);
    this.replace(c, block, move |c, ()| c.give(this.0))
}
