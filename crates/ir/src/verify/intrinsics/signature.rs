//! The table of intrinsic signatures in `signatures.txt`, and matching a declaration against it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::verify::types::{has_floats, has_ints, has_pointers, is_pointer};
use crate::{Function, Module, Name, Type, TypeData};

/// A target-independent intrinsic.
#[derive(Clone, Copy)]
pub(crate) struct Intrinsic {
    /// Without `llvm.` and without the suffixes that name overloaded types.
    pub name: &'static str,
    results: &'static str,
    parameters: &'static str,
}

static TABLE: LazyLock<FxHashMap<&'static str, Intrinsic>> = LazyLock::new(|| {
    let mut table = FxHashMap::default();
    let (mut results, mut parameters) = ("", "");
    for line in include_str!("signatures.txt").lines().filter(|line| !line.starts_with(';')) {
        match line.trim_end_matches(')').split_once(" (") {
            Some(signature) => (results, parameters) = signature,
            None => table.extend(line.split_whitespace().map(|name| (name, Intrinsic { name, results, parameters }))),
        }
    }
    table
});

/// No name in the table is longer, which bounds the search in a huge name.
const LONGEST_NAME: usize = 64;

impl Intrinsic {
    /// The intrinsic that a function called `name` declares: the longest known prefix, if a suffix is allowed.
    pub fn find(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        let ends =
            name.bytes().take(LONGEST_NAME + 1).enumerate().filter(|&(_, byte)| byte == b'.').map(|(end, _)| end);
        let found = ends.chain([name.len()]).filter_map(|end| TABLE.get(&name[..end])).next_back()?;
        (found.name == name || found.results.contains("any") || found.parameters.contains("any")).then_some(*found)
    }

    /// How many values it returns. Several form a struct.
    pub fn result_count(self) -> usize {
        self.results.split(' ').count()
    }

    /// The positions of the arguments that must be literals.
    pub fn immediates(self) -> impl Iterator<Item = usize> {
        self.parameters.split(' ').enumerate().filter(|(_, pattern)| pattern.starts_with('#')).map(|(index, _)| index)
    }

    /// Checks a declaration's type, and says which part of it is wrong.
    pub fn check(self, module: &Module, function: &Function) -> Result<(), String> {
        let results: SmallVec<[&str; 2]> = self.results.split(' ').collect();
        let result_types = match module.types.as_struct(function.result) {
            Some(data) if results.len() > 1 && data.name == Name::None && !data.packed => &data.fields[..],
            _ => std::slice::from_ref(&function.result),
        };
        if result_types.len() != results.len() {
            return Err(format!("it returns a struct of {} values", results.len()));
        }
        let fixed = self.parameters.trim_end_matches("...");
        let (count, variadic) = (fixed.split_whitespace().count(), fixed != self.parameters);
        if (count, variadic) != (function.params.len(), function.variadic) {
            return Err(format!("it takes {count} arguments{}", if variadic { " and then `...`" } else { "" }));
        }
        let patterns = results.iter().copied().chain(fixed.split_whitespace().map(|word| word.trim_start_matches('#')));
        let pairs = patterns.zip(result_types.iter().copied().chain(function.params.iter().map(|param| param.ty)));
        let chosen: SmallVec<[Type; 4]> =
            pairs.clone().filter(|(pattern, _)| pattern.contains("any")).map(|(_, ty)| ty).collect();
        match pairs.enumerate().find(|&(_, (pattern, ty))| !matches(module, pattern, ty, &chosen)) {
            None => Ok(()),
            Some((index, (pattern, _))) => {
                let part =
                    index.checked_sub(results.len()).map_or("its result".to_owned(), |n| format!("argument {}", n + 1));
                Err(format!("{part} must be {}", describe(module, pattern, &chosen)))
            }
        }
    }
}

/// Splits `$N...` into the type chosen as number N and the rest.
fn derived<'a>(pattern: &'a str, chosen: &[Type]) -> Option<(Type, &'a str)> {
    let (number, rest) = pattern.strip_prefix('$')?.split_at_checked(1)?;
    Some((*chosen.get(number.parse::<usize>().ok()?)?, rest))
}

