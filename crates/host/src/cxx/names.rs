//! Finds the library's functions by their mangled names, which the tables give in parts.

use std::sync::LazyLock;

use llvet_machine::HostFunction;
use rustc_hash::FxHashMap;

use super::{
    category, charconv, classes, errors, exception, hash, list, locale, resource, rtti, stream, string, thread, tree,
};
use crate::table::{Function, Table};

/// Member functions that the listed classes share, both mangled and separated by spaces. With no class, the names are
/// whole. A member stands for its `const` overload too, `C1` also for `C2`, and `D1` also for `D2`. `KR` or `O`
/// before a member is its reference qualifier.
pub(super) type Members = (&'static str, Table);

const TABLES: &[&[Members]] = &[
    // One line a module.
    category::FUNCTIONS,
    charconv::FUNCTIONS,
    classes::FUNCTIONS,
    errors::FUNCTIONS,
    exception::FUNCTIONS,
    hash::FUNCTIONS,
    list::FUNCTIONS,
    locale::FUNCTIONS,
    resource::FUNCTIONS,
    rtti::FUNCTIONS,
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
    stream::time::FUNCTIONS,
    string::access::FUNCTIONS,
    string::edit::FUNCTIONS,
    string::search::FUNCTIONS,
    thread::FUNCTIONS,
    tree::FUNCTIONS,
];

/// The parts that many names share. One may use those after it.
const ABBREVIATIONS: &[(&str, &str)] = &[
    ("{insert}", "_ZStls{char}RSt13basic_ostreamIT_T0_ES6_"),
    ("{extract}", "_ZStrs{char}RSt13basic_istreamIT_T0_ES6_"),
    ("{insert_narrow}", "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_"),
    ("{extract_narrow}", "_ZStrsISt11char_traitsIcEERSt13basic_istreamIcT_ES5_"),
    ("{any_string}", "NSt7__cxx1112basic_stringIS4_S5_T1_EE"),
    ("{own_string}", "NS_12basic_stringIcS2_S3_EE"),
    ("{path}", "NSt7__cxx1112basic_stringIcS1_SaIcEEE"),
    ("{string}", "St7__cxx1112basic_string{char,alloc}"),
    ("{stringbuf}", "St7__cxx1115basic_stringbuf{char,alloc}"),
    ("{istringstream}", "St7__cxx1119basic_istringstream{char,alloc}"),
    ("{ostringstream}", "St7__cxx1119basic_ostringstream{char,alloc}"),
    ("{stringstream}", "St7__cxx1118basic_stringstream{char,alloc}"),
    ("{filebuf}", "St13basic_filebuf{char}"),
    ("{ifstream}", "St14basic_ifstream{char}"),
    ("{ofstream}", "St14basic_ofstream{char}"),
    ("{fstream}", "St13basic_fstream{char}"),
    ("{stdiobuf}", "9__gnu_cxx18stdio_sync_filebuf{char}"),
    ("{streambuf}", "St15basic_streambuf{char}"),
    ("{time_put}", "St8time_putIcSt19ostreambuf_iterator{char}E"),
    ("{ios}", "St9basic_ios{char}"),
    ("{char}", "IcSt11char_traitsIcEE"),
    ("{char,alloc}", "IcSt11char_traitsIcESaIcEE"),
    ("{const_iterator}", "N9__gnu_cxx17__normal_iteratorIPKcS4_EE"),
    ("{iterator}", "N9__gnu_cxx17__normal_iteratorIPcS4_EE"),
    ("{list}", "St16initializer_listIcE"),
    ("{mode}", "St13_Ios_Openmode"),
    ("{state}", "St12_Ios_Iostate"),
    ("{offset}", "lSt12_Ios_Seekdir"),
    ("{position}", "St4fposI11__mbstate_tE"),
];

/// The number of the first function, which leaves those below to the C library.
const FIRST: u32 = 1 << 20;

struct Functions {
    entries: Vec<(String, Function)>,
    numbers: FxHashMap<String, HostFunction>,
}

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for &(classes, table) in TABLES.iter().copied().flatten() {
        let classes = expand(classes);
        for &(members, body) in table {
            for member in expand(members).split_ascii_whitespace() {
                if classes.is_empty() {
                    entries.push((member.to_owned(), body));
                }
                entries.extend(
                    classes
                        .split_ascii_whitespace()
                        .flat_map(|class| forms(class, member).into_iter().map(|name| (name, body))),
                );
            }
        }
    }
    entries.extend(classes::generated_functions());
    let numbers = (FIRST..).zip(&entries).map(|(number, (name, _))| (name.clone(), HostFunction(number))).collect();
    Functions { entries, numbers }
});

/// Spells out the abbreviations in a name.
pub(super) fn expand(name: &str) -> String {
    let replace =
        |name: String, &(short, long): &(&str, &str)| if name.contains('{') { name.replace(short, long) } else { name };
    ABBREVIATIONS.iter().fold(name.to_owned(), replace)
}

fn forms(class: &str, member: &str) -> Vec<String> {
    if let Some(qualifier) = ["KR", "O"].into_iter().find(|qualifier| member.starts_with(qualifier)) {
        return vec![format!("_ZN{qualifier}{class}{}", &member[qualifier.len()..])];
    }
    let other = match member.split_at(2) {
        ("C1", rest) => format!("_ZN{class}C2{rest}"),
        ("D1", rest) => format!("_ZN{class}D2{rest}"),
        _ => format!("_ZNK{class}{member}"),
    };
    vec![format!("_ZN{class}{member}"), other]
}

pub(crate) fn find(name: &str) -> Option<HostFunction> {
    // Programs in other languages do not pay for the table.
    let may_be_ours = ["_Z", "__cxa_", "__dynamic_cast", "__once_proxy"].iter().any(|start| name.starts_with(start));
    may_be_ours.then(|| FUNCTIONS.numbers.get(name).copied())?
}

/// The name and body of a function, if the number is one that [`find`] gave.
#[inline]
pub(crate) fn function(number: HostFunction) -> Option<(&'static str, Function)> {
    let index = number.0.checked_sub(FIRST)?;
    let (name, body) = &FUNCTIONS.entries[index as usize];
    Some((name, *body))
}

/// A function's name as its language spells it, without parameters.
pub(crate) fn readable_name(name: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|symbol| symbol.demangle(&options).ok()).unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_name_is_spelt_out_and_defined_once() {
        for (name, _) in &super::FUNCTIONS.entries {
            assert!(!name.contains('{'), "{name}");
            let (found, _) = super::function(super::find(name).unwrap()).unwrap();
            assert!(std::ptr::eq(found, name.as_str()), "{name}");
        }
    }
}
