//! Random calls that make promises about their pointers and often break them. The engines must agree on each.

use std::collections::BTreeSet;
use std::fmt::Write;

use llvet_machine::Options;

use crate::harness::{Random, run, run_seeded};

const FUNCTIONS: u64 = 3;

fn attributes(random: &mut Random) -> String {
    let mut all = random.some(&["noalias"], 2);
    all.extend(random.some(&["captures(none)", "dereferenceable(16)", "nonnull", "align 8", "initializes((0, 8))"], 7));
    if random.one_in(4) {
        all.retain(|attribute| !attribute.starts_with("initializes"));
        all.push(random.pick(&["readonly", "writeonly", "readnone", "dead_on_return"]));
    }
    all.join(" ")
}

/// Defines a pointer called `name`.
fn pointer(random: &mut Random, name: &str, text: &mut String) {
    let base = random.pick(&["%p", "%p", "%p", "%q", "%q", "%local", "%integer", "%kept", "@global"]);
    let offset = random.pick(&[0, 0, 0, 8, 8, 16, 136]);
    let offset = if random.one_in(60) { offset + random.pick(&[1, 4, 200]) } else { offset };
    writeln!(text, "%{name} = getelementptr inbounds i8, ptr {base}, i64 {offset}").unwrap();
}

fn function(random: &mut Random, number: u64, text: &mut String) {
    let effects = if random.one_in(8) { random.pick(&["memory(read)", "memory(argmem: readwrite)"]) } else { "" };
    let (first, second) = (attributes(random), attributes(random));
    writeln!(
        text,
        "define void @f{number}(ptr {first} %p, ptr {second} %q) {effects} {{
entry:\n%local = alloca [400 x i8], align 8\n%address = ptrtoint ptr %q to i64\n%integer = inttoptr i64 %address to ptr
%kept = load ptr, ptr @cell\nbr label %loop\nloop:\n%again = phi i1 [true, %entry], [false, %loop]"
    )
    .unwrap();
    for index in 0..1 + random.below(4) {
        pointer(random, &format!("a{index}"), text);
        pointer(random, &format!("b{index}"), text);
        let ty = random.pick(&["i8", "i32", "i64", "<2 x i32>"]);
        let (volatile, length) = (random.one_in(10), random.pick(&[0, 4, 8, 12]));
        let style = if volatile { "volatile" } else { "" };
        let line = match random.below(12) {
            0..3 => format!("%v{index} = load {style} {ty}, ptr %a{index}\nstore {ty} %v{index}, ptr %local"),
            3 => {
                format!("%v{index} = load {ty}, ptr %a{index}, {} !{{}}", random.pick(&["!noundef", "!invariant.load"]))
            }
            4..7 => format!("store {style} {ty} zeroinitializer, ptr %a{index}"),
            7 => {
                let name = random.pick(&["memcpy", "memmove"]);
                format!("call void @llvm.{name}.p0.p0.i64(ptr %a{index}, ptr %b{index}, i64 {length}, i1 {volatile})")
            }
            8 => format!("call void @llvm.memset.p0.i64(ptr %a{index}, i8 1, i64 {length}, i1 {volatile})"),
            9 => "store ptr %p, ptr @cell".to_owned(),
            _ if number + 1 == FUNCTIONS => String::new(),
            _ => format!(
                "{} call void @f{}(ptr %a{index}, ptr %b{index})",
                random.some(&["tail"], 6).join(""),
                number + 1
            ),
        };
        writeln!(text, "{line}").unwrap();
    }
    text.push_str("br i1 %again, label %loop, label %end\nend:\nret void\n}\n");
}

