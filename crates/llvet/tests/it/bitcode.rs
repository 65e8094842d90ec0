//! Bitcode and archives as inputs of the command, with no LLVM on PATH.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::command::{Run, Scratch};

const RETURNS_SEVEN: &[u8] = include_bytes!("../../../ir/tests/bitcode/wrapped.bc");
const SAMPLE: &[u8] = include_bytes!("../../../ir/tests/bitcode/llvm-14.bc");
const SAMPLE_SOURCE: &str = include_str!("../../../ir/tests/bitcode/sample.cpp");

/// Calls the sample's `count` whose assembly on line 23 ends the run.
const CALLER: &str = "declare i32 @_Z5countPiN6shapes4SideEDv4_i(ptr, i64, <4 x i32>)
define i32 @main() {
  %r = call i32 @_Z5countPiN6shapes4SideEDv4_i(ptr null, i64 0, <4 x i32> zeroinitializer)
  ret i32 %r
}";

fn run_alone(scratch: &Scratch, args: &[&str]) -> Run {
    scratch.finish(scratch.command(args).env("PATH", scratch.path("bin")))
}

fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = b"!<arch>\n".to_vec();
    for (name, data) in members {
        bytes.extend(
            format!("{:16}{:12}{:6}{:6}{:8}{:<10}`\n", format!("{name}/"), "0", "0", "0", "644", data.len()).bytes(),
        );
        bytes.extend(*data);
        bytes.resize(bytes.len().next_multiple_of(2), b'\n');
    }
    bytes
}

/// A file whose producer is `LLVM31`, and whose module has a version of the format that is yet to come.
fn from_the_future() -> Vec<u8> {
    let mut bits = Vec::new();
    let mut put = |value: u64, width: u32| bits.extend((0..width).map(|bit| (value >> bit & 1) as u8));
    put(0xdec0_4342, 32);
    let name = b"LLVM31".iter().flat_map(|&byte| [u64::from(byte & 31 | 32), u64::from(byte >> 5)]);
    for (block, count, chunks) in [(13, 6, name.collect()), (8, 1, vec![9])] {
        let used = 2 + 12 + 6 * chunks.len() as u32 + 2;
        let header = [(1, 2), (block, 8), (2, 22), (used.div_ceil(32).into(), 32), (3, 2), (1, 6), (count, 6)];
        header.into_iter().for_each(|(value, width)| put(value, width));
        chunks.into_iter().for_each(|chunk| put(chunk, 6));
        put(0, 2 + used.next_multiple_of(32) - used);
    }
    bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, bit| sum << 1 | bit)).collect()
}

#[test]
fn bitcode_is_read_whatever_its_name_and_refused_if_damaged() {
    let scratch = Scratch::with(&[]);
    fs::write(scratch.path("whole.ll"), RETURNS_SEVEN).unwrap();
    fs::write(scratch.path("cut.bc"), &SAMPLE[..640]).unwrap();
    assert_eq!(run_alone(&scratch, &["run", "whole.ll"]).ending(), (7, "exit"));
    let cut = run_alone(&scratch, &["fmt", "cut.bc"]);
    assert_eq!(cut.report["rule"], "not-ir");
    cut.says(&["damaged at byte", "cut short", "cut.bc"]);
}

#[test]
fn text_never_replaces_its_bitcode() {
    let scratch = Scratch::with(&[]);
    fs::write(scratch.path("a.o"), RETURNS_SEVEN).unwrap();
    for command in ["fmt", "opt"] {
        assert_eq!(run_alone(&scratch, &[command, "a.o", "-o", "a.o"]).ending(), (2, "usage"));
    }
    assert_eq!(fs::read(scratch.path("a.o")).unwrap(), RETURNS_SEVEN);
}

#[test]
fn bitcode_that_was_saved_as_text_says_so() {
    let scratch = Scratch::with(&[]);
    let as_characters: String = RETURNS_SEVEN[20..].iter().map(|&byte| char::from(byte)).collect();
    let utf16 = [0xfeff].into_iter().chain(as_characters.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, as_characters.into_bytes(), String::from_utf8_lossy(SAMPLE).as_bytes().to_vec()] {
        fs::write(scratch.path("a.bc"), bytes).unwrap();
        run_alone(&scratch, &["verify", "a.bc"]).says(&["bitcode that was saved as if it were text"]);
    }
}

