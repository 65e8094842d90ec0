//! Calls: finding the callee, applying what is promised of the call, and following it into a definition.

use llvet_ir::{AttributeList, Call, Function, Global, InstData};
use llvet_semantics::decoded::{AccessContract, Contract, Effect, FunctionContract, Intrinsic, ParamContract};

use super::constants::is_final;
use super::memory::{Change, Contents};
use super::objects::{GlobalObject, Storage, local_id, locals_in};
use super::outside::{OutsideCallee, Request};
use super::value::{Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::Side;
use crate::term::Term;

/// The deepest nest of calls that is followed.
const MOST_FRAMES: usize = 64;

impl<'m> Encoder<'_, 'm> {
    pub(super) fn call(&mut self, data: &InstData, call: &Call) -> Result<Value, Unmodelled> {
        let module = self.module;
        let (callee, pointer) = self.find_callee(call)?;
        let mut declared = Contract::of(module, &AttributeList::default(), call.args.len());
        let known = callee.and_then(|global| Some((global, module.function(global)?)));
        if let Some((global, function)) = known {
            if function.ty != call.ty {
                return Err("a call at another type than its callee's".into());
            }
            declared = Contract::of(module, &function.attributes, call.args.len());
            // What either module declares is taken as a fact about the callee.
            let other = self.world.modules[1 - self.side as usize];
            let twin = other.find_global(&module.global_name(global)).and_then(|twin| other.function(twin));
            if let Some(twin) =
                twin.filter(|twin| twin.is_declaration() && function.is_declaration() && !module.is_intrinsic(global))
            {
                declared.add(&Contract::of(other, &twin.attributes, call.args.len()));
            }
        }
        let call_contract = declared.at_call(module, data, call);
        let name = callee.map(|global| module.global_name(global));
        let is_intrinsic = callee.is_some_and(|global| module.is_intrinsic(global));
        let is_assumption = || Intrinsic::called_by(module, call) == Some(Intrinsic::Effect(Effect::Assume));
        if call_contract.function.returns_twice || !call.bundles.is_empty() && !is_assumption() {
            return Err(if call.bundles.is_empty() { "`returns_twice`" } else { "operand bundles" }.into());
        }
        self.undefined_if(
            Term::truth(known.is_some_and(|(_, f)| f.convention != call.convention)),
            "the calling conventions differ",
        );
        let metadata = AccessContract::of(module, &data.attachments);
        self.note_unchecked_metadata(&metadata);
        if let Some((callees, pointer)) = metadata.callees.zip(pointer) {
            let mut is_listed = Term::truth(false);
            for constant in callees {
                let listed = self.world.constant(self.side, constant)?[0];
                is_listed |= self.world.address(listed).equals(self.world.address(pointer));
            }
            self.undefined_if(!is_listed, "the callee is not among the `!callees`");
        }
        let mut args = Vec::new();
        for (&arg, contract) in call.args.iter().zip(&call_contract.params) {
            let (ty, value) = (self.type_of(arg), self.operand(arg)?);
            args.push(self.enforce(contract, ty, value, "an argument")?);
        }
        let (site, promised, no_return) = (self.site, call_contract.result.clone(), call_contract.function.noreturn);
        let is_defined = known.is_some_and(|(global, _)| is_final(module, global));
        let result = match (known, name) {
            (_, Some(name)) if is_intrinsic => self.intrinsic(&name, data, call, args, call_contract)?,
            (Some((global, function)), _) if is_defined && self.depth.follows_calls => {
                let result = self.enter(global, function, args, call_contract)?;
                self.site = site;
                self.with_fast_math(data, result)?
            }
            (_, Some(name))
                if !is_defined && let Some(result) = self.library(&name, data, call, &args, &call_contract)? =>
            {
                result
            }
            (_, name) => {
                let callee = OutsideCallee { name: name.map(String::from), pointer };
                let result = self.call_outside(Request {
                    callee,
                    results: kinds(module, data.ty)?,
                    args,
                    call_contract,
                    declared,
                })?;
                self.with_fast_math(data, result)?
            }
        };
        self.undefined_if(Term::truth(no_return), "a `noreturn` call returns");
        self.enforce(&promised, data.ty, result, "the result of the call")
    }

    /// The function that is called, if it is known, and the pointer to it.
    fn find_callee(&mut self, call: &Call) -> Result<(Option<Global>, Option<Scalar>), Unmodelled> {
        let module = self.module;
        if let Some(global) = module.direct_callee(call).filter(|&global| module.is_intrinsic(global)) {
            return Ok((Some(global), None));
        }
        let pointer = self.operand(call.callee)?[0];
        let pointer = self.require_defined(pointer, "the callee");
        let side = self.side as usize;
        let named =
            self.world.global_of(pointer.object()).filter(|global| global.is_function && pointer.bits.is_never());
        if let Some(global) = named.and_then(|global| global.ids[side]) {
            return Ok((Some(global), Some(pointer)));
        }
        self.undefined_if(self.world.is_null(pointer).only_if(!self.world.null_is_valid), "the callee is null");
        // An unknown callee stands for a known one only if nothing more is known of that.
        let is_more_known = |global: &GlobalObject| {
            let versions = self
                .world
                .modules
                .into_iter()
                .zip(global.ids)
                .filter_map(|(module, id)| Some((module, module.function(id?)?)));
            versions.into_iter().any(|(other, function)| {
                let (declared, plain) =
                    (Contract::of(other, &function.attributes, call.args.len()), ParamContract::default());
                !function.is_declaration()
                    || other.display_type(function.ty).to_string() != module.display_type(call.ty).to_string()
                    || declared.function.noreturn
                    || declared.params.iter().chain([&declared.result]).any(|contract| *contract != plain)
            })
        };
        let suspects = self.world.numbered_globals().filter(|(_, global)| global.is_function && is_more_known(global));
        let address = self.world.address(pointer);
        let is_known = Term::any(suspects.map(|(object, _)| address.equals(self.world.base(object))));
        self.doubt_if(is_known, "an indirect call of a function that the module describes");
        Ok((None, Some(pointer)))
    }

    /// Follows a call into a definition. The promises about the arguments' values have been applied.
    pub(super) fn enter(
        &mut self,
        global: Global,
        function: &'m Function,
        mut args: Vec<Value>,
        call_contract: Contract,
    ) -> Result<Value, Unmodelled> {
        let nothing = kinds(self.module, function.result)?
            .into_iter()
            .map(|kind| Scalar::of_kind(kind, Term::zero(kind.width())));
        let nothing: Value = nothing.collect();
        let own = FunctionContract::of(self.module, function.attributes.function);
        let depth = self.frames.iter().filter(|frame| frame.global == global).count();
        self.undefined_if(Term::truth(depth > 0 && own.norecurse), "a `norecurse` function recurses");
        if depth > self.depth.unroll as usize || self.frames.len() >= MOST_FRAMES {
            self.cut_at_bound("the recursion");
            return Ok(nothing);
        }
        if own.null_pointer_is_valid != self.world.null_is_valid {
            return Err("`null_pointer_is_valid` on only some of the functions".into());
        }
        let mut ending = Vec::new();
        for (arg, contract) in args.iter_mut().zip(&call_contract.params) {
            let Some((byval, align)) = contract.byval.zip(contract.byval_align()) else { continue };
            let (length, align) = (self.world.word(byval.size), align.bytes());
            let (from, _) = self.access(arg[0], length, 1, false);
            let index = self.reserve(Storage::Argument, length, align)?;
            let held =
                locals_in(from.object()).into_iter().flat_map(|(outer, _)| self.world.locals[outer].holds.clone());
            self.world.locals[index].holds = held.collect();
            arg[0] = self.enliven(index);
            self.change(Change::Write {
                at: arg[0],
                length,
                contents: Contents::Copy { memory: self.state.memory, from },
            });
            ending.push(index);
        }
        let (is_speculatable, is_fresh) = (call_contract.function.speculatable, call_contract.result.pointer.noalias);
        self.open_scope(call_contract, &mut args)?;
        let (result, stack) = self.run_body(global, function, args);
        self.site = llvet_machine::Site { global, inst: None };
        for index in ending.into_iter().chain(stack) {
            self.world.locals[index].has_expired = true;
            self.change(Change::Life { object: local_id(index), is_alive: false });
        }
        let mut result = result.unwrap_or(nothing);
        let first_local = self.scopes[self.scopes.len() - 1].first_local;
        if let Some(&pointer) = result.first().filter(|_| is_fresh) {
            let is_new =
                self.world.is_local(pointer.object(), |index, local| index >= first_local && local.rank.is_none());
            self.unchecked_if(
                !pointer.poison & !is_new & !self.world.is_null(pointer),
                "a `noalias` result that is not a new object",
            );
        }
        let was_speculatable = self
            .original
            .0
            .function(self.original.1)
            .is_some_and(|source| FunctionContract::of(self.original.0, source.attributes.function).speculatable);
        self.gap_if(
            Term::truth(self.side == Side::Target && self.frames.is_empty() && is_speculatable && !was_speculatable),
            "`speculatable`",
        );
        self.close_scope(&mut result);
        Ok(result)
    }

    /// An outside call to something that has a name and no address.
    pub(super) fn call_named(
        &mut self,
        name: &str,
        result: llvet_ir::Type,
        args: &[Value],
        call_contract: Contract,
    ) -> Result<Value, Unmodelled> {
        let (callee, no_return) =
            (OutsideCallee { name: Some(name.to_owned()), pointer: None }, call_contract.function.noreturn);
        let request = Request {
            callee,
            results: kinds(self.module, result)?,
            args: args.to_vec(),
            declared: call_contract.clone(),
            call_contract,
        };
        let result = self.call_outside(request)?;
        self.undefined_if(Term::truth(no_return), "a trap returns");
        Ok(result)
    }
}
