//! The TBAA tag with which each byte was last stored (LangRef, "'tbaa' Metadata").
//!
//! A load may not see a store whose tag cannot alias its own. A store may give memory a new type, as C allows for
//! allocated storage, and an untagged one clears it.

use std::ops::Range;

use llvet_ir::Metadata;
use rustc_hash::FxHashMap;

use crate::model::{Actor, Point, words};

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

fn bytes_in(mask: u8) -> impl Iterator<Item = usize> {
    (0..8).filter(move |byte| mask >> byte & 1 != 0)
}

impl StoredTypes {
    pub fn store(&mut self, object: u64, addresses: Range<u64>, tag: Option<Metadata>, point: Point) {
        let store = tag.map(|tag| TaggedStore { tag, point, object });
        for (word, mask) in words(addresses) {
            let stores =
                if store.is_some() { Some(self.by_word.entry(word).or_default()) } else { self.by_word.get_mut(&word) };
            if let Some(stores) = stores {
                bytes_in(mask).for_each(|byte| stores[byte] = store);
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
        let mut allowed = tag;
        for (word, mask) in words(addresses) {
            let Some(stores) = self.by_word.get(&word) else { continue };
            for store in bytes_in(mask).filter_map(|byte| stores[byte]).filter(|store| store.object == object) {
                let ask = || actor.tags_may_alias(tag, store.tag);
                if store.tag != allowed && !*self.may_alias.entry((tag, store.tag)).or_insert_with(ask) {
                    return Some(store);
                }
                allowed = store.tag;
            }
        }
        None
    }
}
