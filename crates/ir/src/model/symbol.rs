//! Interned strings. LLVM's names and strings are bytes, and need not be UTF-8.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::Symbol;

impl Symbol {
    /// `""`, in every module.
    pub const EMPTY: Self = Self(0);
    /// `"dbg"`, the attachment that holds a source location, in every module.
    pub const DBG: Self = Self(1);
}

/// Every string of a module, end to end in one buffer.
#[derive(Clone, Debug)]
pub struct Symbols {
    bytes: Vec<u8>,
    /// Symbol `n` spans `bounds[n]..bounds[n + 1]`.
    bounds: Vec<usize>,
    /// Each id is kept with its hash, so that growing the table does not revisit the strings.
    ids: HashTable<(Symbol, u32)>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { bytes: Vec::new(), bounds: vec![0], ids: HashTable::new() };
        symbols.intern("");
        symbols.intern("dbg");
        symbols
    }
}

fn short_hash(bytes: &[u8]) -> u32 {
    FxBuildHasher.hash_one(bytes) as u32
}

/// The table takes buckets from the low bits of a hash and tags from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Symbols {
    /// The symbol for `text`, made if it is new.
    pub fn intern(&mut self, text: impl AsRef<[u8]>) -> Symbol {
        let text = text.as_ref();
        let hash = short_hash(text);
        if let Some(symbol) = self.find_hashed(text, hash) {
            return symbol;
        }
        let symbol = Symbol(self.count() as u32);
        self.bytes.extend_from_slice(text);
        self.bounds.push(self.bytes.len());
        self.ids.insert_unique(widen(hash), (symbol, hash), |&(_, hash)| widen(hash));
        symbol
    }

    /// The symbol for `text`, if the module has one.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Option<Symbol> {
        self.find_hashed(text.as_ref(), short_hash(text.as_ref()))
    }

    fn find_hashed(&self, text: &[u8], hash: u32) -> Option<Symbol> {
        self.ids.find(widen(hash), |&(id, other)| other == hash && self.bytes(id) == text).map(|&(id, _)| id)
    }

    /// The exact bytes of `symbol`.
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let index = symbol.0 as usize;
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }

    /// `symbol` as text, with bytes that are not UTF-8 replaced.
    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }

    /// How many symbols there are. Their indices are dense.
    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }
}
