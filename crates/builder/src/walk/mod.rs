//! Reading a module, finished or not. This file checks handles and converts them; the builder relies on it too.

mod annotations;
mod code;
mod globals;
mod kinds;

use std::fmt;
use std::sync::OnceLock;

use llvet_ir::{self as ir, ConstantKind, Location, Name, TypeData};
use rustc_hash::FxHashSet;

pub use self::kinds::{ConstantForm, TypeForm};
use crate::diagnostic::{Result, diagnostic};
use crate::misuse::{FOREIGN_HANDLE, NOT_APPLICABLE, STALE_HANDLE};
use crate::uses::Uses;
use crate::value::{Owner, Shape, Source};
use crate::{Block, Diagnostic, Function, Metadata, Type, Value};
use llvet_ir::with_deep_stack;

/// What goes with a module, from builder to module and back, to give its handles their meaning.
pub(crate) struct Handles {
    pub owner: Owner,
    /// Taking a global off the module's list takes linear time, so a builder does that for all of these at its end.
    pub removed: FxHashSet<ir::Global>,
    pub uses: OnceLock<Uses>,
}

impl Handles {
    pub fn new() -> Self {
        Self { owner: Owner::new(), removed: FxHashSet::default(), uses: OnceLock::new() }
    }
}

/// A view for reading a [`Module`](crate::Module), or what a [`Builder`](crate::Builder) has so far.
///
/// It gives the builder's own handles. An instruction is its result, a [`Value`] whose type may be `void`, and a global is
/// its address. Handles stay valid through [`finish`](crate::Builder::finish) and [`edit`](crate::Builder::edit), but
/// belong to no clone or linked module. One that is foreign, or whose subject was removed, is a [`Diagnostic`].
///
/// ```
/// # use llvet_builder as llvet;
/// let module = llvet::Module::parse("define i32 @f(i32 %x) {\n  %y = mul i32 %x, 3\n  ret i32 %y\n}")?;
/// let walk = module.walk();
/// let code = walk.instructions(walk.blocks(walk.function("f").unwrap())?[0])?;
/// assert_eq!(walk.opcode(code[0])?, "mul");
/// assert_eq!(walk.constant(walk.operands(code[0])?[1])?, Some(llvet::ConstantForm::Int(3)));
/// assert_eq!(walk.users(code[0])?, [code[1]]);
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub(crate) module: &'a ir::Module,
    pub(crate) handles: &'a Handles,
    /// Where a builder is, for its errors.
    pub(crate) location: Location,
    pub(crate) current: Option<ir::Global>,
}

impl fmt::Debug for Walk<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Walk").finish_non_exhaustive()
    }
}

/// What can carry metadata, attributes or an alignment.
#[derive(Clone, Copy)]
pub(crate) enum Carrier {
    Global(ir::Global),
    Inst(Function, ir::Inst),
}

impl<'a> Walk<'a> {
    pub(crate) fn misuse(self, rule: &'static str, message: String) -> Diagnostic {
        let function = self.current.map(|global| self.module.global_name(global).into_owned());
        diagnostic(rule, message, self.location, function, Vec::new()).in_building(self.module)
    }

    pub(crate) fn show(self, ty: ir::Type) -> String {
        with_deep_stack(|| self.module.display_type(ty).to_string())
    }

