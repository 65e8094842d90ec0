//! Links natively, and then links the IR of what the system's linker took.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_input::image::{self, CONSTRUCTOR_SECTION, NATIVE_SECTION, WRAP_SECTION};
use llvet_ir::Module;
use llvet_process::Termination;

use super::command_line::{Argument, CommandLine, Kind, Product};
use super::flags::Flag;
use super::section::{self, Keep};
use super::trace::{TRACE_FLAG, Trace};
use super::{Driver, SUCCESS, compile, lost_imports, native_parts, symbols};
use crate::executable::{ENTRY_FLAG, compile_start};

/// Each member that is regained may lack more, but chains are short.
const MOST_LINKS: usize = 8;

/// The linker's options that change what a program does, and that llvet does not follow.
const UNSUPPORTED_OPTIONS: [&str; 2] = ["init", "fini"];
const USE_ATTRIBUTES: &str = "give the function the attribute `constructor` or `destructor`";

pub(super) fn run(
    driver: &Driver,
    line: &CommandLine,
    product: Product,
    reporter: &mut Reporter,
) -> Result<Termination, Failure> {
    let output = line.output.as_deref().unwrap_or(Path::new("a.out"));
    if let Some(option) = UNSUPPORTED_OPTIONS.iter().find(|option| !linker_values(line, option).is_empty()) {
        return Err(refuse_option(&format!("-{option}"), USE_ATTRIBUTES, output, reporter));
    }
    if product == Product::Executable && entry_point(line).is_some_and(|name| name != "_start") {
        return Err(refuse_option("-e", "start the program at `main` or `_start`", output, reporter));
    }
    // Of the entries in `.preinit_array`, the first object's runs first.
    let mut words = own_words(driver, line, product, reporter)?;
    let (mut trace, mut end) = (Trace::default(), SUCCESS);
    let compiles = line.operands().any(|operand| operand.kind != Kind::ForLinker);
    for (index, argument) in line.arguments.iter().enumerate() {
        match argument {
            Argument::Flag(flag) if compiles && flag.is("-MD -MMD -MF* -MT* -MQ* -MP") => {}
            Argument::Flag(flag) => words.extend(flag.for_native_code()),
            Argument::Operand(file) if file.kind == Kind::ForLinker => words.push(file.path.clone().into()),
            Argument::Operand(source) => {
                let object = driver.scratch.path(&format!("{index}.o"));
                let compiled = compile::for_link(driver, line, source, &object, reporter)?;
                end = if compiled == SUCCESS { end } else { compiled };
                if !matches!(source.kind, Kind::Header(_)) {
                    trace.note_source(&object, &source.path);
                    words.push(object.into());
                }
            }
        }
    }
    if end != SUCCESS {
        return Ok(end);
    }
    words.extend(compiles.then(|| "-Qunused-arguments".into()));
    // It comes last, so that no other entry point lets native code run.
    words.extend((product == Product::Executable && line.has("-nostdlib -nostartfiles")).then(|| ENTRY_FLAG.into()));
    words.extend([TRACE_FLAG.into(), "-o".into(), output.into()]);
    let finished = driver.clang("link", words.clone())?.sharing_stderr().run()?;
    let said = trace.read(&finished.stdout);
    io::stdout().write_all(&said).map_err(|error| Failure::system("cannot write the linker's output", &error))?;
    if finished.succeeded() && output.is_file() {
        let complete = || {
            symbols::refuse_changes(&trace, reporter)?;
            if product == Product::SharedLibrary && symbols::defines_init(&trace) {
                return Err(refuse_option(
                    "-init or -fini, which `_init` and `_fini` imply",
                    USE_ATTRIBUTES,
                    output,
                    reporter,
                ));
            }
            if product != Product::Object {
                record_native_names(driver, line, &mut words, &trace, reporter)?;
            }
            if product == Product::Executable {
                let program = store_program(driver, words, output, trace, reporter)?;
                refuse_replacements(&program, line, output, reporter)?;
            } else {
                native_parts::name_for_library(&trace, reporter);
            }
            mend_dependency_file(driver, line)
        };
        complete().inspect_err(|_| _ = fs::remove_file(output))?;
    }
    Ok(finished.end)
}

