//! Turns debug records back into calls, and drops the fields of debug info that a release lacks.

use super::Release;
use crate::upgrade::declare;
use crate::{
    Call, DebugOperand, DebugRecord, DebugRecordKind, Error, Function, GlobalData, GlobalKind, InstData, InstKind,
    MdValue, Metadata, Module, Node, NodeHeader, NodeKind, Symbol, Type, Value,
};

pub(super) fn rewrite(module: &mut Module, release: Release) -> Result<(), Error> {
    for id in module.metadata.ids() {
        rewrite_node(module, id, release)?;
    }
    for global in module.globals.ids().to_vec() {
        module.edit_function(global, |module, function| rewrite_records(module, function, release));
    }
    Ok(())
}

/// The first release with a field that only adds detail.
fn field_history(kind: NodeKind, name: &[u8]) -> u32 {
    match (kind, name) {
        (_, b"targetFuncName") => 15,
        (_, b"num_extra_inhabitants" | b"specification") => 20,
        (_, b"atomGroup" | b"atomRank" | b"bitStride" | b"enumKind" | b"keyInstructions") => 21,
        (NodeKind::Label, b"coroSuspendIdx" | b"column" | b"isArtificial") => 21,
        (_, b"dataSize" | b"sourceLanguageVersion") => 22,
        (NodeKind::BasicType | NodeKind::FixedPointType, b"file" | b"scope" | b"line") => 23,
        (_, b"dialect" | b"charType") => 23,
        _ if name.starts_with(b"ptrAuth") => 19,
        _ => 0,
    }
}

/// The first release with each DWARF word that LLVM 14 lacks.
#[rustfmt::skip]
const WORDS: &[(u32, &str)] = &[
    (16, "DW_LANG_Ada2005 DW_LANG_Ada2012 DW_LANG_C17 DW_LANG_C_plus_plus_17 DW_LANG_C_plus_plus_20 DW_LANG_Crystal \
          DW_LANG_Fortran18 DW_LANG_Kotlin DW_LANG_Zig"),
    (17, "DW_LANG_Mojo"),
    (18, "DW_CC_LLVM_M68kRTD"),
    (19, "DW_CC_LLVM_PreserveNone DW_CC_LLVM_RISCVVectorCall DW_CC_LLVM_SwiftTail DW_LANG_Assembly \
          DW_LANG_CPP_for_OpenCL DW_LANG_C_sharp DW_LANG_GLSL DW_LANG_GLSL_ES DW_LANG_HIP DW_LANG_HLSL DW_LANG_Hylo \
          DW_LANG_Move DW_LANG_OpenCL_CPP DW_LANG_Ruby DW_LANG_SYCL DW_OP_LLVM_extract_bits_sext \
          DW_OP_LLVM_extract_bits_zext DW_TAG_LLVM_ptrauth_type"),
    (20, "DW_LANG_Metal"),
    (21, "DW_CC_LLVM_DeviceKernel DW_CC_LLVM_RISCVVLSCall"),
    (22, "DIFlagNameIsSimplified"),
    (23, "DW_LANG_Algol68 DW_LANG_C23 DW_LANG_C_plus_plus_23 DW_LANG_Elixir DW_LANG_Erlang DW_LANG_Fortran23 \
          DW_LANG_Gleam DW_LANG_Nim DW_LANG_Odin DW_LANG_P4 DW_LANG_V DW_LNAME_Algol68 DW_LNAME_Elixir \
          DW_LNAME_Erlang DW_LNAME_Gleam DW_LNAME_Nim DW_LNAME_Odin DW_LNAME_P4 DW_LNAME_V"),
];

