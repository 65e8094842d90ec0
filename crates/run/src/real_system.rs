//! The real system, with the descriptors of this process.

use std::fs::{File, FileType};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use llvet_host::RealSystem;

/// The real system for the program in the file `executable`.
pub fn open(executable: &Path) -> io::Result<RealSystem> {
    let mut system = RealSystem::open()?;
    system.executable = Some(executable.canonicalize()?);
    system.descriptors.extend(llvet_process::inherited_descriptors().into_iter().map(|(it, file)| (it, file.into())));
    Ok(system)
}

/// Gives the program this process's standard input itself unless that is a device, so that it can seek in it or poll it.
pub fn share_stdin(system: &mut RealSystem) {
    let input = io::stdin().as_fd().try_clone_to_owned().map(File::from).ok();
    let is_shared = |kind: FileType| kind.is_file() || kind.is_fifo() || kind.is_socket();
    let shared = input.filter(|file| file.metadata().is_ok_and(|metadata| is_shared(metadata.file_type())));
    system.descriptors.extend(shared.map(|file| (0, file.into())));
}
