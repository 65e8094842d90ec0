//! Reads arbitrary bytes as IR, then verifies, lints, links and prints whatever parses.
//!
//! Beyond not panicking, a valid module must print as text that is valid too and that prints the same again, and
//! what it prints for an older release must be valid.
//! libFuzzer's main thread has an ordinary stack, which is enough for inputs of the default length.

#![no_main]

use libfuzzer_sys::fuzz_target;
use llvet_input::repair;
use llvet_ir::{FileId, Module, Release, link, parse, print, print_for, verify};

fn first_error(module: &Module) -> Option<String> {
    verify::verify(module).into_iter().find(|finding| finding.is_error()).map(|finding| finding.message)
}

fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = repair::read(bytes.to_vec(), FileId(0)).result.map(|parsed| parsed.module) else {
        return;
    };
    let text = print(&module);
    if first_error(&module).is_some() {
        return;
    }
    llvet_lint::lint(&module);
    let again = parse(&text, FileId(1)).unwrap_or_else(|error| panic!("the printed text is refused: {error}\n{text}"));
    assert_eq!(first_error(&again), None, "the printed text is invalid:\n{text}");
    assert_eq!(print(&again), text, "printing is not stable");
    let release = Release::new(10 + bytes.len() as u32 % 13).expect("10 to 22 are known");
    if let Ok(old) = print_for(&module, release) {
        let read = parse(&old, FileId(3)).unwrap_or_else(|error| panic!("{release}'s text is refused: {error}\n{old}"));
        assert_eq!(first_error(&read), None, "{release}'s text is invalid:\n{old}");
    }
    if let Ok(linked) = link([module, again]) {
        let text = print(&linked);
        parse(&text, FileId(2)).unwrap_or_else(|error| panic!("the linked text is refused: {error}\n{text}"));
    }
});
