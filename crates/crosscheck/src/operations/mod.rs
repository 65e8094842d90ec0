//! Programs of the operations that ordinary code seldom has: on vectors, floats, wide integers and aggregates, atomics,
//! odd calls, and variables with lifetime markers. They are full of UB, and are meant to be run past it.

mod arithmetic;
mod calls;
mod memory;
mod types;

use std::collections::BTreeSet;

use fastrand::Rng;

use self::types::{Ty, pick};

const STATEMENTS: usize = 14;

const PRELUDE: &str = r#"target triple = "x86_64-unknown-linux-gnu"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
@text = constant [16 x i8] c"abcabd\00abcabcdef"
@format = constant [5 x i8] c"%lx\0A\00"
@global = global [128 x i8] c"abcabd\00abc\00TEXT", align 16
@local = thread_local global [128 x i8] zeroinitializer, align 16
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)
define void @show(i64 %word) {
  %frozen = freeze i64 %word
  call i32 (ptr, ...) @printf(ptr @format, i64 %frozen)
  ret void
}
!0 = !{}
!1 = !{i8 0, i8 2}
"#;

/// The text of one program.
pub fn program(rng: &mut Rng) -> String {
    let mut body =
        Body { rng, lines: Vec::new(), values: Vec::new(), outside: BTreeSet::new(), variables: Vec::new(), names: 0 };
    body.declare_variables();
    // Few kinds of statement at a time meet each other more often.
    let all: [fn(&mut Body<'_>); 10] = [
        |it| it.integers(),
        |it| it.floats(),
        |it| it.conversion(),
        |it| it.across_lanes(),
        |it| it.access(),
        |it| it.atomic(),
        |it| it.variable(),
        |it| it.scan(),
        |it| it.odd_call(),
        |it| it.branch(),
    ];
    let kinds = [(); 3].map(|()| pick(body.rng, &all));
    (0..STATEMENTS).for_each(|_| pick(body.rng, &kinds)(&mut body));

    let Body { rng, lines, outside, .. } = body;
    let promise = pick(rng, &["", "", "noalias", "readonly", "writeonly", "initializes((0, 16))"]);
    let (start, join) = match rng.u8(..5) {
        0 => (
            "call i32 @pthread_create(ptr %id, ptr null, ptr @work, ptr null)",
            "%thread = load i64, ptr %id\ncall i32 @pthread_join(i64 %thread, ptr null)",
        ),
        _ => ("", ""),
    };
    format!(
        "{prelude}{outside}
define void @f(ptr {promise} %given, i1 %turn) {{
%stack = alloca [128 x i8], align 16
{lines}
ret void
}}
define ptr @work(ptr %unused) {{
%block = call ptr @malloc(i64 128)
call void @f(ptr %block, i1 false)
call void @f(ptr %block, i1 true)
call void @f(ptr @global, i1 false)
call void @free(ptr %block)
ret ptr null
}}
define i32 @main() {{
%id = alloca i64
{start}
call ptr @work(ptr null)
{join}
call ptr @work(ptr null)
ret i32 0
}}
",
        prelude = PRELUDE.replace("TEXT", &"x".repeat(117)),
        outside = Vec::from_iter(outside).join("\n"),
        lines = lines.join("\n"),
    )
}

/// The function that is being written.
struct Body<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    /// The results that later statements may use.
    values: Vec<(Ty, String)>,
    /// The declarations and the other functions that it needs.
    outside: BTreeSet<String>,
    /// Its allocas of a few scalars, each with its type.
    variables: Vec<(Ty, String)>,
    names: usize,
}

impl Body<'_> {
    fn number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn assign(&mut self, instruction: &str) -> String {
        let name = format!("%v{}", self.number());
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    /// Adds an instruction whose result is shown, and may be used.
    fn result(&mut self, ty: &Ty, instruction: &str) {
        let name = self.assign(instruction);
        self.show(ty, &name);
        self.values.push((ty.clone(), name));
    }

    /// Prints each word of a value. Where that promises `noundef`, a report shows the path of any poison or undef.
    fn show(&mut self, ty: &Ty, value: &str) {
        for (index, member) in ty.members().iter().enumerate() {
            let part = match ty {
                Ty::Vector(..) => self.assign(&format!("extractelement {ty} {value}, i32 {index}")),
                _ => self.assign(&format!("extractvalue {ty} {value}, {index}")),
            };
            self.show(member, &part);
        }
        let (width, promise) = (ty.width(), pick(self.rng, &["", "noundef"]));
        let bits = match ty {
            Ty::Int(_) | Ty::Float(_) => self.assign(&format!("bitcast {ty} {value} to i{width}")),
            Ty::Pointer if self.rng.bool() => self.assign(&format!("ptrtoint ptr {value} to i64")),
            // Its provenance shows in whether it can be used.
            Ty::Pointer => return drop(self.assign(&format!("load i8, ptr {value}"))),
            _ => return,
        };
        for start in (0..width).step_by(64) {
            let shifted =
                if start == 0 { bits.clone() } else { self.assign(&format!("lshr i{width} {bits}, {start}")) };
            let cast = ["zext", "bitcast", "trunc"][(width.cmp(&64) as i8 + 1) as usize];
            let word = self.assign(&format!("{cast} i{width} {shifted} to i64"));
            self.lines.push(format!("call void @show(i64 {promise} {word})"));
        }
    }

    /// An earlier result or a constant.
    fn value(&mut self, ty: &Ty) -> String {
        let known: Vec<_> = self.values.iter().filter(|(its, _)| its == ty).map(|(_, name)| name.clone()).collect();
        match ty {
            _ if !known.is_empty() && self.rng.bool() => pick(self.rng, &known),
            Ty::Pointer if self.rng.bool() => self.address(8),
            _ => ty.constant(self.rng),
        }
    }

    /// The same, with its type.
    fn operand(&mut self, ty: &Ty) -> String {
        format!("{ty} {}", self.value(ty))
    }

    /// Each of `options` once in three times.
    fn flags(&mut self, options: &[&str]) -> String {
        Vec::from_iter(options.iter().copied().filter(|_| self.rng.u8(..3) == 0)).join(" ")
    }

    /// Calls an intrinsic on operands of these types, followed by a literal one if that is not empty.
    fn intrinsic(&mut self, name: &str, flags: &str, result: &Ty, types: &[&Ty], literal: &str) {
        let mut args: Vec<_> = types.iter().map(|ty| self.operand(ty)).collect();
        let mut params: Vec<_> = types.iter().map(ToString::to_string).collect();
        if let Some((ty, _)) = literal.split_once(' ') {
            args.push(literal.to_owned());
            params.push(ty.to_owned());
        }
        self.outside.insert(format!("declare {result} @llvm.{name}({})", params.join(", ")));
        self.result(result, &format!("call {flags} {result} @llvm.{name}({})", args.join(", ")));
    }

    /// Uses variables in only some of the calls.
    fn branch(&mut self) {
        let (label, known) = (self.number(), self.values.len());
        self.lines.push(format!("br i1 %turn, label %then{label}, label %next{label}\nthen{label}:"));
        (0..self.rng.u8(1..4)).for_each(|_| self.variable());
        self.lines.push(format!("br label %next{label}\nnext{label}:"));
        self.values.truncate(known);
        self.variable();
    }
}
