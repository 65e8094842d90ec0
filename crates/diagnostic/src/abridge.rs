//! Makes a demangled name short enough to read, and still what its source would call it.

use std::ops::Range;

/// The template arguments that a source leaves out when they come last.
const USUAL_ARGUMENTS: [&str; 6] =
    ["std::allocator", "std::char_traits", "std::less", "std::hash", "std::equal_to", "std::default_delete"];
/// What the library's names are in a source, once the usual arguments are gone.
const SPELLINGS: [(&str, &str); 11] = [
    // An empty pack of arguments, and clang's name for the type of a lambda.
    (",>", ">"),
    ("::$_", "::lambda_"),
    ("std::__cxx11::", "std::"),
    ("std::__1::", "std::"),
    ("[abi:cxx11]", ""),
    ("(anonymous namespace)::", ""),
    ("::basic_string<std::allocator<char>>", "::basic_string"),
    ("std::basic_string<char>", "std::string"),
    ("std::basic_string_view<char>", "std::string_view"),
    ("std::basic_ostream<char>", "std::ostream"),
    ("std::basic_istream<char>", "std::istream"),
];
/// Longest first, so that each is taken whole.
const OPERATORS: [&str; 11] = ["<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"];
/// Arguments that lie deeper are never shown, which also bounds the work on a huge name.
const DEEPEST: usize = 4;

/// `name` as a source would spell it: `std::vector<std::string>`.
pub fn as_in_source(name: &str) -> String {
    let mut name = elided(name, DEEPEST);
    while let Some(usual) = usual_argument(&name) {
        name.replace_range(usual, "");
    }
    while let Some((whole, container)) = iterator(&name) {
        name.replace_range(whole, &format!("{container}::iterator"));
    }
    // The demangler parts closing brackets with a space, as C++98 had to.
    let name = name.replace(" >", ">");
    SPELLINGS.iter().fold(name, |name, (long, short)| name.replace(long, short))
}

/// `name` in at most `room` bytes. Its innermost template arguments go first, and its start last.
pub fn within(name: &str, room: usize) -> String {
    let name = &without_rust_modules(name);
    let mut forms = [name.to_owned()].into_iter().chain((0..DEEPEST).rev().map(|depth| elided(name, depth)));
    forms.find(|form| form.len() <= room).unwrap_or_else(|| {
        let shortest = elided(name, 0);
        let end = &shortest[shortest.ceil_char_boundary(shortest.len() + 3 - room)..];
        format!("...{}", end.find("::").map_or(end, |separator| &end[separator..]))
    })
}

/// `std::vector::at` for `std::vector<int>::at`.
pub fn without_arguments(name: &str) -> String {
    let mut name = name.to_owned();
    for list in argument_lists(&name).into_iter().rev().filter(|list| list.depth == 0) {
        let before = &name[..list.brackets.start];
        let start = before.strip_suffix("::").unwrap_or(before).trim_end().len();
        name.replace_range(start..list.brackets.end, "");
    }
    name
}

/// `Vec<T>::push` for `alloc::vec::Vec<T>::push`: the types of Rust's library are known by their own names.
fn without_rust_modules(name: &str) -> String {
    let is_in_path = |it: char| it.is_alphanumeric() || it == '_' || it == ':';
    let type_start = |path: &str| {
        let is_rust = ["core::", "alloc::", "std::"].iter().any(|root| path.starts_with(root));
        let mut starts = path.match_indices("::").map(|(separator, _)| separator + 2);
        starts.find(|&start| is_rust && path[start..].starts_with(char::is_uppercase)).unwrap_or(0)
    };
    name.split_inclusive(|it| !is_in_path(it)).map(|path| &path[type_start(path)..]).collect()
}

/// `name` with `<...>` for each list of arguments that lies in `depth` others.
fn elided(name: &str, depth: usize) -> String {
    const ELLIPSIS: &str = "<...>";
    let mut name = name.to_owned();
    for list in argument_lists(&name).into_iter().rev() {
        if list.depth == depth && list.brackets.len() > ELLIPSIS.len() {
            name.replace_range(list.brackets, ELLIPSIS);
        }
    }
    name
}

