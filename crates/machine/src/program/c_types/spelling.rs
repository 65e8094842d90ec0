//! Reads a type as clang spells it in a check's record, such as `'int (*)(enum colour, const char *)'`.
//!
//! Typedefs have been resolved there, but for those that give a name to a type without a tag.

use super::debug::Unit;
use super::{CType, DEEPEST_TYPE, Prototype, Shape, Tagged, qualifier_named};

/// The token for a name such as `(unnamed struct at a.c:3:9)`.
const UNNAMED: &str = "(unnamed)";

/// The type that a pointer to a function points to. Any spelling that is not understood is unknown.
pub(super) fn function_type(pointer: &str, unit: &Unit<'_>) -> Shape {
    // It is a promise, and no part of the type.
    let pointer = pointer.replace(" __attribute__((noreturn))", "");
    let tokens = pointer.strip_prefix('\'').and_then(|text| tokenise(text.strip_suffix('\'')?)).unwrap_or_default();
    let mut parser = Parser { rest: &tokens, unit };
    let Some(Shape::Pointer(function)) = parser.type_name(0).filter(|_| parser.rest.is_empty()).map(|it| it.shape)
    else {
        return Shape::Unknown;
    };
    match function.shape {
        // Clang checks no call that lacks a prototype, so this `()` is C++'s.
        Shape::Function(result, None) => {
            Shape::Function(result, Some(Prototype { parameters: Vec::new(), is_variadic: false }))
        }
        shape => shape,
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

fn tokenise(mut text: &str) -> Option<Vec<&str>> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_unnamed = ["(unnamed ", "(anonymous "].iter().any(|start| text.starts_with(start));
        let length = match first {
            // The path of its file may have brackets too.
            _ if is_unnamed => text.match_indices(')').find(|&(end, _)| ends_with_place(&text[..end]))?.0 + 1,
            _ if is_in_word(first) => text.find(|it| !is_in_word(it)).unwrap_or(text.len()),
            '.' if text.starts_with("...") => 3,
            ':' if text.starts_with("::") => 2,
            _ => first.len_utf8(),
        };
        tokens.push(if is_unnamed { UNNAMED } else { &text[..length] });
        text = text[length..].trim_start();
    }
    Some(tokens)
}

fn ends_with_place(text: &str) -> bool {
    text.rsplit(':').take(2).all(|part| part.parse::<u32>().is_ok())
}

/// What a declarator does to the type before it.
enum Derivation {
    Pointer(u8),
    Array(Option<u64>),
    Function(Option<Prototype>),
}

struct Parser<'a> {
    rest: &'a [&'a str],
    unit: &'a Unit<'a>,
}

impl<'a> Parser<'a> {
    fn take_if(&mut self, test: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| test(token))?;
        self.rest = rest;
        Some(token)
    }

    fn take(&mut self, wanted: &str) -> Option<()> {
        self.take_if(|token| token == wanted).map(drop)
    }

    fn take_name(&mut self) -> Option<&'a str> {
        self.take_if(|token| token == UNNAMED || token.starts_with(is_in_word))
    }

    fn qualifiers(&mut self) -> u8 {
        let words = std::iter::from_fn(|| self.take_if(|token| qualifier_named(token).is_some()));
        words.filter_map(qualifier_named).fold(0, |all, one| all | one)
    }

    fn type_name(&mut self, depth: u32) -> Option<CType> {
        let qualifiers = self.qualifiers();
        let base = CType { qualifiers, shape: self.specifier()? };
        let derive = |ty: CType, derivation| match derivation {
            Derivation::Pointer(qualifiers) => CType { qualifiers, shape: Shape::Pointer(Box::new(ty)) },
            Derivation::Array(length) => Shape::Array(Box::new(ty), length).into(),
            Derivation::Function(prototype) => Shape::Function(Box::new(ty), prototype).into(),
        };
        let derivations = self.declarator(depth).filter(|all| all.len() <= DEEPEST_TYPE as usize)?;
        Some(derivations.into_iter().fold(base, derive))
    }

    fn specifier(&mut self) -> Option<Shape> {
        if let Some(keyword) = ["struct", "union", "enum"].into_iter().find(|keyword| self.take(keyword).is_some()) {
            // A type that is defined inside a struct has that in its name, although C has no such scopes.
            let mut name = self.take_name()?;
            while self.take("::").is_some() {
                name = self.take_name()?;
            }
            let tag = (name != UNNAMED).then(|| name.to_owned());
            let defined = self.unit.find(name, true).filter(|it| it.keyword == keyword);
            return Some(Shape::Tagged(defined.unwrap_or(Tagged { keyword, tag, members: None, underlying: None })));
        }
        let words: Vec<_> = std::iter::from_fn(|| self.take_name()).collect();
        Some(match (Shape::basic(&words.join(" ")), &words[..]) {
            (_, []) => return None,
            (Shape::Unknown, ["_Atomic" | "_BitInt"] | [.., "_BitInt"]) => return None,
            (Shape::Unknown, [name]) => {
                // C++ leaves out the keyword before a tag.
                let defined = self.unit.find(name, false).or_else(|| self.unit.find(name, true));
                defined.map_or(Shape::Named, Shape::Tagged)
            }
            (basic, _) => basic,
        })
    }

    /// An abstract declarator, as the derivations in the order in which they apply.
    fn declarator(&mut self, depth: u32) -> Option<Vec<Derivation>> {
        if depth > DEEPEST_TYPE {
            return None;
        }
        let (mut derivations, mut inner, mut suffixes) = (Vec::new(), Vec::new(), Vec::new());
        while self.take("*").is_some() {
            derivations.push(Derivation::Pointer(self.qualifiers()));
        }
        if let ["(", "*", ..] = self.rest {
            self.take("(")?;
            inner = self.declarator(depth + 1)?;
            self.take(")")?;
        }
        while let Some(bracket) = self.take_if(|token| token == "[" || token == "(") {
            suffixes.push(if bracket == "[" { self.array()? } else { self.function(depth)? });
        }
        derivations.extend(suffixes.into_iter().rev().chain(inner));
        Some(derivations)
    }

    fn array(&mut self) -> Option<Derivation> {
        let length = self.take_if(|token| token != "]").and_then(|token| token.parse().ok());
        self.take("]").map(|()| Derivation::Array(length))
    }

    fn function(&mut self, depth: u32) -> Option<Derivation> {
        if self.take(")").is_some() {
            return Some(Derivation::Function(None));
        }
        let mut prototype = Prototype { parameters: Vec::new(), is_variadic: false };
        loop {
            match self.take("...") {
                Some(()) => prototype.is_variadic = true,
                None => prototype.parameters.push(self.type_name(depth + 1)?),
            }
            if self.take(",").is_none() {
                break;
            }
        }
        prototype.parameters.retain(|parameter| parameter.shape != Shape::Basic("void"));
        self.take(")").map(|()| Derivation::Function(Some(prototype)))
    }
}
