//! From inputs to one module: disassembling bitcode, parsing with repairs, verifying and linking.

use std::path::Path;

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter, Severity};
use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{Module, Parsed, verify};
use llvet_process::{Process, tool};

use crate::{Content, Input, read, repair};

/// How many warnings about an input are shown by a tool whose job is something else.
const WARNINGS_IN_PASSING: usize = 3;

/// Reads and verifies one file of IR.
pub fn load(path: &Path, reporter: &mut Reporter) -> Result<Module, Failure> {
    load_inputs(vec![read(path, reporter)?], reporter)
}

/// Parses, verifies and links inputs, of which there is at least one.
pub fn load_inputs(inputs: Vec<Input>, reporter: &mut Reporter) -> Result<Module, Failure> {
    let mut modules = Vec::new();
    for input in inputs {
        let module = parse(input, reporter)?.module;
        require_valid(&module, reporter)?;
        modules.push(module);
    }
    llvet_ir::link(modules).map_err(|error| reporter.refuse_ir(error))
}

/// Parses an input without verifying it, and keeps its text for diagnostics to quote. Repairs are emitted.
pub fn parse(input: Input, reporter: &mut Reporter) -> Result<Parsed, Failure> {
    let Input { name, author, content } = input;
    let bytes = match content {
        Content::Module(module) => return Ok(Parsed { module: *module, notes: Vec::new() }),
        Content::Bytes(bitcode) if repair::is_bitcode(&bitcode) => disassemble(&name, &bitcode, reporter)?,
        Content::Bytes(text) => text,
    };
    let reading = repair::read(bytes, reporter.sources.register(&name, author));
    reporter.sources.add(name, reading.text);
    reporter.emit_findings(&reading.repairs);
    let parsed = reading.result.map_err(|refusal| reporter.refuse_ir(*refusal));
    reporter.emit_findings(&reading.further_errors);
    parsed
}

/// Verifies a module, and emits all its errors or else its first warnings.
fn require_valid(module: &Module, reporter: &mut Reporter) -> Result<(), Failure> {
    let (errors, warnings): (Vec<_>, Vec<_>) = verify::verify(module).into_iter().partition(Finding::is_error);
    if !errors.is_empty() {
        reporter.emit_findings(&errors);
        return Err(Failure::Invalid);
    }
    let (shown, hidden) = warnings.split_at(warnings.len().min(WARNINGS_IN_PASSING));
    reporter.emit_findings(shown);
    if !hidden.is_empty() {
        reporter.say(&format!("note: {} more not shown; `llvet verify` lists them all", hidden.len()));
    }
    Ok(())
}

fn disassemble(name: &str, bitcode: &[u8], reporter: &mut Reporter) -> Result<Vec<u8>, Failure> {
    let program = tool::find("llvm-dis", &format!("to read the bitcode in {name}"))?;
    let finished = Process::new(&program).args(["-", "-o", "-"]).input(bitcode).run()?;
    let place = Place::whole_file(name);
    if finished.succeeded() {
        let message = format!("read the bitcode through {}; lines are those of its output", program.display());
        reporter.emit(&Diagnostic::new(Severity::Note, Rule::Repaired.name(), message).at(place));
        return Ok(finished.stdout);
    }
    let said = String::from_utf8_lossy(&finished.stderr);
    let complaint = said.lines().next().unwrap_or("it crashed");
    let message = format!("{} cannot read this bitcode: {complaint}", program.display());
    let help = "the file may be damaged, or come from a newer LLVM, whose `llvm-dis` can read it";
    Err(reporter.refuse(&Diagnostic::error(Rule::NotIr.name(), message).at(place).help(help)))
}