/// Where one of the usual arguments ends a list, with its comma.
fn usual_argument(name: &str) -> Option<Range<usize>> {
    argument_lists(name).into_iter().find_map(|ArgumentList { brackets, .. }| {
        let (before, template) = name[..brackets.start].rsplit_once(", ")?;
        let is_last = name[brackets.end..].trim_start().starts_with('>');
        (is_last && USUAL_ARGUMENTS.contains(&template)).then_some(before.len()..brackets.end)
    })
}

/// Where the library's name for the iterator of a vector or a string is, with the container's name.
fn iterator(name: &str) -> Option<(Range<usize>, String)> {
    argument_lists(name).into_iter().find_map(|ArgumentList { brackets, .. }| {
        let start = name[..brackets.start].strip_suffix("__gnu_cxx::__normal_iterator")?.len();
        // The first argument is a pointer, which has no comma outside its own arguments.
        let arguments = &name[brackets.start + 1..brackets.end - 1];
        let nested = argument_lists(arguments);
        let is_outermost = |&at: &usize| !nested.iter().any(|list| list.brackets.contains(&at));
        let comma = arguments.match_indices(',').map(|(at, _)| at).find(is_outermost)?;
        Some((start..brackets.end, arguments[comma + 1..].trim().to_owned()))
    })
}

struct ArgumentList {
    /// From its `<` through its `>`.
    brackets: Range<usize>,
    /// How many others it lies in.
    depth: usize,
}

/// Each list of template or generic arguments, in the order of their ends. Rust's `<T as Trait>` is none.
fn argument_lists(name: &str) -> Vec<ArgumentList> {
    let (mut lists, mut depth) = (Vec::new(), 0);
    // The start of each open bracket, if it opens arguments.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut operator_end = 0;
    for (at, character) in name.char_indices() {
        let (before, rest) = name.split_at(at);
        if before.ends_with("operator") {
            operator_end = at + OPERATORS.iter().find(|it| rest.starts_with(**it)).map_or(0, |it| it.len());
        }
        match character {
            _ if at < operator_end => {}
            '<' => {
                let follows_operator = operator_end > 0 && at <= operator_end + 1;
                let is_list = follows_operator || before.ends_with(|it| !" <(&[".contains(it));
                depth += usize::from(is_list);
                open.push(is_list.then_some(at));
            }
            '>' if !before.ends_with('-') => {
                if let Some(Some(start)) = open.pop() {
                    depth -= 1;
                    lists.push(ArgumentList { brackets: start..at + 1, depth });
                }
            }
            _ => {}
        }
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRING: &str = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >";

    #[test]
    fn the_library_s_types_are_spelt_as_in_a_source() {
        let pair = format!("std::pair<{STRING} const, int>");
        let name = format!("std::map<{STRING}, int, std::less<{STRING} >, std::allocator<{pair} > >::at");
        assert_eq!(as_in_source(&name), "std::map<std::string, int>::at");
        let iterator = "__gnu_cxx::__normal_iterator<P<A, B>*, std::vector<P<A, B>, std::allocator<P<A, B> > > >";
        assert_eq!(as_in_source(iterator), "std::vector<P<A, B>>::iterator");
        assert_eq!(as_in_source("f(int, std::allocator<int> const&)"), "f(int, std::allocator<int> const&)");
    }

    #[test]
    fn the_innermost_arguments_go_first() {
        let name = "shop::Cart<std::pair<long, long>>::operator<< <int>";
        let forms = [60, 48, 40, 16].map(|room| within(name, room));
        let shorter = ["shop::Cart<std::pair<...>>::operator<< <int>", "shop::Cart<...>::operator<< <int>"];
        assert_eq!(forms, [name, shorter[0], shorter[1], "...rator<< <int>"]);
        let rust = "<alloc::vec::Vec<my::Item> as core::ops::drop::Drop>::drop";
        assert_eq!(within(rust, 80), "<Vec<my::Item> as Drop>::drop");
    }

    #[test]
    fn only_lists_of_arguments_are_removed() {
        for (name, bare) in [
            ("a::B<C<int> >::operator< <D>", "a::B::operator<"),
            ("P<int>::operator->", "P::operator->"),
            ("<Vec<T> as Index<I>>::index", "<Vec as Index>::index"),
            ("core::ptr::drop_in_place::<fn() -> u8>", "core::ptr::drop_in_place"),
            ("é>><é<", "é>><é<"),
        ] {
            assert_eq!(without_arguments(name), bare);
        }
    }
}
