//! Stands in for `confine` on systems other than Linux, where no child can be confined.

use std::io;
use std::path::PathBuf;

use crate::Inmate;

/// There is none.
pub enum Confinement {}

impl Confinement {
    /// No signal has this number.
    pub const SIGNAL: i32 = 0;

    /// Says why there is none.
    pub fn new(_programs: &[PathBuf], _inmate: Inmate) -> Result<Self, String> {
        Err("that needs Linux".to_owned())
    }

    pub(crate) fn hide_files(&mut self) -> io::Result<()> {
        match *self {}
    }

    pub(crate) fn forbid_calls(&mut self) -> io::Result<()> {
        match *self {}
    }
}
