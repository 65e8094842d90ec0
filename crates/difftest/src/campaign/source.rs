//! Where programs come from.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use llvet_diagnostic::Failure;
use llvet_generate::Config;
use llvet_ir::{Module, Release};
use llvet_process::{Scratch, tool};

use crate::compiler::quote;
use crate::{Limits, PrintedModule};

/// A maker of programs.
#[derive(Clone, Debug)]
pub enum Source {
    /// llvet's own generator. The release is that of each compiler, whatever this says.
    Generator(Config),
    /// Csmith, whose C goes through this clang without any of LLVM's passes.
    Csmith(PathBuf),
}

impl Source {
    /// The program of `seed`, or why there is none.
    pub(super) fn module(
        &self,
        seed: u64,
        release: Release,
        limits: Limits,
    ) -> Result<Result<Module, String>, Failure> {
        match self {
            Self::Generator(config) => {
                Ok(Ok(llvet_generate::generate(seed, &Config { release: release.major(), ..config.clone() }).module))
            }
            Self::Csmith(clang) => csmith(seed, clang, limits),
        }
    }
}

/// A command that makes such programs, less its seed.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Generator(Config { size, with, without, .. }) = self else { return out.write_str("csmith") };
        write!(out, "llvet gen --size {size}")?;
        let lists = [("--with", with), ("--without", without)].map(|(flag, features)| (flag, features.to_string()));
        lists
            .iter()
            .filter(|(_, list)| !list.is_empty())
            .try_for_each(|(flag, it)| write!(out, " {flag} {}", quote(it)))
    }
}

fn csmith(seed: u64, clang: &Path, limits: Limits) -> Result<Result<Module, String>, Failure> {
    let csmith = tool::require(&["csmith"], "for --csmith", Some("csmith"))?;
    let include = format!("-I{}", csmith_headers()?.display());
    let (clang, seed) = (clang.to_string_lossy(), seed.to_string());
    let scratch = Scratch::new()?;
    let to_ir = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-w", "program.c", "-o", "program.ll"];
    for words in
        [vec![&*csmith, "--seed", &seed, "--no-argc", "-o", "program.c"], [&[&*clang, &include], &to_ir[..]].concat()]
    {
        let finished = limits.process(&words).inside(scratch.folder()).run()?;
        if !finished.succeeded() {
            return Ok(Err(format!("`{}` {}", words[0], finished.end)));
        }
    }
    let path = scratch.path("program.ll");
    let text = fs::read_to_string(&path).map_err(Failure::cannot("read", &path))?;
    Ok(PrintedModule::parse(text).map(|program| program.module))
}

/// The folder of `csmith.h`, which an installation puts under `include` beside its `bin`.
pub fn csmith_headers() -> Result<PathBuf, Failure> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    let includes = env::split_paths(&search_path).map(|bin| bin.join("../include"));
    let mut folders = includes.flat_map(|include| ["csmith", "csmith-2.3.0", ""].map(|name| include.join(name)));
    folders
        .find(|folder| folder.join("csmith.h").is_file())
        .ok_or_else(|| tool::missing("csmith.h", "for --csmith", Some("libcsmith-dev")))
}
