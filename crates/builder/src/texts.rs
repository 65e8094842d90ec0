//! The texts that a module was read from, which its faults name and quote.

use std::sync::OnceLock;

use llvet_diagnostic::{Author, Sources};
use llvet_ir::findings::Finding;
use llvet_ir::{self as ir, FileId};

use crate::report::Account;
use crate::{Diagnostic, Module};

/// What faults call the text that was given to `Module::parse`.
const PARSED: &str = "<text>";
/// The same for the places that were given to `set_location`, in a module with no `source_filename`.
pub(crate) const BUILT: &str = "<built>";

#[derive(Clone, Default)]
pub(crate) struct Texts(Sources);

impl Texts {
    /// Keeps `text`, and gives the id for the locations in it.
    pub fn of(text: &str) -> (Self, FileId) {
        let mut sources = Sources::default();
        sources.add(PARSED, text.to_owned());
        let file = sources.register(PARSED, Author::User);
        (Self(sources), file)
    }

    pub fn describe(&self, finding: Finding) -> Diagnostic {
        let account = Account::new(self.0.diagnostic(&finding), &self.0);
        account.attach(Diagnostic::of(finding, None))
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
pub fn from_ir(ir: ir::Module, sources: Sources, validity: Validity) -> Module {
    let verdict = match validity {
        Validity::Verified => Ok(()).into(),
        Validity::Unknown => OnceLock::new(),
    };
    Module { ir, verdict, texts: Texts(sources) }
}

/// What the locations of `module` refer to.
pub fn sources(module: &Module) -> Sources {
    let mut sources = module.texts.0.clone();
    let name = module.ir.source_filename.map(|name| String::from_utf8_lossy(&module.ir[name]).into_owned());
    // The name of a text that is kept would quote that text at lines which are not its own.
    sources.register_built(name.filter(|name| !sources.has(name)).unwrap_or_else(|| BUILT.to_owned()));
    sources
}
