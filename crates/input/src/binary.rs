//! Inputs that are not text: bitcode, object files that carry it, and archives of those.

use std::fs;
use std::path::Path;

use llvet_diagnostic::{Author, Diagnostic, Failure, Place, Reporter, Severity, count, module_name};
use llvet_ir::findings::Rule;
use llvet_ir::{Parsed, bitcode};
use llvet_process::{Process, Scratch, tool};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectKind, ObjectSection};

use crate::image::IR_SECTION;
use crate::load::parse_text;
use crate::{read_bytes, repair};

/// Where `llvet cc`, `-fembed-bitcode` and rustc, `-ffat-lto-objects`, and Apple's compilers put bitcode.
const BITCODE_SECTIONS: [&str; 4] = [IR_SECTION, ".llvmbc", ".llvm.lto", "__bitcode"];
/// How the names end of the members of an `.rlib` that hold no code.
const RUST_METADATA: [&str; 2] = [".rmeta", ".rmeta-link"];
const MOST_NAMES_LISTED: usize = 5;

pub(crate) fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

/// The bitcode that a file is, or that it carries as an object file.
pub(crate) fn bitcode_in(bytes: &[u8]) -> Option<&[u8]> {
    if bitcode::is_bitcode(bytes) {
        return Some(bytes);
    }
    // In a linked program, nothing says whether every part of it brought its bitcode along.
    let file = object::File::parse(bytes).ok().filter(|file| file.kind() == ObjectKind::Relocatable)?;
    let sections = BITCODE_SECTIONS.iter().filter_map(|name| file.section_by_name(name)?.data().ok());
    sections.into_iter().find(|data| bitcode::is_bitcode(data))
}

/// Reads each module of a file of bitcode.
pub(crate) fn read_bitcode(name: &str, bytes: &[u8], reporter: &mut Reporter) -> Result<Vec<Parsed>, Failure> {
    let error = match reporter.sources.read_bitcode(name, bytes) {
        Ok(modules) => return Ok(modules),
        Err(error) => error,
    };
    let is_foreign = error.is_foreign();
    let refusal = reporter.sources.diagnostic(&error.into()).at(Place::whole_file(name));
    if !is_foreign {
        return Err(reporter.refuse(&refusal));
    }
    let advice =
        "llvet reads the bitcode of LLVM 10 to 22; put that producer's `llvm-dis` on PATH, or have it write text";
    let Ok(program) = tool::find("llvm-dis", "to read this bitcode") else {
        return Err(reporter.refuse(&refusal.help(advice)));
    };
    // With several modules, it writes a file for each, named by the output and a number from 0.
    let scratch = Scratch::new()?;
    let finished = Process::new(&program).args(["-", "-o"]).arg(scratch.path("text")).input(bytes).run()?;
    let numbered = (0..).map(|index| format!("text.{index}"));
    let is_written = |output: &String| scratch.path(output).is_file();
    let outputs: Vec<String> =
        ["text".to_owned()].into_iter().filter(is_written).chain(numbered.take_while(is_written)).collect();
    if !finished.succeeded() || outputs.is_empty() {
        let said = String::from_utf8_lossy(&finished.stderr);
        let complaint = format!(
            "{} cannot read it either: {}",
            program.display(),
            said.lines().next().unwrap_or("it wrote nothing")
        );
        return Err(reporter.refuse(&refusal.note(complaint).help(advice)));
    }
    let message = format!("read the bitcode through {}; lines are those of its output", program.display());
    reporter.emit(&Diagnostic::new(Severity::Note, Rule::Repaired.name(), message).at(Place::whole_file(name)));
    let parse = |(index, output): (usize, &String)| {
        parse_text(module_name(name, index, outputs.len()), Author::Compiler, scratch.read(output)?, reporter)
    };
    outputs.iter().enumerate().map(parse).collect()
}

/// Whether an input must hold some IR.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Alone,
    /// The program may not need it.
    BesideOthers,
}

/// Reads each module in the members of an archive.
pub(crate) fn read_archive(
    name: &str,
    bytes: &[u8],
    role: Role,
    reporter: &mut Reporter,
) -> Result<Vec<Parsed>, Failure> {
    let damaged = |cause: object::Error| refusal(name, format!("the archive is damaged or cut short: {cause}"));
    let archive = ArchiveFile::parse(bytes).map_err(|cause| reporter.refuse(&damaged(cause)))?;
    let (mut modules, mut left_out) = (Vec::new(), Vec::new());
    for member in archive.members() {
        let member = member.map_err(|cause| reporter.refuse(&damaged(cause)))?;
        let member_name = String::from_utf8_lossy(member.name());
        let outside = member.is_thin().then(|| thin_member(name, &member_name, reporter)).transpose()?;
        let contents = match &outside {
            Some(contents) => contents,
            None => member.data(bytes).map_err(|cause| reporter.refuse(&damaged(cause)))?,
        };
        // Two members may have one name.
        let full_name = reporter.sources.unused_name(&format!("{name}({member_name})"));
        if let Some(bitcode) = bitcode_in(contents) {
            modules.extend(read_bitcode(&full_name, bitcode, reporter)?);
        } else if member_name.ends_with(".ll") || repair::starts_as_ir(&contents[..contents.len().min(4096)]) {
            modules.push(parse_text(full_name, Author::User, contents.to_vec(), reporter)?);
        } else if !RUST_METADATA.iter().any(|ending| member_name.ends_with(ending)) {
            left_out.push(member_name);
        }
    }
    let advice =
        "compile the members with `llvet cc`, clang's `-flto` or `-emit-llvm`, or rustc's `-Clinker-plugin-lto`";
    if role == Role::Alone && modules.is_empty() && !left_out.is_empty() {
        return Err(reporter.refuse(&refusal(name, "no member of the archive holds LLVM IR".to_owned()).help(advice)));
    }
    if !left_out.is_empty() {
        let names = left_out[..left_out.len().min(MOST_NAMES_LISTED)].join(", ");
        let more = if left_out.len() > MOST_NAMES_LISTED { ", ..." } else { "" };
        let message = format!("left out {} with no LLVM IR: {names}{more}", count(left_out.len(), "member"));
        let warning = Diagnostic::new(Severity::Warning, Rule::NotIr.name(), message);
        reporter.emit(&warning.at(Place::whole_file(name)).help(advice));
    }
    Ok(modules)
}

/// A thin archive holds only the paths of its members, relative to itself.
fn thin_member(archive: &str, member: &str, reporter: &mut Reporter) -> Result<Vec<u8>, Failure> {
    let itself = fs::canonicalize(archive).unwrap_or_else(|_| Path::new(".").join(archive));
    let path = itself.with_file_name("").join(member);
    if !path.is_file() {
        return Err(reporter.refuse(&refusal(archive, format!("the thin archive names {member}, which is not a file"))));
    }
    read_bytes(&path, reporter).map(|(_, bytes)| bytes)
}

fn refusal(name: &str, message: String) -> Diagnostic {
    Diagnostic::error(Rule::NotIr.name(), message).at(Place::whole_file(name))
}
