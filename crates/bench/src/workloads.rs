//! Builds the workloads: for each, one module at -O0, one at -O2, and the executable of the second.
//!
//! The sources of zlib, bzip2, Lua and SQLite come from the packages that `programs/sources.toml` pins.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::measure::output;

pub const KERNELS: [&str; 6] = ["bits", "calls", "hash", "matmul", "sieve", "vm"];
pub const PROGRAMS: [&str; 7] = ["zlib", "bzip2", "lua", "sqlite", "cxx", "rust_std", "rust_threads"];

const ROUNDS: u32 = 200;
const COMMON_FLAGS: &str = "-w -ffp-contract=off -fno-stack-protector -U_FORTIFY_SOURCE";
/// `lli` interprets few intrinsics.
const KERNEL_FLAGS: &str = "-fno-vectorize -fno-slp-vectorize -fno-builtin";

/// Somebody else's C code.
struct Library {
    package: &'static str,
    folder: &'static str,
    /// Without `.c`; all that the folder has if there are none.
    files: &'static str,
    flags: &'static str,
}

fn library(program: &str) -> Option<Library> {
    let (package, folder, files, flags) = match program {
        "zlib" => ("libz-sys", "src/zlib", "adler32 compress crc32 deflate inffast inflate inftrees trees zutil", ""),
        "bzip2" => {
            let files = "blocksort bzlib compress decompress crctable randtable huffman";
            ("bzip2-sys", "bzip2-1.0.8", files, "-DBZ_NO_STDIO")
        }
        // The macros keep the clock and addresses out of hashing and sorting.
        "lua" => ("lua-src", "lua-5.4.9", "", "-DLUA_USE_POSIX -Dluai_makeseed(L)=0 -Dl_randomizePivot()=0"),
        "sqlite" => {
            let flags = "-DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_TEMP_STORE=3";
            ("libsqlite3-sys", "sqlite3", "sqlite3", flags)
        }
        _ => return None,
    };
    Some(Library { package, folder, files, flags })
}

pub struct Built {
    pub executable: PathBuf,
}

impl Built {
    pub fn module(&self, level: &str) -> PathBuf {
        let name = self.executable.file_name().unwrap_or_default().display();
        self.executable.with_file_name(format!("{name}-{level}.ll"))
    }
}

/// The folder that workloads are built in.
pub struct Workshop(PathBuf);

fn source_of(name: &str) -> Result<PathBuf> {
    let folder = if KERNELS.contains(&name) { "kernels" } else { "programs" };
    let stem = Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads").join(folder).join(name);
    let mut sources = ["c", "cpp", "rs"].into_iter().map(|extension| stem.with_extension(extension));
    sources.find(|source| source.exists()).with_context(|| format!("there is no workload {name}"))
}

impl Workshop {
    pub fn new(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("short"))?;
        Ok(Self(folder.canonicalize()?))
    }

    /// Builds a workload unless that has been done. A kernel's rounds are divided by `shortening`.
    pub fn build(&self, name: &str, shortening: u32) -> Result<Built> {
        let built = Built { executable: self.0.join(if shortening == 1 { "" } else { "short" }).join(name) };
        let (source, modified) = (source_of(name)?, |path: &Path| fs::metadata(path).and_then(|it| it.modified()).ok());
        if modified(&built.executable) >= modified(&source) {
            return Ok(built);
        }
        eprintln!("building {name}");
        let scratch = tempfile::tempdir()?;
        if source.extension().is_some_and(|extension| extension == "rs") {
            build_rust(&source, &built, scratch.path())?;
        } else {
            let kernel_flags = format!("{KERNEL_FLAGS} -DSCALE={}", ROUNDS / shortening);
            let flags = if KERNELS.contains(&name) { &kernel_flags } else { "" };
            build_c(&sources_of(&source, library(name), flags, scratch.path())?, &built, scratch.path())?;
        }
        Ok(built)
    }
}

fn build_rust(source: &Path, built: &Built, scratch: &Path) -> Result<()> {
    for level in ["0", "2"] {
        // `rustc` merges `std` into the module only when it links too.
        let flags = ["--edition=2021", "-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir=out.ll,link=out"];
        output(Command::new("rustc").current_dir(scratch).args(flags).arg(format!("-Copt-level={level}")).arg(source))?;
        fs::copy(scratch.join("out.ll"), built.module(&format!("O{level}")))?;
    }
    fs::copy(scratch.join("out"), &built.executable)?;
    Ok(())
}

