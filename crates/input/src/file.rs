//! Inputs before they are parsed, and reading them from files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use llvet_diagnostic::{Author, Diagnostic, Failure, Place, Reporter};
use llvet_ir::findings::Rule;
use llvet_ir::{MAX_TEXT_BYTES, Module};

use crate::{Image, binary};

/// One input, which may have come from a compiler rather than from a file.
pub struct Input {
    /// What diagnostics call it.
    pub name: String,
    /// Whether the user has seen it.
    pub author: Author,
    /// Its IR.
    pub content: Content,
}

/// The IR of an input.
pub enum Content {
    /// Text or bitcode.
    Bytes(Vec<u8>),
    /// A module that llvet built.
    Module(Box<Module>),
    /// An executable or a shared library that `llvet cc` made.
    Image(Box<Image>),
}

impl Input {
    /// Whether it is bitcode, an archive or an image, and so has no text of its own.
    pub fn is_binary(&self) -> bool {
        match &self.content {
            Content::Bytes(bytes) => binary::is_archive(bytes) || binary::bitcode_in(bytes).is_some(),
            Content::Module(_) => false,
            Content::Image(_) => true,
        }
    }

    /// The IR that `source` was compiled to.
    pub(crate) fn generated(source: &Path, content: Content) -> Self {
        Self { name: format!("<IR of {}>", source.display()), author: Author::Compiler, content }
    }
}

/// Reads a file of IR, or standard input for `-`.
pub fn read(path: &Path, reporter: &mut Reporter) -> Result<Input, Failure> {
    let (name, bytes) = read_bytes(path, reporter)?;
    let content = match Image::parse(path, bytes) {
        Ok(image) if image.is_checked() => Content::Image(Box::new(image)),
        Ok(native) => Content::Bytes(native.into_bytes()),
        Err(bytes) => Content::Bytes(bytes),
    };
    Ok(Input { name, author: Author::User, content })
}

/// What diagnostics call any file, or standard input for `-`, and its contents.
pub fn read_bytes(path: &Path, reporter: &mut Reporter) -> Result<(String, Vec<u8>), Failure> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
    reporter.sources.add_folder_of(path);
    let bytes = if is_stdin { read_limited(io::stdin().lock(), 0) } else { File::open(path).and_then(read_file) };
    let error = match bytes {
        Ok(Some(bytes)) => return Ok((name, bytes)),
        Ok(None) => Diagnostic::error(Rule::InputLimit.name(), "the text is larger than the limit of 1 GiB"),
        Err(error) => Diagnostic::error(Rule::Unreadable.name(), format!("cannot read {name}: {error}")),
    };
    Err(reporter.refuse(&error.at(Place::whole_file(name))))
}

/// The contents, or `None` at once if there are too many of them.
fn read_file(file: File) -> io::Result<Option<Vec<u8>>> {
    match usize::try_from(file.metadata()?.len()) {
        Ok(size) if size <= MAX_TEXT_BYTES => read_limited(file, size),
        _ => Ok(None),
    }
}

fn read_limited(source: impl Read, expected: usize) -> io::Result<Option<Vec<u8>>> {
    // The spare byte lets the end be found without growing the buffer.
    let mut bytes = Vec::with_capacity(expected + 1);
    source.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= MAX_TEXT_BYTES).then_some(bytes))
}
