//! The data layout that a release's tools work with.
//!
//! `llc` replaces a module's layout by its own, and on several targets that has changed its alignment of `i128`. Where the
//! two differ, an alignment that the text leaves out is stated, and a type that would change shape in memory is refused.

use super::Release;
use crate::{
    Align, Attribute, AttributeKind, AttributeList, ConstantKind, DEFAULT_DATA_LAYOUT, EntitySet, Error, ErrorKind,
    Function, InstKind, Location, Module, Type, TypeLayout,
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

/// The release from which `llc` aligns `i128` to 16 bytes on the module's target, if it once aligned it like `i64`.
fn wide_alignment_since(module: &Module) -> Option<u32> {
    match module.triple.map_or(&b"x86_64"[..], |triple| &module[triple]) {
        [b'x', b'8', b'6', ..] | [b'i', _, b'8', b'6', ..] => Some(18),
        triple => {
            let targets = ["powerpc64", "ppc64", "mips64", "sparc", "wasm"];
            targets.iter().any(|target| triple.starts_with(target.as_bytes())).then_some(20)
        }
    }
}

pub(super) fn fit_to_code_generator(module: &mut Module, release: Release) -> Result<(), Error> {
    let Some(native) = NativeLayout::of(module, release) else { return Ok(()) };
    for global in module.globals.ids().to_vec() {
        let location = module[global].location;
        module.edit_function(global, |module, function| native.fit_function(module, function, location)).transpose()?;
        let data = &module[global];
        if let Some(variable) = data.as_variable() {
            native.require_shape(module, variable.ty, location)?;
            if data.align.is_none() {
                module[global].align = native.implied_by_variable(module, variable.ty, data.is_declaration());
            }
        }
    }
    module.constants.iter().try_for_each(|(_, data)| match &data.kind {
        ConstantKind::Gep(gep) if native.reshaped.contains(gep.source) => {
            let definition = module.types.named_structs().iter().find(|entry| entry.0 == gep.source);
            native.require_shape(module, gep.source, definition.map(|entry| entry.1).unwrap_or_default())
        }
        _ => Ok(()),
    })
}

/// How a release's `llc` lays out the types of a module.
struct NativeLayout {
    release: Release,
    /// It has only the types, and that layout.
    types: Module,
    /// The types whose size or offsets, at any depth, differ from the module's.
    reshaped: EntitySet<Type>,
    /// What a refusal says of the module's `i128`.
    conflict: String,
}

impl NativeLayout {
    /// `None` if that is how the module lays them out.
    fn of(module: &Module, release: Release) -> Option<Self> {
        let since = wide_alignment_since(module)?;
        let mut text = without_item(module.data_layout_text().unwrap_or(DEFAULT_DATA_LAYOUT), "i128:");
        if !release.before(since) {
            text += if text.is_empty() { "i128:128" } else { "-i128:128" };
        }
        let mut types = Module::default();
        types.types = module.types.clone();
        types.set_data_layout(if text.is_empty() { "e" } else { &text }).expect("the items of a layout stand alone");
        let [native, stated] = [&types, module].map(|it| it.data_layout().int_align(128).abi.bytes());
        if native == stated {
            return None;
        }

        let mut reshaped = EntitySet::new();
        for ty in module.types.post_order() {
            let [theirs, ours] =
                [&types, module].map(|it| it.layout_of(ty).map(|layout| (layout.size, &layout.offsets)));
            let has_reshaped_member =
                module.types.is_aggregate(ty) && module.types.parts(ty).iter().any(|&part| reshaped.contains(part));
            if theirs != ours || has_reshaped_member {
                reshaped.insert(ty);
            }
        }
        let conflict = match release.before(since) {
            true => format!("a {stated}-byte aligned `i128`, which needs LLVM {since}"),
            false => format!("an `i128` aligned to {stated} bytes, which needs a release before {since}"),
        };
        Some(Self { release, types, reshaped, conflict })
    }

    fn require_shape(&self, module: &Module, ty: Type, location: Location) -> Result<(), Error> {
        if self.reshaped.contains(ty) {
            let (release, ty) = (self.release, module.display_type(ty));
            let message = format!("LLVM {release} cannot say `{ty}` with {}", self.conflict);
            return Err(Error::new(ErrorKind::Release, location, message));
        }
        Ok(())
    }

    /// The alignment that the module implies for `ty`, if `llc` would imply another.
    fn implied(&self, module: &Module, ty: Type, which: fn(&TypeLayout) -> Align) -> Option<Align> {
        let [theirs, ours] = [&self.types, module].map(|it| it.layout_of(ty).map(which));
        ours.filter(|_| ours != theirs)
    }

    fn implied_by_variable(&self, module: &Module, ty: Type, is_declaration: bool) -> Option<Align> {
        // Under either layout, a definition of more than 16 bytes is aligned to 16.
        match module.layout_of(ty)?.size {
            _ if is_declaration => self.implied(module, ty, |layout| layout.align),
            17.. => None,
            _ => self.implied(module, ty, |layout| layout.preferred_align),
        }
    }

    fn fit_function(&self, module: &mut Module, function: &mut Function, location: Location) -> Result<(), Error> {
        self.fit_copies(module, &mut function.attributes, location)?;
        for inst in function.layout.insts().collect::<Vec<_>>() {
            let location = function[inst].location;
            let accessed = match function[inst].kind {
                InstKind::Store { value, .. } => module.type_of(function, value),
                _ => function[inst].ty,
            };
            match &mut function[inst].kind {
                InstKind::Gep { source, .. } => self.require_shape(module, *source, location)?,
                InstKind::Alloca { allocated, align, .. } => {
                    self.require_shape(module, *allocated, location)?;
                    *align = align.or(self.implied(module, *allocated, |layout| layout.preferred_align));
                }
                InstKind::Load { align, .. } | InstKind::Store { align, .. } => {
                    // An access to a scalar does not touch its padding.
                    if module.types.is_aggregate(accessed) {
                        self.require_shape(module, accessed, location)?;
                    }
                    *align = align.or(self.implied(module, accessed, |layout| layout.align));
                }
                kind => {
                    if let Some(call) = kind.as_call_mut() {
                        self.fit_copies(module, &mut call.attributes, location)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// A `byval` argument is copied with its type's size and alignment.
    fn fit_copies(&self, module: &mut Module, list: &mut AttributeList, location: Location) -> Result<(), Error> {
        for set in &mut list.params {
            let Some(ty) = module[*set].type_of(AttributeKind::ByVal) else { continue };
            self.require_shape(module, ty, location)?;
            if let (None, Some(align)) = (module[*set].align(), self.implied(module, ty, |layout| layout.align)) {
                *set = module.with_attribute(*set, Attribute::Align(align));
            }
        }
        Ok(())
    }
}
