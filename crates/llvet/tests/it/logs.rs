//! `--sarif` and `--lcov`, on IR. What needs a compiler is in `tests/cases/reports`.

use std::fs;

use llvet::{Coverage, Sarif};
use serde_json::{Value, json};

use crate::command::Scratch;

const FREED: &str = "declare ptr @malloc(i64)
declare void @free(ptr)
define void @main() {
  %block = call ptr @malloc(i64 4)
  call void @free(ptr %block)
  %\"é😀\" = add i8 1, 1   store i8 0, ptr %block
  ret void
}";

fn sarif_of(scratch: &Scratch, args: &[&str]) -> Value {
    scratch.run(&[&["run", "--sarif", "out.sarif"], args].concat());
    let text = fs::read_to_string(scratch.path("out.sarif")).unwrap();
    assert_eq!(Sarif::parse(&text).unwrap().to_string(), text);
    let mut log: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0].take()
}

#[test]
fn a_fault_has_its_rule_its_places_and_its_stack() {
    let scratch = Scratch::with(&[("a b#é.ll", FREED)]);
    let run = sarif_of(&scratch, &[scratch.path("a b#é.ll").to_str().unwrap()]);
    let (result, rule) = (&run["results"][0], &run["tool"]["driver"]["rules"][0]);
    assert_eq!(json!([result["ruleId"], result["level"], result["ruleIndex"]]), json!([rule["id"], "error", 0]));
    assert_eq!(rule["shortDescription"]["text"], "A heap block may not be accessed after it is freed.");
    let file = json!({ "uri": "a%20b%23%C3%A9.ll", "uriBaseId": "SRCROOT" });
    let place = json!({ "artifactLocation": file, "region": { "startLine": 6, "startColumn": 26 } });
    assert_eq!(result["locations"], json!([{ "physicalLocation": place }]));
    let freed = &result["relatedLocations"][1];
    assert_eq!(freed["message"]["text"], "it was freed here");
    assert_eq!(freed["physicalLocation"]["region"]["startLine"], 5);
    assert_eq!(result["stacks"][0]["frames"][0]["location"]["logicalLocations"][0]["fullyQualifiedName"], "main");
}

#[test]
fn each_outcome_replaces_the_log() {
    let unknown = "declare void @absent()\ndefine void @main() {\n  call void @absent()\n  ret void\n}";
    let clean = "define i32 @main() {\n  ret i32 0\n}";
    let scratch = Scratch::with(&[("freed.ll", FREED), ("unknown.ll", unknown), ("clean.ll", clean), ("empty.ll", "")]);
    for (file, rules) in [
        ("freed.ll", json!(["use-after-free"])),
        ("unknown.ll", json!(["unsupported"])),
        ("absent.ll", json!(["unreadable"])),
        ("clean.ll", json!([])),
    ] {
        let run = sarif_of(&scratch, &[file, "--lcov", "out.info"]);
        assert_eq!(run["results"].as_array().unwrap().iter().map(|it| it["ruleId"].clone()).collect::<Value>(), rules);
        let coverage = fs::read_to_string(scratch.path("out.info")).unwrap();
        assert_eq!(coverage.matches("SF:").count(), usize::from(file != "absent.ll"), "{coverage}");
    }
}

#[test]
fn a_log_replaces_no_other_file() {
    let scratch = Scratch::with(&[("a.ll", FREED), ("notes", "mine"), ("a.supp", "")]);
    for (flag, file) in [("--sarif", "notes"), ("--lcov", "notes"), ("--lcov", "a.supp")] {
        assert_eq!(scratch.run(&["run", "a.ll", "--suppress", "a.supp", flag, file]).ending(), (2, "usage"));
    }
    assert_eq!(fs::read_to_string(scratch.path("notes")).unwrap(), "mine");
}

