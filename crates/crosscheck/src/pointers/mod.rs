//! Writes small defined programs in which pointers travel by unusual routes, for mutants to make promises about.
//!
//! A static proof that a promise holds must follow each pointer from its [`Origin`], along its [`Route`], to its
//! [`Action`]. Functions here do only a few such things each, so that one missed step makes a proof wrong.
//!
//! Every object has four cells, and every pointer that is passed around points to the start of an object. That keeps
//! all accesses in bounds, and makes them meet often.

mod actions;
mod body;
mod origins;
mod routes;

pub use actions::Action;
use body::{BodyWriter, FunctionHeader, Pointer};
use fastrand::Rng;
pub use origins::Origin;
pub use routes::Route;

const CELLS: u64 = 4;

/// What the functions of one program share.
struct Context<'a> {
    rng: &'a mut Rng,
    /// The bytes of a cell.
    cell: u64,
    /// Whether every access is to the first cell of `@g1`, if not to a local.
    all_alias: bool,
    /// Whether `main` first starts a thread and joins it.
    has_thread: bool,
    /// The functions written so far. One may call only those before it, and itself.
    callees: Vec<FunctionHeader>,
    /// The definitions of the helpers that routes have used.
    helpers: Vec<&'static str>,
}

impl Context<'_> {
    fn object_size(&self) -> u64 {
        CELLS * self.cell
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }
}

/// A random program that prints one number and exits with 0.
pub fn program(rng: &mut Rng) -> String {
    // Large cells make copies longer than any bound that a checker might put on them.
    let cell = if rng.u8(..10) == 0 { 1200 } else { 8 };
    let (all_alias, has_thread) = (rng.u8(..4) == 0, rng.u8(..5) == 0);
    let mut context = Context { rng, cell, all_alias, has_thread, callees: Vec::new(), helpers: Vec::new() };
    let functions: String = (0..context.rng.usize(1..=3)).map(|_| random_function(&mut context)).collect();
    finish(context, &functions)
}

/// One thing that a function does with one pointer.
#[derive(Clone, Copy, Debug)]
pub struct Trip {
    /// Where it gets the pointer.
    pub origin: Origin,
    /// The detour that the pointer takes.
    pub route: Route,
    /// What is done with it then.
    pub action: Action,
}

/// A program whose function `@f0` makes just these trips. All their pointers are to one global, unless the origin is
/// an object that dies with the call.
pub fn probe(trips: &[Trip], rng: &mut Rng) -> String {
    let mut context =
        Context { rng, cell: 8, all_alias: true, has_thread: false, callees: Vec::new(), helpers: Vec::new() };
    let mut body = BodyWriter::new(&mut context);
    for trip in trips {
        let pointer = body.obtain(trip.origin);
        let pointer = body.send(pointer, trip.route);
        body.act(trip.action, &pointer);
    }
    let function = body.into_callee();
    finish(context, &function)
}

fn random_function(context: &mut Context<'_>) -> String {
    let mut body = BodyWriter::new(context);
    for _ in 0..body.context.rng.usize(1..=4) {
        let (pointer, action) = (body.any_pointer(), body.context.pick(Action::ALL));
        body.act(action, &pointer);
    }
    body.into_callee()
}

/// Adds all that is around the functions under test.
fn finish(mut context: Context<'_>, functions: &str) -> String {
    let release = release(&mut context);
    let worker = if context.has_thread { worker(&mut context) } else { String::new() };
    let main = main(&mut context);
    let (size, helpers) = (context.object_size(), context.helpers.concat());
    let pattern: String = (0..size + 8).map(|_| context.rng.alphanumeric()).collect();
    format!(
        r#"target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@pattern = constant [{} x i8] c"{pattern}"
@g0 = global [{size} x i8] zeroinitializer, align 16
@g1 = global [{size} x i8] zeroinitializer, align 16
@alias = alias i8, ptr @g1
@table = constant [2 x ptr] [ptr @g0, ptr @g1]
@kept = global ptr @g1
@format = constant [6 x i8] c"%llx\0A\00"
{functions}{helpers}{release}{worker}{main}{DECLARATIONS}"#,
        size + 8
    )
}

