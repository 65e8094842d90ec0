//! The builder: its state, and the checks that every operation shares. The operations are in the files beside this.
//!
//! An operation checks everything before it emits anything, so the builder is still usable after an error.

/// Fails with the misuse `$rule` unless `$holds`.
macro_rules! require {
    ($builder:expr, $holds:expr, $rule:expr, $($message:tt)*) => {
        if !$holds {
            return Err($builder.misuse($rule, format!($($message)*)));
        }
    };
}

mod calls;
mod constants;
mod control;
mod globals;
mod memory;
mod values;

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use llvet_ir::{self as ir, InstData, InstKind, Location, TypeData};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Result, diagnostic};
use crate::value::{Owner, Shape, Source};
use crate::{Block, Diagnostic, Function, Module, Signature, Type, Value};

// The rules of misuse. docs/builder.md lists them.
const WRONG_TYPE: &str = "wrong-type";
const WRONG_COUNT: &str = "wrong-count";
const OUT_OF_RANGE: &str = "out-of-range";
const NOT_CONSTANT: &str = "not-constant";
const FOREIGN_HANDLE: &str = "foreign-handle";
const BAD_NAME: &str = "bad-name";
const NO_BLOCK: &str = "no-block";
const AFTER_TERMINATOR: &str = "after-terminator";
const UNFINISHED_BLOCK: &str = "unfinished-block";
const NOT_APPLICABLE: &str = "not-applicable";

/// Builds one [`Module`].
///
/// Instructions go at the end of the current block, which [`switch_to`](Self::switch_to) chooses. Each operation checks
/// its operands at once, and a mistake is a [`Diagnostic`] that names it; the builder can be used again afterwards.
/// What needs the whole function, such as dominance, is checked by [`finish`](Self::finish).
///
/// ```
/// # use llvet_builder as llvet;
/// use llvet::{BinaryOp, Builder, Linkage, Signature, Type, Value};
///
/// let mut b = Builder::new();
/// let double = b.function("double", &Signature::new(Type::I32, &[Type::I32]), Linkage::External)?;
/// let entry = b.block(double, "entry")?;
/// b.switch_to(entry)?;
/// let x = b.params(double)?[0];
///
/// let mistake = b.binary(BinaryOp::Mul, x, Value::int(Type::I64, 2)).unwrap_err();
/// assert_eq!(mistake.to_string(), "in @double: the second operand of `mul` is i64, not i32 [wrong-type]");
///
/// let product = b.binary(BinaryOp::Mul, x, Value::int(Type::I32, 2))?;
/// b.ret(product)?;
/// assert!(b.finish()?.to_string().contains("%1 = mul i32 %0, 2"));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
pub struct Builder {
    owner: Owner,
    module: ir::Module,
    signatures: FxHashMap<ir::Global, Signature>,
    /// The names of blocks and values in each function.
    local_names: FxHashSet<(ir::Global, ir::Symbol)>,
    /// How deep each struct, array and vector type nests.
    depths: FxHashMap<ir::Type, u32>,
    strings: FxHashMap<Vec<u8>, Value>,
    current: Option<Block>,
    location: Location,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Builder").field("current", &self.current).finish_non_exhaustive()
    }
}