    pub(crate) fn uses(self) -> &'a Uses {
        self.handles.uses.get_or_init(|| Uses::of(self.module))
    }

    pub(crate) fn require_own(self, owner: Owner, what: &str) -> Result {
        require!(self, owner == self.handles.owner, FOREIGN_HANDLE, "the {what} comes from another builder");
        Ok(())
    }

    pub(crate) fn has_global(self, global: ir::Global) -> bool {
        !self.handles.removed.contains(&global)
    }

    pub(crate) fn has_inst(self, function: ir::Global, inst: ir::Inst) -> bool {
        self.has_global(function) && self.body(function).layout.inst_block(inst).is_some()
    }

    pub(crate) fn body(self, function: ir::Global) -> &'a ir::Function {
        self.module.function(function).expect("a function's handle was checked")
    }

    fn require_global(self, owner: Owner, global: ir::Global, what: &str) -> Result {
        self.require_own(owner, what)?;
        require!(self, self.has_global(global), STALE_HANDLE, "@{} was removed", self.module.global_name(global));
        Ok(())
    }

    pub(crate) fn own_function(self, function: Function) -> Result<&'a ir::Function> {
        self.require_global(function.owner, function.global, "function").map(|()| self.body(function.global))
    }

    /// The body that holds `block`.
    pub(crate) fn own_block(self, block: Block) -> Result<&'a ir::Function> {
        self.require_global(block.function.owner, block.function.global, "block")?;
        let body = self.body(block.function.global);
        require!(self, body.layout.contains_block(block.id), STALE_HANDLE, "the block was removed");
        Ok(body)
    }

    pub(crate) fn own_node(self, node: Metadata) -> Result<ir::Metadata> {
        self.require_own(node.owner, "metadata").map(|()| node.id)
    }

    pub(crate) fn require_value(self, value: Value) -> Result {
        match value.source {
            Source::Local(function, local) => {
                self.require_global(function.owner, function.global, "value")?;
                let is_present = local.as_inst().is_none_or(|inst| self.has_inst(function.global, inst));
                require!(self, is_present, STALE_HANDLE, "the instruction was removed");
                Ok(())
            }
            Source::Global(owner, global) => self.require_global(owner, global, "constant"),
            Source::Constant(owner, _) => self.require_own(owner, "constant"),
            Source::Metadata(node) => self.own_node(node).map(drop),
            _ => Ok(()),
        }
    }

    /// The instruction that `value` is the result of, if it is one.
    pub(crate) fn as_inst(self, value: Value) -> Result<Option<(Function, ir::Inst)>> {
        self.require_value(value)?;
        Ok(if let Source::Local(function, ir::Value::Inst(inst)) = value.source {
            Some((function, inst))
        } else {
            None
        })
    }

    pub(crate) fn own_inst(self, value: Value) -> Result<(Function, ir::Inst)> {
        self.as_inst(value)?.ok_or_else(|| self.misuse(NOT_APPLICABLE, "the value is not an instruction".to_owned()))
    }

    pub(crate) fn own_global(self, value: Value) -> Result<ir::Global> {
        self.require_value(value)?;
        let Source::Global(_, global) = value.source else {
            return Err(self.misuse(NOT_APPLICABLE, "the value is not the address of a global".to_owned()));
        };
        Ok(global)
    }

    pub(crate) fn carrier(self, value: Value) -> Result<Carrier> {
        match (self.as_inst(value)?, value.source) {
            (Some((function, inst)), _) => Ok(Carrier::Inst(function, inst)),
            (None, Source::Global(_, global)) => Ok(Carrier::Global(global)),
            _ => Err(self.misuse(NOT_APPLICABLE, "the value is neither an instruction nor a global".to_owned())),
        }
    }

    pub(crate) fn public_type(self, ty: ir::Type) -> Type {
        Type(match self.module[ty] {
            TypeData::Void => Shape::Void,
            TypeData::Int(bits) => Shape::Int(bits),
            TypeData::Float(kind) => Shape::Float(kind),
            TypeData::Pointer(space) => Shape::Pointer(space),
            TypeData::Metadata => Shape::Metadata,
            TypeData::Token => Shape::Token,
            _ => Shape::Compound(self.handles.owner, ty),
        })
    }

    pub(crate) fn public_global(self, global: ir::Global) -> Value {
        Value {
            ty: Type::pointer(self.module[global].address_space),
            source: Source::Global(self.handles.owner, global),
        }
    }

    pub(crate) fn public_function(self, global: ir::Global) -> Function {
        Function { owner: self.handles.owner, global, address_space: self.module[global].address_space }
    }

    pub(crate) fn public_node(self, id: ir::Metadata) -> Metadata {
        Metadata { owner: self.handles.owner, id }
    }

    pub(crate) fn public_constant(self, constant: ir::Constant) -> Value {
        let data = &self.module[constant];
        let source = match (&data.kind, &self.module[data.ty], self.module.as_signed(constant)) {
            (&ConstantKind::Global(global), ..) => return self.public_global(global),
            (_, TypeData::Int(_), Some(number)) => Source::Int(number),
            _ => Source::Constant(self.handles.owner, constant),
        };
        Value { ty: self.public_type(data.ty), source }
    }

    pub(crate) fn public_value(self, function: Function, value: ir::Value) -> Value {
        match value {
            ir::Value::Constant(constant) => self.public_constant(constant),
            ir::Value::Metadata(node) if !self.wraps_local(node) => self.public_node(node).into(),
            _ => {
                let ty = self.module.type_of(self.body(function.global), value);
                Value { ty: self.public_type(ty), source: Source::Local(function, value) }
            }
        }
    }

    fn wraps_local(self, node: ir::Metadata) -> bool {
        let is_local = |operand: &ir::MdValue| matches!(operand, ir::MdValue::Inst(_) | ir::MdValue::Param(_));
        crate::uses::is_wrapper(self.module, node) && self.module.node(node).operands.iter().any(is_local)
    }

    fn text_name(self, name: Name) -> Option<String> {
        matches!(name, Name::Text(_)).then(|| self.module.name_text(name).into_owned())
    }
}
