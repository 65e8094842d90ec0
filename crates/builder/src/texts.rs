//! The texts that a module was read from, which its faults name and quote.

use std::sync::{Arc, OnceLock};

use llvet_diagnostic::{Author, Sources};
use llvet_ir::findings::Finding;
use llvet_ir::{self as ir, FileId};

use crate::report::Account;
use crate::walk::Handles;
use crate::{Diagnostic, Module};

/// What faults call the text that was given to `Module::parse`.
const PARSED: &str = "<text>";
/// The same for `Module::from_bitcode`.
const BITCODE: &str = "<bitcode>";
/// The same for the places that were given to `set_location`, in a module with no `source_filename`.
pub(crate) const BUILT: &str = "<built>";

#[derive(Clone, Default)]
pub(crate) struct Texts(Arc<Sources>);

impl Texts {
    /// Keeps `text`, and gives the id for the locations in it.
    pub fn of(text: &str) -> (Self, FileId) {
        let mut sources = Sources::default();
        sources.add(PARSED, text.to_owned());
        let file = sources.register(PARSED, Author::User);
        (Self(sources.into()), file)
    }

    /// Reads each module of a file of bitcode, and keeps the file to print it from.
    pub fn of_bitcode(bytes: &[u8]) -> Result<(Self, Vec<ir::Parsed>), ir::bitcode::Error> {
        let mut sources = Sources::default();
        let modules = sources.read_bitcode(BITCODE, bytes)?;
        Ok((Self(sources.into()), modules))
    }

    pub fn describe(&self, finding: Finding) -> Diagnostic {
        self.describe_in(finding, None)
    }

    pub fn describe_in(&self, finding: Finding, function: Option<String>) -> Diagnostic {
        let account = Account::new(self.0.diagnostic(&finding), &self.0);
        account.attach(Diagnostic::of(finding, function))
    }

    /// Adds the texts of a module that is about to be linked.
    ///
    /// All that was built in memory shares one file id, so that part of the module gets an id of its own, and keeps its name.
    pub fn absorb(&mut self, module: &mut Module) {
        let sources = Arc::make_mut(&mut self.0);
        sources.absorb(&module.texts.0);
        let file = sources.register(built_name(module), Author::User);
        let claim = |location: &mut ir::Location| {
            if location.file == FileId::default() && location.line != 0 {
                location.file = file;
            }
        };
        for global in module.ir.globals.ids().to_vec() {
            let data = &mut module.ir[global];
            claim(&mut data.location);
            if let Some(body) = data.as_function_mut() {
                body.blocks.values_mut().for_each(|block| claim(&mut block.location));
                body.insts.values_mut().for_each(|inst| claim(&mut inst.location));
            }
        }
    }
}

/// Whether a module is known to be valid.
#[derive(Clone, Copy)]
pub enum Validity {
    /// The verifier has accepted it as it is now.
    Verified,
    /// It is verified when that is first needed.
    Unknown,
}

/// A module whose locations refer to `sources`.
pub fn from_ir(ir: ir::Module, sources: impl Into<Arc<Sources>>, validity: Validity) -> Module {
    let verdict = match validity {
        Validity::Verified => Ok(()).into(),
        Validity::Unknown => OnceLock::new(),
    };
    Module { ir, verdict, texts: Texts(sources.into()), handles: Handles::new() }
}

/// What the locations of `module` refer to.
pub fn sources(module: &Module) -> Sources {
    let mut sources = Sources::clone(&module.texts.0);
    sources.register_built(built_name(module));
    sources
}

/// What faults call the places in `module` that were given to `set_location`.
fn built_name(module: &Module) -> String {
    let name = module.ir.source_filename.map(|name| String::from_utf8_lossy(&module.ir[name]).into_owned());
    // The name of a text that is kept would quote that text at lines which are not its own.
    name.filter(|name| !module.texts.0.has(name)).unwrap_or_else(|| BUILT.to_owned())
}
