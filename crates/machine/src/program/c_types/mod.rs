//! Whether a call through a pointer suits the function that it reaches, by C's rules for compatible types (C17 6.2.7).
//!
//! Clang's check compares hashes, and so asks for the same type. That is C++'s rule, but C allows more. When the check
//! fails, the pointer's type is known from [clang's spelling](spelling), and the function's from [its debug info](debug).

mod debug;
mod spelling;

use llvet_memory::Routine;
use llvet_semantics::decoded::Language;

use self::debug::Unit;
use super::Program;
use crate::boundary::Compatibility;
use crate::boundary::Compatibility::{Compatible, Incompatible, Unknown};

/// A deeper type is unknown. Ill-formed debug info may have a cycle.
const DEEPEST_TYPE: u32 = 64;

/// The arithmetic types, as clang spells them. The first six change in an argument that has no prototype.
const INTEGERS: [&str; 12] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
];
const NARROW_INTEGERS: usize = 6;
const OTHER_BASIC_TYPES: [&str; 4] = ["void", "float", "double", "long double"];

const QUALIFIERS: [&str; 3] = ["const", "volatile", "restrict"];

/// A type with no typedef left in it.
#[derive(Clone, Debug, PartialEq)]
struct CType {
    /// A bit for each of [`QUALIFIERS`]. Those of an array are on its elements.
    qualifiers: u8,
    shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Basic(&'static str),
    Pointer(Box<CType>),
    Array(Box<CType>, Option<u64>),
    Function(Box<CType>, Option<Prototype>),
    Tagged(Tagged),
    /// A name that stands for no pointer, array, function or basic type of C, but whose definition is not known.
    Named,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
struct Prototype {
    parameters: Vec<CType>,
    is_variadic: bool,
}

/// A struct, a union or an enumeration.
#[derive(Clone, Debug, PartialEq)]
struct Tagged {
    keyword: &'static str,
    tag: Option<String>,
    /// Their names in sorted order, if those are known.
    members: Option<Vec<String>>,
    /// The integer type of an enumeration, if that is known.
    underlying: Option<&'static str>,
}

impl From<Shape> for CType {
    fn from(shape: Shape) -> Self {
        Self { qualifiers: 0, shape }
    }
}

impl Shape {
    fn basic(name: &str) -> Self {
        let name = if name == "bool" { "_Bool" } else { name };
        INTEGERS.into_iter().chain(OTHER_BASIC_TYPES).find(|known| *known == name).map_or(Self::Unknown, Self::Basic)
    }

    /// What an argument of this type becomes if there is no prototype.
    fn promoted(&self) -> Self {
        match self {
            Self::Basic("float") => Self::Basic("double"),
            Self::Basic(name) | Self::Tagged(Tagged { underlying: Some(name), .. })
                if INTEGERS[..NARROW_INTEGERS].contains(name) =>
            {
                Self::Basic("int")
            }
            _ => self.clone(),
        }
    }
}

impl CType {
    fn qualified(mut self, qualifiers: u8) -> Self {
        match self.shape {
            Shape::Array(element, length) => self.shape = Shape::Array(Box::new(element.qualified(qualifiers)), length),
            _ => self.qualifiers |= qualifiers,
        }
        self
    }
}

fn qualifier_named(word: &str) -> Option<u8> {
    QUALIFIERS.iter().position(|known| *known == word.trim_start_matches('_')).map(|index| 1 << index)
}

fn require(holds: bool) -> Compatibility {
    if holds { Compatible } else { Incompatible }
}

fn compare(a: &CType, b: &CType) -> Compatibility {
    let is_known = a.shape != Shape::Unknown && b.shape != Shape::Unknown;
    compare_shapes(&a.shape, &b.shape).max(require(a.qualifiers == b.qualifiers || !is_known))
}

fn compare_shapes(a: &Shape, b: &Shape) -> Compatibility {
    use Shape::{Array, Basic, Function, Named, Pointer};
    match (a, b) {
        (Shape::Unknown, _) | (_, Shape::Unknown) => Unknown,
        (Named, Named | Shape::Tagged(_)) | (Shape::Tagged(_), Named) => Unknown,
        (Named, Basic(name)) | (Basic(name), Named) if INTEGERS.contains(name) => Unknown,
        (Basic(a), Basic(b)) => require(a == b),
        (Pointer(a), Pointer(b)) => compare(a, b),
        (Array(a, a_length), Array(b, b_length)) => {
            compare(a, b).max(require(a_length.zip(*b_length).is_none_or(|(a, b)| a == b)))
        }
        (Function(a_result, a), Function(b_result, b)) => {
            compare_shapes(&a_result.shape, &b_result.shape).max(compare_prototypes(a.as_ref(), b.as_ref()))
        }
        (Shape::Tagged(a), Shape::Tagged(b)) => compare_tagged(a, b),
        (Shape::Tagged(tagged), Basic(name)) | (Basic(name), Shape::Tagged(tagged))
            if tagged.keyword == "enum" && INTEGERS.contains(name) =>
        {
            tagged.underlying.map_or(Unknown, |underlying| require(underlying == *name))
        }
        _ => Incompatible,
    }
}

/// Like clang, this takes one tag for one type. Types without a tag may be compatible if they are of two source files.
fn compare_tagged(a: &Tagged, b: &Tagged) -> Compatibility {
    match (&a.members, &b.members) {
        _ if a.keyword != b.keyword || a.tag != b.tag => Incompatible,
        _ if a.tag.is_some() => Compatible,
        (Some(a), Some(b)) => require(a == b),
        _ => Unknown,
    }
}

fn compare_prototypes(a: Option<&Prototype>, b: Option<&Prototype>) -> Compatibility {
    match (a, b) {
        (Some(a), Some(b)) => {
            let has_one_form = a.is_variadic == b.is_variadic && a.parameters.len() == b.parameters.len();
            let pairs = a.parameters.iter().zip(&b.parameters);
            pairs.map(|(a, b)| compare_parameters(&a.shape, &b.shape)).fold(require(has_one_form), Ord::max)
        }
        (Some(only), None) | (None, Some(only)) => {
            require(!only.is_variadic && only.parameters.iter().all(|it| it.shape.promoted() == it.shape))
        }
        (None, None) => Compatible,
    }
}

fn compare_parameters(a: &Shape, b: &Shape) -> Compatibility {
    // A transparent union is compatible with its members, and the debug info does not say which unions are.
    let may_be_transparent = |one: &Shape, other: &Shape| {
        matches!(one, Shape::Named | Shape::Tagged(Tagged { keyword: "union", .. }))
            && matches!(other, Shape::Pointer(_) | Shape::Basic(_))
    };
    if may_be_transparent(a, b) || may_be_transparent(b, a) { Unknown } else { compare_shapes(a, b) }
}

impl Program<'_> {
    /// Judges a call in `caller` whose check has failed. `pointer` is clang's spelling of the pointer's type.
    pub(crate) fn compare_function_type(&mut self, caller: Routine, pointer: &str, callee: Routine) -> Compatibility {
        let key = (caller, pointer.to_owned(), callee);
        if let Some(&known) = self.compared_function_types.get(&key) {
            return known;
        }
        let answer = if self.is_cxx(callee) == Some(true) && self.is_cxx(caller) != Some(false) {
            Incompatible
        } else {
            let unit = Unit::of(self.module, self.subprogram(caller));
            let expected = spelling::function_type(pointer, &unit);
            compare_shapes(&expected, &self.subprogram(callee).map_or(Shape::Unknown, debug::function_type))
        };
        self.compared_function_types.insert(key, answer);
        answer
    }

    /// Whether a function is written in C++, if anything tells.
    pub(crate) fn is_cxx(&self, routine: Routine) -> Option<bool> {
        let by_mark = self.language_of(self.declaration(routine)?).map(|language| language == Language::Cpp);
        let by_unit = || Some(self.subprogram(routine)?.child("unit")?.text("language")?.contains("plus_plus"));
        let by_name = || self.module.global_name(routine.global()).starts_with("_Z").then_some(true);
        by_mark.or_else(by_unit).or_else(by_name)
    }

    fn subprogram(&self, routine: Routine) -> Option<debug::Entry<'_>> {
        self.declaration(routine)?;
        debug::Entry::attached(self.module, &self.module[routine.global()].attachments)
    }
}