impl Builder {
    /// A builder of an empty module.
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let (module, signatures, local_names, depths, strings, current, location) = Default::default();
        let owner = Owner(MADE.fetch_add(1, Ordering::Relaxed));
        Self { owner, module, signatures, local_names, depths, strings, current, location }
    }

    /// Says where in the front end's own source whatever is built next comes from; both count from 1, and 0 is unknown.
    ///
    /// Diagnostics from building, verifying and running carry this place. It is not debug info, and is not printed.
    pub fn set_location(&mut self, line: u32, column: u32) {
        self.location = Location { line, column, ..Location::default() };
    }

    /// Checks that every block has its terminator, verifies the module, and gives it.
    pub fn finish(self) -> std::result::Result<Module, Diagnostic> {
        let unfinished = self.module.functions().flat_map(|(global, function)| {
            let open = function.layout.blocks().filter(|&block| function.terminator(block).is_none());
            open.map(move |block| (global, function[block]))
        });
        Diagnostic::refuse(unfinished.map(|(global, block)| {
            let message = format!("block %{} has no terminator", self.module.name_text(block.name));
            diagnostic(UNFINISHED_BLOCK, message, block.location, Some(self.module.global_name(global).into()), vec![])
        }))?;
        Module::built(self.module)
    }

    fn misuse(&self, rule: &'static str, message: String) -> Diagnostic {
        let function = self.current.map(|block| self.module.global_name(block.function.global).into_owned());
        diagnostic(rule, message, self.location, function, Vec::new())
    }

    fn require_own(&self, owner: Owner, what: &str) -> Result {
        require!(self, owner == self.owner, FOREIGN_HANDLE, "the {what} comes from another builder");
        Ok(())
    }

    fn body(&self, function: Function) -> &ir::Function {
        self.module.function(function.global).expect("the handle is this builder's")
    }

    fn body_mut(&mut self, function: Function) -> &mut ir::Function {
        self.module[function.global].as_function_mut().expect("the handle is this builder's")
    }

    fn show(&self, ty: ir::Type) -> String {
        self.module.display_type(ty).to_string()
    }

    /// Any type, `void` included.
    fn result_type(&mut self, ty: Type) -> Result<ir::Type> {
        let data = match ty.0 {
            Shape::Compound(owner, ty) => return self.require_own(owner, "type").map(|()| ty),
            Shape::Void => TypeData::Void,
            Shape::Float(kind) => TypeData::Float(kind),
            Shape::Int(bits) => {
                let most = ir::MAX_INT_WIDTH;
                require!(self, (1..=most).contains(&bits), OUT_OF_RANGE, "an integer has 1 to {most} bits, not {bits}");
                TypeData::Int(bits)
            }
            Shape::Pointer(space) => {
                require!(self, space < 1 << 24, OUT_OF_RANGE, "the address space {space} does not fit in 24 bits");
                TypeData::Pointer(space)
            }
        };
        Ok(self.module.types.intern(data))
    }

    /// A type that has values.
    fn value_type(&mut self, ty: Type) -> Result<ir::Type> {
        require!(self, ty != Type::VOID, WRONG_TYPE, "no value has the type void");
        self.result_type(ty)
    }

    fn public_type(&self, ty: ir::Type) -> Type {
        Type(match self.module[ty] {
            TypeData::Void => Shape::Void,
            TypeData::Int(bits) => Shape::Int(bits),
            TypeData::Float(kind) => Shape::Float(kind),
            TypeData::Pointer(space) => Shape::Pointer(space),
            _ => Shape::Compound(self.owner, ty),
        })
    }

    fn alignment(&self, bytes: u64) -> Result<ir::Align> {
        let fault = || self.misuse(OUT_OF_RANGE, format!("the alignment {bytes} is not a power of two up to 2^32"));
        ir::Align::new(bytes).ok_or_else(fault)
    }

    /// The current block, which must be open.
    fn open_block(&self) -> Result<Block> {
        let Some(block) = self.current else {
            return Err(self.misuse(NO_BLOCK, "there is no current block; `switch_to` chooses one".to_owned()));
        };
        let body = self.body(block.function);
        let Some(end) = body.terminator(block.id) else { return Ok(block) };
        let (name, opcode) = (self.module.name_text(body[block.id].name), body[end].kind.opcode());
        Err(self.misuse(AFTER_TERMINATOR, format!("block %{name} already ends in `{opcode}`")))
    }

    /// A value for use in `function`, with its type.
    fn operand_in(&mut self, function: Function, value: Value) -> Result<(ir::Value, ir::Type)> {
        let ty = self.value_type(value.ty)?;
        let Source::Local(home, local) = value.source else { return Ok((self.constant(value)?.into(), ty)) };
        self.require_own(home.owner, "value")?;
        require!(
            self,
            home == function,
            FOREIGN_HANDLE,
            "the value belongs to @{}",
            self.module.global_name(home.global)
        );
        Ok((local, ty))
    }

    /// A value for the next instruction, with its type.
    fn operand(&mut self, value: Value) -> Result<(ir::Value, ir::Type)> {
        self.operand_in(self.open_block()?.function, value)
    }

    fn require_type(&self, found: ir::Type, wanted: ir::Type, role: impl fmt::Display) -> Result {
        require!(self, found == wanted, WRONG_TYPE, "{role} is {}, not {}", self.show(found), self.show(wanted));
        Ok(())
    }

    fn operand_of_type(&mut self, value: Value, wanted: ir::Type, role: impl fmt::Display) -> Result<ir::Value> {
        let (value, found) = self.operand(value)?;
        self.require_type(found, wanted, role).map(|()| value)
    }

    fn operand_of_class(
        &mut self,
        value: Value,
        class: Class,
        role: impl fmt::Display,
    ) -> Result<(ir::Value, ir::Type)> {
        let (value, ty) = self.operand(value)?;
        let (whole, lane) = (&self.module[ty], &self.module[self.module.types.scalar(ty)]);
        let (fits, wanted) = match class {
            Class::Integer => (matches!(whole, TypeData::Int(_)), "an integer"),
            Class::Integers => (matches!(lane, TypeData::Int(_)), "an integer"),
            Class::Floats => (matches!(lane, TypeData::Float(_)), "a float"),
            Class::Comparable => (matches!(lane, TypeData::Int(_) | TypeData::Pointer(_)), "an integer or a pointer"),
            Class::Pointer => (matches!(whole, TypeData::Pointer(_)), "a pointer"),
            Class::Vector => (matches!(whole, TypeData::Vector { .. }), "a vector"),
        };
        require!(self, fits, WRONG_TYPE, "{role} is {}, not {wanted}", self.show(ty));
        Ok((value, ty))
    }

    fn instruction(&self, kind: InstKind, ty: ir::Type) -> InstData {
        InstData { location: self.location, ..InstData::new(kind, ty) }
    }

    fn local(&self, function: Function, value: ir::Value, ty: ir::Type) -> Value {
        Value { ty: self.public_type(ty), source: Source::Local(function, value) }
    }

    fn append(&mut self, kind: InstKind, ty: ir::Type) -> Result<ir::Inst> {
        let (block, data) = (self.open_block()?, self.instruction(kind, ty));
        Ok(self.body_mut(block.function).append_inst(block.id, data))
    }

    fn emit(&mut self, kind: InstKind, ty: ir::Type) -> Result<Value> {
        let function = self.open_block()?.function;
        self.append(kind, ty).map(|inst| self.local(function, inst.into(), ty))
    }

    fn emit_void(&mut self, kind: InstKind) -> Result {
        self.append(kind, ir::Type::VOID).map(drop)
    }
}

/// What an operand must be. A plural allows vectors too.
#[derive(Clone, Copy)]
enum Class {
    Integer,
    Integers,
    Floats,
    Comparable,
    Pointer,
    Vector,
}
