//! The names of Rust and C++ symbols as their source spelt them.

use cpp_demangle::{DemangleOptions, Symbol};

/// How much of a symbol is searched for a start that can be read. The search takes quadratic time.
const LONGEST_START: usize = 2048;

/// The name of `symbol` in its source, or the symbol itself if it is not mangled.
pub fn demangle(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The C++ demangler would read a plain `f` as the type `float`.
    let cpp = symbol.strip_prefix("_Z").and_then(|encoding| whole(symbol).or_else(|| in_part(encoding)));
    cpp.unwrap_or_else(|| symbol.to_owned())
}

/// `text` with each mangled `@name` or `@"name"` as its source spelt it.
pub fn demangle_within(text: &str) -> String {
    let mut pieces = text.split('@');
    let mut done = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).unwrap_or(piece.len());
        let quoted = piece.strip_prefix('"').and_then(|quoted| quoted.split_once('"'));
        let (symbol, rest) = quoted.unwrap_or(piece.split_at(end));
        let name = demangle(symbol);
        done += &if name == symbol { format!("@{piece}") } else { format!("`{name}`{rest}") };
    }
    done
}

fn whole(symbol: &str) -> Option<String> {
    Symbol::new(symbol).ok()?.demangle().ok()
}

/// As much as can be read of a symbol that the demangler refuses. `encoding` is what follows `_Z`.
///
/// Since release 18, clang mangles the constraints of templates (`Tk`, `Ty`, `Tt`, `Q`), in forms that the demangler
/// knows only in part. They lie in a function's own template arguments or after its parameters, so the qualified name
/// comes before them. Each step below cuts the symbol short, and lets the demangler judge whether the rest is whole: a
/// cut inside an identifier or a list of arguments leaves something that does not parse.
fn in_part(encoding: &str) -> Option<String> {
    // A lambda or a static variable is named after the function that it is in.
    if encoding.starts_with('Z') {
        return qualified_name(encoding.trim_start_matches('Z')).map(|function| format!("{function}::..."));
    }
    let before_requires_clause = starts_before(encoding, 'Q').find_map(|start| whole(&format!("_Z{start}")));
    before_requires_clause.or_else(|| qualified_name(encoding))
}

/// `ranges::sort<...>`: the name without its own template arguments, or else without its parameters.
fn qualified_name(encoding: &str) -> Option<String> {
    let name_of = |symbol: String| {
        let options = DemangleOptions::new().no_params().no_return_type();
        Symbol::new(symbol).ok()?.demangle_with_options(&options).ok()
    };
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
