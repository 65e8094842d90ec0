//! `llvet diff`

use crate::command::{Run, Scratch};
use crate::fakes::{self, main_of, sed};

const AGREES: (i32, &str) = (0, "agrees");
const MISCOMPILED: (i32, &str) = (1, "miscompiled");
const UNDECIDED: (i32, &str) = (3, "undecided");
const INPUT_UB: (i32, &str) = (3, "input-ub");

/// Runs `diff` with an optimiser that turns `before` into `after`.
fn rewrite(before: &str, after: &str) -> Run {
    let scratch = Scratch::with(&[("in.ll", before), ("after.ll", after), ("opt.sh", r#"cp after.ll "$3""#)]);
    scratch.run(&["diff", "in.ll", "--opt", "sh opt.sh"])
}

/// The outcome when a `main` with `body` becomes one that returns `status`.
#[track_caller]
fn assert_folds(declarations: &str, body: &str, status: u8, expected: (i32, &str)) {
    let run = rewrite(&format!("{declarations}\n{}", main_of(body)), &main_of(&format!("ret i32 {status}")));
    assert_eq!(run.ending(), expected, "{body}\n{}", run.stderr);
}

#[test]
fn each_symptom_is_named() {
    let input = main_of("%x = add i32 2147483647, 1\n%y = lshr i32 %x, 31\nret i32 %y");
    let cases = [
        ("s/lshr/shl/", "wrong-value"),
        ("s/add/add nsw/", "introduces-poison"),
        ("s/ret i32 %y/unreachable/", "introduces-ub"),
    ];
    let scratch = fakes::with_opt(&[("in.ll", &input)]);
    for (script, symptom) in cases {
        let run = scratch.run(&["diff", "in.ll", "--opt", &sed(script)]);
        assert_eq!((run.ending(), run.report["symptom"].as_str()), (MISCOMPILED, Some(symptom)), "{}", run.stderr);
    }
    assert_eq!(scratch.run(&["diff", "in.ll", "--opt", &sed("s/add/sub/;s/, 1$/, -1/")]).ending(), AGREES);
}

#[test]
fn undefined_behaviour_on_any_path_excuses_the_compiler() {
    let run = rewrite(&main_of("%x = udiv i32 1, 0\nret i32 %x"), &main_of("ret i32 3"));
    assert_eq!((run.ending(), run.report["line"].as_u64()), (INPUT_UB, Some(2)));
    assert_folds("", "%c = freeze i1 poison\nbr i1 %c, label %a, label %b\na: unreachable\nb: ret i32 0", 9, INPUT_UB);
    assert_folds("", "ret i32 undef", 9, UNDECIDED);
}

#[test]
fn a_frozen_value_may_be_any() {
    let narrow = "%f = freeze i2 poison\n%r = zext i2 %f to i32\nret i32 %r";
    assert_folds("", narrow, 3, AGREES);
    assert_folds("", narrow, 4, MISCOMPILED);
    let needle = "%f = freeze i64 poison\n%c = icmp eq i64 %f, 123456789\n%r = zext i1 %c to i32\nret i32 %r";
    assert_folds("", needle, 1, UNDECIDED);
    assert_folds("", "%f = freeze i32 poison\n%r = select i1 true, i32 5, i32 %f\nret i32 %r", 6, MISCOMPILED);
    // The output's own choices must all be allowed too.
    assert_eq!(rewrite(&main_of("ret i32 0"), &main_of("%f = freeze i32 poison\nret i32 %f")).ending(), MISCOMPILED);
}

#[test]
fn floats_may_differ_where_langref_allows() {
    let sign = |operation| format!("%n = {operation}\n%b = bitcast float %n to i32\n%s = lshr i32 %b, 31\nret i32 %s");
    assert_folds("", &sign("fdiv float 0.0, 0.0"), 0, AGREES);
    assert_folds("", &sign("fdiv float 0.0, 0.0"), 1, AGREES);
    assert_folds("", &sign("fdiv float 0.0, 0.0"), 2, MISCOMPILED);
    assert_folds("", &sign("fadd nsz float 0.0, 0.0"), 1, AGREES);
    assert_folds("", &sign("fadd float 0.0, 0.0"), 1, MISCOMPILED);
    assert_folds("", &sign("fadd reassoc float 1.0, 1.0"), 1, UNDECIDED);
    assert_folds("declare float @llvm.sin.f32(float)", &sign("call float @llvm.sin.f32(float 3.0)"), 1, UNDECIDED);
}

#[test]
fn addresses_may_be_any_but_offsets_may_not() {
    let objects = "%a = alloca i32\n%b = alloca i32\n%end = getelementptr i32, ptr %a, i64 1\n\
                   %i = ptrtoint ptr %a to i64\n%j = ptrtoint ptr %end to i64\n%k = ptrtoint ptr %b to i64";
    let cases = [
        ("%c = icmp ult ptr %a, %b", UNDECIDED),
        ("%c = icmp eq ptr %end, %b", UNDECIDED),
        ("%c = icmp ugt i64 %i, 4294967296", UNDECIDED),
        ("%m = and i64 %i, 8\n%c = icmp eq i64 %m, 0", UNDECIDED),
        ("%d = sub i64 %k, %i\n%c = icmp eq i64 %d, 4", UNDECIDED),
        ("%p = alloca ptr\nstore ptr %a, ptr %p\n%low = load i8, ptr %p\n%c = icmp eq i8 %low, 4", UNDECIDED),
        ("%c = icmp eq ptr %a, %b", MISCOMPILED),
        ("%c = icmp eq ptr %a, null", MISCOMPILED),
        ("%c = icmp ult ptr %a, %end", MISCOMPILED),
        ("%d = sub i64 %j, %i\n%c = icmp eq i64 %d, 4", MISCOMPILED),
    ];
    for (test, expected) in cases {
        assert_folds("", &format!("{objects}\n{test}\n%r = zext i1 %c to i32\nret i32 %r"), 7, expected);
    }
}

#[test]
fn the_world_outside_may_differ() {
    assert_folds("declare i32 @getpid()", "%p = call i32 @getpid()\n%r = and i32 %p, 1\nret i32 %r", 7, UNDECIDED);
    let strings =
        "declare i32 @strcmp(ptr, ptr)\n@a = constant [2 x i8] c\"z\\00\"\n@b = constant [1 x i8] zeroinitializer";
    let compare = "%r = call i32 @strcmp(ptr @a, ptr @b)";
    assert_folds(strings, &format!("{compare}\nret i32 %r"), 7, UNDECIDED);
    let sign = format!("{compare}\n%c = icmp sgt i32 %r, 0\n%z = zext i1 %c to i32\nret i32 %z");
    assert_folds(strings, &sign, 7, MISCOMPILED);
}

#[test]
fn only_a_tool_s_own_failure_is_a_crash() {
    let cases = [
        ("kill -SEGV $$", (1, "crashed")),
        ("echo 'LLVM ERROR: Cannot select' >&2; exit 1", (1, "crashed")),
        ("echo 'error: unknown option' >&2; exit 1", UNDECIDED),
        ("kill -TERM $$", UNDECIDED),
        ("true", UNDECIDED),
        (r#"echo nonsense > "$3""#, UNDECIDED),
        (r#"! grep -q nonsense "$1" && echo nonsense > "$3""#, MISCOMPILED),
        ("while :; do :; done", UNDECIDED),
        (r#"printf 'define i32 @main() {\nbr label %%l\nl: br label %%l\n}' > "$3""#, UNDECIDED),
    ];
    for (script, expected) in cases {
        let timeout = if script.starts_with("while") { "1" } else { "60" };
        let script = format!("[ \"$1\" = --version ] && exit\n{script}");
        let scratch = Scratch::with(&[("in.ll", &main_of("ret i32 0")), ("opt.sh", &script)]);
        let run = scratch.run(&["diff", "in.ll", "--timeout", timeout, "--opt", "sh opt.sh"]);
        assert_eq!(run.ending(), expected, "{script}\n{}", run.stderr);
    }
    let scratch = Scratch::with(&[("in.ll", &main_of("ret i32 0"))]);
    assert_eq!(scratch.run(&["diff", "in.ll", "--opt", "opt-99"]).ending(), (2, "missing-tool"));
    assert_eq!(scratch.run(&["diff", "in.ll", "--opt", ""]).ending(), (2, "usage"));
}

#[test]
fn bisection_names_the_guilty_pass() {
    let script = r#"limit=99
        case $1 in -opt-bisect-limit=-1) shift ;; -opt-bisect-limit=*) limit=${1#*=}; shift ;; esac
        for pass in '1) SROAPass' '2) GVNPass' '3) InstCombinePass' '4) DSEPass' '5) ADCEPass'; do
            echo "BISECT: running pass ($pass on main" >&2
        done
        if [ "$limit" -ge 3 ]; then sed 's/i32 1/i32 2/' "$1" > "$3"; else cp "$1" "$3"; fi"#;
    let scratch = Scratch::with(&[("in.ll", &main_of("ret i32 1")), ("opt.sh", script)]);
    assert_eq!(scratch.run(&["diff", "in.ll", "--opt", "sh opt.sh"]).report["pass"], "instcombine");
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn native_code_is_run_unless_it_could_reach_the_host() {
    let llc = r#"[ "$3" = -o ] && printf '.globl main\nmain: %s\nret\n' "$1" > "$4""#;
    let outside = format!("declare i32 @unlink(ptr)\n{}", main_of("ret i32 7"));
    let scratch = Scratch::with(&[("in.ll", &main_of("ret i32 7")), ("outside.ll", &outside), ("llc.sh", llc)]);
    let diff = |file, code: &str, more: &[&str]| {
        scratch.run(&[&["diff", file, "--llc", &format!("sh llc.sh '{code}'")], more].concat())
    };
    assert_eq!(diff("in.ll", "mov $7, %eax", &[]).ending(), AGREES);
    assert_eq!(diff("in.ll", "mov $8, %eax", &[]).ending(), MISCOMPILED);
    assert_eq!(diff("in.ll", "mov 0, %eax", &[]).report["symptom"], "introduces-ub");
    assert_eq!(diff("in.ll", "call nowhere", &[]).ending(), UNDECIDED);
    assert_eq!(diff("outside.ll", "mov $7, %eax", &[]).ending(), UNDECIDED);
    assert_eq!(diff("outside.ll", "mov $7, %eax", &["--allow-host"]).ending(), AGREES);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn miscompiled_code_reaches_no_file_and_no_other_process() {
    // `main` makes one system call, whose first argument is a path or else a number, and returns 7 if that succeeds.
    let llc = r#"[ "$5" = -o ] || exit 0
        case $2 in /*) first='$path' ;; *) first=\$$2 ;; esac
        printf '.globl main\nmain: mov $%s, %%eax; mov %s, %%rdi; mov $%s, %%esi; mov $0600, %%edx; syscall\n' "$1" "$first" "$3" > "$6"
        printf 'test %%eax, %%eax; mov $7, %%eax; jns 1f; mov $8, %%eax\n1: ret\npath: .asciz "%s"\n' "$2" >> "$6""#;
    let scratch = Scratch::with(&[("in.ll", &main_of("ret i32 7")), ("llc.sh", llc), ("secret", "precious")]);
    let (secret, new) = (scratch.path("secret").display().to_string(), scratch.path("new").display().to_string());
    let diff = |call: &str, more: &[&str]| {
        scratch.run(&[&["diff", "in.ll", "--llc", &format!("sh llc.sh {call}")], more].concat())
    };
    let (read, create, unlink) = (format!("2 {secret} 0"), format!("2 {new} 65"), format!("87 {secret} 0"));
    // Signal 0 only asks whether this test's own process is there. The socket would be a local one, with no address.
    let (probe, socket, fork) = (format!("62 {} 0", std::process::id()), "41 1 1", "57 0 0");
    for call in [&*create, &unlink, &probe, socket, fork] {
        let run = diff(call, &[]);
        assert!(run.ending() == UNDECIDED && run.stderr.contains("--allow-host"), "{call}: {run:?}");
    }
    assert!(scratch.path("secret").exists() && !scratch.path("new").exists());
    assert_eq!([diff(&read, &[]).ending(), diff(&read, &["--allow-host"]).ending()], [MISCOMPILED, AGREES]);
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn only_what_is_on_the_list_is_run_natively() {
    let llc = r#"[ "$2" = -o ] && printf '.globl main\nmain: mov $7, %%eax\nret\n' > "$3""#;
    let diff = |more: &str| {
        let scratch = Scratch::with(&[("in.ll", &format!("{}{more}", main_of("ret i32 7"))), ("llc.sh", llc)]);
        scratch.run(&["diff", "in.ll", "--llc", "sh llc.sh"])
    };
    for refused in [
        "define void @f() prologue i8 -112 { ret void }",
        "define void @f() prefix i8 -112 { ret void }",
        r#"@code = constant i8 -61, section ".text""#,
        r#"@code = constant i8 -61, section ".plt""#,
        r#"@code = constant i8 -61, section "data\0A.text""#,
        r#"@"x\0A.text" = constant i8 -61"#,
        "define void @__gmon_start__() { ret void }",
        r#"define void @f() "instrument-function-entry-inlined"="mcount" { ret void }"#,
        "define void @_init() { ret void }",
        r#"define void @f() "probe-stack"="sync" { ret void }"#,
        "!llvm.dependent-libraries = !{!0}\n!0 = !{!\"z\"}",
        "declare void @llvm.x86.int(i8)",
    ] {
        let run = diff(refused);
        assert!(run.ending() == UNDECIDED && run.stderr.contains("--allow-host"), "{refused}: {run:?}");
    }
    for allowed in [
        r#"@table = constant i8 1, section "plugins""#,
        "@_count = global i32 0",
        r#"declare i32 @abs(i32) "dontcall-warn"="slow""#,
        r#"define internal void @__own() "frame-pointer"="all" section ".text.startup" { ret void }"#,
    ] {
        assert_eq!(diff(allowed).ending(), AGREES, "{allowed}");
    }
}

#[test]
#[ignore = "needs llvm-14"]
fn a_bug_of_llvm_14_is_found_in_a_whole_pipeline() {
    let text = "declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)
        @sign = global i1 true
        define i32 @main() {
          %sign = load volatile i1, ptr @sign
          %pair = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %sign, i1 true)
          %overflow = extractvalue { i1, i1 } %pair, 1
          %status = zext i1 %overflow to i32
          ret i32 %status
        }";
    let run = Scratch::with(&[("in.ll", text)]).run(&["diff", "in.ll", "--opt", "opt-14 -O2"]);
    assert_eq!((run.ending(), run.report["pass"].as_str()), (MISCOMPILED, Some("instcombine")), "{}", run.stderr);
}

#[test]
#[ignore = "needs clang-22, llvm-14 and llvm-22"]
fn c_goes_through_clang_to_any_release() {
    let text = "#include <stdio.h>\nint main(void) { int s = 0; for (int i = 0; i < 9; i++) printf(\"%d\", s += i); }";
    let scratch = Scratch::with(&[("in.c", text)]);
    assert_eq!(scratch.run(&["diff", "in.c"]).ending(), AGREES);
    assert_eq!(scratch.run(&["diff", "in.c", "--opt", "opt-14 -O2", "--llc", "llc-14"]).ending(), AGREES);
}

#[test]
#[ignore = "needs llvm-14, llvm-22, qemu-user, gcc-aarch64-linux-gnu and libc6-dev-arm64-cross"]
fn llc_is_judged_by_its_own_target_and_layout() {
    let offset =
        main_of("%p = getelementptr {i8, i128}, ptr null, i32 0, i32 1\n%r = ptrtoint ptr %p to i32\nret i32 %r");
    let faulty = r#"llc-22 "$@" && [ "$3" = -o ] && sed -i 's/#16/#17/' "$4""#;
    let scratch = Scratch::with(&[("in.ll", &offset), ("llc.sh", faulty)]);
    let diff = |llc| scratch.run(&["diff", "in.ll", "--llc", llc]);
    // LLVM 14 aligns an i128 to 8 bytes, whatever the module says.
    assert_eq!(diff("llc-14 -opaque-pointers").ending(), AGREES);
    assert_eq!(diff("llc-22 -mtriple=aarch64-linux-gnu").ending(), AGREES);
    assert_eq!(diff("sh llc.sh -mtriple=aarch64-linux-gnu").ending(), MISCOMPILED);
    assert_eq!(diff("llc-22 -mtriple=wasm32-unknown-unknown").ending(), UNDECIDED);
}
