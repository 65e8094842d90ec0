//! Notices a run that looks at where objects lie.
//!
//! Objects may lie anywhere, and a search tries only a few layouts. So it cannot be exhaustive for a program that
//! orders the addresses of two objects, or computes with an address other than to find a distance within one object.

use std::collections::HashSet;
use std::ops::ControlFlow;

use llvet_ir::{BinaryOp, CastOp, ConstantKind, Function, InstKind, IntPredicate, Module, Value};
use llvet_machine::{Inspector, Monitor, Site};

/// Follows a run on the reference engine, and stops it once it has looked at an address.
pub struct AddressWatch<'a> {
    module: &'a Module,
    /// The constants that contain an address as an integer.
    numbered: HashSet<Value>,
    pub has_looked: bool,
}

impl<'a> AddressWatch<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut numbered = HashSet::new();
        // A constant's operands come before it.
        for (constant, data) in module.constants.iter() {
            let mut is_numbered =
                matches!(data.kind, ConstantKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, .. });
            data.kind.for_each_operand(|operand| is_numbered |= numbered.contains(&Value::Constant(operand)));
            numbered.extend(is_numbered.then_some(Value::Constant(constant)));
        }
        Self { module, numbered, has_looked: false }
    }

    fn looks(&self, function: &Function, kind: &InstKind, state: &mut dyn Inspector) -> bool {
        let is_pointer = |value| self.module.types.address_space(self.module.type_of(function, value)).is_some();
        let is_address = |value| self.numbered.contains(&value) || self.pointer_of(function, value).is_some();
        let (lhs, rhs) = match *kind {
            InstKind::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, lhs, .. } if is_pointer(lhs) => {
                return false;
            }
            InstKind::ICmp { lhs, rhs, .. } if is_pointer(lhs) => (lhs, rhs),
            InstKind::Cast { op: CastOp::IntToPtr, .. } => return false,
            InstKind::Binary { op: BinaryOp::Sub, lhs, rhs } | InstKind::ICmp { lhs, rhs, .. } => {
                match self.pointer_of(function, lhs).zip(self.pointer_of(function, rhs)) {
                    Some(pointers) => pointers,
                    None => return is_address(lhs) || is_address(rhs),
                }
            }
            _ => return kind.operands().into_iter().any(is_address),
        };
        self.object(lhs, state) != self.object(rhs, state)
    }

    /// The pointer that `value` is the address of.
    fn pointer_of(&self, function: &Function, value: Value) -> Option<Value> {
        match value {
            Value::Inst(inst) => match function[inst].kind {
                InstKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, value } => Some(value),
                _ => None,
            },
            _ => match self.module[value.as_constant()?].kind {
                ConstantKind::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, value } => Some(Value::Constant(value)),
                _ => None,
            },
        }
    }

    /// The start of the object that a pointer is based on.
    fn object(&self, pointer: Value, state: &mut dyn Inspector) -> Option<u64> {
        let provenance = match pointer {
            Value::Constant(mut constant) => {
                while let ConstantKind::Gep(step) = &self.module[constant].kind {
                    constant = step.base;
                }
                state.address_of(self.module.as_global(Value::Constant(constant))?)?.provenance
            }
            _ => match state.local(pointer)? {
                llvet_semantics::Value::Scalar(scalar) => scalar.provenance(),
                llvet_semantics::Value::List(_) => None,
            },
        };
        state.object(provenance?).map(|(_, start)| start)
    }
}

impl Monitor for AddressWatch<'_> {
    fn follows_steps(&self) -> bool {
        true
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        if let (Some(function), Some(inst)) = (self.module.function(site.global), site.inst) {
            self.has_looked |= self.looks(function, &function[inst].kind, state);
        }
        if self.has_looked { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn assigned(&mut self, site: Site, _: &llvet_semantics::Value, state: &mut dyn Inspector) {
        if let (Some(function), Some(inst)) = (self.module.function(site.global), site.inst) {
            self.has_looked |= function[inst].kind.is_phi() && self.looks(function, &function[inst].kind, state);
        }
    }
}
