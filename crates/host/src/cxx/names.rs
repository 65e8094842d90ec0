//! Mangled names, which the tables give in parts.

use crate::call::{Declaration, Library, LibraryFunction, Table};

/// Member functions that the listed classes share, both mangled and separated by spaces. With no class, the names are
/// whole. A member stands for its `const` overload too, `C1` also for `C2`, and `D1` also for `D2`, unless that is
/// declared itself. `KR` or `O` before a member is its reference qualifier.
pub(super) type Members = (&'static str, Table);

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

/// Spells out the abbreviations in a name.
pub(super) fn expand(name: &str) -> String {
    let replace =
        |name: String, &(short, long): &(&str, &str)| if name.contains('{') { name.replace(short, long) } else { name };
    ABBREVIATIONS.iter().fold(name.to_owned(), replace)
}

/// Adds the functions of these tables to a library, under every name that they stand for, as `adjust` leaves them.
pub(super) fn declare(library: &mut Library, tables: &[&[Members]], adjust: fn(Declaration) -> Declaration) {
    let mut implied = Vec::new();
    for &(classes, table) in tables.iter().copied().flatten() {
        for declaration in table.iter().copied().map(adjust) {
            for member in declaration.names().map(expand) {
                if classes.is_empty() {
                    library.add(LibraryFunction::new(member.clone(), "", declaration));
                }
                for class in classes.split_ascii_whitespace() {
                    let (name, other) = forms(&expand(class), &member);
                    library.add(LibraryFunction::new(name, class, declaration));
                    implied.extend(other.map(|other| (other, class, declaration)));
                }
            }
        }
    }
    for (name, class, declaration) in implied {
        if library.find(&name).is_none() {
            library.add(LibraryFunction::new(name, class, declaration));
        }
    }
}

/// A member's whole name, and the other name that it stands for.
fn forms(class: &str, member: &str) -> (String, Option<String>) {
    if let Some(qualifier) = ["KR", "O"].into_iter().find(|qualifier| member.starts_with(qualifier)) {
        return (format!("_ZN{qualifier}{class}{}", &member[qualifier.len()..]), None);
    }
    let other = match member.split_at(2) {
        ("C1", rest) => format!("_ZN{class}C2{rest}"),
        ("D1", rest) => format!("_ZN{class}D2{rest}"),
        _ => format!("_ZNK{class}{member}"),
    };
    (format!("_ZN{class}{member}"), Some(other))
}
