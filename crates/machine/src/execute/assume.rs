//! `llvm.assume` and its operand bundles (LangRef, "Assume Operand Bundles").

use llvet_semantics::{Context, Rule, Scalar, Stop, Value};

use super::CallSite;
use crate::Pointer;
use crate::machine::{Engine, Machine};
use crate::report::bytes;

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn assume(&mut self, site: CallSite<'m>, condition: &Scalar) -> Result<(), Stop> {
        self.require_defined(Rule::Assume, "the assumed condition", condition)?;
        if condition.origin().is_none() && condition.bits.low_u64() == 0 {
            self.undefined(Rule::Assume, format_args!("the assumed condition is false"))?;
        }
        for bundle in &site.call.bundles {
            let tag = self.module.symbols.text(bundle.tag);
            if !matches!(
                &*tag,
                "align" | "nonnull" | "noundef" | "dereferenceable" | "dereferenceable_or_null" | "separate_storage"
            ) {
                continue;
            }
            let mut scalars = Vec::new();
            for &arg in &bundle.args {
                let value: Value = self.operand(arg)?;
                value.for_each_scalar(&mut |scalar| scalars.push(scalar.clone()));
            }
            for scalar in &scalars {
                self.require_defined(Rule::Assume, &format!("an operand of the \"{tag}\" bundle"), scalar)?;
            }
            self.assume_bundle(&tag, &scalars)?;
        }
        Ok(())
    }

    fn assume_bundle(&mut self, tag: &str, operands: &[Scalar]) -> Result<(), Stop> {
        let Some(pointer) = operands.first().map(Pointer::of) else { return Ok(()) };
        let number = |index: usize| operands.get(index).map_or(0, |operand| operand.bits.low_u64());
        let (problem, remarks) = match tag {
            "nonnull" if pointer.is_null() => ("the pointer is null".to_owned(), Vec::new()),
            "align" if operands.len() > 1 => {
                let (address, align) = (pointer.address.wrapping_sub(number(2)), number(1));
                if address == 0 || (align.is_power_of_two() && address % align == 0) {
                    return Ok(());
                }
                (format!("the address has alignment {}, not {align}", 1u64 << address.trailing_zeros()), Vec::new())
            }
            "dereferenceable" | "dereferenceable_or_null"
                if number(1) != 0 && (tag == "dereferenceable" || !pointer.is_null()) =>
            {
                let Some((_, problem, remarks)) = self.not_dereferenceable(pointer, number(1), false)? else {
                    return Ok(());
                };
                (format!("it promises {}, but the pointer {problem}", bytes(number(1))), remarks)
            }
            "separate_storage" => {
                let other = operands.get(1).and_then(|other| self.object_of(Pointer::of(other)));
                let Some(slot) = self.object_of(pointer).filter(|&slot| Some(slot) == other) else { return Ok(()) };
                (format!("both pointers are based on {}", self.describe_object(slot)), self.object_remarks(slot))
            }
            _ => return Ok(()),
        };
        self.breach(Rule::Assume, format!("the assumed \"{tag}\" bundle is false: {problem}"), remarks)
    }
}
