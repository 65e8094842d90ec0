//! What waits for the end of the text: names that stayed undefined, attribute groups, and upgrades.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Parser, Step, fail, invalid};
use crate::{
    Attachments, Error, ErrorKind, Function, Global, GlobalData, GlobalKind, Inst, InstKind, Metadata, Name,
    NodeHeader, NodeKind, Type, Value, upgrade,
};

impl Parser<'_> {
    pub(super) fn finish(&mut self) -> Step {
        self.finish_types()?;
        self.finish_attributes();
        self.finish_comdats()?;
        self.finish_globals()?;
        self.finish_metadata()?;
        std::mem::take(&mut self.deferred).expand(&mut self.module)?;
        Ok(upgrade::intrinsics(&mut self.module, &mut self.notes)?)
    }

    /// Fails with `error`, or only notes it if `lenient`.
    fn forgive(&mut self, lenient: bool, error: Error) -> Step {
        if !lenient {
            return Err(Box::new(error));
        }
        self.notes.push(error);
        Ok(())
    }

    fn finish_comdats(&mut self) -> Step {
        for comdat in self.module.comdats.keys() {
            if !self.globals.defined_comdats.contains(comdat) {
                let data = self.module[comdat];
                let message =
                    format!("use of undefined comdat '{}'", self.module.display_name('$', Name::Text(data.name)));
                self.forgive(
                    self.options.declare_undefined_comdats,
                    Error::new(ErrorKind::UndefinedGlobal, data.location, message),
                )?;
            }
        }
        Ok(())
    }

    fn finish_globals(&mut self) -> Step {
        let mut undefined: Vec<Global> = self.globals.ids.values().copied().collect();
        undefined.retain(|&global| !self.globals.defined.contains(global));
        undefined.sort_unstable();
        if !undefined.is_empty() {
            self.declare_implicitly(undefined)?;
        }
        let promises = self.globals.promised_blocks.iter();
        let broken =
            promises.flat_map(|(&function, blocks)| blocks.values().map(move |block| (block.1, function))).min();
        if let Some((location, function)) = broken {
            let function = self.module.display_global(function);
            return invalid(location, format!("'blockaddress' needs a defined function, which '{function}' is not"));
        }
        let is_code = |global| self.module.types.as_function(self.module.globals[global].value_type()).is_some();
        match self.globals.need_code.iter().find(|entry| !is_code(entry.0)) {
            Some(&(_, location)) => invalid(location, "'dso_local_equivalent' needs a function"),
            None => Ok(()),
        }
    }

    /// Declares the intrinsics that are called without a declaration, and other globals if the options allow.
    fn declare_implicitly(&mut self, mut undefined: Vec<Global>) -> Step {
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
        for &global in &undefined {
            if !(self.module.is_intrinsic(global) && calls.contains_key(&global)) {
                let message = format!("use of undefined global '{}'", self.module.display_global(global));
                let error = Error::new(ErrorKind::UndefinedGlobal, self.module[global].location, message);
                self.forgive(self.options.declare_undefined_globals, error)?;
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
        Ok(())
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

    fn finish_metadata(&mut self) -> Step {
        let Some((first, number)) = self.nodes.undefined().min() else { return Ok(()) };
        let message = format!("use of undefined metadata '!{number}'");
        let location = self.module.node(first).location;
        if !self.options.ignore_undefined_metadata {
            return fail(ErrorKind::UndefinedMetadata, location, message);
        }
        self.notes.push(Error::new(ErrorKind::UndefinedMetadata, location, message));
        let broken = self.nodes_reaching_undefined();
        self.drop_uses_of(&broken);
        Ok(())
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
