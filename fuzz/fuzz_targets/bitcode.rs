//! Reads arbitrary bytes as bitcode, then verifies, lints and prints each module.
//!
//! Beyond not panicking, a valid module must print as text that is valid too.

#![no_main]

use libfuzzer_sys::fuzz_target;
use llvet_ir::{FileId, Module, bitcode, parse, print, verify};

fn first_error(module: &Module) -> Option<String> {
    verify::verify(module).into_iter().find(|finding| finding.is_error()).map(|finding| finding.message)
}

fuzz_target!(|bytes: &[u8]| {
    for unit in bitcode::split(bytes).unwrap_or_default() {
        let Ok(module) = unit.read(FileId(0)).map(|parsed| parsed.module) else { continue };
        let text = print(&module);
        if first_error(&module).is_some() {
            continue;
        }
        llvet_lint::lint(&module);
        let again =
            parse(&text, FileId(1)).unwrap_or_else(|error| panic!("the printed text is refused: {error}\n{text}"));
        assert_eq!(first_error(&again), None, "the printed text is invalid:\n{text}");
    }
});