fn entry_point(line: &CommandLine) -> Option<String> {
    let of_clang = line.flags().filter(|flag| flag.is("-e")).filter_map(|flag| flag.value.as_ref());
    let of_clang = of_clang.map(|name| name.to_string_lossy().into_owned());
    of_clang.chain(linker_values(line, "e")).chain(linker_values(line, "entry")).last()
}

fn refuse_option(option: &str, help: &str, output: &Path, reporter: &mut Reporter) -> Failure {
    let error = Diagnostic::error("unsupported", format!("llvet does not follow the linker's option {option}"));
    reporter.refuse(&error.at(Place::whole_file(output.display())).help(help))
}

/// A use of a name that only `--defsym` defines is unsupported. One that it replaces would run the wrong definition.
fn refuse_replacements(
    program: &Module,
    line: &CommandLine,
    output: &Path,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let is_defined = |name: &str| program.find_global(name).is_some_and(|global| !program[global].is_declaration());
    let replaces =
        |value: &String| value.split_once('=').is_some_and(|(name, to)| name != to && is_defined(name.trim()));
    match linker_values(line, "defsym").into_iter().find(replaces) {
        Some(value) => Err(refuse_option(&format!("--defsym={value}"), "replace it with --wrap", output, reporter)),
        None => Ok(()),
    }
}

/// The objects that start llvet and that list the wrapped names, if the product needs them.
fn own_words(
    driver: &Driver,
    line: &CommandLine,
    product: Product,
    reporter: &mut Reporter,
) -> Result<Vec<OsString>, Failure> {
    let mut words = Vec::new();
    if product == Product::Executable {
        let object = driver.scratch.path("llvet.o");
        let is_fuzzer = line.flags().flat_map(Flag::sanitizers).any(|name| name == "fuzzer");
        let flags = if is_fuzzer { &["-c", "-DLLVET_FUZZER"][..] } else { &["-c"] };
        compile_start(&driver.clang, flags, &object, driver.llvet, reporter)?;
        words.push(object.into());
    }
    let wrapped = linker_values(line, "wrap").into_iter().map(String::into_bytes);
    words.extend(object_listing(driver, WRAP_SECTION, wrapped, reporter)?);
    Ok(words)
}

/// Links again with a list of what has no IR, if anything does. The symbol table does not say, and may be stripped.
fn record_native_names(
    driver: &Driver,
    line: &CommandLine,
    words: &mut Vec<OsString>,
    trace: &Trace,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let assigned = linker_values(line, "defsym");
    let assigned = assigned.iter().filter_map(|value| value.split_once('=')).filter(|(name, to)| name != to);
    let names = native_parts::names(trace).into_iter().chain(assigned.map(|(name, _)| name.trim().into()));
    let entries = native_parts::constructor_entries(trace).into_iter();
    let before = words.len();
    words.extend(object_listing(driver, NATIVE_SECTION, names, reporter)?);
    words.extend(object_listing(driver, CONSTRUCTOR_SECTION, entries, reporter)?);
    if words.len() == before { Ok(()) } else { run_step(driver, "link", words.clone(), reporter) }
}

/// A new object with `names` in a section, unless there are none.
fn object_listing(
    driver: &Driver,
    section: &str,
    names: impl Iterator<Item = Vec<u8>>,
    reporter: &mut Reporter,
) -> Result<Option<OsString>, Failure> {
    let list: Vec<_> = names.flat_map(|name| name.into_iter().chain([0])).collect();
    if list.is_empty() {
        return Ok(None);
    }
    let object = driver.scratch.path(&format!("list{section}.o"));
    let words = ["-c", "-x", "c", "/dev/null", "-o"].map(OsString::from).into_iter().chain([object.clone().into()]);
    run_step(driver, "empty", words.collect(), reporter)?;
    section::add(&object, section, &list, Keep::Always, reporter)?;
    Ok(Some(object.into()))
}

