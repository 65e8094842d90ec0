//! What the two functions and their instructions promise, and whether the target asks for more than the source.

use std::borrow::Cow;

use llvet_ir::{
    Block, Call, CastOp, Function, Global, Inst, InstData, InstKind, MemoryLocation, Metadata, Module, Type, Value,
};
use llvet_semantics::decoded::{
    AccessContract, AllocSize, Contract, Effect, Intrinsic, MemoryOperation, ParamContract, PointerContract,
    ValueContract,
};

use super::graph::{Shape, SidedType};
use crate::encode::{Passing, Promises, reachable_globals, starts_dead};
use crate::globals::{Pair, is_final, is_intrinsic_function, namesake};
use crate::{FunctionRef, Side, library};

pub struct Subjects<'m> {
    functions: [FunctionRef<'m>; 2],
    pub pair: Pair<'m>,
}

impl<'m> Subjects<'m> {
    pub fn new(functions: [FunctionRef<'m>; 2]) -> Self {
        Self { functions, pair: Pair::new(functions.map(|(module, _)| module)) }
    }

    pub fn of(&self, side: Side) -> (&'m Module, &'m Function) {
        let (module, global) = self.functions[side as usize];
        (module, module.function(global).expect("the subject is a function"))
    }

    pub fn ty(&self, side: Side, own: Type) -> SidedType {
        SidedType { side, own, common: self.pair.ids[side as usize].of_type(own) }
    }

    pub fn contract(&self, side: Side) -> Contract {
        let (module, function) = self.of(side);
        Contract::of_function(module, function)
    }

    /// Whether the target is entered as the source is, and neither it nor a function that it names promises more.
    pub fn are_declared_alike(&self) -> bool {
        let [old, new] = [Side::Source, Side::Target].map(|side| {
            let ((module, function), ids) = (self.of(side), &self.pair.ids[side as usize]);
            (Passing::of_function(module, ids, function), function.personality.map(|it| ids.of_constant(it)))
        });
        let after = self.pair.modules[1];
        let mut named = reachable_globals(self.functions[1]).into_iter().skip(1);
        // Whether a loop is parallel is not checked.
        let mut insts = self.of(Side::Target).1.layout.insts();
        insts.all(|inst| self.access(Side::Target, inst).access_groups.is_empty())
            && old.0 == new.0
            && (old.1 == new.1 || new.1.is_none())
            && asks_no_more(&self.contract(Side::Source), &self.contract(Side::Target))
            && named.all(|global| is_intrinsic_function(after, global) || self.is_declared_alike(global))
    }

    /// Whether the target, unlike the source, makes an integer of a pointer although it promises to hide some address.
    pub fn may_show_new_address(&self) -> bool {
        let [old, new] = [Side::Source, Side::Target].map(|side| {
            let function = self.of(side).1;
            function
                .layout
                .insts()
                .any(|inst| matches!(function[inst].kind, InstKind::Cast { op: CastOp::PtrToInt, .. }))
        });
        new && !old && self.contract(Side::Target).params.iter().any(|param| !param.pointer.captures.other.address)
    }

    fn is_declared_alike(&self, global: Global) -> bool {
        let ([before, after], ids) = (self.pair.modules, &self.pair.ids);
        let Some((twin, new)) = namesake(after, global, before).zip(after.function(global)) else { return true };
        let Some(old) = before.function(twin) else { return false };
        let (mut known, promised) = (Contract::of_function(before, old), Contract::of_function(after, new));
        library::add_facts(&mut known, before, twin);
        // What a definition promises is for the check of that function to prove.
        (ids[0].of_type(old.ty), old.convention) == (ids[1].of_type(new.ty), new.convention)
            && (is_final(after, global) || library::covers(&known, &promised) && asks_no_more(&known, &promised))
    }

    /// What the source's module says of the function that `call` names, with what is true of it if it is the
    /// library's. In that case its name comes too.
    pub fn describe_callee(&self, side: Side, data: &InstData, call: &Call) -> (Contract, Option<Cow<'m, str>>) {
        let ((module, caller), before) = (self.of(side), self.pair.modules[0]);
        let callee = module.direct_callee(call).filter(|&callee| !module.is_intrinsic(callee));
        let callee = callee.filter(|&callee| module.function(callee).is_some_and(|callee| callee.ty == call.ty));
        let twin = callee.and_then(|callee| namesake(module, callee, before));
        let Some((twin, function)) = twin.and_then(|twin| Some((twin, before.function(twin)?))) else {
            return Default::default();
        };
        let (mut declared, name) = (Contract::of_function(before, function), before.global_name(twin));
        let is_standard = library::has_facts(before, twin)
            && library::is_available(module, caller, &name)
            && !declared.at_call(module, data, call).function.nobuiltin;
        if is_standard {
            library::add_facts(&mut declared, before, twin);
        }
        (declared, is_standard.then_some(name))
    }

    /// All that holds of a call.
    pub fn contract_of_call(&self, side: Side, data: &InstData, call: &Call) -> Contract {
        let (module, (declared, name)) = (self.of(side).0, self.describe_callee(side, data, call));
        let mut contract = declared.at_call(module, data, call);
        let number = |index: u32| {
            let value = module.as_signed(call.args.get(index as usize)?.as_constant()?)?;
            u64::try_from(value).ok()
        };
        let accessed = match (Intrinsic::called_by(module, call).and_then(Intrinsic::as_effect), name.as_deref()) {
            (Some(Effect::MemCopy(form) | Effect::MemMove(form)), _) if !form.is_volatile(module, call) => 2,
            (Some(Effect::MemSet(form)), _) if !form.is_volatile(module, call) => 1,
            (_, Some("memcmp" | "bcmp" | "memcpy" | "memmove")) => 2,
            (_, Some("memset")) => 1,
            _ => 0,
        };
        for param in contract.params.iter_mut().take(accessed) {
            param.value.dereferenceable = param.value.dereferenceable.max(number(2).unwrap_or(0));
        }
        if let Some(AllocSize { size, count }) = contract.function.allocsize.filter(|_| name.is_some()) {
            let bytes = number(size).zip(count.map_or(Some(1), number)).and_then(|(a, b)| a.checked_mul(b));
            let known = &mut contract.result.value.dereferenceable_or_null;
            *known = bytes.unwrap_or(0).max(*known);
        }
        contract
    }

    pub fn shape(&self, side: Side, inst: Inst) -> Shape {
        let ((module, function), ids) = (self.of(side), &self.pair.ids[side as usize]);
        let data = &function[inst];
        let mut kind = ids.of_instruction(&InstData::new(data.kind.clone(), data.ty)).kind;
        let intrinsic = data.kind.as_call().filter(|call| Intrinsic::called_by(module, call).is_some());
        let callee = kind.as_call().map(|call| call.callee).filter(|_| intrinsic.is_some());
        let is_gep = matches!(kind, InstKind::Gep { .. });
        kind.for_each_successor_mut(|block| *block = <Block as llvet_ir::EntityRef>::new(0));
        kind.for_each_operand_mut(|operand| match operand {
            Value::Metadata(_) => {}
            // These may name fields.
            Value::Constant(_) if is_gep => {}
            _ => *operand = Value::Param(0),
        });
        if let Some(call) = kind.as_call_mut() {
            call.callee = callee.unwrap_or(call.callee);
            (call.attributes, call.tail) = Default::default();
        }
        if let InstKind::Load { align, .. }
        | InstKind::Store { align, .. }
        | InstKind::AtomicRmw { align, .. }
        | InstKind::CmpXchg { align, .. } = &mut kind
        {
            *align = None;
        }
        let operands = data.kind.operands().into_iter().map(|operand| module.type_of(function, operand));
        Shape { kind, types: [data.ty].into_iter().chain(operands).map(|ty| ids.of_type(ty)).collect() }
    }

    /// Whether the instruction `new` does what the source's `old` does, and promises no more, on equal operands. The
    /// alignment of an access, and what is promised of a value alone, are left to be proved.
    pub fn stands_for(&self, (side, new): (Side, Inst), old: Inst, has_stack: bool) -> bool {
        let sites = [(Side::Source, old), (side, new)];
        let [old_data, new_data] = sites.map(|(side, inst)| &self.of(side).1[inst]);
        let is_alike = match old_data.kind.as_call().zip(new_data.kind.as_call()) {
            Some((old_call, new_call)) => {
                let [old_passing, new_passing] = [(Side::Source, old_call), (side, new_call)].map(|(side, call)| {
                    let (module, caller) = self.of(side);
                    let callee = module.direct_callee(call).and_then(|callee| module.function(callee));
                    Passing::of_call(module, &self.pair.ids[side as usize], caller, call, callee)
                });
                let mut known = self.contract_of_call(Side::Source, old_data, old_call);
                known.function.nounwind |= !old_data.kind.is_terminator()
                    && self.contract(Side::Source).function.nounwind
                    && old_call.bundles.is_empty();
                if old_call.callee.as_constant().is_none() && old_call.bundles.is_empty() {
                    // It is the same function, so whatever is true of that is true of the source's call too.
                    known.add(&self.describe_callee(side, new_data, new_call).0);
                }
                let mut promised = self.contract_of_call(side, new_data, new_call);
                // A callee cannot touch a stack that has nothing on it.
                promised.function.tail &= has_stack;
                let [old_shape, new_shape] = sites.map(|(side, inst)| self.shape(side, inst).kind);
                let is_forced = |call: &Call| call.tail == Some(llvet_ir::TailKind::MustTail);
                old_passing == new_passing
                    && old_shape.as_call() == new_shape.as_call()
                    && is_forced(old_call) == is_forced(new_call)
                    && asks_no_more(&known, &promised)
            }
            None => {
                let [known, promised] = sites.map(|(side, inst)| {
                    let (module, function) = self.of(side);
                    let value = ValueContract::of_metadata(module, &function[inst].attachments);
                    Contract { result: ParamContract { value, ..Default::default() }, ..Contract::default() }
                });
                let [was_dead, is_dead] = sites.map(|(side, inst)| {
                    let (module, function) = self.of(side);
                    matches!(function[inst].kind, InstKind::Alloca { .. }) && starts_dead(module, function, inst)
                });
                self.shape(Side::Source, old) == self.shape(side, new)
                    && asks_no_more(&known, &promised)
                    && was_dead >= is_dead
            }
        };
        is_alike && old_data.flags.contains(new_data.flags) && self.keeps_metadata(side, old_data, new_data)
    }

    /// Whether each node that promises something of an access or of a call was there in the source.
    fn keeps_metadata(&self, side: Side, old: &InstData, new: &InstData) -> bool {
        let (before, after) = (self.pair.modules[0], self.pair.modules[side as usize]);
        new.attachments.iter().filter(|&(kind, node)| is_promise(after, kind, node)).all(|(kind, node)| {
            let name = after.symbols.text(kind);
            before.attachment(&old.attachments, &name).is_some_and(|known| match side {
                Side::Source => known.id == node,
                Side::Target if name == "tbaa" => self.pair.tag_implies(known.id, node),
                Side::Target => self.pair.ids[0].of_node(known.id) == self.pair.ids[1].of_node(node),
            })
        })
    }

    /// Whether the instruction's metadata promises more than what its value is.
    pub fn has_promises(&self, side: Side, inst: Inst) -> bool {
        let (module, function) = self.of(side);
        let value = ValueContract::of_metadata(module, &function[inst].attachments);
        promises_memory(&value) || function[inst].attachments.iter().any(|(kind, node)| is_promise(module, kind, node))
    }

    pub fn access(&self, side: Side, inst: Inst) -> AccessContract {
        let (module, function) = self.of(side);
        AccessContract::of(module, &function[inst].attachments)
    }

    /// Whether no promise of the function's is broken by one more read.
    pub fn may_read_anything(&self) -> bool {
        let Contract { function, params, .. } = self.contract(Side::Source);
        let is_free = |it: &PointerContract| !it.noalias && it.initializes.is_empty() && it.access().reads();
        MemoryLocation::ALL.iter().all(|&place| function.memory.get(place).reads())
            && params.iter().all(|param| is_free(&param.pointer))
    }

    pub fn alignment(&self, side: Side, inst: Inst) -> u64 {
        let (module, function) = self.of(side);
        MemoryOperation::of(module, function, inst).map_or(1, |access| access.align.bytes())
    }
}

/// Whether a contract says that memory exists, which is true only for a time.
pub fn promises_memory(contract: &ValueContract) -> bool {
    contract.dereferenceable > 0 || contract.dereferenceable_or_null > 0
}

pub fn is_plain_store(kind: &InstKind) -> bool {
    matches!(kind, InstKind::Store { volatile: false, atomic: None, .. })
}

fn is_promise(module: &Module, kind: llvet_ir::Symbol, node: Metadata) -> bool {
    let mut alone = llvet_ir::Attachments::default();
    alone.set(kind, node);
    matches!(&module[kind], b"fpmath" | b"tbaa.struct" | b"mmra") || !AccessContract::of(module, &alone).is_empty()
}

/// Whether `promised` goes beyond `known` only in what it says of values alone, which a solver can check.
fn asks_no_more(known: &Contract, promised: &Contract) -> bool {
    let mut rest = promised.clone();
    for param in rest.params.iter_mut().chain([&mut rest.result]) {
        let ValueContract { dereferenceable, dereferenceable_or_null, writable, .. } = param.value;
        param.value = ValueContract { dereferenceable, dereferenceable_or_null, writable, ..ValueContract::default() };
    }
    let settings = |Contract { function, .. }: &Contract| {
        (function.null_pointer_is_valid, function.denormals, function.vscale_range.clone())
    };
    library::covers(known, &rest)
        && Promises::unchecked(promised).beyond(&Promises::unchecked(known)).is_none()
        && settings(known) == settings(promised)
}