#[test]
fn the_debugger_breaks_at_the_lines_that_it_shows() {
    let scratch = Scratch::with(&[]);
    fs::write(scratch.path("a.bc"), RETURNS_SEVEN).unwrap();
    let text = run_alone(&scratch, &["fmt", "a.bc"]).stdout;
    let line = 1 + text.lines().position(|line| line.contains("ret i32 7")).unwrap();
    let run = scratch.run_with_input(&["run", "--debug", "a.bc"], &format!("break {line}\ncontinue\nquit\n"));
    run.says(&[&format!("a.bc:{line}  ret i32 7")]);
}

#[test]
#[ignore = "needs clang-14 and opt-14"]
fn an_old_compiler_gets_text_that_it_can_read() {
    let scratch = Scratch::with(&[("a.c", "int main(void) { volatile int a[2] = {3, 4}; return a[1]; }")]);
    let compile = ["-g", "-c", "-emit-llvm", "a.c"];
    assert!(Command::new("clang-14").args(compile).current_dir(scratch.path("")).status().unwrap().success());
    assert_eq!(scratch.run(&["diff", "a.bc", "--opt", "opt-14 -O2"]).ending(), (0, "agrees"));
}

#[test]
fn the_library_reads_bitcode() {
    let module = llvet::Module::from_bitcode(RETURNS_SEVEN).unwrap();
    assert_eq!(llvet::Runner::new().run(&module).unwrap().result, Some(llvet::Datum::Int(7)));
}

#[test]
fn a_report_leads_with_the_source_line_and_prints_the_instruction() {
    let scratch = Scratch::with(&[("main.ll", CALLER), ("sample.cpp", SAMPLE_SOURCE)]);
    fs::write(scratch.path("sample.bc"), SAMPLE).unwrap();
    let text = run_alone(&scratch, &["fmt", "sample.bc"]).stdout;
    let run = run_alone(&scratch, &["run", "main.ll", "sample.bc"]);
    let line = run.report["stack"][0]["line"].as_u64().unwrap() as usize;
    let instruction = text.lines().nth(line - 1).unwrap().trim().split("(ptr").next().unwrap();
    run.says(&["--> sample.cpp:23:", "asm(\"incl", &format!("IR line {line}: {instruction}")]);
}