/// A function that frees its argument.
fn release(context: &mut Context<'_>) -> String {
    let mut body = BodyWriter::new(context);
    let route = body.context.pick(Route::ALL);
    let block = body.send(Pointer::lasting("%block"), route);
    body.line(format!("call void @free(ptr {block})\n  ret void"));
    body.define("void @release(ptr %block, i32 %one)")
}

/// A thread that calls each function twice. An engine may take a shortcut where a thread repeats an access.
fn worker(context: &mut Context<'_>) -> String {
    let mut body = BodyWriter::new(context);
    body.line("%one = add i32 0, 1".to_owned());
    for callee in body.context.callees.clone() {
        let object = Pointer::lasting(body.context.pick(&["%shared", "@g1"]));
        for _ in 0..2 {
            body.call(&callee, |_| object.clone());
        }
    }
    body.line("ret ptr null".to_owned());
    let declarations = "declare i32 @pthread_create(ptr, ptr, ptr, ptr)\ndeclare i32 @pthread_join(i64, ptr)\n";
    body.define("ptr @worker(ptr %shared)") + declarations
}

/// Fills the objects, calls each function, uses what the call returned or kept, and prints a sum of all that it read.
fn main(context: &mut Context<'_>) -> String {
    let (size, all_alias) = (context.object_size(), context.all_alias);
    let mut body = BodyWriter::new(context);
    body.line("%one = add i32 0, 1".to_owned());
    let stack = body.slot(&format!("[{size} x i8]"));
    body.line(format!("call void @llvm.lifetime.start.p0(ptr {stack})"));
    let heap = body.value(format!("call ptr @malloc(i64 {size})"));
    let objects = ["@g0", "@g1", &stack, &heap].map(Pointer::lasting);
    objects.iter().for_each(|object| body.fill(object));
    if body.context.has_thread {
        let (handle, shared) = (body.slot("i64"), body.context.pick(&objects));
        body.value(format!("call i32 @pthread_create(ptr {handle}, ptr null, ptr @worker, ptr {shared})"));
        let thread = body.value(format!("load i64, ptr {handle}"));
        body.value(format!("call i32 @pthread_join(i64 {thread}, ptr null)"));
    }

    for callee in body.context.callees.clone() {
        // A second call meets what the first left behind, and a call site that is already linked.
        for _ in 0..body.context.rng.usize(1..=2) {
            let favourite = if all_alias { Pointer::lasting("@g1") } else { body.context.pick(&objects) };
            let argument = |body: &mut BodyWriter<'_, '_>| match all_alias || body.context.rng.bool() {
                true => favourite.clone(),
                false => body.context.pick(&objects),
            };
            let returned = body.call(&callee, argument);
            let kept = body.obtain(Origin::Kept);
            for pointer in returned.iter().chain([&kept]) {
                let action = body.context.pick(&[Action::Load, Action::Store]);
                body.act(action, pointer);
            }
        }
    }

    objects.iter().for_each(|object| body.read_whole(object));
    body.line(format!("call void @release(ptr {heap}, i32 1)"));
    body.line(format!("call void @llvm.lifetime.end.p0(ptr {stack})"));
    body.line(format!("call i32 (ptr, ...) @printf(ptr @format, i64 {})\n  ret i32 0", body.sum));
    body.define("i32 @main()")
}

/// The library's attributes are true, so that a proof about a caller can rest on them.
const DECLARATIONS: &str = "
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare ptr @memset(ptr, i32, i64) nofree memory(argmem: write)
declare ptr @memmove(ptr, ptr, i64) nofree memory(argmem: readwrite)
declare i64 @strnlen(ptr captures(none), i64) nofree memory(argmem: read)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
declare ptr @llvm.launder.invariant.group.p0(ptr)
declare void @llvm.masked.scatter.v2i64.v2p0(<2 x i64>, <2 x ptr>, <2 x i1>)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
declare void @llvm.experimental.noalias.scope.decl(metadata)
";
