//! System calls, sockets and waiting for descriptors.

use llvet_machine::Outcome;
use llvet_semantics::Rule;

use crate::harness::Program;
use crate::native::builds_agree_with_native;

#[test]
#[ignore = "needs clang"]
#[cfg(target_arch = "x86_64")]
fn system_calls() {
    builds_agree_with_native(&["clang-22"], "system_calls.c", &[&["-O0"], &["-O2"]], 2);
}

#[test]
#[ignore = "needs clang"]
fn events() {
    builds_agree_with_native(&["clang-22"], "events.c", &[&["-O1"]], 4);
}

#[test]
#[ignore = "needs clang"]
fn sockets() {
    builds_agree_with_native(&["clang-22"], "sockets.c", &[&["-O1", "-D_FORTIFY_SOURCE=2"]], 2);
}

#[test]
#[ignore = "needs clang"]
fn descriptors() {
    builds_agree_with_native(&["clang-22"], "descriptors.c", &[&["-O1"]], 4);
}

#[test]
#[ignore = "needs clang"]
fn waiting() {
    builds_agree_with_native(&["clang-22"], "waiting.c", &[&["-O1"]], 4);
}

#[test]
#[ignore = "needs clang"]
fn corners() {
    builds_agree_with_native(&["clang-22"], "corners.c", &[&["-O1", "-D_FORTIFY_SOURCE=2"]], 2);
}

/// One thread writes a variable and then to the socket pair 3 and 4. The other sleeps, reads from `descriptor`, and then
/// reads the variable. The pair 5 and 6 has a byte in it from the start.
fn hand_over(descriptor: i32) -> Program {
    Program::new(&format!(
        "@shared = global i32 0
        @byte = constant i8 1
        declare i32 @socketpair(i32, i32, i32, ptr)
        declare i32 @pthread_create(ptr, ptr, ptr, ptr)
        declare i32 @sleep(i32)
        declare i64 @read(i32, ptr, i64)
        declare i64 @write(i32, ptr, i64)
        define ptr @sender(ptr %unused) {{
          store i32 7, ptr @shared
          call i64 @write(i32 3, ptr @byte, i64 1)
          ret ptr null
        }}
        define i32 @main() {{
          %room = alloca i64
          call i32 @socketpair(i32 1, i32 1, i32 0, ptr %room)
          call i32 @socketpair(i32 1, i32 1, i32 0, ptr %room)
          call i64 @write(i32 5, ptr @byte, i64 1)
          call i32 @pthread_create(ptr %room, ptr null, ptr @sender, ptr null)
          call i32 @sleep(i32 1)
          call i64 @read(i32 {descriptor}, ptr %room, i64 1)
          %value = load volatile i32, ptr @shared
          ret i32 0
        }}"
    ))
}

#[test]
fn data_orders_its_sender_before_its_receiver_and_nobody_else() {
    assert_eq!(hand_over(4).run(0).status(), 0);
    let rules: Vec<_> = hand_over(6).run(0).run.warnings.iter().map(|warning| warning.rule()).collect();
    assert_eq!(rules, [Some(Rule::DataRace)]);
}

#[test]
fn a_wait_that_nobody_can_end_is_a_deadlock() {
    let Outcome::Abort(finding) = hand_over(3).run(0).run.outcome else { panic!("it ended otherwise") };
    assert!(format!("{finding:?}").contains("data from descriptor 3"), "{finding:?}");
}

#[test]
fn what_is_not_modelled_is_unsupported() {
    let outcome = |body: &str| {
        let text = format!(
            "@self = constant [15 x i8] c\"/proc/self/exe\\00\"
            @input = constant [10 x i8] c\"/dev/fd/0\\00\"
            declare i32 @execv(ptr, ptr)
            declare i32 @chmod(ptr, i32)
            declare i32 @memfd_create(ptr, i32)
            declare i32 @ftruncate(i32, i64)
            declare i64 @pwrite(i32, ptr, i64, i64)
            declare i64 @syscall(i64, ...)
            declare i32 @socket(i32, i32, i32)
            declare i32 @setsockopt(i32, i32, i32, ptr, i32)
            declare i64 @send(i32, ptr, i64, i32)
            declare i32 @open(ptr, i32, ...)
            define i32 @main() {{
              call i32 @socket(i32 2, i32 1, i32 0)
              {body}
              ret i32 0
            }}"
        );
        Program::new(&text).run(0).run.outcome
    };
    assert_eq!(outcome(""), Outcome::Exit(0));
    for body in [
        // `io_uring_setup`, a `clone` of a thread, a socket of netlink, `TCP_CORK` and `MSG_OOB`.
        "call i64 (i64, ...) @syscall(i64 425, i32 1, ptr null)",
        "call i64 (i64, ...) @syscall(i64 56, i64 69376, ptr @self)",
        "call i32 @socket(i32 16, i32 3, i32 0)",
        "call i32 @setsockopt(i32 3, i32 6, i32 3, ptr @self, i32 4)",
        "call i64 @send(i32 3, ptr @self, i64 1, i32 1)",
        "call i32 (ptr, i32, ...) @open(ptr @self, i32 0)",
        "%none = alloca ptr\nstore ptr null, ptr %none\ncall i32 @execv(ptr @input, ptr %none)",
        "call i32 @chmod(ptr @input, i32 0)",
        "call i32 @memfd_create(ptr @self, i32 0)\ncall i32 @ftruncate(i32 4, i64 5000000000)",
        "call i32 @memfd_create(ptr @self, i32 0)\ncall i64 @pwrite(i32 4, ptr @self, i64 1, i64 5000000000)",
        r#"call i64 asm sideeffect "syscall; ud2", "={rax},{rax}"(i64 39)"#,
        r#"call i64 asm sideeffect "movl $$39, %eax; syscall", "={rax}"()"#,
    ] {
        let outcome = outcome(body);
        assert!(matches!(outcome, Outcome::Unsupported(_)), "{body}: {outcome:?}");
    }
}
