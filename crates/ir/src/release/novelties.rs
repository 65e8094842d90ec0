//! The types, constants, instructions and conventions that came after LLVM 10 and have no older form.

use cranelift_entity::SecondaryMap;

use super::Release;
use crate::verify::intrinsic_stem;
use crate::{
    Call, CastOp, Constant, ConstantKind, Convention, Error, Function, GlobalData, InstData, InstKind, Location,
    Module, RmwOp, Type, TypeData, Value,
};

/// The most lanes of a `splat` that are written out one by one.
const MAX_SPELLED_LANES: u32 = 1 << 16;

/// The release that a construct came with, and what to call it.
type Novelty = (u32, &'static str);

const OLD: Novelty = (0, "");

/// The newest thing in each type and constant.
struct Novelties<'m> {
    module: &'m Module,
    release: Release,
    types: SecondaryMap<Type, Novelty>,
    constants: SecondaryMap<Constant, Novelty>,
}

pub(super) fn refuse(module: &Module, release: Release) -> Result<(), Error> {
    let novelties = Novelties::new(module, release);
    novelties.require(data_layout(module.data_layout_text().unwrap_or("")), Location::default())?;
    for &(ty, location) in module.types.named_structs() {
        novelties.require(novelties.types[ty], location)?;
    }
    for (_, data) in module.globals.iter() {
        novelties.require(novelties.global(data), data.location)?;
        let Some(function) = data.as_function() else { continue };
        for inst in function.layout.insts() {
            novelties.require(novelties.instruction(function, &function[inst]), function[inst].location)?;
        }
    }
    for node in module.metadata.ids().map(|id| module.node(id)) {
        let mut constants = node.operands.iter().filter_map(|operand| operand.as_constant());
        constants.try_for_each(|constant| novelties.require(novelties.constants[constant], node.location))?;
    }
    Ok(())
}

impl<'m> Novelties<'m> {
    fn new(module: &'m Module, release: Release) -> Self {
        let (mut types, mut constants) = (SecondaryMap::with_default(OLD), SecondaryMap::with_default(OLD));
        for ty in module.types.post_order() {
            let own = match module[ty] {
                TypeData::Byte(_) => (23, "a byte type"),
                TypeData::Target(_) => (16, "a target type"),
                TypeData::X86Amx => (12, "`x86_amx`"),
                TypeData::Float(crate::FloatKind::BFloat) => (11, "`bfloat`"),
                _ => OLD,
            };
            types[ty] = module.types.mentioned(ty).map(|part| types[part]).fold(own, Ord::max);
        }
        for (constant, data) in module.constants.iter() {
            let is_long = || matches!(module.types.lanes(data.ty), Some((lanes, false)) if lanes > MAX_SPELLED_LANES);
            let mut newest = types[data.ty].max(match &data.kind {
                ConstantKind::PtrAuth(operands) if operands.len() > 4 => (22, "`ptrauth` with five operands"),
                ConstantKind::PtrAuth(_) => (19, "`ptrauth`"),
                ConstantKind::Cast { op: CastOp::PtrToAddr, .. } => (22, "`ptrtoaddr`"),
                ConstantKind::Splat(_) if is_long() => (18, "a `splat` of so many lanes"),
                ConstantKind::NoCfi(_) => (14, "`no_cfi`"),
                ConstantKind::InlineAsm(asm) if asm.unwind => (13, "inline assembly that unwinds"),
                ConstantKind::DsoLocalEquivalent(_) => (12, "`dso_local_equivalent`"),
                ConstantKind::Gep(gep) => types[gep.source],
                _ => OLD,
            });
            data.kind.for_each_operand(|operand| newest = newest.max(constants[operand]));
            constants[constant] = newest;
        }
        Self { module, release, types, constants }
    }

    fn require(&self, (since, what): Novelty, location: Location) -> Result<(), Error> {
        self.release.require(since, location, || what.to_owned())
    }

    fn global(&self, data: &GlobalData) -> Novelty {
        let own = match data.as_variable() {
            Some(variable) if variable.code_model.is_some() => (18, "`code_model`"),
            Some(variable) if !variable.sanitizers.is_empty() => (15, "a variable's sanitizer markers"),
            _ => data.as_function().map_or(OLD, |function| convention(function.convention)),
        };
        let constants = data.kind.constants().map(|constant| self.constants[constant]);
        constants.fold(own.max(self.types[data.value_type()]), Ord::max)
    }

