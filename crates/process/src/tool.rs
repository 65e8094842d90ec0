//! Outside tools: finding the newest one on PATH, and commands given in a flag.

use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use llvet_diagnostic::{Diagnostic, Failure};

use crate::{Process, Scratch};

/// The highest N that is looked for in a name like `opt-N`.
const HIGHEST_RELEASE: u32 = 99;

/// The newest of `tool` and `tool-N` on PATH. `purpose` completes "... is needed", as in "to read bitcode".
pub fn find(tool: &str, purpose: &str) -> Result<PathBuf, Failure> {
    newest(tool, &env::var_os("PATH").unwrap_or_default()).ok_or_else(|| missing(tool, purpose, None))
}

/// The first of `names` that can be run, or a failure about the first. `package` is the Debian package that has it.
pub fn require(names: &[&str], purpose: &str, package: Option<&str>) -> Result<String, Failure> {
    // A path that names a file is left for the attempt to start it, whose error is the more telling.
    let exists = |name: &str| if name.contains('/') { Path::new(name).is_file() } else { which::which(name).is_ok() };
    match names.iter().find(|name| exists(name)) {
        Some(&name) => Ok(name.to_owned()),
        None => Err(missing(names.first().unwrap_or(&""), purpose, package)),
    }
}

/// The file that starting `name` runs.
pub fn locate(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

/// Splits a flag's value into words as a POSIX shell would, without expanding anything.
pub fn split_words(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| format!("`{text}` has an unclosed quote or ends in a backslash"))
}

/// The words of all the values of a flag that may be repeated.
pub fn split_all(texts: &[impl AsRef<str>]) -> Result<Vec<String>, Failure> {
    let split: Result<Vec<_>, _> = texts.iter().map(|text| split_words(text.as_ref())).collect();
    Ok(split.map_err(Failure::usage)?.concat())
}

/// The first word like `22.1.8` that `program --version` prints.
pub fn version(program: &Path) -> Option<String> {
    let answer = ask_version(program)?;
    let mut words = answer.split(|c: char| c.is_whitespace() || "()".contains(c));
    words.find(|word| word.starts_with(char::is_numeric) && word.contains('.')).map(String::from)
}

/// The LLVM major release that `program --version` reports.
fn release(program: &Path) -> Option<u32> {
    let answer = ask_version(program)?;
    let (_, version) = answer.split_once("version ")?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn ask_version(program: &Path) -> Option<String> {
    let mut process = Process::new(path::absolute(program).ok()?).arg("--version");
    // Csmith leaves a file wherever it is started. The others stay here, since rustup picks a toolchain by the folder.
    let elsewhere = program.file_stem().filter(|&name| name == "csmith").and_then(|_| Scratch::new().ok());
    if let Some(scratch) = &elsewhere {
        process = process.inside(scratch.folder());
    }
    let finished = process.run().ok().filter(|finished| finished.succeeded())?;
    String::from_utf8(finished.stdout).ok()
}

/// The failure for a tool that is not installed. `package` is the Debian package that has it, if the name does not tell.
pub fn missing(tool: &str, purpose: &str, package: Option<&str>) -> Failure {
    let message = format!("`{tool}` is needed {purpose}, but it is not on PATH");
    let help = match package {
        Some(package) => format!("install it with `apt install {package}`"),
        None => how_to_install(tool),
    };
    Failure::MissingTool(Box::new(Diagnostic::error("missing-tool", message).help(help)))
}

/// The failure for a tool that did not start. One whose interpreter or loader is not found counts as missing.
pub(crate) fn cannot_start(program: &Path, error: io::Error) -> Failure {
    if error.kind() != io::ErrorKind::NotFound {
        return Failure::cannot("start", program)(error);
    }
    let message = format!("cannot start `{}`: it, or the interpreter that it names, is not there", program.display());
    let help = how_to_install(&program.file_name().unwrap_or_default().to_string_lossy());
    Failure::MissingTool(Box::new(Diagnostic::error("missing-tool", message).help(help)))
}

/// Advice for someone who lacks `tool`.
pub fn how_to_install(tool: &str) -> String {
    let (name, suffix) = match tool.rsplit_once('-') {
        Some((name, release)) if release.parse::<u32>().is_ok() => (name, &tool[name.len()..]),
        _ => (tool, ""),
    };
    match name {
        "clang" | "clang++" => format!("install it with `apt install clang{suffix}` or `brew install llvm`"),
        "opt" | "llc" | "lli" => format!("install it with `apt install llvm{suffix}` or `brew install llvm`"),
        _ if name.starts_with("llvm-") => format!("install it with `apt install llvm{suffix}` or `brew install llvm`"),
        "rustc" | "cargo" => "install it with `rustup toolchain install stable`".to_owned(),
        "cc" => "install it with `apt install gcc libc6-dev`".to_owned(),
        "z3" => "install it with `apt install z3` or `brew install z3`".to_owned(),
        _ => "install it, or give its full path".to_owned(),
    }
}

fn newest(tool: &str, search_path: &OsStr) -> Option<PathBuf> {
    let look_up = |name: &str| which::which_in(name, Some(search_path), ".").ok();
    let mut releases = (1..=HIGHEST_RELEASE).rev();
    let numbered = releases.find_map(|release| Some((release, look_up(&format!("{tool}-{release}"))?)));
    // A bare tool wins a tie, and is started for its version only if it has a rival.
    match (look_up(tool), numbered) {
        (Some(bare), Some((best, _))) if release(&bare).is_some_and(|release| release >= best) => Some(bare),
        (bare, numbered) => numbered.map(|(_, path)| path).or(bare),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_but_not_expanded() {
        let words = split_words(r#"opt -passes='a, b' "$HOME" c\ d ;"#).unwrap();
        assert_eq!(words, ["opt", "-passes=a, b", "$HOME", "c d", ";"]);
        assert!(split_words("opt 'a").is_err());
    }

    #[cfg(unix)]
    #[test]
    fn the_newest_release_wins_whether_or_not_its_name_has_a_number() {
        use std::fs;
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let install = |name: &str, release: u32, mode: u32| {
            let path = folder.path().join(name);
            fs::write(&path, format!("#!/bin/sh\necho 'Debian LLVM version {release}.1.0'\n")).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        };
        let chosen = || newest("opt", folder.path().as_os_str()).map(|path| path.file_name().unwrap().to_owned());
        install("opt-viewer", 99, 0o755);
        install("opt-98", 98, 0o644);
        assert_eq!(chosen(), None);
        install("opt", 14, 0o755);
        assert_eq!(chosen().unwrap(), "opt");
        install("opt-9", 9, 0o755);
        install("opt-19", 19, 0o755);
        assert_eq!(chosen().unwrap(), "opt-19");
        install("opt", 22, 0o755);
        assert_eq!(chosen().unwrap(), "opt");
    }
}
