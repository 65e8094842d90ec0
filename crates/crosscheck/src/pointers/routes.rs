//! Detours that give back the pointer that they were given.

use super::body::{BodyWriter, Pointer};
use super::origins::Parameter;

/// A way to get the same pointer again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// No detour.
    Direct,
    /// A step forward and a step back.
    Steps,
    /// `select`
    Select,
    /// A `phi` after a branch.
    Phi,
    /// A `phi` that gets it round a loop, from further down in the text.
    Loop,
    /// `freeze`
    Freeze,
    /// Into a struct and out.
    Struct,
    /// Into a vector, through a vector `getelementptr` and a shuffle, and out.
    Vector,
    /// `ptrtoint` and `inttoptr`
    Integer,
    /// `addrspacecast`, there and back.
    AddressSpace,
    /// `llvm.ptrmask`
    Mask,
    /// `llvm.launder.invariant.group`
    Launder,
    /// Stored and loaded.
    Memory,
    /// Stored, copied as an `i64`, and loaded.
    IntegerCopy,
    /// Stored, copied by `llvm.memcpy`, and loaded.
    Memcpy,
    /// Stored, and taken out by `atomicrmw xchg`.
    Exchange,
    /// The result of a function that returns its argument.
    Helper,
    /// Stored by a function, through another argument.
    OutParameter,
    /// Inside a `byval` copy.
    Byval,
    /// As a variadic argument.
    Variadic,
    /// The result of a library function.
    Library,
}

impl Route {
    /// Every route.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Direct, Self::Steps, Self::Select, Self::Phi, Self::Loop, Self::Freeze, Self::Struct, Self::Vector,
        Self::Integer, Self::AddressSpace, Self::Mask, Self::Launder, Self::Memory, Self::IntegerCopy, Self::Memcpy,
        Self::Exchange, Self::Helper, Self::OutParameter, Self::Byval, Self::Variadic, Self::Library,
    ];
}

// The helpers' attributes are true, so that a proof about a caller can rest on them.
const IDENTITY: &str = "define ptr @identity(ptr %p) nofree memory(none) {
  ret ptr %p
}
";
const PUT: &str = "define void @put(ptr captures(none) %out, ptr readnone %p) nofree memory(argmem: write) {
  store ptr %p, ptr %out
  ret void
}
";
const UNBOX: &str = "define ptr @unbox(ptr byval(ptr) %box) nofree memory(argmem: read) {
  %p = load ptr, ptr %box
  ret ptr %p
}
";
const FIRST: &str = "define ptr @first(i32 %count, ...) nofree {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  %p = va_arg ptr %list, ptr
  call void @llvm.va_end.p0(ptr %list)
  ret ptr %p
}
";

