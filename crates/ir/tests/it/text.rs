//! What the tests of reading, printing and linking share.

use std::io::Write;
use std::process::{Command, Stdio};

use llvet_ir::{Error, FileId, Module, Release, STACK_SIZE, parse, print};

/// The name and body of each `=== name` case in a file.
pub fn cases(file: &str) -> Vec<(&str, &str)> {
    let cases: Vec<_> = file.split("\n=== ").skip(1).map(|case| case.split_once('\n').unwrap()).collect();
    assert!(!cases.is_empty());
    cases
}

#[track_caller]
pub fn read(text: &str) -> Module {
    parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error}\n{text:.2000}"))
}

#[track_caller]
pub fn refusal(text: &str) -> Error {
    parse(text, FileId(0)).err().unwrap_or_else(|| panic!("accepted:\n{text:.2000}"))
}

#[track_caller]
pub fn reprint(text: &str) -> String {
    print(&read(text))
}

pub fn with_stack(bytes: usize, test: impl FnOnce() + Send + 'static) {
    assert!(bytes <= STACK_SIZE);
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

/// `text` as LLVM 22 verifies and prints it.
#[track_caller]
pub fn through_llvm(text: &str) -> String {
    through_release(text, Release::NEWEST)
}

/// `text` as one release of LLVM verifies and prints it.
#[track_caller]
pub fn through_release(text: &str, release: Release) -> String {
    let mut command = Command::new(format!("opt-{release}"));
    // LLVM 14 is given typed pointers where there are statepoints.
    if text.contains("ptr") {
        command.args(release.tool_options());
    }
    command.args(["-S", "-passes=verify"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut opt = command.spawn().expect("that release of opt is installed");
    opt.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = opt.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
