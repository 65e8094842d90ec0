//! The modules in `tests/verify`, one a line, each under a heading that says what must be found in it.
//!
//! `[valid]` has no finding, `[RULE]` is invalid, and `[warning RULE]` is valid with warnings of just that rule.
//! What follows `|>` on a line is the body of a function with the parameters of [`module_text`].

use std::io::Write;
use std::process::{Command, Stdio};

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{FileId, ParseOptions, parse_with, verify};

const ABBREVIATIONS: [(&str, &str); 3] = [
    ("SAFEPOINT", "STATEPOINT(i64 0, i32 0, ptr elementtype(void ()) %p, i32 0, i32 0, i32 0, i32 0)"),
    ("STATEPOINT", "call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0"),
    (
        "DEBUG",
        r#"!llvm.dbg.cu = !{!0} !llvm.module.flags = !{!2} !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
        !1 = !DIFile(filename: "a", directory: "") !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = distinct !DISubprogram(unit: !0) !4 = distinct !DISubprogram(unit: !0) !5 = !DILocation(scope: !3)
        !6 = !DILocalVariable(scope: !3, type: !DIBasicType(size: 32))"#,
    ),
];

pub struct Case {
    pub heading: String,
    pub line: String,
}

pub fn cases() -> Vec<Case> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/verify")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut cases = Vec::new();
    for text in paths.iter().map(|path| std::fs::read_to_string(path).unwrap()) {
        let mut heading = "";
        for line in text.lines() {
            match line.strip_prefix('[') {
                Some(rest) => heading = rest.trim_end_matches(']'),
                None => cases.push(Case { heading: heading.to_owned(), line: line.to_owned() }),
            }
        }
    }
    cases
}

pub fn module_text(line: &str) -> String {
    let text = ABBREVIATIONS.iter().fold(line.to_owned(), |text, (short, long)| text.replace(short, long));
    let Some((top, body)) = text.split_once("|>") else { return text };
    let header = "define void @test(i1 %c, i32 %i, i64 %l, float %x, ptr %p, <4 x i32> %v)";
    format!("{top}\n{header} gc \"statepoint-example\" personality ptr null {{\nentry:\n{body}\n  ret void\n}}\n")
}

fn findings(text: &str) -> Vec<Finding> {
    let parsed = match parse_with(text, FileId(0), &ParseOptions::default()) {
        Ok(parsed) => parsed,
        Err(error) => return vec![error.into()],
    };
    verify::verify(&parsed.module)
}

#[test]
fn each_case_breaks_the_rule_of_its_heading() {
    let mut wrong = Vec::new();
    for Case { heading, line } in cases() {
        let found = findings(&module_text(&line));
        let holds = match heading.strip_prefix("warning ") {
            _ if heading == "valid" => found.is_empty(),
            Some(rule) => !found.is_empty() && found.iter().all(|it| !it.is_error() && it.rule.name() == rule),
            // The parser itself refuses what is wrong within one construct.
            None => found.iter().any(|it| it.is_error() && (it.rule.name() == heading || it.rule == Rule::IllFormed)),
        };
        if !holds {
            wrong.push(format!(
                "[{heading}] {line}\n    {:?}",
                found.iter().map(Finding::to_string).collect::<Vec<_>>()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_of_the_verifier_has_a_case() {
    let headings: Vec<String> = cases().into_iter().map(|case| case.heading.replace("warning ", "")).collect();
    let tested_elsewhere = [
        Rule::BlockTerminator,
        Rule::BlockMembership,
        Rule::DanglingReference,
        Rule::StaleAnalysis,
        Rule::InvalidType,
        Rule::MetadataDropped,
    ];
    let from_verifier = Rule::ALL.iter().skip_while(|&&rule| rule != Rule::BlockTerminator);
    for rule in from_verifier.take_while(|&&rule| rule != Rule::ConstantOutOfBounds) {
        assert!(tested_elsewhere.contains(rule) || headings.iter().any(|heading| heading == rule.name()), "{rule:?}");
        assert_eq!(Rule::from_name(rule.name()), Some(*rule));
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_agrees_with_each_heading() {
    for Case { heading, line } in cases() {
        let mut command = Command::new("opt-22");
        command.args(["-passes=verify", "-disable-output"]).stdin(Stdio::piped()).stderr(Stdio::null());
        let mut opt = command.spawn().expect("opt-22 is installed");
        opt.stdin.take().unwrap().write_all(module_text(&line).as_bytes()).unwrap();
        let is_valid = heading == "valid" || heading.starts_with("warning ");
        assert_eq!(opt.wait().unwrap().success(), is_valid, "[{heading}] {line}");
    }
}

#[test]
fn every_error_is_reported_on_its_line() {
    let text = "@g = common global i8 1
define void @f(i1 %c) {
entry:
  br i1 %c, label %arm, label %side
arm:
  %a = add i32 1, 1
  br label %join
side:
  br label %join
join:
  %p = phi i8 [ 0, %arm ]
  %b = add i32 %a, 1
  br label %entry
}";
    let found = findings(text);
    let places: Vec<_> = found.iter().map(|finding| (finding.location.line, finding.rule)).collect();
    assert_eq!(
        places,
        [(1, Rule::Linkage), (11, Rule::PhiEntries), (12, Rule::Dominance), (13, Rule::EntryPredecessor)]
    );
    assert_eq!(found[2].note.as_deref(), Some("this path avoids the definition: `%entry` -> `%side` -> `%join`"));
    assert_eq!(found[2].related.as_ref().unwrap().0.line, 6);
}

#[test]
fn long_chains_and_cycles_need_no_stack() {
    let count = 30_000;
    let mut text = format!("@a{count} = alias i8, ptr @a0\n!{count} = distinct !DILexicalBlock(scope: !0)\n");
    text += "define void @f() !dbg !DISubprogram(isDefinition: false) {\n ret void, !dbg !DILocation(scope: !0)\n}\n";
    for n in 0..count {
        text += &format!("@a{n} = alias i8, ptr @a{0}\n!{n} = distinct !DILexicalBlock(scope: !{0})\n", n + 1);
    }
    let found = findings(&text);
    assert_eq!(found.iter().filter(|finding| finding.rule == Rule::Alias).count(), count + 1);
    assert!(found.iter().any(|finding| finding.message.contains("not in this function's subprogram")));
}
