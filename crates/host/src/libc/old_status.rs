//! What `stat` and its kin are called in a module that was compiled with the headers of glibc 2.32 or older.

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::descriptor::descriptor_metadata;
use crate::linux::fs::io::descriptor_argument;
use crate::linux::fs::paths::Name;
use crate::linux::fs::status::{path_metadata, write_stat};
use crate::linux::fs::{LastLink, Metadata};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("__xstat __xstat64", sig!(fn(Int, Ptr, Ptr) -> Int), |c| stat(c, |c| named(c, LastLink::Follow))),
    on_linux64("__lxstat __lxstat64", sig!(fn(Int, Ptr, Ptr) -> Int), |c| stat(c, |c| named(c, LastLink::Keep))),
    on_linux64("__fxstat __fxstat64", sig!(fn(Int, Int, Ptr) -> Int), |c| {
        stat(c, |c| {
            let number = descriptor_argument(c, 1)?;
            Ok(descriptor_metadata(c, number)?)
        })
    }),
];

fn named(c: &mut Call<'_>, last_link: LastLink) -> Result<Metadata, Failure> {
    let name = Name::relative(c.string(1)?);
    path_metadata(c, &name, last_link)
}

/// The first argument is the version of `struct stat`, which has only ever had one layout here.
fn stat(c: &mut Call<'_>, find: fn(&mut Call<'_>) -> Result<Metadata, Failure>) -> LibraryResult {
    if !(0..=c.target().x86_64_or(1, 0)).contains(&c.int(0)?) {
        return Err(Errno::INVAL.into());
    }
    let (metadata, record) = (find(c)?, c.pointer(2)?);
    write_stat(c, record, &metadata)?;
    c.give(0)
}
