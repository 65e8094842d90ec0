//! Weakens attributes until a release can spell them.

use rustc_hash::FxHashMap;

use super::Release;
use crate::{
    Access, Attribute, AttributeKind, AttributeList, AttributeSet, Captures, Error, Location, MemoryEffects,
    MemoryLocation, Module,
};

/// What becomes of an attribute that a release lacks.
enum Fate {
    /// It is a promise or a hint.
    Dropped,
    /// It changes the code that is generated.
    Refused,
}

fn history(kind: AttributeKind) -> (u32, Fate) {
    use AttributeKind::*;
    match kind {
        NoMerge | NoUndef => (11, Fate::Dropped),
        Preallocated => (11, Fate::Refused),
        Hot | MustProgress | NoCallback | NoProfile => (12, Fate::Dropped),
        ByRef => (12, Fate::Refused),
        VscaleRange => (13, Fate::Dropped),
        NoSanitizeCoverage | SwiftAsync => (13, Fate::Refused),
        DisableSanitizerInstrumentation => (14, Fate::Refused),
        AllocAlign | AllocKind | AllocPtr => (15, Fate::Dropped),
        FnRetThunkExtern | NoSanitizeBounds | PresplitCoroutine => (15, Fate::Refused),
        SkipProfile => (16, Fate::Dropped),
        NoFpClass => (17, Fate::Dropped),
        CoroOnlyDestroyWhenComplete | DeadOnUnwind | OptDebug | Writable => (18, Fate::Dropped),
        Initializes | Range => (19, Fate::Dropped),
        HybridPatchable | SanitizeNumericalStability => (19, Fate::Refused),
        CoroElideSafe | NoDivergenceSource | NoExt => (20, Fate::Dropped),
        SanitizeRealtime | SanitizeRealtimeBlocking | SanitizeType => (20, Fate::Refused),
        DeadOnReturn => (21, Fate::Dropped),
        NoCreateUndefOrPoison => (22, Fate::Dropped),
        SanitizeAllocToken => (22, Fate::Refused),
        Flatten | NoIpa => (23, Fate::Dropped),
        NoFreeObj => (24, Fate::Dropped),
        SanitizeConcurrency => (24, Fate::Refused),
        _ => (0, Fate::Dropped),
    }
}

struct Weakener {
    release: Release,
    done: FxHashMap<AttributeSet, AttributeSet>,
}

pub(super) fn weaken(module: &mut Module, release: Release) -> Result<(), Error> {
    let mut weakener = Weakener { release, done: FxHashMap::default() };
    for global in module.globals.ids().to_vec() {
        let location = module[global].location;
        let outcome = module.edit_function(global, |module, function| {
            drop_poison_promises(module, &mut function.attributes, release);
            weakener.list(module, &mut function.attributes, location)?;
            for inst in function.layout.insts() {
                let data = &mut function.insts[inst];
                if let Some(call) = data.kind.as_call_mut() {
                    // An intrinsic accesses what its pointers point to, and some need their `align`.
                    if !module.direct_callee(call).is_some_and(|callee| module.is_intrinsic(callee)) {
                        drop_poison_promises(module, &mut call.attributes, release);
                    }
                    weakener.list(module, &mut call.attributes, data.location)?;
                }
            }
            Ok(())
        });
        outcome.transpose()?;
    }
    Ok(())
}

/// Before LLVM 12, breaking `nonnull` or `align` was undefined behaviour, as it now is only beside `noundef`.
fn drop_poison_promises(module: &mut Module, list: &mut AttributeList, release: Release) {
    use AttributeKind::{Align, NoUndef, NonNull};
    for set in std::iter::once(&mut list.result).chain(&mut list.params).filter(|_| release.before(12)) {
        let attributes = &module[*set];
        // Beside `byval` and its kin, `align` is part of how the argument is passed.
        let is_in_memory = attributes.iter().any(|it| matches!(it, Attribute::Typed(..)));
        if (attributes.has(Align) || attributes.has(NonNull)) && !attributes.has(NoUndef) && !is_in_memory {
            *set = module.filter_attributes(*set, |it| !matches!(it.kind(), Align | NonNull));
        }
    }
}

