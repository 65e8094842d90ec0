//! What a function does with a pointer.

use super::CELLS;
use super::body::{BodyWriter, Pointer};
use super::origins::Parameter;

/// What a function does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Loads from a cell.
    Load,
    /// Stores to a cell.
    Store,
    /// `atomicrmw` or `cmpxchg`
    Update,
    /// `llvm.masked.scatter`
    Scatter,
    /// `llvm.memset`
    Fill,
    /// `llvm.memcpy`, to it from another pointer.
    Copy,
    /// Lets a library function read.
    LibraryRead,
    /// Lets a library function write.
    LibraryWrite,
    /// Reads it in a loop that steps a pointer or an index.
    Walk,
    /// Stores the pointer in a global.
    Keep,
    /// Returns it.
    Return,
    /// Passes it to another function under test.
    Call,
    /// Stores to a cell, and has the function call itself once before it returns.
    Recurse,
}

impl Action {
    /// Every action; the commonest in real programs come twice.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Load, Self::Load, Self::Store, Self::Store, Self::Update, Self::Scatter, Self::Fill, Self::Copy,
        Self::LibraryRead, Self::LibraryWrite, Self::Walk, Self::Walk, Self::Keep, Self::Return, Self::Call, Self::Call,
        Self::Recurse,
    ];
}

impl BodyWriter<'_, '_> {
    pub(super) fn act(&mut self, action: Action, pointer: &Pointer) {
        let (cell, byte) = (self.context.cell, self.context.rng.u8(1..100));
        match action {
            Action::Load => {
                let word = self.word(pointer);
                self.read(&word);
            }
            Action::Store => {
                let word = self.word(pointer);
                let value = self.value(format!("add i64 {}, {byte}", self.sum));
                self.line(format!("store i64 {value}, ptr {word}, align 8"));
            }
            Action::Update => {
                let word = self.word(pointer);
                if self.context.rng.bool() {
                    let old = self.value(format!("atomicrmw add ptr {word}, i64 {byte} seq_cst"));
                    self.observe(&old);
                } else {
                    let old = self.value(format!("load i64, ptr {word}, align 8"));
                    self.value(format!("cmpxchg ptr {word}, i64 {old}, i64 {byte} seq_cst seq_cst"));
                }
            }
            Action::Scatter => {
                let lanes = self.pass(Parameter::Vector, pointer);
                let (values, mask) = (format!("<2 x i64> splat (i64 {byte})"), "<2 x i1> <i1 false, i1 true>");
                self.line(format!("call void @llvm.masked.scatter.v2i64.v2p0({values}, {lanes}, {mask})"));
            }
            Action::Fill => {
                let start = self.cell(pointer);
                self.line(format!("call void @llvm.memset.p0.i64(ptr {start}, i8 {byte}, i64 {cell}, i1 false)"));
            }
            // Two cells are the same or disjoint, as `llvm.memcpy` needs.
            Action::Copy => {
                let source = self.any_pointer();
                let (to, from) = (self.cell(pointer), self.cell(&source));
                self.copy(&to, &from, cell);
            }
            Action::LibraryRead => {
                let word = self.word(pointer);
                let length = self.value(format!("call i64 @strnlen(ptr {word}, i64 8)"));
                self.observe(&length);
            }
            Action::LibraryWrite => {
                let start = self.cell(pointer);
                self.value(format!("call ptr @memmove(ptr {start}, ptr @pattern, i64 {cell})"));
            }
            Action::Walk => self.walk(pointer),
            Action::Keep => {
                self.may_leave_dangling |= !pointer.is_lasting;
                self.line(format!("store ptr {pointer}, ptr @kept"));
            }
            Action::Return if pointer.is_lasting => self.returned = Some(pointer.clone()),
            Action::Call if !self.context.callees.is_empty() => {
                let callee = self.context.pick(&self.context.callees.clone());
                let mut first = Some(pointer.clone());
                let returned = self.call(&callee, |body| first.take().unwrap_or_else(|| body.any_pointer()));
                self.known.extend(returned);
            }
            Action::Return | Action::Call => self.act(Action::Load, pointer),
            Action::Recurse => {
                self.recurses = true;
                self.act(Action::Store, pointer);
            }
        }
    }

