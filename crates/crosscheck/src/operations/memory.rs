//! The statements that access memory.

use super::Body;
use super::types::{Ty, pick};

impl Body<'_> {
    /// A place in one of a few objects, which is seldom misaligned or past the end.
    pub(super) fn address(&mut self, align: u32) -> String {
        let mut base = pick(self.rng, &["%stack", "%stack", "%given", "%given", "@global", "@local"]).to_owned();
        if base == "@local" {
            self.outside.insert("declare nonnull ptr @llvm.threadlocal.address.p0(ptr nonnull)".to_owned());
            let claim = pick(self.rng, &["", "align 16", "align 16", "align 64"]);
            base = self.assign(&format!("call {claim} ptr @llvm.threadlocal.address.p0(ptr @local)"));
        }
        let offset = match self.rng.u8(..20) {
            0 => self.rng.u32(..24),
            1 => 128 - align * self.rng.u32(..3),
            _ => self.rng.u32(..24) / align * align,
        };
        self.assign(&format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    fn copy(&mut self) {
        let (name, length) = (self.word_among("memcpy memmove"), pick(self.rng, &[3, 8, 16, 24, 72]));
        let (to, from) = (self.address(8), self.address(8));
        self.outside.insert(format!("declare void @llvm.{name}.p0.p0.i64(ptr, ptr, i64, i1)"));
        self.lines.push(format!("call void @llvm.{name}.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)"));
    }

    pub(super) fn access(&mut self) {
        if self.rng.u8(..4) == 0 {
            self.copy();
        }
        let (ty, align) = (Ty::any(self.rng), pick(self.rng, &[1, 4, 8, 8, 8]));
        let mut pointer = format!("ptr {}", self.address(align));
        if self.rng.u8(..8) == 0 {
            pointer =
                format!("ptr addrspace(3) {}", self.assign(&format!("addrspacecast {pointer} to ptr addrspace(3)")));
        }
        let volatile = pick(self.rng, &["", "", "", "volatile"]);
        if self.rng.u8(..3) > 0 {
            let operand = self.operand(&ty);
            self.lines.push(format!("store {volatile} {operand}, {pointer}, align {align}"));
        }
        if self.rng.u8(..3) > 0 {
            let ty = if self.rng.bool() { ty } else { Ty::any(self.rng) };
            self.result(&ty, &format!("load {volatile} {ty}, {pointer}, align {align}"));
        }
    }

    pub(super) fn atomic(&mut self) {
        let ty = &Ty::word(self.rng);
        let (align, ordering) = (ty.width() / 8, pick(self.rng, &["monotonic", "seq_cst"]));
        let (pointer, operand) = (self.address(align), self.operand(ty));
        match (self.rng.u8(..7), ty) {
            (0, _) => self.lines.push(format!("fence {}", pick(self.rng, &["acquire", "release", "seq_cst"]))),
            (1, _) => self.result(ty, &format!("load atomic {ty}, ptr {pointer} {ordering}, align {align}")),
            (2, _) => self.lines.push(format!("store atomic {operand}, ptr {pointer} {ordering}, align {align}")),
            (3 | 4, Ty::Int(_) | Ty::Pointer) => {
                let old = format!("load {ty}, ptr {pointer}, align 1");
                let expected = if self.rng.bool() { self.assign(&old) } else { self.value(ty) };
                let exchange =
                    format!("cmpxchg ptr {pointer}, {ty} {expected}, {operand} {ordering} monotonic, align {align}");
                self.result(&Ty::Struct(vec![ty.clone(), Ty::Int(1)]), &exchange);
                self.result(ty, &old);
            }
            _ => {
                let op = self.word_among(match ty {
                    Ty::Int(_) => "xchg add sub and nand or xor max min umax umin uinc_wrap",
                    Ty::Float(_) => "xchg fadd",
                    _ => "xchg",
                });
                self.result(ty, &format!("atomicrmw {op} ptr {pointer}, {operand} {ordering}, align {align}"));
                self.result(ty, &format!("load {ty}, ptr {pointer}, align 1"));
            }
        }
    }

    pub(super) fn declare_variables(&mut self) {
        for _ in 0..3 {
            let member = |it: &mut Self| if it.rng.u8(..4) == 0 { Ty::int(it.rng) } else { Ty::word(it.rng) };
            let ty = Ty::Struct((0..self.rng.u8(1..4)).map(|_| member(self)).collect());
            let alloca = self.assign(&format!("alloca {ty}, align 16"));
            self.variables.push((ty, alloca));
        }
        for (_, alloca) in self.variables.clone() {
            if self.rng.u8(..3) > 0 {
                self.mark("start", &alloca);
            }
        }
    }

    fn mark(&mut self, event: &str, alloca: &str) {
        self.outside.insert(format!("declare void @llvm.lifetime.{event}.p0(ptr captures(none))"));
        self.lines.push(format!("call void @llvm.lifetime.{event}.p0(ptr nonnull {alloca})"));
    }

    /// A member of a variable, with its type. It is seldom another than the member's own.
    fn member(&mut self) -> (Ty, String) {
        let (whole, alloca) = pick(self.rng, &self.variables);
        let index = self.rng.usize(..whole.members().len());
        let pointer = match index == 0 && self.rng.bool() {
            true => alloca,
            false => self.assign(&format!("getelementptr inbounds nuw {whole}, ptr {alloca}, i32 0, i32 {index}")),
        };
        (if self.rng.u8(..30) == 0 { Ty::word(self.rng) } else { whole.members()[index].clone() }, pointer)
    }

    /// Loads a variable and uses it at once, in the ways that the fast engine folds and forwards.
    pub(super) fn variable(&mut self) {
        let (ty, pointer) = self.member();
        let promises = match ty {
            Ty::Int(8) => ["", ", !noundef !0", ", !range !1"],
            Ty::Pointer => ["", ", !noundef !0", ", !nonnull !0"],
            _ => ["", "", ", !noundef !0"],
        };
        let load = format!("load {ty}, ptr {pointer}{}", pick(self.rng, &promises));
        let value = match (self.rng.u8(..12), &ty) {
            (0 | 1, _) => {
                let (event, (_, alloca)) =
                    (pick(self.rng, &["start", "start", "end"]), pick(self.rng, &self.variables));
                let before = self.assign(&load);
                self.mark(event, &alloca);
                before
            }
            (2..6, _) => return self.result(&ty, &load),
            (6 | 7, Ty::Int(_)) => {
                let (loaded, other) = (self.assign(&load), self.value(&ty));
                let name = self.word_among("add and or xor lshr");
                self.assign(&format!("{name} {ty} {loaded}, {other}"))
            }
            (6..9, _) => {
                let source = self.address(8);
                self.assign(&format!("load {ty}, ptr {source}, align 1"))
            }
            _ => self.value(&ty),
        };
        self.lines.push(format!("store {ty} {value}, ptr {pointer}"));
    }
}
