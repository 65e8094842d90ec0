//! `chown` and its kin. Only root may give a file away.

use super::descriptor::descriptor_metadata;
use super::io::descriptor_argument;
use super::paths::{PathArguments, last_link};
use super::status::metadata_at;
use super::{FileType, LastLink, Metadata};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::reality::is_real;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("chown", sig!(fn(Ptr, Int, Int) -> Int), |c| chown(c, PathArguments::PLAIN, LastLink::Follow)),
    on_linux64("lchown", sig!(fn(Ptr, Int, Int) -> Int), |c| chown(c, PathArguments::PLAIN, LastLink::Keep)),
    on_linux64("fchownat", sig!(fn(Int, Ptr, Int, Int, Int) -> Int), |c| {
        let link = last_link(c.int(4)?);
        chown(c, PathArguments::AT, link)
    }),
    on_linux64("fchown", sig!(fn(Int, Int, Int) -> Int), |c| {
        let number = descriptor_argument(c, 0)?;
        let file = descriptor_metadata(c, number)?;
        keep_owner(c, file, [1, 2])
    }),
];

fn chown(c: &mut Call<'_>, mut arguments: PathArguments, link: LastLink) -> LibraryResult {
    let (name, owners, flags) = (arguments.name(c)?, [arguments.index(), arguments.index()], arguments.flags(c)?);
    let file = metadata_at(c, &name, flags, link)?;
    keep_owner(c, file, owners)
}

/// `owners` are the indices of the arguments for the user and the group.
fn keep_owner(c: &mut Call<'_>, file: Metadata, owners: [usize; 2]) -> LibraryResult {
    const UNCHANGED: i32 = -1;
    const SET_IDENTITY: u32 = 0o6000;
    let owner = file.owner(c);
    for (index, present) in owners.into_iter().zip([owner.user, owner.group]) {
        match c.int(index)? {
            wanted if wanted == present || wanted == UNCHANGED => {}
            _ if is_real(c) => return Err(c.unsupported(format_args!("that gives a file away")).into()),
            _ => return Err(Errno::PERM.into()),
        }
    }
    if file.permissions & SET_IDENTITY != 0 && file.file_type != FileType::Directory {
        return Err(c.unsupported(format_args!("that would clear a set-user-ID or set-group-ID bit")).into());
    }
    c.give(0)
}
