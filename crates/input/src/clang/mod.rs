//! C and C++ as inputs: the flags that make clang give its front end's IR, and running it (docs/sources.md).

mod blocks;
mod borrowed;
mod unchosen;
mod unevaluated;

use std::ffi::OsStr;
use std::path::Path;

use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::{EntitySet, FileId, Module};
use llvet_process::Process;
use llvet_semantics::decoded::Language;

use self::borrowed::Group;
use crate::compile::{compiler_for, refuse_source, run_compiler};
use crate::{Compilation, Content, Input};

/// Debug info and the names of values, which make reports readable.
const FOR_REPORTS: [&str; 2] = ["-g", "-fno-discard-value-names"];

/// The checks of UBSan for facts that the IR does not state, each with the smaller groups that it is in. A run makes the
/// others on the IR itself, with the help of a few that are [`borrowed`]. These go to the front end alone, so the driver links no runtime.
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
    let is_on = |(check, groups): &(&str, &[&str])| {
        last_setting(user_flags, &[&[*check], *groups].concat()) != Some("-fno-sanitize")
    };
    let mut checks: Vec<_> = CHECKS.into_iter().filter(is_on).map(|(check, _)| check).collect();
    let groups: Vec<_> = borrowed::GROUPS.iter().filter(|group| can_borrow(group, user_flags)).collect();
    if !groups.is_empty() {
        let names: Vec<_> = groups.iter().map(|group| group.name).collect();
        for_front_end.extend(["-default-function-attr".to_owned(), format!("{}={}", borrowed::MARK, names.join(","))]);
        checks.extend(groups.iter().flat_map(|group| group.checks));
    }
    for check in checks {
        for_front_end.push(format!("-fsanitize={check}"));
        for_front_end.extend((check != "return").then(|| format!("-fsanitize-recover={check}")));
    }
    flags.extend(for_front_end.into_iter().flat_map(|flag| ["-Xclang".to_owned(), flag]));
    flags
}

/// Which of `-fsanitize` and `-fno-sanitize` is the last of `flags` to list one of these `names`, or a group of all checks.
fn last_setting<'a>(flags: &'a [impl AsRef<OsStr>], names: &[&str]) -> Option<&'a str> {
    let settings = flags.iter().filter_map(|flag| flag.as_ref().to_str()?.split_once('='));
    let mut settings = settings.filter(|(flag, _)| matches!(*flag, "-fsanitize" | "-fno-sanitize"));
    let is_meant = |name: &str| names.contains(&name) || ["undefined", "undefined-trap", "all"].contains(&name);
    settings.rfind(|(_, list)| list.split(',').any(is_meant)).map(|(flag, _)| flag)
}

fn can_borrow(group: &Group, flags: &[impl AsRef<OsStr>]) -> bool {
    // The minimal runtime has other handlers, and a file of flags may hold anything.
    let excluding = [group.excluding_flags, &["-fsanitize-minimal-runtime", "--config", "@"]].concat();
    let excludes = |flag: &OsStr| excluding.iter().any(|start| flag.as_encoded_bytes().starts_with(start.as_bytes()));
    last_setting(flags, &[&group.checks, group.related].concat()).is_none()
        && !flags.iter().any(|flag| excludes(flag.as_ref()))
}

/// Makes the functions that clang compiled with [`source_flags`] ready to run. Doing so again changes nothing.
pub(crate) fn finish_functions(module: &mut Module) {
    let is_from_clang = |attributes| {
        let mark = module.string_attribute(attributes, Language::MARK);
        mark.is_some_and(|mark| [Language::C, Language::Cpp].iter().any(|it| it.name().as_bytes() == &module[mark]))
    };
    let functions = module.functions().filter(|(_, it)| !it.is_declaration() && is_from_clang(it.attributes.function));
    let mut unused_records = EntitySet::new();
    for global in functions.map(|(global, _)| global).collect::<Vec<_>>() {
        module.edit_function(global, |module, function| {
            borrowed::take_out(module, function, &mut unused_records);
            unchosen::silence_checks(module, function);
            unevaluated::drop_operands(module, function);
        });
    }
    if !unused_records.is_empty() {
        borrowed::remove_records(module, unused_records);
    }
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
    let ir = split_coroutines(&program, path, ir, reporter)?;
    Ok(Input::generated(path, Content::Bytes(finish_text(ir))))
}

/// The text that runs, which is what reports quote and `--save-ir` keeps. One with errors is left for loading to refuse.
fn finish_text(ir: Vec<u8>) -> Vec<u8> {
    let parsed = str::from_utf8(&ir).ok().and_then(|text| llvet_ir::parse(text, FileId::default()).ok());
    let Some(mut module) = parsed else { return ir };
    finish_functions(&mut module);
    llvet_ir::print(&module).into_bytes()
}

const AS_TEXT: [&str; 4] = ["-S", "-emit-llvm", "-o", "-"];

/// Compiles one file to IR text with the newest `driver` (`clang` or `clang++`), which gets only these `flags`.
pub fn compile_c(driver: &str, path: &Path, flags: &[String], reporter: &mut Reporter) -> Result<Input, Failure> {
    let clang = compiler_for(path, driver, reporter)?.args(flags).args(AS_TEXT);
    Ok(Input::generated(path, Content::Bytes(run_compiler(clang, path, reporter)?)))
}
