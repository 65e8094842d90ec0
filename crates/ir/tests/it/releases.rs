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

#[test]
#[ignore = "needs opt-14, opt-16, opt-19 and opt-22"]
fn each_release_reads_what_is_printed_for_it() {
    for (_, case) in cases(CASES).into_iter().filter(|(_, case)| !case.contains("refused at")) {
        let module = read(case.split_once("-->").unwrap().0);
        for release in [14, 16, 19, 22].into_iter().filter_map(Release::new) {
            through_release(&print_for(&module, release).unwrap(), release);
        }
    }
}