    /// Gives a whole object its first contents.
    pub(super) fn fill(&mut self, object: &Pointer) {
        let source = format!("getelementptr (i8, ptr @pattern, i64 {})", self.context.rng.u8(..8));
        self.copy(&object.operand, &source, self.context.object_size());
    }

    /// Reads the last word of each cell.
    pub(super) fn read_whole(&mut self, object: &Pointer) {
        for cell in 1..=CELLS {
            let word = self.step(&object.operand, cell * self.context.cell - 8);
            self.read(&word);
        }
    }

    pub(super) fn copy(&mut self, to: &str, from: &str, length: u64) {
        self.line(format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {length}, i1 false)"));
    }

    fn read(&mut self, word: &str) {
        let value = self.value(format!("load i64, ptr {word}, align 8"));
        self.observe(&value);
    }

    fn step(&mut self, base: &str, offset: u64) -> String {
        if offset == 0 { base.to_owned() } else { self.value(format!("getelementptr i8, ptr {base}, i64 {offset}")) }
    }

    /// The start of some cell; most often the first, so that accesses meet.
    fn cell(&mut self, pointer: &Pointer) -> String {
        let index = if self.context.all_alias { 0 } else { self.context.pick(&[0, 0, 0, 0, 1, 1, 2, CELLS - 1]) };
        self.step(&pointer.operand, index * self.context.cell)
    }

    /// The last word of some cell.
    fn word(&mut self, pointer: &Pointer) -> String {
        let start = self.cell(pointer);
        self.step(&start, self.context.cell - 8)
    }

    /// A loop whose header has the phis and whose body has their users, so that shuffling the blocks puts uses above
    /// definitions. The body makes its address and the next turn's values in any order, and only then loads: an
    /// engine that folds the address into the load must keep the old values alive.
    fn walk(&mut self, pointer: &Pointer) {
        let [header, body, exit, at, next_at, index, next_index, sum, next_sum, address] =
            [(); 10].map(|()| self.name());
        let (start, first_sum) = (self.block.clone(), self.sum.clone());
        let [turns, stride, offset] = [2..5, 1..5, 1..8].map(|range| self.context.rng.u8(range));
        self.line(format!("br label {header}"));

        self.start_block(&header);
        self.line(format!("{at} = phi ptr [ {pointer}, {start} ], [ {next_at}, {body} ]"));
        self.line(format!("{index} = phi i32 [ 0, {start} ], [ {next_index}, {body} ]"));
        self.line(format!("{sum} = phi i64 [ {first_sum}, {start} ], [ {next_sum}, {body} ]"));
        let done = self.value(format!("icmp uge i32 {index}, {turns}"));
        self.line(format!("br i1 {done}, label {exit}, label {body}"));

        self.start_block(&body);
        let addressing = match self.context.rng.u8(..4) {
            0 => {
                let (wide, extend) = (self.name(), self.context.pick(&["zext", "sext"]));
                format!(
                    "{wide} = {extend} i32 {index} to i64\n  {address} = getelementptr i16, ptr {pointer}, i64 {wide}"
                )
            }
            1 => format!("{address} = getelementptr i8, ptr {at}, i32 {index}"),
            _ => format!("{address} = getelementptr i8, ptr {at}, i64 {offset}"),
        };
        let mut steps = [
            addressing,
            format!("{next_at} = getelementptr i8, ptr {at}, i64 {stride}"),
            format!("{next_index} = add i32 {index}, 1"),
        ];
        self.context.rng.shuffle(&mut steps);
        steps.into_iter().for_each(|step| self.line(step));
        let byte = self.value(format!("load i8, ptr {address}, align 1"));
        let wide = self.value(format!("zext i8 {byte} to i64"));
        self.line(format!("{next_sum} = add i64 {sum}, {wide}\n  br label {header}"));

        self.start_block(&exit);
        self.sum = sum;
    }
}