impl BodyWriter<'_, '_> {
    pub(super) fn send(&mut self, pointer: Pointer, route: Route) -> Pointer {
        let operand = match route {
            Route::Direct => return pointer,
            Route::Steps => {
                let ahead = self.value(format!("getelementptr i64, ptr {pointer}, i32 %one"));
                self.value(format!("getelementptr i8, ptr {ahead}, i64 -8"))
            }
            Route::Select => {
                let never = self.value("icmp eq i32 %one, 0".to_owned());
                self.value(format!("select i1 {never}, ptr null, ptr {pointer}"))
            }
            Route::Phi => self.through_phi(&pointer),
            Route::Loop => self.round_loop(&pointer),
            Route::Freeze => self.value(format!("freeze ptr {pointer}")),
            Route::Struct => self.in_and_out(Parameter::Struct, &pointer),
            Route::Integer => self.in_and_out(Parameter::Integer, &pointer),
            Route::Vector => {
                let lanes = self.wrap(Parameter::Vector, &pointer);
                let moved = self.value(format!("getelementptr i8, <2 x ptr> {lanes}, <2 x i64> <i64 8, i64 0>"));
                let mask = "<2 x i32> <i32 1, i32 0>";
                let swapped = self.value(format!("shufflevector <2 x ptr> {moved}, <2 x ptr> poison, {mask}"));
                self.value(format!("extractelement <2 x ptr> {swapped}, i32 0"))
            }
            Route::AddressSpace => {
                let far = self.value(format!("addrspacecast ptr {pointer} to ptr addrspace(1)"));
                self.value(format!("addrspacecast ptr addrspace(1) {far} to ptr"))
            }
            Route::Mask => self.value(format!("call ptr @llvm.ptrmask.p0.i64(ptr {pointer}, i64 -8)")),
            Route::Launder => self.value(format!("call ptr @llvm.launder.invariant.group.p0(ptr {pointer})")),
            Route::Memory => {
                let slot = self.boxed(&pointer);
                self.value(format!("load ptr, ptr {slot}"))
            }
            Route::IntegerCopy => {
                let (from, to) = (self.boxed(&pointer), self.slot("ptr"));
                let bits = self.value(format!("load i64, ptr {from}"));
                self.line(format!("store i64 {bits}, ptr {to}"));
                self.value(format!("load ptr, ptr {to}"))
            }
            Route::Memcpy => {
                let (from, to) = (self.boxed(&pointer), self.slot("ptr"));
                self.copy(&to, &from, 8);
                self.value(format!("load ptr, ptr {to}"))
            }
            Route::Exchange => {
                let slot = self.boxed(&pointer);
                self.value(format!("atomicrmw xchg ptr {slot}, ptr null monotonic"))
            }
            Route::Helper => self.call_helper(IDENTITY, format!("call ptr @identity(ptr {pointer})")),
            Route::OutParameter => {
                let slot = self.slot("ptr");
                self.line(format!("call void @put(ptr {slot}, ptr {pointer})"));
                self.call_helper(PUT, format!("load ptr, ptr {slot}"))
            }
            Route::Byval => {
                let slot = self.boxed(&pointer);
                self.call_helper(UNBOX, format!("call ptr @unbox(ptr byval(ptr) {slot})"))
            }
            Route::Variadic => self.call_helper(FIRST, format!("call ptr (i32, ...) @first(i32 1, ptr {pointer})")),
            Route::Library => self.value(format!("call ptr @memset(ptr {pointer}, i32 0, i64 0)")),
        };
        Pointer { operand, ..pointer }
    }

    fn through_phi(&mut self, pointer: &Pointer) -> String {
        let (start, side, join) = (self.block.clone(), self.name(), self.name());
        let always = self.value("icmp ne i32 %one, 0".to_owned());
        self.line(format!("br i1 {always}, label {side}, label {join}"));
        self.start_block(&side);
        self.line(format!("br label {join}"));
        self.start_block(&join);
        self.value(format!("phi ptr [ null, {start} ], [ {pointer}, {side} ]"))
    }

    fn round_loop(&mut self, pointer: &Pointer) -> String {
        let (start, head, end, later) = (self.block.clone(), self.name(), self.name(), self.name());
        self.line(format!("br label {head}"));
        self.start_block(&head);
        let carried = self.value(format!("phi ptr [ poison, {start} ], [ {later}, {head} ]"));
        let is_first = self.value(format!("phi i1 [ true, {start} ], [ false, {head} ]"));
        self.line(format!("{later} = getelementptr i8, ptr {pointer}, i64 0"));
        self.line(format!("br i1 {is_first}, label {head}, label {end}"));
        self.start_block(&end);
        carried
    }

    fn in_and_out(&mut self, carrier: Parameter, pointer: &Pointer) -> String {
        let wrapped = self.wrap(carrier, pointer);
        self.unwrap(carrier, wrapped)
    }

    /// A new stack slot that holds `pointer`.
    fn boxed(&mut self, pointer: &Pointer) -> String {
        let slot = self.slot("ptr");
        self.line(format!("store ptr {pointer}, ptr {slot}"));
        slot
    }

    /// Emits `instruction`, and sees to it that the module has `definition`.
    fn call_helper(&mut self, definition: &'static str, instruction: String) -> String {
        if !self.context.helpers.contains(&definition) {
            self.context.helpers.push(definition);
        }
        self.value(instruction)
    }
}
