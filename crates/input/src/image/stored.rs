//! The linked program that follows the ELF file in an executable.
//!
//! It is IR text. Its first line is a comment with a JSON list of the fingerprint and the path of each library, and its last
//! is a comment of a fixed size with the format, the size and the checksum of all before it. `strip` drops the whole.
//!
//! Text has no place for two things that linking leaves in a module, so each global's `partition` holds them: the number of
//! the module that it came from, and a `c` if another module declared it constant.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_ir::{FileId, GlobalData, GlobalKind, Module};
use twox_hash::XxHash3_64;

use super::{Image, exports};
use crate::load::parse_text;

/// With the number of the format, which is raised if an older llvet would misread it.
const LAST_LINE_START: &str = "; llvet program, format 1: ";
const LAST_LINE_SIZE: usize = LAST_LINE_START.len() + 16 + 1 + 16 + 1;
const DECLARED_CONSTANT: char = 'c';

/// The program in an executable, not yet parsed.
pub(super) struct Stored {
    libraries: Vec<(u64, String)>,
    text: Vec<u8>,
}

/// Prunes a verified `program` and appends it to `executable`. It is for as long as the loader finds these `libraries`.
///
/// Gives the pruned program.
pub fn store_program(program: &Module, libraries: &[Image], executable: &Path) -> Result<Module, Failure> {
    let mut program = exports::prune(program);
    note_origins(&mut program);
    let describe = |library: &Image| {
        let path = path::absolute(&library.path).unwrap_or_default();
        (library.fingerprint(), path.to_string_lossy().into_owned())
    };
    let libraries: Vec<_> = libraries.iter().map(describe).collect();
    let mut text = format!("; {}\n{}", serde_json::json!(libraries), llvet_ir::print(&program));
    text += &last_line(text.as_bytes());
    let appended = File::options().append(true).open(executable).and_then(|mut file| file.write_all(text.as_bytes()));
    appended.map_err(Failure::cannot("write", executable))?;
    Ok(program)
}

fn last_line(text: &[u8]) -> String {
    format!("{LAST_LINE_START}{:016x} {:016x}\n", text.len(), XxHash3_64::oneshot(text))
}

impl Stored {
    /// Gives nothing if the file has no whole program of this format.
    pub fn read(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let end = file.seek(SeekFrom::End(-(LAST_LINE_SIZE as i64))).ok()?;
        let mut line = String::new();
        file.read_to_string(&mut line).ok()?;
        let size = u64::from_str_radix(line.strip_prefix(LAST_LINE_START)?.get(..16)?, 16).ok()?;
        file.seek(SeekFrom::Start(end.checked_sub(size)?)).ok()?;
        let mut text = vec![0; usize::try_from(size).ok()?];
        file.read_exact(&mut text).ok()?;
        let first_line = text.split(|&byte| byte == b'\n').next()?;
        let libraries = serde_json::from_slice(first_line.strip_prefix(b"; ")?).ok()?;
        (last_line(&text) == line).then_some(Self { libraries, text })
    }

    pub fn was_linked_with(&self, libraries: &[Image]) -> bool {
        libraries.iter().map(Image::fingerprint).eq(self.libraries.iter().map(|&(fingerprint, _)| fingerprint))
    }

    pub fn library_paths(&self) -> Vec<PathBuf> {
        self.libraries.iter().map(|(_, path)| path.into()).collect()
    }

    /// The program, which was verified before it was stored.
    pub fn load(self, executable: &Path, reporter: &mut Reporter) -> Result<Module, Failure> {
        let name = format!("<IR of {}>", executable.display());
        let mut program = parse_text(name.clone(), Author::Compiler, self.text, reporter)?.module;
        restore_origins(&mut program, || reporter.sources.register(&name, Author::Compiler));
        Ok(program)
    }
}

fn note_origins(program: &mut Module) {
    let files = Vec::from_iter(BTreeSet::from_iter(program.globals.iter().map(|(_, data)| data.location.file)));
    for global in program.globals.ids().to_vec() {
        let data = &program[global];
        let mut note = files.partition_point(|&file| file < data.location.file).to_string();
        note.extend(data.as_variable().is_some_and(|it| it.is_declared_constant).then_some(DECLARED_CONSTANT));
        program[global].partition = Some(program.symbols.intern(note));
    }
}

fn restore_origins(program: &mut Module, mut new_file: impl FnMut() -> FileId) {
    let (mut files, most) = (Vec::new(), program.globals.id_count());
    for global in program.globals.ids().to_vec() {
        let Some(note) = program[global].partition.take() else { continue };
        let note = program.symbols.text(note);
        let Some(number) = note.trim_end_matches(DECLARED_CONSTANT).parse().ok().filter(|&it| it < most) else {
            continue;
        };
        if files.len() <= number {
            files.resize_with(number + 1, &mut new_file);
        }
        let data = &mut program.globals[global];
        move_to_file(data, files[number]);
        if let GlobalKind::Variable(variable) = &mut data.kind {
            variable.is_declared_constant = note.ends_with(DECLARED_CONSTANT);
        }
    }
}

fn move_to_file(data: &mut GlobalData, file: FileId) {
    data.location.file = file;
    if let Some(function) = data.as_function_mut() {
        function.insts.values_mut().for_each(|inst| inst.location.file = file);
        function.blocks.values_mut().for_each(|block| block.location.file = file);
    }
}
