//! Descriptions of metadata nodes, which a builder checks when it is given them.

use llvet_ir as ir;

use crate::Value;
use crate::value::Owner;

/// A metadata node of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Metadata {
    pub(crate) owner: Owner,
    pub(crate) id: ir::Metadata,
}

/// A member of a tuple, or the value of a field. Strings, numbers, nodes and constants convert to one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Item {
    /// `null`
    Null,
    /// Another node.
    Node(Metadata),
    /// A string.
    Text(String),
    /// A constant with its type, such as `i32 1`.
    Constant(Value),
    /// A bare number, which a tuple cannot hold.
    Number(i128),
    /// `true` or `false`, likewise.
    Bool(bool),
    /// Bare words, likewise: `DW_TAG_member`, or `DIFlagPublic | DIFlagArtificial`.
    Words(String),
}

impl Item {
    /// [`Item::Words`]
    pub fn words(words: &str) -> Self {
        Self::Words(words.to_owned())
    }
}

macro_rules! items_from {
    ($($source:ty => $variant:ident,)*) => {$(
        impl From<$source> for Item {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )*};
}

items_from! {
    Metadata => Node, &str => Text, Value => Constant, bool => Bool,
    i32 => Number, u32 => Number, i64 => Number, u64 => Number,
}

impl From<Option<Metadata>> for Item {
    fn from(node: Option<Metadata>) -> Self {
        node.map_or(Self::Null, Self::Node)
    }
}

/// What a metadata node holds, for [`Builder::node`](crate::Builder::node). Kinds and fields have LangRef's names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub(crate) kind: String,
    pub(crate) distinct: bool,
    /// An item that goes by position has an empty name.
    pub(crate) fields: Vec<(String, Item)>,
}

impl Node {
    /// `!{...}`
    pub fn tuple(items: impl IntoIterator<Item = impl Into<Item>>) -> Self {
        items.into_iter().fold(Self::new(ir::NodeKind::Tuple.keyword()), Self::item)
    }

    /// A specialised node with no fields yet, such as a `"DIBasicType"`.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), distinct: false, fields: Vec::new() }
    }

    /// The same, with one field added or replaced.
    #[must_use]
    pub fn field(mut self, name: &str, value: impl Into<Item>) -> Self {
        match self.fields.iter_mut().find(|field| field.0 == name) {
            Some(field) => field.1 = value.into(),
            None => self.fields.push((name.to_owned(), value.into())),
        }
        self
    }

    /// The same tuple or `DIExpression`, with one more item.
    #[must_use]
    pub fn item(mut self, item: impl Into<Item>) -> Self {
        self.fields.push((String::new(), item.into()));
        self
    }

    /// The same, `distinct`: LLVM never merges it with an equal node.
    #[must_use]
    pub fn distinct(self) -> Self {
        Self { distinct: true, ..self }
    }

    /// Its kind. That of a tuple is `{}`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Whether it is `distinct`.
    pub fn is_distinct(&self) -> bool {
        self.distinct
    }

    /// The field called `name`, if it has one.
    pub fn get(&self, name: &str) -> Option<&Item> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// Its items in order, each with the name of its field, which is empty in a tuple or a `DIExpression`.
    pub fn items(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.fields.iter().map(|(name, item)| (name.as_str(), item))
    }
}

/// What linking does when two modules have a flag of one name (LangRef, "Module Flags Metadata").
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Merge {
    /// Fails if the values differ.
    Error = 1,
    /// Keeps the first.
    Warning,
    /// Requires another flag to have a value.
    Require,
    /// Keeps this one.
    Override,
    /// Joins two tuples.
    Append,
    /// Joins two tuples, without repeats.
    AppendUnique,
    /// Keeps the larger.
    Max,
    /// Keeps the smaller.
    Min,
}
