//! Turns calls of the `llvm.dbg.*` intrinsics into debug records.

use crate::{
    DebugAssign, DebugOperand, DebugRecord, DebugRecordKind, Error, ErrorKind, Function, Inst, InstData, MdValue,
    Metadata, Module, NodeHeader, NodeKind, Symbol, Value,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intrinsic {
    Record(DebugRecordKind),
    /// `llvm.dbg.addr`, which is the value behind a pointer.
    Address,
}

impl Intrinsic {
    /// From the name after `llvm.`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name.strip_prefix("dbg.")? {
            "addr" => Some(Self::Address),
            rest => DebugRecordKind::from_keyword(&format!("dbg_{rest}")).map(Self::Record),
        }
    }
}

/// Replaces `calls`, which are in the function's order. A malformed one is dropped, as LLVM drops broken debug info.
pub(super) fn make_records(
    module: &mut Module,
    function: &mut Function,
    calls: &[(Inst, Intrinsic)],
    notes: &mut Vec<Error>,
) {
    // The records of a run of calls gather here, so that each is moved once.
    let mut run = Vec::new();
    for (index, &(inst, intrinsic)) in calls.iter().enumerate() {
        run.append(&mut function[inst].debug_records);
        match record(module, &function[inst], intrinsic) {
            Some(record) => run.push(record),
            None => {
                let message = "this debug intrinsic is malformed or has no '!dbg' location, and is ignored";
                notes.push(Error::new(ErrorKind::Invalid, function[inst].location, message));
            }
        }
        if function.layout.next_inst(inst) != calls.get(index + 1).map(|next| next.0) {
            function[inst].debug_records = std::mem::take(&mut run);
        }
        function.remove_inst(inst);
    }
}

fn record(module: &mut Module, data: &InstData, intrinsic: Intrinsic) -> Option<DebugRecord> {
    let mut args = data.kind.as_call()?.args.clone();
    let kind = if let Intrinsic::Record(kind) = intrinsic { kind } else { DebugRecordKind::Value };
    // Before LLVM 6, an offset came second.
    if kind == DebugRecordKind::Value && args.len() == 4 && module.is_zero(args[1].as_constant()?) {
        args.remove(1);
    }
    let node = |value: Value| match value {
        Value::Metadata(node) if !matches!(module.node(node).kind, NodeKind::Wrapper | NodeKind::ArgList) => Some(node),
        _ => None,
    };
    let (value, variable, mut expression, assign) = match (kind, &args[..]) {
        (DebugRecordKind::Label, &[label]) => (None, label, None, None),
        (DebugRecordKind::Assign, &[value, variable, expression, id, address, address_expression]) => {
            let assign = DebugAssign {
                id: node(id)?,
                address: operand(module, address)?,
                expression: node(address_expression)?,
            };
            (Some(operand(module, value)?), variable, Some(node(expression)?), Some(Box::new(assign)))
        }
        (DebugRecordKind::Label | DebugRecordKind::Assign, _) => return None,
        (_, &[value, variable, expression]) => (Some(operand(module, value)?), variable, Some(node(expression)?), None),
        _ => return None,
    };
    let (variable, source) = (node(variable)?, data.attachments.get(Symbol::DBG)?);
    if intrinsic == Intrinsic::Address {
        expression = Some(with_dereference(module, expression?)?);
    }
    Some(DebugRecord { kind, operand: value, variable, expression, assign, source, location: data.location })
}

fn operand(module: &Module, arg: Value) -> Option<DebugOperand> {
    let Value::Metadata(node) = arg else { return None };
    let node = module.node(node);
    let mut values = node.operands.iter().map(|operand| operand.as_value());
    Some(match node.kind {
        NodeKind::ArgList => DebugOperand::List(values.collect::<Option<_>>()?),
        NodeKind::Wrapper => DebugOperand::Value(values.next()?.unwrap_or(arg)),
        _ => DebugOperand::Value(arg),
    })
}

/// `expression` with `DW_OP_deref` at its end, or before the operations that must stay last.
fn with_dereference(module: &mut Module, expression: Metadata) -> Option<Metadata> {
    let node = Some(module.node(expression)).filter(|node| node.kind == NodeKind::Expression)?;
    let (header, mut elements) =
        (NodeHeader { location: node.location, ..NodeHeader::new(node.kind) }, node.operands.to_vec());
    let [deref, fragment, stack_value] = ["DW_OP_deref", "DW_OP_LLVM_fragment", "DW_OP_stack_value"]
        .map(|word| MdValue::Words(module.symbols.intern(word)));
    elements
        .insert(elements.iter().position(|&it| it == fragment || it == stack_value).unwrap_or(elements.len()), deref);
    Some(module.metadata.add(header, elements.into_iter().map(|element| (Symbol::EMPTY, element))))
}
