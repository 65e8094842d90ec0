//! Gives each value its registers.
//!
//! The parameters come first, in order, so that a caller knows where to put them. A value of several registers has
//! them to itself, so an operation may write some lanes of its result and still give up.

use llvet_ir::{Function, Inst, InstKind, Module, SecondaryMap, Type};
use llvet_machine::engine::{Operand, Outline};
use rustc_hash::FxHashMap;

use super::coalesce::coalesce;
use super::plan::{Plan, is_word};

/// Values of more registers than this are left to the general path, and placed after all others.
pub(crate) const MOST_LANES: u32 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    Nowhere,
    /// The index of its first word. For a pointer to a variable, that of the variable.
    Register(u32),
    Folded,
}

#[derive(Debug, Default)]
pub(crate) struct Homes {
    params: Vec<u32>,
    insts: SecondaryMap<Inst, Home>,
    /// The position of the store that each forwarded value stands for.
    pub stored_at: FxHashMap<Operand, u32>,
    /// The words taken so far.
    pub size: u32,
}

/// The registers of a type.
pub(crate) type Count<'a> = &'a mut dyn FnMut(Type) -> u32;

/// The register, counted from the aggregate's first, at which a member starts.
pub(crate) fn member_offset(module: &Module, mut ty: Type, indices: &[u32], count: Count<'_>) -> u32 {
    let mut offset = 0u32;
    for &index in indices {
        let parts = module.types.parts(ty);
        let before = match module.types.as_struct(ty) {
            Some(_) => parts[..index as usize].iter().fold(0u32, |sum, &part| sum.saturating_add(count(part))),
            None => count(parts[0]).saturating_mul(index),
        };
        (offset, ty) = (offset.saturating_add(before), parts[index as usize % parts.len()]);
    }
    offset
}

/// A lane index that is constant and in range.
pub(crate) fn constant_lane(module: &Module, vector: Type, index: Operand) -> Option<u32> {
    let (lanes, _) = module.types.lanes(vector)?;
    module.as_u64(index.as_constant()?).filter(|&index| index < lanes.into()).map(|index| index as u32)
}

impl Homes {
    #[inline]
    pub fn of(&self, operand: Operand) -> Home {
        match operand {
            Operand::Param(index) => Home::Register(self.params[index as usize]),
            Operand::Inst(inst) => self.insts[inst],
            Operand::Constant(_) | Operand::Metadata(_) => Home::Nowhere,
        }
    }

    /// Whether the load that gives a value, or the store that takes it, has no operation. If it is poison or undef, only
    /// the general path adds that hop to its path.
    pub fn hides_a_hop(&self, operand: Operand) -> bool {
        self.of(operand) == Home::Folded || self.stored_at.contains_key(&operand)
    }

    /// Takes registers for good.
    pub fn take(&mut self, count: u32) -> u32 {
        let first = self.size;
        self.size = self.size.saturating_add(count.saturating_mul(2));
        first
    }

