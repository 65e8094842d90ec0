//! What the model of Linux cannot answer ends the run, and is not guessed.

use llvet_machine::Outcome;

use crate::harness::Program;

const PRELUDE: &str = r#"
@name = constant [2 x i8] c"f\00"
@zeros = global [16 x i64] zeroinitializer
declare i32 @open(ptr, i32, ...)
declare i32 @close(i32)
declare i64 @write(i32, ptr, i64)
declare i32 @dprintf(i32, ptr, ...)
declare i32 @pipe2(ptr, i32)
declare i32 @ioctl(i32, i64, ...)
declare i32 @fchmod(i32, i32)
declare i32 @raise(i32)
declare i32 @setrlimit(i32, ptr)
declare i32 @sleep(i32)
declare i32 @clock_nanosleep(i32, i32, ptr, ptr)
"#;

/// Runs `body` with the file "f" as descriptors 3 and 4, and a pipe that nobody
/// reads as descriptor 6.
fn outcome(body: &str) -> Outcome {
    let text = format!(
        "{PRELUDE}define i32 @main() {{
          %room = alloca i64
          call i32 (ptr, i32, ...) @open(ptr @name, i32 66, i32 420)
          call i32 (ptr, i32, ...) @open(ptr @name, i32 2)
          call i32 @pipe2(ptr %room, i32 0)
          call i32 @close(i32 5)
          {}
          ret i32 0
        }}",
        body.replace(';', "\n")
    );
    Program::new(&text).run(0).run.outcome
}

#[test]
fn a_request_that_is_not_modelled_is_unsupported() {
    assert_eq!(outcome(""), Outcome::Exit(0));
    for body in [
        "call i32 (i32, i64, ...) @ioctl(i32 3, i64 2, ptr %room)",
        "call i32 @fchmod(i32 1, i32 0)",
        "call i32 @pipe2(ptr %room, i32 16384)",
        "call i32 @setrlimit(i32 7, ptr @zeros)",
        "call i32 (ptr, i32, ...) @open(ptr @name, i32 2097152)",
        "call i32 @raise(i32 19)",
        "call i32 @clock_nanosleep(i32 2, i32 0, ptr @zeros, ptr null)",
    ] {
        let outcome = outcome(body);
        assert!(matches!(outcome, Outcome::Unsupported(_)), "{body}: {outcome:?}");
    }
}

#[test]
fn a_write_that_nobody_reads_is_fatal_by_default() {
    for body in ["call i64 @write(i32 6, ptr @name, i64 1)", "call i32 (i32, ptr, ...) @dprintf(i32 6, ptr @name)"] {
        let outcome = outcome(body);
        assert!(
            matches!(&outcome, Outcome::Abort(finding) if finding.message().contains("Broken pipe")),
            "{outcome:?}"
        );
    }
}
