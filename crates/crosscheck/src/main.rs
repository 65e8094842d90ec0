//! The long form of the cross-checks, over a range of seeds or over modules in files.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use llvet_crosscheck::csmith::{self, Verdict};
use llvet_crosscheck::library::{self, Subject};
use llvet_crosscheck::{Checker, Difference, Settings, Specimen, Summary};
use llvet_semantics::Rule;

/// Compares llvet's engines and several shapes of one program, or its library with glibc. Exits with 1 if they differ.
#[derive(Parser)]
struct Arguments {
    /// Modules to check, as IR text; each must exit when it is run
    #[arg(required_unless_present = "seeds", conflicts_with = "seeds")]
    files: Vec<PathBuf>,
    /// Check generated programs, from A up to but without B; a seed makes three programs and eight mutants
    #[arg(long, value_name = "A..B", value_parser = seed_range)]
    seeds: Option<Range<u64>>,
    /// Make only each seed's program of rare operations
    #[arg(long, requires = "seeds", conflicts_with_all = ["library", "opt"])]
    operations: bool,
    /// Compare the library with glibc on these subjects, or on all; each seed is one case
    #[arg(long, value_name = "SUBJECT", num_args = 0.., requires = "seeds", conflicts_with_all = ["jobs", "opt", "out"])]
    library: Option<Vec<String>>,
    /// Compare this `llvet` command with UBSan on Csmith's programs; each seed is one program
    #[arg(long, value_name = "LLVET", requires = "seeds", conflicts_with_all = ["jobs", "opt", "library"])]
    csmith: Option<PathBuf>,
    /// How many threads work
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,
    /// Also make shapes with single passes of this LLVM `opt`
    #[arg(long, value_name = "COMMAND")]
    opt: Option<String>,
    /// Where to write the modules that show a difference
    #[arg(long, value_name = "FOLDER", default_value = "target/crosscheck")]
    out: PathBuf,
    /// Compare the engines on only so many steps of a file; shapes still run to their end
    #[arg(long, value_name = "N", conflicts_with = "seeds")]
    max_steps: Option<u64>,
    /// A rule that the files are known to break
    #[arg(long, value_name = "RULE", value_parser = rule, conflicts_with = "seeds")]
    skip: Vec<Rule>,
    /// Decides the shapes and the run seeds of the files
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "seeds")]
    seed: u64,
    /// The arguments of each file's program
    #[arg(last = true, conflicts_with = "seeds")]
    arguments: Vec<String>,
}

fn seed_range(text: &str) -> Result<Range<u64>> {
    let (start, end) = text.split_once("..").context("expected a range, such as 0..2000")?;
    Some(start.parse()?..end.parse()?).filter(|range| !range.is_empty()).context("the range is empty")
}

