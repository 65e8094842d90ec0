//! Constants, and the globals that the two functions can name.

use llvet_ir::{Constant, ConstantKind, Global, GlobalKind, Linkage, Module, TypeData};
use llvet_semantics::Bits;
use llvet_semantics::decoded::{AccessContract, Gep, guaranteed_variable_align};
use rustc_hash::FxHashSet;

use super::memory::Byte;
use super::objects::{GlobalObject, LOWEST, object_id};
use super::operations::{OTHER_SPACE_CAST, binary, lane};
use super::value::{Kind, Scalar, Value, kinds, pieces};
use super::{Unmodelled, World};
use crate::globals::{MERGED, is_final, namesake};
use crate::term::{Role, Term};
use crate::{FunctionRef, Side};

const MOST_GLOBALS: usize = 2000;
/// The most bytes of a constant whose contents are used.
const LONGEST_CONSTANT: u64 = 1 << 16;

/// The globals that a function names, directly or through its callees and the constants that it names.
pub fn reachable_globals((module, function): FunctionRef<'_>) -> Vec<Global> {
    let (mut found, mut seen, mut constants) = (vec![function], FxHashSet::default(), Vec::new());
    let mut next = 0;
    while let Some(&global) = found.get(next) {
        next += 1;
        match &module[global].kind {
            GlobalKind::Function(function) => function.layout.insts().for_each(|inst| {
                function[inst].kind.for_each_operand(|operand| constants.extend(operand.as_constant()));
                constants.extend(AccessContract::of(module, &function[inst].attachments).callees.unwrap_or_default());
            }),
            GlobalKind::Variable(variable) if !variable.constant => {}
            other => constants.extend(other.constants()),
        }
        while let Some(constant) = constants.pop() {
            if seen.insert(constant) {
                module[constant].kind.for_each_operand(|operand| constants.push(operand));
                found.extend(module[constant].kind.global().filter(|global| !found.contains(global)));
            }
        }
    }
    found
}

fn initializer(module: &Module, global: Global) -> Option<Constant> {
    let variable =
        module[global].as_variable().filter(|variable| variable.constant && !variable.externally_initialized)?;
    variable.initializer.filter(|_| is_final(module, global))
}

