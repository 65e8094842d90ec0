//! Turns the constant expressions that LLVM has removed into instructions.
//!
//! While reading, such an expression is a poison constant with an id of its own. At the end, a function computes it
//! just before each use, and a variable receives it from a constructor that runs before all others. In metadata it
//! stays poison.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::fold;
use crate::{
    Align, Block, CastOp, Constant, ConstantKind, Error, ErrorKind, Function, Global, GlobalData, GlobalKind, Inst,
    InstData, InstKind, Linkage, Location, Module, Name, Type, TypeData, Value, Variable,
};

/// The expressions that wait to become instructions, by their stand-ins.
#[derive(Default)]
pub(crate) struct Deferred {
    operations: FxHashMap<Constant, InstData>,
    /// The stand-ins, and the aggregates that hold one.
    affected: EntitySet<Constant>,
    /// How many of the module's constants `affected` accounts for.
    scanned: usize,
}

impl Deferred {
    /// Whether `constant` is a stand-in.
    pub fn contains(&self, constant: Constant) -> bool {
        self.operations.contains_key(&constant)
    }

    fn scan(&mut self, module: &Module) {
        let count = module.constants.iter().len();
        for constant in (self.scanned..count).map(|index| Constant(index as u32)) {
            let mut affected = self.contains(constant);
            module[constant].kind.for_each_operand(|operand| affected |= self.affected.contains(operand));
            if affected {
                self.affected.insert(constant);
            }
        }
        self.scanned = count;
    }

    fn affects(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|constant| self.affected.contains(constant))
    }

    /// The constant for an operation on constants: its value, an expression, or a stand-in.
    pub fn constant_for(&mut self, module: &mut Module, data: InstData, in_range: Option<(i64, i64)>) -> Constant {
        if let InstKind::Cast { op: CastOp::BitCast, value: Value::Constant(value) } = data.kind
            && module[value].ty == data.ty
        {
            return value;
        }
        if !self.operations.is_empty() {
            self.scan(module);
        }
        if !data.kind.operands().into_iter().any(|operand| self.affects(operand)) {
            let expression =
                |module: &mut Module| Some(module.constants.intern(data.ty, fold::expression(&data, in_range)?));
            if let Some(constant) = fold::fold(module, &data).or_else(|| expression(module)) {
                return constant;
            }
        }
        let stand_in = module.constants.stand_in(data.ty);
        self.operations.insert(stand_in, data);
        stand_in
    }

    /// Replaces every use of a stand-in in code and in initializers.
    pub fn expand(mut self, module: &mut Module) -> Result<(), Error> {
        if self.operations.is_empty() {
            return Ok(());
        }
        self.scan(module);
        let signature = module.types.function(Type::VOID, &[], false);
        let mut constructor = Function::new(&module.types, signature);
        let entry = constructor.append_block(Name::None);
        let end = constructor.append_inst(entry, InstData::new(InstKind::Ret { value: None }, Type::VOID));
        for global in module.globals.ids().to_vec() {
            let location = module[global].location;
            match module[global].as_variable().and_then(|variable| variable.initializer) {
                // A constructor would reach only the first thread's copy, or come too late for LLVM's own tables.
                Some(value) if module[global].thread_local.is_none() && !module.is_intrinsic(global) => {
                    if self.affects(value.into()) {
                        let mut site =
                            Site { deferred: &self, module, function: &mut constructor, before: end, location };
                        site.initialize(global, value);
                    }
                }
                _ => self.refuse(module[global].kind.constants(), location)?,
            }
            module.edit_function(global, |module, function| self.expand_function(module, function)).transpose()?;
        }
        if constructor.insts.len() > 1 {
            add_constructor(module, constructor);
        }
        Ok(())
    }

    fn refuse(&self, constants: impl IntoIterator<Item = Constant>, location: Location) -> Result<(), Error> {
        if constants.into_iter().any(|constant| self.affected.contains(constant)) {
            let message = "LLVM has removed this kind of constant expression, and no instruction can replace it here";
            return Err(Error::new(ErrorKind::Invalid, location, message));
        }
        Ok(())
    }

    fn expand_function(&self, module: &mut Module, function: &mut Function) -> Result<(), Error> {
        // Two entries of a phi for one predecessor must have one value, although each has its own stand-in.
        let mut on_edges = FxHashMap::<(Inst, Block), Value>::default();
        for inst in function.layout.insts().collect::<Vec<_>>() {
            let (location, mut immediates) = (function[inst].location, Vec::new());
            function[inst].kind.for_each_immediate(|constant| immediates.push(constant));
            self.refuse(immediates, location)?;
            if !function[inst].kind.operands().into_iter().any(|operand| self.affects(operand)) {
                continue;
            }
            let mut kind = function[inst].kind.clone();
            let mut site = Site { deferred: self, module, function, before: inst, location };
            if let InstKind::Phi { incoming } = &mut kind {
                for (value, block) in incoming.iter_mut().filter(|(value, _)| self.affects(*value)) {
                    site.before = site.function.terminator(*block).unwrap_or(inst);
                    *value = *on_edges.entry((inst, *block)).or_insert_with(|| site.compute(*value));
                }
            } else {
                kind.for_each_operand_mut(|value| *value = site.compute(*value));
            }
            function[inst].kind = kind;
        }
        Ok(())
    }
}

