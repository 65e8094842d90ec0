//! `open` and its kin.

use super::descriptor::{Descriptors, OpenFile, OpenFlags, Resource};
use super::mapped::show_size;
use super::paths::{Name, PathArguments, find_path, resolve_path, type_at};
use super::pipe::PipeEnd;
use super::reopen::reopen;
use super::special::auxiliary_file;
use super::tree::Device;
use super::waiting::{Wait, retry, wake_all};
use super::{FileSystem, FileType, LastLink};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::clock::real_time;
use crate::linux::reality::is_real;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("open open64", sig!(fn(Ptr, Int, ...) -> Int), |c| open(c, PathArguments::PLAIN)).calling_back(),
    on_linux64("__open_2 __open64_2", sig!(fn(Ptr, Int) -> Int), |c| open(c, PathArguments::PLAIN)).calling_back(),
    on_linux64("openat openat64", sig!(fn(Int, Ptr, Int, ...) -> Int), |c| open(c, PathArguments::AT)).calling_back(),
    on_linux64("__openat_2 __openat64_2", sig!(fn(Int, Ptr, Int) -> Int), |c| open(c, PathArguments::AT))
        .calling_back(),
    on_linux64("creat creat64", sig!(fn(Ptr, Int) -> Int), |c| {
        let (name, permissions) = (Name::relative(c.string(0)?), c.int(1)?);
        let flags = OpenFlags(OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE);
        open_and_wait(c, &name, flags, permissions as u32)
    })
    .calling_back(),
];

fn open(c: &mut Call<'_>, mut arguments: PathArguments) -> LibraryResult {
    let (name, flags) = (arguments.name(c)?, c.int(arguments.index())?);
    let flags = OpenFlags::on_target(c.target(), flags);
    let creates = flags.has(OpenFlags::CREATE) || flags.has(OpenFlags::UNNAMED);
    let permissions = if creates { c.integer(arguments.index())? } else { 0 };
    open_and_wait(c, &name, flags, permissions as u32)
}

/// One end of a named pipe is open once the other is.
fn open_and_wait(c: &mut Call<'_>, name: &Name, flags: OpenFlags, permissions: u32) -> LibraryResult {
    let number = open_at_once(c, name, flags, permissions)?;
    if !lacks_partner(&*c.state.get::<Descriptors>().get(number)?) {
        return c.give(number);
    }
    // It has no descriptor until then, so that a wait that is cut short leaves none.
    let file = c.state.get::<Descriptors>().share(number)?;
    c.state.get_mut::<Descriptors>().close(number)?;
    retry(c, Wait::new("the other end of a named pipe", None, None), move |c, _| {
        if lacks_partner(&file.borrow()) {
            return Err(Errno::AGAIN.into());
        }
        let number = c.state.get_mut::<Descriptors>().adopt(file.clone(), flags.has(OpenFlags::CLOSE_ON_EXEC))?;
        c.give(number)
    })
}

fn lacks_partner(file: &OpenFile) -> bool {
    !file.flags.has(OpenFlags::NON_BLOCKING)
        && file.channel_of_type::<PipeEnd>().is_some_and(|end| !end.has_met_partner())
}

/// Does what `openat` does, for a caller that cannot wait.
pub(crate) fn open_path(c: &mut Call<'_>, name: &Name, flags: OpenFlags, permissions: u32) -> Result<i32, Failure> {
    let number = open_at_once(c, name, flags, permissions)?;
    if lacks_partner(&*c.state.get::<Descriptors>().get(number)?) {
        return Err(c
            .unsupported(format_args!("that must wait for the other end of a named pipe (`open` can)"))
            .into());
    }
    Ok(number)
}

fn open_at_once(c: &mut Call<'_>, name: &Name, flags: OpenFlags, permissions: u32) -> Result<i32, Failure> {
    c.guest.outside_effect()?;
    let flags = flags.in_effect();
    let object = match name.descriptor().filter(|_| !flags.has(OpenFlags::NO_FOLLOW)) {
        Some(number) => Resource::Device(Device::Descriptor(number)),
        None if name.text == b"/proc/self/auxv" => auxiliary_file(c, flags)?,
        None => open_object(c, name, flags, permissions)?,
    };
    let number = match object {
        Resource::Device(Device::Descriptor(original)) => reopen(c, original, flags)?,
        object => c.state.get_mut::<Descriptors>().open(object, flags)?,
    };
    if c.state.get::<Descriptors>().get(number)?.channel().is_some() {
        wake_all(c);
    } else if flags.truncates() {
        c.state.get::<Descriptors>().get(number)?.touch(real_time(c));
        show_size(c, number)?;
    }
    Ok(number)
}

fn open_object(c: &mut Call<'_>, name: &Name, flags: OpenFlags, permissions: u32) -> Result<Resource, Failure> {
    let keeps = flags.has(OpenFlags::NO_FOLLOW) || flags.has(OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
    let follow = if flags.has(OpenFlags::CREATE) { LastLink::FollowToCreate } else { LastLink::Follow };
    let last_link = if keeps { LastLink::Keep } else { follow };
    if flags.has(OpenFlags::UNNAMED) && (!flags.can_write() || flags.has(OpenFlags::CREATE)) {
        return Err(Errno::INVAL.into());
    } else if flags.has(OpenFlags::CREATE) && name.ends_in_slash() && !name.ends_in_dots() {
        return resolve_path(c, &name.entry(), LastLink::Keep).and(Err(Errno::ISDIR.into()));
    }
    let path =
        if flags.has(OpenFlags::CREATE) { resolve_path(c, name, last_link)? } else { find_path(c, name, last_link)? };
    if flags.has(OpenFlags::PATH_ONLY) && type_at(c, &path) != Ok(FileType::Directory) {
        if flags.has(OpenFlags::DIRECTORY) {
            return Err(Errno::NOTDIR.into());
        }
        return Err(refuse_path_only(c));
    } else if c.state.get::<FileSystem>().is_program(&path) && !is_real(c) {
        return Err(c.unsupported(format_args!("of the program's own file, which has no machine code")).into());
    } else if flags.has(OpenFlags::NON_BLOCKING)
        && c.state.get::<FileSystem>().on_host(&path.0).is_some()
        && type_at(c, &path) == Ok(FileType::Pipe)
    {
        return Err(c.unsupported(format_args!("with `O_NONBLOCK` of a named pipe of the host")).into());
    }
    let now = real_time(c);
    Ok(c.state.get_mut::<FileSystem>().open(&path, flags, permissions, now)?)
}

pub(super) fn refuse_path_only(c: &mut Call<'_>) -> Failure {
    c.unsupported(format_args!("with `O_PATH` of what is no folder")).into()
}
