//! The reproducers in docs/findings are programs that LLVM has no right to change.

use std::fs;

use llvet_machine::EngineKind;

use crate::harness::{output, read};

#[test]
fn each_reproducer_is_defined_exits_with_zero_and_is_listed() {
    let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");
    let page = fs::read_to_string(format!("{docs}/findings.md")).unwrap();
    let files: Vec<_> = fs::read_dir(format!("{docs}/findings")).unwrap().map(Result::unwrap).collect();
    assert_eq!(files.len(), page.matches("](findings/").count());
    for file in files {
        let name = file.file_name().into_string().unwrap();
        assert!(page.contains(&format!("](findings/{name})")), "{name} is not listed");
        let module = read(&fs::read_to_string(file.path()).unwrap()).unwrap();
        assert_eq!(output(&module, EngineKind::Reference, 1), Ok(String::new()), "{name}");
    }
}
