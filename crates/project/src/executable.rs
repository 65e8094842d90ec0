//! The native part of an executable, which only starts llvet.

use std::fs;
use std::path::Path;

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_input::image;
use llvet_ir::Module;
use llvet_process::{Process, tool};

const START: &str = include_str!("start.c");
const START_FLAGS: [&str; 5] = ["-O1", "-fPIC", "-ffreestanding", "-fno-stack-protector", "-w"];

/// Makes the linker enter the executable at the code that starts llvet.
pub(crate) const ENTRY_FLAG: &str = "-Wl,-e,__llvet_entry";

/// Writes an executable that runs a verified `program` under the command at the absolute path `llvet`.
pub fn write_executable(program: &Module, output: &Path, llvet: &Path, reporter: &mut Reporter) -> Result<(), Failure> {
    let compiler = tool::require(&["cc"], "to link an executable", None)?;
    compile_start(Path::new(&compiler), &["-nostdlib", "-static", ENTRY_FLAG], output, llvet, reporter)?;
    image::store_program(program, &[], output).map(drop).inspect_err(|_| _ = fs::remove_file(output))
}

/// Compiles the code that starts `llvet`. `flags` say whether `output` is an object or an executable.
pub(crate) fn compile_start(
    compiler: &Path,
    flags: &[&str],
    output: &Path,
    llvet: &Path,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    // As numbers, no byte of the path can be taken for C.
    let bytes: String = llvet.as_os_str().as_encoded_bytes().iter().map(|&byte| format!("{},", byte as i8)).collect();
    let source = format!("#define LLVET_PATH {bytes} 0\n{START}");
    let process = Process::new(compiler).args(START_FLAGS).args(flags).args(["-x", "c", "-", "-o"]).arg(output);
    let finished = process.input(source.as_bytes()).run()?;
    if finished.succeeded() {
        return Ok(());
    }
    reporter.quote(&String::from_utf8_lossy(&finished.stderr));
    let message = format!("{} cannot build the code that starts llvet: it {}", compiler.display(), finished.end);
    Err(reporter.refuse(&Diagnostic::error("compile", message).at(Place::whole_file(output.display()))))
}
