//! From inputs to one module: parsing with repairs, verifying and linking.

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_ir::findings::Finding;
use llvet_ir::{Candidate, Module, Parsed, verify};

use crate::binary::{self, Role};
use crate::{Content, Input, clang, image, repair};

/// How many warnings about an input are shown by a tool whose job is something else.
const WARNINGS_IN_PASSING: usize = 3;

/// Parses, verifies and links inputs. Of an archive, only the members that the other inputs need are linked.
pub fn load_inputs(inputs: Vec<Input>, reporter: &mut Reporter) -> Result<Module, Failure> {
    load_program(inputs, None, reporter)
}

/// The same, for a program that starts at `entry`. That too may come from an archive.
pub fn load_program(inputs: Vec<Input>, entry: Option<&str>, reporter: &mut Reporter) -> Result<Module, Failure> {
    let role = if inputs.len() == 1 { Role::Alone } else { Role::BesideOthers };
    let (mut images, mut others) = (Vec::new(), Vec::new());
    for input in inputs {
        match input.content {
            Content::Image(image) => images.push(*image),
            _ => others.push(input),
        }
    }
    if !images.is_empty() {
        return image::load_beside(images, others, entry, reporter);
    }
    let mut all = Vec::new();
    for input in others {
        all.extend(candidates_in_role(input, role, reporter)?);
    }
    link_candidates(all, entry, reporter)
}

/// Parses each module of one input among others.
pub fn candidates(input: Input, reporter: &mut Reporter) -> Result<Vec<Candidate>, Failure> {
    candidates_in_role(input, Role::BesideOthers, reporter)
}

fn candidates_in_role(input: Input, role: Role, reporter: &mut Reporter) -> Result<Vec<Candidate>, Failure> {
    let is_member = matches!(&input.content, Content::Bytes(bytes) if binary::is_archive(bytes));
    let modules = parse_in_role(input, role, reporter)?;
    Ok(modules.into_iter().map(|it| Candidate { module: it.module, is_member }).collect())
}

/// Verifies and links the modules that a program needs if it starts at `entry`.
pub fn link_candidates(all: Vec<Candidate>, entry: Option<&str>, reporter: &mut Reporter) -> Result<Module, Failure> {
    let mut program = link(llvet_ir::needed_modules(all, entry), reporter)?;
    clang::finish_functions(&mut program);
    Ok(program)
}

fn link(modules: Vec<Module>, reporter: &mut Reporter) -> Result<Module, Failure> {
    modules.iter().try_for_each(|module| require_valid(module, reporter))?;
    llvet_ir::link(modules).map_err(|error| reporter.refuse_ir(error))
}

/// Parses an input without verifying it, unless it has several modules, which must be valid to be linked.
pub fn parse(input: Input, reporter: &mut Reporter) -> Result<Parsed, Failure> {
    match <[Parsed; 1]>::try_from(parse_each(input, reporter)?) {
        Ok([only]) => Ok(only),
        Err(all) => {
            let module = link(all.into_iter().map(|it| it.module).collect(), reporter)?;
            Ok(Parsed { module, notes: Vec::new() })
        }
    }
}

/// Parses each module of an input without verifying it, and keeps its text for diagnostics to quote.
pub fn parse_each(input: Input, reporter: &mut Reporter) -> Result<Vec<Parsed>, Failure> {
    parse_in_role(input, Role::Alone, reporter)
}

fn parse_in_role(input: Input, role: Role, reporter: &mut Reporter) -> Result<Vec<Parsed>, Failure> {
    let Input { name, author, content } = input;
    match content {
        Content::Module(module) => Ok(vec![Parsed { module: *module, notes: Vec::new() }]),
        Content::Image(image) => Ok(vec![Parsed {
            module: image::load_beside(vec![*image], Vec::new(), None, reporter)?,
            notes: Vec::new(),
        }]),
        Content::Bytes(bytes) if binary::is_archive(&bytes) => binary::read_archive(&name, &bytes, role, reporter),
        Content::Bytes(bytes) => match binary::bitcode_in(&bytes) {
            Some(bitcode) => binary::read_bitcode(&name, bitcode, reporter),
            None => Ok(vec![parse_text(name, author, bytes, reporter)?]),
        },
    }
}

/// Repairs are emitted.
pub(crate) fn parse_text(
    name: String,
    author: Author,
    bytes: Vec<u8>,
    reporter: &mut Reporter,
) -> Result<Parsed, Failure> {
    let reading = repair::read(bytes, reporter.sources.register(&name, author));
    reporter.sources.add(name, reading.text);
    reporter.emit_findings(&reading.repairs);
    let parsed = reading.result.map_err(|refusal| reporter.refuse_ir(*refusal));
    reporter.emit_findings(&reading.further_errors);
    parsed
}

/// Verifies a module, and emits all its errors or else its first warnings.
pub(crate) fn require_valid(module: &Module, reporter: &mut Reporter) -> Result<(), Failure> {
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
