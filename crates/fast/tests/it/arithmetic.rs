//! The fast engine's operations on integers and addresses, against the reference engine, at the edges.

use std::fmt::Write;

use llvet_machine::Options;

use crate::harness::{Random, run, run_seeded};

const OPERATIONS: &[(&str, &[&str])] = &[
    ("add", &["nuw", "nsw"]),
    ("sub", &["nuw", "nsw"]),
    ("mul", &["nuw", "nsw"]),
    ("shl", &["nuw", "nsw"]),
    ("lshr", &["exact"]),
    ("ashr", &["exact"]),
    ("udiv", &["exact"]),
    ("sdiv", &["exact"]),
    ("urem", &[]),
    ("srem", &[]),
    ("or", &["disjoint"]),
    ("and", &[]),
    ("xor", &[]),
];
const PREDICATES: &[&str] = &["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// The body of a function of `%a` and `%b` that gives an `i64`.
fn body(random: &mut Random, width: u32) -> String {
    let ty = format!("i{width}");
    let constant = if random.one_in(3) { random.below(width.into()) as i64 } else { random.edge(width) };
    let operands = match random.below(5) {
        0 => format!("{constant}, %a"),
        1 | 2 => format!("%a, {constant}"),
        _ => "%a, %b".to_owned(),
    };
    let widen =
        |from: u32| format!("%wide = {} i{from} %r to i64\nret i64 %wide", if from == 64 { "bitcast" } else { "zext" });
    let compare =
        format!("%r = icmp {} {} {ty} {operands}", random.some(&["samesign"], 3).join(""), random.pick(PREDICATES));
    match random.below(9) {
        0..3 => {
            let (name, flags) = random.pick(OPERATIONS);
            format!("%r = {name} {} {ty} {operands}\n{}", random.some(flags, 2).join(" "), widen(width))
        }
        3 => format!("{compare}\n{}", widen(1)),
        4 | 5 => {
            let blocks = random.pick(&["yes: ret i64 1\nno: ret i64 2", "no: ret i64 2\nyes: ret i64 1"]);
            format!("{compare}\nbr i1 %r, label %yes, label %no\n{blocks}")
        }
        6 => format!("%r = call i8 @llvm.{}cmp.i8.{ty}({ty} %a, {ty} %b)\n{}", random.pick(&["s", "u"]), widen(8)),
        7 => {
            let (low, high) = (random.edge(width), random.edge(width));
            let range = if low == high { String::new() } else { format!(", !range !{{{ty} {low}, {ty} {high}}}") };
            format!("store {ty} %a, ptr @cell\n%r = load {ty}, ptr @cell{range}\n{}", widen(width))
        }
        _ => {
            let (flags, element) = (random.some(&["inbounds", "nuw"], 2).join(" "), random.pick(&["i8", "i16"]));
            let index = match random.pick(&["sext", "zext", "zext nneg", ""]) {
                cast if cast.is_empty() || width == 64 => {
                    format!("%p = getelementptr {flags} {element}, ptr %mid, {ty} %a")
                }
                cast => format!("%i = {cast} {ty} %a to i64\n%p = getelementptr {flags} {element}, ptr %mid, i64 %i"),
            };
            let end = random.pick(&["%r = load i8, ptr %p", "%r = ptrtoint ptr %p to i8"]);
            format!("%mid = load ptr, ptr @middle\n{index}\n{end}\n{}", widen(8))
        }
    }
}

#[test]
fn the_engines_agree_on_values_and_poison() {
    let (options, mut reports) = (Options { keep_going: true, ..Options::default() }, 0);
    for seed in 0..1500 {
        let mut random = Random::new(seed);
        let width = random.pick(&[8, 16, 32, 32, 33, 64, 64]);
        let mut text = format!(
            "@cell = global i64 0\n@bytes = global [9 x i8] c\"123456789\"
@middle = global ptr getelementptr (i8, ptr @bytes, i64 4)
define i64 @f(i{width} %a, i{width} %b) {{\n{}\n}}
define i64 @sum(i64 %so_far, i64 noundef %next) {{
  %scaled = mul i64 %so_far, 31\n  %frozen = freeze i64 %next\n  %sum = add i64 %scaled, %frozen\n  ret i64 %sum\n}}
define i64 @main() {{\n%s0 = add i64 0, 0\n",
            body(&mut random, width)
        );
        for call in 0..12 {
            let (a, b) = (random.edge(width), random.edge(width));
            writeln!(text, "%v{call} = call i64 @f(i{width} {a}, i{width} {b})").unwrap();
            writeln!(text, "%s{} = call i64 @sum(i64 %s{call}, i64 %v{call})", call + 1).unwrap();
        }
        reports += usize::from(!run_seeded(seed, &(text + "ret i64 %s12\n}"), &options).run.passed_over.is_empty());
    }
    assert!((300..1200).contains(&reports), "{reports} programs made poison");
}

#[test]
fn poison_that_is_made_often_is_explained_by_its_last_operands() {
    let text = "define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %half = lshr exact i32 %i, 1
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 100
  br i1 %done, label %end, label %loop
end:
  switch i32 %half, label %out []
out:
  ret i32 0
}";
    let ending = run(text, &Options::default());
    assert_eq!(ending.line, Some(11));
    assert!(ending.finding().remarks[0].message().contains("99 >> 1 shifts out a set bit"), "{:?}", ending.finding());
    assert!(run(&text.replace("100", "101"), &Options::default()).is_exit());
}

#[test]
fn constant_expressions_nest_without_limit() {
    let deep = (0..300).fold("ptrtoint (ptr @g to i32)".to_owned(), |inner, _| format!("add (i32 {inner}, i32 1)"));
    let text = format!(
        "@g = global i8 0\ndefine i32 @main() {{\n%r = sub i32 {deep}, ptrtoint (ptr @g to i32)\nret i32 %r\n}}"
    );
    let on_a_large_stack = std::thread::Builder::new().stack_size(llvet_ir::STACK_SIZE);
    let outcome = on_a_large_stack.spawn(move || run(&text, &Options::default()).run.outcome).unwrap().join().unwrap();
    assert_eq!(outcome, llvet_machine::Outcome::Exit(300));
}
