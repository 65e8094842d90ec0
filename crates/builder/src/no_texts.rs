//! What stands in for `texts.rs` without the feature `reports`. Nothing is quoted, so no text is kept.

use llvet_ir::FileId;
use llvet_ir::findings::Finding;

use crate::Diagnostic;

#[derive(Clone, Default)]
pub(crate) struct Texts {}

impl Texts {
    pub fn of(_: &str) -> (Self, FileId) {
        Default::default()
    }

    pub fn describe(&self, finding: Finding) -> Diagnostic {
        Diagnostic::of(finding, None)
    }
}
