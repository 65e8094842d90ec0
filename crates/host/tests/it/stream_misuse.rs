//! Undefined uses of stdio are reported, and their defined twins are not.

use std::process::Command;

use llvet_semantics::Rule;

use crate::harness::{Program, compile, source};

#[test]
#[ignore = "needs clang"]
fn each_mistake_is_reported() {
    let flags = ["-w", "-fno-builtin", "-S", "-emit-llvm", "-o-"];
    let mut program = Program::new(&compile(Command::new("clang-22").args(flags).arg(source("stream_mistakes.c"))));
    let contract = "read-after-write write-after-read buffer-shared atoi atol scan-int scan-char scan-skipped \
        scan-length alternate precision short-string zero-string short-float wide-count";
    for (rule, names) in [
        (Rule::LibraryContract, contract),
        (Rule::OutOfBounds, "buffer-too-small size-too-large"),
        (Rule::UseAfterFree, "buffer-freed-before-write buffer-freed-before-flush buffer-freed-before-read"),
        (Rule::UseAfterReturn, "buffer-dead-at-exit"),
    ] {
        for name in names.split_whitespace() {
            println!("{name}");
            program.args = vec![name.to_owned()];
            assert_eq!(program.run(0).status(), 0);
            program.args.push("wrong".to_owned());
            program.run(0).broke(rule);
        }
    }
}
