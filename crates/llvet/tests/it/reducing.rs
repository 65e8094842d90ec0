//! `llvet reduce`

use std::fs;

use crate::command::Scratch;
use crate::fakes::{self, main_of, sed};

/// Over 200 instructions, with a loop, calls, memory and branches. Its one `ashr` sees a negative number only in the
/// sixth round.
fn haystack() -> String {
    let mut text = "@format = constant [4 x i8] c\"%d\\0A\\00\"\n@total = global i32 0\n".to_owned();
    text += "declare i32 @printf(ptr, ...)\n";
    for function in 0..4 {
        text += &format!("define i32 @f{function}(i32 %v0, ptr %out) noinline {{\n");
        for step in 0..50 {
            let operation = ["add", "xor", "mul"][step % 3];
            text += &format!("%v{} = {operation} i32 %v{step}, {}\n", step + 1, 2 * step + 3);
        }
        let shift = if function == 2 { "ashr" } else { "lshr" };
        text += &format!(
            "%slot = alloca i32\nstore i32 %v0, ptr %slot\n%odd = trunc i32 %v0 to i1\nbr i1 %odd, label %a, label %b
             a: %x = load i32, ptr %slot\n%y = sub i32 4, %x\n%z = {shift} i32 %y, 1\nbr label %b
             b: %w = phi i32 [%z, %a], [0, %0]\n%r = add i32 %w, %v50\nstore i32 %r, ptr %out\nret i32 %r\n}}\n"
        );
    }
    let calls = (0..4).map(|n| {
        format!("%r{n} = call i32 @f{n}(i32 %i, ptr @total)\ncall i32 (ptr, ...) @printf(ptr @format, i32 %r{n})\n")
    });
    let body = format!(
        "entry: br label %loop\nloop: %i = phi i32 [0, %entry], [%next, %loop]\n{}%next = add i32 %i, 1
         %more = icmp ult i32 %next, 7\nbr i1 %more, label %loop, label %done\ndone: ret i32 0",
        calls.collect::<String>()
    );
    text + &main_of(&body)
}

/// Reduces `in.ll` with `flags`, and gives the result, which must run cleanly and have at most `most` instructions.
#[track_caller]
fn reduce(scratch: &Scratch, flags: &[&str], most: u64) -> String {
    let run = scratch.run(&[&["reduce", "in.ll", "-o", "out.ll"], flags].concat());
    assert_eq!(run.ending(), (0, "ok"), "{}", run.stderr);
    let text = fs::read_to_string(scratch.path("out.ll")).unwrap();
    assert!(run.report["instructions"].as_u64().unwrap() <= most, "{text}");
    assert!(!text.contains("undef") && !text.contains("poison"), "{text}");
    text
}

#[test]
fn a_miscompilation_keeps_its_symptom() {
    let scratch = fakes::with_opt(&[("in.ll", &haystack())]);
    for (script, symptom) in [("s/ashr/lshr/", "wrong-value"), ("s/ashr/ashr exact/", "introduces-poison")] {
        let text = reduce(&scratch, &["--opt", &sed(script)], 4);
        assert_eq!(scratch.run(&["diff", "out.ll", "--opt", &sed(script)]).report["symptom"], symptom, "{text}");
    }
}

#[test]
fn a_test_cannot_lead_into_undefined_behaviour() {
    let scratch = Scratch::with(&[("in.ll", &haystack())]);
    let text = reduce(&scratch, &["--test", r#"sh -c 'grep -q "load i32" "$0" && grep -q "call.*printf" "$0"'"#], 6);
    assert!(text.contains("load i32") && text.contains("@printf(ptr @format"), "{text}");
    assert_eq!(scratch.run(&["run", "out.ll", "--deny", "warnings"]).report["outcome"], "exit");
}

#[test]
fn a_crash_needs_no_main() {
    let crash = r#"grep -q ashr "$1" && kill -SEGV $$; cp "$1" "$3""#;
    let scratch = Scratch::with(&[("in.ll", &haystack().replace("@main", "@start")), ("opt.sh", crash)]);
    assert!(reduce(&scratch, &["--opt", "sh opt.sh"], 2).contains("ashr"));
}

#[test]
fn reducing_can_settle_a_doubt_but_makes_up_no_bug() {
    let body = "%f = fadd reassoc float 1.0, 2.0\n%i = fptosi float %f to i32\n%r = xor i32 %i, 1\nret i32 %r";
    let scratch = fakes::with_opt(&[("in.ll", &main_of(body))]);
    assert_eq!(scratch.run(&["diff", "in.ll", "--opt", &sed("s/xor/or/")]).ending(), (3, "undecided"));
    assert!(reduce(&scratch, &["--opt", &sed("s/xor/or/")], 2).contains("xor"));
    let run = scratch.run(&["reduce", "in.ll", "-o", "none.ll", "--opt", &sed("s/fadd reassoc/fmul/")]);
    assert_eq!(run.ending(), (1, "not-interesting"));
}

#[test]
fn what_is_not_interesting_writes_nothing() {
    let scratch = fakes::with_opt(&[("in.ll", &main_of("ret i32 0")), ("ub.ll", &main_of("unreachable"))]);
    for flags in [["in.ll", "--opt", &sed("")], ["in.ll", "--test", "false"], ["ub.ll", "--test", "true"]] {
        assert_eq!(scratch.run(&[&["reduce", "-o", "out.ll"], &flags[..]].concat()).ending(), (1, "not-interesting"));
        assert!(!scratch.path("out.ll").exists());
    }
}
