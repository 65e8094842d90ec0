//! Reading signatures, attributes and metadata.

use llvet_ir::{self as ir, MdValue};

use super::{Carrier, Walk};
use crate::misuse::{NOT_APPLICABLE, OUT_OF_RANGE};
use crate::value::Source;
use crate::{Attribute, Diagnostic, Item, Metadata, Node, Signature, Slot, Value};

/// What a function and a call both have.
pub(crate) struct Header<'a> {
    pub ty: &'a ir::FunctionType,
    pub convention: ir::Convention,
    pub attributes: &'a ir::AttributeList,
    /// The arguments of a call, which may outnumber the parameters, and the function that it is in.
    args: Option<(&'a [ir::Value], &'a ir::Function)>,
}

impl<'a> Walk<'a> {
    pub(crate) fn header(self, carrier: Carrier) -> Result<Header<'a>, Diagnostic> {
        let found = match carrier {
            Carrier::Global(global) => {
                self.module.function(global).map(|it| (it.ty, it.convention, &it.attributes, None))
            }
            Carrier::Inst(function, inst) => {
                let body = self.body(function.global);
                body[inst].kind.as_call().map(|it| (it.ty, it.convention, &it.attributes, Some((&it.args[..], body))))
            }
        };
        let header = found.and_then(|(ty, convention, attributes, args)| {
            Some(Header { ty: self.module.types.as_function(ty)?, convention, attributes, args })
        });
        header.ok_or_else(|| self.misuse(NOT_APPLICABLE, "the value is neither a function nor a call".to_owned()))
    }

    /// The attributes in a slot of a function or call, and the type of the value that they are about.
    pub(crate) fn slot(self, carrier: Carrier, slot: Slot) -> Result<(ir::AttributeSet, ir::Type), Diagnostic> {
        let header = self.header(carrier)?;
        let ty = match (slot, header.args) {
            (Slot::Param(index), Some((args, body))) => args.get(index).map(|&arg| self.module.type_of(body, arg)),
            (Slot::Param(index), None) => header.ty.params.get(index).copied(),
            _ => Some(header.ty.result),
        };
        Ok((slot.get(header.attributes), self.require_slot(slot, ty)?))
    }

    pub(crate) fn require_slot(self, slot: Slot, ty: Option<ir::Type>) -> Result<ir::Type, Diagnostic> {
        ty.ok_or_else(|| self.misuse(OUT_OF_RANGE, format!("there is no {slot:?} to have attributes")))
    }

    /// The signature of a function, or that which a call states, with its attributes.
    pub fn signature(self, function: impl Into<Value>) -> Result<Signature, Diagnostic> {
        let header = self.header(self.carrier(function.into())?)?;
        let params: Vec<_> = header.ty.params.iter().map(|&param| self.public_type(param)).collect();
        let slots = [Slot::Function, Slot::Result].into_iter().chain((0..params.len()).map(Slot::Param));
        let attributes = slots
            .flat_map(|slot| self.public_attributes(slot.get(header.attributes)).map(move |it| (slot, it)))
            .collect();
        let result = self.public_type(header.ty.result);
        Ok(Signature { result, params, variadic: header.ty.variadic, convention: header.convention, attributes })
    }

    /// The attributes in one slot of a function or a call.
    pub fn attributes(self, function: impl Into<Value>, slot: Slot) -> Result<Vec<Attribute>, Diagnostic> {
        let (set, _) = self.slot(self.carrier(function.into())?, slot)?;
        Ok(self.public_attributes(set).collect())
    }

    fn public_attributes(self, set: ir::AttributeSet) -> impl Iterator<Item = Attribute> {
        let text = move |symbol| self.module.symbols.text(symbol);
        self.module[set].iter().map(move |attribute| match *attribute {
            ir::Attribute::Typed(kind, ty) => Attribute::typed(kind.keyword(), self.public_type(ty)),
            ir::Attribute::String { key, value } => Attribute::string(&text(key), &text(value)),
            _ => self.module.attribute_text(attribute).as_str().into(),
        })
    }

    /// Each node attached to an instruction or a global, with its kind, such as `dbg`.
    pub fn attachments(self, value: impl Into<Value>) -> Result<Vec<(String, Metadata)>, Diagnostic> {
        let attachments = match self.carrier(value.into())? {
            Carrier::Global(global) => &self.module[global].attachments,
            Carrier::Inst(function, inst) => &self.body(function.global)[inst].attachments,
        };
        let public = |(kind, node)| (self.module.symbols.text(kind).into_owned(), self.public_node(node));
        Ok(attachments.iter().map(public).collect())
    }

    /// The name of each list of named metadata, with its nodes.
    pub fn named_metadata(self) -> Vec<(String, Vec<Metadata>)> {
        let public = |named: &ir::NamedMetadata| {
            let nodes = named.nodes.iter().map(|&node| self.public_node(node));
            (self.module.symbols.text(named.name).into_owned(), nodes.collect())
        };
        self.module.named_metadata.iter().map(public).collect()
    }

    /// What a node holds. Bytes of its strings that are not UTF-8 are replaced.
    pub fn node(self, node: Metadata) -> Result<Node, Diagnostic> {
        let node = self.module.node(self.own_node(node)?);
        let field = |(&name, &value)| (self.module.symbols.text(name).into_owned(), self.public_item(value));
        let fields = node.names.iter().zip(node.operands).map(field).collect();
        Ok(Node { kind: node.kind.keyword().to_owned(), distinct: node.distinct, fields })
    }

    /// What `value` stands for, if it is an argument of type `metadata` that holds nothing local.
    pub fn as_item(self, value: Value) -> Result<Option<Item>, Diagnostic> {
        self.require_value(value)?;
        let Source::Metadata(node) = value.source else { return Ok(None) };
        let node = self.module.node(node.id);
        Ok(match node.kind {
            ir::NodeKind::Wrapper => node.operands.first().map(|&wrapped| self.public_item(wrapped)),
            ir::NodeKind::ArgList => None,
            _ => Some(Item::Node(self.public_node(node.id))),
        })
    }

    fn public_item(self, value: MdValue) -> Item {
        match value {
            // Only the wrapper of an argument holds a local value, and `as_item` does not open such a one.
            MdValue::Null | MdValue::Inst(_) | MdValue::Param(_) => Item::Null,
            MdValue::Node(node) => Item::Node(self.public_node(node)),
            MdValue::String(text) => Item::Text(self.module.symbols.text(text).into_owned()),
            MdValue::Constant(constant) => Item::Constant(self.public_constant(constant)),
            MdValue::Unsigned(number) => number.into(),
            MdValue::Negative(number) => number.into(),
            MdValue::Bool(truth) => truth.into(),
            MdValue::Words(words) => Item::words(&self.module.symbols.text(words)),
        }
    }
}
