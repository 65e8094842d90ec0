//! Executables, and the collector in them.

use std::process::Command;

use super::{Ending, PROGRAMS, Program, runtime_cases, scaled_down, stored};

#[test]
#[ignore = "needs llc 16, 19 and 22, and cc"]
fn the_programs_run_from_each_llc_with_and_without_forced_collections() {
    for (name, _) in PROGRAMS {
        for llc in ["llc-16 -O2", "llc-19 -O2", "llc-22 -O2"] {
            let program = Program::new(&stored(name, "cfg")).compile(llc);
            for stress in ["", "1000"] {
                let ending = Ending::of(program.executable().env("LANGF_GC_STRESS", stress));
                assert_eq!(ending, Ending::new(0, &stored(name, "stdout"), ""), "{name}, {llc}, stress {stress}");
            }
        }
    }
}

#[test]
#[ignore = "needs llc-10 to llc-14, and cc"]
fn the_programs_run_from_the_releases_with_typed_pointers() {
    for (name, _) in PROGRAMS {
        for release in ["10", "11", "12", "13", "14"] {
            let program = Program::new(&stored(name, "cfg"));
            let run = program.0.run(&["langf", "p.cfg", "--llvm", release]);
            assert_eq!((run.ending(), run.stderr.as_str()), ((0, "ok"), ""));
            let ending = Ending::of(program.executable().env("LANGF_GC_STRESS", "1000"));
            assert_eq!(ending, Ending::new(0, &stored(name, "stdout"), ""), "{name}, LLVM {release}");
        }
    }
}

#[test]
#[ignore = "needs llc 22 and cc"]
fn unoptimised_code_survives_a_collection_at_every_allocation() {
    for (name, changes) in PROGRAMS {
        let program = Program::new(&scaled_down(name, changes)).compile("llc-22 -O0");
        assert_eq!(Ending::of(program.executable().env("LANGF_GC_STRESS", "1")), program.interpret(&[]), "{name}");
    }
}

#[test]
#[ignore = "needs llc 22 and cc"]
fn the_runtime_fails_exits_and_gives_arguments() {
    for (text, arguments, ending) in runtime_cases() {
        let program = Program::new(&text).compile("llc-22");
        assert_eq!(Ending::of(program.executable().args(arguments).env("LANGF_GC_STRESS", "1")), ending, "{text}");
    }
}

#[test]
#[ignore = "needs llc 22 and cc"]
fn running_out_of_heap_or_stack_gives_a_message() {
    let program = Program::new(
        "fun main () { let _ = print(\"before\") let args = arguments() let deep = Boxed(args)
           if deep then goto recurse () else goto hoard (0) }
         and recurse () { apply down (0) }
         and hoard (list) { let cell = alloc [0, list] goto hoard (cell) }
         fun down (n) { let m = down(n) ret m }",
    );
    let program = program.compile("llc-22");
    let failure = |why: &str| Ending::new(1, "before", &format!("failure: {why} raises the limit\n"));
    assert_eq!(Ending::of(program.executable().env("LANGF_HEAP_MB", "16")), failure("out of heap; LANGF_HEAP_MB"));
    assert_eq!(Ending::of(program.executable().arg("deep")), failure("out of stack; LANGF_STACK_MB"));
    assert!(Ending::of(program.executable().env("LANGF_GC_STRESS", "often")).stderr.contains("must be a whole number"));
}

/// The limit on address space covers the whole process, so it bounds resident memory too.
#[test]
#[ignore = "needs llc 22 and cc"]
fn ten_gigabytes_pass_through_a_hundred_megabytes() {
    let program = Program::new(&stored("churn", "cfg")).compile("llc-22");
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -v 97000 && exec \"$0\""]).arg(program.0.path("p")).env("LANGF_STACK_MB", "8");
    assert_eq!(Ending::of(&mut limited), Ending::new(0, &stored("churn", "stdout"), ""));
}
