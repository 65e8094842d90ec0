//! Decodes `call`, `invoke` and `callbr`, with their operand bundles.

use super::body::Operation;
use super::error::{Step, damaged, unknown};
use super::globals::convention;
use super::record::Fields;
use super::types::WrittenType;
use super::{Reader, lookup};
use crate::{Bundle, Call, Convention, InstKind, TailKind, upgrade};

/// The bits of the operand of `call` and `callbr` that holds the convention, which has bits 1 to 10.
const TAIL: u64 = 1;
const CONVENTION: u64 = 0x3ff << 1;
const MUST_TAIL: u64 = 1 << 14;
const EXPLICIT_TYPE: u64 = 1 << 15;
const NO_TAIL: u64 = 1 << 16;
const HAS_FLAGS: u64 = 1 << 17;

/// `invoke` has the convention in its lowest bits.
const INVOKE_EXPLICIT_TYPE: u64 = 1 << 13;

/// Stands before an operand of a bundle that is metadata.
const METADATA_MARK: u64 = 0x8000_0000;

impl Reader<'_> {
    pub(super) fn call(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (attributes, marks) = (fields.next()?, fields.next()?);
        let flags = if marks & HAS_FLAGS != 0 { fields.next()? } else { 0 };
        let (mut call, result) = self.callee_and_arguments(fields, attributes, marked_convention(marks)?)?;
        let tails = [(NO_TAIL, TailKind::NoTail), (MUST_TAIL, TailKind::MustTail), (TAIL, TailKind::Tail)];
        call.tail = tails.into_iter().find(|(bit, _)| marks & bit != 0).map(|(_, tail)| tail);
        Operation::of_type(InstKind::Call { call }, result).with_flags(flags)
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (attributes, marks) = (fields.next()?, fields.next()?);
        let (normal, unwind) = (self.label(fields)?, self.label(fields)?);
        let (call, result) =
            self.callee_and_arguments(fields, attributes, convention(marks ^ INVOKE_EXPLICIT_TYPE)?)?;
        Ok(Operation::of_type(InstKind::Invoke { call, normal, unwind }, result))
    }

    pub(super) fn call_branch(&mut self, fields: &mut Fields<'_>) -> Step<Operation> {
        let (attributes, marks) = (fields.next()?, fields.next()?);
        let (default, indirect) = (self.label(fields)?, self.labels(fields.counted()?)?);
        let (mut call, result) = self.callee_and_arguments(fields, attributes, marked_convention(marks)?)?;
        upgrade::label_arguments(&mut self.module, &mut call, &indirect);
        Ok(Operation::of_type(InstKind::CallBr { call, default, indirect: indirect.into() }, result))
    }

    /// Reads from the function type to the end of the record, and gives the result type too.
    fn callee_and_arguments(
        &mut self,
        fields: &mut Fields<'_>,
        attributes: u64,
        convention: Convention,
    ) -> Step<(Box<Call>, WrittenType)> {
        let (ty, callee) = (self.ty(fields)?, self.operand(fields)?.value);
        let (Some(signature), Some(result)) = (self.module.types.as_function(ty.ty), self.types.part(ty.id, 0)) else {
            return damaged("a call's type is not a function type");
        };
        let (is_variadic, mut args) = (signature.variadic, Vec::with_capacity(fields.0.len()));
        while let Some(param) = self.types.part(ty.id, args.len() + 1) {
            args.push(self.operand_of(fields, param.ty)?);
        }
        let mut pointees = self.parameter_pointees(ty);
        while !fields.is_empty() {
            if !is_variadic {
                return damaged("a call has more arguments than its type");
            }
            let arg = self.operand(fields)?;
            pointees.extend(self.pointee(arg.written).map(|pointee| (args.len(), pointee.ty)));
            args.push(arg.value);
        }
        let attributes = self.attributes(attributes, args.len(), &pointees)?;
        let bundles = std::mem::take(&mut self.body.bundles);
        let mut call = Box::new(Call { ty: ty.ty, callee, args, attributes, convention, tail: None, bundles });
        if !pointees.is_empty() {
            upgrade::add_element_types(&mut self.module, &mut call, &pointees);
        }
        Ok((call, result))
    }

    pub(super) fn bundle(&mut self, mut fields: Fields<'_>) -> Step {
        let tag = self.mention(*lookup(&self.bundle_tags, fields.next()?, "tag of a bundle")?)?;
        let mut args = Vec::new();
        while !fields.is_empty() {
            args.push(match fields.0 {
                [METADATA_MARK, ..] => self.metadata_argument(self.absolute(fields.take(2)?[1]))?,
                _ => self.operand(&mut fields)?.value,
            });
        }
        self.body.bundles.push(Bundle { tag, args });
        Ok(())
    }
}

fn marked_convention(marks: u64) -> Step<Convention> {
    if marks & !(TAIL | CONVENTION | MUST_TAIL | NO_TAIL | HAS_FLAGS) != EXPLICIT_TYPE {
        return unknown("form of a call");
    }
    convention((marks & CONVENTION) >> 1)
}
