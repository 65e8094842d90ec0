//! What needs no LLVM: running CFG programs, their errors, and writing IR.

use std::fs;

use super::{Ending, PROGRAMS, Program, runtime_cases, scaled_down, stored};
use crate::command::Scratch;

#[test]
fn the_small_programs_print_what_they_should() {
    for name in ["arith", "booleans", "closures", "ifact", "strings"] {
        assert_eq!(
            Program::new(&stored(name, "cfg")).interpret(&[]),
            Ending::new(0, &stored(name, "stdout"), ""),
            "{name}"
        );
    }
}

#[test]
fn the_engines_agree_on_output_and_steps() {
    for (name, changes) in PROGRAMS {
        let program = Program::new(&scaled_down(name, changes));
        let [fast, reference] =
            ["fast", "reference"].map(|engine| program.0.run(&["run", "p.cfg", "--engine", engine]));
        assert_eq!((fast.ending(), fast.stderr.as_str()), ((0, "exit"), ""), "{name}");
        assert_eq!((fast.stdout, fast.report), (reference.stdout, reference.report), "{name}");
    }
}

#[test]
fn the_runtime_fails_exits_and_gives_arguments() {
    for (text, arguments, ending) in runtime_cases() {
        assert_eq!(Program::new(&text).interpret(&[&["--"], arguments].concat()), ending, "{text}");
    }
}

#[test]
fn garbage_does_not_count_against_the_memory_limit_but_live_data_does() {
    let program = |kept: &str| {
        Program::new(&format!(
            "fun main () {{ goto loop (20000, 0) }}
             and loop (n, list) {{
               let cell = alloc [n, {kept}, n, n, n, n] let m = IntSub(n, 1) let more = IntLt(0, m)
               if more then goto loop (m, cell) else goto done () }}
             and done () {{ ret 0 }}"
        ))
    };
    assert_eq!(program("0").interpret(&["--max-memory", "256K"]), Ending::new(0, "", ""));
    assert_eq!(program("list").interpret(&["--max-memory", "256K"]).status, 122);
}

#[test]
fn many_live_variables_take_code_in_proportion() {
    let count = 300;
    let mut text = "fun main () {\nlet sum0 = 0\n".to_owned();
    (0..count).for_each(|n| text += &format!("let t{n} = alloc [{n}]\n"));
    for n in 0..count {
        // Each tuple dies at a call, and another takes its field.
        text += &format!("let u{n} = alloc [t{n}]\nlet s{n} = intToString({n})\n");
    }
    for n in 0..count {
        text += &format!("let v{n} = #0(u{n})\nlet x{n} = #0(v{n})\nlet sum{} = IntAdd(sum{n}, x{n})\n", n + 1);
    }
    text += &format!("let digits = intToString(sum{count})\nlet _ = print(digits)\nret 0\n}}");
    let scratch = Scratch::with(&[("in.cfg", &text)]);
    assert_eq!(scratch.run(&["run", "in.cfg"]).stdout, "44850");
    let relocations = scratch.run(&["langf", "in.cfg", "--emit", "ll"]).stdout.matches("gc.relocate").count();
    assert!(relocations < 3 * count * 34, "{relocations}");
}

#[test]
fn undefined_operations_are_reported_at_their_line() {
    let cases = [
        ("let _ = IntAdd(1, pair) ret 0", "expected an integer, but found a tuple of 2 fields"),
        ("let _ = IntLt(id, 1) ret 0", "expected an integer, but found a function of 1 parameter"),
        ("let _ = #2(pair) ret 0", "expected a tuple with a field 2, but found a tuple of 2 fields"),
        ("let _ = #0(two) ret 0", "expected a tuple with a field 0, but found the integer 2"),
        ("let _ = #0(cell) ret 0", "expected a tuple with a field 0, but found a reference"),
        ("let _ = #0(\"text\") ret 0", "expected a tuple with a field 0, but found a string"),
        ("let one = alloc [1] let _ = RefDeref(one) ret 0", "expected a reference, but found a tuple of 1 field"),
        ("let _ = RefAssign(pair, 1) ret 0", "expected a reference, but found a tuple of 2 fields"),
        ("let _ = StrSize(pair) ret 0", "expected a string, but found a tuple of 2 fields"),
        ("let _ = StrSub(text, text) ret 0", "expected an integer, but found a string"),
        ("let _ = print(id) ret 0", "expected a string, but found a function of 1 parameter"),
        ("let _ = chr(cell) ret 0", "expected an integer, but found a reference"),
        ("if two then goto done () else goto done ()", "expected a boolean, but found the integer 2"),
        (
            "let f = id let _ = f(1, 2) ret 0",
            "expected a function of 2 parameters, but found a function of 1 parameter",
        ),
        ("apply pair ()", "expected a function of 0 parameters, but found a tuple of 2 fields"),
        ("let _ = IntEq(text, \"A\") ret 0", "two strings are compared for equality"),
    ];
    for (fault, message) in cases {
        let program = Program::new(&format!(
            "fun id (x) {{ ret x }}
             fun main () {{ let pair = alloc [1, 2] let two = #1(pair) let cell = RefNew(0) let text = chr(65)
               let _ = IntEq(text, pair) let _ = IntNEq(id, cell)
               {fault} }}
             and done () {{ ret 0 }}"
        ));
        let run = program.0.run(&["run", "p.cfg"]);
        assert_eq!((run.ending(), run.report["message"].as_str()), ((120, "ub"), Some(message)), "{fault}");
        assert_eq!((&run.report["file"], &run.report["line"]), (&"p.cfg".into(), &4.into()), "{fault}");
    }
}

#[test]
fn a_static_error_names_its_kind_and_line_and_nothing_is_written() {
    let program = Program::new("fun main () {\n  let x = 1\n  let x = y\n  ret x\n}");
    let run = program.0.run(&["langf", "p.cfg", "-o", "out.ll"]);
    assert_eq!(
        (run.ending(), &run.report["rule"], &run.report["line"]),
        ((1, "invalid"), &"duplicate".into(), &3.into())
    );
    assert!(run.stderr.contains("p.cfg:3:7") && run.stderr.contains("unbound"), "{}", run.stderr);
    assert!(!program.0.path("out.ll").exists());
    assert_eq!(program.0.run(&["run", "p.cfg"]).ending(), (123, "invalid"));
}

#[test]
fn a_missing_tool_is_named_and_ir_needs_none() {
    let program = Program::new("fun main () { ret 0 }");
    let without_tools = |args: &[&str]| program.0.finish(program.0.command(args).env("PATH", ""));
    let run = without_tools(&["langf", "p.cfg", "-o", "p.s"]);
    assert_eq!(run.ending(), (2, "missing-tool"));
    assert!(run.stderr.contains("`llc` is needed") && run.stderr.contains("apt install llvm"), "{}", run.stderr);
    assert!(without_tools(&["langf", "p.cfg", "--emit", "ll"]).stdout.contains("@lf.main()"));
    assert_eq!(without_tools(&["run", "p.cfg"]).ending(), (0, "exit"));
}

#[test]
fn the_program_is_never_overwritten() {
    let scratch = Scratch::with(&[("p.cfg", "fun main () { ret 0 }")]);
    assert_eq!(scratch.run(&["langf", "p.cfg", "--emit", "ll", "-o", "./p.cfg"]).ending(), (2, "usage"));
    assert_eq!(fs::read_to_string(scratch.path("p.cfg")).unwrap(), "fun main () { ret 0 }");
}
