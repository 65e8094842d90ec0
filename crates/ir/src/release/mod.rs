//! Prints a module for one release of LLVM, from 14 to 22.
//!
//! What only adds a promise or a hint is dropped where the release lacks it, so the result is defined wherever the
//! module was and behaves the same there. Anything else that the release cannot say is an error at its line.
//! Spellings are the printer's business; this module rewrites a copy until every part of it has one.

mod attributes;
mod debug;
mod intrinsics;
mod novelties;

use std::fmt;
use std::str::FromStr;

pub(crate) use attributes::old_memory_keywords;

use crate::{CastOp, Error, ErrorKind, Flags, Function, InstData, InstKind, Location, MdValue, Module, Type};

/// A major release of LLVM that llvet prints for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release(u32);

impl Release {
    /// The first release that reads `ptr`.
    pub const OLDEST: Self = Self(14);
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
        if self.before(15) { &["-opaque-pointers"] } else { &[] }
    }

    /// Whether it has the intrinsic with this full name, under that or an older name.
    pub fn has_intrinsic(self, name: &str) -> bool {
        !self.before(intrinsics::first_release(name))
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

    fn flags(self, module: &Module, data: &InstData) -> Flags {
        let since = match data.kind {
            InstKind::Gep { .. } => return self.gep_flags(data.flags),
            InstKind::Binary { .. } if data.flags.contains(Flags::DISJOINT) => 18,
            InstKind::Cast { op: CastOp::ZExt, .. } => 18,
            InstKind::Cast { op: CastOp::AddrSpaceCast, .. } => 24,
            InstKind::Cast { op: CastOp::Trunc | CastOp::UiToFp, .. } => 19,
            InstKind::Cast { .. } | InstKind::ICmp { .. } => 20,
            _ if module.types.as_struct(data.ty).is_some() => 20,
            _ => 0,
        };
        if self.before(since) { Flags::NONE } else { data.flags }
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
    novelties::refuse(module, release)?;
    let mut module = module.clone();
    intrinsics::rewrite(&mut module, release)?;
    attributes::weaken(&mut module, release)?;
    debug::rewrite(&mut module, release)?;
    for global in module.globals.ids().to_vec() {
        module.edit_function(global, |module, function| drop_promises(module, function, release));
        if release.before(22) && matches!(module[global].kind, crate::GlobalKind::IFunc { .. }) {
            module[global].attachments = Default::default();
        }
    }
    if release.before(15) {
        replace_min_behaviour(&mut module);
    }
    Ok(crate::print::print_as(&module, release))
}

fn drop_promises(module: &Module, function: &mut Function, release: Release) {
    function.preferred_align = None;
    for data in function.insts.values_mut() {
        data.flags = release.flags(module, data);
        let is_vector = module.types.lanes(data.ty).is_some();
        data.attachments.0.retain(|&mut (kind, node)| {
            let string_at = |index: usize| module.node(node).operands.get(index).and_then(|it| it.as_string());
            let since = match &module[kind] {
                b"range" if is_vector => 17,
                b"DIAssignID" => 16,
                b"prof" if string_at(0).is_some_and(|word| &module[word] == b"unknown") => 22,
                b"prof" if string_at(1).is_some() => 19,
                _ => 0,
            };
            !release.before(since)
        });
    }
}

/// LLVM 14 cannot merge module flags by their minimum, and merged the same flags by their maximum.
fn replace_min_behaviour(module: &mut Module) {
    const MAX: i128 = 7;
    const MIN: u64 = 8;
    for flag in module.named_nodes("llvm.module.flags").to_vec() {
        if module.node(flag).int_operand(0) == Some(MIN) {
            module.metadata.operands_mut(flag)[0] = MdValue::Constant(module.int(Type::I32, MAX));
        }
    }
}
