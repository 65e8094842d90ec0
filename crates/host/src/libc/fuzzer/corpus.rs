//! Finds and reads the inputs of a fuzz harness. One that cannot be read ends the run, so that it never counts as passed.

use std::os::unix::ffi::OsStrExt;

use llvet_semantics::Stop;
use rustc_hash::FxHashSet;

use crate::call::{Call, Errno, Failure};
use crate::libc::error_text::message;
use crate::linux::entropy::Entropy;
use crate::linux::fs::descriptor::{Descriptors, OpenFlags};
use crate::linux::fs::io::close_descriptor;
use crate::linux::fs::listing::entries_at;
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, is_granted};
use crate::linux::fs::status::path_metadata;
use crate::linux::fs::{FileType, LastLink};
use crate::linux::reality::is_real;

/// An input that is longer, such as an endless device, is refused.
const LONGEST_INPUT: u64 = 1 << 28;

/// The path of a file.
#[derive(Clone)]
pub(super) struct Input(Vec<u8>);

/// The files among `paths` in their order, each folder standing for all the files below it, by name.
pub(super) fn list(c: &mut Call<'_>, paths: &[Vec<u8>]) -> Result<Vec<Input>, Failure> {
    let (mut inputs, mut seen_folders) = (Vec::new(), FxHashSet::default());
    let mut work: Vec<_> = paths.iter().rev().cloned().map(Input).collect();
    while let Some(input) = work.pop() {
        let name = Name::relative(input.0.clone());
        let metadata = path_metadata(c, &name, LastLink::Follow).map_err(|failure| input.refuse(c, failure))?;
        if metadata.file_type != FileType::Directory {
            inputs.push(input);
        } else if !is_granted(c, &name)? {
            // A folder above a granted one exists in memory, but without the host's files.
            return Err(input.refuse(c, Errno::NOENT.into()));
        } else if seen_folders.insert(metadata.identity()) {
            let entries = entries_at(c, &name).map_err(|failure| input.refuse(c, failure))?;
            let mut names: Vec<_> =
                entries.into_iter().map(|(name, _)| name).filter(|it| it != "." && it != "..").collect();
            names.sort();
            let folder = input.0.strip_suffix(b"/").unwrap_or(&input.0);
            work.extend(names.iter().rev().map(|name| Input([folder, b"/", name.as_bytes()].concat())));
        }
    }
    if inputs.is_empty() {
        let folder = Input(paths[0].clone()).name();
        let why = format_args!("the folder `{folder}` has no input to run the harness on");
        return Err(c.guest.refuse(why).into());
    }
    Ok(inputs)
}

impl Input {
    pub fn name(&self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }

    /// Its first `longest` bytes.
    pub fn read(&self, c: &mut Call<'_>, longest: u64) -> Result<Vec<u8>, Failure> {
        self.try_to_read(c, longest).map_err(|failure| self.refuse(c, failure))
    }

    fn try_to_read(&self, c: &mut Call<'_>, longest: u64) -> Result<Vec<u8>, Failure> {
        let descriptor = open_path(c, &Name::relative(self.0.clone()), OpenFlags(0), 0)?;
        let (file, mut bytes) = (c.state.get::<Descriptors>().share(descriptor)?, Vec::new());
        while let left @ 1.. = longest - bytes.len() as u64 {
            let more = file.borrow_mut().read(left.min(LONGEST_INPUT), c.state.get_mut::<Entropy>())?;
            if more.is_empty() {
                break;
            }
            bytes.extend(more);
            if bytes.len() as u64 > LONGEST_INPUT {
                return Err(Errno::OVERFLOW.into());
            }
        }
        drop(file);
        close_descriptor(c, descriptor)?;
        Ok(bytes)
    }

    fn refuse(&self, c: &mut Call<'_>, failure: Failure) -> Failure {
        let Failure::Errno(errno) = failure else { return failure };
        let may_be_hidden = errno == Errno::NOENT && !is_real(c);
        let advice = if may_be_hidden { "; one on the host needs `--read-dir FOLDER`" } else { "" };
        let Stop = c.guest.refuse(format_args!("cannot read the input `{}`: {}{advice}", self.name(), message(errno)));
        Failure::Stop
    }
}
