//! The data layout that a release's tools work with.

use super::Release;
use crate::{
    ConstantKind, DEFAULT_DATA_LAYOUT, EntitySet, Error, Function, InstData, InstKind, Location, Module, Type,
};

/// `G` only tells passes where to put the globals that they make.
pub(super) fn drop_new_items(module: &mut Module, release: Release) {
    if let Some(text) = module.data_layout_text().filter(|_| release.before(12)) {
        module.set_data_layout(&without_item(text, "G")).expect("the items of a layout stand alone");
    }
}

fn without_item(text: &str, start: &str) -> String {
    text.split('-').filter(|item| !item.starts_with(start)).collect::<Vec<_>>().join("-")
}

/// `llc` replaces a module's layout by its own, and on x86 that aligned `i128` like `i64` until LLVM 18. This refuses a
/// struct in memory that would change shape. From LLVM 14 on it does not: llvet also prints for those releases to test
/// their `opt`, which keeps the layout.
pub(super) fn refuse_reshaped_structs(module: &Module, release: Release) -> Result<(), Error> {
    let is_x86 =
        module.triple.is_none_or(|triple| matches!(module[triple], [b'x', b'8', b'6', ..] | [b'i', _, b'8', b'6', ..]));
    if !release.before(14) || !is_x86 {
        return Ok(());
    }
    let reshaped = reshaped_types(module);
    let check = |ty: Type, location: Location| {
        let since = if reshaped.contains(ty) { 18 } else { 0 };
        release.require(since, location, || format!("`{}` with a 16-byte aligned `i128`", module.display_type(ty)))
    };
    for (_, data) in module.globals.iter() {
        check(data.value_type(), data.location)?;
        let Some(function) = data.as_function() else { continue };
        for data in function.layout.insts().map(|inst| &function[inst]) {
            type_in_memory(module, function, data).map_or(Ok(()), |ty| check(ty, data.location))?;
        }
    }
    module.constants.iter().try_for_each(|(_, data)| match &data.kind {
        ConstantKind::Gep(gep) => {
            let definition = || module.types.named_structs().iter().find(|entry| entry.0 == gep.source);
            let location = reshaped.contains(gep.source).then(definition).flatten().map(|entry| entry.1);
            check(gep.source, location.unwrap_or_default())
        }
        _ => Ok(()),
    })
}

fn type_in_memory(module: &Module, function: &Function, data: &InstData) -> Option<Type> {
    match data.kind {
        InstKind::Alloca { allocated: ty, .. } | InstKind::Gep { source: ty, .. } => Some(ty),
        InstKind::Load { .. } => Some(data.ty),
        InstKind::Store { value, .. } => Some(module.type_of(function, value)),
        _ => None,
    }
}

/// The types whose size or offsets, at any depth, depend on the layout's item for `i128`.
fn reshaped_types(module: &Module) -> EntitySet<Type> {
    let mut old = Module::default();
    old.types = module.types.clone();
    let text = without_item(module.data_layout_text().unwrap_or(DEFAULT_DATA_LAYOUT), "i128:");
    old.set_data_layout(&text).expect("the items of a layout stand alone");
    let mut reshaped = EntitySet::new();
    for ty in module.types.post_order().into_iter().filter(|&ty| module.types.is_aggregate(ty)) {
        let [before, now] = [&old, module].map(|it| it.layout_of(ty).map(|layout| (layout.size, &layout.offsets)));
        if before != now || module.types.parts(ty).iter().any(|&part| reshaped.contains(part)) {
            reshaped.insert(ty);
        }
    }
    reshaped
}
