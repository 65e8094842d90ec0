//! Which uses of an address the watcher stops at.

use llvet_explore::AddressWatcher;
use llvet_machine::{Options, Outcome};
use llvet_run::Execution;

const GLOBALS: &str = "@g = global [4 x i64] zeroinitializer
@h = global i64 0
@same = private unnamed_addr constant i32 1
@twin = private unnamed_addr constant i32 1
@number = global i64 ptrtoint (ptr @g to i64)
@other = private unnamed_addr constant i32 2
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @malloc(i64)
declare void @free(ptr)
define void @take(i64 %n) {\n  ret void\n}
define void @f() {\n  ret void\n}
";

/// Whether `main` depends on the layout. `;` parts the lines of `body`, in which `%slot` holds `@g`.
fn looks(body: &str) -> bool {
    let start = "define i32 @main() {\nentry:\n%slot = alloca ptr\nstore ptr @g, ptr %slot";
    let text = format!("{GLOBALS}{start}\n{}\nret i32 0\n}}", body.replace(';', "\n"));
    let module = llvet_ir::parse(&text, Default::default()).unwrap();
    let mut watcher = AddressWatcher::new(&module).unwrap();
    let options = AddressWatcher::options(&Options::default());
    let run = Execution::new(&module, &options).monitor(&mut watcher).run();
    assert!(matches!(run.outcome, Outcome::Exit(0) | Outcome::Interrupted(_)), "{body}: {run:?}");
    watcher.has_seen_use(&run)
}

#[test]
fn a_use_that_another_layout_could_change_is_noticed() {
    for body in [
        "%c = icmp ult ptr @g, @h",
        "%end = getelementptr i8, ptr @g, i64 32; %c = icmp eq ptr %end, @h",
        "%c = icmp eq ptr @same, @twin",
        "%c = icmp ult ptr @f, @main",
        "%end = getelementptr i8, ptr @g, i64 8; %c = icmp slt ptr @g, %end",
        "%far = getelementptr i8, ptr @g, i64 -4096; %c = icmp ult ptr %far, @g",
        "%far = getelementptr i8, ptr @g, i64 -4096; %c = icmp eq ptr %far, null",
        "%p = call ptr @malloc(i64 1); call void @free(ptr %p); %q = call ptr @malloc(i64 1); %c = icmp eq ptr %p, %q",
        "%p = getelementptr i8, ptr @g, i64 8; %n = load i64, ptr %p, align 16",
        "store i8 0, ptr %slot; %n = load i64, ptr %slot",
        "store i8 0, ptr %slot; %p = load ptr, ptr %slot",
        "%n = load i64, ptr %slot; call void @take(i64 range(i64 0, 1099511627776) %n)",
        "%n = load i64, ptr %slot; %v = bitcast i64 %n to <2 x i32>",
        "call i32 @memcmp(ptr %slot, ptr @h, i64 8)",
        "call ptr @memcpy(ptr @h, ptr %slot, i64 4)",
        "call void @llvm.memcpy.p0.p0.i64(ptr @h, ptr %slot, i64 4, i1 false)",
        "%p = call ptr @llvm.frameaddress.p0(i32 0)",
        "%n = load i64, ptr %slot; %c = icmp ugt i64 %n, 1048576",
        "%n = load i8, ptr %slot",
        "%n = load i64, ptr @number",
        "%n = ptrtoint ptr @g to i64; %m = lshr i64 %n, 10",
        "%n = ptrtoint ptr @g to i64; store i64 %n, ptr @h; %m = load i16, ptr @h",
        "%n = ptrtoint ptr @g to i32; %m = add i32 %n, 1",
        "%n = ptrtoint ptr @g to i8; %c = icmp eq i8 %n, 0",
        "%n = ptrtoint ptr @g to i32; br label %next; next:; %m = phi i32 [%n, %entry]",
        "store i64 ptrtoint (ptr @g to i64), ptr @h",
        "%n = atomicrmw or ptr %slot, i64 1 seq_cst",
        "%end = getelementptr i8, ptr @h, i64 8; %r = cmpxchg ptr %slot, ptr %end, ptr null seq_cst seq_cst",
    ] {
        assert!(looks(body), "{body}");
    }
}

#[test]
fn copies_distances_and_settled_comparisons_are_harmless() {
    for body in [
        "%c = icmp eq ptr @g, @h; %d = icmp ne ptr @g, null; %e = icmp eq ptr @f, @main",
        "%end = getelementptr i8, ptr @g, i64 32; %c = icmp ult ptr @g, %end",
        "%n = load i64, ptr %slot; store i64 %n, ptr @h",
        "%n = ptrtoint ptr @g to i64; %m = add i64 %n, 8; %d = sub i64 %m, %n; %e = lshr i64 %d, 3",
        "%p = getelementptr i8, ptr @g, i64 4; %n = ptrtoint ptr %p to i32; %d = sub i32 %n, ptrtoint (ptr @g to i32)",
        "%r = cmpxchg ptr %slot, ptr @g, ptr @h seq_cst seq_cst; %s = cmpxchg ptr %slot, ptr @g, ptr null seq_cst seq_cst",
        "%c = icmp eq ptr @same, @other; %d = icmp eq ptr @same, %slot",
        "%p = call ptr @malloc(i64 1); call void @free(ptr %p); %c = icmp eq ptr %p, null",
        "%n = ptrtoint ptr @g to i64; %m = add i64 %n, 8; %p = inttoptr i64 %m to ptr; store i64 1, ptr %p",
        "%c = icmp ult ptr @g, getelementptr (i8, ptr @g, i64 32)",
        "call ptr @memcpy(ptr @h, ptr %slot, i64 8); call i32 @memcmp(ptr @same, ptr @other, i64 4)",
        "call void @llvm.memcpy.p0.p0.i64(ptr @h, ptr %slot, i64 8, i1 false); %p = load ptr, ptr @h",
        "%p = atomicrmw xchg ptr %slot, ptr @h seq_cst",
    ] {
        assert!(!looks(body), "{body}");
    }
}
