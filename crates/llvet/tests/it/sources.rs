//! `llvet run` on source files and Cargo packages.

use std::fs;

use serde_json::json;

use crate::command::Scratch;

#[test]
#[ignore = "needs clang"]
fn c_files_are_compiled_linked_and_blamed_by_their_own_lines() {
    let main = "int add(int, int);\nint main(void) {\n  if (add(START, 1) > 0) return 3;\n}\n";
    let scratch = Scratch::with(&[("-main.c", main), ("add.c", "int add(int a, int b) { return a + b; }\n")]);
    let run = |flags: &[&str]| scratch.run(&[&["run", "./-main.c", "add.c"], flags].concat());
    assert_eq!(run(&["-O2", "--cflags", "'-DSTART=(2 + 2)'"]).ending(), (3, "exit"));

    let overflow = run(&["--cflags", "-DSTART=2147483647"]);
    let report = &overflow.report;
    assert_eq!(json!([report["rule"], report["file"], report["line"]]), json!(["signed-overflow", "add.c", 1]));
    overflow.says(&["2147483647 + 1 does not fit in 'int'", "return a + b", "IR line", "main at -main.c:3"]);

    let optimised = run(&["-O1", "--cflags", "-DSTART=2147483647"]);
    let report = &optimised.report;
    assert_eq!(json!([report["cause"], report["file"]]), json!(["nsw", "-main.c"]));
    optimised.says(&["overflows i32 [nsw]", "returned at add.c:1"]);

    let refused = run(&[]);
    assert_eq!((refused.ending(), &refused.report["rule"]), ((123, "invalid"), &json!("compile")));
    refused.says(&["undeclared identifier 'START'"]);
}

#[test]
#[ignore = "needs clang"]
fn unoptimised_cpp_keeps_its_scopes_and_the_saved_ir_has_the_same_fault() {
    let text = "namespace n { void set(int *p) { *p = 1; } }\nint main() { int *p; { int x; p = &x; } n::set(p); }\n";
    let scratch = Scratch::with(&[("a.cpp", text)]);
    let compiled = scratch.run(&["run", "a.cpp", "--save-ir", "a.ll"]);
    compiled.says(&["error[lifetime]", "n::set(int*) at a.cpp:1"]);
    assert_eq!(scratch.run(&["run", "a.ll"]).report["line"], compiled.report["stack"][0]["line"]);
    let session = scratch.run_with_input(&["run", "--debug", "a.cpp"], "break 1\ncontinue\nprint p\nquit\n");
    session.says(&["breakpoint 1", "in n::set(int*)", "p = ptr", "object %x"]);
}

#[test]
#[ignore = "needs rustc"]
fn a_rust_fault_in_the_library_is_blamed_on_the_user_s_line() {
    let text = "fn main() {
    let raw = Box::into_raw(Box::new(1u32));
    drop(unsafe { Box::from_raw(raw) });
    unsafe { raw.write(2) };
}";
    let run = Scratch::with(&[("my.prog.rs", text)]).run(&["run", "my.prog.rs"]);
    let report = &run.report;
    assert_eq!(json!([report["rule"], report["file"], report["line"]]), json!(["use-after-free", "my.prog.rs", 4]));
    run.says(&["main::main at my.prog.rs:4", "allocated here", "Box<u32>>::new", "freed here"]);
}

#[test]
#[ignore = "needs cargo"]
fn a_cargo_binary_runs_with_its_library() {
    let scratch =
        Scratch::with(&[("Cargo.toml", "[package]\nname = \"two-words\"\nedition = \"2021\"\n[workspace]\n")]);
    fs::create_dir(scratch.path("src")).unwrap();
    fs::write(scratch.path("src/lib.rs"), "pub fn count() -> usize { std::env::args().count() }").unwrap();
    fs::write(scratch.path("src/main.rs"), "fn main() { println!(\"{}\", two_words::count()); }").unwrap();
    // The second run finds the IR of a build that is already fresh.
    for _ in 0..2 {
        let run =
            scratch.finish(scratch.command(&["run", "--cargo", ".", "--", "a", "b"]).env_remove("CARGO_TARGET_DIR"));
        assert_eq!((run.ending(), run.stdout.as_str()), ((0, "exit"), "3\n"), "{}", run.stderr);
    }
}
