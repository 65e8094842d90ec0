//! The README and the pages under docs/: their commands do what they show, and their links lead somewhere.
//!
//! A `console` block is a transcript. Each `$ ` line is run by `sh`, in a copy of the repository's examples, and must
//! print the lines after it, where `...` stands for any text. A command may fail only if `echo $?` follows it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::command::Scratch;

const SHOW_STATUS: &str = "echo $?";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The contents of a page's fenced blocks in `language`.
fn blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let opening = format!("{language}\n");
    page.split("\n```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(&opening))
}

/// A page without its fenced blocks.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("\n```").step_by(2)
}

fn is_shown_by(output: &str, shown: &str) -> bool {
    let Some((first, rest)) = shown.split_once("...") else { return output == shown };
    // A line of dots may also stand for no line.
    let rest = rest.strip_prefix('\n').unwrap_or(rest);
    let Some(output) = output.strip_prefix(first) else { return false };
    (0..=output.len()).filter_map(|start| output.get(start..)).any(|tail| is_shown_by(tail, rest))
}

/// A shell in a folder that has the examples, with this build of llvet on its PATH.
struct Terminal {
    scratch: Scratch,
    status: i32,
}

impl Terminal {
    fn new() -> Self {
        let scratch = Scratch::with(&[]);
        assert!(
            Command::new("cp").arg("-R").arg(root().join("examples")).arg(scratch.path("")).status().unwrap().success()
        );
        Self { scratch, status: 0 }
    }

    /// Both output streams, as a terminal would show them.
    fn enter(&mut self, command: &str) -> String {
        let build = Path::new(env!("CARGO_BIN_EXE_llvet")).parent().unwrap().to_owned();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([build].into_iter().chain(env::split_paths(&inherited))).unwrap();
        let script = format!("exec 2>&1; (exit {}); {command}", self.status);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(self.scratch.path("")).env("PATH", path).stdin(Stdio::null());
        let output = shell.output().unwrap();
        self.status = output.status.code().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

/// Replays the transcripts of a page that `wanted` picks.
fn replay(page: &str, wanted: impl Fn(&str) -> bool) {
    let (text, mut terminal, mut commands) = (read(page), Terminal::new(), 0);
    for block in blocks(&text, "console").filter(|block| wanted(block)) {
        for step in block.strip_prefix("$ ").unwrap().split("\n$ ") {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            assert!(terminal.status == 0 || command == SHOW_STATUS, "{page}: the command before `{command}` failed");
            let output = terminal.enter(command);
            assert!(is_shown_by(output.trim_end(), shown), "{page}: `{command}` printed\n{output}\nand not\n{shown}");
            commands += 1;
        }
        assert_eq!(terminal.status, 0, "{page}: the last command failed in\n{block}");
    }
    assert!(commands > 0, "{page} has no such commands");
}

#[test]
fn dots_stand_for_any_text_and_nothing_else_does() {
    assert!(is_shown_by("a\nb\nc", "a\n...\nc") && is_shown_by("a\nc", "a\n...\nc") && is_shown_by("to 9", "to ..."));
    assert!(!is_shown_by("a\nb", "a") && !is_shown_by("a\nb\nc", "...\nb") && !is_shown_by("b\na", "a\n..."));
}

#[test]
fn the_first_command_of_the_readme_prints_the_report_that_it_shows() {
    let (readme, mut terminal) = (read("README.md"), Terminal::new());
    let command = blocks(&readme, "sh").next().unwrap().lines().next().unwrap();
    let arguments = command.strip_prefix("cargo run -p llvet -- ").unwrap();
    assert_eq!(terminal.enter(&format!("llvet {arguments}")).trim_end(), blocks(&readme, "text").next().unwrap());
    assert_eq!(terminal.status, 120);
}

#[test]
fn the_readme_counts_the_rules_that_have_examples() {
    let examples = fs::read_dir(root().join("crates/llvet/rules")).unwrap().count();
    assert!(read("README.md").contains(&format!("can check {examples} rules")), "there are {examples}");
}

#[test]
fn the_how_to_pages_work_without_llvm_where_they_name_none_of_its_tools() {
    for page in ["docs/howto-front-end.md", "docs/howto-pass.md", "docs/ci.md"] {
        replay(page, |block| !["opt-", "lli-", "lit-"].iter().any(|tool| block.contains(tool)));
    }
}

#[test]
#[ignore = "needs clang, cc, lit-22, FileCheck, and opt, llc and lli of LLVM 22, and opt-14"]
fn the_how_to_pages_work_from_start_to_end() {
    for page in ["docs/howto-front-end.md", "docs/howto-pass.md", "docs/ci.md", "docs/comparison.md"] {
        replay(page, |_| true);
    }
    assert!(Terminal::new().enter("llvet run examples/use-after-free.c").starts_with("error[use-after-free]"));
}

#[test]
fn every_run_line_of_the_manual_is_in_the_example_suite() {
    let (page, suite) = (read("docs/ci.md"), read("examples/lit/average.ll") + &read("examples/lit/division.ll"));
    let shown: Vec<_> =
        page.split('`').filter(|it| it.starts_with("; RUN:")).map(|it| it.replace("\\|", "|")).collect();
    assert_eq!(shown, suite.lines().filter(|line| line.starts_with("; RUN:")).collect::<Vec<_>>());
}

/// What follows the `#` in a link to this heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().replace(' ', "-").to_lowercase()
}

fn resolves(page: &Path, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_heading =
        |text: String| prose(&text).flat_map(str::lines).any(|line| line.starts_with('#') && anchor(line) == fragment);
    root().join(&target).exists() && (fragment.is_empty() || has_heading(read(&target)))
}

#[test]
fn every_link_resolves_and_the_readme_lists_every_page() {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages = names.map(|name| format!("docs/{}", name.display())).filter(|page| page.ends_with(".md"));
    let (readme, mut faults) = (read("README.md"), Vec::new());
    for page in pages.chain(["README.md".to_owned()]) {
        let text = read(&page);
        let links = prose(&text).flat_map(|prose| prose.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
        let broken = links.filter(|link| !link.contains("://") && !resolves(Path::new(&page), link));
        faults.extend(broken.map(|link| format!("{page} links to {link}")));
        if page != "README.md" && !readme.contains(&format!("]({page})")) {
            faults.push(format!("the README does not link to {page}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
