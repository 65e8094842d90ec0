//! Inputs that a careless algorithm takes quadratic time or memory for, at any size.

use std::fmt::Write;

/// One kind of input.
pub struct Shape {
    pub name: &'static str,
    /// llvet's arguments. The last is the name that the input gets.
    pub command: &'static str,
    /// The smaller of the two sizes that are measured.
    pub size: u32,
    pub text: fn(u32) -> String,
}

const RUN: &str = "run --max-memory 64M in.ll";

pub const SHAPES: &[Shape] = &[
    Shape { name: "threads, each joined", command: RUN, size: 10_000, text: |n| threads(n, JOIN, "") },
    Shape { name: "threads, detached", command: RUN, size: 10_000, text: |n| threads(n, DETACH, "") },
    Shape {
        name: "threads, detached, that end later",
        command: RUN,
        size: 10_000,
        text: |n| threads(n, DETACH, LATER),
    },
    Shape { name: "`noalias` recursion, one word", command: RUN, size: 10_000, text: |n| recursion(n, 0, "%local") },
    Shape {
        name: "`noalias` recursion, along an array",
        command: RUN,
        size: 10_000,
        text: |n| recursion(n, 1, "%local"),
    },
    Shape {
        name: "`noalias` recursion, along a global",
        command: RUN,
        size: 10_000,
        text: |n| recursion(n, 1, "@all"),
    },
    Shape { name: "`noalias` recursion, two arguments", command: RUN, size: 10_000, text: recursion_on_halves },
    Shape { name: "assertions", command: "test in.ll", size: 2_000, text: |n| assertions(n, "") },
    Shape { name: "assertions, with linking to do", command: "test in.ll", size: 2_000, text: assertions_to_link },
    Shape {
        name: "`opt`, a switch into a phi",
        command: "opt -o /dev/null in.ll",
        size: 10_000,
        text: switch_into_phi,
    },
    Shape {
        name: "`opt`, a switch of stores",
        command: "opt -o /dev/null in.ll",
        size: 10_000,
        text: switch_of_stores,
    },
    Shape {
        name: "`opt`, a switch on a constant",
        command: "opt -o /dev/null in.ll",
        size: 10_000,
        text: switch_on_constant,
    },
    Shape {
        name: "`langf`, live values",
        command: "langf --emit ll -o /dev/null in.cfg",
        size: 5_000,
        text: live_values,
    },
    Shape { name: "`run`, LangF's live values", command: "run in.cfg", size: 5_000, text: live_values },
    Shape { name: "`explore`, a large block", command: "explore in.ll", size: 2_000_000, text: large_block },
];

const JOIN: &str = "call i32 @pthread_join(i64 %thread, ptr null)";
const DETACH: &str = "call i32 @pthread_detach(i64 %thread)";
/// What a thread does after it has told `main` to go on, so that `main` never learns of it.
const LATER: &str = "atomicrmw add ptr @count, i32 1 monotonic
  call i32 @pthread_mutex_lock(ptr @lock)
  store i32 1, ptr @guarded
  call i32 @pthread_mutex_unlock(ptr @lock)";

fn threads(count: u32, claim: &str, last_deeds: &str) -> String {
    format!(
        "declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
declare i32 @pthread_detach(i64)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
declare i32 @sem_init(ptr, i32, i32)
declare i32 @sem_post(ptr)
declare i32 @sem_wait(ptr)
@done = global [32 x i8] zeroinitializer, align 8
@lock = global [40 x i8] zeroinitializer, align 8
@count = global i32 0
@guarded = global i32 0
@buffer = thread_local global [1024 x i8] zeroinitializer
define ptr @work(ptr %unused) {{
  store i8 1, ptr @buffer
  call i32 @sem_post(ptr @done)
  {last_deeds}
  ret ptr null
}}
define i32 @main() {{
entry:
  %handle = alloca i64
  call i32 @sem_init(ptr @done, i32 0, i32 0)
  br label %loop
loop:
  %made = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @pthread_create(ptr %handle, ptr null, ptr @work, ptr null)
  %thread = load i64, ptr %handle
  {claim}
  call i32 @sem_wait(ptr @done)
  %next = add i32 %made, 1
  %more = icmp ult i32 %next, {count}
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}}
"
    )
}

