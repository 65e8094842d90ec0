//! Makes tests of the files in the repository's tests/cases, whose README gives their format, and of the rules' examples.

#[allow(dead_code, reason = "the other test target uses the rest")]
#[path = "../it/command.rs"]
mod command;
mod header;
mod judge;
mod rules;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

use crate::header::Header;

const ENGINES: [&str; 3] = ["fast", "compiled", "reference"];

fn main() -> ExitCode {
    let topics = entries(&in_crate("../../tests/cases")).into_iter().filter(|path| path.is_dir());
    let cases = topics.flat_map(|topic| entries(&topic)).filter(|path| !path.ends_with(judge::INPUTS));
    let mut trials: Vec<_> = cases.flat_map(|case| trials_of(&case)).collect();
    trials.extend(rules::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).expect("a case has a plain name")
}

/// One test for each command of a case, and for each engine where the command takes one.
fn trials_of(case: &Path) -> Vec<Trial> {
    let name = format!("{}/{}", file_name(case.parent().unwrap()), file_name(case));
    let header = match Header::of(case) {
        Ok(header) => header,
        Err(why) => return vec![Trial::test(name, move || Err(why.into()))],
    };
    let commands = match header {
        Header::Script { needs } => {
            let case = case.to_owned();
            return vec![trial(name, needs, move || judge::script(&case))];
        }
        Header::Commands(commands) => commands,
    };
    let mut trials = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        let name = if commands.len() == 1 { name.clone() } else { format!("{name}::{}", index + 1) };
        let variants = match command.takes_engine() {
            true => ENGINES.map(|engine| (format!("{name}::{engine}"), command.on_engine(engine))).to_vec(),
            false => vec![(name, command.clone())],
        };
        for (name, command) in variants {
            let case = case.to_owned();
            trials.push(trial(name, command.expected.needs.clone(), move || judge::command(&case, &command)));
        }
    }
    trials
}

fn trial(name: String, needs: Option<String>, test: impl FnOnce() -> Result<(), Failed> + Send + 'static) -> Trial {
    match needs {
        Some(tools) => Trial::test(name, test).with_kind(format!("needs {tools}")).with_ignored_flag(true),
        None => Trial::test(name, test),
    }
}
