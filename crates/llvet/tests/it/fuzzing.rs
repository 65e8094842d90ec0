//! `llvet fuzz`

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use crate::command::{Run, Scratch};
use crate::fakes::{self, sed};

/// Makes every program exit with the wrong status.
const FAULTY: &str = "s/ret i32 0$/ret i32 1/";

fn arguments<'a>(out: &'a str, seeds: &'a str, opt: &'a str) -> [&'a str; 11] {
    ["fuzz", "--size", "10", "--jobs", "2", "--out", out, "--seeds", seeds, "--opt", opt]
}

fn counts(run: &Run) -> [u64; 2] {
    ["programs", "findings"].map(|name| run.report[name].as_u64().unwrap_or_else(|| panic!("{}", run.stderr)))
}

fn findings(scratch: &Scratch, out: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.path(out).join("findings")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|folder| folder.join("finding.json").exists()).collect()
}

#[test]
fn a_sound_compiler_agrees_and_no_seed_is_tested_twice() {
    let scratch = Scratch::with(&[("opt.sh", r#"echo >> calls; cp "$1" "$3""#)]);
    let calls = || fs::read(scratch.path("calls")).unwrap().len();
    let run = scratch.run(&arguments("out", "0..20", "sh opt.sh"));
    assert_eq!((run.ending(), counts(&run)), ((0, "agrees"), [20, 0]), "{}", run.stderr);
    // One call for the version, one to see that it works, and one for each batch of eight.
    assert_eq!(calls(), 2 + 3);
    assert_eq!(counts(&scratch.run(&arguments("out", "0..24", "sh opt.sh"))), [24, 0]);
    assert_eq!(calls(), 5 + 2 + 1);
}

#[test]
fn findings_are_reduced_grouped_and_reproducible() {
    let scratch = fakes::with_opt(&[]);
    let command = format!("sh {} '{FAULTY};#<script>&'", scratch.path("opt.sh").display());
    let run = scratch.run(&arguments("out", "0..3", &command));
    assert_eq!((run.ending(), counts(&run), &run.report["groups"]), ((1, "found"), [3, 3], &1.into()));
    for folder in findings(&scratch, "out") {
        let record: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("finding.json")).unwrap()).unwrap();
        assert_eq!((&record["format"], &record["state"]), (&1.into(), &"reduced".into()));
        assert!(record["instructions"].as_u64().unwrap() <= 2, "{record}");
        let words = shlex::split(record["reproduce"].as_str().unwrap()).unwrap();
        let mut again = scratch.command(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
        assert_eq!(scratch.finish(again.current_dir(&folder)).stdout, "miscompiled\n");
        assert!(fs::read_to_string(folder.join("report.md")).unwrap().contains("ret i32 1"));
    }
    let page = fs::read_to_string(scratch.path("out/index.html")).unwrap();
    assert!(page.contains("&#60;script&#62;&#38;") && !page.contains("<script"), "{page}");
}

#[test]
fn a_killed_campaign_keeps_its_findings_and_resumes() {
    // While the file `slow` is there, the compiler stalls once a finding has been stored.
    let stall = r#"[ -e slow ] && ls out/findings/*/finding.json >/dev/null 2>&1 && sleep 2; exec sh opt.sh "$@""#;
    let scratch = fakes::with_opt(&[("stall.sh", stall), ("slow", "")]);
    let command = format!("sh stall.sh '{FAULTY}'");
    let arguments = arguments("out", "0..3", &command);
    let mut child = scratch.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
    while findings(&scratch, "out").is_empty() {
        assert!(child.try_wait().unwrap().is_none(), "the campaign ended with no finding");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(scratch.run(&["fuzz", "--out", "out", "--merge", "out"]).stderr.contains("another campaign"));
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = findings(&scratch, "out").remove(0);
    assert!(kept.join("original.ll").exists() && !kept.join("reduced.ll").exists());
    fs::remove_file(scratch.path("slow")).unwrap();
    assert_eq!(counts(&scratch.run(&arguments)), [3, 3]);
    assert!(kept.join("reduced.ll").exists());
}

#[test]
fn shards_merge_without_counting_anything_twice() {
    let scratch = fakes::with_opt(&[]);
    scratch.run(&arguments("a", "0..2", &sed(FAULTY)));
    scratch.run(&arguments("b", "1..3", &sed(FAULTY)));
    scratch.run(&arguments("c", "0..5", &sed("")));
    for _ in 0..2 {
        assert_eq!(counts(&scratch.run(&["fuzz", "--out", "all", "--merge", "a", "b", "c"])), [3 + 5, 3]);
    }
    assert!(findings(&scratch, "all").iter().all(|folder| folder.join("reduced.ll").exists()));
}

#[test]
fn a_folder_of_format_1_opens() {
    let manifest = r#"{"format": 1, "plans": [{"source": "llvet gen --size 200", "opt": ["opt -O2"], "llc": [],
        "single_passes": 0, "tested": [[0, 40]], "undecided": [[3, 4]], "from_a_later_release": true}]}"#;
    let record = r#"{"format": 1, "source": "", "seed": 7, "found_with": "", "state": "unreduced", "is_shrunk": false,
        "stage": "opt", "command": "opt -O2", "version": null, "pass": "gvn", "symptom": "crash", "summary": "",
        "instructions": 9, "operations": [], "reproduce": ""}"#;
    let scratch = Scratch::with(&[("campaign.json", manifest)]);
    let folder = scratch.path("findings/7-050c5d1f");
    fs::create_dir_all(&folder).unwrap();
    for (name, text) in [("finding.json", record), ("original.ll", ""), ("report.md", "")] {
        fs::write(folder.join(name), text).unwrap();
    }
    assert_eq!(counts(&scratch.run(&["fuzz", "--out", "all", "--merge", "."])), [40, 1]);
}

#[test]
fn what_cannot_work_is_refused() {
    let scratch = fakes::with_opt(&[("index.html", "mine")]);
    for (name, manifest) in [("newer", r#"{"format": 2}"#), ("damaged", "{")] {
        fs::create_dir(scratch.path(name)).unwrap();
        fs::write(scratch.path(name).join("campaign.json"), manifest).unwrap();
    }
    let sound = sed("");
    let cases = [(".", &*sound, "replace"), ("newer", &sound, "newer llvet"), ("damaged", &sound, "is damaged")];
    for (out, opt, cause) in cases.into_iter().chain([("out", "false", "refuses")]) {
        let run = scratch.run(&arguments(out, "0..1", opt));
        assert!(run.status == 2 && run.stderr.contains(cause), "{}", run.stderr);
    }
    assert_eq!(fs::read_to_string(scratch.path("index.html")).unwrap(), "mine");
    // A campaign that judged nothing has not shown agreement.
    assert_eq!(scratch.run(&arguments("out", "0..2", "true")).ending(), (3, "undecided"));
}

#[test]
#[ignore = "needs llvm-14 and llvm-22"]
fn the_oldest_and_newest_release_know_every_single_pass() {
    for opt in ["opt-14 -O2", "opt-22 -O2"] {
        let run = Scratch::with(&[]).run(&[&arguments("out", "0..1", opt)[..], &["--single-passes", "99"]].concat());
        assert!(counts(&run)[0] == 1 && !run.stderr.contains("refused"), "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs csmith, libcsmith-dev, clang-22 and llvm-22"]
fn csmith_is_a_source() {
    let run = Scratch::with(&[]).run(&["fuzz", "--out", "out", "--csmith", "--seeds", "2..3"]);
    assert_eq!((counts(&run)[0], &run.report["undecided"]), (1, &0.into()), "{}", run.stderr);
}
