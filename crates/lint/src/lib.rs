//! Lints: what LLVM accepts, but no correct program means (internal to llvet).
//!
//! Each looks only at literals and at what a module states, so none guesses. They expect a module that has been
//! verified, and pass over unreachable blocks.

mod accesses;
mod body;
mod calls;
mod literals;
mod relocation;
mod stack;

use llvet_ir::analysis::Cfg;
use llvet_ir::findings::{Finding, Rule};
use llvet_ir::{InstKind, Location, Module, Name, Parsed, SecondaryMap, Type};
use llvet_semantics::decoded::Intrinsic;
use rustc_hash::FxHashSet;

use crate::body::LintedFunction;

/// The warnings of [`lint`], and those that only the text shows.
pub fn lint_parsed(parsed: &Parsed) -> Vec<Finding> {
    let mut findings = lint(&parsed.module);
    findings.extend(parsed.notes.iter().cloned().map(Finding::from).filter(|finding| !finding.is_error()));
    findings.sort_by_key(|finding| finding.location);
    findings
}

/// Every lint's warnings on a valid module.
pub fn lint(module: &Module) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut types = module.types.named_structs().to_vec();
    let mut addresses = accesses::Addresses::new(module);
    let mut effects = SecondaryMap::new();
    for (global, _) in module.functions() {
        effects[global] = Intrinsic::of(module, global).and_then(Intrinsic::as_effect);
    }
    for (global, data) in module.globals.iter() {
        types.push((data.value_type(), data.location));
        let Some(function) = data.as_function() else { continue };
        findings.extend(calls::unknown_intrinsic(module, global).map(|finding| finding.at(data.location)));
        let (body, cfg) = (LintedFunction { module, function, effects: &effects }, Cfg::new(function));
        let blocks = cfg.reverse_postorder();
        addresses.enter_function();
        for inst in blocks.iter().flat_map(|&block| function.layout.block_insts(block)) {
            let data = &function[inst];
            let finding = addresses
                .visit(body, inst)
                .or_else(|| literals::check(body, data))
                .or_else(|| calls::check(body, data));
            findings.extend(finding.map(|finding| finding.at(data.location)));
            if let InstKind::Alloca { allocated: ty, .. } | InstKind::Gep { source: ty, .. } = data.kind {
                types.push((ty, data.location));
            }
        }
        findings.extend(relocation::check(body, &cfg, &blocks));
        findings.extend(stack::check(body, &cfg, &blocks));
    }
    findings.extend(padded_vectors(module, types));
    findings
}

/// Looks at each type and its parts once, at the first of the places given for it.
fn padded_vectors(module: &Module, uses: Vec<(Type, Location)>) -> Vec<Finding> {
    let is_literal = |ty: &&Type| module.types.as_struct(**ty).is_none_or(|data| data.name == Name::None);
    let mut findings = Vec::new();
    let mut seen = FxHashSet::default();
    for (root, location) in uses {
        let mut pending = Vec::from_iter(seen.insert(root).then_some(root));
        while let Some(ty) = pending.pop() {
            findings.extend(padded_vector(module, ty).map(|finding| finding.at(location)));
            pending.extend(module.types.parts(ty).iter().filter(is_literal).filter(|&&part| seen.insert(part)));
        }
    }
    findings
}

fn padded_vector(module: &Module, ty: Type) -> Option<Finding> {
    let fields = &module.types.as_struct(ty).filter(|data| data.packed)?.fields;
    fields.iter().find_map(|&field| {
        let layout =
            module.types.lanes(field).and(module.layout_of(field)).filter(|layout| layout.size > layout.store_size)?;
        let (field, size, stored) = (module.display_type(field), layout.size, layout.store_size);
        Some(Finding::new(
            Rule::PackedVectorPadding,
            format!("`{field}` takes {size} bytes in a packed struct, not {stored}"),
        ))
    })
}
