//! The attributes that later releases spell in another way.

use smallvec::SmallVec;

use crate::{
    Access, Attribute, AttributeKind, AttributeSet, Captures, Convention, MemoryEffects, MemoryLocation, Module,
    Symbol, Type,
};

/// The attribute that has replaced a keyword on a parameter or result.
#[inline]
pub(crate) fn old_value_attribute(keyword: &str) -> Option<Attribute> {
    (keyword == "nocapture").then_some(Attribute::Captures(Captures::NONE))
}

/// The attributes of a first parameter that points to `frame`.
///
/// Before LLVM 12, an interrupt handler's frame was passed by value without saying so.
pub(crate) fn with_interrupt_frame(
    module: &mut Module,
    convention: Convention,
    set: AttributeSet,
    frame: Type,
) -> AttributeSet {
    if convention.keyword() != Some("x86_intrcc") || module[set].has(AttributeKind::ByVal) {
        return set;
    }
    module.with_attribute(set, Attribute::Typed(AttributeKind::ByVal, frame))
}

/// Collects one list of a function's attributes.
#[derive(Default)]
pub(crate) struct FunctionAttributes {
    list: SmallVec<[Attribute; 4]>,
    /// What the attributes from before `memory(...)` allow together.
    old_effects: Option<MemoryEffects>,
}

impl FunctionAttributes {
    /// Takes `keyword` if `memory(...)` has replaced it, and says whether it did.
    #[inline]
    pub fn add_old_keyword(&mut self, keyword: &str) -> bool {
        let Some(effects) = old_memory_attribute(keyword) else { return false };
        self.old_effects = Some(effects.intersect(self.old_effects.unwrap_or(MemoryEffects::ANY)));
        true
    }

    pub fn add(&mut self, module: &mut Module, attribute: Attribute) {
        let Attribute::String { key, value } = attribute else {
            // This range says nothing, and was once written for an unknown `vscale`.
            return self.list.extend((attribute != Attribute::VscaleRange { min: 0, max: 0 }).then_some(attribute));
        };
        self.list.extend(match (&module[key], &module[value]) {
            (b"null-pointer-is-valid", b"true") => Some(Attribute::Flag(AttributeKind::NullPointerIsValid)),
            (b"null-pointer-is-valid", _) => None,
            (b"uniform-work-group-size", _) if value == Symbol::EMPTY => {
                Some(Attribute::String { key, value: module.symbols.intern("true") })
            }
            _ => Some(attribute),
        });
    }

    pub fn finish(mut self) -> SmallVec<[Attribute; 4]> {
        self.list.extend(self.old_effects.map(Attribute::Memory));
        self.list
    }
}

/// What a function attribute from before `memory(...)` allows.
fn old_memory_attribute(word: &str) -> Option<MemoryEffects> {
    let only = |locations: &[MemoryLocation]| {
        let none = MemoryEffects::uniform(Access::None);
        locations.iter().fold(none, |effects, &location| effects.with(location, Access::ReadWrite))
    };
    Some(match word {
        "readnone" => MemoryEffects::uniform(Access::None),
        "readonly" => MemoryEffects::uniform(Access::Read),
        "writeonly" => MemoryEffects::uniform(Access::Write),
        "argmemonly" => only(&[MemoryLocation::Argument]),
        "inaccessiblememonly" => only(&[MemoryLocation::Inaccessible]),
        "inaccessiblemem_or_argmemonly" => only(&[MemoryLocation::Argument, MemoryLocation::Inaccessible]),
        _ => return None,
    })
}
