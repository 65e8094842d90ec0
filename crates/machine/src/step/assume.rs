//! `llvm.assume` and its operand bundles (LangRef, "Assume Operand Bundles").

use llvet_ir::Bundle;
use llvet_memory::{Mode, Pointer};
use llvet_report::{Bytes, Fault, Remark};
use llvet_semantics::decoded::Assumption;
use llvet_semantics::{Context, Rule, Scalar, Stop};

use crate::program::{CallSite, Operand};
use crate::state::{Engine, Machine};

/// Why an assumption is false, with the places that explain it.
type Refutation = Option<(String, Vec<Remark>)>;

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn assume(&mut self, site: CallSite<'m>, condition: &Scalar) -> Result<(), Stop> {
        self.require_defined(Rule::Assume, "the assumed condition", condition)?;
        if condition.origin().is_none() && condition.bits.low_u64() == 0 {
            self.undefined(Rule::Assume, format_args!("the assumed condition is false"))?;
        }
        site.call.bundles.iter().try_for_each(|bundle| self.assume_bundle(bundle))
    }

    fn assume_bundle(&mut self, bundle: &Bundle) -> Result<(), Stop> {
        let assumption = Assumption::of(self.module, bundle);
        if matches!(assumption, Assumption::Nothing | Assumption::Other) {
            return Ok(());
        }
        let tag = self.module.symbols.text(bundle.tag);
        for &arg in &bundle.args {
            let mut undefined = Vec::new();
            self.operand(arg)?.for_each_scalar(&mut |scalar| undefined.extend(scalar.origin().map(|_| scalar.clone())));
            if let Some(scalar) = undefined.first() {
                return self.require_defined(Rule::Assume, &format!("an operand of the \"{tag}\" bundle"), scalar);
            }
        }
        let Some((why, remarks)) = self.refute(assumption)? else { return Ok(()) };
        self.breach(Fault::Stated(Some(Rule::Assume), format!("the assumed \"{tag}\" bundle is false: {why}")), remarks)
    }

    fn refute(&mut self, assumption: Assumption) -> Result<Refutation, Stop> {
        Ok(match assumption {
            Assumption::Nothing | Assumption::Other | Assumption::NoUndef => None,
            Assumption::NonNull { pointer } => {
                self.assumed(pointer)?.is_null().then(|| ("the pointer is null".to_owned(), Vec::new()))
            }
            Assumption::Align { pointer, align, offset } => {
                let offset = offset.map_or(Ok(Pointer::NULL), |offset| self.assumed(offset))?.address;
                let (address, align) =
                    (self.assumed(pointer)?.address.wrapping_sub(offset), self.assumed(align)?.address);
                let holds = address == 0 || (align.is_power_of_two() && address % align == 0);
                let why = || format!("the address has alignment {}, not {align}", 1u64 << address.trailing_zeros());
                (!holds).then(|| (why(), Vec::new()))
            }
            Assumption::DereferenceableOrNull { pointer, .. } if self.assumed(pointer)?.is_null() => None,
            Assumption::Dereferenceable { pointer, bytes } | Assumption::DereferenceableOrNull { pointer, bytes } => {
                let (pointer, length) = (self.assumed(pointer)?, self.assumed(bytes)?.address);
                let failure = self.not_dereferenceable(pointer, length, Mode::Read)?;
                failure.map(|(why, remarks)| (format!("it promises {}, but the pointer {why}", Bytes(length)), remarks))
            }
            Assumption::SeparateStorage([first, second]) => {
                let (first, second) = (self.assumed(first)?, self.assumed(second)?);
                let shared = self.memory.object_of(first).filter(|&slot| Some(slot) == self.memory.object_of(second));
                let why = |slot| format!("both pointers are based on {}", self.describe_object(slot));
                shared.map(|slot| (why(slot), self.object_remarks(shared)))
            }
        })
    }

    /// An operand of a bundle, which is a pointer or else a number in the place of an address.
    fn assumed(&mut self, operand: Operand) -> Result<Pointer, Stop> {
        let mut first = None;
        self.operand(operand)?.for_each_scalar(&mut |scalar| first = first.or(Some(Pointer::of(scalar))));
        Ok(first.unwrap_or(Pointer::NULL))
    }
}
