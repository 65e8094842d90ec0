//! The real system, for a program that is the user's own.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use llvet_machine::ProcessId;
use rustix::fs::Mode;
use rustix::process::{getegid, geteuid, getgroups, umask};

use crate::call::State;
use crate::linux::clock::Origins;
use crate::linux::entropy::Entropy;
use crate::linux::fs::FileSystem;
use crate::linux::fs::descriptor::Descriptors;
use crate::linux::fs::grant::Grant;
use crate::linux::process::table::{INIT, Processes};
use crate::linux::process::{Owner, User};
use crate::linux::reality::Reality;

/// What a program takes over from this process, in order to live as a native one would.
#[derive(Clone)]
pub struct RealSystem {
    /// The program's own file on the host, by its canonical path.
    pub executable: Option<PathBuf>,
    /// The descriptors that it starts with, besides or in place of the streams of the [`Config`](super::Config).
    pub descriptors: Vec<(i32, Rc<File>)>,
    root: Grant,
    random_device: Rc<File>,
    umask: u32,
    groups: Vec<i32>,
}

impl RealSystem {
    /// Opens what it needs of the host.
    pub fn open() -> io::Result<Self> {
        // The mask can only be read by setting it. Meanwhile the strictest one does least harm.
        let mask = umask(Mode::all());
        umask(mask);
        Ok(Self {
            executable: None,
            descriptors: Vec::new(),
            root: Grant::everything()?,
            random_device: File::open("/dev/urandom")?.into(),
            umask: mask.bits(),
            groups: getgroups()?.into_iter().map(|group| group.as_raw() as i32).collect(),
        })
    }

    /// Replaces the parts of the kernel that are made up. Under a `seed` other than 0, random bytes still follow it.
    pub(super) fn install(self, state: &mut State, seed: u64) {
        state.set(Reality(true));
        state.set(Origins::real());
        state.set(FileSystem::real(self.root, self.umask));
        let numbers = Owner { user: geteuid().as_raw() as i32, group: getegid().as_raw() as i32 };
        state.set(User { numbers, groups: self.groups });
        // In a container llvet may itself be the first process.
        if let Some(id) = Some(std::process::id() as i32).filter(|&id| id != INIT) {
            state.set(Processes::new(ProcessId(id)));
        }
        if seed == 0 {
            state.set(Entropy::real(self.random_device));
        }
        self.executable.into_iter().for_each(|path| state.get_mut::<FileSystem>().set_program(path));
        for (number, file) in self.descriptors {
            // One past the program's limit on descriptors is left out.
            let _ = state.get_mut::<Descriptors>().inherit(number, file);
        }
    }
}
