//! The names of Rust and C++ symbols as their source spelt them.

use cpp_demangle::{DemangleOptions, Symbol};

use crate::abridge;

/// The bytes that a name may take in a sentence: with its parameters, and without.
const SIGNATURE_ROOM: usize = 32;
const NAME_ROOM: usize = 48;
/// How much of a symbol is searched for a start that can be read. The search takes quadratic time.
const LONGEST_START: usize = 2048;

/// The name of `symbol` in its source, or the symbol itself if it is not mangled.
pub fn demangle(symbol: &str) -> String {
    demangle_as(symbol, DemangleOptions::new())
}

/// The same without its parameters, and as a source spells it: `std::vector<int>::at`.
pub fn qualified_name(symbol: &str) -> String {
    let name = demangle_as(symbol, DemangleOptions::new().no_return_type().no_params());
    // A method's qualifiers outlast its parameters.
    let qualifiers = [" &&", " &", " volatile", " const"];
    abridge::as_in_source(qualifiers.iter().fold(&name[..], |name, it| name.strip_suffix(it).unwrap_or(name)))
}

/// The same without template arguments: `std::vector::at`.
pub fn bare_name(symbol: &str) -> String {
    abridge::without_arguments(&qualified_name(symbol))
}

/// The name in at most `room` bytes, with its parameters if they fit.
pub(crate) fn abridged(symbol: &str, room: usize) -> String {
    signature_within(symbol, room).unwrap_or_else(|| abridged_name(symbol, room))
}

fn signature_within(symbol: &str, room: usize) -> Option<String> {
    let signature = abridge::as_in_source(&demangle_as(symbol, DemangleOptions::new().no_return_type()));
    (signature.len() <= room).then_some(signature)
}

/// The name in at most `room` bytes, without its parameters.
pub(crate) fn abridged_name(symbol: &str, room: usize) -> String {
    abridge::within(&qualified_name(symbol), room)
}

fn demangle_as(symbol: &str, options: DemangleOptions) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The C++ demangler would read a plain `f` as the type `float`.
    let encoding = symbol.strip_prefix("_Z");
    let cpp = encoding.and_then(|encoding| whole(symbol, options).or_else(|| in_part(encoding, options)));
    cpp.unwrap_or_else(|| symbol.to_owned())
}

/// `text` with each mangled `@name` or `@"name"` as its source spelt it, in short.
pub fn demangle_within(text: &str) -> String {
    let mut pieces = text.split('@');
    let mut done = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).unwrap_or(piece.len());
        let quoted = piece.strip_prefix('"').and_then(|quoted| quoted.split_once('"'));
        let (symbol, rest) = quoted.unwrap_or(piece.split_at(end));
        let name = || signature_within(symbol, SIGNATURE_ROOM).unwrap_or_else(|| abridged_name(symbol, NAME_ROOM));
        done += &if demangle(symbol) == symbol { format!("@{piece}") } else { format!("`{}`{rest}", name()) };
    }
    done
}

fn whole(symbol: &str, options: DemangleOptions) -> Option<String> {
    Symbol::new(symbol).ok()?.demangle_with_options(&options).ok()
}

/// As much as can be read of a symbol that the demangler refuses. `encoding` is what follows `_Z`.
///
/// Since release 18, clang mangles the constraints of templates (`Tk`, `Ty`, `Tt`, `Q`), in forms that the demangler
/// knows only in part. They lie in a function's own template arguments or after its parameters, so the qualified name
/// comes before them. Each step below cuts the symbol short, and lets the demangler judge whether the rest is whole: a
/// cut inside an identifier or a list of arguments leaves something that does not parse.
fn in_part(encoding: &str, options: DemangleOptions) -> Option<String> {
    // A lambda or a static variable is named after the function that it is in.
    if encoding.starts_with('Z') {
        return name_alone(encoding.trim_start_matches('Z')).map(|function| format!("{function}::..."));
    }
    let before_requires_clause = starts_before(encoding, 'Q').find_map(|start| whole(&format!("_Z{start}"), options));
    before_requires_clause.or_else(|| name_alone(encoding))
}

/// `ranges::sort<...>`: the name without its own template arguments, or else without its parameters.
fn name_alone(encoding: &str) -> Option<String> {
    let name_of = |symbol: String| whole(&symbol, DemangleOptions::new().no_params().no_return_type());
    // A nested name is `N`, its parts and `E`. Template arguments are `I`, the arguments and `E`.
    let closer = if encoding.starts_with('N') { "E" } else { "" };
    let complete = || starts_before(encoding, 'E').find_map(|start| name_of(format!("_Z{start}E")));
    let template = || starts_before(encoding, 'I').find_map(|start| name_of(format!("_Z{start}{closer}v")));
    // An unmangled function, such as `main`, is a bare name before the `E` that ends it in a local name.
    let bare = || starts_before(encoding, 'E').find_map(|start| name_of(format!("_Z{start}")));
    complete().or_else(|| template().map(|name| format!("{name}<...>"))).or_else(bare)
}

/// Each start of `encoding` that `letter` follows, longest first.
fn starts_before(encoding: &str, letter: char) -> impl Iterator<Item = &str> {
    let searched = &encoding[..encoding.floor_char_boundary(LONGEST_START)];
    searched.rmatch_indices(letter).map(move |(end, _)| &searched[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constrained_templates_have_readable_names() {
        for (symbol, name) in [
            (
                "_Z5priceIiTnPNSt9enable_ifIXsr3std11is_integralIT_EE5valueEvE4typeELPv0EEiRKS1_",
                "int price<int, (void*)0>(int const&)",
            ),
            ("_Z5twiceITkSt8integraliET_S0_", "twice<...>"),
            ("_ZN4shop4CartIiEC2ITkSt8integraliEET_", "shop::Cart<int>::Cart<...>"),
            ("_Z4tailIiET_S0_QrqXltfp_fp_RSt14convertible_toIbEE", "int tail<int>(int)"),
            ("_ZZ5twiceITkSt8integraliET_S0_ENKUlvE_clEv", "twice<...>::..."),
            ("_ZZ4mainENKUlTyOT_E_clIRiEEDaS0_", "main::..."),
        ] {
            assert_eq!(demangle(symbol), name);
        }
    }

    #[test]
    fn only_mangled_names_change() {
        assert_eq!(["f", "_Z", "_ZéIQE"].map(demangle), ["f", "_Z", "_ZéIQE"]);
        assert_eq!(demangle_within(r#"@f calls @_Z1gi, @"_ZN1a1bE" @"#), "@f calls `g(int)`, `a::b` @");
    }
}
