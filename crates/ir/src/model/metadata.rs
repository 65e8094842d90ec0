//! Metadata. It is most of a real file, so a node is a fixed header and a run in one shared pool of operands.
//!
//! A specialised node keeps just the fields that were written, in that order. Equal nodes are not merged.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Constant, Inst, Location, Metadata, Module, Symbol, Value};

keywords! {
    /// What a node is. `Wrapper` holds the one string or value that a `metadata` argument stands for.
    NodeKind {
        Tuple = "{}", Wrapper = "metadata", Location = "DILocation", Expression = "DIExpression", ArgList = "DIArgList",
        LocalVariable = "DILocalVariable", DerivedType = "DIDerivedType", LexicalBlock = "DILexicalBlock",
        Subprogram = "DISubprogram", SubroutineType = "DISubroutineType", CompositeType = "DICompositeType",
        AssignId = "DIAssignID", BasicType = "DIBasicType", CommonBlock = "DICommonBlock", CompileUnit = "DICompileUnit",
        Enumerator = "DIEnumerator", File = "DIFile", FixedPointType = "DIFixedPointType", Generic = "GenericDINode",
        GenericSubrange = "DIGenericSubrange", GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression", ImportedEntity = "DIImportedEntity", Label = "DILabel",
        LexicalBlockFile = "DILexicalBlockFile", Macro = "DIMacro", MacroFile = "DIMacroFile", Module = "DIModule",
        Namespace = "DINamespace", ObjCProperty = "DIObjCProperty", Property = "DIProperty", StringType = "DIStringType",
        Subrange = "DISubrange", SubrangeType = "DISubrangeType", TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
    }
}

/// An operand of a tuple, or the value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MdValue {
    /// `null`
    Null,
    /// Another node.
    Node(Metadata),
    /// `!"text"`, or a field's `"text"`.
    String(Symbol),
    /// A typed constant, such as `i32 1`.
    Constant(Constant),
    /// An instruction's result, in the [`NodeKind::Wrapper`] of a call in the same function.
    Inst(Inst),
    /// A parameter, likewise.
    Param(u32),
    /// A field's bare number, if it is not negative.
    Unsigned(u64),
    /// A field's bare number, if it is negative.
    Negative(i64),
    /// A field's `true` or `false`.
    Bool(bool),
    /// A field's bare words (`DW_TAG_member`, `DIFlagA | DIFlagB`), or a number beyond 64 bits.
    Words(Symbol),
}

impl MdValue {
    /// The node, if it is one.
    pub fn as_node(self) -> Option<Metadata> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    /// The string, if it is one.
    pub fn as_string(self) -> Option<Symbol> {
        if let Self::String(string) = self { Some(string) } else { None }
    }

    /// The typed constant, if it is one.
    pub fn as_constant(self) -> Option<Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    /// The operand that it wraps, if it is a constant or a local value.
    pub fn as_value(self) -> Option<Value> {
        match self {
            Self::Inst(inst) => Some(Value::Inst(inst)),
            Self::Param(index) => Some(Value::Param(index)),
            Self::Constant(constant) => Some(Value::Constant(constant)),
            _ => None,
        }
    }

    /// The bare number, if it is one and not negative.
    pub fn as_unsigned(self) -> Option<u64> {
        if let Self::Unsigned(number) = self { Some(number) } else { None }
    }
}

impl From<Value> for MdValue {
    fn from(value: Value) -> Self {
        match value {
            Value::Inst(inst) => Self::Inst(inst),
            Value::Param(index) => Self::Param(index),
            Value::Constant(constant) => Self::Constant(constant),
            Value::Metadata(node) => Self::Node(node),
        }
    }
}

/// What is known of a node apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeHeader {
    /// What it is.
    pub kind: NodeKind,
    /// Whether it is `distinct`.
    pub distinct: bool,
    /// Where its text starts.
    pub location: Location,
}

impl NodeHeader {
    /// The header of a node that is neither distinct nor from text.
    pub fn new(kind: NodeKind) -> Self {
        Self { kind, distinct: false, location: Location::default() }
    }
}

#[derive(Clone, Copy, Debug)]
struct StoredNode {
    header: NodeHeader,
    start: u32,
    length: u32,
}

/// Every metadata node of a module.
#[derive(Clone, Debug, Default)]
pub struct MetadataStore {
    nodes: PrimaryMap<Metadata, StoredNode>,
    values: Vec<MdValue>,
    /// The field name of each entry of `values`; empty where operands go by position.
    names: Vec<Symbol>,
}

impl MetadataStore {
    /// Adds a node with the given field names and values. Positional operands take [`Symbol::EMPTY`].
    pub fn add(&mut self, header: NodeHeader, fields: impl IntoIterator<Item = (Symbol, MdValue)>) -> Metadata {
        let node = self.store(header, fields);
        self.nodes.push(node)
    }

    /// Adds `!{...}`.
    pub fn add_tuple(&mut self, operands: impl IntoIterator<Item = MdValue>) -> Metadata {
        self.add(NodeHeader::new(NodeKind::Tuple), operands.into_iter().map(|value| (Symbol::EMPTY, value)))
    }

    /// Replaces the contents of `node`, which is how cycles are made.
    pub fn set(&mut self, node: Metadata, header: NodeHeader, fields: impl IntoIterator<Item = (Symbol, MdValue)>) {
        self.nodes[node] = self.store(header, fields);
    }

