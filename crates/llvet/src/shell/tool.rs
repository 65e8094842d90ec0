//! Outside tools: finding the newest one on PATH, and commands given in a flag. No shell is ever run.

use std::cmp::Reverse;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::Failure;
use super::diagnostic::Diagnostic;

/// The newest of `tool` and `tool-N` on PATH. `purpose` completes "... is needed", as in "to read bitcode".
pub fn find(tool: &str, purpose: &str) -> Result<PathBuf, Failure> {
    newest(tool, &env::var_os("PATH").unwrap_or_default()).ok_or_else(|| missing(tool, purpose))
}

/// The failure for a tool that could not be started.
pub fn cannot_start(program: &Path, purpose: &str, error: &io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::NotFound => missing(&program.to_string_lossy(), purpose),
        _ => Failure::system(&format!("cannot start {}", program.display()), error),
    }
}

/// Splits a flag's value into words as a POSIX shell would, without expanding anything.
pub fn split_words(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| format!("`{text}` has an unclosed quote or ends in a backslash"))
}

/// The LLVM major release that `program --version` reports.
pub fn release(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let (_, version) = text.split_once("version ")?;
    version.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The failure for a tool that is not installed.
pub fn missing(tool: &str, purpose: &str) -> Failure {
    let message = format!("`{tool}` is needed {purpose}, but it is not on PATH");
    Failure::MissingTool(Box::new(Diagnostic::error("missing-tool", message).help(how_to_install(tool))))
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
    let mut bare = None;
    let mut numbered = Vec::new();
    for entry in env::split_paths(search_path).filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_suffix(env::consts::EXE_SUFFIX)?.strip_prefix(tool));
        let Some(suffix) = suffix.filter(|_| is_executable(&entry.path())) else { continue };
        if suffix.is_empty() {
            bare.get_or_insert(entry.path());
        } else if let Some(Ok(release)) = suffix.strip_prefix('-').map(str::parse::<u32>) {
            numbered.push((release, entry.path()));
        }
    }
    // The first on PATH wins a tie, and a bare tool is started for its version only if it has a rival.
    match (bare, numbered.into_iter().min_by_key(|&(release, _)| Reverse(release))) {
        (Some(bare), Some((best, _))) if release(&bare).is_some_and(|release| release >= best) => Some(bare),
        (bare, best) => best.map(|(_, path)| path).or(bare),
    }
}

fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| {
        #[cfg(unix)]
        let permitted = std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 != 0;
        #[cfg(not(unix))]
        let permitted = true;
        metadata.is_file() && permitted
    })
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