/// Each line that ends in `; N` must run `N` times, on each engine, and counting must change nothing else.
fn assert_counts(program: &str, flags: &[&str]) {
    let scratch = Scratch::with(&[("a.ll", program)]);
    let marks = (1..).zip(program.lines()).filter_map(|(number, line)| Some((number, line.split_once("; ")?.1)));
    let expected: Vec<(u32, u64)> = marks.map(|(number, count)| (number, count.parse().unwrap())).collect();
    let plain = scratch.run(&[&["run", "a.ll"], flags].concat());
    for engine in ["fast", "reference"] {
        let counted = scratch.run(&[&["run", "a.ll", "--lcov", "out.info", "--engine", engine], flags].concat());
        assert_eq!(counted.report, plain.report);
        let text = fs::read_to_string(scratch.path("out.info")).unwrap();
        let coverage = Coverage::parse(&text).unwrap();
        assert_eq!(coverage.to_string(), text);
        let lines: Vec<_> = coverage.lines().map(|(_, line, count)| (line, count)).collect();
        assert_eq!(lines, expected, "{engine}: {}", counted.stderr);
    }
}

#[test]
fn lines_count_up_to_the_faulting_instruction() {
    let program = "define i32 @share(i32 %n) {
  %less = sub i32 %n, 1 ; 4
  %share = sdiv i32 12, %n ; 4
  %more = add i32 %share, %less ; 3
  ret i32 %more ; 3
}
define void @unused() {
  ret void ; 0
}
define void @main() {
  br label %loop ; 1
hop:
  br label %loop ; 3
loop:
  %n = phi i32 [3, %0], [%next, %hop]
  call i32 @share(i32 %n) ; 4
  %next = sub i32 %n, 1 ; 3
  br label %hop ; 3
}";
    assert_counts(program, &[]);
    let scratch = Scratch::with(&[("a.ll", program)]);
    scratch.run(&["run", "a.ll", "--lcov", "out.info"]);
    let text = fs::read_to_string(scratch.path("out.info")).unwrap();
    assert!(
        text.contains("FN:1,share\nFN:7,unused\nFNDA:1,main\nFNDA:4,share\nFNDA:0,unused\nFNF:3\nFNH:2\n"),
        "{text}"
    );
    assert!(text.ends_with("LF:10\nLH:9\nend_of_record\n"), "{text}");
}

#[test]
fn lines_count_across_jumps_forks_and_exits() {
    let program = "declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare i32 @fork()
declare i32 @wait(ptr)
declare void @exit(i32)
declare void @llvm.trap()
define void @main() {
  %buffer = alloca [64 x i64] ; 1
  %again = call i32 @setjmp(ptr %buffer) ; 1
  %is_first = icmp eq i32 %again, 0 ; 2
  br i1 %is_first, label %jump, label %split ; 2
jump:
  call void @longjmp(ptr %buffer, i32 1) ; 1
  ret void ; 0
split:
  %child = call i32 @fork() ; 1
  %is_child = icmp eq i32 %child, 0 ; 2
  br i1 %is_child, label %die, label %parent ; 2
die:
  call void @llvm.trap() ; 1
  ret void ; 0
parent:
  call i32 @wait(ptr null) ; 1
  call void @exit(i32 0) ; 1
  ret void ; 0
}";
    assert_counts(program, &[]);
}

#[test]
fn lines_count_in_every_thread() {
    let program = "@total = global i32 0
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
define ptr @work(ptr %unused) {
  br label %loop ; 2
loop:
  %n = phi i32 [0, %0], [%next, %loop]
  atomicrmw add ptr @total, i32 1 seq_cst ; 100
  %next = add i32 %n, 1 ; 100
  %again = icmp ult i32 %next, 50 ; 100
  br i1 %again, label %loop, label %end ; 100
end:
  ret ptr null ; 2
}
define i32 @main() {
  %slot = alloca i64 ; 1
  call i32 @pthread_create(ptr %slot, ptr null, ptr @work, ptr null) ; 1
  call ptr @work(ptr null) ; 1
  %thread = load i64, ptr %slot ; 1
  call i32 @pthread_join(i64 %thread, ptr null) ; 1
  ret i32 0 ; 1
}";
    ["0", "1"].iter().for_each(|seed| assert_counts(program, &["--seed", seed]));
}

/// The reference engine counts every instruction, and the fast one infers most counts.
#[test]
fn the_engines_agree_on_the_lines_of_each_rule_s_example() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap() {
        let (path, scratch) = (entry.unwrap().path(), Scratch::with(&[]));
        let [fast, reference] = ["fast", "reference"]
            .map(|engine| scratch.run(&["run", path.to_str().unwrap(), "--lcov", "-", "--engine", engine]).stdout);
        assert!(fast.contains("DA:") && fast == reference, "{}:\n{fast}\n{reference}", path.display());
    }
}