fn refuse_novelties(module: &Module, node: Node, release: Release) -> Result<(), Error> {
    if matches!(node.kind, NodeKind::FixedPointType | NodeKind::SubrangeType) {
        release.require(21, node.location, || format!("`!{}`", node.kind))?;
    }
    if node.kind == NodeKind::Property {
        release.require(24, node.location, || format!("`!{}`", node.kind))?;
    }
    for (&name, &value) in node.names.iter().zip(node.operands) {
        match (&module[name], value) {
            (b"sourceLanguageName", _) => release.require(22, node.location, || "`sourceLanguageName`".to_owned())?,
            (b"size" | b"offset", MdValue::Node(_) | MdValue::Constant(_)) => {
                release.require(21, node.location, || "a computed size or offset".to_owned())?;
            }
            (_, MdValue::Words(words)) => {
                for word in module.symbols.text(words).split(" | ") {
                    let since =
                        WORDS.iter().find(|entry| entry.1.contains(word) && entry.1.split(' ').any(|it| it == word));
                    release.require(since.map_or(0, |entry| entry.0), node.location, || format!("`{word}`"))?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn rewrite_node(module: &mut Module, id: Metadata, release: Release) -> Result<(), Error> {
    let node = module.node(id);
    refuse_novelties(module, node, release)?;
    let is_known = |name: &Symbol| !release.before(field_history(node.kind, &module[*name]));
    // LLVM 14 wants a name even for a string literal.
    let needs_name = release.before(15) && node.kind == NodeKind::GlobalVariable && node.field("name").is_none();
    if needs_name || !node.names.iter().all(is_known) {
        let header = NodeHeader { kind: node.kind, distinct: node.distinct, location: node.location };
        let fields = node.names.iter().copied().zip(node.operands.iter().copied());
        let mut fields: Vec<_> = fields.filter(|field| is_known(&field.0)).collect();
        if needs_name {
            fields.insert(0, (module.symbols.intern("name"), MdValue::String(module.symbols.intern(".str"))));
        }
        module.metadata.set(id, header, fields);
    }
    Ok(())
}

fn rewrite_records(module: &mut Module, function: &mut Function, release: Release) {
    for inst in function.layout.insts().collect::<Vec<_>>() {
        let records = &mut function[inst].debug_records;
        records.retain(|record| record.kind != DebugRecordKind::DeclareValue || !release.before(22));
        if !release.before(19) {
            continue;
        }
        let records = std::mem::take(records);
        // No call may come before a phi or a pad.
        if !function[inst].kind.is_phi() && !function[inst].kind.is_pad() {
            for record in records {
                function.insert_before(inst, call_for(module, record, release));
            }
        }
    }
}

fn call_for(module: &mut Module, mut record: DebugRecord, release: Release) -> InstData {
    if release.before(16) && record.assign.take().is_some() {
        record.kind = DebugRecordKind::Value;
    }
    let mut nodes: Vec<Metadata> = record.operand.iter().map(|operand| wrap(module, operand)).collect();
    nodes.extend(std::iter::once(record.variable).chain(record.expression));
    if let Some(assign) = &record.assign {
        nodes.extend([assign.id, wrap(module, &assign.address), assign.expression]);
    }
    let ty = module.types.function(Type::VOID, &vec![Type::METADATA; nodes.len()], false);
    let name = module.name(&format!("llvm.{}", record.kind.keyword().replacen('_', ".", 1)));
    let kind = GlobalKind::Function(Box::new(Function::new(&module.types, ty)));
    let callee = declare(module, GlobalData::new(name, kind));
    let call = Call::new(ty, module.address_of(callee).into(), nodes.into_iter().map(Value::Metadata).collect());
    let mut data = InstData::new(InstKind::Call { call: Box::new(call) }, Type::VOID);
    data.attachments.set(Symbol::DBG, record.source);
    data
}

fn wrap(module: &mut Module, operand: &DebugOperand) -> Metadata {
    let (kind, values) = match operand {
        DebugOperand::Value(Value::Metadata(node)) => return *node,
        DebugOperand::Value(value) => (NodeKind::Wrapper, std::slice::from_ref(value)),
        DebugOperand::List(values) => (NodeKind::ArgList, &values[..]),
    };
    module.metadata.add(NodeHeader::new(kind), values.iter().map(|&value| (Symbol::EMPTY, value.into())))
}