/// A place where instructions are added.
struct Site<'a> {
    deferred: &'a Deferred,
    module: &'a mut Module,
    function: &'a mut Function,
    before: Inst,
    location: Location,
}

impl Site<'_> {
    fn emit(&mut self, kind: InstKind, ty: Type) -> Value {
        self.function.insert_before(self.before, InstData { location: self.location, ..InstData::new(kind, ty) }).into()
    }

    /// Recursion follows the nesting of the text.
    fn compute(&mut self, value: Value) -> Value {
        let Some(constant) = value.as_constant().filter(|_| self.deferred.affects(value)) else { return value };
        if let Some(data) = self.deferred.operations.get(&constant) {
            let mut data = InstData { location: self.location, ..data.clone() };
            data.kind.for_each_operand_mut(|operand| *operand = self.compute(*operand));
            return self.function.insert_before(self.before, data).into();
        }
        let ty = self.module[constant].ty;
        let members = match &self.module[constant].kind {
            ConstantKind::Aggregate(members) => members.to_vec(),
            &ConstantKind::Splat(lane) => {
                let (element, index) = (self.compute(lane.into()), self.module.int(Type::I32, 0).into());
                let first = self.emit(InstKind::InsertElement { vector: value, element, index }, ty);
                let mask_type = self.module.types.with_shape_of(ty, Type::I32);
                let mask = self.module.zero(mask_type);
                return self.emit(InstKind::ShuffleVector { lhs: first, rhs: first, mask }, ty);
            }
            _ => return value,
        };
        let mut whole = value;
        for (member, index) in
            members.into_iter().zip(0u32..).filter(|(member, _)| self.deferred.affects((*member).into()))
        {
            let element = self.compute(member.into());
            let kind = if self.module.types.is_aggregate(ty) {
                InstKind::InsertValue { aggregate: whole, element, indices: [index].into() }
            } else {
                InstKind::InsertElement {
                    vector: whole,
                    element,
                    index: self.module.int(Type::I32, index.into()).into(),
                }
            };
            whole = self.emit(kind, ty);
        }
        whole
    }

    fn initialize(&mut self, global: Global, value: Constant) {
        let pointer = self.module.address_of(global);
        let initializer = Some(self.store(value, pointer.into(), self.module[pointer].ty));
        if let GlobalKind::Variable(variable) = &mut self.module[global].kind {
            (variable.initializer, variable.constant) = (initializer, false);
        }
    }

    /// Stores the affected parts of `value`, and returns it with zeros in their place.
    fn store(&mut self, value: Constant, pointer: Value, pointer_type: Type) -> Constant {
        let ty = self.module[value].ty;
        match &self.module[value].kind {
            _ if !self.deferred.affects(value.into()) => value,
            ConstantKind::Aggregate(members) if self.module.types.is_aggregate(ty) => {
                let mut members = members.to_vec();
                for (member, index) in
                    members.iter_mut().zip(0..).filter(|(it, _)| self.deferred.affects((**it).into()))
                {
                    let indices = [0, index].map(|index| self.module.int(Type::I32, index).into()).into();
                    let address = self.emit(InstKind::Gep { source: ty, base: pointer, indices }, pointer_type);
                    *member = self.store(*member, address, pointer_type);
                }
                self.module.aggregate(ty, members)
            }
            _ => {
                let (value, align) = (self.compute(value.into()), Some(Align::ONE));
                self.emit(InstKind::Store { value, pointer, align, volatile: false, atomic: None }, Type::VOID);
                self.module.zero(ty)
            }
        }
    }
}

/// Adds `function` to the front of `llvm.global_ctors`, with the first priority.
fn add_constructor(module: &mut Module, function: Function) {
    let wanted = module.name("llvet.initialize");
    let mut data = GlobalData::new(module.unused_global_name(wanted), GlobalKind::Function(Box::new(function)));
    (data.linkage, data.address_space) = (Linkage::Internal, module.data_layout().program_address_space);
    let function = module.globals.add(data);
    let list = module.find_global("llvm.global_ctors").unwrap_or_else(|| {
        let data =
            GlobalData::new(module.name("llvm.global_ctors"), GlobalKind::Variable(Variable::new(Type::I8, None)));
        module.globals.add(GlobalData { linkage: Linkage::Appending, ..data })
    });
    let fields = vec![module.int(Type::I32, 0), module.address_of(function), module.zero(Type::PTR)];
    let types: Vec<Type> = fields.iter().map(|&field| module[field].ty).collect();
    let entry_type = match module[module[list].value_type()] {
        TypeData::Array { element, .. } if module.types.as_struct(element).is_some_and(|it| *it.fields == types) => {
            element
        }
        _ => module.types.literal_struct(&types, false),
    };
    let mut entries = vec![module.aggregate(entry_type, fields)];
    if let Some(old) = module[list].as_variable().and_then(|variable| variable.initializer)
        && let ConstantKind::Aggregate(old) = &module[old].kind
    {
        entries.extend(old.iter().filter(|&&entry| module[entry].ty == entry_type));
    }
    let ty = module.types.array(entry_type, entries.len() as u64);
    module[list].kind = GlobalKind::Variable(Variable::new(ty, Some(module.aggregate(ty, entries))));
}
