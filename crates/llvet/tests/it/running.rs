//! `llvet run` on IR: outcomes, reports, flags, entry points and signals.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::command::Scratch;

const FOREVER: &str = "declare i64 @write(i32, ptr, i64)
@line = constant [3 x i8] c\"go\\0A\"
define void @_ZN4demo4spinEb(i1 %noisy) {
  br label %say
say:
  call i64 @write(i32 1, ptr @line, i64 3)
  br label %spin
spin:
  br i1 %noisy, label %say, label %spin
}
define i32 @main(i32 %argc, ptr %argv) {
  %noisy = icmp eq i32 %argc, 2
  call void @_ZN4demo4spinEb(i1 %noisy)
  ret i32 0
}";

const TWO_FAULTS: &str = "define i32 @main() {
  %a = udiv i32 1, 0
  %b = srem i8 -128, -1
  ret i32 7
}";

/// `*p` in an inlined `get`, after `p` was freed.
const WITH_DEBUG_INFO: &str = r#"declare ptr @malloc(i64)
declare void @free(ptr)
define i32 @main() !dbg !3 {
  %p = call ptr @malloc(i64 4), !dbg !DILocation(line: 3, column: 12, scope: !3)
  call void @free(ptr %p), !dbg !DILocation(line: 4, column: 3, scope: !3)
  store i32 1, ptr %p, !dbg !DILocation(line: 1, column: 20, scope: !4, inlinedAt: !5)
  ret i32 0
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 2, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "set", file: !1, line: 1, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DILocation(line: 5, column: 3, scope: !3)
!6 = !DISubroutineType(types: !{})
"#;
const SOURCE: &str = "void set(int *p) { *p = 1; }\nint main() {\n  int *p = malloc(4);\n  free(p);\n  set(p);\n}\n";

#[test]
fn each_outcome_has_its_status() {
    let cases = [
        ("ret i32 300", (44, "exit")),
        ("ret i32 undef", (119, "indeterminate")),
        ("unreachable", (120, "ub")),
        ("call void @elsewhere()\nret i32 0", (121, "unsupported")),
        ("br label %again\nagain: br label %again", (122, "limit")),
        ("ret i8 0", (123, "invalid")),
        ("call void @llvm.trap()\nunreachable", (134, "abort")),
    ];
    for (body, ending) in cases {
        let scratch =
            Scratch::with(&[("a.ll", &format!("declare void @elsewhere()\ndefine i32 @main() {{\n{body}\n}}"))]);
        assert_eq!(scratch.run(&["run", "a.ll", "--max-steps", "1k"]).ending(), ending, "{body}");
    }
    let scratch = Scratch::with(&[("a.ll", "define void @mian() { ret void }")]);
    let run = scratch.run(&["run", "a.ll"]);
    assert_eq!(run.ending(), (123, "invalid"));
    run.says(&["no function @main", "`mian`"]);
}

#[test]
fn a_report_quotes_the_source_with_inlined_frames() {
    let run = Scratch::with(&[("a.ll", WITH_DEBUG_INFO), ("a.c", SOURCE)]).run(&["run", "a.ll"]);
    run.says(&[
        "error[use-after-free]",
        "a.ll:6:3",
        "a.c:1:20",
        "*p = 1",
        "set (inlined) at a.c:1:20",
        "main at a.c:5:3",
    ]);
    run.says(&["allocated here", "malloc(4)", "freed here", "  free(p);"]);
    let (report, frame) = (&run.report, &run.report["stack"][0]);
    assert_eq!(json!([report["file"], report["line"], report["steps"]]), json!(["a.ll", 6, 3]));
    assert_eq!(json!([frame["function"], frame["inlined"], frame["source"]["line"]]), json!(["set", true, 1]));
    assert_eq!(report["related"][1]["stack"][0]["line"], 5);
}

#[test]
fn debug_info_cannot_have_other_files_quoted() {
    let ir = WITH_DEBUG_INFO.replace("a.c", "notes.txt");
    let run = Scratch::with(&[("a.ll", &ir), ("notes.txt", "private\n")]).run(&["run", "a.ll"]);
    assert!(run.stderr.contains("notes.txt:1:20") && !run.stderr.contains("private"), "{}", run.stderr);
}

#[test]
fn recursion_takes_one_line_of_the_stack() {
    let ir = "define i32 @main() {\n  %r = call i32 @main()\n  ret i32 %r\n}";
    let run = Scratch::with(&[("a.ll", ir)]).run(&["run", "a.ll", "--max-frames", "1000"]);
    run.says(&["--max-frames", "main at a.ll:2 (48 times)", "outer calls"]);
}

#[test]
fn checks_can_be_skipped_passed_over_and_added() {
    let scratch = Scratch::with(&[("a.ll", TWO_FAULTS)]);
    assert_eq!(scratch.run(&["run", "a.ll", "--skip", "division-by-zero"]).report["line"], 3);
    assert_eq!(scratch.run(&["run", "a.ll", "--skip", "arithmetic"]).ending(), (7, "exit"));
    let both = scratch.run(&["run", "a.ll", "--keep-going"]);
    assert_eq!((both.ending(), &both.report["line"]), ((120, "ub"), &json!(2)));
    both.says(&["a.ll:2", "a.ll:3", "at 2 sites"]);
    scratch.run(&["run", "a.ll", "--check", "leak-s"]).says(&["did you mean `leaks`"]);

    let scratch = Scratch::with(&[("a.ll", include_str!("../../rules/leak.ll"))]);
    let leak = scratch.run(&["run", "a.ll", "--check", "leaks"]);
    assert_eq!((leak.ending(), &leak.report["diagnostics"][0]["rule"]), ((0, "exit"), &json!("leak")));
}

#[test]
fn the_program_sees_only_what_the_flags_give() {
    let ir = "@name = constant [5 x i8] c\"SEEN\\00\"
declare ptr @getenv(ptr)
declare i32 @getchar()
define i32 @main(i32 %argc, ptr %argv) {
  %value = call ptr @getenv(ptr @name)
  %is.set = icmp ne ptr %value, null
  %set = select i1 %is.set, i32 100, i32 0
  %byte = call i32 @getchar()
  %scale = call i32 @llvm.vscale.i32()
  %a = mul i32 %argc, %scale
  %b = add i32 %a, %set
  %c = add i32 %b, %byte
  ret i32 %c
}";
    let scratch = Scratch::with(&[("a.ll", ir), ("byte", "\n")]);
    let status =
        |args: &[&str]| scratch.finish(scratch.command(&[&["run", "a.ll"], args].concat()).env("SEEN", "1")).status;
    assert_eq!([&[][..], &["--env", "SEEN"], &["--stdin", "byte"]].map(status), [0, 100, 11]);
    assert_eq!(status(&["--vscale", "4", "--", "--env", "x"]), 11);
    assert_eq!(scratch.run(&["run", "a.ll", "--dir", "byte"]).ending(), (2, "usage"));
}

#[test]
fn an_entry_point_takes_typed_arguments() {
    let ir = "%pair = type { i8, double }
@g = internal global i64 5
define internal fastcc %pair @f(i64 noundef %n, ptr %p, %pair %in) {
  %v = load i64, ptr %p
  %sum = add i64 %v, %n
  %low = trunc i64 %sum to i8
  %out = insertvalue %pair %in, i8 %low, 0
  ret %pair %out
}";
    let scratch = Scratch::with(&[("a.ll", ir)]);
    let run = |entry: &str| scratch.run(&["run", "a.ll", "--entry", entry]);
    for head in ["f", "@f", "%pair @f", "call %pair @f"] {
        let result = run(&format!("{head}(i32 -7, ptr @g, %pair {{ i8 0, double 1.5 }})")).report;
        assert_eq!(result["result"], "%pair { i8 -2, double 1.5 }", "{result}");
    }
    assert_eq!(run("f(i64 poison, ptr @g, %pair undef)").report["rule"], "noundef");
    for (entry, complaint) in [
        ("f", "gives no arguments"),
        ("f(i64 1)", "takes (i64, ptr, %pair)"),
        ("f(i64 1, ptr @h, %pair undef)", "no @h"),
        ("f(double 1.0, ptr @g, %pair undef)", "expected i64, found double"),
        ("i8 @f(i64 1, ptr @g, %pair undef)", "returns %pair"),
        ("f(i64 1,", "not complete"),
    ] {
        let refused = run(entry);
        assert_eq!(refused.ending(), (2, "usage"), "{entry}");
        refused.says(&[complaint]);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_shows_the_demangled_stack() {
    let scratch = Scratch::with(&[("a.ll", FOREVER)]);
    let mut command = scratch.command(&["run", "a.ll", "--max-steps", "20G"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::process::Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(130) && stderr.contains("demo::spin(bool) at a.ll:9"), "{output:?}");
}

#[test]
fn a_closed_pipe_ends_an_endless_program_quietly() {
    let scratch = Scratch::with(&[("a.ll", FOREVER)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = scratch.finish(scratch.command(&["run", "a.ll", "--max-steps", "100M", "--", "noisy"]).stdout(writer));
    assert_eq!((run.ending(), run.stderr.as_str()), ((141, "closed-pipe"), ""));
}

#[test]
fn a_missing_compiler_is_named_and_the_doctor_agrees() {
    let scratch = Scratch::with(&[("a.c", ""), ("a.cpp", ""), ("a.rs", ""), ("Cargo.toml", "")]);
    let without_tools = |args: &[&str]| scratch.finish(scratch.command(args).env("PATH", ""));
    let doctor = without_tools(&["doctor"]);
    for (input, tool) in [("a.c", "clang"), ("a.cpp", "clang++"), ("a.rs", "rustc"), ("--cargo=.", "cargo")] {
        let run = without_tools(&["run", input]);
        assert_eq!(run.ending(), (2, "missing-tool"));
        run.says(&[&format!("`{tool}` is needed"), "install it with"]);
        assert!(doctor.stdout.contains(&format!("missing  {tool} ")), "{doctor:?}");
    }
    assert_eq!(without_tools(&["run", "absent.c"]).ending(), (123, "invalid"));
}

#[cfg(unix)]
#[test]
fn the_doctor_shows_a_version_and_leaves_no_file_behind() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::with(&[]);
    // Written by another process: a file that this one holds open for writing could not be started by any thread's child.
    let script = r#"printf '#!/bin/sh\necho > platform.info; echo "csmith (Debian 2.3.0)"\n' > "$0""#;
    assert!(
        std::process::Command::new("sh").args(["-c", script]).arg(scratch.path("csmith")).status().unwrap().success()
    );
    std::fs::set_permissions(scratch.path("csmith"), PermissionsExt::from_mode(0o755)).unwrap();
    let doctor = scratch.finish(scratch.command(&["doctor"]).env("PATH", scratch.path("")));
    assert!(doctor.stdout.contains("csmith 2.3.0\n"), "{doctor:?}");
    assert!(!scratch.path("platform.info").exists());
}

#[test]
fn help_leads_with_examples_and_completions_know_the_flags() {
    let scratch = Scratch::with(&[]);
    let help = scratch.run(&["--help"]).stdout;
    assert!(help.find("llvet run prog.c").unwrap() < help.find("Usage:").unwrap());
    for shell in ["bash", "zsh", "fish"] {
        assert!(scratch.run(&["completions", shell]).stdout.contains("keep-going"), "{shell}");
    }
}
