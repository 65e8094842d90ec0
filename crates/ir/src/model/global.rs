//! Global variables, functions, aliases and ifuncs, which share one namespace, and comdats.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::{Align, Attachments, AttributeSet, Comdat, Constant, Function, Global, Location, Name, Symbol, Type};

keywords! {
    /// How a global's name links.
    Linkage {
        External = "external", Private = "private", Internal = "internal", AvailableExternally = "available_externally",
        LinkOnce = "linkonce", LinkOnceOdr = "linkonce_odr", Weak = "weak", WeakOdr = "weak_odr", Common = "common",
        Appending = "appending", ExternWeak = "extern_weak",
    }
}

impl Linkage {
    /// Whether other modules cannot see the name.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Private | Self::Internal)
    }
}

keywords! {
    /// A symbol's visibility.
    Visibility { Default = "default", Hidden = "hidden", Protected = "protected", }
}

keywords! {
    /// A DLL storage class.
    DllStorage { Import = "dllimport", Export = "dllexport", }
}

keywords! {
    /// A thread-local storage model. Plain `thread_local` is `GeneralDynamic`.
    ThreadLocal {
        GeneralDynamic = "generaldynamic", LocalDynamic = "localdynamic", InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    /// Where a global's address is insignificant.
    UnnamedAddr { Local = "local_unnamed_addr", Global = "unnamed_addr", }
}

keywords! {
    /// A sanitizer marker on a variable.
    Sanitizer {
        NoAddress = "no_sanitize_address", NoHwAddress = "no_sanitize_hwaddress", MemTag = "sanitize_memtag",
        AddressDynInit = "sanitize_address_dyninit",
    }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    ComdatKind {
        Any = "any", ExactMatch = "exactmatch", Largest = "largest", NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// A comdat group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComdatData {
    /// Its name.
    pub name: Symbol,
    /// Its selection kind.
    pub kind: ComdatKind,
    /// Where it is defined.
    pub location: Location,
}

/// A global of any kind.
#[derive(Clone, Debug)]
pub struct GlobalData {
    /// Its name. Once it is in a module, change this through [`Globals::rename`].
    pub name: Name,
    /// What it is.
    pub kind: GlobalKind,
    /// Its linkage.
    pub linkage: Linkage,
    /// Whether `dso_local` is written.
    pub dso_local: bool,
    /// Its visibility.
    pub visibility: Visibility,
    /// `dllimport` or `dllexport`
    pub dll_storage: Option<DllStorage>,
    /// `thread_local`
    pub thread_local: Option<ThreadLocal>,
    /// `unnamed_addr` or `local_unnamed_addr`
    pub unnamed_addr: Option<UnnamedAddr>,
    /// The address space that it is in.
    pub address_space: u32,
    /// `section`
    pub section: Option<Symbol>,
    /// `partition`
    pub partition: Option<Symbol>,
    /// `comdat`
    pub comdat: Option<Comdat>,
    /// `align`, where the text states it.
    pub align: Option<Align>,
    /// Its metadata. A kind may repeat.
    pub attachments: Attachments,
    /// Where its definition or declaration starts.
    pub location: Location,
}

/// The kinds of global.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum GlobalKind {
    /// `global` or `constant`
    Variable(Variable),
    /// `define` or `declare`
    Function(Box<Function>),
    /// `alias`
    Alias { ty: Type, aliasee: Constant },
    /// `ifunc`
    IFunc { ty: Type, resolver: Constant },
}

impl GlobalKind {
    /// Where the text has the globals of this kind, among the four.
    pub(crate) fn rank(&self) -> u8 {
        match self {
            Self::Variable(_) => 0,
            Self::Alias { .. } => 1,
            Self::IFunc { .. } => 2,
            Self::Function(_) => 3,
        }
    }

    /// Its initializer or target, or a function's prefix, prologue and personality.
    pub fn constants(&self) -> impl Iterator<Item = Constant> + use<> {
        let constants = match self {
            Self::Variable(variable) => [variable.initializer, None, None],
            Self::Function(function) => [function.prefix, function.prologue, function.personality],
            Self::Alias { aliasee: target, .. } | Self::IFunc { resolver: target, .. } => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }
}

/// A global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The type of its contents.
    pub ty: Type,
    /// Its first value; a declaration has none.
    pub initializer: Option<Constant>,
    /// Whether it is `constant`.
    pub constant: bool,
    /// Whether a module that was linked in declares it `constant`, as LangRef allows even if its definition is not.
    pub is_declared_constant: bool,
    /// `externally_initialized`
    pub externally_initialized: bool,
    /// `code_model`
    pub code_model: Option<Symbol>,
    /// Its sanitizer markers, sorted.
    pub sanitizers: Vec<Sanitizer>,
    /// Its attributes.
    pub attributes: AttributeSet,
}

impl Variable {
    /// A mutable variable with no markers.
    pub fn new(ty: Type, initializer: Option<Constant>) -> Self {
        Self {
            ty,
            initializer,
            constant: false,
            is_declared_constant: false,
            externally_initialized: false,
            code_model: None,
            sanitizers: Vec::new(),
            attributes: AttributeSet::EMPTY,
        }
    }
}

impl GlobalData {
    /// An external global with no other property.
    pub fn new(name: Name, kind: GlobalKind) -> Self {
        Self {
            name,
            kind,
            linkage: Linkage::External,
            dso_local: false,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            address_space: 0,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Attachments::default(),
            location: Location::default(),
        }
    }

    /// The type of what its address points to.
    pub fn value_type(&self) -> Type {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.ty,
            GlobalKind::Function(function) => function.ty,
            GlobalKind::Alias { ty, .. } | GlobalKind::IFunc { ty, .. } => *ty,
        }
    }

    /// Whether it is a variable with no initializer or a function with no body.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => function.is_declaration(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// The function, if it is one.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The function, to change it.
    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// The variable, if it is one.
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }
}

