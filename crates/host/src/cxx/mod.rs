//! A model of the parts of libstdc++ 12 that live outside the module, for 64-bit Linux and the new string ABI.
//!
//! Code from the library's headers is compiled into the module and reads the same objects, so every object here lies
//! in the program's memory with the library's layout. What has no entry in a table is unsupported, by name.

mod abi;
mod c_library;
mod category;
mod character;
mod charconv;
mod classes;
mod codecvt;
mod constants;
mod ctype;
mod errors;
mod exception;
mod filesystem;
mod guard;
mod hash;
mod heap;
mod list;
mod locale;
mod names;
mod resource;
mod rtti;
mod stream;
mod string;
mod thread;
mod throw;
mod tree;

use std::sync::LazyLock;

use llvet_machine::{HostFunction, Pointer};
use llvet_semantics::Stop;

use self::names::Members;
use crate::call::{Call, Declaration, Library, LibraryFunction, Targets};

pub(crate) use self::abi::Symbols;
pub(crate) use self::exception::catches;
pub(crate) use self::heap::{enter, has_replacements};
pub(crate) use self::rtti::{other_class_at, same_type};

/// The modules that never call the program.
const LEAF_TABLES: &[&[Members]] =
    &[charconv::FUNCTIONS, &[("", guard::FUNCTIONS)], hash::FUNCTIONS, list::FUNCTIONS, tree::FUNCTIONS];

/// The others. Whatever allocates, throws or makes a virtual call may end up in the program.
const TABLES: &[&[Members]] = &[
    // One line a module.
    category::FUNCTIONS,
    classes::FUNCTIONS,
    ctype::FUNCTIONS,
    errors::FUNCTIONS,
    exception::FUNCTIONS,
    filesystem::error::FUNCTIONS,
    filesystem::iterator::FUNCTIONS,
    filesystem::owner::FUNCTIONS,
    filesystem::path::FUNCTIONS,
    &[("", heap::FUNCTIONS)],
    locale::FUNCTIONS,
    resource::FUNCTIONS,
    rtti::FUNCTIONS,
    stream::time::FUNCTIONS,
    thread::FUNCTIONS,
];

/// Those of the others that serve both `char` and `wchar_t`.
const TEMPLATES: &[&[Members]] = &[
    // One line a module.
    ctype::TEMPLATES,
    locale::TEMPLATES,
    stream::buffer::FUNCTIONS,
    stream::file_buffer::FUNCTIONS,
    stream::format::FUNCTIONS,
    stream::input::FUNCTIONS,
    stream::ios::FUNCTIONS,
    stream::object::FUNCTIONS,
    stream::output::FUNCTIONS,
    stream::parse::FUNCTIONS,
    stream::standard::FUNCTIONS,
    stream::string_buffer::FUNCTIONS,
    string::access::FUNCTIONS,
    string::edit::FUNCTIONS,
    string::search::FUNCTIONS,
];

/// The number of the first function, which leaves those below to the C library.
pub(crate) const FIRST: u32 = 1 << 20;

static FUNCTIONS: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::new(FIRST);
    names::declare(&mut library, LEAF_TABLES, std::convert::identity);
    names::declare(&mut library, TABLES, Declaration::calling_back);
    names::declare(&mut library, TEMPLATES, Declaration::calling_back);
    codecvt::declare(&mut library);
    locale::declare_accessors(&mut library);
    filesystem::operations::declare(&mut library);
    classes::declare_deleting_destructors(&mut library);
    stream::layout::declare_destructors(&mut library);
    library
});

const FIRST_WIDE: u32 = 2 * FIRST;

/// Only a program that uses `wchar_t` pays for these.
static WIDE_FUNCTIONS: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::new(FIRST_WIDE);
    names::declare_wide(&mut library, TEMPLATES);
    library
});

pub(crate) fn find(name: &str) -> Option<HostFunction> {
    // Programs in other languages do not pay for the table.
    let may_be_ours = ["_Z", "__cxa_", "__dynamic_cast", "__once_proxy"].iter().any(|start| name.starts_with(start));
    may_be_ours.then(|| FUNCTIONS.find(name).or_else(|| name.contains("Iw").then(|| WIDE_FUNCTIONS.find(name))?))?
}

/// The function with a number that [`find`] gave.
#[inline]
pub(crate) fn function(number: HostFunction) -> &'static LibraryFunction {
    if number.0 < FIRST_WIDE { FUNCTIONS.get(number) } else { WIDE_FUNCTIONS.get(number) }
}

/// Makes or finds the library's variable of this name.
pub(crate) fn variable(c: &mut Call<'_>, name: &str) -> Result<Option<Pointer>, Stop> {
    const TAGS: [&str; 3] = ["_ZSt7nothrow", "_ZSt11__once_call", "_ZSt15__once_callable"];
    if let Some(&tag) = TAGS.iter().find(|&&tag| tag == name) {
        return c.variable(tag, 8, |_, _| Ok(())).map(Some);
    } else if !name.starts_with("_Z") || !c.target().is_among(Targets::Linux64) {
        return Ok(None);
    }
    for find in
        [classes::variable, constants::variable, locale::variable, stream::layout::variable, stream::standard::variable]
    {
        if let Some(pointer) = find(c, name)? {
            return Ok(Some(pointer));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_template_serves_both_character_types() {
        for name in ["_ZNSo3putEc", "_ZNSt13basic_ostreamIwSt11char_traitsIwEE3putEw"] {
            assert!(super::find(name).is_some(), "{name}");
        }
        assert!(super::find("_ZNSt13basic_ostreamIwSt11char_traitsIwEE3putEc").is_none());
    }

    #[test]
    fn a_member_stands_for_its_other_forms() {
        for name in ["_ZNSt9exceptionD1Ev", "_ZNSt9exceptionD2Ev", "_ZNKSt9exception4whatEv", "_ZNSt9exceptionD0Ev"] {
            assert!(super::find(name).is_some(), "{name}");
        }
        assert!(super::find("_ZNSt9exceptionD3Ev").is_none());
    }
}
