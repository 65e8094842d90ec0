//! `--suppress`, on IR. What needs a compiler is in `tests/cases/reports`.

use std::fs;

use serde_json::json;

use crate::command::{Run, Scratch};

/// Runs `program` under `suppressions` on both engines, which must say the same.
fn run(program: &str, suppressions: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::with(&[("a.ll", program), ("a.supp", suppressions)]);
    let [fast, reference] = ["fast", "reference"]
        .map(|engine| scratch.run(&[&["run", "a.ll", "--suppress", "a.supp", "--engine", engine], flags].concat()));
    assert_eq!((&fast.report, &fast.stderr), (&reference.report, &reference.stderr));
    fast
}

/// Two functions hand one short array to `strlen`. The second is called only if there is an argument.
const TWO_CALLERS: &str = r#"
@text = global [2 x i8] c"ab"
declare i64 @strlen(ptr)
define void @_ZN3lib5knownIiEEvT_(i32 %unused) {
  call i64 @strlen(ptr @text)
  ret void
}
define void @ours() {
  call i64 @strlen(ptr @text)
  ret void
}
define i32 @main(i32 %count, ptr %words) {
  call void @_ZN3lib5knownIiEEvT_(i32 0)
  call void @_ZN3lib5knownIiEEvT_(i32 0)
  %more = icmp sgt i32 %count, 1
  br i1 %more, label %other, label %end
other:
  call void @ours()
  br label %end
end:
  ret i32 7
}"#;

#[test]
fn a_function_goes_by_its_symbol_and_by_each_of_its_names() {
    let names = ["_ZN3lib5known*", "void lib::known<int>(int)", "lib::known<int>", "lib::known", "*::kn?wn", "strlen"];
    for line in
        names.map(|name| format!("out-of-bounds fun:{name}")).iter().map(String::as_str).chain(["memory src:a.*"])
    {
        let run = run(TWO_CALLERS, line, &[]);
        assert_eq!(run.ending(), (7, "exit"), "{line}: {}", run.stderr);
        assert_eq!(run.report["suppressions"], json!([{ "file": "a.supp", "line": 1, "text": line, "count": 2 }]));
        run.says(&["suppressed 2 faults", &format!("2 by a.supp:1: {line}")]);
    }
}

#[test]
fn a_folder_covers_its_files() {
    let scratch = Scratch::with(&[("a.supp", "out-of-bounds src:vendor/")]);
    for (folder, ending) in [("vendor", (7, "exit")), ("vendored", (120, "ub"))] {
        let file = format!("{folder}/a.ll");
        fs::create_dir(scratch.path(folder)).unwrap();
        fs::write(scratch.path(&file), TWO_CALLERS).unwrap();
        assert_eq!(scratch.run(&["run", &file, "--suppress", "a.supp"]).ending(), ending);
    }
}

#[test]
fn another_rule_function_or_file_suppresses_nothing() {
    for line in ["use-after-free fun:*", "out-of-bounds fun:known", "out-of-bounds fun:main", "out-of-bounds src:ll"] {
        assert_eq!(run(TWO_CALLERS, line, &[]).ending(), (120, "ub"), "{line}");
    }
}

#[test]
fn the_same_fault_in_another_function_is_still_reported() {
    for flags in [&["--", "more"][..], &["--keep-going", "--", "more"]] {
        let run = run(TWO_CALLERS, "out-of-bounds fun:lib::known", flags);
        assert_eq!((run.ending(), &run.report["suppressed"]), ((120, "ub"), &json!(2)));
        assert_eq!(run.report["suppression"], "out-of-bounds fun:ours");
    }
}

#[test]
fn suppressed_poison_is_the_value_that_hardware_gives() {
    let program = "define i32 @hash(i32 %n) {
  %sum = add nsw i32 %n, 2147483647
  ret i32 %sum
}
define noundef i32 @main() {
  br label %loop
loop:
  %n = phi i32 [1, %0], [%next, %loop]
  %hash = call i32 @hash(i32 %n)
  %next = add i32 %n, 1
  %again = icmp ult i32 %n, 100
  br i1 %again, label %loop, label %end
end:
  ret i32 %hash
}";
    assert_eq!(run(program, "", &[]).report["suppression"], "nsw fun:hash");
    let wrapped = run(program, "nsw fun:hash", &[]);
    assert_eq!((wrapped.ending(), &wrapped.report["suppressed"]), ((99, "exit"), &json!(100)));
    for at_the_use in ["nsw fun:main", "noundef fun:main"] {
        assert_eq!(run(program, at_the_use, &[]).report["outcome"], "exit", "{at_the_use}");
    }
}

