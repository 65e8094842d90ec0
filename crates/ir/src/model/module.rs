//! The module, which owns every other entity.
//!
//! Its tables are separate public fields, so that one can be changed while another is read.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;

use super::interner::Interner;
use crate::{
    AttributeSet, Attributes, Call, Comdat, ComdatData, Constant, ConstantData, ConstantKind, Constants, DataLayout,
    Function, Global, GlobalData, GlobalKind, Globals, MetadataStore, Name, NamedMetadata, Symbol, Symbols, Type,
    TypeData, Types, Value,
};

/// One unit of LLVM IR.
#[derive(Clone, Debug)]
pub struct Module {
    /// `source_filename`
    pub source_filename: Option<Symbol>,
    /// `target triple`
    pub triple: Option<Symbol>,
    /// The lines of `module asm`.
    pub assembly: Vec<Symbol>,
    /// Its strings.
    pub symbols: Symbols,
    /// Its types.
    pub types: Types,
    /// Its constants.
    pub constants: Constants,
    /// Its variables, functions, aliases and ifuncs.
    pub globals: Globals,
    /// Its comdats.
    pub comdats: PrimaryMap<Comdat, ComdatData>,
    /// Its metadata nodes; read one through [`Module::node`].
    pub metadata: MetadataStore,
    /// Its named metadata.
    pub named_metadata: Vec<NamedMetadata>,
    pub(crate) attribute_sets: Interner<AttributeSet, Attributes>,
    data_layout: DataLayout,
    data_layout_text: Option<String>,
}

impl Default for Module {
    fn default() -> Self {
        let mut attribute_sets = Interner::default();
        attribute_sets.intern(Attributes::default());
        Self {
            source_filename: None,
            triple: None,
            assembly: Vec::new(),
            symbols: Symbols::default(),
            types: Types::default(),
            constants: Constants::default(),
            globals: Globals::default(),
            comdats: PrimaryMap::new(),
            metadata: MetadataStore::default(),
            named_metadata: Vec::new(),
            attribute_sets,
            data_layout: DataLayout::default(),
            data_layout_text: None,
        }
    }
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<Module>();
};

impl Module {
    /// The layout in force: the module's own, or [`crate::DEFAULT_DATA_LAYOUT`].
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// The `target datalayout` string, if the module has one.
    pub fn data_layout_text(&self) -> Option<&str> {
        self.data_layout_text.as_deref()
    }

    /// Sets `target datalayout`. The empty string means none, as it does to LLVM.
    pub fn set_data_layout(&mut self, text: &str) -> Result<(), String> {
        self.data_layout = if text.is_empty() { DataLayout::default() } else { DataLayout::parse(text)? };
        // `S0` states the default, which LLVM 22 does not allow.
        let stated: Vec<&str> = text.split('-').filter(|&item| item != "S0").collect();
        self.data_layout_text = Some(stated.join("-")).filter(|text| !text.is_empty());
        self.types.layouts.clear();
        Ok(())
    }

    /// The type of an operand in `function`.
    #[inline]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value {
            Value::Inst(inst) => function[inst].ty,
            Value::Param(index) => function.params[index as usize].ty,
            Value::Constant(constant) => self[constant].ty,
            Value::Metadata(_) => Type::METADATA,
        }
    }

    /// A name that reads `text`.
    pub fn name(&mut self, text: &str) -> Name {
        Name::Text(self.symbols.intern(text))
    }

    /// A name without its sigil or quotes: `main`, `7`, or nothing.
    pub fn name_text(&self, name: Name) -> Cow<'_, str> {
        match name {
            Name::None => Cow::Borrowed(""),
            Name::Number(number) => Cow::Owned(number.to_string()),
            Name::Text(symbol) => self.symbols.text(symbol),
        }
    }

    /// The name of `global` without its `@`.
    pub fn global_name(&self, global: Global) -> Cow<'_, str> {
        self.name_text(self[global].name)
    }

    /// The global called `name`.
    pub fn find_global(&self, name: &str) -> Option<Global> {
        self.globals.find(self.symbols.find(name)?)
    }

    /// Whether the name of `global` starts with `llvm.`.
    pub fn is_intrinsic(&self, global: Global) -> bool {
        matches!(self[global].name, Name::Text(name) if self[name].starts_with(b"llvm."))
    }

    /// `name` if no global has it, and otherwise `name.N`.
    pub fn unused_global_name(&mut self, name: Name) -> Name {
        let Name::Text(stem) = name else { return Name::None };
        // Counting from the number of globals, and not from 1, keeps many clashes on one name cheap.
        let (mut candidate, mut number) = (stem, self.globals.id_count());
        while self.globals.find(candidate).is_some() {
            candidate = self.symbols.intern([&self[stem], format!(".{number}").as_bytes()].concat());
            number += 1;
        }
        Name::Text(candidate)
    }

    /// The function that `global` is, if it is one.
    #[inline]
    pub fn function(&self, global: Global) -> Option<&Function> {
        self[global].as_function()
    }

    /// Runs `edit` on the function that `global` is, if it is one. Meanwhile the module has only its declaration.
    pub fn edit_function<T>(&mut self, global: Global, edit: impl FnOnce(&mut Self, &mut Function) -> T) -> Option<T> {
        let stored = self[global].as_function_mut()?;
        let body =
            (std::mem::take(&mut stored.insts), std::mem::take(&mut stored.blocks), std::mem::take(&mut stored.layout));
        let mut function = stored.clone();
        (function.insts, function.blocks, function.layout) = body;
        let result = edit(self, &mut function);
        self[global].kind = GlobalKind::Function(Box::new(function));
        Some(result)
    }

    /// Every function, declared or defined, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = (Global, &Function)> + Clone {
        self.globals.iter().filter_map(|(global, data)| Some((global, data.as_function()?)))
    }

    /// The global whose plain address `value` is.
    pub fn as_global(&self, value: Value) -> Option<Global> {
        if let ConstantKind::Global(global) = self[value.as_constant()?].kind { Some(global) } else { None }
    }

    /// The function that `call` names directly, whether or not their types agree.
    pub fn direct_callee(&self, call: &Call) -> Option<Global> {
        self.as_global(call.callee).filter(|&global| self.function(global).is_some())
    }

    /// Every attribute set ever made, used or not.
    pub fn attribute_sets(&self) -> impl ExactSizeIterator<Item = (AttributeSet, &Attributes)> {
        self.attribute_sets.values.iter()
    }
}

macro_rules! index_module {
    ($($id:ty => $output:ty, |$module:ident, $key:ident| $read:expr;)*) => {$(
        impl Index<$id> for Module {
            type Output = $output;

            #[inline]
            fn index(&self, $key: $id) -> &$output {
                let $module = self;
                $read
            }
        }
    )*};
}

index_module! {
    Type => TypeData, |module, ty| &module.types[ty];
    Constant => ConstantData, |module, constant| &module.constants[constant];
    Global => GlobalData, |module, global| &module.globals[global];
    Comdat => ComdatData, |module, comdat| &module.comdats[comdat];
    AttributeSet => Attributes, |module, set| &module.attribute_sets.values[set];
    Symbol => [u8], |module, symbol| module.symbols.bytes(symbol);
}

impl IndexMut<Global> for Module {
    fn index_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.globals[global]
    }
}
