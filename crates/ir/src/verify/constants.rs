//! Constants, each checked once, at its first use.

use cranelift_entity::EntitySet;

use super::intrinsics::is_intrinsic;
use super::operators::{
    check_binary, check_cast, check_flags, check_gep, check_lane_access, check_shuffle, expect_type,
};
use super::types::{is_first_class, is_pointer};
use super::{Check, Verifier, globals, show_global, show_type};
use crate::{Constant, ConstantData, ConstantKind, Flags, Global, GlobalKind, Location, Module, Type, TypeData};

pub(super) struct Checked {
    constants: EntitySet<Constant>,
    pending: Vec<Constant>,
    /// The globals that have not been removed from the module.
    listed: EntitySet<Global>,
}

impl Checked {
    pub fn new(module: &Module) -> Self {
        let mut listed = EntitySet::with_capacity(module.globals.id_count());
        module.globals.ids().iter().for_each(|&global| _ = listed.insert(global));
        Self { constants: EntitySet::new(), pending: Vec::new(), listed }
    }

    pub fn is_listed(&self, global: Global) -> bool {
        self.listed.contains(global)
    }
}

impl Verifier<'_> {
    /// Checks a constant used at `location`, and all that it is made of.
    #[inline]
    pub(super) fn check_constant(&mut self, constant: Constant, location: Location) {
        if !self.constants.constants.contains(constant) {
            self.check_new_constant(constant, location);
        }
    }

    fn check_new_constant(&mut self, root: Constant, location: Location) {
        self.constants.pending.push(root);
        while let Some(constant) = self.constants.pending.pop() {
            let data = &self.module[constant];
            let check = check_form(self.module, data).and_then(|()| self.check_reference(data));
            // A faulty leaf is reported at each use, since that is where the fault is.
            if self.report(location, check) || constant != root {
                self.constants.constants.insert(constant);
            }
            let Checked { constants, pending, .. } = &mut self.constants;
            data.kind.for_each_operand(|operand| pending.extend(constants.insert(operand).then_some(operand)));
        }
    }

    fn check_reference(&self, data: &ConstantData) -> Check {
        let module = self.module;
        let Some(global) = data.kind.global() else { return Ok(()) };
        let name = || show_global(module, global);
        ensure!(
            self.constants.is_listed(global),
            DanglingReference,
            "{} is used, but was removed from the module",
            name()
        );
        ensure!(
            !is_intrinsic(module, global),
            IntrinsicUse,
            "the intrinsic {} can only be called: it has no address",
            name()
        );
        ensure!(!globals::is_special_list(module, global), SpecialGlobal, "{} cannot be referred to", name());
        let space = module[global].address_space;
        ensure!(module.types.address_space(data.ty) == Some(space), Constant, "{} is in address space {space}", name());
        match data.kind {
            ConstantKind::BlockAddress { block, .. } => {
                let layout = module.function(global).map(|function| &function.layout);
                let layout = layout.filter(|layout| layout.contains_block(block));
                let layout =
                    layout.ok_or_else(|| fault!(DanglingReference, "`blockaddress` names no block of {}", name()))?;
                ensure!(layout.entry() != Some(block), EntryPredecessor, "cannot take the address of an entry block");
            }
            ConstantKind::DsoLocalEquivalent(_) => {
                let is_code = module.types.as_function(module[global].value_type()).is_some()
                    && !matches!(module[global].kind, GlobalKind::Variable(_));
                ensure!(is_code, Constant, "`dso_local_equivalent` needs a function, which {} is not", name());
            }
            _ => {}
        }
        Ok(())
    }
}

fn check_form(module: &Module, ConstantData { ty, kind }: &ConstantData) -> Check {
    let (ty, types) = (*ty, &module.types);
    let of = |constant: &Constant| module[*constant].ty;
    let fits_width = |bits: u128, width: u32| width <= 128 && bits.checked_shr(width).unwrap_or(0) == 0;
    let fits = match (kind, &module[ty]) {
        (ConstantKind::Int(bits), TypeData::Int(width) | TypeData::Byte(width)) => fits_width(*bits, *width),
        (ConstantKind::WideInt(_), TypeData::Int(width) | TypeData::Byte(width)) => *width > 128,
        (ConstantKind::Float(bits), TypeData::Float(kind)) => fits_width(*bits, kind.bits()),
        (ConstantKind::Null, TypeData::Pointer(_) | TypeData::Token | TypeData::Target(_) | TypeData::X86Amx) => true,
        (ConstantKind::Zero, TypeData::Array { .. } | TypeData::Struct(_) | TypeData::Vector { .. }) => true,
        (ConstantKind::Undef | ConstantKind::Poison, _) => {
            is_first_class(module, ty) && !matches!(ty, Type::LABEL | Type::METADATA)
        }
        (ConstantKind::Aggregate(members), TypeData::Struct(data)) => {
            members.iter().map(of).eq(data.fields.iter().copied())
        }
        (ConstantKind::Aggregate(members), &TypeData::Array { element, length }) => {
            members.len() as u64 == length && members.iter().all(|member| of(member) == element)
        }
        (ConstantKind::Aggregate(members), &TypeData::Vector { element, lanes, scalable: false }) => {
            members.len() == lanes as usize && members.iter().all(|member| of(member) == element)
        }
        (ConstantKind::Data(bytes), &TypeData::Array { element, length }) => {
            let size = types.primitive_bits(element).filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
            size.and_then(|bits| length.checked_mul(u64::from(bits / 8))) == Some(bytes.len() as u64)
        }
        (ConstantKind::Splat(lane), TypeData::Vector { element, .. }) => of(lane) == *element,
        (ConstantKind::PtrAuth(operands), _) => {
            let fits_position = |(position, operand)| match position {
                0 => of(operand) == ty,
                1 => of(operand) == Type::I32 && module.as_u64(*operand).is_some(),
                2 => of(operand) == Type::I64 && module.as_u64(*operand).is_some(),
                _ => is_pointer(module, of(operand)),
            };
            is_pointer(module, ty)
                && (2..=5).contains(&operands.len())
                && operands.iter().enumerate().all(fits_position)
        }
        (ConstantKind::InlineAsm(_), _) => return Err(fault!(InlineAsm, "inline assembly can only be called")),
        (ConstantKind::Cast { op, value }, _) => return check_cast(module, *op, of(value), ty),
        (ConstantKind::Binary { op, flags, lhs, rhs }, _) => {
            check_flags(op.keyword(), *flags, op.allowed_flags())?;
            return check_binary(module, *op, of(lhs), of(rhs), ty);
        }
        (ConstantKind::Gep(gep), _) => {
            check_flags("getelementptr", gep.flags, Flags::GEP)?;
            return check_gep(module, [gep.source, of(&gep.base), ty], gep.indices.iter().map(|i| (of(i), Some(*i))));
        }
        (ConstantKind::ExtractElement { vector, index }, _) => {
            return check_lane_access(module, of(vector), of(index), ty);
        }
        (ConstantKind::InsertElement { vector, element, index }, _) => {
            check_lane_access(module, of(vector), of(index), of(element))?;
            return expect_type(module, "the result", ty, of(vector));
        }
        (ConstantKind::ShuffleVector { lhs, rhs, mask }, _) => {
            return check_shuffle(module, [of(lhs), of(rhs), ty], *mask);
        }
        _ => kind.global().is_some(),
    };
    ensure!(fits, Constant, "a constant does not have the form that its type {} needs", show_type(module, ty));
    Ok(())
}
