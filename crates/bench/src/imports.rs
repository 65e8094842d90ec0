//! The share of a folder's programs whose imports from the C and C++ libraries llvet has.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use object::read::elf::ElfFile64;
use object::{Endianness, elf};

/// glibc's libraries, most of which are now part of libc, and libstdc++.
const LIBRARIES: [&str; 7] =
    ["libc.so", "libm.so", "libstdc++.so", "libpthread.so", "libdl.so", "librt.so", "libutil.so"];

/// What the start-up files and the unwinding tables import. No IR calls these, since llvet does their work itself.
const NOT_CALLED_BY_IR: [&str; 3] = ["__libc_start_main", "__cxa_finalize", "__gxx_personality_v0"];

/// What llvet has but never carries out: a call that asks for anything fails or is `unsupported`. These count as missing.
const NEVER_SUCCEED: [&str; 8] =
    ["feenableexcept", "tcflow", "tcgetpgrp", "tcgetsid", "tcsendbreak", "tcsetpgrp", "ttyname", "ttyname_r"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Import {
    name: String,
    is_function: bool,
}

/// A program's name, and some of what it imports.
type Program = (String, BTreeSet<Import>);

/// What a 64-bit ELF file takes from `LIBRARIES`. A variable that it has copied counts too.
fn imports_of(bytes: &[u8]) -> object::Result<BTreeSet<Import>> {
    let file = ElfFile64::<Endianness>::parse(bytes)?;
    let (endian, symbols) = (file.endian(), file.elf_dynamic_symbol_table());
    let mut imports = BTreeSet::new();
    let Some(versions) = file.elf_section_table().versions(endian, bytes)? else { return Ok(imports) };
    for (index, symbol) in symbols.enumerate() {
        let library = versions.version(versions.version_index(endian, index).index())?.and_then(|it| it.file());
        let is_ours = library.is_some_and(|file| LIBRARIES.iter().any(|name| file.starts_with(name.as_bytes())));
        let name = String::from_utf8_lossy(symbols.symbol_name(endian, symbol)?).into_owned();
        if is_ours && !NOT_CALLED_BY_IR.contains(&name.as_str()) {
            let is_function = symbol.st_type() != elf::STT_OBJECT && symbol.st_type() != elf::STT_TLS;
            imports.insert(Import { name, is_function });
        }
    }
    Ok(imports)
}

/// The programs that import anything from `LIBRARIES`. A file with several names counts once.
fn programs_in(folder: &Path) -> Result<Vec<Program>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    let (mut seen, mut programs) = (HashSet::new(), Vec::new());
    for path in paths {
        if fs::metadata(&path).is_ok_and(|file| file.is_file() && seen.insert((file.dev(), file.ino()))) {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            // Scripts are no ELF files.
            let imports = imports_of(&bytes).unwrap_or_default();
            if !imports.is_empty() {
                programs.push((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), imports));
            }
        }
    }
    Ok(programs)
}

/// Asks llvet which of the names it lacks, by a module that refers to all of them.
fn missing_names(llvet: &Path, programs: &[Program]) -> Result<HashSet<String>> {
    let all = programs.iter().flat_map(|(_, imports)| imports).map(|it| (&it.name, it.is_function));
    let mut text = "target triple = \"x86_64-unknown-linux-gnu\"\n".to_owned();
    for (index, (name, is_function)) in all.collect::<BTreeMap<_, _>>().into_iter().enumerate() {
        let declaration = if is_function {
            format!("declare void @\"{name}\"()")
        } else {
            format!("@\"{name}\" = external global i8")
        };
        text += &format!("{declaration}\n@use.{index} = global ptr @\"{name}\"\n");
    }
    let folder = tempfile::tempdir()?;
    let (module, report) = (folder.path().join("imports.ll"), folder.path().join("report.json"));
    fs::write(&module, text)?;
    let mut command = Command::new(llvet);
    command.args(["verify", "--missing"]).arg(module).arg("--report").arg(&report).stdout(Stdio::null()).status()?;
    let report: serde_json::Value = serde_json::from_slice(&fs::read(report)?)?;
    let missing = report["missing"].as_array().context("llvet could not load the module")?;
    Ok(missing.iter().filter_map(|import| Some(import["name"].as_str()?.to_owned())).collect())
}

/// Prints the share, and then the missing names by how many programs each blocks.
pub fn print(llvet: &Path, folder: &Path) -> Result<()> {
    let mut programs = programs_in(folder)?;
    anyhow::ensure!(!programs.is_empty(), "{} has no dynamically linked program", folder.display());
    let missing = missing_names(llvet, &programs)?;
    for (_, imports) in &mut programs {
        imports.retain(|import| missing.contains(&import.name) || NEVER_SUCCEED.contains(&import.name.as_str()));
    }
    let served = programs.iter().filter(|(_, lacking)| lacking.is_empty()).count();
    crate::heading(&["folder", "programs", "lack nothing", "share"]);
    let share = 100.0 * served as f64 / programs.len() as f64;
    println!("| {} | {} | {served} | {share:.1}% |", folder.display(), programs.len());

    let mut blocked = BTreeMap::<&str, Vec<&Program>>::new();
    for program in &programs {
        program.1.iter().for_each(|import| blocked.entry(&import.name).or_default().push(program));
    }
    let mut ranking = Vec::from_iter(blocked);
    ranking.sort_by_key(|(_, programs)| std::cmp::Reverse(programs.len()));
    crate::heading(&["missing name", "programs", "that lack at most three names", "such as"]);
    for (name, programs) in ranking {
        let near = programs.iter().filter(|(_, lacking)| lacking.len() <= 3).count();
        let nearest = programs.iter().min_by_key(|(_, lacking)| lacking.len()).map_or("", |(name, _)| name);
        println!("| {name} | {} | {near} | {nearest} |", programs.len());
    }
    Ok(())
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
mod tests {
    #[test]
    fn a_rust_program_imports_from_libc_and_its_unwinder_does_not_count() {
        let imports = super::imports_of(&std::fs::read(std::env::current_exe().unwrap()).unwrap()).unwrap();
        let kind_of = |name| imports.iter().find(|import| import.name == name).map(|import| import.is_function);
        assert_eq!(kind_of("malloc"), Some(true));
        assert_eq!([kind_of("__libc_start_main"), kind_of("_Unwind_Resume")], [None, None]);
    }
}
