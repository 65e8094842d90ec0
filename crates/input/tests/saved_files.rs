//! One module as people save and paste it: each form reads as the clean one does, or is refused with its cause.

use llvet_input::repair::{Reading, read};
use llvet_ir::findings::Rule;
use llvet_ir::{FileId, print};

const CLEAN: &str = "; ModuleID = 'a.c'
@s = constant [7 x i8] c\"\u{a0}\u{201c};\\00\" ; the string's own characters stay

define dso_local i32 @main() {
  %n = call i32 (ptr, ...) @printf(ptr @s, i32 -1)
  br label %1
1:
  ret i32 %n
}
declare i32 @printf(ptr, ...)
";

fn reading(bytes: impl Into<Vec<u8>>) -> Reading {
    read(bytes.into(), FileId(0))
}

fn each_line(edit: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(index, line)| edit(index + 1, line) + "\n").collect()
}

/// Checks that the module is the clean one, that `@main` is on `line`, and that a note mentions `repair`.
#[track_caller]
fn assert_repaired(bytes: impl Into<Vec<u8>>, line: u32, repair: &str) {
    let Reading { result, repairs, .. } = reading(bytes);
    let module = result.unwrap().module;
    assert_eq!(print(&module), print(&reading(CLEAN).result.unwrap().module));
    assert_eq!(module[module.find_global("main").unwrap()].location.line, line);
    assert!(repairs.iter().any(|note| note.message.contains(repair)), "{repairs:?}");
}

#[track_caller]
fn assert_refused(bytes: impl Into<Vec<u8>>, rule: Rule, line: u32, cause: &str) {
    let refusal = reading(bytes).result.unwrap_err();
    assert_eq!((refusal.rule, refusal.location.line), (rule, line), "{refusal}");
    assert!(refusal.message.contains(cause), "{refusal}");
}

#[test]
fn a_text_that_parses_is_left_alone() {
    let (commented, padded) = (format!("; ```\n; \x1b[1m\n{CLEAN}"), format!("{CLEAN}\0\0\0"));
    for text in [CLEAN.to_owned(), CLEAN.replace('\n', "\r\n"), commented, padded, String::new()] {
        let Reading { text: kept, repairs, result, .. } = reading(text.clone());
        assert!(result.is_ok() && repairs.is_empty() && kept == text);
    }
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_repaired(marked.clone(), 4, "byte-order mark");
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_repaired(marked.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), 4, "UTF-16");
        assert_refused(CLEAN.encode_utf16().flat_map(to_bytes).collect::<Vec<_>>(), Rule::NotIr, 1, "zero bytes");
    }
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<_> = marked.chars().flat_map(|c| to_bytes(c.into())).collect();
        assert!(read(bytes.clone(), FileId(0)).repairs.is_empty());
        assert_refused(bytes, Rule::NotIr, 0, "UTF-32");
    }
    assert_repaired(CLEAN.replace('\n', "\r"), 4, "carriage returns");
    assert_refused(&b"\xff\xfe;\0 "[..], Rule::NotIr, 0, "UTF-16");
}

#[test]
fn bytes_that_are_not_utf8_keep_their_values() {
    let module = reading(&b"; caf\xe9\n@s = constant [3 x i8] c\"\xe9\\\xff\""[..]).result.unwrap().module;
    assert!(print(&module).contains(r#"c"\E9\5C\FF""#), "{}", print(&module));
}

#[test]
fn characters_from_terminals_and_word_processors() {
    assert_repaired(CLEAN.replace("define", "\x1b[1;34mdefine\x1b[0m\x1b[K"), 4, "colour codes");
    assert_repaired(CLEAN.replace("  ", "\u{a0}\u{a0}"), 4, "non-breaking");
    assert_repaired(CLEAN.replace("dso_local", "dso_\u{200b}local"), 4, "U+200B");
    assert_repaired(CLEAN.replace("-1", "\u{2212}1").replace("...", "\u{2026}"), 4, "dashes");
    assert_repaired(CLEAN.replace("@main", "@\u{201c}main\u{201d}"), 4, "curly quotes");
    let module = reading("@s = constant [3 x i8] c\"a\r\nb\"\r\n").result.unwrap().module;
    assert!(print(&module).contains(r#"c"a\0Ab""#));
}

#[test]
fn what_surrounds_pasted_text() {
    assert_repaired(format!("It's \"odd:\n```c\nint x;\n```\n```llvm\n{CLEAN}```\nWhy?"), 9, "Markdown");
    assert_repaired(format!("```\n{CLEAN}"), 5, "Markdown");
    assert_repaired(format!("{CLEAN}```\n"), 4, "Markdown");
    assert_repaired(each_line(|_, line| format!("> {line}")), 4, "`>`");
    assert_repaired(each_line(|number, line| format!("{number:6}\t{line}")), 4, "line number");
    assert_repaired(each_line(|number, line| format!("{}:{line}", number + 40)), 4, "line number");
    assert_repaired(format!("$ cat a.ll\n{CLEAN}$ \n"), 5, "shell command");
    assert_repaired(format!("me@box:~/src$ cat a.ll\n{CLEAN}me@box:~/src$\n"), 5, "shell command");
    assert_repaired(format!("*** IR Dump At Start ***\n{CLEAN}*** IR Pass X on main ignored ***\n"), 5, "pass dump");
}

#[test]
fn an_error_in_a_repaired_text_keeps_its_line() {
    assert_refused(format!("```llvm\n{}```", CLEAN.replace("i32 %n", "i32 %m")), Rule::UndefinedName, 9, "%m");
}

#[test]
fn metadata_is_dropped_only_from_filtered_compiler_output() {
    let filtered = CLEAN.replace("() {", "() !dbg !7 {").replace("i32 %n", "i32 %n, !dbg !9");
    assert_repaired(filtered.clone(), 4, "metadata");
    assert_refused(filtered + "!7 = !{}", Rule::UndefinedName, 8, "!9");
    assert_refused("@g = global i8 0, !note !0", Rule::UndefinedName, 1, "!0");
}

#[test]
fn refusals_name_the_cause() {
    let header = "; *** IR Dump After SROAPass on main ***\n";
    assert_refused(format!("{header}{CLEAN}{header}{CLEAN}"), Rule::PassDump, 12, "2 snapshots");
    assert_refused(format!("{header}define ptr @f() {{\n ret ptr @s\n}}"), Rule::PassDump, 3, "lacks `@s`");
    assert_refused(format!("```\n{CLEAN}```\n```\n{CLEAN}```"), Rule::NotIr, 13, "2 fenced blocks");
    assert_refused(CLEAN.replace("@main(", "@app::run(int)("), Rule::Demangled, 4, "demangled");
    assert_refused(CLEAN.replace("  ret", "[truncated; too many lines]\n"), Rule::Truncated, 8, "truncated");
    assert_refused(CLEAN.replace("declare", ";"), Rule::Truncated, 5, "no declarations");
    assert_refused(CLEAN.replace('"', "&quot;"), Rule::NotIr, 2, "HTML");
    assert_refused("// a.c\n#include <stdio.h>\n", Rule::NotIr, 2, "C source");
    assert_refused("\t.text\nmain:\n", Rule::NotIr, 1, "assembly");
    assert_refused(&b"\x7fELF\x02"[..], Rule::NotIr, 0, "ELF");
}