/// The folder of a library's sources, which Cargo downloads.
fn fetch(library: &Library, manifest: &Path, scratch: &Path) -> Result<PathBuf> {
    fs::copy(manifest, scratch.join("Cargo.toml"))?;
    fs::write(scratch.join("unused.rs"), "")?;
    let metadata = output(Command::new("cargo").current_dir(scratch).args(["metadata", "-q", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest =
        packages.find(|package| package["name"] == library.package).and_then(|it| it["manifest_path"].as_str());
    Ok(Path::new(manifest.with_context(|| format!("Cargo did not fetch {}", library.package))?)
        .with_file_name(library.folder))
}

/// What a C or C++ workload is compiled from.
struct Sources {
    files: Vec<PathBuf>,
    flags: Vec<String>,
    is_cxx: bool,
}

fn sources_of(source: &Path, library: Option<Library>, flags: &str, scratch: &Path) -> Result<Sources> {
    let (mut files, mut includes) = (vec![source.to_owned()], vec![scratch.to_owned()]);
    if let Ok(script) = fs::read(source.with_extension("script")) {
        let characters: String = script.iter().chain(&[0]).map(|byte| format!("'\\x{byte:x}',")).collect();
        fs::write(scratch.join("script.inc"), characters)?;
    }
    if let Some(library) = &library {
        let folder = fetch(library, &source.with_file_name("sources.toml"), scratch)?;
        let is_wanted = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "c")
                && (library.files.is_empty() || library.files.split(' ').any(|it| path.ends_with(format!("{it}.c"))))
        };
        files.extend(fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).filter(is_wanted));
        files[1..].sort();
        includes.push(folder);
    }
    let flags =
        [COMMON_FLAGS, flags, library.map_or("", |library| library.flags)].into_iter().flat_map(str::split_whitespace);
    let flags =
        flags.map(str::to_owned).chain(includes.iter().map(|folder| format!("-I{}", folder.display()))).collect();
    Ok(Sources { files, flags, is_cxx: source.extension().is_some_and(|extension| extension == "cpp") })
}

impl Sources {
    fn clang(&self) -> &'static str {
        if self.is_cxx { "clang++-22" } else { "clang-22" }
    }

    /// Compiles and links them without optimising, with debug info that Valgrind 3.19 can read.
    fn link(&self, compiler: &mut Command, executable: &Path) -> Result<()> {
        output(compiler.arg("-gdwarf-4").args(&self.flags).args(&self.files).args(["-lm", "-o"]).arg(executable))
            .map(drop)
    }
}

/// The builds of one program from its source, none optimised.
pub struct DebugBuilds {
    pub native: PathBuf,
    /// With ASan and UBSan, which stable Rust lacks.
    pub sanitized: Option<PathBuf>,
    /// The command that runs it under llvet, but for the program's arguments.
    pub checked: Command,
}

/// Builds a program in `folder` as its own tests would be built.
pub fn debug_builds(name: &str, llvet: &Path, folder: &Path) -> Result<DebugBuilds> {
    let (source, [native, sanitized, checked]) =
        (source_of(name)?, ["native", "sanitized", "checked"].map(|it| folder.join(it)));
    if source.extension().is_some_and(|extension| extension == "rs") {
        output(Command::new("rustc").args(["--edition=2021", "-g", "-o"]).arg(&native).arg(&source))?;
        let mut checked = Command::new(llvet);
        checked.arg("run").arg(source).arg("--");
        return Ok(DebugBuilds { native, sanitized: None, checked });
    }
    let sources = sources_of(&source, library(name), "", folder)?;
    sources.link(&mut Command::new(sources.clang()), &native)?;
    sources.link(Command::new(sources.clang()).arg("-fsanitize=address,undefined"), &sanitized)?;
    sources.link(Command::new(llvet).arg(if sources.is_cxx { "c++" } else { "cc" }), &checked)?;
    let mut checked = Command::new(checked);
    if name == "zlib" {
        // `slide_hash` branches on entries that were never written, as its own comment says.
        checked.env("LLVET_FLAGS", "--skip branch-condition");
    }
    Ok(DebugBuilds { native, sanitized: Some(sanitized), checked })
}

fn build_c(sources: &Sources, built: &Built, scratch: &Path) -> Result<()> {
    let compiler = sources.clang();
    for (level, options) in [("O0", "-O0 -Xclang -disable-O0-optnone"), ("O2", "-O2")] {
        let mut link = Command::new("llvm-link-22");
        for (index, source) in sources.files.iter().enumerate() {
            let (mut compile, part) = (Command::new(compiler), scratch.join(format!("{index}.bc")));
            compile.args(options.split(' ')).args(&sources.flags).args(["-c", "-emit-llvm", "-o"]).arg(&part);
            output(compile.arg(source))?;
            link.arg(part);
        }
        output(link.args(["-S", "-o"]).arg(built.module(level)))?;
    }
    // Code generation alone, so that the executable runs the very IR that llvet does.
    let flags = ["-w", "-O2", "-Xclang", "-disable-llvm-passes", "-lm", "-o"];
    output(Command::new(compiler).arg(built.module("O2")).args(flags).arg(&built.executable)).map(drop)
}