    fn store(&mut self, header: NodeHeader, fields: impl IntoIterator<Item = (Symbol, MdValue)>) -> StoredNode {
        let start = self.values.len();
        for (name, value) in fields {
            self.names.push(name);
            self.values.push(value);
        }
        StoredNode { header, start: start as u32, length: (self.values.len() - start) as u32 }
    }

    /// Every node, used or not.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Metadata> + use<> {
        self.nodes.keys()
    }

    pub(crate) fn header(&self, node: Metadata) -> NodeHeader {
        self.nodes[node].header
    }

    pub(crate) fn set_location(&mut self, node: Metadata, location: Location) {
        self.nodes[node].header.location = location;
    }

    /// The operands of `node`, to change them.
    pub fn operands_mut(&mut self, node: Metadata) -> &mut [MdValue] {
        let StoredNode { start, length, .. } = self.nodes[node];
        &mut self.values[start as usize..][..length as usize]
    }
}

/// A view of one node.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    module: &'a Module,
    /// Its id.
    pub id: Metadata,
    /// What it is.
    pub kind: NodeKind,
    /// Whether it is `distinct`.
    pub distinct: bool,
    /// Where its text starts.
    pub location: Location,
    /// Its operands, or the values of its fields.
    pub operands: &'a [MdValue],
    /// The name of each field; [`Symbol::EMPTY`] for a positional operand.
    pub names: &'a [Symbol],
}

impl<'a> Node<'a> {
    /// The field called `name`, if it was written.
    pub fn field(&self, name: &str) -> Option<MdValue> {
        let index = self.names.iter().position(|&field| self.module.symbols.bytes(field) == name.as_bytes())?;
        Some(self.operands[index])
    }

    /// A field that is a node, such as `scope`.
    pub fn child(&self, name: &str) -> Option<Node<'a>> {
        Some(self.module.node(self.field(name)?.as_node()?))
    }

    /// A field that is a number, such as `line`.
    pub fn number(&self, name: &str) -> Option<u64> {
        self.field(name)?.as_unsigned()
    }

    /// A field that is a string or bare words, such as `filename` or `tag`.
    pub fn text(&self, name: &str) -> Option<std::borrow::Cow<'a, str>> {
        match self.field(name)? {
            MdValue::String(text) | MdValue::Words(text) => Some(self.module.symbols.text(text)),
            _ => None,
        }
    }

    /// Operand `index`, if it is an integer constant that fits in 64 bits.
    pub fn int_operand(&self, index: usize) -> Option<u64> {
        self.module.as_u64(self.operands.get(index)?.as_constant()?)
    }

    /// The `DISubprogram` that this location, variable or scope is in.
    pub fn subprogram(&self) -> Option<Node<'a>> {
        // The bound stops at a cycle of scopes, which ill-formed input may have.
        std::iter::successors(Some(*self), |node| node.child("scope"))
            .take(self.module.metadata.nodes.len())
            .find(|node| node.kind == NodeKind::Subprogram)
    }
}

/// The `!kind !node` pairs on an instruction or global.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attachments(pub SmallVec<[(Symbol, Metadata); 2]>);

impl Attachments {
    /// The first node of this kind.
    pub fn get(&self, kind: Symbol) -> Option<Metadata> {
        self.0.iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// Makes `node` the only one of this kind.
    pub fn set(&mut self, kind: Symbol, node: Metadata) {
        self.remove(kind);
        self.0.push((kind, node));
    }

    /// Drops the nodes of this kind.
    pub fn remove(&mut self, kind: Symbol) {
        self.0.retain(|entry| entry.0 != kind);
    }

    /// Of two attachments of one kind on an instruction, the later wins.
    #[inline]
    pub(crate) fn keep_last_of_each_kind(&mut self) {
        let are_distinct = match self.0[..] {
            [] | [_] => true,
            [(first, _), (second, _)] => first != second,
            _ => false,
        };
        if !are_distinct {
            let mut last: FxHashMap<Symbol, Metadata> = self.iter().collect();
            self.0.retain(|entry| last.remove(&entry.0).map(|node| entry.1 = node).is_some());
        }
    }

    /// Each kind with its node.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, Metadata)> + '_ {
        self.0.iter().copied()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// `!name = !{...}`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedMetadata {
    /// Its name.
    pub name: Symbol,
    /// Its nodes.
    pub nodes: Vec<Metadata>,
    /// Where it is first defined.
    pub location: Location,
}

impl Module {
    /// Reads a metadata node.
    pub fn node(&self, id: Metadata) -> Node<'_> {
        let StoredNode { header: NodeHeader { kind, distinct, location }, start, length } = self.metadata.nodes[id];
        let range = start as usize..start as usize + length as usize;
        let (operands, names) = (&self.metadata.values[range.clone()], &self.metadata.names[range]);
        Node { module: self, id, kind, distinct, location, operands, names }
    }

    /// The node attached as `!kind`.
    pub fn attachment(&self, attachments: &Attachments, kind: &str) -> Option<Node<'_>> {
        let (_, node) = attachments.iter().find(|entry| self.symbols.bytes(entry.0) == kind.as_bytes())?;
        Some(self.node(node))
    }

    /// The nodes of `!name`, or none.
    pub fn named_nodes(&self, name: &str) -> &[Metadata] {
        let named = self.named_metadata.iter().find(|named| self.symbols.bytes(named.name) == name.as_bytes());
        named.map_or(&[], |named| &named.nodes)
    }
}
