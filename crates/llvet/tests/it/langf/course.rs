//! LangF in LLVM 10's form: as the course's compiler writes it, and as `llvet langf --llvm 10` does.

use std::fs;
use std::process::Command;

use super::{Ending, PROGRAMS, Program, scaled_down, stored};
use crate::command::Scratch;

const ENGINES: [&str; 2] = ["fast", "reference"];
const SUM: &str = "15150\n";

#[test]
fn the_course_s_form_is_clean_and_runs_on_both_engines() {
    let scratch = Scratch::with(&[("p.ll", &stored("course", "ll"))]);
    assert_eq!(scratch.run(&["verify", "--lint", "--deny", "warnings", "p.ll"]).status, 0);
    for engine in ENGINES {
        let ending = Ending::of(&mut scratch.command(&["run", "p.ll", "--engine", engine]));
        assert_eq!(ending, Ending::new(0, SUM, ""));
    }
}

#[test]
fn optimised_it_relocates_as_the_newest_release_must() {
    let scratch = Scratch::with(&[("p.ll", &stored("course", "ll"))]);
    let text = scratch.run(&["opt", "p.ll"]).stdout;
    let relocations: Vec<_> =
        text.lines().filter(|line| line.contains("call") && line.contains("gc.relocate")).collect();
    assert!(!relocations.is_empty() && relocations.iter().all(|line| line.contains("gc.relocate.p1")), "{text}");
    fs::write(scratch.path("optimised.ll"), text).unwrap();
    assert_eq!(Ending::of(&mut scratch.command(&["run", "optimised.ll"])), Ending::new(0, SUM, ""));
}

#[test]
fn each_mistake_in_it_is_reported_at_its_line() {
    // What is changed, what it becomes, the rule, and the start of the line to blame.
    let mistakes = [
        ("store i64* %tail.1,", "store i64* %tail,", "stale-pointer", "store i64* %tail,"),
        ("[ %closure.1, %item ]", "[ %closure, %item ]", "stale-pointer", "%closure = phi"),
        ("i64, i64* %list.1,", "i64, i64* %list,", "stale-pointer", "%link = getelementptr inbounds i64,"),
        ("i64* %list.1, i32 0", "i64* %list, i32 0", "stale-pointer", "%t3 ="),
        ("store i64 7, i64* %slot", "", "uninitialised-field", "%t3 ="),
    ];
    for (right, wrong, rule, blamed) in mistakes {
        let text = stored("course", "ll").replace(right, wrong);
        let line = text.lines().position(|line| line.trim().starts_with(blamed)).unwrap() + 1;
        let scratch = Scratch::with(&[("p.ll", &text)]);
        for engine in ENGINES {
            let report = scratch.run(&["run", "p.ll", "--engine", engine]).report;
            assert_eq!((report["rule"].as_str(), &report["line"]), (Some(rule), &line.into()), "{right}");
        }
    }
}

#[test]
fn what_is_written_for_llvm_10_runs_as_the_program_does() {
    for (name, changes) in PROGRAMS {
        let program = Program::new(&scaled_down(name, changes));
        assert_eq!(program.0.run(&["langf", "p.cfg", "--llvm", "10", "-o", "p.ll"]).ending(), (0, "ok"));
        let text = fs::read_to_string(program.0.path("p.ll")).unwrap();
        assert!(text.contains("i8 addrspace(1)*") && !text.contains("gc-live"), "{name}");
        assert_eq!(Ending::of(&mut program.0.command(&["run", "p.ll"])), program.interpret(&[]), "{name}");
    }
}

#[test]
#[ignore = "needs llc-10 to llc-14, llc-16, llc-19, llc-22 and cc"]
fn printed_for_each_release_it_survives_a_collection_at_every_allocation() {
    let scratch = Scratch::with(&[("p.ll", &stored("course", "ll")), ("runtime.c", llvet_langf::RUNTIME)]);
    let tool = |name: &str, args: &[&str]| {
        let ending = Ending::of(Command::new(name).args(args).current_dir(scratch.path(".")));
        assert_eq!(ending, Ending::new(0, "", ""), "{name}");
    };
    tool("cc", &["-c", "runtime.c"]);
    for release in ["10", "11", "12", "13", "14", "16", "19", "22"] {
        // The newest is what `fmt` prints unasked.
        let flags = if release == "22" { &[][..] } else { &["--llvm", release] };
        fs::write(scratch.path("old.ll"), scratch.run(&[&["fmt", "p.ll"], flags].concat()).stdout).unwrap();
        tool(&format!("llc-{release}"), &["old.ll"]);
        tool("cc", &["-no-pie", "-pthread", "old.s", "runtime.o", "-o", "p"]);
        let ending = Ending::of(Command::new(scratch.path("p")).env("LANGF_GC_STRESS", "1"));
        assert_eq!(ending, Ending::new(0, SUM, ""), "{release}");
    }
}
