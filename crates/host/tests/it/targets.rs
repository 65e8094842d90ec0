//! On another target, a correct call of the library runs or is `unsupported`.

use llvet_machine::Outcome;

use crate::harness::{Ending, Program};

const LP64: &str = "e-i64:64";
const ILP32: &str = "e-p:32:32-i64:64";

const RISCV: (&str, &str) = ("riscv64-unknown-linux-gnu", LP64);
const AARCH64: (&str, &str) = ("aarch64-unknown-linux-gnu", LP64);
const MACOS: (&str, &str) = ("arm64-apple-macosx14.0.0", LP64);
const WINDOWS: (&str, &str) = ("x86_64-pc-windows-msvc19.33.0", LP64);
const I386: (&str, &str) = ("i386-unknown-linux-gnu", "e-p:32:32");
const WASM: (&str, &str) = ("wasm32-unknown-wasi", ILP32);
const S390X: (&str, &str) = ("s390x-unknown-linux-gnu", "E-i64:64");

/// Runs `body` as `main`, where `@format` holds `format`.
fn run((triple, layout): (&str, &str), format: &str, declarations: &str, body: &str) -> Ending {
    let (size, body) = (format.len() + 1, body.replace(';', "\n"));
    let text = format!(
        "target datalayout = \"{layout}\"
        target triple = \"{triple}\"
        @format = constant [{size} x i8] c\"{format}\\00\"
        @buffer = global [256 x i8] zeroinitializer
        declare i32 @printf(ptr, ...)
        {declarations}
        define i32 @main() {{\n{body}\nret i32 0\n}}"
    );
    Program::new(&text).run(0)
}

#[track_caller]
fn assert_prints(ending: Ending, expected: &str) {
    assert_eq!((ending.status(), ending.stdout.as_str()), (0, expected));
}

#[track_caller]
fn assert_unsupported(ending: Ending) {
    assert!(matches!(ending.run.outcome, Outcome::Unsupported(_)), "{:?}", ending.run.outcome);
}

#[test]
fn a_va_list_that_is_passed_by_value_is_a_copy() {
    let say_twice = "declare i32 @vprintf(ptr, ptr)
        define void @say(ptr %format, ...) {
          %list = alloca ptr
          call void @llvm.va_start.p0(ptr %list)
          %arguments = load ptr, ptr %list
          call i32 @vprintf(ptr %format, ptr %arguments)
          call i32 @vprintf(ptr %format, ptr %arguments)
          call void @llvm.va_end.p0(ptr %list)
          ret void
        }";
    let call = "call void (ptr, ...) @say(ptr @format, i32 4, double 0.5, i64 -7, ptr @format)";
    for target in [RISCV, MACOS, WINDOWS, I386, WASM] {
        assert_prints(run(target, "%d %g %lld %.2s,", say_twice, call), "4 0.5 -7 %d,4 0.5 -7 %d,");
    }
}

#[test]
fn an_unknown_va_list_is_unsupported() {
    let call = "call i32 @vprintf(ptr @format, ptr @buffer)";
    assert_unsupported(run(S390X, "%d", "declare i32 @vprintf(ptr, ptr)", call));
    let call = "call i32 @vprintf(ptr @format, [1 x i32] zeroinitializer)";
    assert_unsupported(run(
        ("armv7-unknown-linux-gnueabihf", ILP32),
        "%d",
        "declare i32 @vprintf(ptr, [1 x i32])",
        call,
    ));
}

#[test]
fn long_and_size_t_have_the_widths_of_the_target() {
    for (target, long, size, greatest) in [
        (WINDOWS, "i32", "i64", "2147483647"),
        (I386, "i32", "i32", "2147483647"),
        (S390X, "i64", "i64", "99999999999"),
    ] {
        let declarations = format!(
            "@digits = constant [12 x i8] c\"99999999999\\00\"
            declare {long} @strtol(ptr, ptr, i32)
            declare {size} @strlen(ptr)"
        );
        let body = format!(
            "%value = call {long} @strtol(ptr @digits, ptr null, i32 10); %length = call {size} @strlen(ptr @digits);
            call i32 (ptr, ...) @printf(ptr @format, {long} %value, {size} %length)"
        );
        assert_prints(run(target, "%ld %zu", &declarations, &body), &format!("{greatest} 11"));
    }
}

