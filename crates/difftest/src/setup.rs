//! From the commands and the file that a user names to the compilers and the program of a comparison.

use std::path::Path;

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_ir::Module;
use llvet_process::tool;

use crate::{Compiler, PrintedModule, Stage, Trial, campaign};

/// Clang's own output for an optimised build, with its attributes and metadata, before any of LLVM's passes.
const CLANG_FLAGS: [&str; 6] =
    ["-O2", "-w", "-Xclang", "-disable-llvm-passes", "-gline-tables-only", "-fno-discard-value-names"];

/// The compilers that these commands name, or with none `opt -O2` and `llc -O2`.
pub fn compilers(opt: &[String], llc: &[String], trial: &Trial) -> Result<Vec<Compiler>, Failure> {
    let mut compilers = Vec::new();
    for (stage, commands) in [(Stage::Opt, opt), (Stage::Llc, llc)] {
        let mut commands = commands.iter().map(|command| tool::split_all(&[command])).collect::<Result<Vec<_>, _>>()?;
        if opt.is_empty() && llc.is_empty() {
            let found = tool::find(stage.name(), "as the compiler to test")?;
            let name = found.file_name().map_or(&*found, Path::new);
            commands.push(vec![name.to_string_lossy().into_owned(), "-O2".to_owned()]);
        }
        for words in commands {
            compilers.push(Compiler::new(stage, words, trial.limits)?);
        }
    }
    Ok(compilers)
}

/// The verified program in a file of IR, C or C++, with its own text, and who wrote that text.
pub fn load(path: &Path, cflags: &[String], reporter: &mut Reporter) -> Result<(Module, String, Author), Failure> {
    let input = match llvet_input::clang_driver(path) {
        Some(driver) => {
            let mut flags = CLANG_FLAGS.map(String::from).to_vec();
            flags.extend_from_slice(cflags);
            flags.extend(campaign::csmith_headers().ok().map(|folder| format!("-idirafter{}", folder.display())));
            llvet_input::compile_c(driver, path, &flags, reporter)?
        }
        None => llvet_input::read(path, reporter)?,
    };
    let (name, author) = (input.name.clone(), if input.is_binary() { Author::Compiler } else { input.author });
    let module = llvet_input::load_inputs(vec![input], reporter)?;
    let text = reporter.sources.text(&name).map_or_else(|| llvet_ir::print(&module), str::to_owned);
    Ok((module, text, author))
}

/// Makes `compilers` able to read the text of `program`. A text that the user wrote is left as it is.
pub fn reconcile(program: &mut PrintedModule, author: Author, compilers: &mut Vec<Compiler>) {
    // The newest clang may write what these tools cannot read.
    let oldest = compilers.iter().map(|compiler| compiler.release).min().unwrap_or_default();
    if author == Author::Compiler
        && let Ok(text) = llvet_ir::print_for_optimizer(&program.module, oldest)
    {
        program.text = text;
    }
    let mut words = program.text.split(|c: char| c.is_whitespace() || "(),<>[]{}".contains(c));
    if words.any(|word| word == "ptr") {
        *compilers = compilers.drain(..).map(Compiler::reading_printed_text).collect();
    }
}
