//! The linker that rustc starts. It writes an executable that runs the program under llvet.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Author, Diagnostic, Failure, Reporter, Severity};
use llvet_input::{Content, Input, RustParts, candidates, image, link_candidates, load_program, read};
use llvet_ir::Module;
use llvet_ir::findings::Rule;

use crate::write_executable;

/// The options that rustc and build scripts give with a value in the next word, apart from `-o` and `-L`.
const OPTIONS_WITH_VALUE: [&str; 5] = ["-T", "-Xlinker", "-u", "-z", "--sysroot"];

/// Does what `cc` would with rustc's `arguments`. The crates under `source_folder` were compiled without passes.
pub fn link(
    arguments: &[OsString],
    source_folder: Option<&Path>,
    llvet: &Path,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let output = arguments.windows(2).find(|pair| pair[0] == "-o").map(|pair| Path::new(&pair[1]));
    let output = output.ok_or_else(|| Failure::usage("the link command names no output"))?;
    if arguments.iter().any(|argument| argument == "-shared") {
        // A `cdylib` is for other programs. Its own tests and the crates that use it take its code from elsewhere.
        return fs::write(output, "").map_err(Failure::cannot("write", output));
    }
    let program = link_program(RustParts::read(arguments, source_folder, reporter)?, reporter)?;
    write_executable(&program, output, llvet, reporter)
}

/// Links the Rust with the IR of the native libraries, and warns of those that have none.
fn link_program(parts: RustParts, reporter: &mut Reporter) -> Result<Module, Failure> {
    let (mut modules, mut shared_libraries) = (parts.modules, Vec::new());
    for NativeInput { name, path, is_whole } in native_inputs(&parts.other_arguments) {
        match path.map(|path| read(&path, reporter)).transpose()?.filter(Input::is_binary) {
            Some(input) if matches!(input.content, Content::Image(_)) => shared_libraries.push(input),
            Some(input) => {
                let mut found = candidates(input, reporter)?;
                found.iter_mut().for_each(|candidate| candidate.is_member &= !is_whole);
                modules.extend(found);
            }
            None => warn_of_native_code(&name, reporter),
        }
    }
    let program = link_candidates(modules, Some("main"), reporter)?;
    if shared_libraries.is_empty() {
        return Ok(program);
    }
    let content = Content::Module(Box::new(program));
    shared_libraries.insert(0, Input { name: "<the Rust program>".to_owned(), author: Author::Compiler, content });
    load_program(shared_libraries, Some("main"), reporter)
}

fn warn_of_native_code(name: &str, reporter: &mut Reporter) {
    let message = format!("{name} has no LLVM IR, so a call into it ends the run as `unsupported`");
    let help =
        "have the build script compile it from source: many have a feature such as `bundled`, `vendored` or `static`";
    reporter.emit(&Diagnostic::new(Severity::Warning, Rule::NotIr.name(), message).help(help));
}

/// A library or an object that is not Rust, and that llvet's model of the system does not stand for.
#[derive(Debug, PartialEq)]
struct NativeInput {
    /// As the command has it.
    name: String,
    /// `None` if it is in no folder that the command names. The system's own folders have no IR.
    path: Option<PathBuf>,
    /// Whether all members of the archive are linked, needed or not.
    is_whole: bool,
}

fn native_inputs(arguments: &[OsString]) -> Vec<NativeInput> {
    let folders = search_folders(arguments);
    let (mut inputs, mut is_static, mut is_whole) = (Vec::new(), false, false);
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let name = word.to_string_lossy().into_owned();
        if let Some(flags) = name.strip_prefix("-Wl,") {
            for flag in flags.split(',') {
                match flag {
                    "-Bstatic" | "-Bdynamic" => is_static = flag == "-Bstatic",
                    "--whole-archive" | "--no-whole-archive" => is_whole = flag == "--whole-archive",
                    _ => {}
                }
            }
        } else if let Some(library) = name.strip_prefix("-l") {
            let files = file_names(library, is_static);
            if !image::is_runtime(Path::new(&files[0])) {
                let mut paths = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
                inputs.push(NativeInput { path: paths.find(|path| path.is_file()), name, is_whole });
            }
        } else if name == "-o" || name == "-L" || OPTIONS_WITH_VALUE.contains(&name.as_str()) {
            words.next();
        } else if !name.starts_with('-') && !image::is_runtime(Path::new(word)) {
            inputs.push(NativeInput { name, path: Some(word.into()), is_whole });
        }
    }
    inputs
}

/// Each `-L` counts for every `-l`, wherever it stands.
fn search_folders(arguments: &[OsString]) -> Vec<&Path> {
    let folder = |index: usize| match arguments[index].to_str()?.strip_prefix("-L")? {
        "" => arguments.get(index + 1).map(Path::new),
        joined => Some(Path::new(joined)),
    };
    (0..arguments.len()).filter_map(folder).collect()
}

/// The files that `-lLIBRARY` may mean, in the order in which they are tried.
fn file_names(library: &str, is_static: bool) -> Vec<String> {
    match library.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None if is_static => vec![format!("lib{library}.a")],
        None => vec![format!("lib{library}.so"), format!("lib{library}.a")],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_found_as_a_linker_finds_them() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        ["liba.a", "liba.so"].into_iter().for_each(|name| fs::write(path(name), "").unwrap());
        let line =
            "-Wl,-Bstatic,--whole-archive -la -Wl,--no-whole-archive -Wl,-Bdynamic -la -lz -lm -lstdc++ -o out x.o -L";
        let arguments: Vec<OsString> = line.split(' ').map(Into::into).chain([folder.path().into()]).collect();
        let input = |name: &str, path, is_whole| NativeInput { name: name.to_owned(), path, is_whole };
        let expected = [
            input("-la", Some(path("liba.a")), true),
            input("-la", Some(path("liba.so")), false),
            input("-lz", None, false),
            input("x.o", Some("x.o".into()), false),
        ];
        assert_eq!(native_inputs(&arguments), expected);
    }
}
