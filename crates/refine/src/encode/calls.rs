//! Calls: finding the callee, applying what is promised of the call, and following it into a definition.

use llvet_ir::{Call, Function, Global, InstData, TailKind};

use super::constants::is_final;
use super::contract::{Contract, Contracts};
use super::memory::{Change, Contents};
use super::objects::{GlobalObject, Storage, local_id, locals_in};
use super::outside::{Callee, Request};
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
        let mut contracts = Contracts::new(call.args.len());
        let known = callee.and_then(|global| Some((global, module.function(global)?)));
        if let Some((global, function)) = known {
            if function.ty != call.ty {
                return Err("a call at another type than its callee's".into());
            }
            contracts.add(module, &function.attributes);
            // What either module declares is taken as a fact about the callee.
            let other = self.world.modules[1 - self.side as usize];
            let twin = other.find_global(&module.global_name(global)).and_then(|twin| other.function(twin));
            if let Some(twin) =
                twin.filter(|twin| twin.is_declaration() && function.is_declaration() && !module.is_intrinsic(global))
            {
                contracts.add(other, &twin.attributes);
            }
        }
        let declared = contracts.clone();
        contracts.add(module, &call.attributes);
        contracts.result.add_metadata(module, &data.attachments);
        contracts.function.is_tail = matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail));
        let name = callee.map(|global| module.global_name(global));
        let is_intrinsic = callee.is_some_and(|global| module.is_intrinsic(global));
        if contracts.function.returns_twice || !call.bundles.is_empty() && name.as_deref() != Some("llvm.assume") {
            return Err(if call.bundles.is_empty() { "`returns_twice`" } else { "operand bundles" }.into());
        }
        self.undefined_if(
            Term::truth(known.is_some_and(|(_, f)| f.convention != call.convention)),
            "the calling conventions differ",
        );
        for kind in ["alias.scope", "noalias"] {
            self.unchecked_if(
                Term::truth(module.attachment(&data.attachments, kind).is_some()),
                &format!("`!{kind}` metadata"),
            );
        }
        if let Some((node, pointer)) = module.attachment(&data.attachments, "callees").zip(pointer) {
            let mut is_listed = Term::truth(false);
            for constant in node.operands.iter().filter_map(|operand| operand.as_constant()) {
                let listed = self.world.constant(self.side, constant)?[0];
                is_listed |= self.world.address(listed).equals(self.world.address(pointer));
            }
            self.undefined_if(!is_listed, "the callee is not among the `!callees`");
        }
        let mut args = Vec::new();
        for (&arg, contract) in call.args.iter().zip(&contracts.params) {
            let (ty, value) = (self.type_of(arg), self.operand(arg)?);
            args.push(self.enforce(contract, ty, value, "an argument")?);
        }
        let (site, promised, no_return) = (self.site, contracts.result.clone(), contracts.function.no_return);
        let is_defined = known.is_some_and(|(global, _)| is_final(module, global));
        let result = match (known, name) {
            (_, Some(name)) if is_intrinsic => self.intrinsic(&name, data, call, args, contracts)?,
            (Some((global, function)), _) if is_defined && self.depth.follows_calls => {
                let result = self.enter(global, function, args, contracts)?;
                self.site = site;
                self.with_fast_math(data, result)?
            }
            (_, Some(name))
                if !is_defined && let Some(result) = self.library(&name, data, call, &args, &contracts)? =>
            {
                result
            }
            (_, name) => {
                let callee = Callee { name: name.map(String::from), pointer };
                let result =
                    self.call_outside(Request { callee, results: kinds(module, data.ty)?, args, contracts, declared })?;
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
                let (mut declared, plain) = (Contracts::new(call.args.len()), Contract::default());
                declared.add(other, &function.attributes);
                !function.is_declaration()
                    || other.display_type(function.ty).to_string() != module.display_type(call.ty).to_string()
                    || declared.function.no_return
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
        contracts: Contracts,
    ) -> Result<Value, Unmodelled> {
        let nothing = kinds(self.module, function.result)?
            .into_iter()
            .map(|kind| Scalar::of_kind(kind, Term::zero(kind.width())));
        let nothing: Value = nothing.collect();
        let depth = self.frames.iter().filter(|frame| frame.global == global).count();
        self.undefined_if(
            Term::truth(depth > 0 && self.module[function.attributes.function].has(llvet_ir::AttributeKind::NoRecurse)),
            "a `norecurse` function recurses",
        );
        if depth > self.depth.unroll as usize || self.frames.len() >= MOST_FRAMES {
            self.cut_at_bound("the recursion");
            return Ok(nothing);
        }
        if self.module[function.attributes.function].has(llvet_ir::AttributeKind::NullPointerIsValid)
            != self.world.null_is_valid
        {
            return Err("`null_pointer_is_valid` on only some of the functions".into());
        }
        let mut ending = Vec::new();
        for (arg, contract) in args.iter_mut().zip(&contracts.params) {
            let Some((size, align)) = contract.by_value else { continue };
            let (length, align) = (self.world.word(size), if contract.align > 1 { contract.align } else { align });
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
        let (is_speculatable, is_fresh) = (contracts.function.is_speculatable, contracts.result.no_alias);
        self.open_scope(contracts, &mut args)?;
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
        let was_speculatable = self.original.0.function(self.original.1).is_some_and(|source| {
            self.original.0[source.attributes.function].has(llvet_ir::AttributeKind::Speculatable)
        });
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
        contracts: Contracts,
    ) -> Result<Value, Unmodelled> {
        let (callee, no_return) = (Callee { name: Some(name.to_owned()), pointer: None }, contracts.function.no_return);
        let request = Request {
            callee,
            results: kinds(self.module, result)?,
            args: args.to_vec(),
            declared: contracts.clone(),
            contracts,
        };
        let result = self.call_outside(request)?;
        self.undefined_if(Term::truth(no_return), "a trap returns");
        Ok(result)
    }
}
