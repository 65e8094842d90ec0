//! The TBAA tag with which each byte was last stored (LangRef, "'tbaa' Metadata").
//!
//! A load may not see a store whose tag cannot alias its own. A store may give memory a new type, as C allows for
//! allocated storage, and an untagged one clears it.

use std::ops::Range;

use llvet_ir::Metadata;
use rustc_hash::FxHashMap;

use crate::model::{Actor, Point};

#[derive(Clone, Copy, Debug)]
pub(crate) struct TaggedStore {
    pub tag: Metadata,
    pub point: Point,
    /// The serial of the object, since addresses are reused.
    object: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct StoredTypes {
    by_word: FxHashMap<u64, [Option<TaggedStore>; 8]>,
    may_alias: FxHashMap<(Metadata, Metadata), bool>,
}

impl StoredTypes {
    pub fn store(&mut self, object: u64, addresses: Range<u64>, tag: Option<Metadata>, point: Point) {
        let store = tag.map(|tag| TaggedStore { tag, point, object });
        for address in addresses {
            let (word, byte) = (address / 8, address as usize % 8);
            if store.is_some() {
                self.by_word.entry(word).or_default()[byte] = store;
            } else if let Some(stores) = self.by_word.get_mut(&word) {
                stores[byte] = None;
            }
        }
    }

    /// The first store that a load with `tag` would see, and may not.
    pub fn mismatch(
        &mut self,
        object: u64,
        addresses: Range<u64>,
        tag: Metadata,
        actor: &dyn Actor,
    ) -> Option<TaggedStore> {
        let seen = addresses.filter_map(|address| self.by_word.get(&(address / 8))?[address as usize % 8]);
        seen.filter(|store| store.object == object).find(|store| {
            !*self.may_alias.entry((tag, store.tag)).or_insert_with(|| actor.tags_may_alias(tag, store.tag))
        })
    }
}
