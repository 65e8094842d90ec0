//! Prints a module for one release of LLVM, from 10 to 22.
//!
//! What only adds a promise or a hint is dropped where the release lacks it, so the result is defined wherever the
//! module was and behaves the same there. Anything else that the release cannot say is an error at its line.
//! Spellings are the printer's business; this module rewrites a copy until every part of it has one.

mod attributes;
mod debug;
mod expansions;
mod instructions;
mod intrinsics;
mod layout;
mod novelties;
mod statepoints;
mod typed;

use std::fmt;
use std::str::FromStr;

pub(crate) use attributes::old_memory_keywords;
pub use statepoints::relocates_plain_pointers;
pub(crate) use typed::as_pointer;

use crate::print::Pointers;
use crate::{
    Align, DllStorage, Error, ErrorKind, Flags, Function, GlobalKind, Linkage, Location, MdValue, Module, Type,
};

/// A major release of LLVM that llvet prints for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u32);

impl Release {
    /// The first release whose text llvet reads and writes.
    pub const OLDEST: Self = Self(10);
    /// The release whose forms a [`Module`] holds.
    pub const NEWEST: Self = Self(22);

    /// The release with this major version, if llvet prints for it.
    pub fn new(major: u32) -> Option<Self> {
        (Self::OLDEST.0..=Self::NEWEST.0).contains(&major).then_some(Self(major))
    }

    /// Its major version.
    pub fn major(self) -> u32 {
        self.0
    }

    /// The options that its tools need to read what [`print_for`] prints.
    pub fn tool_options(self) -> &'static [&'static str] {
        if self.0 == 14 { &["-opaque-pointers"] } else { &[] }
    }

    pub(crate) fn before(self, major: u32) -> bool {
        self.0 < major
    }

    /// Refuses `what`, which came with the release `since`, if this one is older.
    fn require(self, since: u32, location: Location, what: impl FnOnce() -> String) -> Result<(), Error> {
        if self.before(since) {
            let message = format!("LLVM {self} cannot say {}, which needs LLVM {since}", what());
            return Err(Error::new(ErrorKind::Release, location, message));
        }
        Ok(())
    }

    /// The flags of a `getelementptr` that it has.
    pub(crate) fn gep_flags(self, flags: Flags) -> Flags {
        match self.before(19) {
            true if flags.contains(Flags::INBOUNDS) => Flags::INBOUNDS | Flags::NUSW,
            true => Flags::NONE,
            false => flags,
        }
    }

    fn largest_alignment(self) -> Align {
        if self.before(14) { Align::at_least(1 << 29) } else { Align::MAX }
    }

    /// Refuses the alignment of an object, which unlike that of an access cannot be lowered.
    fn require_alignment(self, align: Option<Align>, location: Location) -> Result<(), Error> {
        let since = if align > Some(self.largest_alignment()) { 14 } else { 0 };
        self.require(since, location, || "so large an alignment".to_owned())
    }

    /// LLVM 14 reads `ptr` if it is asked to, but then cannot find the type of a statepoint's callee.
    fn pointers(self, module: &Module) -> Pointers {
        let typed = self.before(14) || (self.before(15) && statepoints::has_statepoints(module));
        if typed { Pointers::Typed } else { Pointers::Opaque }
    }
}

impl Default for Release {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Release {
    type Err = String;

    /// Reads `19`, or a whole version such as `19.1.7`.
    fn from_str(text: &str) -> Result<Self, String> {
        let major = text.split('.').next().and_then(|major| major.parse().ok());
        major.and_then(Self::new).ok_or_else(|| format!("expected a release from {} to {}", Self::OLDEST, Self::NEWEST))
    }
}

/// The text of a valid `module` as `release` reads it, or the first thing in it that the release cannot say.
pub fn print_for(module: &Module, release: Release) -> Result<String, Error> {
    let mut module = module.clone();
    layout::fit_to_code_generator(&mut module, release)?;
    rewrite_and_print(module, release)
}

/// Like [`print_for`], but for `opt`, which keeps to a module's data layout where `llc` puts its own.
pub fn print_for_optimizer(module: &Module, release: Release) -> Result<String, Error> {
    rewrite_and_print(module.clone(), release)
}

fn rewrite_and_print(mut module: Module, release: Release) -> Result<String, Error> {
    novelties::refuse(&module, release)?;
    let pointers = release.pointers(&module);
    intrinsics::rewrite(&mut module, release)?;
    edit_functions(&mut module, |module, function| {
        if pointers == Pointers::Typed {
            typed::remove_idle_casts(module, function);
        }
        statepoints::rewrite(module, function, release)?;
        instructions::rewrite(module, function, release)
    })?;
    debug::rewrite(&mut module, release)?;
    rewrite_top_level(&mut module, release)?;
    if pointers == Pointers::Typed {
        typed::add_pointees(&mut module, release);
    }
    // Pointees come from the types in attributes, some of which go now.
    attributes::weaken(&mut module, release)?;
    Ok(crate::print::print_as(&module, release, pointers))
}

fn edit_functions(
    module: &mut Module,
    mut edit: impl FnMut(&mut Module, &mut Function) -> Result<(), Error>,
) -> Result<(), Error> {
    let globals = module.globals.ids().to_vec();
    globals.into_iter().try_for_each(|global| module.edit_function(global, &mut edit).unwrap_or(Ok(())))
}

fn rewrite_top_level(module: &mut Module, release: Release) -> Result<(), Error> {
    for global in module.globals.ids().to_vec() {
        let data = &mut module[global];
        release.require_alignment(data.align, data.location)?;
        if data.linkage == Linkage::ExternWeak && data.dll_storage == Some(DllStorage::Import) {
            release.require(12, data.location, || "a weak `dllimport`".to_owned())?;
        }
        if release.before(22) && matches!(data.kind, GlobalKind::IFunc { .. }) {
            data.attachments = Default::default();
        }
    }
    if release.before(15) {
        replace_min_behaviour(module);
    }
    layout::drop_new_items(module, release);
    Ok(())
}

/// Before LLVM 15, the module flags that are now merged by their minimum were merged by their maximum.
fn replace_min_behaviour(module: &mut Module) {
    const MAX: i128 = 7;
    const MIN: u64 = 8;
    for flag in module.named_nodes("llvm.module.flags").to_vec() {
        if module.node(flag).int_operand(0) == Some(MIN) {
            module.metadata.operands_mut(flag)[0] = MdValue::Constant(module.int(Type::I32, MAX));
        }
    }
}
