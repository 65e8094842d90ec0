//! The history of alias scopes, against a model that compares every pair of accesses.

use std::fmt::Write;

use llvet_ir::EntityRef;
use llvet_machine::Options;

use crate::harness::{Random, run, run_seeded};

/// Scopes 0 and 1 share a domain, and 2 has its own. Scope 3 is never declared.
const DOMAINS: [&[usize]; 3] = [&[0, 1], &[2], &[3]];
const ROUNDS: usize = 3;

#[derive(Clone)]
enum Step {
    Declare(usize),
    Access(Access),
}

#[derive(Clone)]
struct Access {
    writes: bool,
    offset: u64,
    /// How far it moves in each round.
    stride: u64,
    size: u64,
    own: Vec<usize>,
    noalias: Vec<usize>,
}

impl Access {
    fn excluded_by(&self, other: &Self, holds: impl Fn(usize) -> bool) -> bool {
        DOMAINS.iter().any(|domain| {
            let mut own = self.own.iter().filter(|scope| domain.contains(scope)).peekable();
            own.peek().is_some() && own.all(|&scope| other.noalias.contains(&scope) && holds(scope))
        })
    }
}

/// The index of the first step that overlaps an access that it is set apart from.
fn first_breach(steps: &[Step]) -> Option<usize> {
    let (mut declared, mut past) = ([None; 4], Vec::<(usize, usize, Access)>::new());
    for (time, (index, step)) in (0..ROUNDS).flat_map(|_| steps.iter().enumerate()).enumerate() {
        if index == 0 {
            declared[3] = Some(time);
        }
        match step {
            Step::Declare(scope) => declared[*scope] = Some(time),
            Step::Access(access) => {
                let new =
                    Access { offset: access.offset + access.stride * (time / steps.len()) as u64, ..access.clone() };
                let conflicts = |(then, its_index, old): &(usize, usize, Access)| {
                    let holds = |scope: usize| declared[scope].is_some_and(|began| began <= *then);
                    *its_index != index
                        && (old.writes || new.writes)
                        && old.offset.max(new.offset) < (old.offset + old.size).min(new.offset + new.size)
                        && (old.excluded_by(&new, holds) || new.excluded_by(old, holds))
                };
                if past.iter().any(conflicts) {
                    return Some(index);
                }
                past.push((time, index, new));
            }
        }
    }
    None
}

/// Step `n` is on line `n + 4`.
fn program(steps: &[Step]) -> String {
    let mut text = "@g = global [2048 x i8] zeroinitializer, align 8\ndefine i32 @main() { entry: br label %loop
loop: %round = phi i64 [0, %entry], [%next, %loop]\n"
        .to_owned();
    let list = |scopes: &[usize]| scopes.iter().map(|scope| format!("!{scope}")).collect::<Vec<_>>().join(", ");
    for (index, step) in steps.iter().enumerate() {
        match step {
            Step::Declare(scope) => {
                writeln!(text, "call void @llvm.experimental.noalias.scope.decl(metadata !2{scope})")
            }
            Step::Access(Access { writes, offset, stride, size, own, noalias }) => {
                let ty = format!("i{}", 8 * size);
                let access = if *writes { format!("store {ty} 0") } else { format!("%v{index} = load {ty}") };
                writeln!(
                    text,
                    "%b{index} = getelementptr [{stride} x i8], ptr @g, i64 %round \
                     %p{index} = getelementptr i8, ptr %b{index}, i64 {offset} \
                     {access}, ptr %p{index}, align 1, !alias.scope !{{{}}}, !noalias !{{{}}}",
                    list(own),
                    list(noalias)
                )
            }
        }
        .unwrap();
    }
    writeln!(text, "%next = add i64 %round, 1\n%done = icmp eq i64 %next, {ROUNDS}").unwrap();
    text.push_str("br i1 %done, label %end, label %loop\nend: ret i32 0\n}\n");
    for (domain, scopes) in DOMAINS.iter().enumerate() {
        writeln!(text, "!1{domain} = distinct !{{!1{domain}}}").unwrap();
        for scope in *scopes {
            writeln!(text, "!{scope} = distinct !{{!{scope}, !1{domain}}}\n!2{scope} = !{{!{scope}}}").unwrap();
        }
    }
    text
}

