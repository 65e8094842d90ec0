//! Random chains of calls that hand a pointer down. The innermost scope records for the others, and deep down a journal
//! stands in for them. The reference engine asks every scope, and the two must agree.

use std::fmt::Write;

use llvet_machine::Options;

use crate::harness::{Random, run, run_seeded};

const SIZE: u64 = 1280;

fn attributes(random: &mut Random, odds: u64) -> String {
    let mut all = if random.one_in(5) { Vec::new() } else { vec!["noalias"] };
    all.extend(random.some(&["captures(none)", "dead_on_unwind"], 6));
    if random.one_in(odds) {
        all.push(random.pick(&["readonly", "writeonly", "readnone", "dead_on_return", "initializes((0, 4))"]));
    }
    all.join(" ")
}

/// Some accesses, mostly where `%p` points and the next call does not.
fn accesses(random: &mut Random, name: &str, odds: u64, text: &mut String) {
    for index in 0..random.below(3) {
        let is_stray = random.one_in(odds);
        let base = if is_stray { random.pick(&["%q", "%q", "%kept", "%integer"]) } else { "%p" };
        let offset = if is_stray { random.pick(&[0, 4, 8, 16, 60, 64]) } else { random.pick(&[0, 0, 4, 8, 8, 196]) };
        let (ty, style) = (random.pick(&["i8", "i32", "i64"]), random.some(&["volatile"], 10).join(""));
        writeln!(text, "%{name}{index} = getelementptr i8, ptr {base}, i64 {offset}").unwrap();
        let access = match random.below(3) {
            0 => format!("store {style} {ty} 1, ptr %{name}{index}, align 1"),
            _ => format!("load {style} {ty}, ptr %{name}{index}, align 1, !noundef !{{}}"),
        };
        writeln!(text, "{access}").unwrap();
    }
}

/// The calls are indirect, so that no promise is excused from being tracked.
fn program(random: &mut Random, depth: u64, odds: u64) -> String {
    let mut text = format!("@global = global [{SIZE} x i8] zeroinitializer\n@cell = global ptr null\n");
    let strides: &[u64] = if depth < 8 { &[0, 0, 0, 4, 56] } else { &[0, 4, 8, 16] };
    for number in 0..depth {
        // The outer calls keep their promises, so that the run gets deep.
        let odds = if number < depth * 5 / 12 { u64::MAX } else { odds };
        let (first, second) = (attributes(random, odds), attributes(random, odds));
        let effects = random.some(&["memory(read, argmem: readwrite)"], odds.saturating_mul(4)).join("");
        writeln!(
            text,
            "@to{number} = constant ptr @f{number}
            define void @f{number}(ptr {first} %p, ptr {second} %q) {effects} {{
            %address = ptrtoint ptr %p to i64\n%integer = inttoptr i64 %address to ptr\n%kept = load ptr, ptr @cell"
        )
        .unwrap();
        accesses(random, "before", odds, &mut text);
        let calls = if number + 1 == depth { 0 } else { 1 + u64::from(number > depth * 3 / 4 && random.one_in(4)) };
        for call in 0..calls {
            let (stride, other) = (random.pick(strides), random.pick(&["%p", "%q", "%q"]));
            writeln!(
                text,
                "%rest{call} = getelementptr i8, ptr %p, i64 {stride}\n%callee{call} = load ptr, ptr @to{}
                call void %callee{call}(ptr %rest{call}, ptr {other})",
                number + 1
            )
            .unwrap();
            accesses(random, &format!("after{call}."), odds, &mut text);
        }
        text.push_str("ret void\n}\n");
    }
    let object = random.pick(&["%local", "%local", "@global"]);
    text + &format!(
        "define i32 @main() {{\n%local = alloca [{SIZE} x i8]
        call void @llvm.memset.p0.i64(ptr %local, i8 0, i64 {SIZE}, i1 false)
        %middle = getelementptr i8, ptr {object}, i64 300\nstore ptr %middle, ptr @cell
        %far = getelementptr i8, ptr {object}, i64 900\ncall void @f0(ptr {object}, ptr %far)\nret i32 0\n}}"
    )
}

#[test]
fn the_engines_agree_deep_in_a_recursion() {
    let (mut clean, mut broken) = (0, 0);
    for seed in 0..600 {
        let mut random = Random::new(seed);
        let odds = random.pick(&[4, 20, 60]);
        let text = program(&mut random, 48, odds);
        let options = Options { strict: random.one_in(3), keep_going: random.one_in(2), ..Options::default() };
        let run = run_seeded(seed, &text, &options).run;
        match run.passed_over.first().or(run.outcome.finding()) {
            None => clean += 1,
            Some(finding) => broken += usize::from(finding.rule().is_some_and(|rule| rule.name() == "noalias")),
        }
    }
    assert!(clean > 60 && broken > 60, "{clean} are clean, and {broken} break `noalias`");
}

#[test]
fn the_engines_agree_in_short_chains() {
    let (mut clean, mut broken) = (0, 0);
    for seed in 0..1000 {
        let mut random = Random::new(seed);
        let (depth, odds) = (2 + random.below(5), random.pick(&[2, 3, 8]));
        let text = program(&mut random, depth, odds);
        let run =
            run_seeded(seed, &text, &Options { strict: random.one_in(3), keep_going: true, ..Options::default() }).run;
        clean += usize::from(run.passed_over.is_empty());
        broken += usize::from(run.passed_over.iter().any(|it| it.rule().is_some_and(|rule| rule.name() == "noalias")));
    }
    assert!(clean > 100 && broken > 25, "{clean} are clean, and {broken} break `noalias`");
}

/// An outer call hears nothing of a read that an inner promise turns into poison, so a later write clashes with nothing.
#[test]
fn a_read_that_an_inner_promise_stops_is_not_passed_outwards() {
    let line = |attribute: &str| {
        let text = format!(
            "@cell = global ptr null
            define void @inner(ptr noalias {attribute} %p) {{ load ptr, ptr @cell  load i32, ptr %p  ret void }}
            define void @outer(ptr noalias %p) {{
              call void @inner(ptr %p)  %other = load ptr, ptr @cell  store ptr %other, ptr @cell
              store i32 1, ptr %other
              ret void
            }}
            define i32 @main() {{
              %x = alloca i32  store i32 0, ptr %x  store ptr %x, ptr @cell  call void @outer(ptr %x)  ret i32 0
            }}"
        );
        run(&text, &Options::default()).line
    };
    assert_eq!([line("captures(none) readonly"), line("writeonly")], [Some(5), None]);
}