#[test]
fn a_newer_producer_is_named_unless_its_own_tool_reads_the_file() {
    let scratch = Scratch::with(&[]);
    fs::write(scratch.path("new.bc"), from_the_future()).unwrap();
    let alone = run_alone(&scratch, &["run", "new.bc"]);
    assert_eq!(alone.report["rule"], "not-ir");
    alone.says(&["written by LLVM31", "version 9", "llvm-dis"]);

    let tool = scratch.path("bin/llvm-dis-31");
    fs::create_dir(scratch.path("bin")).unwrap();
    // As the real one does for two modules, it writes `OUTPUT.0` and `OUTPUT.1`.
    let modules =
        ["declare i32 @f() define i32 @main() { %r = call i32 @f() ret i32 %r }", "define i32 @f() { ret i32 4 }"];
    fs::write(&tool, format!("#!/bin/sh\necho '{}' >\"$3.0\"\necho '{}' >\"$3.1\"\n", modules[0], modules[1])).unwrap();
    fs::set_permissions(&tool, fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(run_alone(&scratch, &["run", "new.bc"]).ending(), (4, "exit"));
    fs::write(&tool, "#!/bin/sh\n").unwrap();
    run_alone(&scratch, &["verify", "new.bc"]).says(&["written by LLVM31", "it wrote nothing"]);
    // Damage in a known release's file is not another tool's business.
    fs::write(scratch.path("cut.bc"), &SAMPLE[..640]).unwrap();
    assert_eq!(run_alone(&scratch, &["run", "cut.bc"]).report["rule"], "not-ir");
}

#[test]
fn an_archive_gives_only_the_members_that_are_needed() {
    let main = "declare i32 @f()\ndeclare extern_weak i32 @optional()
        define i32 @main() { %r = call i32 @f() %has = icmp ne ptr @optional, null %s = select i1 %has, i32 99, i32 %r ret i32 %s }";
    let scratch = Scratch::with(&[("main.ll", main)]);
    let members: [(&str, &[u8]); 6] = [
        ("g.ll", b"define i32 @g() { ret i32 5 }"),
        ("f.ll", b"declare i32 @g()\ndefine i32 @f() { %r = call i32 @g() ret i32 %r }"),
        ("g.ll", b"define i32 @g() { ret i32 6 }"),
        ("optional.ll", b"define i32 @optional() { ret i32 0 }"),
        ("main.o", RETURNS_SEVEN),
        ("native.o", b"\x7fELF"),
    ];
    fs::write(scratch.path("lib.a"), archive(&members)).unwrap();
    let run = run_alone(&scratch, &["run", "lib.a", "main.ll"]);
    assert_eq!(run.ending(), (5, "exit"));
    run.says(&["left out 1 member with no LLVM IR: native.o"]);

    // The program's `main` may come from the archive.
    fs::write(scratch.path("empty.ll"), "@unused = global i8 0").unwrap();
    assert_eq!(run_alone(&scratch, &["run", "empty.ll", "lib.a"]).ending(), (7, "exit"));
    assert_eq!(run_alone(&scratch, &["run", "lib.a"]).ending(), (7, "exit"));
    for entry in ["f", "i32 @f()"] {
        let run = run_alone(&scratch, &["run", "--entry", entry, "empty.ll", "lib.a"]);
        assert!(run.stdout.contains('5') || run.status == 5, "{run:?}");
    }
    // An archive of native code alone may not be needed either.
    fs::write(scratch.path("native.a"), archive(&members[5..])).unwrap();
    assert_eq!(run_alone(&scratch, &["run", "main.ll", "native.a", "lib.a"]).ending(), (5, "exit"));
    // Its members need not link with each other to be valid.
    assert_eq!(run_alone(&scratch, &["verify", "lib.a"]).ending(), (0, "valid"));
}

#[test]
fn a_faulty_archive_names_its_fault() {
    let scratch = Scratch::with(&[]);
    let whole = archive(&[("good.o", RETURNS_SEVEN), ("bad.ll", b"\n@g = common global i8 1")]);
    let thin = [&b"!<thin>\n"[..], &archive(&[("gone.o", b"")])[8..]].concat();
    for (bytes, words) in [
        (&whole[..], "lib.a(bad.ll):2:"),
        (&whole[..200], "the archive is damaged or cut short"),
        (&archive(&[("a.o", &SAMPLE[..640])]), "lib.a(a.o)"),
        (&archive(&[("a.o", b"\x7fELF")]), "no member of the archive holds LLVM IR"),
        (&thin, "names gone.o, which is not a file"),
    ] {
        fs::write(scratch.path("lib.a"), bytes).unwrap();
        let run = run_alone(&scratch, &["verify", "lib.a"]);
        assert_eq!(run.report["outcome"], "invalid");
        run.says(&[words]);
    }
}

#[test]
#[ignore = "needs clang-22, llvm-ar-22 and llvm-cat-22"]
fn what_llvm_s_tools_pack_is_read() {
    let main = "int part(void); int main(void) { return part(); }";
    let scratch = Scratch::with(&[("main.c", main), ("part.c", "int part(void) { return 3; }")]);
    for line in [
        "clang-22 -c -flto=thin main.c -o main.o",
        "clang-22 -c -flto -ffat-lto-objects part.c -o fat.o",
        "clang-22 -c -fembed-bitcode part.c -o embedded.o",
        "clang-22 -c -emit-llvm part.c -o part.bc",
        "clang-22 -c -emit-llvm main.c -o main.bc",
        "llvm-cat-22 -b main.bc part.bc -o both.bc",
        "llvm-ar-22 rcs --format=bsd bsd.a fat.o",
        "llvm-ar-22 rcsT thin.a part.bc",
    ] {
        let mut words = line.split(' ');
        assert!(
            Command::new(words.next().unwrap()).args(words).current_dir(scratch.path("")).status().unwrap().success()
        );
    }
    for inputs in [&["both.bc"][..], &["main.o", "embedded.o"], &["main.o", "bsd.a"], &["thin.a", "main.o"]] {
        assert_eq!(run_alone(&scratch, &[&["run"], inputs].concat()).ending(), (3, "exit"), "{inputs:?}");
    }
}