#[test]
fn the_first_overlap_is_found_and_no_other() {
    let mut breaches = 0;
    for seed in 0..2000 {
        let mut random = Random::new(seed);
        // Long programs over a wide range fill the table, which then drops what no scope reaches.
        let (length, range) = random.pick(&[(4, 12), (8, 40), (40, 1500)]);
        let access = |_| {
            let own = random.some(&[0, 1, 2, 3], 4);
            let noalias = random.some(&[0, 1, 2, 3], 3).into_iter().filter(|scope| !own.contains(scope)).collect();
            let (offset, stride, size) =
                (random.below(range), random.pick(&[0, 0, 3, 8]), random.pick(&[1, 2, 4, 8, 16]));
            Step::Access(Access { writes: random.one_in(2), offset, stride, size, own, noalias })
        };
        let mut steps: Vec<_> = (0..length).map(access).collect();
        (0..3).for_each(|scope| steps.insert(random.below(length) as usize, Step::Declare(scope)));
        let text = program(&steps);
        let expected = first_breach(&steps).map(|index| index as u32 + 4);
        assert_eq!(run_seeded(seed, &text, &Options { strict: true, ..Options::default() }).line, expected, "{text}");
        breaches += usize::from(expected.is_some());
    }
    assert!((300..1700).contains(&breaches), "{breaches} programs break their scopes");
}

/// An inner scope is dropped only if the outer one sets apart all that it does, whenever it does.
#[test]
fn an_inner_scope_is_broken_just_outside_the_proof_that_an_outer_one_stands_for_it() {
    let [outer, inner] =
        [20, 21].map(|list| format!("call void @llvm.experimental.noalias.scope.decl(metadata !{list})"));
    let breaks = |before: &str, own: &str, between: &str, foreign: &str| {
        let text = format!(
            "@g = global i32 0
            define i32 @main() {{ {before}
              store i32 1, ptr @g, !alias.scope !{{{own}}}  {between}
              store i32 2, ptr @g, !noalias !{{{foreign}}}
              store i32 3, ptr @g, !alias.scope !{{!2}}, !noalias !{{!0}}
              ret i32 0
            }}
            !10 = distinct !{{!10}}  !11 = distinct !{{!11}}  !20 = !{{!0}}  !21 = !{{!1}}
            !0 = distinct !{{!0, !10}}  !1 = distinct !{{!1, !11}}  !2 = distinct !{{!2, !10}}"
        );
        run(&text, &Options::default()).line == Some(4)
    };
    let nested = format!("{outer} {inner}");
    assert!(breaks(&nested, "!0, !1", "", "!0, !1"));
    assert!(breaks(&nested, "!1", "", "!0, !1"), "the first store is not in the outer scope");
    assert!(breaks(&nested, "!0, !1", "", "!1"), "the second does not name it");
    assert!(breaks(&nested, "!0, !2, !1", "", "!0, !1"), "it shares its domain");
    assert!(breaks(&nested, "!0, !1", &outer, "!0, !1"), "it is declared again");
    assert!(breaks(&inner, "!0, !1", &outer, "!0, !1"), "it is declared later");
    assert!(!breaks(&nested, "!0, !1", &nested, "!0, !1"));
}

/// Of two instructions with the same scopes, the one that comes first in the text is named.
#[test]
fn a_repeated_access_hides_no_other_instruction() {
    let ending = run(
        "@g = global i32 0
        define i32 @main() {
          call void @llvm.experimental.noalias.scope.decl(metadata !2)
          store i32 1, ptr @g, !alias.scope !2
          store i32 2, ptr @g, !alias.scope !2
          store i32 3, ptr @g, !noalias !2
          ret i32 0
        }
        !0 = distinct !{!0}  !1 = distinct !{!1, !0}  !2 = !{!1}",
        &Options::default(),
    );
    let earlier = ending.finding().remarks.iter().filter_map(|remark| remark.stack.first()?.inst);
    assert_eq!(earlier.map(EntityRef::index).collect::<Vec<_>>(), [1]);
}

