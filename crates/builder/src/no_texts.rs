//! What stands in for `texts.rs` without the feature `reports`. Nothing is quoted, so no text is kept.

use llvet_ir::findings::Finding;
use llvet_ir::{FileId, Parsed, bitcode};

use crate::{Diagnostic, Module};

#[derive(Clone, Default)]
pub(crate) struct Texts {}

impl Texts {
    pub fn of(_: &str) -> (Self, FileId) {
        Default::default()
    }

    pub fn of_bitcode(bytes: &[u8]) -> Result<(Self, Vec<Parsed>), bitcode::Error> {
        let modules =
            bitcode::split(bytes)?.iter().map(|unit| unit.read(FileId::default())).collect::<Result<_, _>>()?;
        Ok((Self {}, modules))
    }

    pub fn describe(&self, finding: Finding) -> Diagnostic {
        self.describe_in(finding, None)
    }

    pub fn describe_in(&self, finding: Finding, function: Option<String>) -> Diagnostic {
        Diagnostic::of(finding, function)
    }

    pub fn absorb(&mut self, _: &mut Module) {}
}