    fn instruction(&self, function: &Function, data: &InstData) -> Novelty {
        let types = &self.module.types;
        let type_of = |value: Value| self.module.type_of(function, value);
        let is_vector = |ty: Type| types.lanes(ty).is_some();
        let mut newest = self.types[data.ty].max(match data.kind {
            InstKind::Cast { op: CastOp::PtrToAddr, .. } => (22, "`ptrtoaddr`"),
            InstKind::Alloca { allocated: ty, .. } | InstKind::Gep { source: ty, .. } => self.types[ty],
            InstKind::BitExtract { .. } | InstKind::BitInsert { .. } => (24, "`bitextract` or `bitinsert`"),
            InstKind::Load { atomic: Some(atomic), .. } | InstKind::Store { atomic: Some(atomic), .. }
                if atomic.elementwise =>
            {
                (24, "an `elementwise` load or store")
            }
            InstKind::Load { atomic: Some(_), .. } if is_vector(data.ty) => (22, "an atomic load of a vector"),
            InstKind::Store { atomic: Some(_), value, .. } if is_vector(type_of(value)) => {
                (22, "an atomic store of a vector")
            }
            InstKind::AtomicRmw { atomic, .. } if atomic.elementwise => (23, "`atomicrmw elementwise`"),
            InstKind::AtomicRmw { op, .. } if is_vector(data.ty) && !op.is_float() => {
                (23, "this `atomicrmw` on a vector")
            }
            InstKind::AtomicRmw { op, .. } if is_vector(data.ty) => rmw(op).max((19, "`atomicrmw` on a vector")),
            InstKind::AtomicRmw { .. } if types.address_space(data.ty).is_some() => (15, "`atomicrmw` on a pointer"),
            InstKind::AtomicRmw { op, .. } => rmw(op),
            InstKind::CallBr { .. } => (15, "`callbr` with label constraints"),
            InstKind::Phi { ref incoming } if incoming.is_empty() => (16, "a `phi` with no entries"),
            _ => {
                data.kind.as_call().map_or(OLD, |call| convention(call.convention).max(self.arguments(function, call)))
            }
        });
        let mut note = |constant: Constant| newest = newest.max(self.constants[constant]);
        data.kind.for_each_operand(|operand| operand.as_constant().into_iter().for_each(&mut note));
        data.kind.for_each_immediate(&mut note);
        newest
    }

    /// The arguments that an old intrinsic has learnt to take.
    fn arguments(&self, function: &Function, call: &Call) -> Novelty {
        let module = self.module;
        let Some(callee) = module.direct_callee(call).filter(|&callee| module.is_intrinsic(callee)) else { return OLD };
        let is_literal = |arg: Value| arg.as_constant().and_then(|constant| module.as_u64(constant)).is_some();
        let name = module.global_name(callee);
        let is_mmx = |ty: Type| module[ty] == crate::upgrade::X86_MMX;
        let has_mmx = || module.types.mentioned(call.ty).any(is_mmx);
        match (intrinsic_stem(&name), &call.args[..]) {
            _ if name.starts_with("llvm.x86.") && has_mmx() => (20, "an MMX intrinsic on `<1 x i64>`"),
            (Some("vector.splice.left" | "vector.splice.right"), &[_, _, offset]) if !is_literal(offset) => {
                (23, "a splice by a computed offset")
            }
            (Some("loop.dependence.raw.mask" | "loop.dependence.war.mask"), &[address, ..])
                if module.type_of(function, address) != Type::PTR =>
            {
                (23, "a dependence mask of integers")
            }
            _ => OLD,
        }
    }
}

fn rmw(op: RmwOp) -> Novelty {
    let since = match op {
        RmwOp::FMax | RmwOp::FMin => 15,
        RmwOp::UIncWrap | RmwOp::UDecWrap => 16,
        RmwOp::USubCond | RmwOp::USubSat => 20,
        RmwOp::FMaximum | RmwOp::FMinimum => 21,
        RmwOp::FMaximumNum | RmwOp::FMinimumNum => 23,
        _ => 0,
    };
    (since, "this operation of `atomicrmw`")
}

fn convention(Convention(number): Convention) -> Novelty {
    let since = match number {
        100 => 12,
        20 => 13,
        102 | 103 => 16,
        104 | 105 => 17,
        106 | 107 => 18,
        21 | 110 | 111 => 19,
        112..=123 => 21,
        124..=127 => 22,
        _ => 0,
    };
    (since, "this calling convention")
}

fn data_layout(text: &str) -> Novelty {
    if text.split('-').any(|item| item == "ve") {
        return (23, "the data layout's element-aligned vectors");
    }
    let heads = text.split('-').filter_map(|item| item.strip_prefix('p')?.split(':').next());
    let novelty = |head: &str| match head.split('(').next().unwrap_or(head) {
        flags if flags.contains(['z', 'o']) => (23, "the data layout's null values"),
        _ if !head.bytes().all(|byte| byte.is_ascii_digit()) => (22, "the data layout's pointer flags and names"),
        _ => OLD,
    };
    let mangling = [(14, "m:l"), (11, "m:a")].into_iter().find(|(_, item)| text.contains(item));
    heads.map(novelty).fold(mangling.map_or(OLD, |(since, _)| (since, "the data layout's mangling")), Ord::max)
}
