//! Texts that are slow to make, kept between runs in the user's cache folder.
//!
//! An entry appears whole, by renaming, so any number of runs may read and write at once. It ends with a checksum, and
//! one that is damaged counts as missing.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;

use etcetera::BaseStrategy;
use tempfile::NamedTempFile;

/// Enough for programs and tests on a few toolchains. The oldest entries go first.
const MOST_ENTRIES: usize = 12;

/// A digest of all that a text depends on.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }

    /// The last line of the entry that has this key and `text`.
    fn seal(self, text: &[u8]) -> String {
        format!("; {:016x}\n", Self::of((self.0, text)).0)
    }
}

pub(super) struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// `None` if the user has no home.
    pub fn of_user() -> Option<Self> {
        let folder = etcetera::choose_base_strategy().ok()?.cache_dir().join("llvet").join("rust");
        folder.is_absolute().then_some(Self { folder })
    }

    fn path(&self, key: Key) -> PathBuf {
        self.folder.join(format!("{:016x}.ll", key.0))
    }

    pub fn read(&self, key: Key) -> Option<Vec<u8>> {
        let mut text = fs::read(Some(self.path(key)).filter(|path| path.is_file())?).ok()?;
        let seal = text.split_off(text.len().checked_sub(key.seal(b"").len())?);
        (seal == key.seal(&text).as_bytes()).then_some(text)
    }

    pub fn write(&self, key: Key, text: &[u8]) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        let mut draft = NamedTempFile::new_in(&self.folder)?;
        draft.write_all(text)?;
        draft.write_all(key.seal(text).as_bytes())?;
        draft.persist(self.path(key))?;
        self.drop_oldest()
    }

    fn drop_oldest(&self) -> io::Result<()> {
        let mut entries: Vec<_> = self.folder.read_dir()?.flatten().collect();
        entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|metadata| metadata.modified()).ok()));
        entries.iter().skip(MOST_ENTRIES).try_for_each(|entry| fs::remove_file(entry.path()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_misplaced_entry_is_missing_until_it_is_written_again() {
        let home = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache { folder: home.path().join("a/b") }, Key::of(1));
        assert_eq!(cache.read(key), None);
        cache.write(key, b"text\n").unwrap();
        let whole = fs::read(cache.path(key)).unwrap();
        fs::write(cache.path(Key::of(2)), &whole).unwrap();
        assert_eq!(cache.read(Key::of(2)), None);
        for damaged in [&b""[..], &whole[..whole.len() - 1], &[b"T", &whole[1..]].concat()] {
            fs::write(cache.path(key), damaged).unwrap();
            assert_eq!(cache.read(key), None);
        }
        cache.write(key, b"text\n").unwrap();
        assert_eq!(cache.read(key).unwrap(), b"text\n");
    }

    #[test]
    fn the_cache_stops_growing() {
        let home = tempfile::tempdir().unwrap();
        let cache = Cache { folder: home.path().to_owned() };
        (0..MOST_ENTRIES + 3).for_each(|number| cache.write(Key::of(number), b"text\n").unwrap());
        assert_eq!(home.path().read_dir().unwrap().count(), MOST_ENTRIES);
    }
}