#[test]
fn long_double_is_that_of_the_target() {
    let print =
        |target, operand| run(target, "%Lg", "", &format!("call i32 (ptr, ...) @printf(ptr @format, {operand})"));
    assert_prints(print(MACOS, "double 1.5"), "1.5");
    assert_prints(print(AARCH64, "fp128 0xL00000000000000003FFF800000000000"), "1.5");
    assert_unsupported(print(S390X, "ptr @buffer"));
    assert_unsupported(run(S390X, "", "declare void @sqrtl(ptr, ptr)", "call void @sqrtl(ptr @buffer, ptr @buffer)"));
}

#[test]
fn what_another_library_may_mean_differently_is_unsupported() {
    for format in ["%I64d", "%ls", "%S", "%wd"] {
        assert_unsupported(run(WINDOWS, format, "", "call i32 (ptr, ...) @printf(ptr @format, ptr @buffer)"));
    }
    for (target, function, types) in [
        (I386, "i32 @lseek", &["i32", "i32", "i32"][..]),
        (("mips-linux-gnu", "E-p:32:32"), "ptr @strerror", &["i32"]),
        (WINDOWS, "i64 @wcslen", &["ptr"]),
        (WASM, "i64 @time", &["ptr"]),
        (MACOS, "i32 @pthread_mutex_lock", &["ptr"]),
        (MACOS, "ptr @strerror", &["i32"]),
        (S390X, "i32 @stat", &["ptr", "ptr"]),
        (MACOS, "[2 x i64] @ldiv", &["i64", "i64"]),
        (MACOS, "void @_ZNSt6localeC1Ev", &["ptr"]),
        (("avr", "e-p:16:8"), "i16 @abs", &["i16"]),
    ] {
        let args: Vec<_> =
            types.iter().map(|&ty| if ty == "ptr" { "ptr @buffer".into() } else { format!("{ty} 1") }).collect();
        let declaration = format!("declare {function}({})", types.join(", "));
        assert_unsupported(run(target, "", &declaration, &format!("call {function}({})", args.join(", "))));
    }
}

#[test]
fn what_needs_only_the_sizes_of_types_runs_everywhere() {
    for (target, count, first) in [(WINDOWS, "i32", "17767"), (WASM, "i32", "1804289383"), (S390X, "i64", "1804289383")]
    {
        let declarations = format!("declare i32 @rand()\ndeclare {count} @write(i32, ptr, {count})");
        let body = format!(
            "call {count} @write(i32 1, ptr @format, {count} 1); %first = call i32 @rand();
            call i32 (ptr, ...) @printf(ptr @format, i32 %first)"
        );
        assert_prints(run(target, "%d", &declarations, &body), &format!("%{first}"));
    }
}

#[test]
fn threads_and_errors_are_the_same_on_most_of_linux() {
    for (target, long) in [(I386, "i32"), (S390X, "i64"), (("aarch64-linux-musl", LP64), "i64")] {
        let declarations = format!(
            "declare i32 @pthread_create(ptr, ptr, ptr, ptr)
            declare i32 @pthread_join({long}, ptr)
            declare ptr @strerror(i32)
            define ptr @describe(ptr %unused) {{
              %text = call ptr @strerror(i32 2)
              ret ptr %text
            }}"
        );
        let body = format!(
            "%slot = alloca ptr; call i32 @pthread_create(ptr %slot, ptr null, ptr @describe, ptr null);
            %thread = load {long}, ptr %slot; call i32 @pthread_join({long} %thread, ptr %slot);
            %text = load ptr, ptr %slot; call i32 (ptr, ...) @printf(ptr @format, ptr %text)"
        );
        assert_prints(run(target, "%s", &declarations, &body), "No such file or directory");
    }
}

#[test]
fn aarch64_has_its_own_flag_for_a_directory() {
    let body = "%number = call i32 (ptr, i32, ...) @open(ptr @null, i32 16384);
        call i32 (ptr, ...) @printf(ptr @format, i32 %number)";
    let declarations = "@null = constant [10 x i8] c\"/dev/null\\00\"\ndeclare i32 @open(ptr, i32, ...)";
    assert_prints(run(AARCH64, "%d", declarations, body), "-1");
    assert_prints(run(RISCV, "%d", declarations, body), "3");
}
