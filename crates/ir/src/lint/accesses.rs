//! Memory accesses whose address is a known object plus a constant.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use crate::findings::{Finding, Rule};
use crate::verify::{Body, show_global};
use crate::{AttributeKind, Constant, ConstantKind, Global, GlobalKind, Inst, InstKind, Linkage, Module, Type, Value};

#[derive(Clone, Copy)]
enum Object {
    Stack(Inst),
    Global(Global),
    /// `null`, `undef` or `poison`, by name.
    Nothing(&'static str),
}

#[derive(Clone, Copy)]
struct Address {
    object: Object,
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
                &ConstantKind::Global(global) => start(Object::Global(global)),
                ConstantKind::Null if data.ty == Type::PTR => start(Object::Nothing("null")),
                ConstantKind::Undef => start(Object::Nothing("undef")),
                ConstantKind::Poison => start(Object::Nothing("poison")),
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
    pub fn visit(&mut self, body: Body<'_>, inst: Inst) -> Option<Finding> {
        match &body.function[inst].kind {
            InstKind::Alloca { .. } => {
                self.insts[inst] = Some(Address { object: Object::Stack(inst), offset: Some(0) })
            }
            InstKind::Gep { source, base, indices } => {
                self.insts[inst] = step(body.module, self.of(*base), *source, indices.iter().copied())
            }
            &InstKind::Ret { value: Some(value) } => {
                let Object::Stack(slot) = self.of(value)?.object else { return None };
                let message =
                    format!("the returned pointer is into {}, which ends with this call", body.show_inst(slot));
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
    let mut ty = source;
    let add = |offset: i64, (position, index): (usize, Value)| {
        let index = i64::try_from(module.as_signed(index.as_constant()?)?).ok()?;
        if position > 0 && module.types.as_struct(ty).is_some() {
            let field = *module.layout_of(ty)?.offsets.get(usize::try_from(index).ok()?)?;
            ty = module.types.member(ty, index as u64)?;
            return offset.checked_add_unsigned(field);
        }
        if position > 0 {
            ty = *module.types.parts(ty).first()?;
        }
        let stride = module.layout_of(ty).filter(|layout| !layout.scalable)?.size;
        offset.checked_add(index.checked_mul(i64::try_from(stride).ok()?)?)
    };
    let offset = offset.and_then(|offset| indices.enumerate().try_fold(offset, add));
    // An offset from null is how some front ends write an absolute address.
    (offset == Some(0) || !matches!(object, Object::Nothing(_))).then_some(Address { object, offset })
}

fn accesses(body: Body<'_>, inst: Inst) -> SmallVec<[Access; 2]> {
    let data = &body.function[inst];
    let size = |ty| body.module.layout_of(ty).map_or(0, |layout| layout.store_size);
    match data.kind {
        InstKind::Load { pointer, volatile: false, .. } => {
            smallvec![Access { pointer, bytes: size(data.ty), writes: false }]
        }
        InstKind::Store { pointer, value, volatile: false, .. }
        | InstKind::AtomicRmw { pointer, value, volatile: false, .. }
        | InstKind::CmpXchg { pointer, expected: value, volatile: false, .. } => {
            smallvec![Access { pointer, bytes: size(body.ty(value)), writes: true }]
        }
        InstKind::Call { ref call } | InstKind::Invoke { ref call, .. } => {
            let is_named = |prefix: &str| body.callee_name(call).starts_with(prefix.as_bytes());
            let pointers = if is_named("llvm.memcpy.p") || is_named("llvm.memmove.p") {
                2
            } else {
                usize::from(is_named("llvm.memset.p"))
            };
            match call.args.get(2).and_then(|&length| body.literal(length)) {
                Some(bytes) if pointers > 0 => {
                    (0..pointers).map(|n| Access { pointer: call.args[n], bytes, writes: n == 0 }).collect()
                }
                _ => smallvec![Access { pointer: call.callee, bytes: 1, writes: false }],
            }
        }
        _ => SmallVec::new(),
    }
}

fn check_access(body: Body<'_>, address: Address, access: &Access) -> Option<Finding> {
    let module = body.module;
    let fixed_size = |ty| module.layout_of(ty).filter(|layout| !layout.scalable).map(|layout| layout.size);
    let (size, location) = match address.object {
        _ if access.bytes == 0 => return None,
        Object::Nothing(name) => {
            let is_valid =
                name == "null" && module[body.function.attributes.function].has(AttributeKind::NullPointerIsValid);
            return (!is_valid)
                .then(|| Finding::new(Rule::NullAccess, format!("going through {name} is undefined behaviour")));
        }
        Object::Stack(slot) => {
            let InstKind::Alloca { allocated, count, .. } = body.function[slot].kind else { return None };
            (
                fixed_size(allocated)?.checked_mul(count.map_or(Some(1), |count| body.literal(count))?)?,
                body.function[slot].location,
            )
        }
        Object::Global(global) => {
            let data = &module[global];
            let is_constant = data.as_variable().is_some_and(|variable| variable.constant);
            if access.writes && (is_constant || matches!(data.kind, GlobalKind::Function(_))) {
                let finding =
                    Finding::new(Rule::ConstantWrite, format!("{} cannot be written to", show_global(module, global)));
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
