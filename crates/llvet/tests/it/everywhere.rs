//! What holds for every command: reports, standard streams, output files, colour and outside tools.

use std::fs::{self, File};

use serde_json::json;

use crate::command::Scratch;

const VALID: &str = "@g = global i8 0 ; comment\n";
const INVALID: &str = "\n@g = common global i8 1\n";

#[test]
fn a_report_is_written_whatever_the_outcome() {
    let scratch = Scratch::with(&[("good.ll", VALID), ("bad.ll", INVALID)]);
    assert_eq!(scratch.run(&["fmt", "good.ll"]).report, json!({ "format": 1, "outcome": "ok", "status": 0 }));
    let report = scratch.run(&["fmt", "bad.ll"]).report;
    assert_eq!(
        json!([report["status"], report["rule"], report["file"], report["line"]]),
        json!([1, "linkage", "bad.ll", 2])
    );
    let missing = scratch.run(&["verify", "absent.ll"]);
    assert_eq!((missing.ending(), &missing.report["rule"]), ((1, "invalid"), &json!("unreadable")));
    assert_eq!(scratch.run(&["fmt", "good.ll", "-o", "absent/out.ll"]).ending(), (2, "error"));
    assert_eq!(scratch.run(&["fmt", "--unheard-of"]).ending(), (2, "no report"));
}

#[test]
fn a_dash_is_standard_input() {
    let scratch = Scratch::with(&[("bad.ll", INVALID)]);
    let run = scratch.finish(scratch.command(&["verify", "-"]).stdin(File::open(scratch.path("bad.ll")).unwrap()));
    assert!(run.stderr.contains("<stdin>:2:1") && run.stdout.is_empty(), "{run:?}");
}

#[test]
fn an_invalid_input_leaves_the_output_file_alone() {
    let scratch = Scratch::with(&[("good.ll", VALID), ("bad.ll", INVALID)]);
    assert_eq!(scratch.run(&["fmt", "good.ll", "-o", "out.ll"]).ending(), (0, "ok"));
    assert_eq!(scratch.run(&["fmt", "bad.ll", "-o", "out.ll"]).ending(), (1, "invalid"));
    assert_eq!(fs::read_to_string(scratch.path("out.ll")).unwrap().trim(), "@g = global i8 0");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let scratch = Scratch::with(&[("good.ll", VALID)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = scratch.finish(scratch.command(&["fmt", "good.ll"]).stdout(writer));
    assert_eq!((run.ending(), &*run.stderr), ((141, "closed-pipe"), ""));
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let scratch = Scratch::with(&[("bad.ll", INVALID)]);
    assert!(!scratch.run(&["verify", "bad.ll"]).stderr.contains('\x1b'));
    assert!(scratch.run(&["verify", "bad.ll", "--color", "always"]).stderr.contains('\x1b'));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let scratch = Scratch::with(&[]);
    File::create(scratch.path("huge.ll")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_eq!(scratch.run(&["verify", "huge.ll"]).report["rule"], "input-limit");
}