#[test]
fn what_follows_from_a_suppressed_fault_is_not_reported() {
    let program = "declare ptr @malloc(i64)
declare void @free(ptr)
define void @method(ptr dereferenceable(4) %this, i1 noundef %flag) {
  %field = load i1, ptr %this
  br i1 %field, label %next, label %next
next:
  br i1 %flag, label %end, label %end
end:
  ret void
}
define void @known(ptr %block) {
  call void @method(ptr %block, i1 undef)
  ret void
}
define i32 @main(i32 %count, ptr %words) {
  %block = call ptr @malloc(i64 4)
  call void @free(ptr %block)
  call void @known(ptr %block)
  %more = icmp sgt i32 %count, 1
  br i1 %more, label %other, label %end
other:
  store i8 0, ptr %block
  br label %end
end:
  ret i32 0
}";
    let known = "dereferenceable fun:known\nnoundef fun:known";
    assert_eq!(run(program, known, &[]).ending(), (0, "exit"));
    assert_eq!(run(program, known, &["--", "more"]).report["suppression"], "use-after-free fun:main");
}

#[test]
fn a_fault_that_nothing_can_follow_says_so() {
    let program = "define void @main() {\n  unreachable\n}";
    assert!(!run(program, "", &[]).stderr.contains("--suppress"));
    let run = run(program, "unreachable fun:main", &[]);
    assert_eq!(run.ending(), (120, "ub"));
    run.says(&["a suppression matches, but llvet cannot go on"]);
}

/// The examples include a warning and a leak.
#[test]
fn the_line_that_a_report_shows_gets_past_the_example_of_each_rule() {
    let mut suppressed = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap() {
        let example = fs::read_to_string(entry.unwrap().path()).unwrap();
        let flags = example.lines().find_map(|line| line.strip_prefix("; FLAGS:")).unwrap_or_default();
        let flags: Vec<_> = flags.split_whitespace().collect();
        let stopped = Scratch::with(&[("a.ll", &example)]).run(&[&["run", "a.ll"], &flags[..]].concat());
        let Some(line) = stopped.report["suppression"].as_str() else { continue };
        stopped.says(&["--suppress", line]);
        let passed = run(&example, line, &flags);
        assert!(passed.report["suppressed"].as_u64() > Some(0), "{line}: {}", passed.stderr);
        assert_ne!(passed.report["outcome"], "ub", "{line}: {}", passed.stderr);
        suppressed += 1;
    }
    assert!(suppressed > 60, "only {suppressed}");
}

#[test]
fn the_file_may_be_saved_in_any_usual_way() {
    let text = "\u{feff}# known\r\n\r\n\tout-of-bounds \t fun:lib::known  # see the tracker\r\nnsw fun:f::{closure#0}";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, text.replace('\n', "").as_bytes()] {
        let scratch = Scratch::with(&[("a.ll", TWO_CALLERS)]);
        fs::write(scratch.path("a.supp"), bytes).unwrap();
        let run = scratch.run(&["run", "a.ll", "--suppress", "a.supp"]);
        assert_eq!((run.ending(), &run.report["suppressions"][0]["line"]), ((7, "exit"), &json!(3)));
    }
}

#[test]
fn a_bad_line_is_shown_with_a_suggestion() {
    for (line, column, advice) in [
        ("use-after-fre fun:f", 1, "did you mean `use-after-free`"),
        ("nsw func:f", 5, "did you mean `nsw fun:f`"),
        ("nsw lib/a.c", 5, "did you mean `nsw src:lib/a.c`"),
        ("nsw:hash", 4, "did you mean `nsw fun:hash`"),
        ("nsw", 4, "did you mean `nsw fun:*`"),
        (" fun:f", 2, "a rule must come before `fun:`"),
        ("nsw src:", 5, "expected a name"),
        ("nsw fun:\"f\"", 9, "takes no quotes"),
        ("nsw fun:f src:a.c", 11, "only one"),
        ("nsw fun:f // wraps", 11, "a comment starts with `#`"),
    ] {
        let run = run(TWO_CALLERS, &format!("# known\n{line}\n"), &[]);
        assert_eq!(run.ending(), (2, "usage"), "{line}");
        run.says(&[advice, &format!("a.supp:2:{column}"), line]);
    }
    let missing = Scratch::with(&[("a.ll", TWO_CALLERS)]).run(&["run", "a.ll", "--suppress", "none.supp"]);
    assert_eq!(missing.ending(), (2, "usage"));
    missing.says(&["cannot read the suppressions none.supp"]);
}