impl World<'_> {
    pub(super) fn declare_globals(&mut self, subjects: [FunctionRef<'_>; 2]) -> Result<(), Unmodelled> {
        let reached = subjects.map(reachable_globals);
        let change = |name: &str, how: &str| Unmodelled(format!("a change to @{name}: {how}"));
        if let Some(global) = self.pair.merged_global(&reached[1]) {
            return Err(change(&subjects[1].0.global_name(global), MERGED));
        }
        for (side, module) in self.modules().into_iter().enumerate() {
            for &global in reached[side].iter().filter(|&&global| !module.is_intrinsic(global)) {
                let mut ids = [namesake(module, global, self.modules()[1 - side]); 2];
                ids[side] = Some(global);
                let name = module.global_name(global);
                let how = match ids {
                    _ if self.globals.iter().any(|known| known.ids == ids) => continue,
                    [Some(old), Some(new)] => self.pair.change_in_use([old, new]),
                    [Some(_), None] if module[global].is_declaration() => None,
                    _ => module[global].as_variable().filter(|it| !it.constant).map(|_| "it is on one side only"),
                };
                if let Some(how) = how {
                    return Err(change(&name, how));
                }
                if matches!(module[global].kind, GlobalKind::Variable(_) | GlobalKind::Function(_)) {
                    self.declare(&name, ids)?;
                }
            }
        }

        for index in 0..self.globals.len() {
            let (global, size) = (&self.globals[index], self.globals[index].size);
            let definition = [Side::Source, Side::Target]
                .into_iter()
                .find_map(|side| Some((side, initializer(self.modules()[side as usize], global.ids[side as usize]?)?)));
            let Some((side, constant)) = definition.filter(|_| size > 0) else { continue };
            let mut bytes = vec![Byte::unwritten(); size.min(LONGEST_CONSTANT) as usize];
            if size > LONGEST_CONSTANT || self.lay_out(side, constant, &mut bytes).is_err() {
                let what = format!("the contents of @{}", self.globals[index].name);
                self.doubt(Term::truth(true), &what);
            } else {
                self.globals[index].contents = Some(bytes.into());
            }
        }
        Ok(())
    }

    fn declare(&mut self, name: &str, ids: [Option<Global>; 2]) -> Result<(), Unmodelled> {
        if self.globals.len() == MOST_GLOBALS {
            return Err(Unmodelled(format!("functions that reach over {MOST_GLOBALS} globals")));
        }
        let name = name.to_owned();
        let mut object = GlobalObject {
            name,
            ids,
            size: 1,
            may_be_larger: false,
            align: 1,
            is_function: true,
            is_constant: true,
            contents: None,
        };
        // The source has the last word, but the target may have asked for more alignment.
        for (module, global) in self.modules().into_iter().zip(ids).rev().filter_map(|(module, id)| Some((module, id?)))
        {
            let Some(variable) = module[global].as_variable() else { continue };
            object.size = module.layout_of(variable.ty).map_or(0, |layout| layout.size);
            object.may_be_larger = !is_final(module, global);
            object.align = object.align.max(guaranteed_variable_align(module, global).bytes());
            (object.is_function, object.is_constant) = (false, variable.constant);
        }
        if object.size.checked_shr(self.width - 1).unwrap_or(0) != 0 {
            return Err(Unmodelled(format!("@{}, which is too large for the address space", object.name)));
        }
        self.globals.push(object);
        Ok(())
    }

    fn lay_out(&self, side: Side, constant: Constant, bytes: &mut [Byte]) -> Result<(), Unmodelled> {
        let module = self.modules()[side as usize];
        let (ty, layout) =
            (module[constant].ty, |ty| module.layout_of(ty).ok_or(Unmodelled::from("an unsized constant")));
        match (&module[constant].kind, &module[ty]) {
            (ConstantKind::Zero, _) => bytes[..layout(ty)?.store_size as usize].fill(Byte::known(0)),
            (ConstantKind::Undef, _) => {}
            (ConstantKind::Data(data), &TypeData::Array { element, .. }) => {
                let (shape, stride) = (pieces(module, element)?, layout(element)?.size as usize);
                for (index, bits) in module.data_elements(element, data).enumerate() {
                    self.serialise(
                        &shape,
                        &[Scalar::plain(Term::number(shape[0].kind.width(), bits))],
                        &mut bytes[index * stride..],
                    );
                }
            }
            (ConstantKind::Aggregate(members), TypeData::Array { .. } | TypeData::Struct(_)) => {
                for (index, &member) in members.iter().enumerate() {
                    let stride = layout(module[member].ty)?.size;
                    let offset = layout(ty)?.offsets.get(index).copied().unwrap_or(index as u64 * stride);
                    self.lay_out(side, member, &mut bytes[offset as usize..])?;
                }
            }
            _ => self.serialise(&pieces(module, ty)?, &self.constant(side, constant)?, bytes),
        }
        Ok(())
    }

    pub(super) fn constant(&self, side: Side, constant: Constant) -> Result<Value, Unmodelled> {
        let module = self.modules()[side as usize];
        let (shape, of) = (kinds(module, module[constant].ty)?, |constant| self.constant(side, constant));
        let zero = |kind: &Kind| Scalar::of_kind(*kind, Term::zero(kind.width()));
        let known = |bits| vec![Scalar::plain(Term::constant(bits))];
        Ok(match &module[constant].kind {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => known(Bits::new(shape[0].width(), *bits)),
            ConstantKind::WideInt(_) => {
                known(Bits::from_big(shape[0].width(), module.int_bits(constant).unwrap_or_default()))
            }
            ConstantKind::Null if module.types.address_space(module[constant].ty) != Some(0) => {
                vec![Scalar::pointer(object_id(LOWEST), self.word(0))]
            }
            ConstantKind::Zero if self.has_other_spaces && shape.iter().any(|kind| kind.is_pointer()) => {
                return Err("`zeroinitializer` with pointers of several address spaces".into());
            }
            ConstantKind::Cast { .. } if self.has_other_spaces => return Err(OTHER_SPACE_CAST.into()),
            ConstantKind::Null | ConstantKind::Zero => shape.iter().map(zero).collect(),
            ConstantKind::Undef => shape.into_iter().map(Scalar::undef).collect(),
            ConstantKind::Poison => shape.iter().map(|kind| zero(kind).poisoned_if(Term::truth(true))).collect(),
            ConstantKind::Global(global) => self.address_of(side, *global)?,
            ConstantKind::Aggregate(members) => {
                members.iter().map(|&member| of(member)).collect::<Result<Vec<_>, _>>()?.concat()
            }
            ConstantKind::Data(bytes) => {
                let elements = module.data_elements(module.types.parts(module[constant].ty)[0], bytes);
                elements.zip(shape).map(|(bits, kind)| Scalar::plain(Term::number(kind.width(), bits))).collect()
            }
            ConstantKind::Splat(element) => {
                let element = of(*element)?[0];
                shape.iter().map(|_| element.look(Role::Undef)).collect()
            }
            ConstantKind::Cast { op, value } => self.cast(*op, llvet_ir::Flags::NONE, &of(*value)?, shape[0])?,
            ConstantKind::Binary { op, flags, lhs, rhs } if !op.is_float() => {
                let lanes = of(*lhs)?.into_iter().zip(of(*rhs)?).map(|(a, b)| binary(*op, *flags, a, b));
                lanes
                    .map(|(lane, ub)| ub.is_never().then_some(lane))
                    .collect::<Option<_>>()
                    .ok_or("a constant that divides")?
            }
            ConstantKind::Gep(written)
                if let Some(gep @ Gep { in_range: None, .. }) = Gep::of_constant(module, constant) =>
            {
                let (base, indices) =
                    (of(written.base)?, written.indices.iter().map(|&index| of(index)).collect::<Result<Vec<_>, _>>()?);
                let step = |index| {
                    let indices: Value = indices.iter().map(|value| lane(value, index)).collect();
                    let (pointer, is_vague) = self.step(&gep, lane(&base, index), &indices)?;
                    is_vague.is_never().then_some(pointer).ok_or("`inbounds` on a pointer made from an integer".into())
                };
                (0..shape.len()).map(step).collect::<Result<_, Unmodelled>>()?
            }
            _ => return Err(Unmodelled(format!("the constant {}", module.display_constant(constant)))),
        })
    }

    fn address_of(&self, side: Side, global: Global) -> Result<Value, Unmodelled> {
        let module = self.modules()[side as usize];
        let found = self.numbered_globals().find(|(_, known)| known.ids[side as usize] == Some(global));
        match (&module[global].kind, found) {
            (GlobalKind::Alias { aliasee, .. }, _) if is_final(module, global) => self.constant(side, *aliasee),
            // In another address space, a global may lie at zero.
            (_, Some((object, _)))
                if module[global].linkage != Linkage::ExternWeak && module[global].address_space == 0 =>
            {
                Ok(vec![Scalar::pointer(object, self.word(0))])
            }
            _ => Err(Unmodelled(format!("the address of {}", module.display_global(global)))),
        }
    }
}
