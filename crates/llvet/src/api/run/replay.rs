//! The choices of one run, to be made again.

use std::fmt;
use std::sync::Arc;

use llvet_builder::internal::reported;
use llvet_diagnostic::{Place, Sources};

use crate::{Category, Diagnostic};

/// The choices of one run that an [`Explorer`](crate::explore::Explorer) made, with its seed, settings, entry point
/// and arguments. [`Runner::replay`](crate::Runner::replay) makes them again.
///
/// It prints as a file for `llvet run --replay`. It names no host file or variable, so a stranger's gives no access.
#[derive(Clone)]
pub struct Replay(pub(super) Arc<llvet_explore::Replay>);

impl Replay {
    /// Reads the contents of a replay file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::parse_at(bytes, None)
    }

    /// Reads a replay file, or standard input for `-`.
    #[cfg(feature = "load")]
    pub fn read(path: impl AsRef<std::path::Path>) -> Result<Self, Diagnostic> {
        let unwatched = crate::api::watcher::Watcher::default();
        let (name, bytes) = unwatched.work(Sources::default(), |it| llvet_input::read_bytes(path.as_ref(), it))?;
        Self::parse_at(&bytes, Some(Place::whole_file(name)))
    }

    fn parse_at(bytes: &[u8], place: Option<Place>) -> Result<Self, Diagnostic> {
        llvet_explore::Replay::parse(bytes).map(|replay| Self(Arc::new(replay))).map_err(|why| {
            let error = llvet_diagnostic::Diagnostic::error("replay", format!("cannot follow this replay file: {why}"));
            reported(&error.at(place), &Sources::default(), Category::Input)
        })
    }
}

#[cfg(feature = "load")]
impl crate::Loader {
    /// Compiles source files to the IR that `replay` was recorded on. That differs for a file of release 0.1.
    pub fn for_replay(mut self, replay: &Replay) -> Self {
        self.compilation.as_in_first_release = !replay.0.marks_sources;
        self
    }
}

impl fmt::Display for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.to_json())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Replay").field("seed", &self.0.seed).finish_non_exhaustive()
    }
}
