//! Attributes as the public writes them: in LangRef's spelling, so that every one is there without a second list.

use llvet_ir as ir;

use crate::Type;

/// Where on a function or call an attribute stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// On the function or call as a whole.
    Function,
    /// On its result.
    Result,
    /// On the parameter or argument at this position, from 0.
    Param(usize),
}

/// An attribute. A string in LangRef's spelling converts to one: `"signext"`, `"align 8"`, `"memory(argmem: read)"`.
///
/// It is checked where it is used.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute(pub(crate) Form);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Spelled(String),
    Typed(String, Type),
    Quoted(String, String),
}

impl Attribute {
    /// `byval`, `sret`, `byref`, `inalloca`, `preallocated` or `elementtype`, with its type.
    pub fn typed(name: &str, ty: Type) -> Self {
        Self(Form::Typed(name.to_owned(), ty))
    }

    /// `"key"="value"`, such as `"target-cpu"="x86-64"`. The value may be empty.
    pub fn string(key: &str, value: &str) -> Self {
        Self(Form::Quoted(key.to_owned(), value.to_owned()))
    }

    /// Its keyword, or the key of a string attribute.
    pub fn name(&self) -> &str {
        match &self.0 {
            Form::Spelled(text) => &text[..text.find(['(', ' ']).unwrap_or(text.len())],
            Form::Typed(name, _) | Form::Quoted(name, _) => name,
        }
    }

    /// What follows the keyword, without its parentheses, or the value of a string attribute. It may be empty.
    pub fn value(&self) -> &str {
        match &self.0 {
            Form::Spelled(text) => {
                let rest = text[self.name().len()..].trim();
                rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(rest)
            }
            Form::Typed(..) => "",
            Form::Quoted(_, value) => value,
        }
    }

    /// The type of a [`typed`](Self::typed) attribute.
    pub fn ty(&self) -> Option<Type> {
        if let Form::Typed(_, ty) = self.0 { Some(ty) } else { None }
    }
}

impl From<&str> for Attribute {
    fn from(spelling: &str) -> Self {
        Self(Form::Spelled(spelling.trim().to_owned()))
    }
}

impl Slot {
    pub(crate) fn get(self, list: &ir::AttributeList) -> ir::AttributeSet {
        match self {
            Self::Function => list.function,
            Self::Result => list.result,
            Self::Param(index) => list.param(index),
        }
    }

    pub(crate) fn set(self, list: &mut ir::AttributeList, set: ir::AttributeSet) {
        match self {
            Self::Function => list.function = set,
            Self::Result => list.result = set,
            Self::Param(index) => list.set_param(index, set),
        }
    }
}