/// Each call passes on its `noalias` argument, `stride` words further. The indirect call defeats any static proof.
fn recursion(depth: u32, stride: u32, object: &str) -> String {
    let words = depth * stride + 1;
    format!(
        "@all = global [{words} x i64] zeroinitializer
@touch = global ptr @bump
define void @bump(ptr noalias %p) {{
  store i64 1, ptr %p
  ret void
}}
define void @descend(ptr noalias %p, i32 %left) {{
  %callback = load ptr, ptr @touch
  call void %callback(ptr %p)
  %last = icmp eq i32 %left, 0
  br i1 %last, label %done, label %deeper
deeper:
  %rest = getelementptr i64, ptr %p, i32 {stride}
  %fewer = sub i32 %left, 1
  call void @descend(ptr %rest, i32 %fewer)
  %below = load i64, ptr %rest
  store i64 %below, ptr %p
  br label %done
done:
  ret void
}}
define i32 @main() {{
  %local = alloca [{words} x i64]
  call void @descend(ptr {object}, i32 {depth})
  ret i32 0
}}
"
    )
}

/// Each call passes on two `noalias` arguments that point into one object.
fn recursion_on_halves(depth: u32) -> String {
    format!(
        "@touch = global ptr @bump
define void @bump(ptr %p) {{
  store i64 1, ptr %p
  ret void
}}
define void @descend(ptr noalias %p, ptr noalias %q, i32 %left) {{
  %callback = load ptr, ptr @touch
  call void %callback(ptr %p)
  call void %callback(ptr %q)
  %last = icmp eq i32 %left, 0
  br i1 %last, label %done, label %deeper
deeper:
  %fewer = sub i32 %left, 1
  call void @descend(ptr %p, ptr %q, i32 %fewer)
  call void %callback(ptr %p)
  br label %done
done:
  ret void
}}
define i32 @main() {{
  %both = alloca [2 x i64]
  %second = getelementptr i64, ptr %both, i32 1
  call void @descend(ptr %both, ptr %second, i32 {depth})
  ret i32 0
}}
"
    )
}

fn each(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(line).collect()
}

/// Nearly all that may bear on a run without being referred to.
fn assertions_to_link(count: u32) -> String {
    let used = each(count, |n| format!("ptr @f{n}, "));
    let header = format!(
        "module asm \".text\"
@llvm.used = appending global [{} x ptr] [{used}ptr @g0], section \"llvm.metadata\"
",
        count + 1
    );
    header + &assertions(count, "vscale_range(1, 16) section \".text.hot\"")
}

fn assertions(count: u32, attributes: &str) -> String {
    each(count, |n| {
        format!(
            "@g{n} = global i32 {n}
define i32 @f{n}(i32 %x) {attributes} {{
  %g = load i32, ptr @g{n}
  %y = add i32 %x, %g
  ret i32 %y
}}
; ASSERT EQ: i32 {n} = call i32 @f{n}(i32 0)
"
        )
    })
}

/// A function whose switch on `chooser` has `count` arms, which all go on to `join`.
fn switch(count: u32, chooser: &str, arm: impl Fn(u32) -> String, join: &str) -> String {
    let cases = each(count, |n| format!("    i32 {n}, label %arm{n}\n"));
    let arms = each(count, |n| format!("arm{n}:\n{}  br label %join\n", arm(n)));
    format!(
        "define i32 @f(i32 %x) {{
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  switch i32 {chooser}, label %join [
{cases}  ]
{arms}join:
  %result = {join}
  ret i32 %result
}}
"
    )
}

fn phi_of_arms(count: u32) -> String {
    format!("phi i32 [ 0, %entry ]{}", each(count, |n| format!(", [ {}, %arm{n} ]", n % 7)))
}

fn switch_into_phi(count: u32) -> String {
    switch(count, "%x", |_| String::new(), &phi_of_arms(count))
}

fn switch_on_constant(count: u32) -> String {
    switch(count, "5", |_| String::new(), &phi_of_arms(count))
}

fn switch_of_stores(count: u32) -> String {
    let arm = |n| format!("  %v{n} = mul i32 %x, {n}\n  store i32 %v{n}, ptr %slot\n");
    switch(count, "%x", arm, "load i32, ptr %slot")
}

/// Tuples that are all live until the last has been made.
fn live_values(count: u32) -> String {
    let mut text =
        format!("fun main () {{\n{}  let sum0 = 0\n", each(count, |n| format!("  let t{n} = alloc [{n}]\n")));
    for n in 0..count {
        let _ = writeln!(text, "  let x{n} = #0(t{n})\n  let sum{} = IntAdd(sum{n}, x{n})", n + 1);
    }
    text + "  ret 0\n}\n"
}

/// The comparison makes `explore` end with a run that watches addresses.
fn large_block(size: u32) -> String {
    format!(
        "declare ptr @malloc(i64)
define i32 @main() {{
  %p = call ptr @malloc(i64 {size})
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 {size}, i1 false)
  %failed = icmp eq ptr %p, null
  %status = zext i1 %failed to i32
  ret i32 %status
}}
"
    )
}