/// A run of clang that is llvet's own, so the build hears of it only if it fails.
fn run_step(driver: &Driver, step: &str, words: Vec<OsString>, reporter: &mut Reporter) -> Result<(), Failure> {
    let finished = driver.clang(step, words)?.run()?;
    if finished.succeeded() {
        return Ok(());
    }
    reporter.quote(&String::from_utf8_lossy(&finished.stderr));
    let message = format!("{} cannot complete the link: it {}", driver.clang.display(), finished.end);
    Err(reporter.refuse(&Diagnostic::error("compile", message)))
}

/// The values of an option of the linker's, which has one dash or two, and its value after `=` or in the next word.
fn linker_values(line: &CommandLine, option: &str) -> Vec<String> {
    let (mut words, mut values) = (line.linker_words().into_iter(), Vec::new());
    while let Some(word) = words.next() {
        match word.strip_prefix('-').and_then(|name| name.trim_start_matches('-').strip_prefix(option)) {
            Some("") => values.extend(words.next()),
            Some(rest) => values.extend(rest.strip_prefix('=').map(String::from)),
            None => {}
        }
    }
    values
}

/// Completes the executable that the `words` of a link have made, names what it has no IR for, and gives its program.
fn store_program(
    driver: &Driver,
    mut words: Vec<OsString>,
    output: &Path,
    mut trace: Trace,
    reporter: &mut Reporter,
) -> Result<Module, Failure> {
    let mut links_left = MOST_LINKS;
    loop {
        let executable = image::open(output, reporter)?;
        let (libraries, _) = image::libraries_of(Some(&executable), Vec::new(), &trace.shared_libraries());
        // A compiler's output may have what `verify` warns of, and a build is no place to say so.
        let (linked, said) = reporter.quietly(|reporter| image::link_executable(&executable, &libraries, reporter));
        let program = linked.inspect_err(|_| said.iter().for_each(|diagnostic| reporter.emit(diagnostic)))?;
        let program = image::store_program(&program, &libraries, output)?;

        let more = lost_imports::words_to_regain(&program, &executable, &libraries, &trace);
        links_left -= 1;
        if more.is_empty() || links_left == 0 || words.ends_with(&more) {
            native_parts::name_for_program(&program, &trace, &executable, &libraries, reporter);
            return Ok(program);
        }
        let mut finished = driver.clang("link", [&words[..], &more].concat())?.run()?;
        if finished.succeeded() {
            words.extend(more);
        } else {
            // What the optimiser removed need not link, and a run may never reach it.
            (finished, links_left) = (driver.clang("link", words.clone())?.run()?, 1);
        }
        trace.read(&finished.stdout);
    }
}

/// Takes the temporary objects out of the linker's list, since a build tool links again whenever one of those is missing.
fn mend_dependency_file(driver: &Driver, line: &CommandLine) -> Result<(), Failure> {
    let Some(path) = linker_values(line, "dependency-file").pop().map(PathBuf::from) else { return Ok(()) };
    let scratch = driver.scratch.folder().as_os_str().as_bytes();
    let text = fs::read(&path).map_err(Failure::cannot("read", &path))?;
    let mut mended = Vec::new();
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let is_temporary = line.trim_ascii_start().starts_with(scratch);
        // The last of a rule's lines must still end it.
        let ends_rule = line.starts_with(b" ") && !line.trim_ascii_end().ends_with(b"\\");
        if !is_temporary {
            mended.extend(line);
        } else if ends_rule {
            mended.push(b'\n');
        }
    }
    fs::write(&path, mended).map_err(Failure::cannot("write", &path))
}
