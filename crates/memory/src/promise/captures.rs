//! Which call took away the permission that a key lacks.

use crate::model::{Key, Promise};

/// The promises behind recent keys that `captures` restricts, by a hash of the key. Only reports read it.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecentCaptures(Vec<Option<(Key, Promise)>>);

impl RecentCaptures {
    const LENGTH: usize = 1024;

    #[inline]
    fn index(key: Key) -> usize {
        (key.generation() as usize * 31 + key.slot().index()) % Self::LENGTH
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<Promise> {
        let (known, promise) = (*self.0.get(Self::index(key))?)?;
        (known == key).then_some(promise)
    }

    #[inline]
    pub fn insert(&mut self, key: Key, promise: Promise) {
        if self.0.is_empty() {
            self.0.resize(Self::LENGTH, None);
        }
        self.0[Self::index(key)] = Some((key, promise));
    }
}
