//! Reading goes on after an error, and reports each fault once.

use std::fmt::Write;

use llvet_ir::{FileId, ParseOptions, parse_all};

use crate::text::cases;

/// The line of each error in `text`.
fn blamed_lines(text: &str) -> Vec<usize> {
    let Err(refusal) = parse_all(text, FileId(0), &ParseOptions::default()) else { return Vec::new() };
    refusal.into_findings().iter().map(|finding| finding.location.line as usize).collect()
}

#[test]
fn each_fault_is_reported_and_nothing_else() {
    for (name, text) in cases(include_str!("../read/recovery.txt")) {
        let mut marked = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let count = line.split_once("; here").map_or(0, |(_, marks)| marks.matches('!').count());
            marked.extend(std::iter::repeat_n(index + 1, count));
        }
        assert_eq!(blamed_lines(text), marked, "{name}");
    }
}

/// Anything slower than linear would not end.
#[test]
fn errors_in_their_thousands_are_all_reported() {
    const COUNT: usize = 20_000;
    let mut text = "define void @long(i64 %x) {\n".to_owned();
    for index in 0..COUNT {
        writeln!(text, "%a{index} = add i32 %x, %missing{index}").unwrap();
    }
    text += "ret void }\n";
    for index in 0..COUNT {
        writeln!(text, "define i8 @f{index}(i64 %x) {{ ret i8 %x }}\n@g{index} = global i8 null").unwrap();
    }
    assert_eq!(blamed_lines(&text).len(), 4 * COUNT);
}

#[test]
fn what_remains_of_a_damaged_module_can_be_verified() {
    let language = include_str!("../read/language.ll");
    let words: Vec<&str> = language.split(' ').collect();
    let places: Vec<usize> = (0..words.len()).filter(|&place| !words[place].is_empty()).step_by(11).collect();
    let replacements = ["i7", "%nothing", "", "double", "@nothing", "void", "0", "}"];
    let mut refused = 0;
    for (&place, replacement) in places.iter().zip(replacements.iter().cycle()) {
        let mut damaged = words.clone();
        damaged[place] = replacement;
        refused += usize::from(!blamed_lines(&damaged.join(" ")).is_empty());
    }
    assert!(refused > places.len() / 2);
}
