//! The quick slice of the library against glibc. The long form is the crate's command, with `--library`.

use llvet_crosscheck::library::{Subject, compare};

const CASES: u64 = 250;

#[test]
#[ignore = "needs clang"]
fn every_subject_agrees_with_its_native_run() {
    for name in Subject::names().unwrap() {
        let tally = compare(&Subject::build(&name).unwrap(), 0..CASES).unwrap();
        assert!(tally.mismatches.is_empty() && tally.is_telling(), "{tally}");
    }
}

/// The fault is a `mktime` that takes no notice of the zone or of `tm_isdst`.
#[test]
#[ignore = "needs clang"]
fn a_wrong_answer_is_caught() {
    let with_fault = |text: &str| text.replace("call i64 @mktime(", "call i64 @timegm(");
    let tally = compare(&Subject::build_with_fault("time", with_fault).unwrap(), 0..CASES).unwrap();
    assert!(tally.mismatches.iter().any(|mismatch| mismatch.account.contains("mktime")), "{tally}");
}
