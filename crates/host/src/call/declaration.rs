//! How a module declares its functions and variables, and how they are found by name.
//!
//! A declaration says on which targets its body is known to be right, and gives the names, the signature and the body:
//!
//! ```text
//! portable("strlen", sig!(fn(Ptr) -> Size), |c| { ... }),
//! ```
//!
//! Names are looked up when a module is loaded; a call is an index.

use std::borrow::Cow;
use std::fmt;

use llvet_machine::{HostFunction, Pointer, Shortcut};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::signature::{Signature, sig};
use super::target::Targets;
use super::{Call, LibraryResult};

/// What a library function does, once its call has been checked.
pub(crate) type Implementation = fn(&mut Call<'_>) -> LibraryResult;

/// Functions that differ only in name.
#[derive(Clone, Copy)]
pub(crate) struct Declaration {
    /// Separated by spaces.
    names: &'static str,
    pub(crate) signature: Signature,
    pub(crate) targets: Targets,
    /// Whether its body can call the program: a callback, a handler, or the destructors of a cancelled thread.
    pub(crate) may_call_back: bool,
    pub(crate) shortcut: Option<Shortcut>,
    pub(super) body: Implementation,
    /// The body that [`wrapped`](Self::wrapped) replaced, or else `body`.
    pub(super) inner: Implementation,
}

/// One module's functions.
pub(crate) type Table = &'static [Declaration];

/// Declares a function that needs only the sizes of C's scalar types.
pub(crate) const fn portable(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::Portable, body)
}

/// Declares a function that needs the types that POSIX systems share, such as a `wchar_t` of 32 bits.
pub(crate) const fn on_posix(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::Posix, body)
}

/// Declares a function that needs `time_t` to be a `long`.
pub(crate) const fn on_unix(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::Unix, body)
}

/// Declares a function that needs the error numbers, tables or thread objects of Linux.
pub(crate) const fn on_linux(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::Linux, body)
}

/// Declares a function that needs the constants and structures of 64-bit Linux.
pub(crate) const fn on_linux64(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::Linux64, body)
}

/// Declares a function that is known to be right only on x86-64 Linux.
pub(crate) const fn on_x86_64(names: &'static str, signature: Signature, body: Implementation) -> Declaration {
    Declaration::new(names, signature, Targets::X86_64, body)
}

impl Declaration {
    const fn new(names: &'static str, signature: Signature, targets: Targets, body: Implementation) -> Self {
        Self { names, signature, targets, may_call_back: false, shortcut: None, body, inner: body }
    }

    /// The same, for a body that can call the program.
    pub(crate) const fn calling_back(self) -> Self {
        Self { may_call_back: true, ..self }
    }

    /// The same, for a body whose usual case an engine may do itself.
    pub(crate) const fn usually(self, shortcut: Shortcut) -> Self {
        Self { shortcut: Some(shortcut), ..self }
    }

    /// The same, with a body that goes on to this one by [`Call::run_wrapped`].
    pub(crate) const fn wrapped(self, body: Implementation) -> Self {
        Self { body, shortcut: None, ..self }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split_ascii_whitespace()
    }
}

/// Makes a library variable, or finds it if it has been made.
pub(crate) type Variable = fn(&mut Call<'_>) -> Result<Pointer, Stop>;

/// One module's variables. An entry's names are separated by spaces.
pub(crate) type Variables = &'static [(&'static str, Variable)];

/// A declaration under one of its names.
pub(crate) struct LibraryFunction {
    name: Cow<'static, str>,
    /// The C++ class that it was declared a member of; empty for any other function.
    pub(super) class: &'static str,
    pub(crate) declaration: Declaration,
}

impl LibraryFunction {
    pub(crate) fn new(name: impl Into<Cow<'static, str>>, class: &'static str, declaration: Declaration) -> Self {
        Self { name: name.into(), class, declaration }
    }

    /// Stands for work that no call asked for. Reports call it `name`.
    pub(crate) const fn internal(name: &'static str) -> Self {
        let declaration = Declaration::new(name, sig!(fn()), Targets::All, |c| c.give(())).calling_back();
        Self { name: Cow::Borrowed(name), class: "", declaration }
    }

    pub(super) fn name(&'static self) -> FunctionName {
        FunctionName(&self.name)
    }
}

/// A function's name, which can only be printed: what a body does must not depend on it.
#[derive(Clone, Copy)]
pub(crate) struct FunctionName(&'static str);

impl FunctionName {
    /// Whether the name spells the types of the parameters, as those of C++ do.
    pub(super) fn is_mangled(self) -> bool {
        self.0.starts_with("_Z")
    }

    /// The name as its language spells it, without parameters.
    pub(super) fn readable(self) -> String {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        let symbol = self.is_mangled().then(|| cpp_demangle::Symbol::new(self.0).ok()).flatten();
        symbol.and_then(|symbol| symbol.demangle_with_options(&options).ok()).unwrap_or_else(|| self.0.to_owned())
    }
}

impl fmt::Display for FunctionName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

/// Functions with consecutive numbers.
pub(crate) struct Library {
    first: u32,
    functions: Vec<LibraryFunction>,
    numbers: FxHashMap<Cow<'static, str>, HostFunction>,
}

impl Library {
    /// A library with no functions, whose numbers start at `first`.
    pub(crate) fn new(first: u32) -> Self {
        Self { first, functions: Vec::new(), numbers: FxHashMap::default() }
    }

    /// # Panics
    /// If the library already has a function of that name.
    pub(crate) fn add(&mut self, function: LibraryFunction) {
        self.add_as(function.name.clone(), function);
    }

    /// The same, for a function that programs call by another name than reports do.
    pub(crate) fn add_as(&mut self, symbol: Cow<'static, str>, function: LibraryFunction) {
        let number = HostFunction(self.first + self.functions.len() as u32);
        let earlier = self.numbers.insert(symbol, number);
        assert!(earlier.is_none(), "`{}` is declared twice", function.name);
        self.functions.push(function);
    }

    pub(crate) fn find(&self, name: &str) -> Option<HostFunction> {
        self.numbers.get(name).copied()
    }

    /// The function with a number that [`find`](Self::find) gave.
    #[inline]
    pub(crate) fn get(&self, number: HostFunction) -> &LibraryFunction {
        &self.functions[(number.0 - self.first) as usize]
    }
}
