//! The programs that Cargo starts in place of rustc, rustdoc, the linker and the C compilers.
//!
//! They are shell scripts, because a user of the library has no `llvet` command that Cargo could start. Each is a few
//! quoted settings and then a fixed text.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use llvet_diagnostic::Failure;
use llvet_input::{RUSTC_VARIABLES, RustFlags};

/// Sends the reports of tests to the folder in which `cargo llvet test` looks for faults.
const REPORTS: &[u8] = b"export LLVET_REPORTS=\"${LLVET_TEST_REPORTS-${LLVET_REPORTS-}}\"\n";

/// What the scripts depend on.
pub(super) struct Tools<'a> {
    /// The `llvet` command, if there is one. Without it only Rust is built, and nothing is linked.
    pub llvet: Option<&'a Path>,
    pub flags: RustFlags<'a>,
    /// Where the scripts go.
    pub folder: &'a Path,
    /// Where Cargo builds the program's crates, as opposed to those that run natively.
    pub program_folder: &'a Path,
}

impl Tools<'_> {
    /// The name and the text of each script.
    pub fn scripts(&self) -> Vec<(&'static str, Vec<u8>)> {
        let llvet = quote(self.llvet.unwrap_or(Path::new("")));
        let settings = [b"#!/bin/sh\nllvet=", &llvet[..], b"\ntools=", &quote(self.folder), b"\n"].concat();
        let script = |parts: &[&[u8]]| [&settings[..], &parts.concat()].concat();
        let mut scripts = vec![
            ("rustc", script(&[&self.compile(), include_bytes!("scripts/rustc.sh")])),
            ("locate", script(&[b"printf %s \"$1\"\n"])),
        ];
        if self.llvet.is_none() {
            return scripts;
        }

        let program_folder = [b"program_folder=", &quote(self.program_folder)[..], b"\n"].concat();
        let compiler = |settings: &[u8]| script(&[&program_folder, settings, include_bytes!("scripts/cc.sh")]);
        let sources: &[u8] = if self.flags.is_before_passes() { br#"--sources "$program_folder""# } else { b"" };
        scripts.extend([
            ("rustdoc", script(&[REPORTS, &self.compile(), include_bytes!("scripts/rustdoc.sh")])),
            ("doctest", script(&[include_bytes!("scripts/doctest.sh")])),
            ("cc", compiler(b"driver=cc native=${LLVET_NATIVE_CC:-cc}\n")),
            ("c++", compiler(b"driver=c++ native=${LLVET_NATIVE_CXX:-c++}\n")),
            ("linker", script(&[&program_folder, br#"exec "$llvet" cargo-linker "#, sources, b" -- \"$@\"\n"])),
            ("run", script(&[b"exec \"$llvet\" launch \"$1\" -- \"$@\"\n"])),
            ("test", script(&[REPORTS, &program_folder, include_bytes!("scripts/test.sh")])),
        ]);
        scripts
    }

    /// The shell function `compile`, which replaces the script by its arguments and then llvet's flags.
    fn compile(&self) -> Vec<u8> {
        let mut words = self.flags.words();
        if self.llvet.is_none() {
            words.extend(RustFlags::WITHOUT_LINKER.map(String::from));
        }
        let words: Vec<_> = words.iter().map(quote).collect();
        let variables = RUSTC_VARIABLES.iter().filter(|_| self.flags.is_before_passes());
        let exports: String = variables.map(|(name, value)| format!("export {name}={value}; ")).collect();
        [format!("compile() {{ {exports}exec \"$@\" ").as_bytes(), &words.join(&b' '), b"; }\n"].concat()
    }

    /// Writes the scripts that are missing or differ. Another build may be running them, so each appears whole.
    pub fn install(&self) -> Result<(), Failure> {
        fs::create_dir_all(self.folder).map_err(Failure::cannot("make", self.folder))?;
        for (name, text) in self.scripts() {
            let path = self.folder.join(name);
            if !fs::read(&path).is_ok_and(|old| old == text) {
                self.write_script(&path, &text).map_err(Failure::cannot("write", &path))?;
            }
        }
        Ok(())
    }

    fn write_script(&self, path: &Path, text: &[u8]) -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755));
        let mut draft = builder.tempfile_in(self.folder)?;
        draft.write_all(text)?;
        Ok(draft.into_temp_path().persist(path)?)
    }
}

fn quote(word: impl AsRef<OsStr>) -> Vec<u8> {
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    quoter.quote(word.as_ref().as_encoded_bytes()).expect("only a zero byte is ever refused").into_owned()
}
