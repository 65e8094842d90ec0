//! Misuse of the library. Each case differs from its clean twin in one operand.

use llvet_machine::Outcome;
use llvet_semantics::Rule;

use crate::harness::{Program, run_twins};

const PRELUDE: &str = r#"
@two = constant [3 x i8] c"21\00"
@three = constant [4 x i8] c"321\00"
@four = constant [5 x i8] c"4321\00"
@unended = constant [3 x i8] c"321"
@text = constant [3 x i8] c"%s\00"
@number = constant [3 x i8] c"%d\00"
@long = constant [4 x i8] c"%ld\00"
@kept = global ptr null
@buffer = global [200 x i8] zeroinitializer
declare ptr @malloc(i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare ptr @strcpy(ptr, ptr)
declare ptr @strncpy(ptr, ptr, i64)
declare ptr @strcat(ptr, ptr)
declare i64 @strlen(ptr)
declare ptr @strtok(ptr, ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @printf(ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @sscanf(ptr, ptr, ...)
declare i64 @read(i32, ptr, i64)
declare ptr @tmpfile()
declare i32 @fclose(ptr)
declare i32 @fflush(ptr)
declare i32 @isalpha(i32)
declare i32 @abs(i32)
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @regcomp(ptr, ptr, i32)
declare i32 @regexec(ptr, ptr, i64, ptr, i32)
declare void @regfree(ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @pthread_mutex_destroy(ptr)
declare i32 @pthread_rwlock_rdlock(ptr)
declare i32 @pthread_rwlock_unlock(ptr)
declare i32 @pthread_rwlock_destroy(ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare i32 @nowhere()
declare i32 @mallopt(i32, i32)
declare void @srand(i32)
declare double @sqrt(double)
declare i32 @pthread_sigmask(i32, ptr, ptr)
define i32 @equal(ptr %a, ptr %b) { ret i32 0 }
define i32 @set_and_return(ptr %buffer) {
  %again = call i32 @_setjmp(ptr %buffer)
  ret i32 %again
}
"#;

/// A program that runs `body` with the 4-byte blocks `%p`, which is unwritten, and `%q`.
fn program(body: &str) -> Program {
    let start = "%p = call ptr @malloc(i64 4)\n%q = call ptr @malloc(i64 4)\nstore i32 0, ptr %q";
    Program::new(&format!("{PRELUDE}define i32 @main() {{\n{start}\n{}\nret i32 0\n}}", body.replace(';', "\n")))
}

#[track_caller]
fn twins(rule: Rule, body: &str) -> String {
    run_twins(program, rule, body)
}

#[test]
fn a_read_write_lock_may_not_be_destroyed_while_it_is_held() {
    let held = "%l = alloca [56 x i8], align 8; store [56 x i8] zeroinitializer, ptr %l; call i32 @pthread_rwlock_rdlock(ptr %l)";
    twins(
        Rule::LibraryContract,
        &format!("{held}; <call i32 @pthread_rwlock_unlock(ptr %l)|>; call i32 @pthread_rwlock_destroy(ptr %l)"),
    );
}

#[test]
fn writing_past_the_end_is_reported_like_a_store() {
    let message = twins(Rule::OutOfBounds, "call ptr @strcpy(ptr %p, ptr <@three|@four>)");
    assert!(message.contains("5 bytes"), "{message}");
    twins(Rule::OutOfBounds, "call ptr @strncpy(ptr %p, ptr @two, i64 <4|5>)");
    twins(Rule::OutOfBounds, "store i16 65, ptr %p; call ptr @strcat(ptr %p, ptr <@two|@three>)");
    twins(Rule::OutOfBounds, "call ptr @memset(ptr %p, i32 0, i64 <4|5>)");
    twins(Rule::OutOfBounds, "call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @number, i32 <999|1000>)");
    twins(Rule::OutOfBounds, "call i32 (ptr, ptr, ...) @sscanf(ptr <@three|@four>, ptr @text, ptr %p)");
    twins(Rule::OutOfBounds, "call i32 (ptr, ptr, ...) @sscanf(ptr @two, ptr <@number|@long>, ptr %p)");
    twins(Rule::OutOfBounds, "call i64 @read(i32 0, ptr %p, i64 <4|5>)");
    twins(Rule::OutOfBounds, "call void @qsort(ptr %q, i64 <2|3>, i64 2, ptr @equal)");
}

#[test]
fn reading_past_the_end_is_reported_like_a_load() {
    twins(Rule::OutOfBounds, "call i64 @strlen(ptr <@three|@unended>)");
    twins(Rule::OutOfBounds, "call i32 (ptr, ...) @printf(ptr @text, ptr <@three|@unended>)");
    twins(Rule::OutOfBounds, "call i32 @memcmp(ptr @unended, ptr @three, i64 <3|4>)");
}

#[test]
fn what_the_library_inspects_must_be_defined() {
    twins(Rule::LibraryInput, "call i64 @strlen(ptr <%q|%p>)");
    twins(Rule::LibraryInput, "call i32 (ptr, ...) @printf(ptr @number, i32 <1|poison>)");
    twins(Rule::LibraryInput, "call i32 @pthread_mutex_destroy(ptr <%q|%p>)");
}

#[test]
fn overlapping_and_constant_destinations_are_reported() {
    twins(Rule::Overlap, "%r = getelementptr i8, ptr %q, i64 <2|1>; call ptr @memcpy(ptr %r, ptr %q, i64 2)");
    twins(
        Rule::Overlap,
        "call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @number, i32 1); call ptr @strcpy(ptr <%q|%p>, ptr %p)",
    );
    twins(Rule::WriteToConstant, "call ptr @strcpy(ptr %p, ptr @three); call ptr @strtok(ptr <%p|@three>, ptr @two)");
}

#[test]
fn released_things_may_not_be_used() {
    twins(Rule::InvalidFree, "call void @free(ptr <%p|@kept>)");
    twins(Rule::UseAfterFree, "%r = call ptr @realloc(ptr %q, i64 4); call i64 @strlen(ptr <%r|%q>)");
    twins(Rule::UseAfterFree, "%f = call ptr @tmpfile(); call i32 <@fflush|@fclose>(ptr %f); call i32 @fclose(ptr %f)");
    let search = "call i32 @regexec(ptr @buffer, ptr @three, i64 0, ptr null, i32 0)";
    let compile = "call i32 @regcomp(ptr @buffer, ptr @two, i32 0)";
    twins(Rule::LibraryContract, &format!("{compile}; <|call void @regfree(ptr @buffer)>; {search}"));
}

#[test]
fn broken_contracts_are_reported() {
    twins(Rule::LibraryContract, "call i32 (ptr, ...) @printf(ptr @number<, i32 1|>)");
    twins(Rule::LibraryContract, "call i32 (ptr, ...) @printf(ptr @number, <i32 1|double 1.0>)");
    twins(Rule::LibraryContract, "call i32 @isalpha(i32 <255|256>)");
    twins(Rule::LibraryContract, "call i32 @abs(i32 <-2147483647|-2147483648>)");
    twins(
        Rule::LibraryContract,
        "<call i32 @pthread_mutex_lock(ptr @buffer)|>; call i32 @pthread_mutex_unlock(ptr @buffer)",
    );
    let jump =
        "br i1 %first, label %jump, label %end; jump:; call void @longjmp(ptr @buffer, i32 1); unreachable; end:";
    twins(
        Rule::LongJump,
        &format!("%n = call i32 <@_setjmp|@set_and_return>(ptr @buffer); %first = icmp eq i32 %n, 0; {jump}"),
    );
}

#[test]
fn a_call_must_match_the_signature() {
    twins(Rule::CallSignature, "call ptr @malloc(<i64|i32> 4)");
    twins(Rule::CallSignature, "call <double|float> @sqrt(double 4.0)");
    twins(Rule::CallSignature, "call <i32|double> @strlen(ptr @two)");
    // The body of `mallopt` reads neither argument.
    twins(Rule::CallSignature, "call i32 @mallopt(i32 1<, i32 2|>)");
    twins(Rule::CallSignature, "call i32 @mallopt(i32 1, <i32 2|double 2.0>)");
    twins(Rule::LibraryInput, "call i32 @mallopt(i32 1, i32 <2|poison>)");
}

#[test]
fn calls_without_a_prototype_and_merged_functions_match() {
    let calls = "call i32 (i32, ...) @abs(i32 1, double 2.0); call void @abs(i32 1); call void @srand(i64 1);
        %address = ptrtoint ptr @two to i64; call ptr @strlen(i64 %address)";
    assert_eq!(program(calls).run(0).status(), 0);
}

#[test]
fn a_thread_function_returns_its_error_number() {
    let body = "%error = call i32 @pthread_sigmask(i32 99, ptr @buffer, ptr null); ret i32 %error; unused:";
    assert_eq!(program(body).run(0).status(), 22);
}

#[test]
fn only_unreachable_blocks_leak() {
    let leaks = |body: &str| {
        let mut program = program(body);
        program.options.checks.set(Rule::Leak, true);
        program.run(0).run.leaks.into_iter().map(|leak| leak.message()).collect::<Vec<_>>()
    };
    assert!(leaks("call void @free(ptr %p); store ptr %q, ptr @kept; call ptr @tmpfile()").is_empty());
    assert_eq!(leaks("call void @free(ptr %p)"), ["4 bytes in 1 block allocated here cannot be reached at exit"]);
}

#[test]
fn an_unknown_function_is_unsupported_once_it_is_called() {
    let outcome = program("call i32 @nowhere()").run(0).run.outcome;
    assert!(matches!(&outcome, Outcome::Unsupported(finding) if finding.message().contains("@nowhere")), "{outcome:?}");
}
