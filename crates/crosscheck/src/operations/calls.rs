//! The statements that call: the library's scans, and functions that take `byval` or variadic arguments or end in `musttail`.

use super::Body;
use super::types::{Ty, pick};

impl Body<'_> {
    fn scanned(&mut self) -> String {
        let promise = pick(self.rng, &["", "", "", "", "noundef nonnull dereferenceable(1)", "readonly", "writeonly"]);
        let pointer = match self.rng.u8(..3) {
            0 => self.address(1),
            _ => {
                format!("getelementptr (i8, ptr {}, i64 {})", pick(self.rng, &["@text", "@global"]), self.rng.u8(..12))
            }
        };
        format!("ptr {promise} {pointer}")
    }

    pub(super) fn scan(&mut self) {
        let (a, b, length) = (self.scanned(), self.scanned(), pick(self.rng, &[0, 1, 3, 6, 12, 200]));
        let (ty, name, params, args) = match self.word_among("strlen strcmp memcmp bcmp") {
            name @ "strlen" => (Ty::Int(64), name, "ptr", a),
            name @ "strcmp" => (Ty::Int(32), name, "ptr, ptr", format!("{a}, {b}")),
            name => (Ty::Int(32), name, "ptr, ptr, i64", format!("{a}, {b}, i64 {length}")),
        };
        self.outside.insert(format!("declare {ty} @{name}({params})"));
        let (tail, effects) =
            (self.flags(&["tail"]), pick(self.rng, &["", "", "memory(argmem: read)", "memory(none)"]));
        self.result(&ty, &format!("{tail} call {ty} @{name}({args}) {effects}"));
    }

    pub(super) fn odd_call(&mut self) {
        match self.rng.u8(..3) {
            0 => self.by_value(),
            1 => self.variadic(),
            _ => self.tail_calls(),
        }
    }

    /// The callee returns part of its copy, overwrites that, and reads the original.
    fn by_value(&mut self) {
        let (name, ty, offset) = (self.number(), Ty::any(self.rng), self.rng.u8(..3) * 4);
        let param = format!("ptr byval([{} x i8]) align {}", pick(self.rng, &[9, 24, 80]), pick(self.rng, &[1, 8, 16]));
        let promise = pick(self.rng, &["", "", "noalias", "readonly"]);
        self.outside.insert(format!(
            "define {ty} @copy{name}(i8 %first, {param} {promise} %copy, ptr %other) {{
%at = getelementptr i8, ptr %copy, i64 {offset}
%value = load {ty}, ptr %at, align 1
store i8 %first, ptr %at
load i8, ptr %other
ret {ty} %value
}}"
        ));
        let (tail, align, stored) = (self.flags(&["tail"]), pick(self.rng, &[4, 8, 8]), Ty::any(self.rng));
        let (pointer, operand) = (self.address(align), self.operand(&stored));
        if self.rng.bool() {
            self.lines.push(format!("store [10 x i64] zeroinitializer, ptr {pointer}, align 1"));
        }
        self.lines.push(format!("store {operand}, ptr {pointer}, align 1"));
        self.result(&ty, &format!("{tail} call {ty} @copy{name}(i8 7, {param} {pointer}, ptr {pointer})"));
    }

    /// The callee returns one of its arguments, or tries to.
    fn variadic(&mut self) {
        let (name, count) = (self.number(), pick(self.rng, &[1, 2, 4, 16]));
        let types: Vec<_> = (0..count).map(|_| Ty::word(self.rng)).collect();
        let args: Vec<_> = types.iter().map(|ty| self.operand(ty)).collect();
        let (wanted, mut steps) = (self.rng.usize(..=count), Vec::new());
        for (index, ty) in types.iter().cycle().take(wanted + 1).enumerate() {
            steps.push(format!("%a{index} = va_arg ptr %list, {ty}"));
        }
        let end = "call void @llvm.va_end.p0(ptr %list)".to_owned();
        steps.insert(if self.rng.u8(..8) == 0 { wanted } else { wanted + 1 }, end);
        let (ty, steps, size) = (&types[wanted % count], steps.join("\n"), pick(self.rng, &[24, 24, 24, 24, 16]));
        self.outside.extend(["start", "end"].map(|event| format!("declare void @llvm.va_{event}.p0(ptr)")));
        self.outside.insert(format!(
            "define {ty} @variadic{name}(i32 %first, double %second, ...) {{
%list = alloca [{size} x i8], align 8
call void @llvm.va_start.p0(ptr %list)
{steps}
ret {ty} %a{wanted}
}}"
        ));
        let (first, args) = (self.operand(&Ty::Int(32)), args.join(", "));
        self.result(ty, &format!("call {ty} (i32, double, ...) @variadic{name}({first}, double 1.0, {args})"));
    }

    /// Two functions hand a value back and forth, and perhaps a pointer to a local of the one that has gone.
    fn tail_calls(&mut self) {
        let (name, ty) = (self.number(), Ty::any(self.rng));
        for (own, other) in [("ping", "pong"), ("pong", "ping")] {
            let (passed, promise) = (pick(self.rng, &["%p", "%p", "%own"]), pick(self.rng, &["", "", "", "noalias"]));
            let next = pick(self.rng, &[own, other, other]);
            self.outside.insert(format!(
                "define {ty} @{own}{name}(i32 %left, ptr {promise} %p, {ty} %value) {{
%own = alloca i8
store i8 1, ptr %own
load i8, ptr %p
%is_done = icmp eq i32 %left, 0
br i1 %is_done, label %done, label %again
done:
ret {ty} %value
again:
%fewer = sub i32 %left, 1
%result = musttail call {ty} @{next}{name}(i32 %fewer, ptr {passed}, {ty} %value)
ret {ty} %result
}}"
            ));
        }
        let (count, pointer, operand) = (self.rng.u8(..7), self.address(1), self.operand(&ty));
        self.result(&ty, &format!("call {ty} @ping{name}(i32 {count}, ptr {pointer}, {operand})"));
    }
}
