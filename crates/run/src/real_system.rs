//! The real system, with the descriptors of this process.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use llvet_host::RealSystem;

/// The real system for the program in the file `executable`.
pub fn open(executable: &Path) -> io::Result<RealSystem> {
    let mut system = RealSystem::open()?;
    system.executable = Some(executable.canonicalize()?);
    system.descriptors.extend(llvet_process::inherited_descriptors().into_iter().map(|(it, file)| (it, file.into())));
    Ok(system)
}

/// Gives the program this process's standard input itself if that is a regular file, so that it can seek there.
pub fn share_stdin(system: &mut RealSystem) {
    let input = io::stdin().as_fd().try_clone_to_owned().map(File::from).ok();
    let regular = input.filter(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()));
    system.descriptors.extend(regular.map(|file| (0, file.into())));
}
