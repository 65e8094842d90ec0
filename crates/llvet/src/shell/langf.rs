//! LangF programs as inputs. Their IR is built in memory, and its places are those of the CFG text.

use std::path::Path;

use llvet_ir::{FileId, Module};
use llvet_langf::{Mode, Position};

use super::diagnostic::{Diagnostic, Place};
use super::input::Input;
use super::{Failure, Shell};

/// How many static errors are shown.
const MOST_ERRORS: usize = 20;

impl Shell {
    /// Reads, checks and translates a program. Its errors are shown before it fails.
    pub fn translate_langf(&mut self, path: &Path, mode: Mode) -> Result<Module, Failure> {
        let Input { name, bytes, .. } = self.read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
        self.sources.add(name.clone(), text.to_owned());
        let program = llvet_langf::read(text).map_err(|errors| self.refuse_langf(&name, &errors))?;
        let module = llvet_langf::translate(&program, mode).expect("a checked program translates to valid IR");
        let mut module = llvet_builder::internal::into_ir(module);
        place_in(&mut module, FileId(self.files.len() as u32));
        self.files.push(name);
        Ok(module)
    }

    /// A program to run, with the checks of its operands.
    pub(super) fn compile_langf(&mut self, path: &Path) -> Result<Input, Failure> {
        let module = self.translate_langf(path, Mode::Checked)?;
        Ok(Input { built: Some(Box::new(module)), ..Input::generated(path, Vec::new()) })
    }

    fn refuse_langf(&mut self, name: &str, errors: &[llvet_langf::Error]) -> Failure {
        let place = |at: Position| Place::new(name, at.line, at.column);
        for error in errors.iter().take(MOST_ERRORS) {
            let diagnostic = Diagnostic::error(error.kind.name(), &error.message).at(place(error.at));
            self.emit(&error.definition.iter().fold(diagnostic, |it, &at| it.related(place(at), "it is defined here")));
        }
        if let Some(hidden @ 1..) = errors.len().checked_sub(MOST_ERRORS) {
            self.say(&format!("note: {hidden} more not shown"));
        }
        Failure::Invalid
    }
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
