//! C and C++ as inputs: the flags that make clang give its front end's IR, and running it (docs/sources.md).

use std::ffi::OsStr;
use std::path::Path;

use llvet_diagnostic::{Failure, Reporter};
use llvet_process::Process;
use llvet_semantics::decoded::Language;

use crate::compile::{compiler_for, refuse_source, run_compiler};
use crate::{Compilation, Content, Input};

/// Debug info and the names of values, which make reports readable.
const FOR_REPORTS: [&str; 2] = ["-g", "-fno-discard-value-names"];

/// The checks of UBSan for facts that the IR does not state, each with the smaller groups that it is in. A run makes the
/// others on the IR itself, which costs nothing. These go to the front end alone, so the driver links no runtime.
const CHECKS: [(&str, &[&str]); 12] = [
    ("array-bounds", &["bounds"]),
    ("bool", &[]),
    ("builtin", &[]),
    ("enum", &[]),
    ("float-cast-overflow", &[]),
    ("function", &[]),
    ("nonnull-attribute", &[]),
    ("return", &[]),
    ("returns-nonnull-attribute", &[]),
    ("shift-base", &["shift", "integer"]),
    ("shift-exponent", &["shift", "integer"]),
    ("vla-bound", &[]),
];

/// `clang` or `clang++`, if the file is C or C++.
pub fn clang_driver(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()? {
        "c" | "i" => Some("clang"),
        "cpp" | "cc" | "cxx" | "c++" | "C" | "ii" => Some("clang++"),
        _ => None,
    }
}

/// The flags to put after the user's own, so that clang gives marked IR with all its promises and before any pass.
///
/// Macros such as `__OPTIMIZE__` stay as `user_flags` make them. The caller adds `-emit-llvm`, and hands the result to
/// [`split_coroutines`].
pub fn source_flags(language: Language, user_flags: &[impl AsRef<OsStr>]) -> Vec<String> {
    let mut flags = Vec::from(FOR_REPORTS.map(String::from));
    if !asks_to_optimise(user_flags) {
        // At -O0 clang writes no lifetimes, type tags or ranges.
        flags.extend(["-O1", "-U__OPTIMIZE__", "-D__NO_INLINE__=1"].map(String::from));
    }
    let mark = format!("{}={}", Language::MARK, language.name());
    let mut for_front_end = vec!["-disable-llvm-passes".to_owned(), "-default-function-attr".to_owned(), mark];
    for (check, groups) in CHECKS {
        if !is_turned_off(user_flags, &[&[check, "undefined", "all"], groups].concat()) {
            for_front_end.push(format!("-fsanitize={check}"));
            for_front_end.extend((check != "return").then(|| format!("-fsanitize-recover={check}")));
        }
    }
    flags.extend(for_front_end.into_iter().flat_map(|flag| ["-Xclang".to_owned(), flag]));
    flags
}

/// Whether the last of `flags` that lists one of these `names` of a check is `-fno-sanitize`.
fn is_turned_off(flags: &[impl AsRef<OsStr>], names: &[&str]) -> bool {
    let settings = flags.iter().filter_map(|flag| flag.as_ref().to_str()?.split_once('='));
    let mut settings = settings.filter(|(flag, _)| matches!(*flag, "-fsanitize" | "-fno-sanitize"));
    let last = settings.rfind(|(_, list)| list.split(',').any(|name| names.contains(&name)));
    last.is_some_and(|(flag, _)| flag == "-fno-sanitize")
}

/// Whether the last `-O` among `flags` is above 0.
fn asks_to_optimise(flags: &[impl AsRef<OsStr>]) -> bool {
    let mut levels = flags.iter().filter_map(|flag| flag.as_ref().to_str()?.strip_prefix("-O"));
    levels.rfind(|level| !level.starts_with("bj")).is_some_and(|level| level != "0")
}

/// The IR that `clang` made of `source` with [`source_flags`], with its C++ coroutines turned into ordinary functions.
///
/// Only LLVM's passes give a coroutine a meaning, so a module that has one goes through those of `-O0`. They move no
/// access and drop no operation, so the marks still hold. Text stays text, and bitcode stays bitcode.
pub fn split_coroutines(clang: &Path, source: &Path, ir: Vec<u8>, reporter: &mut Reporter) -> Result<Vec<u8>, Failure> {
    // Bitcode too has the names of its functions as plain bytes.
    if memchr::memmem::find(&ir, b"llvm.coro.").is_none() {
        return Ok(ir);
    }
    let form = if ir.starts_with(b"BC") { "-c" } else { "-S" };
    let flags = ["-O0", "-w", "-fno-discard-value-names", form, "-emit-llvm", "-o", "-", "-x", "ir", "-"];
    let finished = Process::new(clang).args(flags).input(&ir).run()?;
    if finished.succeeded() {
        return Ok(finished.stdout);
    }
    reporter.quote(&String::from_utf8_lossy(&finished.stderr));
    Err(refuse_source(
        source,
        format!("{} cannot split its coroutines: it {}", clang.display(), finished.end),
        reporter,
    ))
}

/// Compiles a file of C or C++ as `how` says.
pub(crate) fn compile_source(
    driver: &str,
    path: &Path,
    how: &Compilation,
    reporter: &mut Reporter,
) -> Result<Input, Failure> {
    let asked = [vec![format!("-O{}", how.level())], how.clang_flags.clone()].concat();
    if asks_to_optimise(&asked) || how.as_in_first_release {
        // This flag only makes clang mark lifetimes at -O0, as it does above.
        let ours = FOR_REPORTS.into_iter().chain(["-Xclang", "-fsanitize-address-use-after-scope"]);
        return compile_c(driver, path, &ours.map(String::from).chain(asked).collect::<Vec<_>>(), reporter);
    }
    let language = if driver == "clang" { Language::C } else { Language::Cpp };
    let clang = compiler_for(path, driver, reporter)?.args(&asked).args(source_flags(language, &asked));
    let program = clang.program().to_owned();
    let ir = run_compiler(clang.args(AS_TEXT), path, reporter)?;
    Ok(Input::generated(path, Content::Bytes(split_coroutines(&program, path, ir, reporter)?)))
}

const AS_TEXT: [&str; 4] = ["-S", "-emit-llvm", "-o", "-"];

/// Compiles one file to IR text with the newest `driver` (`clang` or `clang++`), which gets only these `flags`.
pub fn compile_c(driver: &str, path: &Path, flags: &[String], reporter: &mut Reporter) -> Result<Input, Failure> {
    let clang = compiler_for(path, driver, reporter)?.args(flags).args(AS_TEXT);
    Ok(Input::generated(path, Content::Bytes(run_compiler(clang, path, reporter)?)))
}
