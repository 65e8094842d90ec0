//! `expand-constants`: turns the constant expressions among a function's operands into instructions, which the other
//! passes understand.
//!
//! A relocation stays: an address plus a literal offset, which a linker resolves at no cost when the program runs.

use llvet_ir::{CastOp, Constant, ConstantKind, Flags, Inst, InstKind, Module, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;

use crate::body::Body;

pub(super) fn run(body: &mut Body) {
    let mut expander = Expander::default();
    for inst in body.layout().insts().collect::<Vec<_>>() {
        let kind = &body[inst].kind;
        // Assembly may demand a constant, and nothing may come before a pad.
        let is_fixed = kind.is_pad() || kind.as_call().is_some_and(|call| body.is_inline_asm(call));
        let mut constants = kind.operands().into_iter().filter_map(Value::as_constant);
        if is_fixed || !constants.any(|constant| expander.is_computed(body.module, constant)) {
            continue;
        }
        let mut expanded = kind.clone();
        if let InstKind::Phi { incoming } = &mut expanded {
            for (value, from) in incoming {
                let anchor = body.terminator(*from);
                if !body[anchor].kind.is_pad() {
                    *value = expander.expand(body, *value, anchor);
                }
            }
        } else {
            expanded.for_each_operand_mut(|operand| *operand = expander.expand(body, *operand, inst));
        }
        if expanded != body[inst].kind {
            body.edit(inst, |data| data.kind = expanded);
        }
    }
}

#[derive(Default)]
struct Expander {
    computed: FxHashMap<Constant, bool>,
    /// What each constant became before each instruction. Two entries of a phi for one block must stay equal.
    expanded: SecondaryMap<Inst, FxHashMap<Constant, Value>>,
}

impl Expander {
    /// Whether `constant` holds an expression that is not a relocation.
    fn is_computed(&mut self, module: &Module, constant: Constant) -> bool {
        let is_number = |constant: &Constant| matches!(module[*constant].kind, ConstantKind::Int(_));
        match &module[constant].kind {
            ConstantKind::Cast { op: CastOp::IntToPtr, value } => !is_number(value),
            ConstantKind::Gep(gep) if !gep.indices.iter().all(is_number) => true,
            kind @ (ConstantKind::Gep(_) | ConstantKind::Aggregate(_) | ConstantKind::Splat(_)) => {
                if let Some(&known) = self.computed.get(&constant) {
                    return known;
                }
                let mut any = false;
                kind.for_each_operand(|operand| any = any || self.is_computed(module, operand));
                self.computed.insert(constant, any);
                any
            }
            ConstantKind::Cast { .. } | ConstantKind::Binary { .. } | ConstantKind::ShuffleVector { .. } => true,
            ConstantKind::ExtractElement { .. } | ConstantKind::InsertElement { .. } => true,
            _ => false,
        }
    }

    fn expand(&mut self, body: &mut Body, value: Value, anchor: Inst) -> Value {
        let Some(constant) = value.as_constant().filter(|&it| self.is_computed(body.module, it)) else { return value };
        if let Some(&done) = self.expanded[anchor].get(&constant) {
            return done;
        }
        let ty = body.module[constant].ty;
        let result = match body.module[constant].kind.clone() {
            ConstantKind::Aggregate(members) => self.aggregate(body, ty, &members, anchor),
            ConstantKind::Splat(lane) => self.splat(body, ty, lane, anchor),
            expression => {
                let (mut kind, flags) = as_instruction(expression);
                kind.for_each_operand_mut(|operand| *operand = self.expand(body, *operand, anchor));
                body.insert(anchor, kind, ty, flags).into()
            }
        };
        self.expanded[anchor].insert(constant, result);
        result
    }

    /// Starts from the members that stay constants, and inserts the others.
    fn aggregate(&mut self, body: &mut Body, ty: Type, members: &[Constant], anchor: Inst) -> Value {
        let (mut plain, mut computed) = (members.to_vec(), Vec::new());
        for (index, member) in (0..).zip(&mut plain) {
            if self.is_computed(body.module, *member) {
                computed.push((index, self.expand(body, (*member).into(), anchor)));
                *member = body.module.poison(body.module[*member].ty);
            }
        }
        let start = body.module.aggregate(ty, plain).into();
        computed.into_iter().fold(start, |whole, (index, element)| insert_member(body, whole, index, element, anchor))
    }

    fn splat(&mut self, body: &mut Body, ty: Type, lane: Constant, anchor: Inst) -> Value {
        let (element, poison) = (self.expand(body, lane.into(), anchor), body.module.poison(ty).into());
        let lhs = insert_member(body, poison, 0, element, anchor);
        let mask = body.module.types.with_shape_of(ty, Type::I32);
        let kind = InstKind::ShuffleVector { lhs, rhs: poison, mask: body.module.zero(mask) };
        body.insert(anchor, kind, ty, Flags::NONE).into()
    }
}

fn insert_member(body: &mut Body, whole: Value, index: u32, element: Value, anchor: Inst) -> Value {
    let ty = body.type_of(whole);
    let kind = match body.module.types.lanes(ty) {
        Some(_) => InstKind::InsertElement { vector: whole, element, index: body.int(Type::I64, index.into()) },
        None => InstKind::InsertValue { aggregate: whole, element, indices: [index].into() },
    };
    body.insert(anchor, kind, ty, Flags::NONE).into()
}

fn as_instruction(expression: ConstantKind) -> (InstKind, Flags) {
    match expression {
        ConstantKind::Cast { op, value } => (InstKind::Cast { op, value: value.into() }, Flags::NONE),
        ConstantKind::Binary { op, flags, lhs, rhs } => {
            (InstKind::Binary { op, lhs: lhs.into(), rhs: rhs.into() }, flags)
        }
        ConstantKind::Gep(gep) => {
            let indices = gep.indices.iter().map(|&index| index.into()).collect();
            (InstKind::Gep { source: gep.source, base: gep.base.into(), indices }, gep.flags)
        }
        ConstantKind::ExtractElement { vector, index } => {
            (InstKind::ExtractElement { vector: vector.into(), index: index.into() }, Flags::NONE)
        }
        ConstantKind::InsertElement { vector, element, index } => {
            let [vector, element, index] = [vector, element, index].map(Value::from);
            (InstKind::InsertElement { vector, element, index }, Flags::NONE)
        }
        ConstantKind::ShuffleVector { lhs, rhs, mask } => {
            (InstKind::ShuffleVector { lhs: lhs.into(), rhs: rhs.into(), mask }, Flags::NONE)
        }
        other => unreachable!("{other:?} is no expression"),
    }
}
