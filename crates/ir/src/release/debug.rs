//! Turns debug records back into calls, and drops the details of debug info that a release lacks.

use super::Release;
use crate::upgrade::declare;
use crate::{
    Call, ConstantKind, DebugOperand, DebugRecord, DebugRecordKind, Error, Function, GlobalData, GlobalKind, InstData,
    InstKind, MdValue, Metadata, Module, Node, NodeHeader, NodeKind, Symbol, Type, Value,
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
        (_, b"apinotes" | b"dataLocation" | b"defaulted" | b"rangesBaseAddress" | b"sdk" | b"sysroot") => 11,
        (NodeKind::Module, b"file" | b"line") => 11,
        (_, b"allocated" | b"associated" | b"isDecl" | b"rank") => 12,
        (_, b"annotations" | b"stringLocationExpression") | (NodeKind::ImportedEntity, b"elements") => 14,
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

/// The first release with each DWARF word that LLVM 10 lacks, apart from the operations of expressions.
#[rustfmt::skip]
const WORDS: &[(u32, &str)] = &[
    (11, "CSK_SHA256"),
    (13, "DW_TAG_set_type"),
    (14, "DW_TAG_immutable_type DW_TAG_namelist"),
    (16, "DW_LANG_Ada2005 DW_LANG_Ada2012 DW_LANG_C17 DW_LANG_C_plus_plus_17 DW_LANG_C_plus_plus_20 DW_LANG_Crystal \
          DW_LANG_Fortran18 DW_LANG_Kotlin DW_LANG_Zig"),
    (17, "DW_LANG_Mojo"),
    (18, "DW_CC_LLVM_M68kRTD"),
    (19, "DW_CC_LLVM_PreserveNone DW_CC_LLVM_RISCVVectorCall DW_CC_LLVM_SwiftTail DW_LANG_Assembly \
          DW_LANG_CPP_for_OpenCL DW_LANG_C_sharp DW_LANG_GLSL DW_LANG_GLSL_ES DW_LANG_HIP DW_LANG_HLSL DW_LANG_Hylo \
          DW_LANG_Move DW_LANG_OpenCL_CPP DW_LANG_Ruby DW_LANG_SYCL DW_TAG_LLVM_ptrauth_type \
          DW_TAG_template_alias"),
    (20, "DW_LANG_Metal"),
    (21, "DW_CC_LLVM_DeviceKernel DW_CC_LLVM_RISCVVLSCall"),
    (22, "DIFlagNameIsSimplified"),
    (23, "DW_LANG_Algol68 DW_LANG_C23 DW_LANG_C_plus_plus_23 DW_LANG_Elixir DW_LANG_Erlang DW_LANG_Fortran23 \
          DW_LANG_Gleam DW_LANG_Nim DW_LANG_Odin DW_LANG_P4 DW_LANG_V DW_LNAME_Algol68 DW_LNAME_Elixir \
          DW_LNAME_Erlang DW_LNAME_Gleam DW_LNAME_Nim DW_LNAME_Odin DW_LNAME_P4 DW_LNAME_V"),
];

/// The first release whose verifier accepts every operation of an expression; 0 for any other node.
fn expression_history(module: &Module, id: Metadata) -> u32 {
    let since = |operand: &MdValue| {
        let MdValue::Words(word) = *operand else { return None };
        Some(match module[word].strip_prefix(b"DW_OP_")? {
            b"push_object_address" => 11,
            b"consts" | b"over" | b"LLVM_implicit_pointer" => 12,
            b"LLVM_arg" | b"LLVM_entry_value" => 13,
            b"eq" | b"ne" | b"gt" | b"ge" | b"lt" | b"le" => 17,
            b"LLVM_extract_bits_sext" | b"LLVM_extract_bits_zext" => 19,
            b"abs" | b"neg" | b"rot" => 22,
            _ => 0,
        })
    };
    let node = module.node(id);
    if node.kind == NodeKind::Expression { node.operands.iter().filter_map(since).max().unwrap_or(0) } else { 0 }
}

fn refuse_novelties(module: &Module, node: Node, release: Release) -> Result<(), Error> {
    let since = match node.kind {
        NodeKind::GenericSubrange | NodeKind::StringType => 12,
        NodeKind::FixedPointType | NodeKind::SubrangeType => 21,
        NodeKind::Property => 24,
        _ => 0,
    };
    release.require(since, node.location, || format!("`!{}`", node.kind))?;
    for (&name, &value) in node.names.iter().zip(node.operands) {
        let since = value.as_node().map_or(0, |child| expression_history(module, child));
        release.require(since, node.location, || "an operation of this `!DIExpression`".to_owned())?;
        match (&module[name], value) {
            (b"sourceLanguageName", _) => release.require(22, node.location, || "`sourceLanguageName`".to_owned())?,
            (b"size" | b"offset", MdValue::Node(_) | MdValue::Constant(_)) => {
                release.require(21, node.location, || "a computed size or offset".to_owned())?;
            }
            (b"upperBound" | b"stride", _) | (b"lowerBound", MdValue::Node(_)) => {
                release.require(11, node.location, || "these bounds of a subrange".to_owned())?;
            }
            (b"count", MdValue::Node(count)) if module.node(count).kind == NodeKind::Expression => {
                release.require(13, node.location, || "a computed count".to_owned())?;
            }
            (b"value", MdValue::Words(_)) if node.kind == NodeKind::Enumerator => {
                release.require(11, node.location, || "an enumerator of more than 64 bits".to_owned())?;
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
    let has_all = node.names.iter().all(is_known);
    let header = NodeHeader { kind: node.kind, distinct: node.distinct, location: node.location };
    let fields = node.names.iter().copied().zip(node.operands.iter().copied());
    let mut fields: Vec<_> = fields.filter(|field| is_known(&field.0)).collect();
    let old = old_field(module, id, release).map(|(name, value)| (module.symbols.intern(name), value));
    if let Some(old) = old {
        match fields.iter_mut().find(|field| field.0 == old.0) {
            Some(field) => *field = old,
            None => fields.insert(0, old),
        }
    }
    if old.is_some() || !has_all {
        module.metadata.set(id, header, fields);
    }
    Ok(())
}

/// A field that the release's verifier wants otherwise, lest it strip all debug info.
fn old_field(module: &mut Module, id: Metadata, release: Release) -> Option<(&'static str, MdValue)> {
    let node = module.node(id);
    let lacks = |name| node.field(name).is_none();
    match node.kind {
        // Even a string literal needed a name.
        NodeKind::GlobalVariable if release.before(15) && lacks("name") => {
            Some(("name", MdValue::String(module.symbols.intern(".str"))))
        }
        NodeKind::Subrange if release.before(19) && lacks("count") && lacks("upperBound") => {
            Some(("count", MdValue::Negative(-1)))
        }
        NodeKind::CompositeType if release.before(12) => {
            let needs_file = matches!(&*node.text("tag")?, "DW_TAG_class_type" | "DW_TAG_union_type");
            let has_file = node.child("file").and_then(|file| file.text("filename")).is_some_and(|it| !it.is_empty());
            (needs_file && !has_file).then(|| ("file", MdValue::Node(unknown_file(module))))
        }
        // A static member.
        NodeKind::DerivedType if release.before(18) && node.text("tag")? == "DW_TAG_variable" => {
            Some(("tag", MdValue::Words(module.symbols.intern("DW_TAG_member"))))
        }
        NodeKind::Subprogram if release.before(17) => {
            let all = node.child("retainedNodes")?.operands;
            let is_local = |id| matches!(module.node(id).kind, NodeKind::LocalVariable | NodeKind::Label);
            let kept: Vec<_> = all.iter().copied().filter(|it| it.as_node().is_some_and(is_local)).collect();
            (kept.len() < all.len()).then(|| ("retainedNodes", MdValue::Node(module.metadata.add_tuple(kept))))
        }
        _ => None,
    }
}

fn unknown_file(module: &mut Module) -> Metadata {
    let fields = [("filename", "<unknown>"), ("directory", "")];
    let fields = fields.map(|(name, text)| (module.symbols.intern(name), MdValue::String(module.symbols.intern(text))));
    module.metadata.add(NodeHeader::new(NodeKind::File), fields)
}

/// Makes a record that the release cannot say mark its variable, or its fragment of that, as optimised out.
fn forget_new_location(module: &mut Module, record: &mut DebugRecord, release: Release) {
    let Some(expression) = record.expression else { return };
    let is_list = matches!(record.operand, Some(DebugOperand::List(_)));
    let expressions = std::iter::once(expression).chain(record.assign.as_ref().map(|assign| assign.expression));
    let since = expressions.map(|it| expression_history(module, it)).fold(if is_list { 13 } else { 0 }, u32::max);
    if !release.before(since) {
        return;
    }
    let fragment = match *module.node(expression).operands {
        [.., word @ MdValue::Words(name), offset, size] if &module[name] == b"DW_OP_LLVM_fragment" => {
            vec![word, offset, size]
        }
        _ => Vec::new(),
    };
    let fragment = fragment.into_iter().map(|operand| (Symbol::EMPTY, operand));
    record.expression = Some(module.metadata.add(NodeHeader::new(NodeKind::Expression), fragment));
    let ty = if record.kind == DebugRecordKind::Declare { Type::PTR } else { Type::I1 };
    record.operand = Some(DebugOperand::Value(module.constants.intern(ty, ConstantKind::Undef).into()));
    if record.assign.take().is_some() {
        record.kind = DebugRecordKind::Value;
    }
}

fn rewrite_records(module: &mut Module, function: &mut Function, release: Release) {
    for inst in function.layout.insts().collect::<Vec<_>>() {
        let records = &mut function[inst].debug_records;
        records.retain(|record| record.kind != DebugRecordKind::DeclareValue || !release.before(22));
        records.iter_mut().for_each(|record| forget_new_location(module, record, release));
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
