//! Mangled names, which the tables give in parts.

use super::character::{CharType, WIDE};
use crate::call::{Declaration, Library, LibraryFunction, Table, Type};

/// Member functions that the listed classes share, both mangled and separated by spaces. With no class, the names are
/// whole. A member stands for its `const` overload too, `C1` also for `C2`, and `D1` also for `D2`, unless that is
/// declared itself. `KR` or `O` before a member is its reference qualifier.
pub(super) type Members = (&'static str, Table);

/// A part that many names share. In it and in any name, `{a|b}` is `a` for `char` and `b` for `wchar_t`.
fn abbreviation(short: &str) -> &'static str {
    match short {
        "c" => "{c|w}",
        "int" => "{i|j}",
        "char" => "I{c}St11char_traitsI{c}EE",
        "char,alloc" => "I{c}St11char_traitsI{c}ESaI{c}EE",
        "insert" => "_ZStls{char}RSt13basic_ostreamIT_T0_ES6_",
        "extract" => "_ZStrs{char}RSt13basic_istreamIT_T0_ES6_",
        "insert_narrow" => "_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_",
        "extract_narrow" => "_ZStrsISt11char_traitsIcEERSt13basic_istreamIcT_ES5_",
        "any_string" => "NSt7__cxx1112basic_stringIS4_S5_T1_EE",
        "own_string" => "NS_12basic_stringI{c}S2_S3_EE",
        "path" => "NSt7__cxx1112basic_stringIc{S1_|S0_IcE}SaIcEEE",
        "string" => "St7__cxx1112basic_string{char,alloc}",
        "view" => "St17basic_string_view{char}",
        "istream" => "{Si|St13basic_istreamIwSt11char_traitsIwEE}",
        "ostream" => "{So|St13basic_ostreamIwSt11char_traitsIwEE}",
        "iostream" => "{Sd|St14basic_iostreamIwSt11char_traitsIwEE}",
        "stringbuf" => "St7__cxx1115basic_stringbuf{char,alloc}",
        "istringstream" => "St7__cxx1119basic_istringstream{char,alloc}",
        "ostringstream" => "St7__cxx1119basic_ostringstream{char,alloc}",
        "stringstream" => "St7__cxx1118basic_stringstream{char,alloc}",
        "filebuf" => "St13basic_filebuf{char}",
        "ifstream" => "St14basic_ifstream{char}",
        "ofstream" => "St14basic_ofstream{char}",
        "fstream" => "St13basic_fstream{char}",
        "stdiobuf" => "9__gnu_cxx18stdio_sync_filebuf{char}",
        "streambuf" => "St15basic_streambuf{char}",
        "own_streambuf" => "St15basic_streambufI{c}{St11char_traitsIcE|S1_}E",
        "collate" => "St7__cxx117collateI{c}E",
        "numpunct" => "St7__cxx118numpunctI{c}E",
        "time_put" => "St8time_putI{c}St19ostreambuf_iterator{char}E",
        "ios" => "St9basic_ios{char}",
        "own_ios" => "St9basic_iosI{c}{St11char_traitsIcE|S1_}E",
        "const_iterator" => "N9__gnu_cxx17__normal_iteratorIPK{c}S4_EE",
        "iterator" => "N9__gnu_cxx17__normal_iteratorIP{c}S4_EE",
        "list" => "St16initializer_listI{c}E",
        "mode" => "St13_Ios_Openmode",
        "state" => "St12_Ios_Iostate",
        "offset" => "lSt12_Ios_Seekdir",
        "position" => "St4fposI11__mbstate_tE",
        "filesystem" => "St10filesystem7__cxx11",
        "a_path" => "RKNS_7__cxx114pathE",
        "two_paths" => "{a_path}S3_",
        "file_time" => "NSt6chrono10time_pointINS_12__file_clockENS4_8durationIlSt5ratioILl1ELl1000000000EEEEEE",
        "shared_dir" => "St12__shared_ptrIN{filesystem}4_DirE{atomic_policy}E",
        "shared_dir_stack" => {
            "St12__shared_ptrIN{filesystem}28recursive_directory_iterator10_Dir_stackE{atomic_policy}E"
        }
        "atomic_policy" => "LN9__gnu_cxx12_Lock_policyE2E",
        _ => unreachable!("no abbreviation is called `{short}`"),
    }
}

/// Spells out the abbreviations in a name, for the character type that the name says.
pub(super) fn expand(name: &str) -> String {
    expand_for(CharType::of(name), name)
}

pub(super) fn expand_for(char_type: CharType, name: &str) -> String {
    let mut whole = String::new();
    append(&mut whole, char_type, name.strip_prefix(WIDE).unwrap_or(name));
    whole
}

fn append(whole: &mut String, char_type: CharType, mut name: &str) {
    while let Some((before, rest)) = name.split_once('{')
        && let Some((short, after)) = rest.split_once('}')
    {
        whole.push_str(before);
        match short.split_once('|') {
            Some((narrow, wide)) => whole.push_str(if char_type == CharType::Wide { wide } else { narrow }),
            None => append(whole, char_type, abbreviation(short)),
        }
        name = after;
    }
    whole.push_str(name);
}

/// Adds the functions of these tables to a library, under every name that they stand for, as `adjust` leaves them.
pub(super) fn declare(library: &mut Library, tables: &[&[Members]], adjust: fn(Declaration) -> Declaration) {
    let members = members(tables).map(|(class, member, declaration)| (class, member, adjust(declaration)));
    add(library, members);
}

/// Adds the twin for `wchar_t` of each function whose name depends on the character type. It takes a `wchar_t` for
/// each `Char`.
pub(super) fn declare_wide(library: &mut Library, tables: &[&[Members]]) {
    let depends = |name| expand_for(CharType::Narrow, name) != expand_for(CharType::Wide, name);
    let templates = members(tables)
        .filter(|&(class, member, _)| CharType::of(class) == CharType::Narrow && (depends(class) || depends(member)));
    let twins = templates.map(|(class, member, mut declaration)| {
        let widen = |&ty| if ty == Type::Char { Type::Int } else { ty };
        declaration.signature.parameters = Vec::from_iter(declaration.signature.parameters.iter().map(widen)).leak();
        declaration.signature.result = widen(&declaration.signature.result);
        (&*format!("{WIDE}{class}").leak(), member, declaration.calling_back())
    });
    add(library, twins);
}

/// A class, a member's name, and its declaration.
type Member = (&'static str, &'static str, Declaration);

fn members(tables: &[&[Members]]) -> impl Iterator<Item = Member> {
    tables.iter().copied().flatten().flat_map(|&(classes, table)| {
        let names = table.iter().flat_map(|&declaration| declaration.names().map(move |name| (name, declaration)));
        names.flat_map(move |(name, declaration)| classes.split(' ').map(move |class| (class, name, declaration)))
    })
}

fn add(library: &mut Library, members: impl Iterator<Item = Member>) {
    let mut implied = Vec::new();
    for (class, member, declaration) in members {
        let (prefix, member) = (expand(class), expand_for(CharType::of(class), member));
        let (name, other) = if prefix.is_empty() { (member, None) } else { forms(&prefix, &member) };
        library.add(LibraryFunction::new(name, class, declaration));
        implied.extend(other.map(|other| (other, class, declaration)));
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
