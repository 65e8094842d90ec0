//! Every flag that writes a file, against what could be in its way.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::Command;

use crate::command::{Run, Scratch};

const MODULE: &str = "\
define i32 @main() {\n  ret i32 0\n}
define i8 @src(i8 %x) {\n  ret i8 %x\n}
define i8 @tgt(i8 %x) {\n  ret i8 1\n}
";
const LANGF: &str = "fun main () { ret 0 }\n";
const NOTES: &str = "{ \"precious\": true }\n";
const HANDWRITTEN: &str = "declare void @f()\n";
const FILES: [(&str, &str); 4] = [("in.ll", MODULE), ("in.cfg", LANGF), ("notes", NOTES), ("other.ll", HANDWRITTEN)];

/// What an output does when it names the command's input.
#[derive(Clone, Copy, PartialEq)]
enum OverInput {
    Refuses,
    Rewrites,
}

/// Each command line lacks only the output's name.
const WRITERS: [(&str, OverInput); 12] = [
    ("verify in.ll --report", OverInput::Refuses),
    ("run in.ll --report", OverInput::Refuses),
    ("run in.cfg --save-ir", OverInput::Refuses),
    ("explore in.cfg --save-ir", OverInput::Refuses),
    ("fmt in.ll -o", OverInput::Rewrites),
    ("opt in.ll -o", OverInput::Rewrites),
    ("reduce in.ll --test true -o", OverInput::Rewrites),
    ("graph in.ll -o", OverInput::Refuses),
    ("refine in.ll --solver builtin -o", OverInput::Refuses),
    ("langf in.cfg --emit ll -o", OverInput::Refuses),
    ("gen --size 1 -o", OverInput::Refuses),
    ("gen --size 1 --stats -o", OverInput::Refuses),
];

/// Runs `llvet WRITER OUTPUT` after the shell commands `setup`.
fn run_after(setup: &str, scratch: &Scratch, writer: &str, output: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}\nexec \"$0\" {writer} {output}"), env!("CARGO_BIN_EXE_llvet")]);
    scratch.finish(shell.current_dir(scratch.path("")))
}

fn run(scratch: &Scratch, writer: &str, output: &str) -> Run {
    run_after("", scratch, writer, output)
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

#[track_caller]
fn assert_refused(run: &Run, why: &str, writer: &str) {
    assert!(run.status == 2 && run.stderr.contains(why), "{writer}: {run:?}");
}

#[test]
fn every_output_meets_an_input_a_link_a_missing_folder_and_a_full_disk() {
    for (writer, over_input) in WRITERS {
        let scratch = Scratch::with(&FILES);

        // An earlier output is replaced, here through a link, which stays.
        let usual = run(&scratch, writer, "out").status;
        let written = read(&scratch, "out");
        assert!(usual < 2 && !written.is_empty(), "{writer}");
        fs::hard_link(scratch.path("out"), scratch.path("earlier")).unwrap();
        symlink("out", scratch.path("to-out")).unwrap();
        assert_eq!(run(&scratch, writer, "to-out").status, usual, "{writer}");
        assert!(read(&scratch, "out") == written && scratch.path("to-out").is_symlink(), "{writer}");
        assert_eq!(fs::metadata(scratch.path("out")).unwrap().nlink(), 1, "{writer}");

        assert_eq!(run(&scratch, writer, "/dev/null").status, usual, "{writer}");
        assert!(run(&scratch, writer, "/dev/stdout").stdout.contains(&written), "{writer}");
        run_after("echo first > log; exec >> log", &scratch, writer, "/dev/stdout");
        assert!(read(&scratch, "log").starts_with("first\n") && read(&scratch, "log").contains(&written), "{writer}");

        symlink("notes", scratch.path("to-notes")).unwrap();
        for foreign in ["notes", "to-notes", "other.ll"] {
            assert_refused(&run(&scratch, writer, foreign), "would replace", writer);
        }
        assert_eq!([read(&scratch, "notes"), read(&scratch, "other.ll")], [NOTES, HANDWRITTEN], "{writer}");

        let missing = run(&scratch, writer, "missing/out");
        assert_refused(&missing, "cannot write missing/out", writer);
        assert_eq!(missing.stdout, "", "{writer} started its work");

        // A limit on the size of files stands in for a full disk.
        assert_refused(&run(&scratch, writer, "/dev/full"), "cannot write /dev/full", writer);
        assert_refused(&run_after("ulimit -f 0", &scratch, writer, "out"), "cannot write out", writer);
        assert_eq!(read(&scratch, "out"), written, "{writer}");

        if let Some((input, text)) = FILES.into_iter().find(|(name, _)| writer.contains(name)) {
            symlink(input, scratch.path("to-input")).unwrap();
            for name in [input, "to-input"] {
                fs::write(scratch.path(input), text).unwrap();
                let run = run(&scratch, writer, name);
                match over_input {
                    OverInput::Refuses => assert_refused(&run, "would replace the input", writer),
                    OverInput::Rewrites => assert_eq!(run.status, 0, "{writer}: {run:?}"),
                }
                let expected = if over_input == OverInput::Rewrites { &written } else { text };
                assert_eq!(read(&scratch, input), expected, "{writer}");
            }
        }
        let mut names = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(!names.any(|name| name.to_string_lossy().starts_with(".llvet-")), "{writer} left a draft");
    }
}

#[test]
fn a_disk_that_fills_during_the_write_leaves_the_earlier_output() {
    let scratch = Scratch::with(&[]);
    run_after("echo 'declare void @f()' > in.ll", &scratch, "fmt in.ll -o", "out.ll");
    let earlier = read(&scratch, "out.ll");
    assert_refused(&run_after("ulimit -f 1", &scratch, "gen -o", "out.ll"), "cannot write out.ll", "gen");
    assert_eq!(read(&scratch, "out.ll"), earlier);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2);
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let scratch = Scratch::with(&FILES);
    let run = scratch.run(&["fmt", "in.ll", "-o", "./report.json"]);
    assert_eq!(run.ending(), (2, "usage"));
}

#[test]
fn a_report_may_go_in_the_folder_that_the_command_makes() {
    let scratch = Scratch::with(&FILES);
    assert_eq!(run(&scratch, "explore in.ll --out new/replays --report", "new/replays/1.json").status, 0);
    assert!(read(&scratch, "new/replays/1.json").contains("new/replays/2.json"));
}

#[test]
#[ignore = "needs llc and cc"]
fn native_outputs_replace_only_their_own_kind() {
    for writer in ["langf in.cfg --emit asm -o", "langf in.cfg --emit exe -o"] {
        let scratch = Scratch::with(&FILES);
        fs::copy("/bin/sh", scratch.path("program")).unwrap();
        let statuses = ["out", "out", "notes", "in.cfg", "program"].map(|name| run(&scratch, writer, name).status);
        assert_eq!(statuses, [0, 0, 2, 2, 2]);
    }
}