/// The globals of a module. A removed global keeps its id, but is neither listed nor found.
#[derive(Clone, Debug, Default)]
pub struct Globals {
    data: PrimaryMap<Global, GlobalData>,
    order: Vec<Global>,
    by_name: FxHashMap<Symbol, Global>,
}

impl Globals {
    /// Adds a global at the end. The caller keeps names distinct.
    pub fn add(&mut self, data: GlobalData) -> Global {
        let global = self.reserve(data);
        self.list(global);
        global
    }

    /// Makes an id for a global that is not yet part of the module.
    pub(crate) fn reserve(&mut self, data: GlobalData) -> Global {
        self.data.push(data)
    }

    /// Makes a reserved global the last of the module.
    pub(crate) fn list(&mut self, global: Global) {
        self.order.push(global);
        if let Name::Text(name) = self.data[global].name {
            self.by_name.insert(name, global);
        }
    }

    /// The global called `name`.
    pub fn find(&self, name: Symbol) -> Option<Global> {
        self.by_name.get(&name).copied()
    }

    /// The ids of the module's globals, in the order of the text.
    pub fn ids(&self) -> &[Global] {
        &self.order
    }

    /// The module's globals, in the order of the text.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Global, &GlobalData)> + Clone {
        self.order.iter().map(|&global| (global, &self.data[global]))
    }

    /// One more than the largest index of an id: the size of a table indexed by [`Global`].
    pub fn id_count(&self) -> usize {
        self.data.len()
    }

    /// Changes a global's name. The caller keeps names distinct.
    pub fn rename(&mut self, global: Global, name: Name) {
        if let Name::Text(old) = std::mem::replace(&mut self.data[global].name, name)
            && self.find(old) == Some(global)
        {
            self.by_name.remove(&old);
        }
        if let Name::Text(new) = name {
            self.by_name.insert(new, global);
        }
    }

    /// Removes the globals that `keep` rejects. Their uses are the caller's to replace.
    pub fn retain(&mut self, mut keep: impl FnMut(Global, &GlobalData) -> bool) {
        self.order.retain(|&global| {
            let kept = keep(global, &self.data[global]);
            if let (false, Name::Text(name)) = (kept, self.data[global].name)
                && self.by_name.get(&name) == Some(&global)
            {
                self.by_name.remove(&name);
            }
            kept
        });
    }
}

impl Index<Global> for Globals {
    type Output = GlobalData;

    #[inline]
    fn index(&self, global: Global) -> &GlobalData {
        &self.data[global]
    }
}

impl IndexMut<Global> for Globals {
    fn index_mut(&mut self, global: Global) -> &mut GlobalData {
        &mut self.data[global]
    }
}
