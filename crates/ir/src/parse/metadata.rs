//! Reads metadata nodes, attachments and debug records. The fields of specialised nodes are in `fields`.

use cranelift_entity::EntitySet;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::lexer::Kind;
use super::{Parser, Step, invalid, redefinition};
use crate::{
    Attachments, DebugAssign, DebugOperand, DebugRecord, DebugRecordKind, Location, MdValue, Metadata, NamedMetadata,
    NodeHeader, NodeKind, Symbol, Type, Value,
};

#[derive(Default)]
pub(super) struct NodeNumbers {
    dense: Vec<PackedOption<Metadata>>,
    /// Numbers that were too large, when first seen, for the text read until then to justify a table.
    sparse: FxHashMap<u32, Metadata>,
    defined: EntitySet<Metadata>,
    named: FxHashMap<Symbol, usize>,
    /// Where the first debug record is.
    pub first_record: Option<Location>,
    /// The fields of the nodes being read, innermost last.
    pub stack: Vec<(Symbol, MdValue)>,
}

impl NodeNumbers {
    /// The nodes that are used and not defined, each with its number.
    pub fn undefined(&self) -> impl Iterator<Item = (Metadata, u32)> {
        let dense = self.dense.iter().zip(0..).filter_map(|(node, number)| Some((node.expand()?, number)));
        let numbered = dense.chain(self.sparse.iter().map(|(&number, &node)| (node, number)));
        numbered.filter(|&(node, _)| !self.defined.contains(node))
    }
}

