//! The text of one function as it is written. Every function has a value `%one`, which is 1.

use std::fmt;

use super::origins::Parameter;
use super::{Context, Origin, Route};

/// An operand that points to the start of an object.
#[derive(Clone)]
pub(super) struct Pointer {
    pub operand: String,
    /// Whether the object is sure to outlive this call.
    pub is_lasting: bool,
}

impl Pointer {
    pub fn lasting(operand: &str) -> Self {
        Self { operand: operand.to_owned(), is_lasting: true }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.operand)
    }
}

/// What a caller must know of a function.
#[derive(Clone)]
pub(super) struct FunctionHeader {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// If not, it returns an `i64`.
    pub returns_pointer: bool,
}

pub(super) struct BodyWriter<'c, 'r> {
    pub context: &'c mut Context<'r>,
    pub parameters: Vec<Parameter>,
    /// The pointers that it has obtained so far.
    pub known: Vec<Pointer>,
    /// An `i64` that depends on all that it has read.
    pub sum: String,
    /// The label of the block that is being written.
    pub block: String,
    pub returned: Option<Pointer>,
    /// Whether `@kept` may now point to an object that dies with this call.
    pub may_leave_dangling: bool,
    pub recurses: bool,
    allocas: String,
    code: String,
    names: u32,
}

impl<'c, 'r> BodyWriter<'c, 'r> {
    pub fn new(context: &'c mut Context<'r>) -> Self {
        Self {
            context,
            parameters: Vec::new(),
            known: Vec::new(),
            sum: "1".to_owned(),
            block: "%entry".to_owned(),
            returned: None,
            may_leave_dangling: false,
            recurses: false,
            allocas: String::new(),
            code: String::new(),
            names: 0,
        }
    }

    /// A new name for a value or a block.
    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub fn line(&mut self, instruction: String) {
        self.code += &format!("  {instruction}\n");
    }

    pub fn value(&mut self, instruction: String) -> String {
        let name = self.name();
        self.line(format!("{name} = {instruction}"));
        name
    }

    pub fn start_block(&mut self, label: &str) {
        self.code += &format!("{}:\n", &label[1..]);
        self.block = label.to_owned();
    }

    /// An `alloca` in the entry block.
    pub fn slot(&mut self, ty: &str) -> String {
        let name = self.name();
        self.allocas += &format!("  {name} = alloca {ty}, align 16\n");
        name
    }

    /// Makes the sum depend on the `i64` value.
    pub fn observe(&mut self, value: &str) {
        let scaled = self.value(format!("mul i64 {}, 31", self.sum));
        self.sum = self.value(format!("add i64 {scaled}, {value}"));
    }

    /// A pointer that it has or newly obtains, after a few detours.
    pub fn any_pointer(&mut self) -> Pointer {
        let mut pointer = match self.context.rng.u8(..6) {
            0..=1 if !self.known.is_empty() => self.context.pick(&self.known),
            // Most promises are about plain parameters.
            0..=3 => self.obtain(Origin::Parameter),
            _ => {
                let origin = self.context.pick(Origin::ALL);
                self.obtain(origin)
            }
        };
        for _ in 0..self.context.rng.usize(..=2) {
            let route = self.context.pick(Route::ALL);
            pointer = self.send(pointer, route);
        }
        pointer
    }

    /// Calls `callee` with pointers from `argument`, and gives the one that it returns.
    pub fn call(&mut self, callee: &FunctionHeader, mut argument: impl FnMut(&mut Self) -> Pointer) -> Option<Pointer> {
        let mut arguments = String::new();
        for &parameter in &callee.parameters {
            let pointer = argument(self);
            self.may_leave_dangling |= !pointer.is_lasting;
            arguments += &format!("{}, ", self.pass(parameter, &pointer));
        }
        let result = if callee.returns_pointer { "ptr" } else { "i64" };
        let value = self.value(format!("call {result} {}({arguments}i32 %one, i1 true)", callee.name));
        if !callee.returns_pointer {
            self.observe(&value);
            return None;
        }
        Some(Pointer { operand: value, is_lasting: false })
    }

    /// Ends a function under test, and lets later ones call it.
    pub fn into_callee(mut self) -> String {
        let name = format!("@f{}", self.context.callees.len());
        let (result, value) = match &self.returned {
            Some(pointer) => ("ptr", pointer.to_string()),
            None => ("i64", self.sum.clone()),
        };
        let size = self.context.object_size();
        let declare = |(index, parameter): (usize, &Parameter)| format!("{} %p{index}, ", parameter.spelling(size));
        let parameters: String = self.parameters.iter().enumerate().map(declare).collect();
        if self.recurses {
            let [again, done] = [self.name(), self.name()];
            self.line(format!("br i1 %outermost, label {again}, label {done}"));
            self.start_block(&again);
            self.line(format!("call {result} {name}({parameters}i32 %one, i1 false)\n  br label {done}"));
            self.start_block(&done);
        }
        if self.may_leave_dangling {
            self.line("store ptr @g1, ptr @kept".to_owned());
        }
        self.line(format!("ret {result} {value}"));
        let header = format!("{result} {name}({parameters}i32 %one, i1 %outermost)");
        let callee =
            FunctionHeader { name, parameters: self.parameters.clone(), returns_pointer: self.returned.is_some() };
        self.context.callees.push(callee);
        self.define(&header)
    }

    pub fn define(self, header: &str) -> String {
        format!("define {header} {{\nentry:\n{}{}}}\n", self.allocas, self.code)
    }
}
