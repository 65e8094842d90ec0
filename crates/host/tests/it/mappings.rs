//! Mappings work by pages, on both engines.

use std::fs;

use llvet_machine::Outcome;
use llvet_run::{Grant, Right};
use llvet_semantics::Rule;
use tempfile::TempDir;

use crate::harness::{Program, run_twins};
use crate::native::builds_agree_with_native;

const PRELUDE: &str = r#"
@name = constant [2 x i8] c"f\00"
@global = global [4096 x i8] zeroinitializer, align 4096
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare ptr @mremap(ptr, i64, i64, i32, ...)
declare i32 @munmap(ptr, i64)
declare i32 @mprotect(ptr, i64, i32)
declare ptr @sbrk(i64)
declare ptr @valloc(i64)
declare void @free(ptr)
declare i32 @open(ptr, i32, ...)
declare i32 @ftruncate(i32, i64)
declare ptr @memset(ptr, i32, i64)
define void @takes(ptr dereferenceable(8) %p) { ret void }
"#;

/// A program that runs `body` with two writable pages, `%p` and `%q`, of one mapping that has been used.
fn program(body: &str) -> Program {
    Program::new(&format!(
        "{PRELUDE}define i32 @main() {{
          %p = call ptr @mmap(ptr null, i64 8192, i32 3, i32 34, i32 -1, i64 0)
          %q = getelementptr inbounds i8, ptr %p, i64 4096
          store i8 1, ptr %p
          store i8 1, ptr %q
          {}
          ret i32 0
        }}",
        body.replace(';', "\n")
    ))
}

#[track_caller]
fn twins(rule: Rule, body: &str) -> String {
    run_twins(program, rule, body)
}

#[test]
#[ignore = "needs clang"]
fn mappings_agree_with_native() {
    builds_agree_with_native(&["clang-22"], "mappings.c", &[&["-O0"], &["-O2"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn processes_share_memory() {
    builds_agree_with_native(&["clang-22"], "shared_memory.c", &[&["-O0"], &["-O2"]], 2);
}

#[test]
fn an_unmapped_page_may_not_be_accessed() {
    let message = twins(Rule::UseAfterFree, "call i32 @munmap(ptr %q, i64 1); store i8 1, ptr <%p|%q>");
    assert_eq!(message, "write of 1 byte at offset 4096 of the 8192-byte mapping reaches a page that was unmapped");
    twins(Rule::UseAfterFree, "call i32 @munmap(ptr %q, i64 1); call ptr @memset(ptr %p, i32 0, i64 <4096|4097>)");
    twins(
        Rule::UseAfterFree,
        "%r = call ptr (ptr, i64, i64, i32, ...) @mremap(ptr %p, i64 8192, i64 9000, i32 1); load i8, ptr <%r|%p>",
    );
    twins(Rule::Dereferenceable, "call i32 @munmap(ptr %q, i64 1); call void @takes(ptr <%p|%q>)");
    // Its addresses are not given out again at once.
    let again = "%r = call ptr @mmap(ptr null, i64 8192, i32 3, i32 34, i32 -1, i64 0)";
    twins(Rule::UseAfterFree, &format!("call i32 @munmap(ptr %p, i64 8192); {again}; load i8, ptr <%r|%p>"));
}

#[test]
fn a_page_allows_only_what_its_protection_does() {
    twins(Rule::WriteToConstant, "call i32 @mprotect(ptr %q, i64 1, i32 1); load i8, ptr %q; store i8 1, ptr <%p|%q>");
    twins(Rule::WriteToConstant, "call i32 @mprotect(ptr %p, i64 8192, i32 <3|1>); store i8 1, ptr %q");
    twins(Rule::OutOfBounds, "call i32 @mprotect(ptr %p, i64 1, i32 <1|0>); load i8, ptr %p");
    twins(Rule::WriteToConstant, "call i32 @mprotect(ptr @global, i64 1, i32 <3|1>); store i8 1, ptr @global");
    twins(
        Rule::OutOfBounds,
        "%b = call ptr @valloc(i64 4096); call i32 @mprotect(ptr %b, i64 1, i32 <1|0>); load i8, ptr %b",
    );
    twins(Rule::OutOfBounds, "%b = call ptr @sbrk(i64 <1|0>); store i8 1, ptr %b");
}

#[test]
fn a_page_beyond_the_end_of_a_file_may_not_be_accessed() {
    let mapped = "call i32 (ptr, i32, ...) @open(ptr @name, i32 66, i32 420); call i32 @ftruncate(i32 3, i64 4097)
        %f = call ptr @mmap(ptr %q, i64 1, i32 1, i32 17, i32 3, i64 4096); load i8, ptr %f";
    twins(Rule::OutOfBounds, &format!("{mapped}; call i32 @ftruncate(i32 3, i64 <4098|4096>); load i8, ptr %f"));
}

#[test]
fn only_the_used_pages_of_a_reservation_count() {
    let touching = |pages: u64| {
        let mut program = program(&format!(
            "%r = call ptr @mmap(ptr null, i64 34359738368, i32 3, i32 16418, i32 -1, i64 0); br label %loop
             loop: %i = phi i64 [0, %0], [%next, %loop]
             %at = getelementptr inbounds [1048576 x i8], ptr %r, i64 %i; store i8 1, ptr %at
             %next = add i64 %i, 1; %more = icmp ult i64 %next, {pages}; br i1 %more, label %loop, label %done
             done:"
        ));
        program.options.max_memory = 1 << 20;
        program.run(0).run.outcome
    };
    assert_eq!(touching(200), Outcome::Exit(0));
    assert!(matches!(touching(300), Outcome::Limit(_)));
}

#[test]
fn what_is_left_in_a_shared_mapping_reaches_a_host_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().canonicalize().unwrap().join("f");
    fs::write(&path, "old").unwrap();
    let text = path.to_str().unwrap();
    let mut program = program(&format!(
        "%path = alloca [{0} x i8]; store [{0} x i8] c\"{text}\\00\", ptr %path
         call i32 (ptr, i32, ...) @open(ptr %path, i32 2)
         %f = call ptr @mmap(ptr null, i64 9, i32 3, i32 1, i32 3, i64 0); call ptr @memset(ptr %f, i32 110, i64 9)",
        text.len() + 1
    ));
    program.grants = vec![Grant::open(folder.path(), Right::ReadAndWrite).unwrap()];
    assert_eq!(program.run(0).status(), 0);
    assert_eq!(fs::read_to_string(path).unwrap(), "nnn");
}

#[test]
fn what_cannot_be_modelled_is_unsupported() {
    for body in [
        "call i32 @munmap(ptr @global, i64 4096)",
        "call ptr @mmap(ptr @global, i64 4096, i32 3, i32 50, i32 -1, i64 0)",
        "call ptr @mmap(ptr %q, i64 8192, i32 3, i32 50, i32 -1, i64 0)",
        "%local = alloca [4096 x i8], align 4096; call i32 @mprotect(ptr %local, i64 1, i32 0)",
        "call i32 @mprotect(ptr %p, i64 1, i32 7); call void %p()",
    ] {
        let outcome = program(body).run(0).run.outcome;
        assert!(matches!(outcome, Outcome::Unsupported(_)), "{body}: {outcome:?}");
    }
}
