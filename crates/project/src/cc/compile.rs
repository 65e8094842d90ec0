//! Compiles each source twice, at the same time: to a native object as the build asked, and to its front end's IR.

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use llvet_input::image::IR_SECTION;
use llvet_input::{Language, source_flags, split_coroutines};
use llvet_process::{Finished, Process, Termination};

use super::command_line::{CommandLine, Kind, Operand};
use super::flags::Flag;
use super::section::{self, Keep};
use super::{Driver, SUCCESS, joined, symbols};

/// The native compilation has given the warnings. DWARF 5 has the checksums by which a report may quote a source.
const IR_FLAGS: [&str; 3] = ["-w", "-Qunused-arguments", "-gdwarf-5"];
/// A precompiled header fits only the flags that it was made with, so it gets a twin for IR, with this after its name.
const TWIN_SUFFIX: &str = ".llvet";

/// Serves `-c`.
pub(super) fn to_objects(driver: &Driver, line: &CommandLine, reporter: &mut Reporter) -> Result<Termination, Failure> {
    let output_of = |source: &Operand| match (&line.output, source.kind) {
        (Some(output), _) => output.clone(),
        (None, Kind::Header(_)) => joined(&source.path, ".pch").into(),
        (None, _) => joined(source.path.file_stem().unwrap_or_default(), ".o").into(),
    };
    let jobs: Vec<_> = line.operands().map(|source| (source, output_of(source))).collect();
    compile(driver, line, line.words(), &jobs, reporter)
}

/// Compiles one source of a command that also links.
pub(super) fn for_link(
    driver: &Driver,
    line: &CommandLine,
    source: &Operand,
    object: &Path,
    reporter: &mut Reporter,
) -> Result<Termination, Failure> {
    let mut words: Vec<_> = line.flags().flat_map(Flag::for_native_code).collect();
    if line.has("-MD -MMD") {
        // clang would name these after the temporary object.
        let named_after_source = || joined(source.path.file_stem().unwrap_or_default(), ".o").into();
        let target = line.output.clone().unwrap_or_else(named_after_source);
        if !line.has("-MF*") {
            words.extend(["-MF".into(), target.with_extension("d").into()]);
        }
        if !line.has("-MT* -MQ*") {
            words.extend(["-MQ".into(), target.into()]);
        }
    }
    words.extend(["-Qunused-arguments".into(), "-c".into(), "-o".into(), object.into()]);
    words.extend(source.words());
    compile(driver, line, words, &[(source, object.to_owned())], reporter)
}

/// Runs clang with the `native` words, which make the output of each of `jobs`, and gives each output its IR.
fn compile(
    driver: &Driver,
    line: &CommandLine,
    native: Vec<OsString>,
    jobs: &[(&Operand, PathBuf)],
    reporter: &mut Reporter,
) -> Result<Termination, Failure> {
    let is_pipe = |source: &Operand| fs::metadata(&source.path).is_ok_and(|file| file.file_type().is_fifo());
    if let Some((pipe, _)) = jobs.iter().find(|(source, _)| is_pipe(source) && !source.is_stdin()) {
        return Err(Failure::usage(format!(
            "{} is a pipe, and llvet reads a source twice; use `-`",
            pipe.path.display()
        )));
    }
    let mut stdin = Vec::new();
    if jobs.iter().any(|(source, _)| source.is_stdin()) {
        io::stdin().read_to_end(&mut stdin).map_err(|error| Failure::system("cannot read standard input", &error))?;
    }
    let native = driver.clang("native", native)?.input(&stdin).sharing_streams();
    let (native, compiled) = thread::scope(|scope| {
        let native = scope.spawn(|| native.run());
        let to_ir = |(source, output): &(&Operand, PathBuf)| {
            ir_process(driver, line, source, output)?.map(|process| process.input(&stdin).run()).transpose()
        };
        let compiled: Vec<_> = jobs.iter().map(to_ir).collect();
        (native.join().expect("waiting for a child does not panic"), compiled)
    });
    let end = native.as_ref().map_or(Termination::Stopped, |native| native.end);
    let mut result = native.map(drop);
    for ((source, output), ir) in jobs.iter().zip(compiled).filter(|((_, output), _)| output.is_file()) {
        // Of several sources, clang compiles those that it can. What else lies there is an old object.
        let has_compiled = || matches!(&ir, Ok(Some(ir)) if ir.succeeded()) && !section::is_in(output, IR_SECTION);
        if end != SUCCESS && !(jobs.len() > 1 && line.output.is_none() && has_compiled()) {
            continue;
        }
        let attached = ir.and_then(|ir| ir.map_or(Ok(()), |ir| attach(driver, source, output, ir, reporter)));
        // An object without its IR would pass for up to date.
        result = result.and(attached.inspect_err(|_| _ = fs::remove_file(output)));
    }
    result.map(|()| end)
}

fn ir_process<'a>(
    driver: &Driver,
    line: &CommandLine,
    source: &Operand,
    output: &Path,
) -> Result<Option<Process<'a>>, Failure> {
    let (language, goal): (_, Vec<OsString>) = match source.kind {
        // Such as /dev/null, with which a build tries a flag.
        _ if output == Path::new("-") || output.exists() && !output.is_file() => return Ok(None),
        Kind::Source(language) => (language, ["-emit-llvm", "-c", "-o", "-"].map(OsString::from).into()),
        Kind::Header(language) => (language, vec!["-o".into(), joined(output, TWIN_SUFFIX)]),
        Kind::ForeignSource | Kind::ForLinker => return Ok(None),
    };
    driver.clang("ir", [ir_flags(line, language), goal, source.words()].concat()).map(Some)
}

fn ir_flags(line: &CommandLine, language: Language) -> Vec<OsString> {
    let mut words = use_twins(line.flags().flat_map(Flag::for_ir).collect());
    words.extend(source_flags(language, &words).into_iter().map(OsString::from));
    words.extend(IR_FLAGS.map(OsString::from));
    words
}

/// Replaces each precompiled header with its twin, or else with its source.
fn use_twins(words: Vec<OsString>) -> Vec<OsString> {
    let (mut result, mut words) = (Vec::new(), words.into_iter().peekable());
    let mut awaits_header = false;
    while let Some(word) = words.next() {
        // Given `-include`, clang's driver looks for a precompiled header beside the file, but its front end does not.
        let is_precompiled =
            |header: &OsString| [".pch", ".gch"].iter().any(|it| Path::new(&joined(header, it)).exists());
        if word == "-include"
            && let Some(header) = words.next_if(is_precompiled)
        {
            result.extend(["-Xclang".into(), word, "-Xclang".into(), header]);
        } else if awaits_header && word != "-Xclang" {
            awaits_header = false;
            result.push(joined(word, TWIN_SUFFIX));
        } else {
            awaits_header |= word == "-include-pch";
            result.push(word);
        }
    }
    result
}

fn attach(
    driver: &Driver,
    source: &Operand,
    object: &Path,
    ir: Finished,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    if !ir.succeeded() {
        reporter.quote(&String::from_utf8_lossy(&ir.stderr));
        let message = format!("{} compiles this to native code, but not to IR: it {}", driver.clang.display(), ir.end);
        return Err(
            reporter.refuse(&Diagnostic::error("compile", message).at(Place::whole_file(source.path.display())))
        );
    }
    if let Kind::Header(_) = source.kind {
        return Ok(());
    }
    let bitcode = split_coroutines(&driver.clang, &source.path, ir.stdout, reporter)?;
    symbols::record(object, reporter)?;
    section::add(object, IR_SECTION, &bitcode, Keep::Always, reporter)
}
