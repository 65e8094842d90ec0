//! Writes names and strings, and numbers what has no name.

use std::hash::Hash;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Writer;
use crate::parse::is_name_byte;
use crate::{Block, Function, Global, Inst, Name, Symbol, Type};

/// Numbers things in the order in which they are first met.
pub(super) struct Numbering<T> {
    pub order: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { order: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.order.push(item);
            self.order.len() - 1
        })
    }
}

/// The names that a function's text uses.
pub(super) struct LocalNames<'a> {
    pub function: &'a Function,
    pub params: Vec<Name>,
    pub blocks: SecondaryMap<Block, Name>,
    pub insts: SecondaryMap<Inst, Name>,
}

impl<'a> LocalNames<'a> {
    fn new(function: &'a Function, mut choose: impl FnMut(Name) -> Name) -> Self {
        let params = function.params.iter().map(|param| choose(param.name)).collect();
        let mut names = Self { function, params, blocks: SecondaryMap::new(), insts: SecondaryMap::new() };
        for block in function.layout.blocks() {
            names.blocks[block] = choose(function[block].name);
            for inst in function.layout.block_insts(block).filter(|&inst| function[inst].ty != Type::VOID) {
                names.insts[inst] = choose(function[inst].name);
            }
        }
        names
    }

    /// Numbers unnamed values from 0. A name that edits have repeated is kept only the first time.
    pub fn renumbered(function: &'a Function) -> Self {
        let (mut numbers, mut taken) = (0.., rustc_hash::FxHashSet::default());
        Self::new(function, |name| match name {
            Name::Text(text) if taken.insert(text) => name,
            _ => numbers.next().map_or(Name::None, Name::Number),
        })
    }

    /// Keeps the source's numbers, and numbers values that were added since after them.
    pub fn from_source(function: &'a Function) -> Self {
        let params = function.params.iter().map(|param| param.name);
        let names =
            params.chain(function.blocks.values().map(|it| it.name)).chain(function.insts.values().map(|it| it.name));
        let last = names.filter_map(|name| if let Name::Number(number) = name { Some(number) } else { None }).max();
        let mut numbers = last.map_or(0, |last| last.saturating_add(1))..u32::MAX;
        Self::new(function, |name| if name == Name::None { numbers.next().map_or(name, Name::Number) } else { name })
    }
}

impl<'a> Writer<'a> {
    pub(super) fn locals(&self) -> &LocalNames<'a> {
        self.locals.as_ref().expect("a function is being written")
    }

    pub(super) fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) {
        const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
        for &byte in bytes {
            if is_plain(byte) {
                self.out.push(byte.into());
            } else {
                self.out
                    .extend([b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]].map(char::from));
            }
        }
    }

    pub(super) fn quoted(&mut self, bytes: &[u8]) {
        self.text("\"");
        self.escaped(bytes, |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\');
        self.text("\"");
    }

    pub(super) fn string(&mut self, symbol: Symbol) {
        self.quoted(&self.module[symbol]);
    }

    /// Writes `prefix` and the string, if there is one.
    pub(super) fn string_after(&mut self, prefix: &str, symbol: Option<Symbol>) {
        if let Some(symbol) = symbol {
            self.text(prefix);
            self.string(symbol);
        }
    }

    /// A name without its sigil.
    pub(super) fn name(&mut self, name: Name) {
        match name {
            Name::None => self.text("<unnamed>"),
            Name::Number(number) => put!(self, "{number}"),
            Name::Text(symbol) => {
                let bytes = &self.module[symbol];
                if bytes.first().is_some_and(|first| !first.is_ascii_digit())
                    && bytes.iter().all(|&it| is_name_byte(it))
                {
                    self.escaped(bytes, |_| true);
                } else {
                    self.quoted(bytes);
                }
            }
        }
    }

    pub(super) fn local(&mut self, name: Name) {
        self.text("%");
        self.name(name);
    }

    pub(super) fn global(&mut self, global: Global) {
        let number = self.whole.as_ref().and_then(|whole| whole.globals.get(&global));
        let name = number.map_or(self.module[global].name, |&number| Name::Number(number));
        self.text("@");
        self.name(name);
    }

    pub(super) fn block(&mut self, block: Block) {
        self.local(self.locals().blocks[block]);
    }

    pub(super) fn block_in(&mut self, global: Global, block: Block) {
        let choose = if self.whole.is_some() { LocalNames::renumbered } else { LocalNames::from_source };
        let function = self.module.function(global);
        let names = function.map(|function| self.other_locals.entry(global).or_insert_with(|| choose(function)));
        let name = names.map_or(Name::None, |names| names.blocks[block]);
        self.local(name);
    }
}
