//! IR that has been read or compiled, and is yet to be parsed.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use llvet_diagnostic::{Author, Sources};
use llvet_input::Content;

/// The IR of one file, before it is parsed. A [`Loader`](crate::Loader) reads or compiles one, and makes a module of it.
pub struct Input {
    pub(super) inner: llvet_input::Input,
    /// What reading it has made quotable.
    pub(super) sources: Sources,
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Input").field("name", &self.inner.name).finish_non_exhaustive()
    }
}

impl Input {
    /// The size of the largest file that llvet reads.
    pub const MAX_BYTES: usize = llvet_ir::MAX_TEXT_BYTES;

    /// Text or bitcode that is in memory. Diagnostics call it `name`.
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let content = Content::Bytes(bytes.into());
        let inner = llvet_input::Input { name: name.to_owned(), author: Author::User, content };
        Self { inner, sources: Sources::default() }
    }

    /// Whether a file that begins with these bytes looks like IR text.
    pub fn starts_as_ir(head: &[u8]) -> bool {
        llvet_input::repair::starts_as_ir(head)
    }

    /// Whether llvet had it compiled from a source file.
    pub fn is_compiled(&self) -> bool {
        self.inner.author == Author::Compiler
    }

    /// Its text or bitcode.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.inner.content {
            Content::Bytes(bytes) => bytes.into(),
            Content::Module(module) => llvet_ir::print(module).into_bytes().into(),
            Content::Image(image) => image.bytes().into(),
        }
    }

    /// Adds its position to the name of an input that differs from an earlier one of that name. Texts are kept by name,
    /// so a fault would otherwise quote the wrong one.
    pub(super) fn with_distinct_names(inputs: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut inputs, mut firsts) = (Vec::from_iter(inputs), HashMap::new());
        for index in 0..inputs.len() {
            let first = *firsts.entry(inputs[index].inner.name.clone()).or_insert(index);
            if first != index && inputs[first].bytes() != inputs[index].bytes() {
                inputs[index].inner.name += &format!(" ({})", index + 1);
            }
        }
        inputs
    }
}
