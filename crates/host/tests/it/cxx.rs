//! C++ programs print what their native builds print, and their mistakes are reported.

use std::process::Command;

use llvet_machine::Outcome;
use llvet_semantics::Rule;

use crate::harness::{Ending, Program, compile, source};
use crate::native::builds_agree_with_native;

const CLANG: &str = "clang++-22";
const BOTH_LEVELS: &[&[&str]] = &[&["-O0"], &["-O2"]];

#[test]
#[ignore = "needs clang"]
fn language() {
    builds_agree_with_native(&[CLANG], "language.cpp", BOTH_LEVELS, 1);
}

#[test]
#[ignore = "needs clang"]
fn containers() {
    builds_agree_with_native(&[CLANG], "containers.cpp", BOTH_LEVELS, 1);
}

#[test]
#[ignore = "needs clang"]
fn containers_with_replaced_allocation() {
    builds_agree_with_native(&[CLANG, "-DCOUNT_BLOCKS"], "containers.cpp", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn streams() {
    builds_agree_with_native(&[CLANG], "streams.cpp", BOTH_LEVELS, 1);
}

#[test]
#[ignore = "needs clang"]
fn wide_strings() {
    builds_agree_with_native(&[CLANG], "wide_strings.cpp", BOTH_LEVELS, 1);
}

#[test]
#[ignore = "needs clang"]
fn wide_standard_streams() {
    builds_agree_with_native(&[CLANG], "wide_standard.cpp", &[&["-O0", "-std=c++98"]], 1);
    builds_agree_with_native(&[CLANG, "-DDETACH"], "wide_standard.cpp", &[&["-O2"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn conversions() {
    builds_agree_with_native(&[CLANG, "-DROUNDS=50"], "conversions.cpp", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn paths() {
    builds_agree_with_native(&[CLANG, "-DLENGTH=3"], "paths.cpp", &[&["-O1"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn filesystem() {
    builds_agree_with_native(&[CLANG, "-DPAIR_ROUNDS=1", "-DPAIR_STEP=11"], "filesystem.cpp", &[&["-O1"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn functions_that_only_compiled_code_names() {
    builds_agree_with_native(&[CLANG], "internals.cpp", &[&["-O0"]], 1);
}

#[test]
fn a_directory_iterator_may_not_be_read_at_its_end() {
    let text = "@end = global [2 x ptr] zeroinitializer
        declare ptr @_ZNKSt10filesystem7__cxx1118directory_iteratordeEv(ptr)
        define void @main() { call ptr @_ZNKSt10filesystem7__cxx1118directory_iteratordeEv(ptr @end) ret void }";
    assert!(Program::new(text).run(0).broke(Rule::LibraryContract).message().contains("at its end"));
}

#[test]
#[ignore = "needs clang"]
fn file_modes() {
    builds_agree_with_native(&[CLANG], "file_modes.cpp", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn stream_corners() {
    builds_agree_with_native(&[CLANG], "stream_corners.cpp", &[&["-O0"]], 1);
}

#[test]
#[ignore = "needs clang"]
fn aborts() {
    for way in ["-DTERMINATE", "-DTHROW", "-DRETURN", "-D_GLIBCXX_ASSERTIONS"] {
        builds_agree_with_native(&[CLANG, way], "aborts.cpp", BOTH_LEVELS, 1);
    }
}

#[test]
#[ignore = "needs clang"]
fn cxx20() {
    builds_agree_with_native(&[CLANG, "-std=c++20"], "cxx20.cpp", &[&["-O0"]], 5);
}

#[test]
#[ignore = "needs clang"]
fn tasks() {
    builds_agree_with_native(&[CLANG], "tasks.cpp", BOTH_LEVELS, 20);
}

/// Runs a case of `mistakes.cpp` with its mistake, after its twin without has run cleanly.
fn make_mistake(program: &mut Program, name: &str) -> Ending {
    program.args = vec![name.into(), "right".into()];
    assert_eq!(program.run(0).status(), 0, "{name}");
    program.args.pop();
    program.run(0)
}

#[test]
#[ignore = "needs clang"]
fn mistakes_are_reported_and_their_twins_are_clean() {
    let cases = [
        ("vector_iterator", Rule::UseAfterFree),
        ("map_iterator", Rule::UseAfterFree),
        ("string_pointer", Rule::UseAfterFree),
        ("kept_message", Rule::UseAfterFree),
        ("array_delete", Rule::MismatchedFree),
        ("new_free", Rule::MismatchedFree),
        ("base_delete", Rule::MismatchedFree),
        ("aligned_delete", Rule::MismatchedFree),
        ("pure_call", Rule::LibraryContract),
        ("copied_iterator", Rule::LibraryContract),
    ];
    for level in ["-O0", "-O2"] {
        let text =
            compile(Command::new(CLANG).arg(source("mistakes.cpp")).args([level, "-w", "-S", "-emit-llvm", "-o-"]));
        let mut program = Program::new(&text);
        for (name, rule) in cases {
            let outcome = make_mistake(&mut program, name).run.outcome;
            // A freed block may first be seen where a reference or an argument promises that it is live.
            let is_expected = |broken| broken == rule || (rule, broken) == (Rule::UseAfterFree, Rule::Dereferenceable);
            assert!(
                matches!(&outcome, Outcome::Undefined(it) if it.rule().is_some_and(is_expected)),
                "{name} {level}: {outcome:?}"
            );
        }
        let outcome = make_mistake(&mut program, "uncaught").run.outcome;
        let expected = "an exception of type `std::runtime_error` was not handled: thrown";
        assert!(matches!(&outcome, Outcome::Abort(it) if it.message() == expected), "{outcome:?}");
        for name in ["named_locale", "thread_exit"] {
            assert!(matches!(make_mistake(&mut program, name).run.outcome, Outcome::Unsupported(_)), "{name} {level}");
        }
    }
}

/// A module whose `main` returns the `int` that it catches from a function with these attributes.
fn throw_through(attributes: &str) -> Program {
    Program::new(&format!(
        "@_ZTIi = external constant ptr
        declare i32 @__gxx_personality_v0(...)
        declare ptr @__cxa_allocate_exception(i64)
        declare void @__cxa_throw(ptr, ptr, ptr)
        declare ptr @__cxa_begin_catch(ptr)
        define void @thrower() {attributes} {{
          %object = call ptr @__cxa_allocate_exception(i64 4)
          store i32 7, ptr %object
          call void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null)
          unreachable
        }}
        define i32 @main() personality ptr @__gxx_personality_v0 {{
          invoke void @thrower() to label %returned unwind label %caught
        returned:
          ret i32 0
        caught:
          %pad = landingpad {{ptr, i32}} catch ptr @_ZTIi
          %exception = extractvalue {{ptr, i32}} %pad, 0
          %thrown = call ptr @__cxa_begin_catch(ptr %exception)
          %value = load i32, ptr %thrown
          ret i32 %value
        }}"
    ))
}

#[test]
fn a_throw_may_not_leave_a_nounwind_function() {
    assert_eq!(throw_through("").run(0).status(), 7);
    assert!(throw_through("nounwind").run(0).broke(Rule::NoUnwind).message().contains("thrower"));
}

#[test]
fn a_member_without_a_model_is_unsupported_by_name() {
    let text = "declare void @_ZNSt8ios_base13_M_grow_wordsEib()
        define void @main() { call void @_ZNSt8ios_base13_M_grow_wordsEib() ret void }";
    let outcome = Program::new(text).run(0).run.outcome;
    assert!(matches!(&outcome, Outcome::Unsupported(it) if it.message().contains("_M_grow_words")), "{outcome:?}");
}
