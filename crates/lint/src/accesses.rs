//! Memory accesses whose address is a known object plus a constant.

use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{
    Constant, ConstantKind, Global, GlobalKind, Inst, InstKind, Linkage, Module, SecondaryMap, Type, Value,
};
use llvet_semantics::decoded::{Effect, FunctionContract, GepOffset, MemoryOperation, gep_offsets};
use smallvec::{SmallVec, smallvec};

use crate::body::LintedFunction;

#[derive(Clone, Copy)]
enum KnownObject {
    Stack(Inst),
    Global(Global),
    /// `null`, `undef` or `poison`, by name.
    Nothing(&'static str),
}

#[derive(Clone, Copy)]
struct Address {
    object: KnownObject,
    /// In bytes, if it is constant.
    offset: Option<i64>,
}

struct Access {
    pointer: Value,
    bytes: u64,
    writes: bool,
}

/// The known addresses among constants, and among the instructions visited so far.
pub(super) struct Addresses {
    constants: SecondaryMap<Constant, Option<Address>>,
    insts: SecondaryMap<Inst, Option<Address>>,
}

impl Addresses {
    pub fn new(module: &Module) -> Self {
        let mut constants = SecondaryMap::<Constant, Option<Address>>::new();
        for (constant, data) in module.constants.iter() {
            let start = |object| Some(Address { object, offset: Some(0) });
            constants[constant] = match &data.kind {
                &ConstantKind::Global(global) => start(KnownObject::Global(global)),
                ConstantKind::Null if data.ty == Type::PTR => start(KnownObject::Nothing("null")),
                ConstantKind::Undef => start(KnownObject::Nothing("undef")),
                ConstantKind::Poison => start(KnownObject::Nothing("poison")),
                ConstantKind::Gep(gep) => {
                    step(module, constants[gep.base], gep.source, gep.indices.iter().map(|&index| index.into()))
                }
                _ => None,
            };
        }
        Self { constants, insts: SecondaryMap::new() }
    }

    pub fn enter_function(&mut self) {
        self.insts.clear();
    }

    fn of(&self, value: Value) -> Option<Address> {
        match value {
            Value::Inst(inst) => self.insts[inst],
            Value::Constant(constant) => self.constants[constant],
            Value::Param(_) | Value::Metadata(_) => None,
        }
    }

    /// Notes the address that `inst` gives, and checks those that it uses. Definitions must be visited before uses.
    pub fn visit(&mut self, body: LintedFunction<'_>, inst: Inst) -> Option<Finding> {
        match &body.function[inst].kind {
            InstKind::Alloca { .. } => {
                self.insts[inst] = Some(Address { object: KnownObject::Stack(inst), offset: Some(0) })
            }
            InstKind::Gep { source, base, indices } => {
                self.insts[inst] = step(body.module, self.of(*base), *source, indices.iter().copied())
            }
            &InstKind::Ret { value: Some(value) } => {
                let KnownObject::Stack(slot) = self.of(value)?.object else { return None };
                let message =
                    format!("the returned pointer is into {}, which ends with this call", body.show_alloca(slot));
                return Some(
                    Finding::new(Rule::ReturnedStackAddress, message)
                        .with_related(body.function[slot].location, "it is allocated here"),
                );
            }
            _ => {}
        }
        accesses(body, inst).into_iter().find_map(|access| check_access(body, self.of(access.pointer)?, &access))
    }
}

fn step(module: &Module, base: Option<Address>, source: Type, indices: impl Iterator<Item = Value>) -> Option<Address> {
    let Address { object, offset } = base?;
    let add = |sum: i64, offset: GepOffset| match offset {
        GepOffset::Fixed(bytes) => sum.checked_add(bytes),
        GepOffset::Scaled { .. } => None,
    };
    let offset = offset.and_then(|start| gep_offsets(module, source, indices)?.into_iter().try_fold(start, add));
    // An offset from null is how some front ends write an absolute address.
    (offset == Some(0) || !matches!(object, KnownObject::Nothing(_))).then_some(Address { object, offset })
}

fn accesses(body: LintedFunction<'_>, inst: Inst) -> SmallVec<[Access; 2]> {
    if let Some(operation) = MemoryOperation::of(body.module, body.function, inst).filter(|it| !it.volatile) {
        let bytes = body.module.layout_of(operation.ty).map_or(0, |layout| layout.store_size);
        return smallvec![Access { pointer: operation.pointer, bytes, writes: operation.access.writes() }];
    }
    let Some(call) = body.function[inst].kind.as_call() else { return SmallVec::new() };
    let pointer_count = match body.effect(inst) {
        Some(Effect::MemCopy(_) | Effect::MemMove(_)) => 2,
        Some(Effect::MemSet(_)) => 1,
        _ => return smallvec![Access { pointer: call.callee, bytes: 1, writes: false }],
    };
    let Some(bytes) = body.literal(call.args[2]) else { return SmallVec::new() };
    (0..pointer_count).map(|index| Access { pointer: call.args[index], bytes, writes: index == 0 }).collect()
}

fn check_access(body: LintedFunction<'_>, address: Address, access: &Access) -> Option<Finding> {
    let module = body.module;
    let fixed_size = |ty| module.layout_of(ty).filter(|layout| !layout.scalable).map(|layout| layout.size);
    let (size, location) = match address.object {
        _ if access.bytes == 0 => return None,
        KnownObject::Nothing(name) => {
            let is_valid =
                name == "null" && FunctionContract::of(module, body.function.attributes.function).null_pointer_is_valid;
            return (!is_valid)
                .then(|| Finding::new(Rule::NullAccess, format!("going through {name} is undefined behaviour")));
        }
        KnownObject::Stack(slot) => {
            let InstKind::Alloca { allocated, count, .. } = body.function[slot].kind else { return None };
            (
                fixed_size(allocated)?.checked_mul(count.map_or(Some(1), |count| body.literal(count))?)?,
                body.function[slot].location,
            )
        }
        KnownObject::Global(global) => {
            let data = &module[global];
            let is_constant = data.as_variable().is_some_and(|variable| variable.constant);
            if access.writes && (is_constant || matches!(data.kind, GlobalKind::Function(_))) {
                let finding = Finding::new(
                    Rule::ConstantWrite,
                    format!("`{}` cannot be written to", module.display_global(global)),
                );
                return Some(finding.with_related(data.location, "it is constant"));
            }
            // Another module may give a declaration, or a definition that can be replaced, any size.
            let is_final = !data.is_declaration() && (data.linkage.is_local() || data.linkage == Linkage::External);
            (fixed_size(data.as_variable().filter(|_| is_final)?.ty)?, data.location)
        }
    };
    let (start, bytes) = (i128::from(address.offset?), access.bytes);
    (start < 0 || start + i128::from(bytes) > size.into()).then(|| {
        let message = format!("an access of {bytes} bytes at offset {start} is outside an object of {size} bytes");
        Finding::new(Rule::ConstantOutOfBounds, message).with_related(location, "the object is allocated here")
    })
}
