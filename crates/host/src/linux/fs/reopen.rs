//! Opening the file of a descriptor anew, as `/dev/stdout`, `/dev/fd/N` and `/proc/self/fd/N` do.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use super::FileSystem;
use super::descriptor::{Descriptors, OpenFlags, Resource};
use super::opening::refuse_path_only;
use super::paths::Name;
use super::pipe::PipeEnd;
use super::tree::Device;
use crate::call::{Call, Errno, Failure};

impl Name {
    /// The descriptor that this is the name of.
    pub(super) fn descriptor(&self) -> Option<i32> {
        if let Some(number) =
            (0..3).find(|&number| Device::Descriptor(number).path().as_os_str().as_bytes() == self.text)
        {
            return Some(number);
        }
        let text = str::from_utf8(&self.text).ok()?;
        let digits = text.strip_prefix("/dev/fd/").or(text.strip_prefix("/proc/self/fd/"))?;
        digits.parse().ok().filter(|number: &i32| number.to_string() == digits)
    }
}

/// Gives a descriptor with its own position and flags. A standard stream of llvet's own is only duplicated.
pub(super) fn reopen(c: &mut Call<'_>, number: i32, flags: OpenFlags) -> Result<i32, Failure> {
    let shared = c.state.get::<Descriptors>().share(number).map_err(|_| Errno::NOENT)?;
    let (old, files) = (shared.borrow(), c.state.get_mut::<FileSystem>());
    let writes = flags.can_write() || flags.truncates();
    let object = match &old.object {
        _ if flags.has(OpenFlags::CREATE | OpenFlags::EXCLUSIVE) => return Err(Errno::EXIST.into()),
        Resource::Directory(opened) => files.open(&opened.path()?, flags, 0, 0)?,
        _ if flags.has(OpenFlags::PATH_ONLY) && !flags.has(OpenFlags::DIRECTORY) => return Err(refuse_path_only(c)),
        _ if flags.has(OpenFlags::DIRECTORY) => return Err(Errno::NOTDIR.into()),
        Resource::Memory(node) => FileSystem::open_node(node, flags, true)?,
        Resource::Device(device) => Resource::Device(*device),
        Resource::Channel(_) => {
            let pipe = old.channel_of_type::<PipeEnd>().ok_or(Errno::NXIO)?;
            Resource::Channel(Rc::new(pipe.reopen(flags)))
        }
        // The host's link leads to the very file that is open, whatever has become of its name.
        Resource::Host(file, right) if cfg!(target_os = "linux") => {
            if writes {
                right.require_writing()?;
            }
            let mut options = File::options();
            options.read(flags.can_read()).write(writes).truncate(flags.truncates());
            let file = options.open(format!("/proc/self/fd/{}", file.as_raw_fd())).map_err(Errno::from)?;
            Resource::Host(file.into(), *right)
        }
        _ if flags.can_read() == old.flags.can_read() && flags.can_write() == old.flags.can_write() => {
            return Ok(c.state.get_mut::<Descriptors>().adopt(shared.clone(), flags.has(OpenFlags::CLOSE_ON_EXEC))?);
        }
        _ => return Err(c.unsupported(format_args!("that reopens descriptor {number} for other access")).into()),
    };
    Ok(c.state.get_mut::<Descriptors>().open(object, flags)?)
}
