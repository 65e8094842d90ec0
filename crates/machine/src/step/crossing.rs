//! Makes the calls between front ends that match only by the C ABI.
//!
//! Values cross as their bytes would through memory, so undef masks and provenance arrive exactly. The call's promises
//! about its values are checked as it spells them, and the callee's as that does. The call's promises about memory are not
//! tracked, since they name arguments that the callee does not have.

use std::rc::Rc;

use llvet_ir::Type;
use llvet_memory::{ObjectKind, Pointer, Promise, Routine};
use llvet_semantics::{Byte, Context, Note, Rule, Stop, Value, decode, encode};

use super::calls::Arguments;
use super::contracts::{Stated, Subject};
use crate::program::{CallSite, Crossing, Gap, Operand, Transfer};
use crate::state::{Engine, Flow, Machine};

impl<'m, E: Engine> Machine<'m, E> {
    /// How the running call reaches a defined function, if that is another front end's and may be spelled differently.
    #[inline]
    pub(super) fn crossing(&mut self, site: CallSite<'m>, routine: Routine) -> Option<Rc<Crossing>> {
        let callee = self.program.function(routine);
        if !self.program.may_cross(site, callee) {
            return None;
        }
        let call = (self.point(), routine);
        let program = &self.program;
        Some(self.image.crossings.entry(call).or_insert_with(|| Rc::new(program.crossing(site, callee))).clone())
    }

    /// Enters a defined function with the arguments that `transfer` makes of the call's.
    pub(super) fn enter_across(
        &mut self,
        site: CallSite<'m>,
        routine: Routine,
        transfer: &Transfer,
        mut args: Arguments,
    ) -> Result<Flow, Stop> {
        let (module, callee) = (self.module, self.program.function(routine));
        let promise = Promise { call: self.point(), callee: routine, argument: None };
        let mut given = Vec::new();
        for (index, arg) in args.iter_mut().enumerate() {
            given.push(self.bytes_of_argument(site, routine, index, arg)?);
        }
        let taken = transfer.apply(&given, |gap| self.byte_for(gap));

        // A `byval` parameter has no value until there is a frame to hold its copy.
        let (mut params, mut copies) = (Arguments::new(), Vec::new());
        for (index, (param, bytes)) in callee.params.iter().zip(&taken).enumerate() {
            let copy_align = self.program.param_contract(callee.attributes.param(index)).byval_align();
            copies.extend(copy_align.map(|align| (index, align)));
            params.push(if copy_align.is_some() { Value::VOID } else { decode(self, module, param.ty, bytes)? });
        }
        self.hold_arguments(None, routine, &mut params)?;
        let flow = self.enter(None, routine, params)?;
        for (index, align) in copies {
            let copy = self.copy_for_callee(&taken[index], align.bytes(), promise)?;
            E::set(self, Operand::Param(index as u32), copy);
        }

        // The variadic arguments are laid out as the call spells them.
        if callee.variadic {
            for (index, bytes) in given.iter().enumerate() {
                if let Some(align) = self.program.param_contract(site.call.attributes.param(index)).byval_align() {
                    args[index] = self.copy_for_callee(bytes, align.bytes(), promise)?;
                }
            }
            let fixed = transfer.values_used();
            let lay_out = |machine: &mut Self| machine.lay_out_variadic(Some(site), promise, &args, fixed);
            let variadic = self.on_behalf_of(promise.call, lay_out)?;
            self.thread.variadics.set(&self.thread.frames, variadic);
        }
        Ok(flow)
    }

    /// What the running call gets of the value that `routine` has returned, if that must cross.
    pub(super) fn result_across(
        &mut self,
        site: CallSite<'m>,
        routine: Routine,
        value: &Value,
    ) -> Result<Option<Value>, Stop> {
        let crossing = self.crossing(site, routine);
        let Some(Crossing::Agrees { result: Some(transfer), .. }) = crossing.as_deref() else { return Ok(None) };
        let (module, given) = (self.module, self.bytes_of(self.program.function(routine).result, value));
        let taken = transfer.apply(&[given], |gap| self.byte_for(gap));
        decode(self, module, site.result(), &taken[0]).map(Some)
    }

    /// Holds an argument to the call's own attributes. Gives its bytes, or for `byval` those that it points to.
    fn bytes_of_argument(
        &mut self,
        site: CallSite<'m>,
        routine: Routine,
        index: usize,
        arg: &mut Value,
    ) -> Result<Vec<Byte>, Stop> {
        let (ty, contract) =
            (site.arg_type(self.module, index), self.program.param_contract(site.call.attributes.param(index)));
        self.hold(arg, ty, &[Stated { contract: &contract.value, header: None }], Subject::Argument(routine, index))?;
        let Some(byval) = contract.byval else { return Ok(self.bytes_of(ty, arg)) };
        self.require_defined(Rule::UndefinedAddress, "the `byval` argument", arg.scalar())?;
        Ok(self.read_bytes(Pointer::of(arg.scalar()), byval.size)?.into_vec())
    }

    fn bytes_of(&self, ty: Type, value: &Value) -> Vec<Byte> {
        let size = self.module.layout_of(ty).map_or(0, |layout| layout.store_size);
        let mut bytes = vec![Byte::UNWRITTEN; size as usize];
        encode(self.module, ty, self.options.vscale, value, &mut bytes);
        bytes
    }

    fn copy_for_callee(&mut self, bytes: &[Byte], align: u64, promise: Promise) -> Result<Value, Stop> {
        let copy = self.allocate_arguments(ObjectKind::ByValue, bytes, align, promise)?;
        Ok(copy.to_scalar(self.pointer_width()).into())
    }

    /// `None` if the rule that would make it poison is off.
    fn byte_for(&mut self, gap: Gap) -> Option<Byte> {
        match gap {
            Gap::Padding => {
                let why = format_args!("one side of this call fills only a part of a register that the other takes");
                let origin = self.origins.undef(self.point(), why);
                Some(Byte { note: Note::Origin(origin), ..Byte::UNWRITTEN })
            }
            Gap::NoBool(byte) => {
                let why = format_args!("one side of this call gives {byte} where the other takes a `bool`");
                self.poison(Rule::CallSignature, why).map(Byte::poison)
            }
        }
    }
}
