//! What waits for the end of the text: names that stayed undefined, attribute groups, and upgrades.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Parser, Step, fail_with_related};
use crate::{
    Attachments, Call, Error, ErrorKind, Function, Global, GlobalData, GlobalKind, Inst, InstKind, Metadata, Name,
    NodeHeader, NodeKind, Type, Value, upgrade,
};

impl Parser<'_> {
    pub(super) fn finish(&mut self) -> Step {
        self.finish_types();
        if !self.damage.is_incomplete {
            self.finish_attributes();
        }
        self.finish_comdats();
        self.finish_globals();
        self.finish_metadata();
        if self.damage.is_incomplete {
            return Ok(());
        }
        self.refuse_mixed_debug_forms();
        match upgrade::finish(&mut self.module, std::mem::take(&mut self.deferred), &mut self.notes) {
            // An upgrade may only have stumbled over the poison that stands for a wrong value.
            Err(error) if self.damage.errors.iter().any(|known| known.location.line == error.location.line) => {
                self.damage.is_incomplete = true;
                Ok(())
            }
            upgraded => Ok(upgraded?),
        }
    }

    /// Records `error`, or only notes it if `lenient`.
    fn forgive(&mut self, lenient: bool, error: Error) {
        if lenient { self.notes.push(error) } else { self.damage.errors.push(error) }
    }

    /// A text describes its variables by debug records or by the intrinsics that those replaced, and never by both.
    fn refuse_mixed_debug_forms(&mut self) {
        let module = &self.module;
        let intrinsics = ["llvm.dbg.declare", "llvm.dbg.value", "llvm.dbg.assign"].map(|name| module.find_global(name));
        let Some(record) = self.nodes.first_record.filter(|_| intrinsics.iter().any(Option::is_some)) else { return };
        let instructions =
            module.functions().flat_map(|(_, function)| function.layout.insts().map(|inst| &function[inst]));
        let is_old =
            |call: &Call| module.as_global(call.callee).is_some_and(|callee| intrinsics.contains(&Some(callee)));
        let calls = instructions.filter(|data| data.kind.as_call().is_some_and(is_old));
        if let Some(call) = calls.map(|data| data.location).min() {
            let message = "a module cannot have both debug records and calls of debug intrinsics".to_owned();
            self.passes(fail_with_related(ErrorKind::Invalid, call.max(record), call.min(record), message));
        }
    }

    fn finish_comdats(&mut self) {
        for comdat in self.module.comdats.keys() {
            if !self.globals.defined_comdats.contains(comdat) {
                let data = self.module[comdat];
                let message =
                    format!("use of undefined comdat '{}'", self.module.display_name('$', Name::Text(data.name)));
                self.forgive(
                    self.options.declare_undefined_comdats,
                    Error::new(ErrorKind::UndefinedGlobal, data.location, message),
                );
            }
        }
    }

    fn finish_globals(&mut self) {
        let names = self.globals.ids.iter().filter(|(name, _)| !self.globals.skipped.contains(name));
        let mut undefined: Vec<Global> = names.map(|(_, &global)| global).collect();
        undefined.retain(|&global| !self.globals.defined.contains(global));
        undefined.sort_unstable();
        if !undefined.is_empty() {
            self.declare_implicitly(undefined);
        }

        let is_reported = |global| {
            let is_forgiven = self.options.declare_undefined_globals || self.module.is_intrinsic(global);
            self.globals.skipped.contains(&self.module[global].name)
                || !(self.globals.defined.contains(global) || is_forgiven)
        };
        let mut errors = Vec::new();
        for (&function, blocks) in self.globals.promised_blocks.iter().filter(|&(&function, _)| !is_reported(function))
        {
            let function = self.module.display_global(function);
            let message = format!("'blockaddress' needs a defined function, which '{function}' is not");
            errors.extend(blocks.values().map(|&(_, location)| Error::new(ErrorKind::Invalid, location, &message)));
        }
        for &(global, location) in self.globals.need_code.iter().filter(|entry| !is_reported(entry.0)) {
            if self.module.types.as_function(self.module[global].value_type()).is_none() {
                errors.push(Error::new(ErrorKind::Invalid, location, "'dso_local_equivalent' needs a function"));
            }
        }
        self.damage.is_incomplete |= !self.globals.promised_blocks.is_empty();
        self.damage.errors.extend(errors);
    }

    /// Declares the intrinsics that are called without a declaration. Other globals are errors, unless the options allow.
    fn declare_implicitly(&mut self, mut undefined: Vec<Global>) {
        let mut calls = FxHashMap::<Global, Vec<(Global, Inst, Type)>>::default();
        for (caller, function) in self.module.functions() {
            for inst in function.layout.insts() {
                let Some(call) = function[inst].kind.as_call() else { continue };
                if let Some(callee) =
                    self.module.as_global(call.callee).filter(|&it| !self.globals.defined.contains(it))
                {
                    calls.entry(callee).or_default().push((caller, inst, call.ty));
                }
            }
        }
        let may_have_lost_calls = !self.damage.errors.is_empty();
        for &global in &undefined {
            if !(self.module.is_intrinsic(global) && (may_have_lost_calls || calls.contains_key(&global))) {
                let message = format!("use of undefined global '{}'", self.module.display_global(global));
                let error = Error::new(ErrorKind::UndefinedGlobal, self.module[global].location, message);
                self.forgive(self.options.declare_undefined_globals, error);
            }
        }
        undefined.sort_by_cached_key(|&global| self.module.global_name(global).into_owned());
        for global in undefined {
            self.module.globals.list(global);
            let Some(calls) = calls.get(&global) else { continue };
            let (caller, inst, ty) = calls[0];
            let mut function = Function::new(&self.module.types, ty);
            let call = self.module.function(caller).and_then(|caller| caller[inst].kind.as_call());
            function.convention = call.map(|call| call.convention).unwrap_or_default();
            self.module[global].kind = GlobalKind::Function(Box::new(function));
            if self.module.is_intrinsic(global) {
                self.split_overloads(global, calls);
            }
        }
    }

    /// An undeclared intrinsic may be called at several types under its bare name. Each type gets a declaration.
    fn split_overloads(&mut self, first: Global, calls: &[(Global, Inst, Type)]) {
        let mut overloads = FxHashMap::from_iter([(calls[0].2, first)]);
        for &(caller, inst, ty) in calls {
            let overload = *overloads.entry(ty).or_insert_with(|| {
                let name = self.module.unused_global_name(self.module[first].name);
                let kind = GlobalKind::Function(Box::new(Function::new(&self.module.types, ty)));
                let data = GlobalData { name, kind, ..self.module[first].clone() };
                self.module.globals.add(data)
            });
            let callee = self.module.address_of(overload).into();
            if let Some(call) = self.module[caller].as_function_mut().and_then(|caller| caller[inst].kind.as_call_mut())
            {
                call.callee = callee;
            }
        }
    }

    fn finish_metadata(&mut self) {
        let mut undefined: Vec<_> = self.nodes.undefined().collect();
        undefined.sort_unstable();
        let mut errors = undefined.iter().map(|&(node, number)| {
            let message = format!("use of undefined metadata '!{number}'");
            Error::new(ErrorKind::UndefinedMetadata, self.module.node(node).location, message)
        });
        if !self.options.ignore_undefined_metadata {
            self.damage.errors.extend(errors);
            self.damage.is_incomplete |= !undefined.is_empty();
        } else if let Some(first) = errors.next() {
            self.notes.push(first);
            let broken = self.nodes_reaching_undefined();
            self.drop_uses_of(&broken);
        }
    }

    fn nodes_reaching_undefined(&self) -> EntitySet<Metadata> {
        let mut users = SecondaryMap::<Metadata, Vec<Metadata>>::new();
        for node in self.module.metadata.ids() {
            self.module
                .node(node)
                .operands
                .iter()
                .filter_map(|it| it.as_node())
                .for_each(|used| users[used].push(node));
        }
        let (mut broken, mut pending) =
            (EntitySet::new(), Vec::from_iter(self.nodes.undefined().map(|(node, _)| node)));
        broken.extend(pending.iter().copied());
        while let Some(node) = pending.pop() {
            pending.extend(users[node].iter().filter(|&&user| broken.insert(user)));
        }
        broken
    }

    fn drop_uses_of(&mut self, broken: &EntitySet<Metadata>) {
        let clean = |attachments: &mut Attachments| attachments.0.retain(|entry| !broken.contains(entry.1));
        let is_broken = |value: Value| matches!(value, Value::Metadata(node) if broken.contains(node));
        for node in broken.iter() {
            self.module.metadata.set(node, NodeHeader::new(NodeKind::Tuple), []);
        }
        self.module.named_metadata.iter_mut().for_each(|named| named.nodes.retain(|&node| !broken.contains(node)));
        for global in self.module.globals.ids().to_vec() {
            clean(&mut self.module[global].attachments);
            let Some(function) = self.module[global].as_function_mut() else { continue };
            for inst in function.layout.insts().collect::<Vec<_>>() {
                let data = &mut function[inst];
                clean(&mut data.attachments);
                data.debug_records.retain_mut(|record| {
                    let mut sound = true;
                    record.for_each_node_mut(|node| sound &= !broken.contains(*node));
                    sound
                });
                // A call that takes metadata and gives nothing is only a marker.
                if data.ty == Type::VOID
                    && matches!(&data.kind, InstKind::Call { call } if call.args.iter().copied().any(is_broken))
                {
                    function.remove_inst(inst);
                }
            }
        }
    }
}
