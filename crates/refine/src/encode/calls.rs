//! Calls: finding the callee, applying what is promised of the call, and following it into a definition.

use std::borrow::Cow;

use llvet_ir::{AttributeList, Call, Captures, ConstantKind, Function, Global, InstData, Module, TailKind};
use llvet_semantics::decoded::{AccessContract, Contract, Effect, FunctionContract, Intrinsic, ParamContract};

use super::memory::{Change, Contents};
use super::objects::{GlobalObject, Storage, local_id};
use super::outside::{OutsideCallee, Request};
use super::passing::Passing;
use super::promises::Promises;
use super::value::{Scalar, Value, kinds};
use super::{Encoder, Unmodelled};
use crate::globals::{is_final, namesake};
use crate::term::Term;
use crate::{Side, library};

/// The deepest nest of calls that is followed.
const MOST_FRAMES: usize = 64;

fn is_assembly(module: &Module, call: &Call) -> bool {
    call.callee.as_constant().is_some_and(|callee| matches!(module[callee].kind, ConstantKind::InlineAsm(_)))
}

impl<'m> Encoder<'_, 'm> {
    pub(super) fn call(&mut self, data: &InstData, call: &Call) -> Result<Value, Unmodelled> {
        let module = self.module;
        let (callee, pointer) = self.find_callee(call)?;
        let mut known = callee.and_then(|global| Some((global, module.function(global)?)));
        if let Some((_, function)) = known.take_if(|(_, function)| function.ty != call.ty) {
            if !function.is_declaration() {
                return Err("a call at another type than its callee's".into());
            }
            self.doubt_if(Term::truth(true), "a call at another type than its callee's");
        }
        let (declared, promised) = self.contracts_of_callee(known, call.args.len());
        let call_contract = promised.at_call(module, data, call);
        let name = callee.map(|global| module.global_name(global)).or_else(|| self.name_of_assembly(call));
        // These hand the rest of the function over to a runtime, as a call does.
        let is_exit = name.as_ref().is_some_and(|name| name.starts_with("llvm.experimental.deoptimize"));
        let is_intrinsic = callee.is_some_and(|global| module.is_intrinsic(global)) && !is_exit;
        let is_defined = known.is_some_and(|(global, _)| is_final(module, global));
        let is_followed = is_defined && self.depth.follows_calls;
        let is_assumption = || Intrinsic::called_by(module, call) == Some(Intrinsic::Effect(Effect::Assume));
        if call_contract.function.returns_twice {
            return Err("`returns_twice`".into());
        }
        if call.tail == Some(TailKind::MustTail) && self.frame().function.variadic {
            return Err("`musttail` that forwards variadic arguments".into());
        }
        if !call.bundles.is_empty() && (is_followed || is_intrinsic && !is_assumption()) {
            return Err("operand bundles on a call of a known function".into());
        }
        self.undefined_if(
            Term::truth(!is_intrinsic && known.is_some_and(|(_, f)| f.convention != call.convention)),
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
        let modelled = match &name {
            Some(name) if is_intrinsic => self
                .keeping(&call_contract, &declared, &args, |it, args| it.intrinsic(name, data, call, args).map(Some))?,
            Some(name)
                if known.is_some() && !is_defined && call.bundles.is_empty() && !call_contract.function.nobuiltin =>
            {
                self.keeping(&call_contract, &declared, &args, |it, args| {
                    match it.library(name, data, call, &args)? {
                        None => it.elided_allocator(&declared, &kinds(module, data.ty)?, &args),
                        modelled => Ok(modelled),
                    }
                })?
            }
            _ => None,
        };
        let result = if let Some(result) = modelled {
            result
        } else {
            self.unchecked_if(Term::truth(self.has_tags()), "`!tbaa` metadata on a call");
            let result = match known.filter(|_| is_followed) {
                Some((global, function)) => self.enter(global, function, args, call_contract)?,
                None => {
                    let (ids, caller) =
                        (&self.world.pair.ids[self.side as usize], self.frames[self.frames.len() - 1].function);
                    let passing = Passing::of_call(module, ids, caller, call, known.map(|(_, function)| function));
                    let (callee, results) =
                        (OutsideCallee { name: name.map(String::from), pointer }, kinds(module, data.ty)?);
                    let mut request = Request { callee, passing, results, args, call_contract, declared };
                    self.add_bundles(call, &mut request)?;
                    self.call_outside(request)?
                }
            };
            self.site = site;
            self.note_rewrites_of_call(data);
            self.with_fast_math(data, result)?
        };
        self.undefined_if(Term::truth(no_return), "a `noreturn` call returns");
        self.enforce(&promised, data.ty, result, "the result of the call")
    }

    /// What is known to be true of a callee, and all that this side takes to be.
    ///
    /// The source's declaration is a fact about the environment. What the target's adds is a promise like any other.
    fn contracts_of_callee(&mut self, callee: Option<(Global, &Function)>, count: usize) -> (Contract, Contract) {
        let (module, [before, after]) = (self.module, self.world.modules());
        let nothing = Contract::of(module, &AttributeList::default(), count);
        // LLVM pays no heed to what the declaration of an intrinsic says.
        let Some((global, function)) = callee.filter(|&(global, _)| !module.is_intrinsic(global)) else {
            return (nothing.clone(), nothing);
        };
        let mut own = Contract::of(module, &function.attributes, count);
        if is_final(module, global) || std::ptr::eq(before, after) {
            let mut known = own.clone();
            // A definition may come to call the function that is being checked, and then that call need not return.
            known.function.speculatable &= function.is_declaration();
            return (known, own);
        }
        let ids = &self.world.pair.ids;
        let [old, new] = [0, 1].map(|side| {
            let other = self.world.modules()[side];
            let twin = namesake(module, global, other).and_then(|twin| other.function(twin));
            let twin = twin.filter(|twin| ids[side].of_type(twin.ty) == ids[self.side as usize].of_type(function.ty));
            twin.map_or(nothing.clone(), |twin| Contract::of(other, &twin.attributes, count))
        });
        let (mut known, mut true_of_library) = (old.clone(), old);
        library::add_facts(&mut true_of_library, module, global);
        if library::covers(&true_of_library, &new) {
            known.add(&new);
        } else if self.side == Side::Target {
            self.doubt_if(Term::truth(true), "whether the callee does what only the target's declaration promises");
        }
        own.add(&known);
        known.function.speculatable &= function.is_declaration();
        (known, own)
    }

    /// Does the work of a function that llvet models, under the promises of the call. `None` is for one that it does not.
    fn keeping(
        &mut self,
        contract: &Contract,
        declared: &Contract,
        args: &[Value],
        work: impl FnOnce(&mut Self, Vec<Value>) -> Result<Option<Value>, Unmodelled>,
    ) -> Result<Option<Value>, Unmodelled> {
        let (marks_used, mut marked) = (self.marks_used, args.to_vec());
        self.open_scope(contract.clone(), &mut marked)?;
        let mut result = work(self, marked);
        if let Ok(Some(result)) = &mut result {
            self.note_new_promise(Promises::unchecked(contract).beyond(&Promises::unchecked(declared)));
            self.note_noalias_result(result);
            self.close_scope(result);
            let returned = contract.params.iter().position(|param| param.returned);
            let place = |scalar: &Scalar| (scalar.pinned().bits, scalar.pinned().object());
            let differs = returned.is_some_and(|index| !args[index].iter().map(place).eq(result.iter().map(place)));
            self.unchecked_if(Term::truth(differs), "`returned` on this function");
        } else {
            self.scopes.pop();
        }
        self.marks_used = marks_used;
        result
    }

    /// Notes a promise that nothing checks, and that the other side does not make.
    fn note_new_promise(&mut self, promise: Option<&str>) {
        if let Some(promise) = promise.filter(|_| self.side == Side::Target) {
            self.gap_if(Term::truth(true), promise);
        }
    }

    /// As the innermost call returns `result`.
    fn note_noalias_result(&mut self, result: &Value) {
        let scope = &self.scopes[self.scopes.len() - 1];
        if let Some(&pointer) = result.first().filter(|_| scope.call_contract.result.pointer.noalias) {
            let is_new =
                self.world.is_local(pointer.object(), |index, it| index >= scope.first_local && it.rank.is_none());
            let is_old = !pointer.poison & !is_new & !self.world.is_null(pointer);
            self.unchecked_if(is_old, "a `noalias` result that is not a new object");
        }
    }

    /// An unknown callee gets the operands of bundles as it gets arguments, and may do anything with all but those of `deopt`.
    fn add_bundles(&mut self, call: &Call, request: &mut Request) -> Result<(), Unmodelled> {
        self.doubt_if(Term::truth(!call.bundles.is_empty()), "what an operand bundle means");
        for bundle in &call.bundles {
            let mut param = ParamContract::default();
            if &self.module[bundle.tag] == b"deopt" {
                (param.pointer.readonly, param.pointer.captures) = (true, Captures::NONE);
            }
            for &operand in &bundle.args {
                request.args.push(self.operand(operand)?);
                request.call_contract.params.push(param.clone());
                request.declared.params.push(param.clone());
            }
        }
        if !call.bundles.is_empty() {
            request.declared.function = request.declared.function.at_call(call, &FunctionContract::default());
            request.declared.function.tail = false;
        }
        Ok(())
    }

    /// Inline assembly is an outside call, which is only the same as one with the same text and constraints.
    fn name_of_assembly(&mut self, call: &Call) -> Option<Cow<'m, str>> {
        let callee = call.callee.as_constant().filter(|_| is_assembly(self.module, call))?;
        self.doubt_if(Term::truth(true), "what inline assembly does");
        Some(self.module.display_constant(callee).to_string().into())
    }

    /// The function that is called, if it is known, and the pointer to it.
    fn find_callee(&mut self, call: &Call) -> Result<(Option<Global>, Option<Scalar>), Unmodelled> {
        let module = self.module;
        if let Some(global) = module.direct_callee(call).filter(|&global| module.is_intrinsic(global)) {
            return Ok((Some(global), None));
        }
        if is_assembly(module, call) {
            return Ok((None, None));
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
                .modules()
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
        if depth > self.depth.unroll[self.side as usize] as usize || self.frames.len() >= MOST_FRAMES {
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
            arg[0] = self.enliven(index);
            self.put_pointers(arg[0], length, self.held_by(from.object()));
            self.change(Change::Write {
                at: arg[0],
                length,
                contents: Contents::Copy { memory: self.state.memory, from },
            });
            ending.push(index);
        }
        self.note_new_promise(Promises::of_definition(&call_contract).beyond(&self.promises_in_source(global)));
        self.open_scope(call_contract, &mut args)?;
        let first_unwinding = self.behaviour.unwindings.len();
        let (result, stack) = self.run_body(global, function, args, ending);
        self.site = llvet_machine::Site { global, inst: None };
        for index in stack {
            let end = Change::Life { object: local_id(index), is_alive: false };
            self.world.locals[index].has_expired = true;
            for unwinding in &mut self.behaviour.unwindings[first_unwinding..] {
                unwinding.state.memory = self.world.history.after(unwinding.state.memory, end.clone());
            }
            self.change(end);
        }
        let mut result = result.unwrap_or(nothing);
        self.note_noalias_result(&result);
        self.close_scope(&mut result);
        Ok(result)
    }

    /// The unchecked promises of the source's version of a function that is being entered.
    fn promises_in_source(&self, global: Global) -> Promises {
        if self.frames.is_empty() {
            return Promises::of_definition(self.original);
        }
        let before = self.world.modules()[0];
        let twin = namesake(self.module, global, before).and_then(|twin| before.function(twin));
        Promises::of_definition(&twin.map_or_else(Contract::default, |twin| Contract::of_function(before, twin)))
    }
}