/// An access is not logged while it keeps away from where its rivals can be, whether those come before it or after.
#[test]
fn an_access_is_logged_from_the_first_byte_that_a_rival_can_reach() {
    let breaks = |own: &str, foreign_base: &str, offset: i64, foreign_is_first: bool| {
        let own = format!("%own = {own}  store i32 1, ptr %own, align 1, !alias.scope !2");
        let foreign = "store i16 2, ptr %foreign, align 1, !noalias !2";
        let [first, second] = if foreign_is_first { [foreign, &own] } else { [&own, foreign] };
        let text = format!(
            "@g = global [64 x i8] zeroinitializer  @h = global [64 x i8] zeroinitializer  @cell = global ptr null
            define void @f(ptr %p, i64 %eight) {{
              call void @llvm.experimental.noalias.scope.decl(metadata !2)
              br label %body
            body:
              %foreign = load ptr, ptr @cell  {first}  {second}
              ret void
            }}
            define i32 @main() {{
              %address = ptrtoint ptr @g to i64  %bare = inttoptr i64 %address to ptr
              %foreign = getelementptr i8, ptr {foreign_base}, i64 {offset}  store ptr %foreign, ptr @cell
              call void @f(ptr getelementptr (i8, ptr @g, i64 16), i64 8)
              ret i32 0
            }}
            !0 = distinct !{{!0}}  !1 = distinct !{{!1, !0}}  !2 = !{{!1}}"
        );
        !run(&text, &Options::default()).is_exit()
    };
    for (own, first) in [("8", 24), ("-8", 8), ("%eight", 24)] {
        let own = format!("getelementptr inbounds i8, ptr %p, i64 {own}");
        for foreign_is_first in [false, true] {
            for base in ["@g", "%bare"] {
                let found = [-2, -1, 3, 4].map(|distance| breaks(&own, base, first + distance, foreign_is_first));
                assert_eq!(found, [false, true, true, false], "{own}, from {base}");
            }
            assert!(!breaks(&own, "@h", first, foreign_is_first));
        }
    }
}

/// Rivals are merged by what they can reach. Where they are too many or too far from their pointers, everything is logged.
#[test]
fn the_last_of_very_many_rivals_is_met() {
    let breaks = |count: usize, pointer_of: fn(usize) -> String, offset: i64| {
        let pointers: String = (1..=count).map(|it| format!("%p{it} = {}\n", pointer_of(it))).collect();
        let rivals: String = (1..=count).map(|it| format!("store i8 1, ptr %p{it}, !alias.scope !2\n")).collect();
        let text = format!(
            "@g = global [4096 x i8] zeroinitializer  @cell = global ptr null
            define void @f(ptr %p0, i64 %one) {{
              call void @llvm.experimental.noalias.scope.decl(metadata !2)
              {pointers}  {rivals}
              %near = getelementptr i8, ptr %p{count}, i64 {offset}  store ptr %near, ptr @cell
              %foreign = load ptr, ptr @cell  store i8 2, ptr %foreign, !noalias !2
              ret void
            }}
            define i32 @main() {{ call void @f(ptr @g, i64 1)  ret i32 0 }}
            !0 = distinct !{{!0}}  !1 = distinct !{{!1, !0}}  !2 = !{{!1}}"
        );
        // Any seed but zero spares it the compiler.
        !run_seeded(u64::from(count > 20), &text, &Options::default()).is_exit()
    };
    type NthPointer = fn(usize) -> String;
    let shapes: [(usize, NthPointer); 3] = [
        (300, |it| format!("getelementptr inbounds i8, ptr %p0, i64 {it}")),
        (1100, |it| format!("getelementptr inbounds i8, ptr %p{}, i64 %one", it - 1)),
        (300, |_| "alloca i16".into()),
    ];
    for (most, pointer_of) in shapes {
        for count in [3, 20, most] {
            assert_eq!([0, 1].map(|offset| breaks(count, pointer_of, offset)), [true, false], "{}", pointer_of(count));
        }
    }
}
