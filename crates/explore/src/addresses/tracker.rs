//! Which values of a run are addresses.
//!
//! A pointer, and any plain copy of one, is known by its provenance wherever it goes. What is computed from an address
//! through an integer has none, and is *derived*. Such a value is known only by the instruction or the constant that
//! gives it, so a copy of it could not be told from plain data.

use llvet_ir::{CastOp, Constant, ConstantKind, Function, Global, GlobalKind, Inst, Module, Value as Operand};
use llvet_machine::{Inspector, Pointer, Site, ThreadId};
use llvet_semantics::Value;
use llvet_semantics::decoded::{Gep, GepOffset};
use rustc_hash::{FxHashMap, FxHashSet};

use super::objects::Address;

/// The address, if any, in each scalar of a value. There is at least one entry.
pub type Lanes = Vec<Option<Address>>;

/// The result of one instruction in one active call.
#[derive(PartialEq, Eq, Hash)]
struct Register {
    thread: ThreadId,
    depth: usize,
    function: Global,
    inst: Inst,
}

impl Register {
    fn new(function: Global, inst: Inst, state: &dyn Inspector) -> Self {
        Self { thread: state.thread(), depth: state.depth(), function, inst }
    }
}

/// An operand, with the addresses in it.
pub struct Watched {
    pub lanes: Lanes,
    pub is_derived: bool,
}

impl Watched {
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        self.lanes.iter().flatten().copied()
    }

    pub fn has_address(&self) -> bool {
        self.addresses().next().is_some()
    }
}

pub struct Tracker<'a> {
    module: &'a Module,
    /// The constants that contain an address as an integer.
    numeric: FxHashSet<Constant>,
    /// An entry may be left from a call that has ended, but is replaced before anything other than a phi names it.
    derived: FxHashMap<Register, Lanes>,
}

impl<'a> Tracker<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut numeric = FxHashSet::default();
        // This needs each constant's operands to come before it, which interning ensures.
        for (constant, data) in module.constants.iter() {
            let mut is_numeric =
                matches!(data.kind, ConstantKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, .. });
            data.kind.for_each_operand(|operand| is_numeric |= numeric.contains(&operand));
            numeric.extend(is_numeric.then_some(constant));
        }
        Self { module, numeric, derived: FxHashMap::default() }
    }

    /// Notes the addresses that the result of `site` was derived from, if any.
    pub fn assign(&mut self, site: Site, lanes: Option<Lanes>, state: &dyn Inspector) {
        let Some(register) = site.inst.map(|inst| Register::new(site.global, inst, state)) else { return };
        match lanes {
            Some(lanes) => self.derived.insert(register, lanes),
            None => self.derived.remove(&register),
        };
    }

    /// An operand of the running function, which is `global`.
    pub fn watch(&self, global: Global, operand: Operand, state: &mut dyn Inspector) -> Watched {
        if let Operand::Constant(constant) = operand {
            let lanes = vec![self.address_in_constant(constant, state)];
            return Watched { lanes, is_derived: self.numeric.contains(&constant) };
        }
        match operand.as_inst().and_then(|inst| self.derived.get(&Register::new(global, inst, state))) {
            Some(lanes) => Watched { lanes: lanes.clone(), is_derived: true },
            None => Watched { lanes: lanes_of(&state.local(operand).unwrap_or(Value::VOID), state), is_derived: false },
        }
    }

    /// Whether a variable starts with an address as an integer, which its bytes do not show.
    pub fn starts_with_number(&self, variable: Global) -> bool {
        self.module[variable].kind.constants().any(|contents| self.numeric.contains(&contents))
    }

    fn address_in_constant(&self, constant: Constant, state: &mut dyn Inspector) -> Option<Address> {
        let pointer = match self.module[constant].kind {
            ConstantKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, value } => value,
            _ => constant,
        };
        match self.evaluate(pointer, state) {
            // A weak reference to nothing is null in every layout.
            Some(pointer) => pointer.provenance.map(|_| Address::of(pointer, state)),
            None => {
                let is_address =
                    |part: &ConstantKind| part.global().is_some() || matches!(part, ConstantKind::BlockAddress { .. });
                self.module.any_part(constant, is_address).then_some(Address::UNKNOWN)
            }
        }
    }

    /// The value of a constant that is a fixed distance from a global.
    fn evaluate(&self, mut constant: Constant, state: &mut dyn Inspector) -> Option<Pointer> {
        let (module, mut distance) = (self.module, 0u64);
        loop {
            constant = match &module[constant].kind {
                ConstantKind::Gep(gep) => {
                    for step in Gep::of_constant(module, constant)?.steps {
                        let GepOffset::Fixed(offset) = step.offset(module)? else { return None };
                        distance = distance.wrapping_add_signed(offset);
                    }
                    gep.base
                }
                &ConstantKind::Global(global) => match module[global].kind {
                    GlobalKind::Alias { aliasee, .. } => aliasee,
                    _ => return Some(state.address_of(global)?.offset(distance)),
                },
                _ => return None,
            };
        }
    }
}

/// The addresses that the scalars of a value show by their provenance.
pub fn lanes_of(value: &Value, state: &dyn Inspector) -> Lanes {
    let mut lanes = Vec::new();
    value.for_each_scalar(&mut |scalar| {
        lanes.push(scalar.provenance().map(|_| Address::of(Pointer::of(scalar), state)))
    });
    if lanes.is_empty() { vec![None] } else { lanes }
}

/// Whether an operand of `function` is a pointer, or a vector of them.
pub fn is_pointer(module: &Module, function: &Function, operand: Operand) -> bool {
    module.types.address_space(module.types.scalar(module.type_of(function, operand))).is_some()
}