impl Parser<'_> {
    /// `!N`
    #[inline]
    fn numbered_node(&mut self) -> Step<Metadata> {
        let (location, number) = (self.here(), self.token_number::<u32>()?);
        let (nodes, index) = (&mut self.nodes, number as usize);
        if let Some(node) =
            nodes.dense.get(index).and_then(|node| node.expand()).or_else(|| nodes.sparse.get(&number).copied())
        {
            return Ok(node);
        }
        let node = self.module.metadata.add(NodeHeader { location, ..NodeHeader::new(NodeKind::Tuple) }, []);
        if index < self.lexer.position() + (1 << 16) {
            nodes.dense.resize(nodes.dense.len().max(index + 1), None.into());
            nodes.dense[index] = node.into();
        } else {
            nodes.sparse.insert(number, node);
        }
        Ok(node)
    }

    /// `!N = ...`
    pub(super) fn node_definition(&mut self) -> Step {
        let (location, number, node) = (self.here(), self.token.text, self.numbered_node()?);
        if !self.nodes.defined.insert(node) {
            return redefinition(location, self.module.node(node).location, format!("'!{number}'"));
        }
        self.expect(b'=')?;
        let (distinct, start) = (self.eat_word("distinct"), self.nodes.stack.len());
        let kind = self.nested(|parser| parser.node_contents(distinct))?;
        self.module.metadata.set(node, NodeHeader { kind, distinct, location }, self.nodes.stack.drain(start..));
        Ok(())
    }

    /// Reads `!{...}` or `!DIKind(...)` onto the stack of fields.
    fn node_contents(&mut self, distinct: bool) -> Step<NodeKind> {
        if self.token.kind == Kind::MetadataName {
            return self.specialised_node(distinct);
        }
        if !self.eat(b'!') {
            return self.expected("a metadata node");
        }
        self.tuple_operands().map(|()| NodeKind::Tuple)
    }

    /// Reads `{...}` onto the stack of fields.
    pub(super) fn tuple_operands(&mut self) -> Step {
        self.expect(b'{')?;
        self.each_until(b'}', |parser| {
            parser.metadata_operand().map(|value| parser.nodes.stack.push((Symbol::EMPTY, value)))
        })
    }

    /// A node by number, or written in place.
    #[inline]
    fn node(&mut self) -> Step<Metadata> {
        if self.token.kind == Kind::MetadataNumber {
            return self.numbered_node();
        }
        self.inline_node(|parser| parser.node_contents(false))
    }

    pub(super) fn inline_node(&mut self, contents: impl FnOnce(&mut Self) -> Step<NodeKind>) -> Step<Metadata> {
        let (location, start) = (self.here(), self.nodes.stack.len());
        let kind = self.nested(contents)?;
        Ok(self.module.metadata.add(NodeHeader { kind, distinct: false, location }, self.nodes.stack.drain(start..)))
    }

    /// `null`, a node, a string or a typed constant.
    #[inline]
    pub(super) fn metadata_operand(&mut self) -> Step<MdValue> {
        match self.token.kind {
            Kind::Mark(b'!') if self.peek().kind == Kind::String => {
                self.advance();
                Ok(MdValue::String(self.token_symbol()))
            }
            Kind::MetadataNumber | Kind::MetadataName | Kind::Mark(b'!') => self.node().map(MdValue::Node),
            Kind::Word if self.token.text == "null" => self.expect_word("null").map(|()| MdValue::Null),
            _ => self.typed_constant().map(MdValue::Constant),
        }
    }

    fn at_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::MetadataNumber | Kind::MetadataName | Kind::Mark(b'!'))
    }

    fn at_argument_list(&self) -> bool {
        self.token.kind == Kind::MetadataName && self.token.text == NodeKind::ArgList.keyword()
    }

    /// `T value`, where the value may be local.
    fn wrapped_value(&mut self) -> Step<Value> {
        let operand = self.operand()?;
        self.require(operand.ty != Type::METADATA, operand, "metadata can wrap only an ordinary value")?;
        Ok(operand.value)
    }

    /// What follows the type `metadata` in a call.
    pub(super) fn metadata_argument(&mut self) -> Step<Value> {
        let location = self.here();
        let (kind, operands) = if self.eat_if(self.at_argument_list()) {
            (NodeKind::ArgList, self.list(b'(', b')', |parser| parser.wrapped_value().map(MdValue::from))?)
        } else if self.at_metadata() {
            match self.metadata_operand()? {
                MdValue::Node(node) => return Ok(Value::Metadata(node)),
                string => (NodeKind::Wrapper, vec![string]),
            }
        } else {
            (NodeKind::Wrapper, vec![self.wrapped_value()?.into()])
        };
        let fields = operands.into_iter().map(|operand| (Symbol::EMPTY, operand));
        Ok(Value::Metadata(self.module.metadata.add(NodeHeader { kind, distinct: false, location }, fields)))
    }

    /// `!name = !{!0, !1}`
    pub(super) fn named_metadata(&mut self) -> Step {
        let (location, name) = (self.here(), self.token_symbol());
        self.expect(b'=')?;
        self.expect(b'!')?;
        let nodes = self.list(b'{', b'}', |parser| match (parser.token.kind, parser.token.text) {
            (Kind::MetadataNumber, _) | (Kind::MetadataName, "DIExpression") => parser.node(),
            _ => parser.expected("a numbered node such as '!0'"),
        })?;
        let named = &mut self.module.named_metadata;
        let index = *self.nodes.named.entry(name).or_insert(named.len());
        match named.get_mut(index) {
            Some(earlier) => earlier.nodes.extend(nodes),
            None => named.push(NamedMetadata { name, nodes, location }),
        }
        Ok(())
    }

    /// `!kind !node`
    #[inline]
    pub(super) fn attachment(&mut self) -> Step<(Symbol, Metadata)> {
        if self.token.kind != Kind::MetadataName {
            return self.expected("an attachment such as '!dbg !0'");
        }
        let kind = if self.eat_if(self.token.text == "dbg") { Symbol::DBG } else { self.token_symbol() };
        Ok((kind, self.node()?))
    }

    #[inline]
    pub(super) fn instruction_attachments(&mut self) -> Step<Attachments> {
        let mut attachments = Attachments::default();
        while self.eat(b',') {
            attachments.0.push(self.attachment()?);
        }
        attachments.keep_last_of_each_kind();
        Ok(attachments)
    }

    fn debug_operand(&mut self) -> Step<DebugOperand> {
        Ok(if self.eat_if(self.at_argument_list()) {
            DebugOperand::List(self.list(b'(', b')', Self::wrapped_value)?.into())
        } else if self.at_metadata() {
            DebugOperand::Value(self.metadata_argument()?)
        } else {
            DebugOperand::Value(self.wrapped_value()?)
        })
    }

    /// Reads an item of a debug record, and the comma after it.
    fn before_comma<T>(&mut self, read: fn(&mut Self) -> Step<T>) -> Step<T> {
        let item = read(self)?;
        self.expect(b',').map(|()| item)
    }

    /// `#dbg_kind(...)`
    pub(super) fn debug_record(&mut self) -> Step<DebugRecord> {
        let (location, word) = (self.here(), self.advance().text);
        let Some(kind) = DebugRecordKind::from_keyword(word) else {
            return invalid(location, format!("unknown debug record '#{word:.60}'"));
        };
        self.nodes.first_record.get_or_insert(location);
        self.expect(b'(')?;
        let has_value = kind != DebugRecordKind::Label;
        let operand = has_value.then(|| self.before_comma(Self::debug_operand)).transpose()?;
        let variable = self.before_comma(Self::node)?;
        let expression = has_value.then(|| self.before_comma(Self::node)).transpose()?;
        let mut assign = None;
        if kind == DebugRecordKind::Assign {
            let (id, address) = (self.before_comma(Self::node)?, self.before_comma(Self::debug_operand)?);
            assign = Some(Box::new(DebugAssign { id, address, expression: self.before_comma(Self::node)? }));
        }
        let source = self.node()?;
        self.expect(b')')?;
        Ok(DebugRecord { kind, operand, variable, expression, assign, source, location })
    }
}