    pub fn new(
        module: &Module,
        function: &Function,
        outline: &Outline,
        plan: &Plan,
        depths: &[u32],
        count: Count<'_>,
    ) -> Self {
        let mut homes = Self::default();
        homes.params = function.params.iter().map(|param| homes.take(count(param.ty))).collect();
        homes.place_variables(function, outline, plan);

        // Part of a vector or an aggregate is read where it lies.
        let mut part_of = |inst: Inst| {
            let (whole, offset) = match &function[inst].kind {
                InstKind::ExtractValue { aggregate, indices } => {
                    (*aggregate, member_offset(module, module.type_of(function, *aggregate), indices, count))
                }
                &InstKind::ExtractElement { vector, index } => {
                    (vector, constant_lane(module, module.type_of(function, vector), index)? * count(function[inst].ty))
                }
                _ => return None,
            };
            let is_earlier = whole.as_inst().is_none_or(|whole| outline.position[whole] < outline.position[inst]);
            let is_small = (1..=MOST_LANES).contains(&count(module.type_of(function, whole)));
            (whole.as_constant().is_none() && is_earlier && is_small && !outline.may_be_reentered)
                .then_some((inst, (whole, offset)))
        };
        let parts: FxHashMap<_, _> = outline.order.iter().filter_map(|&inst| part_of(inst)).collect();
        let may_share = |value: Operand| {
            let is_special =
                |inst| plan.folded.contains(inst) || parts.contains_key(&inst) || outline.variables.at(value).is_some();
            plan.number(value).is_some()
                && is_word(module, module.type_of(function, value))
                && !value.as_inst().is_some_and(is_special)
                && !plan.forwarded.contains_key(&value)
        };
        let leaders = coalesce(function, outline, plan, depths, may_share);

        let mut shared = FxHashMap::default();
        // Registers that values confined to one block take turns in, and the position at which each comes free.
        let (mut free, mut busy) = (Vec::new(), std::collections::BinaryHeap::<std::cmp::Reverse<(u32, u32)>>::new());
        for (position, &inst) in (0..).zip(&outline.order) {
            while let Some(&std::cmp::Reverse((_, register))) = busy.peek().filter(|until| until.0.0 <= position) {
                busy.pop();
                free.push(register);
            }
            let (data, uses) = (&function[inst], plan.uses(inst.into()));
            let is_nearby = |site: &super::plan::Use| {
                !site.on_edge
                    && site.position > position
                    && outline.block_of[site.position as usize] == outline.block_of[position as usize]
            };
            homes.insts[inst] = if plan.folded.contains(inst) {
                Home::Folded
            } else if homes.insts[inst] != Home::Nowhere || data.ty == Type::VOID || count(data.ty) > MOST_LANES {
                continue;
            } else if let Some(&(whole, offset)) = parts.get(&inst) {
                let Home::Register(first) = homes.of(whole) else {
                    unreachable!("the whole comes first, and is small")
                };
                Home::Register(first.saturating_add(2 * offset))
            } else if let Some(&leader) = leaders.get(&inst.into()) {
                match leader {
                    Operand::Param(_) => homes.of(leader),
                    _ => Home::Register(*shared.entry(leader).or_insert_with(|| homes.take(1))),
                }
            } else if may_share(inst.into())
                && !data.kind.is_phi()
                && !outline.may_be_reentered
                && uses.iter().all(is_nearby)
            {
                let register = free.pop().unwrap_or_else(|| homes.take(1));
                busy.push(std::cmp::Reverse((
                    uses.iter().map(|site| site.position).max().unwrap_or(position + 1),
                    register,
                )));
                Home::Register(register)
            } else {
                Home::Register(homes.take(count(data.ty)))
            };
        }
        homes
    }

    /// Places the variables, those that start undef together, and the values that are made in them.
    fn place_variables(&mut self, function: &Function, outline: &Outline, plan: &Plan) {
        let variables = &outline.variables;
        let target_of = |store: Inst| match function[store].kind {
            InstKind::Store { pointer, .. } if let Some(variable) = variables.at(pointer) => variable,
            _ => unreachable!("only stores to variables are forwarded"),
        };
        for (&value, &store) in plan.forwarded.iter().filter(|(value, _)| matches!(value, Operand::Param(_))) {
            self.insts[target_of(store)] = self.of(value);
        }
        for &variable in plan.uninitialized.iter().chain(variables.allocas().iter().flat_map(|&it| variables.of(it))) {
            if self.insts[variable] == Home::Nowhere {
                self.insts[variable] = Home::Register(self.take(1));
            }
        }
        for &pointer in &outline.order {
            // Nothing reads the register of an address that is never accessed.
            self.insts[pointer] = match variables.at(pointer.into()).map(|variable| self.insts[variable]) {
                Some(Home::Nowhere) => Home::Register(0),
                Some(home) => home,
                None => continue,
            };
        }
        for (&value, &store) in &plan.forwarded {
            self.stored_at.insert(value, outline.position[store]);
            if let Operand::Inst(inst) = value {
                self.insts[inst] = self.insts[target_of(store)];
            }
        }
    }

    /// Places what no operation names, once translation has taken all that it needs.
    pub fn place_large_values(&mut self, function: &Function, outline: &Outline, count: Count<'_>) {
        for &inst in &outline.order {
            if self.insts[inst] == Home::Nowhere && function[inst].ty != Type::VOID {
                self.insts[inst] = Home::Register(self.take(count(function[inst].ty)));
            }
        }
    }
}
