//! Finds the library's functions and variables by name. Names are looked up when a module is loaded; a call is an
//! index.

use llvet_machine::{HostFunction, Pointer};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use crate::call::{Call, Outcome};

/// The body of a library function.
pub(crate) type Function = fn(&mut Call<'_>) -> Outcome;

/// One module's functions. An entry's names are separated by spaces, and all share its body.
pub(crate) type Table = &'static [(&'static str, Function)];

/// Makes a library variable, or finds it if it has been made.
pub(crate) type Variable = fn(&mut Call<'_>) -> Result<Pointer, Stop>;

/// One module's variables, named as in a [`Table`].
pub(crate) type Variables = &'static [(&'static str, Variable)];

const TABLES: &[Table] = &[
    // One line a module.
    crate::address::FUNCTIONS,
    crate::atomic::FUNCTIONS,
    crate::ctype::FUNCTIONS,
    crate::cxx::guard::FUNCTIONS,
    crate::cxx::heap::FUNCTIONS,
    crate::environment::FUNCTIONS,
    crate::errno::FUNCTIONS,
    crate::fs::directory::FUNCTIONS,
    crate::fs::io::FUNCTIONS,
    crate::fs::paths::FUNCTIONS,
    crate::fs::poll::FUNCTIONS,
    crate::fs::status::FUNCTIONS,
    crate::getopt::FUNCTIONS,
    crate::heap::FUNCTIONS,
    crate::jump::FUNCTIONS,
    crate::langf::FUNCTIONS,
    crate::locale::FUNCTIONS,
    crate::mapping::FUNCTIONS,
    crate::math::ENVIRONMENT,
    crate::math::complex::FUNCTIONS,
    crate::math::exact::FUNCTIONS,
    crate::math::transcendental::FUNCTIONS,
    crate::math::transcendental::OTHERS,
    crate::messages::FUNCTIONS,
    crate::number::FUNCTIONS,
    crate::os::FUNCTIONS,
    crate::pattern::regex::FUNCTIONS,
    crate::pattern::wildcard::FUNCTIONS,
    crate::process::FUNCTIONS,
    crate::random::FUNCTIONS,
    crate::search::FUNCTIONS,
    crate::signal::FUNCTIONS,
    crate::sort::FUNCTIONS,
    crate::stdio::file::FUNCTIONS,
    crate::stdio::printf::FUNCTIONS,
    crate::stdio::scanf::FUNCTIONS,
    crate::stdio::transfer::FUNCTIONS,
    crate::string::compare::FUNCTIONS,
    crate::string::copy::FUNCTIONS,
    crate::string::search::FUNCTIONS,
    crate::threads::FUNCTIONS,
    crate::threads::cancel::FUNCTIONS,
    crate::threads::local::FUNCTIONS,
    crate::threads::mutex::FUNCTIONS,
    crate::threads::signalling::FUNCTIONS,
    crate::time::FUNCTIONS,
    crate::time::calendar::FUNCTIONS,
    crate::time::format::FUNCTIONS,
    crate::wide::FUNCTIONS,
    crate::wide::multibyte::FUNCTIONS,
];

const VARIABLES: &[Variables] = &[
    // One line a module.
    crate::getopt::VARIABLES,
    crate::math::transcendental::VARIABLES,
    crate::os::VARIABLES,
    crate::process::VARIABLES,
    crate::stdio::file::VARIABLES,
    crate::threads::VARIABLES,
    crate::time::calendar::VARIABLES,
];

/// The functions whose form `__NAME_chk` only adds a last argument: a size that every access is checked against anyway.
const FORTIFIED: &str = "explicit_bzero getcwd gethostname gets mbsrtowcs mbstowcs memcpy memmove mempcpy memset poll pread \
    pread64 read readlink readlinkat realpath stpcpy stpncpy strcat strcpy strlcat strlcpy strncat strncpy wcrtomb wcscat \
    wcscpy wcsncat wcsncpy wcsrtombs wcstombs wctomb wmemcpy wmemmove wmemset";

/// The variable of this name.
pub(crate) fn variable(name: &str) -> Option<Variable> {
    let mut all = VARIABLES.iter().copied().flatten();
    all.find(|(names, _)| names.split_ascii_whitespace().any(|alias| alias == name)).map(|&(_, make)| make)
}

/// Every function, numbered.
pub(crate) struct Functions {
    numbers: FxHashMap<&'static str, HostFunction>,
    entries: Vec<(&'static str, Function)>,
}

impl Functions {
    pub(crate) fn new() -> Self {
        let entries: Vec<_> = (TABLES.iter().copied().flatten())
            .flat_map(|&(names, body)| names.split_ascii_whitespace().map(move |name| (name, body)))
            .collect();
        let numbers = (0..).zip(&entries).map(|(number, &(name, _))| (name, HostFunction(number))).collect();
        Self { numbers, entries }
    }

    pub(crate) fn find(&self, name: &str) -> Option<HostFunction> {
        let plain = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let plain = plain.filter(|&plain| FORTIFIED.split_ascii_whitespace().any(|known| known == plain));
        self.numbers.get(plain.unwrap_or(name)).copied()
    }

    #[inline]
    pub(crate) fn get(&self, function: HostFunction) -> (&'static str, Function) {
        self.entries[function.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::Functions;

    #[test]
    fn no_function_is_defined_twice() {
        let functions = Functions::new();
        for (number, (name, _)) in functions.entries.iter().enumerate() {
            assert_eq!(functions.numbers[name].0 as usize, number, "{name}");
        }
    }
}
