//! Appends single instructions to the function being written.

use llvet_ir::{
    Align, BinaryOp, Block, Call, CastOp, Constant, Flags, Function, Global, GlobalData, GlobalKind, Inst, InstData,
    InstKind, IntPredicate, Module, Name, Type, TypeData, Value, Variable,
};
use llvet_semantics::decoded::Intrinsic;

use super::Builder;
use crate::numbers::{self, format_of};
use crate::release::each_flag;
use crate::unit::Role;

/// Adds a function without a body. Its name is `name`, or like it if that is taken.
pub fn declare(module: &mut Module, name: &str, ty: Type) -> Global {
    let function = Box::new(Function::new(&module.types, ty));
    add_global(module, name, GlobalKind::Function(function))
}

/// Adds a variable, likewise.
pub fn define(module: &mut Module, name: &str, contents: Constant, constant: bool, align: u32) -> Global {
    let variable = Variable { constant, ..Variable::new(module[contents].ty, Some(contents)) };
    let global = add_global(module, name, GlobalKind::Variable(variable));
    module[global].align = Align::new(align.into());
    global
}

fn add_global(module: &mut Module, name: &str, kind: GlobalKind) -> Global {
    let name = module.name(name);
    let name = module.unused_global_name(name);
    module.globals.add(GlobalData::new(name, kind))
}

/// How `ty` is spelled in the name of an overloaded function.
pub fn suffix(m: &Module, ty: Type) -> String {
    match &m[ty] {
        TypeData::Int(width) => format!("i{width}"),
        TypeData::Float(kind) => format!("f{}", kind.bits()),
        TypeData::Vector { element, lanes, .. } => format!("v{lanes}{}", suffix(m, *element)),
        TypeData::Array { element, length } => format!("a{length}{}", suffix(m, *element)),
        TypeData::Struct(data) => {
            let fields: String = data.fields.iter().map(|&field| suffix(m, field)).collect();
            format!("{}_{fields}s", if data.packed { "sp" } else { "sl" })
        }
        _ => "p0".to_owned(),
    }
}