fn rule(name: &str) -> Result<Rule> {
    Rule::ALL.iter().copied().find(|rule| rule.name() == name).context("there is no such rule")
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let status = match (&arguments.library, &arguments.csmith, &arguments.seeds) {
        (Some(subjects), _, Some(cases)) => check_library(subjects, cases),
        (_, Some(llvet), Some(seeds)) => check_csmith(llvet, seeds, &arguments.out),
        _ => check(&arguments),
    };
    match status {
        Ok(status) => status,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn check_library(named: &[String], cases: &Range<u64>) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for name in if named.is_empty() { Subject::names()? } else { named.to_vec() } {
        let tally =
            Subject::build(&name).and_then(|subject| library::compare(&subject, cases.clone())).context(name)?;
        println!("{tally}");
        if !tally.mismatches.is_empty() {
            status = ExitCode::from(1);
        } else if !tally.is_telling() && status == ExitCode::SUCCESS {
            status = ExitCode::from(2);
        }
    }
    Ok(status)
}

fn check_csmith(llvet: &Path, seeds: &Range<u64>, out: &Path) -> Result<ExitCode> {
    let mut verdicts = Vec::new();
    for seed in seeds.clone() {
        let verdict = csmith::compare(llvet, seed, out).with_context(|| format!("seed {seed}"))?;
        println!("seed {seed}: {verdict}");
        verdicts.push(verdict);
    }
    let count = |wanted| verdicts.iter().filter(|&verdict| *verdict == wanted).count();
    let [agree, confirmed, too_long] = [Verdict::Agree, Verdict::Confirmed, Verdict::TooLong].map(count);
    let differ = verdicts.len() - agree - confirmed - too_long;
    println!(
        "{agree} print the same, {confirmed} have a fault that both find, {too_long} run too long, {differ} differ"
    );
    if differ > 0 {
        println!("the programs that differ are in {}", out.display());
        return Ok(ExitCode::from(1));
    }
    Ok(if agree + confirmed == 0 { ExitCode::from(2) } else { ExitCode::SUCCESS })
}

fn check(arguments: &Arguments) -> Result<ExitCode> {
    let tasks = arguments.seeds.clone().unwrap_or(0..arguments.files.len() as u64);
    let (next, unchecked) = (AtomicU64::new(tasks.start), AtomicU64::new(0));
    let work = || {
        let mut summary = Summary::default();
        for task in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|it| tasks.contains(it))
        {
            let mut checker = Checker::new(arguments.seed);
            checker.llvm_opt = arguments.opt.clone();
            // What cannot be checked must not cost a long run the rest of its findings.
            if let Err(error) = check_one(&mut checker, arguments, task) {
                eprintln!("error: {error:#}");
                unchecked.fetch_add(1, Ordering::Relaxed);
            }
            summary.absorb(checker.summary);
        }
        summary
    };

    let mut summary = Summary::default();
    thread::scope(|scope| -> Result<()> {
        let spawn = |_| thread::Builder::new().stack_size(llvet_ir::STACK_SIZE).spawn_scoped(scope, work);
        for worker in (0..arguments.jobs).map(spawn).collect::<Result<Vec<_>, _>>()? {
            summary.absorb(worker.join().map_err(|_| anyhow!("a worker panicked"))?);
        }
        Ok(())
    })?;

    println!("{summary}");
    save(&summary.disagreements, &arguments.out)?;
    save(&summary.changed_by_llvm, &arguments.out.join("changed-by-llvm"))?;
    Ok(match unchecked.into_inner() {
        _ if !summary.disagreements.is_empty() => ExitCode::from(1),
        0 => ExitCode::SUCCESS,
        _ => ExitCode::from(2),
    })
}

/// A task is a seed, or the index of a file.
fn check_one(checker: &mut Checker, arguments: &Arguments, task: u64) -> Result<()> {
    if arguments.seeds.is_some() {
        let check = if arguments.operations { Checker::check_operations } else { Checker::check_seed };
        return check(checker, task).with_context(|| format!("seed {task}"));
    }
    let path = &arguments.files[task as usize];
    let read = || llvet_crosscheck::read(&fs::read_to_string(path)?);
    let module = read().with_context(|| path.display().to_string())?;
    let settings = Settings {
        max_steps: arguments.max_steps,
        skipped: arguments.skip.clone(),
        arguments: arguments.arguments.clone(),
        ..Settings::default()
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    checker.check_program(Specimen { name: &name, module: &module, settings: &settings })
}

fn save(differences: &[Difference], folder: &Path) -> Result<()> {
    for Difference { name, account, module, original } in differences {
        let write = |suffix: &str, text: &str| {
            let path = folder.join(format!("{name}{suffix}"));
            let written = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text));
            written.with_context(|| format!("cannot write {}", path.display()))
        };
        write(".ll", &format!("; {}\n{module}", account.replace('\n', "\n; ")))?;
        original.iter().try_for_each(|text| write(".original.ll", text))?;
    }
    if !differences.is_empty() {
        println!("the modules are in {}", folder.display());
    }
    Ok(())
}