impl Weakener {
    fn list(&mut self, module: &mut Module, list: &mut AttributeList, location: Location) -> Result<(), Error> {
        if list.params.iter().any(|&set| module[set].has(AttributeKind::AlignStack)) {
            self.release.require(13, location, || "`alignstack` on a parameter".to_owned())?;
        }
        for set in [&mut list.function, &mut list.result].into_iter().chain(&mut list.params) {
            if !self.done.contains_key(set) {
                let mut kept = Vec::new();
                for attribute in module[*set].clone().iter() {
                    kept.extend(self.attribute(module, attribute, location)?);
                }
                self.done.insert(*set, module.attribute_set(kept));
            }
            *set = self.done[set];
        }
        Ok(())
    }

    fn attribute(&self, module: &mut Module, it: &Attribute, location: Location) -> Result<Option<Attribute>, Error> {
        let release = self.release;
        match history(it.kind()) {
            (since, Fate::Dropped) if release.before(since) => return Ok(None),
            (since, _) => release.require(since, location, || format!("`{}`", it.kind()))?,
        }
        Ok(match *it {
            Attribute::DeadOnReturn(_) => None,
            Attribute::Align(align) => Some(Attribute::Align(align.min(release.largest_alignment()))),
            Attribute::Typed(kind @ AttributeKind::Sret, _) if release.before(12) => Some(Attribute::Flag(kind)),
            Attribute::Typed(kind @ AttributeKind::InAlloca, _) if release.before(13) => Some(Attribute::Flag(kind)),
            Attribute::Flag(AttributeKind::NullPointerIsValid) if release.before(11) => {
                let [key, value] = ["null-pointer-is-valid", "true"].map(|text| module.symbols.intern(text));
                Some(Attribute::String { key, value })
            }
            // LLVM 10 would call a function of this name.
            Attribute::String { key, value } if &module[key] == b"probe-stack" && &module[value] == b"inline-asm" => {
                release.require(11, location, || "an inline stack probe".to_owned())?;
                Some(it.clone())
            }
            Attribute::Range { lower, upper } if lower == upper && release.before(20) => None,
            Attribute::Captures(captures) if captures != Captures::NONE && release.before(21) => None,
            Attribute::UwTable { .. } if release.before(15) => Some(Attribute::UwTable { sync: false }),
            Attribute::Memory(effects) => {
                let effects = merge_new_locations(effects, release);
                let unspellable = release.before(16) && old_memory_keywords(effects).next().is_none();
                (!unspellable).then_some(Attribute::Memory(effects))
            }
            Attribute::String { key, value } if &module[key] == b"frame-pointer" => {
                let value = match &module[value] {
                    b"non-leaf-no-reserve" if release.before(22) => module.symbols.intern("non-leaf"),
                    b"reserved" if release.before(19) => module.symbols.intern("all"),
                    _ => value,
                };
                Some(Attribute::String { key, value })
            }
            _ => Some(it.clone()),
        })
    }
}

fn union(a: Access, b: Access) -> Access {
    Access::ALL[a as usize | b as usize]
}

/// Counts each kind of memory that `release` cannot name under the kind that it used to be part of.
fn merge_new_locations(mut effects: MemoryEffects, release: Release) -> MemoryEffects {
    use MemoryLocation::{Errno, Inaccessible, Other, Target0, Target1};
    let history = [(21, Errno, Other), (22, Target0, Inaccessible), (22, Target1, Inaccessible)];
    for (_, new, old) in history.into_iter().filter(|entry| release.before(entry.0)) {
        effects = effects.with(old, union(effects.get(old), effects.get(new)));
        // The printer leaves out what equals the default.
        effects = effects.with(new, effects.get(Other));
    }
    effects
}

/// The strongest attributes from before `memory(...)` that allow all of `effects`.
pub(crate) fn old_memory_keywords(effects: MemoryEffects) -> impl Iterator<Item = &'static str> {
    let [argument, inaccessible, other] =
        [MemoryLocation::Argument, MemoryLocation::Inaccessible, MemoryLocation::Other].map(|it| effects.get(it));
    let access = match union(union(argument, inaccessible), other) {
        Access::None => Some("readnone"),
        Access::Read => Some("readonly"),
        Access::Write => Some("writeonly"),
        Access::ReadWrite => None,
    };
    let place = match [argument, inaccessible, other].map(|access| access != Access::None) {
        [true, false, false] => Some("argmemonly"),
        [false, true, false] => Some("inaccessiblememonly"),
        [true, true, false] => Some("inaccessiblemem_or_argmemonly"),
        _ => None,
    };
    place.into_iter().chain(access)
}
