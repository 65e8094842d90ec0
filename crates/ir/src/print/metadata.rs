//! Writes metadata. Nodes are numbered as they are first mentioned, and those that nothing reaches are left out.

use super::Writer;
use crate::parse::is_name_byte;
use crate::parse::schema::{self, FieldType};
use crate::{Attachments, DebugOperand, DebugRecord, MdValue, Metadata, Node, NodeKind, Symbol, Value};

/// Whether a node is spelt out at each use, and so has no number.
pub(super) fn is_written_in_place(kind: NodeKind, is_distinct: bool) -> bool {
    kind == NodeKind::Wrapper || matches!(kind, NodeKind::Expression | NodeKind::ArgList) && !is_distinct
}

impl<'a> Writer<'a> {
    fn metadata_name(&mut self, name: Symbol) {
        let (first, rest) = self.module[name].split_at(self.module[name].len().min(1));
        self.text("!");
        self.escaped(first, |byte| is_name_byte(byte) && !byte.is_ascii_digit());
        self.escaped(rest, is_name_byte);
    }

    /// Each attachment after `separator`.
    pub(super) fn attachments(&mut self, separator: &str, attachments: &Attachments) {
        for (kind, node) in attachments.iter() {
            self.text(separator);
            self.metadata_name(kind);
            self.text(" ");
            self.node_reference(node);
        }
    }

    pub(super) fn node_reference(&mut self, id: Metadata) {
        let node = self.module.node(id);
        match (node.kind, &mut self.whole) {
            (NodeKind::Wrapper, _) => self.separated(node.operands.iter().copied(), Self::metadata_operand),
            (kind, _) if is_written_in_place(kind, node.distinct) => self.node_contents(node),
            (_, Some(whole)) => {
                let number = whole.nodes.number(id);
                put!(self, "!{number}");
            }
            (_, None) => self.text("!{...}"),
        }
    }

    fn metadata_operand(&mut self, value: MdValue) {
        match value {
            MdValue::Null => self.text("null"),
            MdValue::Node(node) => self.node_reference(node),
            MdValue::String(text) => self.string_after("!", Some(text)),
            MdValue::Constant(constant) => self.typed_constant(constant),
            MdValue::Inst(inst) => self.operand(inst.into()),
            MdValue::Param(index) => self.operand(Value::Param(index)),
            MdValue::Unsigned(number) => put!(self, "{number}"),
            MdValue::Negative(number) => put!(self, "{number}"),
            MdValue::Bool(flag) => put!(self, "{flag}"),
            MdValue::Words(words) => self.escaped(&self.module[words], |_| true),
        }
    }

    fn node_contents(&mut self, node: Node<'a>) {
        if node.kind == NodeKind::Tuple {
            return self.list("!{", node.operands.iter().copied(), "}", Self::metadata_operand);
        }
        put!(self, "!{}", node.kind);
        let fields = schema::fields(node.kind);
        self.list("(", node.names.iter().zip(node.operands), ")", |writer, (&name, &value)| {
            let field = fields.iter().find(|field| field.name.as_bytes() == &writer.module[name]);
            field.iter().for_each(|field| put!(writer, "{}: ", field.name));
            match (field.map(|field| field.ty), value) {
                (Some(FieldType::Text), MdValue::String(text)) => writer.string(text),
                (Some(FieldType::Operands), MdValue::Node(list)) => {
                    writer.list("{", writer.module.node(list).operands.iter().copied(), "}", Self::metadata_operand);
                }
                _ => writer.metadata_operand(value),
            }
        });
    }

    pub(super) fn named_metadata(&mut self) {
        for named in &self.module.named_metadata {
            self.metadata_name(named.name);
            self.list(" = !{", named.nodes.iter().copied(), "}\n", Self::node_reference);
        }
    }

    /// Writes every node mentioned so far, and those that they mention in turn.
    pub(super) fn numbered_metadata(&mut self) {
        let mut number = 0;
        while let Some(&id) = self.whole.as_ref().and_then(|whole| whole.nodes.order.get(number)) {
            let node = self.module.node(id);
            put!(self, "!{number} = {}", if node.distinct { "distinct " } else { "" });
            self.node_contents(node);
            self.text("\n");
            number += 1;
        }
    }

    fn debug_operand(&mut self, operand: &DebugOperand) {
        match operand {
            DebugOperand::Value(Value::Metadata(node)) => self.node_reference(*node),
            DebugOperand::Value(value) => self.operand(*value),
            DebugOperand::List(values) => self.list("!DIArgList(", values.iter().copied(), ")", Self::operand),
        }
        self.text(", ");
    }

    pub(super) fn debug_record(&mut self, record: &DebugRecord) {
        put!(self, "#{}(", record.kind);
        record.operand.iter().for_each(|operand| self.debug_operand(operand));
        self.list("", std::iter::once(record.variable).chain(record.expression), ", ", Self::node_reference);
        if let Some(assign) = &record.assign {
            self.list("", [assign.id], ", ", Self::node_reference);
            self.debug_operand(&assign.address);
            self.list("", [assign.expression], ", ", Self::node_reference);
        }
        self.list("", [record.source], ")", Self::node_reference);
    }
}
