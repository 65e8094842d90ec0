//! What the promises of attributes and metadata do to values.

use llvet_ir::{InstData, Type};
use llvet_semantics::Bits;
use llvet_semantics::decoded::{AccessContract, DeadBytes, ParamContract, ValueContract};

use super::floats::format_of;
use super::promises::Promises;
use super::value::{Value, kinds};
use super::{Encoder, Unmodelled};
use crate::term::Term;

/// Whether an argument that is poison or undef is UB at once.
pub fn requires_defined(contract: &ParamContract) -> bool {
    contract.value.requires_defined() || contract.byval.is_some()
}

impl Encoder<'_, '_> {
    /// Notes the promises in an instruction's metadata that the encoding leaves out.
    pub(super) fn note_unchecked_metadata(&mut self, contract: &AccessContract) {
        if let Some(promise) = Promises::of_metadata(contract).beyond(&Promises::default()) {
            self.unchecked_if(Term::truth(true), promise);
        }
    }

    /// The result of the instruction `data` as it is once its metadata is applied.
    pub(super) fn enforce_metadata(&mut self, data: &InstData, value: Value, role: &str) -> Result<Value, Unmodelled> {
        let value_contract = ValueContract::of_metadata(self.module, &data.attachments);
        self.enforce(&ParamContract { value: value_contract, ..ParamContract::default() }, data.ty, value, role)
    }

    /// `value` as it is once the promises about the value itself are applied. `role` names it.
    pub(super) fn enforce(
        &mut self,
        param: &ParamContract,
        ty: Type,
        value: Value,
        role: &str,
    ) -> Result<Value, Unmodelled> {
        if let Some(kind) = param.special_slot {
            return Err(Unmodelled(format!("this `{kind}` attribute")));
        }
        if let Some(DeadBytes::First(_)) = param.pointer.dead_on_return {
            return Err("this `dead_on_return` attribute".into());
        }
        let contract = &param.value;
        let mut lanes = Value::new();
        for (mut scalar, kind) in value.into_iter().zip(kinds(self.module, ty)?) {
            for ranges in contract.ranges.iter().filter(|ranges| ranges.applies_to(kind.width())) {
                let is_within = |(low, high): &(Bits, Bits)| {
                    (scalar.bits - Term::constant(low.clone())).ult(Term::constant(high - low))
                };
                scalar = scalar.poisoned_if(!Term::any(ranges.bounds.iter().map(is_within)));
            }
            if contract.nofpclass != 0 {
                scalar = scalar.poisoned_if(format_of(kind)?.is_in_classes(scalar.bits, contract.nofpclass.into()));
            }
            if kind.is_pointer() {
                let is_null = self.world.is_null(scalar).only_if(contract.nonnull);
                scalar = scalar.poisoned_if(is_null | !self.world.is_aligned(scalar, contract.align_bytes()));
            }
            if requires_defined(param) {
                scalar = self.require_defined(scalar, role);
            }
            let needed = contract.dereferenceable.max(param.byval.map_or(0, |byval| byval.size));
            for (size, may_be_null) in [(needed, false), (contract.dereferenceable_or_null, true)] {
                if size > 0 && kind.is_pointer() {
                    let length = self.length(super::value::Scalar::plain(Term::number(64, size)), role);
                    let is_excused = self.world.is_null(scalar).only_if(may_be_null);
                    let is_writable = self.world.is_writable(scalar.object()) | Term::truth(!contract.writable);
                    let holds = self.is_dereferenceable(scalar, length) & is_writable;
                    self.undefined_if(!holds & !is_excused, &format!("{role} is not dereferenceable for {size} bytes"));
                }
            }
            lanes.push(scalar);
        }
        Ok(lanes)
    }
}
