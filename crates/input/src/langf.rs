//! LangF programs as inputs. Their IR is built in memory, and its places are those of the CFG text.

use std::path::Path;

use llvet_diagnostic::{Author, Diagnostic, Failure, Place, Reporter};
use llvet_ir::{FileId, Module};
use llvet_langf::{Mode, Position};

use crate::{Content, Input, read_bytes};

/// How many static errors are shown.
const MOST_ERRORS: usize = 20;

/// Reads, checks and translates a program. Its errors are shown before it fails.
pub fn translate_langf(path: &Path, mode: Mode, reporter: &mut Reporter) -> Result<Module, Failure> {
    let (name, bytes) = read_bytes(path, reporter)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    reporter.sources.add(name.clone(), text.to_owned());
    let program = llvet_langf::read(text).map_err(|errors| refuse(&name, &errors, reporter))?;
    let module = llvet_langf::translate(&program, mode).expect("a checked program translates to valid IR");
    let mut module = llvet_builder::internal::into_ir(module);
    place_in(&mut module, reporter.sources.register(name, Author::User));
    Ok(module)
}

/// A program to run, with the checks of its operands.
pub(crate) fn compile_langf(path: &Path, reporter: &mut Reporter) -> Result<Input, Failure> {
    let module = translate_langf(path, Mode::Checked, reporter)?;
    Ok(Input::generated(path, Content::Module(Box::new(module))))
}

fn refuse(name: &str, errors: &[llvet_langf::Error], reporter: &mut Reporter) -> Failure {
    let place = |at: Position| Place::new(name, at.line, at.column);
    for error in errors.iter().take(MOST_ERRORS) {
        let diagnostic = Diagnostic::error(error.kind.name(), &error.message).at(place(error.at));
        reporter.emit(&error.definition.iter().fold(diagnostic, |it, &at| it.related(place(at), "it is defined here")));
    }
    if let Some(hidden @ 1..) = errors.len().checked_sub(MOST_ERRORS) {
        reporter.say(&format!("note: {hidden} more not shown"));
    }
    Failure::Invalid
}

fn place_in(module: &mut Module, file: FileId) {
    for global in module.globals.ids().to_vec() {
        module[global].location.file = file;
        if let Some(function) = module[global].as_function_mut() {
            function.insts.values_mut().for_each(|inst| inst.location.file = file);
            function.blocks.values_mut().for_each(|block| block.location.file = file);
        }
    }
}