fn matches(module: &Module, pattern: &str, ty: Type, chosen: &[Type]) -> bool {
    let types = &module.types;
    match derived(pattern, chosen) {
        Some((base, "")) => ty == base,
        Some((base, ".element")) => types.lanes(base).is_some() && ty == types.scalar(base),
        Some((base, "*i1")) => types.scalar(ty) == Type::I1 && types.lanes(ty) == types.lanes(base),
        Some((base, "*anyptr")) => {
            has_pointers(module, ty) && types.lanes(ty).is_some_and(|n| Some(n) == types.lanes(base))
        }
        Some((base, fraction)) => {
            let whole = types.lanes(ty).and_then(|(lanes, scalable)| {
                Some((lanes.checked_mul(fraction.strip_prefix('/')?.parse().ok()?)?, scalable))
            });
            whole.is_some() && whole == types.lanes(base) && types.scalar(ty) == types.scalar(base)
        }
        None => match pattern {
            "any" => true,
            "anyint" => has_ints(module, ty),
            "anyfloat" => has_floats(module, ty),
            "anyvector" => matches!(module[ty], TypeData::Vector { .. }),
            "anyptr" => is_pointer(module, ty),
            _ => fixed_type(pattern) == Some(ty),
        },
    }
}

#[rustfmt::skip]
fn fixed_type(word: &str) -> Option<Type> {
    Some(match word {
        "void" => Type::VOID, "i1" => Type::I1, "i8" => Type::I8, "i16" => Type::I16, "i32" => Type::I32,
        "i64" => Type::I64, "double" => Type::DOUBLE, "ptr" => Type::PTR, "token" => Type::TOKEN,
        "metadata" => Type::METADATA, _ => return None,
    })
}

fn describe(module: &Module, pattern: &str, chosen: &[Type]) -> String {
    let Some((base, rest)) = derived(pattern, chosen) else {
        return match pattern {
            "anyint" => "an integer or a vector of them".to_owned(),
            "anyfloat" => "a float or a vector of them".to_owned(),
            "anyvector" => "a vector".to_owned(),
            "anyptr" => "a pointer".to_owned(),
            _ => format!("`{pattern}`"),
        };
    };
    let base = crate::verify::show_type(module, base);
    match rest {
        "" => base,
        ".element" => format!("an element of the vector {base}"),
        "*i1" => format!("one `i1` for each lane of {base}"),
        "*anyptr" => format!("one pointer for each lane of {base}"),
        _ => format!("1{rest} of {base}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_in_the_table_has_a_meaning() {
        assert!(TABLE.len() > 500);
        for intrinsic in TABLE.values() {
            assert!(intrinsic.name.len() <= LONGEST_NAME);
            let words = || intrinsic.results.split(' ').chain(intrinsic.parameters.split_whitespace());
            let chosen = vec![Type::I8; words().filter(|word| word.contains("any")).count()];
            for word in words().map(|word| word.trim_start_matches('#')) {
                let known = ["any", "anyint", "anyfloat", "anyvector", "anyptr", "..."].contains(&word);
                assert!(
                    known || fixed_type(word).is_some() || derived(word, &chosen).is_some(),
                    "{word} in {}",
                    intrinsic.name
                );
            }
        }
    }

    #[test]
    fn the_longest_prefix_names_the_intrinsic() {
        let found = |name| Intrinsic::find(name).map(|intrinsic| intrinsic.name);
        assert_eq!(found("llvm.memcpy.p0.p0.i64"), Some("memcpy"));
        assert_eq!(found("llvm.memcpy.inline.p0.p0.i64"), Some("memcpy.inline"));
        assert_eq!(found("llvm.trap"), Some("trap"));
        assert_eq!(found("llvm.trap.i32"), None);
        assert_eq!(found("llvm.memcpyx"), None);
    }
}