impl Builder {
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.frame.function, value)
    }

    pub(super) fn emit(&mut self, kind: InstKind, ty: Type) -> Value {
        kind.for_each_operand(|operand| self.frame.mark_used(operand));
        self.frame.function.append_inst(self.frame.block, InstData::new(kind, ty)).into()
    }

    /// The flags that could be on `inst` in this release.
    pub fn possible_flags(&self, f: &Function, inst: Inst) -> Flags {
        let callee = f[inst].kind.as_call().and_then(|call| self.module.direct_callee(call));
        let is_pure =
            callee.is_none_or(|callee| matches!(self.roles.get(&callee), Some(Role::Intrinsic(Intrinsic::Pure(_)))));
        self.release.flags(&f[inst].kind, is_pure && format_of(&self.module, f[inst].ty).is_some())
    }

    /// Gives a new instruction those of `wanted` that it can have, and perhaps others. Any of them may be false.
    pub(super) fn dare(&mut self, value: Value, wanted: Flags) -> Value {
        if let Some(inst) = value.as_inst().filter(|_| self.has(crate::Feature::Flags)) {
            for flag in each_flag(self.possible_flags(&self.frame.function, inst)) {
                if self.random.chance(if wanted.intersects(flag) { 85 } else { self.style.boldness }) {
                    self.frame.function[inst].flags |= flag;
                }
            }
        }
        value
    }

    /// The constant `number` of an integer or float type, in every lane.
    pub fn number(&mut self, ty: Type, number: i128) -> Value {
        let bits = format_of(&self.module, ty).map_or(number as u128, |format| numbers::float(format, number as f64));
        self.lanes_constant(ty, |_, _| bits)
    }

    /// The constant whose scalars have the bits that `bits` gives for their types.
    pub(super) fn lanes_constant(&mut self, ty: Type, mut bits: impl FnMut(&Self, Type) -> u128) -> Value {
        let value = numbers::assemble(&self.module, ty, &mut |ty| numbers::scalar(&self.module, ty, bits(self, ty)));
        numbers::constant(&mut self.module, ty, &value).into()
    }

    pub(super) fn binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Value {
        self.emit(InstKind::Binary { op, lhs, rhs }, self.type_of(lhs))
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, lhs: Value, number: i128) -> Value {
        let rhs = self.number(self.type_of(lhs), number);
        self.binary(op, lhs, rhs)
    }

    pub(super) fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.emit(InstKind::Cast { op, value }, ty)
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        let ty = self.shaped_like(lhs, Type::I1);
        self.emit(InstKind::ICmp { predicate, lhs, rhs }, ty)
    }

    pub(super) fn compare_with(&mut self, predicate: IntPredicate, lhs: Value, number: i128) -> Value {
        let rhs = self.number(self.type_of(lhs), number);
        self.compare(predicate, lhs, rhs)
    }

    pub(super) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.emit(InstKind::Select { condition, if_true, if_false }, self.type_of(if_true))
    }

    /// `element`, or a vector of it as long as `value`.
    pub(super) fn shaped_like(&mut self, value: Value, element: Type) -> Type {
        let shape = self.type_of(value);
        self.module.types.with_shape_of(shape, element)
    }

    pub(super) fn gep(&mut self, source: Type, base: Value, indices: &[Value]) -> Value {
        self.emit(InstKind::Gep { source, base, indices: indices.into() }, Type::PTR)
    }

    pub(super) fn load(&mut self, ty: Type, pointer: Value, align: u32) -> Value {
        self.emit(InstKind::Load { pointer, align: Align::new(align.into()), volatile: false, atomic: None }, ty)
    }

    pub(super) fn store(&mut self, value: Value, pointer: Value, align: u32) -> Value {
        let align = Align::new(align.into());
        self.emit(InstKind::Store { value, pointer, align, volatile: false, atomic: None }, Type::VOID)
    }

    /// An `alloca` at the start of the function.
    pub(super) fn alloca(&mut self, allocated: Type, align: u32) -> Value {
        let kind = InstKind::Alloca {
            allocated,
            count: None,
            align: Align::new(align.into()),
            inalloca: false,
            swifterror: false,
        };
        let f = &mut self.frame.function;
        match f.layout.entry().and_then(|entry| f.layout.first_inst(entry)) {
            Some(first) => f.insert_before(first, InstData::new(kind, Type::PTR)).into(),
            None => self.emit(kind, Type::PTR),
        }
    }

    pub(super) fn emit_call(&mut self, call: Call) -> Value {
        let result = self.module.types.as_function(call.ty).map_or(Type::VOID, |signature| signature.result);
        self.emit(InstKind::Call { call: Box::new(call) }, result)
    }

    /// A call of a function that is already in the module.
    pub(super) fn call(&mut self, callee: Global, args: &[Value]) -> Value {
        let call = self.call_of(callee, args);
        self.emit_call(call)
    }

    fn call_of(&mut self, callee: Global, args: &[Value]) -> Call {
        Call::new(self.module[callee].value_type(), self.module.address_of(callee).into(), args.into())
    }

    /// Calls `llvm.STEM`, overloaded on `overloads`.
    pub(super) fn intrinsic(&mut self, stem: &str, overloads: &[Type], result: Type, args: &[Value]) -> Value {
        let params: Vec<_> = args.iter().map(|&argument| self.type_of(argument)).collect();
        let callee = self.declare_intrinsic(stem, overloads, result, &params);
        self.call(callee, args)
    }

    /// A call of `llvm.assume`, for any function.
    pub fn assumption(&mut self, condition: Value) -> Call {
        let callee = self.declare_intrinsic("assume", &[], Type::VOID, &[Type::I1]);
        self.call_of(callee, &[condition])
    }

    fn declare_intrinsic(&mut self, stem: &str, overloads: &[Type], result: Type, params: &[Type]) -> Global {
        let name = overloads.iter().fold(format!("llvm.{stem}"), |name, &ty| name + "." + &suffix(&self.module, ty));
        self.module.find_global(&name).unwrap_or_else(|| {
            let role = Role::Intrinsic(Intrinsic::named(&name).expect("every intrinsic generated is known"));
            let ty = self.module.types.function(result, params, false);
            let global = declare(&mut self.module, &name, ty);
            self.roles.insert(global, role);
            global
        })
    }

    pub(super) fn new_block(&mut self) -> Block {
        self.frame.function.blocks.push(llvet_ir::BlockData { name: Name::None, ..Default::default() })
    }

    /// Goes on in `block`, which is laid out next.
    pub(super) fn enter(&mut self, block: Block) {
        self.frame.function.layout.append_block(block);
        self.frame.block = block;
    }

    pub(super) fn jump(&mut self, target: Block) {
        self.emit(InstKind::Br { target }, Type::VOID);
    }

    pub(super) fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.emit(InstKind::CondBr { condition, if_true, if_false }, Type::VOID);
    }

    /// A phi with no entries yet.
    pub(super) fn phi(&mut self, ty: Type) -> Value {
        self.emit(InstKind::Phi { incoming: Vec::new() }, ty)
    }

    /// Gives each of `phis` its one of `values` on an edge from `block`.
    pub(super) fn feed(&mut self, phis: &[Value], values: &[Value], block: Block) {
        for (phi, &value) in phis.iter().zip(values) {
            self.frame.mark_used(value);
            if let Some(InstKind::Phi { incoming }) = self.kind_mut(*phi) {
                incoming.push((value, block));
            }
        }
    }

    pub(super) fn kind_mut(&mut self, value: Value) -> Option<&mut InstKind> {
        value.as_inst().map(|inst| &mut self.frame.function[inst].kind)
    }
}
