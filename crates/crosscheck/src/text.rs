//! Turns text into a module that may be run.

use anyhow::{Result, anyhow, bail};
use llvet_ir::{FileId, Module};

/// Parses and verifies `text`.
pub fn read(text: &str) -> Result<Module> {
    let module = llvet_ir::parse(text, FileId(0));
    let module = module.map_err(|error| anyhow!("line {}: {}", error.location.line, error.message))?;
    verify(&module)?;
    Ok(module)
}

pub(crate) fn verify(module: &Module) -> Result<()> {
    match llvet_ir::verify::verify(module).iter().find(|finding| finding.is_error()) {
        Some(error) => bail!("line {}: {}", error.location.line, error.message),
        None => Ok(()),
    }
}
