//! Interned sets of attributes, and the sets of one function or call. Attribute groups are resolved while reading.

use crate::{Align, Attribute, AttributeKind, AttributeSet, Captures, Constant, MemoryEffects, Module, Symbol, Type};

impl AttributeSet {
    /// No attributes, in every module.
    pub const EMPTY: Self = Self(0);
}

impl Default for AttributeSet {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The contents of an [`AttributeSet`]: sorted, with at most one attribute of a kind or string key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    kinds: u128,
    list: Box<[Attribute]>,
}

const _: () = assert!(AttributeKind::ALL.len() <= 128);

/// The payload of the attribute of one kind.
macro_rules! payload {
    ($set:expr, $kind:ident) => {
        if let Some(Attribute::$kind(payload)) = $set.get(AttributeKind::$kind) { Some(payload) } else { None }
    };
}

impl Attributes {
    /// Whether there is an attribute of this kind.
    #[inline]
    pub fn has(&self, kind: AttributeKind) -> bool {
        self.kinds >> kind as u32 & 1 != 0
    }

    /// The attribute of this kind.
    pub fn get(&self, kind: AttributeKind) -> Option<&Attribute> {
        let before = self.kinds & ((1 << kind as u32) - 1);
        self.has(kind).then(|| &self.list[before.count_ones() as usize])
    }

    /// Every attribute.
    pub fn iter(&self) -> std::slice::Iter<'_, Attribute> {
        self.list.iter()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The type of `byval`, `sret` or another [`Attribute::Typed`].
    pub fn type_of(&self, kind: AttributeKind) -> Option<Type> {
        if let Some(Attribute::Typed(_, ty)) = self.get(kind) { Some(*ty) } else { None }
    }

    /// `align`
    pub fn align(&self) -> Option<Align> {
        payload!(self, Align).copied()
    }

    /// `dereferenceable`
    pub fn dereferenceable(&self) -> Option<u64> {
        payload!(self, Dereferenceable).copied()
    }

    /// `dereferenceable_or_null`
    pub fn dereferenceable_or_null(&self) -> Option<u64> {
        payload!(self, DereferenceableOrNull).copied()
    }

    /// `memory`, or [`MemoryEffects::ANY`].
    pub fn memory(&self) -> MemoryEffects {
        payload!(self, Memory).copied().unwrap_or(MemoryEffects::ANY)
    }

    /// `captures`, or [`Captures::ALL`].
    pub fn captures(&self) -> Captures {
        payload!(self, Captures).copied().unwrap_or(Captures::ALL)
    }

    /// The classes that `nofpclass` excludes, or 0.
    pub fn no_fp_class(&self) -> u16 {
        payload!(self, NoFpClass).copied().unwrap_or(0)
    }

    /// The byte ranges of `initializes`, or none.
    pub fn initializes(&self) -> &[(i64, i64)] {
        payload!(self, Initializes).map_or(&[], |ranges| ranges)
    }

    /// The bounds of `range`.
    pub fn range(&self) -> Option<(Constant, Constant)> {
        if let Some(Attribute::Range { lower, upper }) = self.get(AttributeKind::Range) {
            Some((*lower, *upper))
        } else {
            None
        }
    }
}

/// The attributes of a function or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeList {
    /// Those of the function itself.
    pub function: AttributeSet,
    /// Those of its result.
    pub result: AttributeSet,
    /// Those of its parameters. The list may stop early: read it through [`AttributeList::param`].
    pub params: Vec<AttributeSet>,
}

impl AttributeList {
    /// The attributes of parameter `index`.
    pub fn param(&self, index: usize) -> AttributeSet {
        self.params.get(index).copied().unwrap_or_default()
    }

    /// Replaces the attributes of parameter `index`.
    pub fn set_param(&mut self, index: usize, set: AttributeSet) {
        if index < self.params.len() || set != AttributeSet::EMPTY {
            self.params.resize(self.params.len().max(index + 1), AttributeSet::EMPTY);
            self.params[index] = set;
        }
    }

    /// Drops the attributes of parameter `index`, and moves the later ones down.
    pub fn remove_param(&mut self, index: usize) {
        if index < self.params.len() {
            self.params.remove(index);
        }
    }
}

impl Module {
    /// The set of `attributes`. Of two with one kind or string key, the later wins.
    pub fn attribute_set(&mut self, attributes: impl IntoIterator<Item = Attribute>) -> AttributeSet {
        let mut list: Vec<Attribute> = attributes.into_iter().collect();
        let key = |attribute: &Attribute| match attribute {
            Attribute::String { key, .. } => (AttributeKind::String, self.symbols.bytes(*key)),
            _ => (attribute.kind(), &[][..]),
        };
        list.reverse();
        list.sort_by_key(key);
        list.dedup_by_key(|attribute| key(attribute));
        let kinds = list.iter().fold(0, |kinds, attribute| kinds | 1 << attribute.kind() as u32);
        self.attribute_sets.intern(Attributes { kinds, list: list.into() })
    }

    /// `set` with one attribute added or replaced.
    pub fn with_attribute(&mut self, set: AttributeSet, attribute: Attribute) -> AttributeSet {
        let list = self[set].list.to_vec();
        self.attribute_set(list.into_iter().chain([attribute]))
    }

    /// `set` with only the attributes that `keep` accepts.
    pub fn filter_attributes(&mut self, set: AttributeSet, mut keep: impl FnMut(&Attribute) -> bool) -> AttributeSet {
        let list: Vec<Attribute> = self[set].iter().filter(|attribute| keep(attribute)).cloned().collect();
        self.attribute_set(list)
    }

    /// The value of the quoted attribute `key` in `set`.
    pub fn string_attribute(&self, set: AttributeSet, key: &str) -> Option<Symbol> {
        let wanted = self.symbols.find(key)?;
        self[set].iter().find_map(|attribute| match *attribute {
            Attribute::String { key, value } if key == wanted => Some(value),
            _ => None,
        })
    }
}
