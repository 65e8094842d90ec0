//! Writes a module as LLVM 22 text.
//!
//! The output depends only on the module, not on how it was spelled. A construct of LLVM 23 is written in its older
//! spelling where it has one, and otherwise as it is.

/// Appends formatted text to a [`Writer`].
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $writer.out, format_args!($($format)*));
    }};
}

mod attributes;
mod constants;
mod globals;
mod instruction;
mod lines;
mod metadata;
mod names;
mod types;

use std::fmt::Display;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use self::lines::locate_as_printed;
use self::names::{LocalNames, Numbering};
use crate::{AttributeSet, Block, Constant, Function, Global, Inst, Metadata, Module, Name, Release, Type, Value};

/// The text of `module`. Call it on a thread with [`crate::STACK_SIZE`] of stack if constants may nest deeply.
pub fn print(module: &Module) -> String {
    print_as(module, Release::NEWEST, Pointers::Opaque)
}

/// How pointer types are spelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pointers {
    /// `ptr`
    Opaque,
    /// `T*`, for a module that `release` has given pointees.
    Typed,
}

/// The text of a module that has only what `release` can spell.
pub(crate) fn print_as(module: &Module, release: Release, pointers: Pointers) -> String {
    let mut writer = Writer { whole: Some(Whole::default()), release, pointers, ..Writer::new(module) };
    writer.module();
    writer.out
}

/// The numbers that a whole module's text gives to what has no name.
#[derive(Default)]
struct Whole {
    globals: FxHashMap<Global, u32>,
    groups: Numbering<AttributeSet>,
    nodes: Numbering<Metadata>,
}

struct Writer<'a> {
    module: &'a Module,
    out: String,
    release: Release,
    pointers: Pointers,
    /// `None` when writing a fragment for a message, which keeps the source's numbers and leaves metadata out.
    whole: Option<Whole>,
    locals: Option<Rc<LocalNames<'a>>>,
    /// The functions that `blockaddress` has named.
    other_locals: FxHashMap<Global, LocalNames<'a>>,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            out: String::new(),
            release: Release::NEWEST,
            pointers: Pointers::Opaque,
            whole: None,
            locals: None,
            other_locals: FxHashMap::default(),
        }
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn text_if(&mut self, present: bool, text: &str) {
        if present {
            self.text(text);
        }
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.text_if(index > 0, ", ");
            write(self, item);
        }
    }

    /// Writes `items` between `open` and `close`.
    fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        write: impl FnMut(&mut Self, T),
    ) {
        self.text(open);
        self.separated(items, write);
        self.text(close);
    }
}

/// How much of a type or constant a message shows.
const FRAGMENT_BYTES: usize = 400;

impl Module {
    fn fragment<'a>(&'a self, write: impl FnOnce(&mut Writer<'a>)) -> String {
        let mut writer = Writer::new(self);
        write(&mut writer);
        writer.out
    }

    fn short_fragment<'a>(&'a self, write: impl Fn(&mut Writer<'a>)) -> impl Display {
        std::fmt::from_fn(move |f| match self.fragment(&write) {
            text if text.len() > FRAGMENT_BYTES => write!(f, "{}...", &text[..FRAGMENT_BYTES]),
            text => f.pad(&text),
        })
    }

    /// A type as the text spells it, cut short if it is very long.
    pub fn display_type(&self, ty: Type) -> impl Display {
        self.short_fragment(move |writer| writer.ty(ty))
    }

    /// A constant, without its type, cut short if it is very long.
    pub fn display_constant(&self, constant: Constant) -> impl Display {
        self.short_fragment(move |writer| writer.constant(constant))
    }

    /// An attribute as the text spells it.
    pub fn attribute_text(&self, attribute: &crate::Attribute) -> String {
        self.fragment(|writer| writer.attribute(attribute))
    }

    /// A global's name with its `@`.
    pub fn display_global(&self, global: Global) -> impl Display {
        self.display_name('@', self[global].name)
    }

    /// A name after `sigil`, in quotes if it needs them.
    pub fn display_name(&self, sigil: char, name: Name) -> impl Display {
        self.short_fragment(move |writer| {
            writer.out.push(sigil);
            writer.name(name);
        })
    }
}

/// Writes parts of one function for messages. Unnamed values keep their numbers from the source.
pub struct FunctionPrinter<'a> {
    module: &'a Module,
    locals: Rc<LocalNames<'a>>,
}

impl<'a> FunctionPrinter<'a> {
    /// A printer for `function`, which takes time in proportion to its size.
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        Self { module, locals: Rc::new(LocalNames::from_source(function)) }
    }

    fn fragment(&self, write: impl FnOnce(&mut Writer<'a>)) -> String {
        self.module.fragment(|writer| {
            writer.locals = Some(self.locals.clone());
            write(writer);
        })
    }

    /// An operand without its type: `%x`, `7`.
    pub fn value(&self, value: Value) -> String {
        self.fragment(|writer| writer.value(value))
    }

    /// A block's name with its `%`.
    pub fn block(&self, block: Block) -> String {
        self.fragment(|writer| writer.block(block))
    }

    /// An instruction, without indentation, attachments or debug records.
    pub fn inst(&self, inst: Inst) -> String {
        self.fragment(|writer| writer.instruction(inst))
    }
}