#[test]
fn the_engines_agree_on_what_is_broken() {
    let (mut rules, mut clean) = (BTreeSet::new(), 0);
    for seed in 0..2500 {
        let mut random = Random::new(seed);
        let mut text = "@global = global [400 x i8] zeroinitializer, align 8\n@cell = global ptr @global\n".to_owned();
        (0..FUNCTIONS).for_each(|number| function(&mut random, number, &mut text));
        let [p, q] = [0; 2].map(|_| random.pick(&["%x", "%x", "%y", "@global"]));
        write!(
            text,
            "define i32 @main() {{\n%x = alloca [400 x i8], align 8\n%y = alloca [400 x i8], align 8
call void @llvm.memset.p0.i64(ptr %x, i8 0, i64 400, i1 false)
call void @f0(ptr {p}, ptr {q})\ncall void @f1(ptr %x, ptr %y)\nret i32 0\n}}"
        )
        .unwrap();
        let ending = run_seeded(seed, &text, &Options { strict: random.one_in(3), ..Options::default() });
        clean += usize::from(ending.is_exit());
        rules.extend(ending.run.outcome.finding().and_then(|finding| finding.rule()).map(|rule| rule.name()));
    }
    let expected = ["noalias", "readonly", "readnone", "captures", "initializes", "memory-effects", "misaligned"];
    assert!(expected.iter().all(|rule| rules.contains(rule)) && clean > 250, "{clean} clean; broken: {rules:?}");
}

#[test]
fn a_pointer_from_an_integer_keeps_its_dereferenceable_metadata() {
    let program = |bytes: u32| {
        let text = format!(
            "@g = global i32 0\ndefine i32 @main() {{\n%a = ptrtoint ptr @g to i64
%p = inttoptr i64 %a to ptr, !dereferenceable !{{i64 {bytes}}}\nret i32 0\n}}"
        );
        run(&text, &Options::default()).line
    };
    assert_eq!([program(4), program(5)], [None, Some(4)]);
}

/// A callee that touches memory only through its arguments gets no scope while those point into different objects.
#[test]
fn noalias_is_broken_just_outside_the_proof_for_separate_arguments() {
    let rule = |body: &str, arguments: &str| {
        let text = format!(
            "@cell = global ptr null
            define void @poke(ptr %p) {{ %kept = load ptr, ptr @cell  store i32 2, ptr %kept  ret void }}
            define void @f(ptr noalias %p, ptr %q, ptr %r, i64 %n) {{ {body} ret void }}
            define i32 @main() {{
              %x = alloca [4 x i32], align 8  %y = alloca ptr  %z = alloca i32  %next = getelementptr i32, ptr %x, i64 1
              store ptr %x, ptr %y  store ptr %x, ptr @cell  %n = load i64, ptr %y  store i64 0, ptr %x  store i32 0, ptr %z
              call void @f({arguments}, i64 %n)
              ret i32 0
            }}"
        );
        let ending = run(&text, &Options { strict: true, ..Options::default() });
        (!ending.is_exit()).then(|| ending.finding().rule().expect("it is a rule that is broken").name())
    };
    let apart = "ptr %x, ptr %y, ptr %z";
    for body in [
        "store i32 1, ptr %p  load i32, ptr %r  store i32 1, ptr %q",
        "load i32, ptr %p  load i32, ptr %q  store i32 1, ptr %r",
        "store i32 1, ptr %p  %either = select i1 true, ptr %r, ptr %q  store i32 1, ptr %either",
    ] {
        assert_eq!(rule(body, apart), None, "{body}");
        assert_eq!(rule(body, "ptr %x, ptr %y, ptr %next"), None, "{body}");
        assert_eq!(rule(body, "ptr %x, ptr %y, ptr %x"), Some("noalias"), "{body}");
    }
    for second_route in [
        "%loaded = load ptr, ptr %q  store i32 2, ptr %loaded",
        "call void @poke(ptr %q)",
        "%slot = alloca ptr  store i64 %n, ptr %slot  %cast = load ptr, ptr %slot  store i32 2, ptr %cast",
    ] {
        assert_eq!(rule(&format!("store i32 1, ptr %p  {second_route}"), apart), Some("noalias"), "{second_route}");
    }
}

/// `readonly` does not bind a pointer without provenance, so it proves nothing of the caller's `memory(read)`.
#[test]
fn a_write_without_provenance_through_a_readonly_argument_breaks_the_callers_effects() {
    let text = "@g = global i32 0
        define void @write(ptr readonly %p) memory(argmem: readwrite) { store i32 1, ptr %p  ret void }
        define void @read(ptr %p) memory(read) { call void @write(ptr %p)  ret void }
        define i32 @main() {
          %address = ptrtoint ptr @g to i64  %bare = inttoptr i64 %address to ptr  call void @read(ptr %bare)  ret i32 0
        }";
    assert_eq!(run(text, &Options::default()).finding().rule().map(|rule| rule.name()), Some("memory-effects"));
}
