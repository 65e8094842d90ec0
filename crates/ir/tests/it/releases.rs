//! Printing for older releases of LLVM.

use llvet_ir::{Release, print_for, verify};

use crate::text::{cases, read, through_release};

const CASES: &str = include_str!("../read/releases.txt");

#[test]
fn each_release_gets_its_own_spelling_or_a_refusal() {
    for (name, case) in cases(CASES) {
        let (text, expected) = case.split_once("-->\n").unwrap();
        let module = read(text);
        assert_eq!(verify::verify(&module), [], "{name}");
        let printed = match print_for(&module, name[..2].parse().unwrap()) {
            Ok(printed) => {
                assert_eq!(verify::verify(&read(&printed)), [], "{name}");
                printed
            }
            Err(error) => format!("refused at {}: {}", error.location.line, error.message),
        };
        for line in expected.lines() {
            assert!(printed.lines().any(|it| it.trim() == line), "{name}: no `{line}` in\n{printed}");
        }
    }
}

/// Each case goes to every release from LLVM 14 on, and an older one also to those from its own on.
#[test]
#[ignore = "needs opt-10 to opt-14, opt-16, opt-19 and opt-22"]
fn each_release_reads_what_is_printed_for_it() {
    for (name, case) in cases(CASES).into_iter().filter(|(_, case)| !case.contains("refused at")) {
        let module = read(case.split_once("-->").unwrap().0);
        let first = name[..2].parse::<u32>().unwrap().min(14);
        let releases = [10, 11, 12, 13, 14, 16, 19, 22].into_iter().filter(|&major| major >= first);
        for release in releases.filter_map(Release::new) {
            let printed = through_release(&print_for(&module, release).unwrap(), release);
            assert_eq!(printed.contains("!DICompileUnit"), case.contains("!DICompileUnit"), "{name}, in {release}");
        }
    }
}

#[test]
fn typed_text_does_not_grow_when_it_is_printed_again() {
    for (name, case) in cases(CASES).into_iter().filter(|(name, case)| name < &"14" && !case.contains("refused at")) {
        let reprint = |text: &str| print_for(&read(text), name[..2].parse().unwrap()).unwrap();
        let once = reprint(case.split_once("-->").unwrap().0);
        assert_eq!(reprint(&once).matches("bitcast").count(), once.matches("bitcast").count(), "{name}");
    }
}
