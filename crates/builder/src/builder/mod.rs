//! The builder: its state, and the checks that every operation shares. The operations are in the files beside this.
//!
//! An operation checks everything before it emits anything, so the builder is still usable after an error.

mod attributes;
mod calls;
mod constants;
mod control;
mod debug;
mod exceptions;
mod globals;
mod memory;
mod metadata;
mod position;
mod properties;
mod remove;
mod replace;
mod statepoints;
mod substitute;
mod types;
mod values;

use std::fmt;

use llvet_ir::{self as ir, Location, TypeData};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::position::Position;
use crate::diagnostic::{Result, diagnostic};
use crate::misuse::{FOREIGN_HANDLE, OUT_OF_RANGE, UNFINISHED_BLOCK, WRONG_TYPE};
use crate::module::{BadDebugInfo, errors};
use crate::texts::Texts;
use crate::uses::{Reach, Used, User};
use crate::value::{Shape, Source};
use crate::walk::Handles;
use crate::{Block, Diagnostic, Function, Module, Type, Value, Walk};

/// Builds one [`Module`], or [edits](Self::edit) one.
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
    module: ir::Module,
    handles: Handles,
    texts: Texts,
    /// The names of blocks and values in each function.
    local_names: FxHashSet<(ir::Global, ir::Symbol)>,
    struct_names: FxHashSet<ir::Name>,
    comdats: FxHashMap<ir::Symbol, ir::Comdat>,
    /// How deep each struct, array and vector type nests.
    depths: FxHashMap<ir::Type, u32>,
    /// The same, for the constants that this builder has made.
    constant_depths: FxHashMap<ir::Constant, u32>,
    /// The variable that `string` made for each array of bytes.
    strings: FxHashMap<ir::Constant, ir::Global>,
    /// The attributes that have been read from their spelling.
    spellings: FxHashMap<String, ir::Attribute>,
    /// The kind, field names and bare words of each specialised node that LLVM 22 is known to read.
    vocabularies: FxHashSet<String>,
    debug: debug::DebugState,
    bad_debug_info: BadDebugInfo,
    current: Option<Block>,
    /// The instruction of the current block that new ones go before. With none, they go at its end.
    before: Option<ir::Inst>,
    latest: Option<Value>,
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
        Self::with(ir::Module::default(), Texts::default(), Handles::new(), BadDebugInfo::Refuse)
    }

    /// A builder that goes on with `module`, which must be valid. The module's handles stay valid.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{BinaryOp, Builder, Module, Position, Type, Value};
    ///
    /// let mut b = Builder::edit(Module::parse("define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}")?)?;
    /// let x = b.params(b.walk().function("f").unwrap())?[0];
    /// let product = b.walk().users(x)?[0];
    /// b.move_to(Position::Before(product))?;
    /// let shifted = b.binary(BinaryOp::Shl, x, Value::int(Type::I8, 1))?;
    /// b.replace_uses(product, shifted)?;
    /// b.remove(&[product])?;
    /// assert!(b.finish()?.to_string().contains("%1 = shl i8 %x, 1\n  ret i8 %1"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn edit(module: Module) -> std::result::Result<Self, Diagnostic> {
        // Faulty debug info that was there before is not the editor's mistake.
        let is_clean = errors(&module.ir, BadDebugInfo::Refuse).is_empty();
        let bad_debug_info =
            if is_clean { BadDebugInfo::Refuse } else { module.verify().map(|()| BadDebugInfo::Allow)? };
        let mut builder = Self::with(module.ir, module.texts, module.handles, bad_debug_info);
        builder.index_types();
        builder.index_local_names();
        builder.comdats = builder.module.comdats.iter().map(|(comdat, data)| (data.name, comdat)).collect();
        Ok(builder)
    }

    fn with(module: ir::Module, texts: Texts, handles: Handles, bad_debug_info: BadDebugInfo) -> Self {
        let (local_names, struct_names, comdats, depths, constant_depths, strings, spellings) = Default::default();
        let (vocabularies, debug, current, before, latest, location) = Default::default();
        Self {
            module,
            handles,
            texts,
            local_names,
            struct_names,
            comdats,
            depths,
            constant_depths,
            strings,
            spellings,
            vocabularies,
            debug,
            bad_debug_info,
            current,
            before,
            latest,
            location,
        }
    }

    /// A view for reading what has been built so far.
    pub fn walk(&self) -> Walk<'_> {
        let current = self.current.map(|block| block.function.global);
        Walk { module: &self.module, handles: &self.handles, location: self.location, current }
    }

    /// Says where in the front end's own source whatever is built next comes from; both count from 1, and 0 is unknown.
    ///
    /// Diagnostics from building, verifying and running carry this place. In a function that has a
    /// [`subprogram`](Self::subprogram) it becomes debug info too; otherwise it is not printed.
    pub fn set_location(&mut self, line: u32, column: u32) {
        self.location = Location { line, column, ..Location::default() };
    }

    /// Checks that every block has its terminator, verifies the module, and gives it.
    ///
    /// Faulty debug info is an error too, since LLVM would drop all of it.
    pub fn finish(mut self) -> std::result::Result<Module, Diagnostic> {
        self.module.globals.retain(|global, _| !self.handles.removed.contains(&global));
        self.list_debug_globals();
        let unfinished = self.module.functions().flat_map(|(global, function)| {
            let open = function.layout.blocks().filter(|&block| function.terminator(block).is_none());
            open.map(move |block| (global, function[block]))
        });
        Diagnostic::refuse(unfinished.map(|(global, block)| {
            let message = format!("block %{} has no terminator", self.module.name_text(block.name));
            let function = Some(self.module.global_name(global).into());
            diagnostic(UNFINISHED_BLOCK, message, block.location, function, vec![]).in_building(&self.module)
        }))?;
        self.handles.uses.take();
        Module::built(self.module, self.texts, self.handles, self.bad_debug_info)
    }

    fn misuse(&self, rule: &'static str, message: String) -> Diagnostic {
        self.walk().misuse(rule, message)
    }

    fn body(&self, function: Function) -> &ir::Function {
        self.walk().body(function.global)
    }

    fn body_mut(&mut self, function: Function) -> &mut ir::Function {
        self.function_mut(function.global)
    }

    fn function_mut(&mut self, global: ir::Global) -> &mut ir::Function {
        self.module[global].as_function_mut().expect("a function's handle was checked")
    }

    fn show(&self, ty: ir::Type) -> String {
        self.walk().show(ty)
    }

    /// Tells the index of uses, if there is one yet, of a new mention. Whatever adds one must call this or `note_all`.
    fn note(&mut self, used: Used, user: User) {
        // The records at the end of a block are not in the module, so an index made later would miss them.
        if matches!(user, User::Block(..)) {
            self.walk().uses();
        }
        self.handles.uses.get_mut().into_iter().for_each(|uses| uses.note(&self.module, used, user));
    }

    fn note_all(&mut self, user: User) {
        self.handles.uses.get_mut().into_iter().for_each(|uses| uses.note_all(&self.module, user));
    }

    fn reach(&self, roots: impl IntoIterator<Item = Used>) -> Reach {
        self.walk().uses().reach(roots)
    }

    /// Any type, `void` included.
    fn result_type(&mut self, ty: Type) -> Result<ir::Type> {
        let data = match ty.0 {
            Shape::Compound(owner, ty) => return self.walk().require_own(owner, "type").map(|()| ty),
            Shape::Void => TypeData::Void,
            Shape::Metadata => TypeData::Metadata,
            Shape::Token => TypeData::Token,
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
        self.walk().public_type(ty)
    }

    fn alignment(&self, bytes: u64) -> Result<ir::Align> {
        let fault = || self.misuse(OUT_OF_RANGE, format!("the alignment {bytes} is not a power of two up to 2^32"));
        ir::Align::new(bytes).ok_or_else(fault)
    }

    /// A value for use in `function`, with its type.
    fn operand_in(&mut self, function: Function, value: Value) -> Result<(ir::Value, ir::Type)> {
        let ty = self.value_type(value.ty)?;
        self.walk().require_value(value)?;
        let (home, local) = match value.source {
            Source::Local(home, local) => (home, local),
            Source::Metadata(node) => return Ok((ir::Value::Metadata(node.id), ty)),
            _ => return Ok((self.constant(value)?.into(), ty)),
        };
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
        self.require_class(ty, class, role).map(|()| (value, ty))
    }

    fn require_class(&self, ty: ir::Type, class: Class, role: impl fmt::Display) -> Result {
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
        Ok(())
    }

    fn local(&self, function: Function, value: ir::Value, ty: ir::Type) -> Value {
        Value { ty: self.public_type(ty), source: Source::Local(function, value) }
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
