//! A model of the parts of libstdc++ 12 that live outside the module, for x86-64 and the new string ABI.
//!
//! Code from the library's headers is compiled into the module and reads the same objects, so every object here lies
//! in the program's memory with the library's layout. What has no entry in a table is unsupported, by name.

mod abi;
mod category;
mod charconv;
mod classes;
mod constants;
mod errors;
mod exception;
pub(crate) mod guard;
mod hash;
pub(crate) mod heap;
mod list;
mod locale;
mod names;
mod resource;
mod rtti;
mod stream;
mod string;
mod thread;
mod tree;

use llvet_machine::{Pointer, Reply};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

pub(crate) use self::exception::catches;
pub(crate) use self::names::{find, function, readable_name};
use crate::call::{Call, Outcome};
use crate::table::Function;

/// What the library knows that the program's memory does not hold.
#[derive(Default)]
pub(crate) struct Runtime {
    has_checked_target: bool,
    /// The reply that `Failure::Diverted` stands for.
    diversion: Option<Reply>,
    /// The addresses of the library's functions, tables and type descriptions, by symbol.
    symbols: FxHashMap<String, Pointer>,
    allocator: heap::Allocator,
    exceptions: exception::Exceptions,
    guards: guard::Guards,
    messages: errors::Messages,
    streams: stream::standard::Standard,
    types: rtti::Types,
}

impl Runtime {
    pub(crate) fn take_diversion(&mut self) -> Reply {
        self.diversion.take().expect("a function that is diverted says where to")
    }
}

/// Runs one of the functions that [`find`] finds.
pub(crate) fn run(c: &mut Call<'_>, body: Function) -> Outcome {
    if !c.system.cxx.has_checked_target {
        c.require_x86_64_layout()?;
        c.system.cxx.has_checked_target = true;
    }
    let outcome = body(c);
    heap::release_pending(c, outcome)
}

/// Makes or finds the library's variable of this name.
pub(crate) fn variable(c: &mut Call<'_>, name: &str) -> Result<Option<Pointer>, Stop> {
    const TAGS: [&str; 3] = ["_ZSt7nothrow", "_ZSt11__once_call", "_ZSt15__once_callable"];
    if let Some(&tag) = TAGS.iter().find(|&&tag| tag == name) {
        return c.variable(tag, 8, |_, _| Ok(())).map(Some);
    } else if !name.starts_with("_Z") || !c.has_x86_64_layout() {
        return Ok(None);
    }
    for find in [classes::variable, constants::variable, locale::variable, stream::standard::variable] {
        if let Some(pointer) = find(c, name)? {
            return Ok(Some(pointer));
        }
    }
    Ok(None)
}
