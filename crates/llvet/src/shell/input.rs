//! Input files: reading, disassembling bitcode, parsing with repairs, verifying and linking.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use llvet_ir::findings::{self, Finding, Rule};
use llvet_ir::{FileId, Location, MAX_TEXT_BYTES, Module, Parsed, repair, verify};

use super::diagnostic::{Diagnostic, Place, Severity};
use super::{Failure, Shell, tool};

/// How many warnings about an input are shown by a command whose job is something else.
const WARNINGS_IN_PASSING: usize = 3;

/// The bytes of an input, which may have come from a compiler rather than from a file.
pub struct Input {
    /// What diagnostics call it.
    pub name: String,
    /// IR text in any encoding, or bitcode.
    pub bytes: Vec<u8>,
    /// The module itself, in place of bytes, if llvet built it.
    pub built: Option<Box<Module>>,
}

impl Shell {
    /// Reads, verifies and links the files, of which there is at least one. Errors are shown before it fails.
    pub fn load(&mut self, paths: &[PathBuf]) -> Result<Module, Failure> {
        let inputs = paths.iter().map(|path| self.read(path)).collect::<Result<_, _>>()?;
        self.load_inputs(inputs)
    }

    /// Verifies and links inputs that have been read.
    pub fn load_inputs(&mut self, inputs: Vec<Input>) -> Result<Module, Failure> {
        let mut modules = Vec::new();
        for input in inputs {
            let module = self.parse(input)?.module;
            self.require_valid(&module)?;
            modules.push(module);
        }
        llvet_ir::link(modules).map_err(|error| self.refuse(&self.diagnostic(&error.into())))
    }

    /// Reads a file, or standard input for `-`.
    pub fn read(&mut self, path: &Path) -> Result<Input, Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".to_owned() } else { path.display().to_string() };
        let bytes = if is_stdin { read_limited(io::stdin().lock(), 0) } else { File::open(path).and_then(read_file) };
        let error = match bytes {
            Ok(Some(bytes)) => return Ok(Input { name, bytes, built: None }),
            Ok(None) => Diagnostic::error(Rule::InputLimit.name(), "the text is larger than the limit of 1 GiB"),
            Err(error) => Diagnostic::error(Rule::Unreadable.name(), format!("cannot read {name}: {error}")),
        };
        Err(self.refuse(&error.at(Place::new(name, 0, 0))))
    }

    /// Parses an input without verifying it, and keeps its text in [`Shell::sources`]. Repairs and errors are shown.
    pub fn parse(&mut self, input: Input) -> Result<Parsed, Failure> {
        let Input { name, bytes, built } = input;
        if let Some(module) = built {
            return Ok(Parsed { module: *module, notes: Vec::new() });
        }
        let bytes = if repair::is_bitcode(&bytes) { self.disassemble(&name, &bytes)? } else { bytes };
        let file = FileId(self.files.len() as u32);
        let reading = repair::read(bytes, file);
        self.sources.add(name.clone(), reading.text);
        self.files.push(name);
        for repair in &reading.repairs {
            self.emit(&self.diagnostic(repair));
        }
        reading.result.map_err(|refusal| self.refuse(&self.diagnostic(&refusal)))
    }

    /// The file that was parsed last.
    pub fn newest_file(&self) -> FileId {
        FileId(self.files.len().saturating_sub(1) as u32)
    }

    /// Verifies a module, and shows all its errors or else its first warnings.
    pub fn require_valid(&mut self, module: &Module) -> Result<(), Failure> {
        let (errors, warnings): (Vec<_>, Vec<_>) = verify::verify(module).into_iter().partition(Finding::is_error);
        if !errors.is_empty() {
            self.emit_findings(&errors, usize::MAX);
            return Err(Failure::Invalid);
        }
        self.emit_findings(&warnings, WARNINGS_IN_PASSING);
        Ok(())
    }

    /// Shows up to `limit` findings, and says how many more there are.
    pub fn emit_findings(&mut self, findings: &[Finding], limit: usize) {
        for finding in findings.iter().take(limit) {
            self.emit(&self.diagnostic(finding));
        }
        if let Some(hidden @ 1..) = findings.len().checked_sub(limit) {
            self.say(&format!("note: {hidden} more not shown; `llvet verify` lists them all"));
        }
    }

    /// The place of something in a module that this shell parsed, unless it was built in memory.
    pub fn place(&self, location: Location) -> Option<Place> {
        self.place_or_file(location).filter(|place| place.line != 0)
    }

    fn place_or_file(&self, location: Location) -> Option<Place> {
        Some(Place::new(self.files.get(location.file.0 as usize)?, location.line, location.column))
    }

    /// A finding about a module that this shell parsed, ready to show.
    pub fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let severity = match finding.severity {
            findings::Severity::Error => Severity::Error,
            findings::Severity::Warning => Severity::Warning,
            findings::Severity::Note => Severity::Note,
        };
        let mut diagnostic =
            Diagnostic::new(severity, finding.rule.name(), &finding.message).at(self.place_or_file(finding.location));
        diagnostic = finding.note.iter().fold(diagnostic, Diagnostic::note);
        diagnostic = finding.help.iter().fold(diagnostic, Diagnostic::help);
        let related = finding.related.iter().filter_map(|(location, text)| Some((self.place(*location)?, text)));
        related.fold(diagnostic, |diagnostic, (place, text)| diagnostic.related(place, text))
    }

    fn disassemble(&mut self, name: &str, bitcode: &[u8]) -> Result<Vec<u8>, Failure> {
        let purpose = format!("to read the bitcode in {name}");
        let program = tool::find("llvm-dis", &purpose)?;
        // From a file, the tool reads at its own pace, and no pipe can fill up while it is not being emptied.
        let input = tempfile::tempfile().and_then(|mut file| {
            io::Write::write_all(&mut file, bitcode)?;
            io::Seek::rewind(&mut file).map(|()| file)
        });
        let input = input.map_err(|error| Failure::system("cannot write a temporary file", &error))?;
        let output = Command::new(&program).args(["-", "-o", "-"]).stdin(Stdio::from(input)).output();
        let output = output.map_err(|error| tool::cannot_start(&program, &purpose, &error))?;
        let place = Place::new(name, 0, 0);
        if output.status.success() {
            let message = format!("read the bitcode through {}; lines are those of its output", program.display());
            self.emit(&Diagnostic::new(Severity::Note, Rule::Repaired.name(), message).at(place));
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let message = format!(
            "{} cannot read this bitcode: {}",
            program.display(),
            complaint.lines().next().unwrap_or("it crashed")
        );
        let help = "the file may be damaged, or come from a newer LLVM, whose `llvm-dis` can read it";
        Err(self.refuse(&Diagnostic::error(Rule::NotIr.name(), message).at(place).help(help)))
    }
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
