//! Metadata: nodes, attachments, named lists and module flags.

use llvet_ir::{self as ir, FileId, MdValue, NodeHeader, NodeKind, Symbol};

use super::Builder;
use crate::diagnostic::Result;
use crate::misuse::BAD_METADATA;
use crate::release::is_current;
use crate::uses::User;
use crate::walk::Carrier;
use crate::{Diagnostic, Item, Merge, Metadata, Node, Type, Value};

pub(super) const MODULE_FLAGS: &str = "llvm.module.flags";

type Fields = Vec<(Symbol, MdValue)>;

impl Builder {
    /// Adds a metadata node. Any that LangRef has can be made, debug info included.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Item, Node};
    ///
    /// let mut b = Builder::new();
    /// let hint = b.node(&Node::tuple(["llvm.loop.mustprogress"]))?;
    /// let id = b.node(&Node::tuple([Item::Null]))?;
    /// b.set_node(id, &Node::tuple([id, hint]).distinct())?;
    /// b.add_named_metadata("loops", id)?;
    /// assert!(b.finish()?.to_string().contains("!0 = distinct !{!0, !1}"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn node(&mut self, node: &Node) -> Result<Metadata, Diagnostic> {
        let (header, fields) = self.checked_node(node)?;
        let id = self.module.metadata.add(header, fields);
        self.note_all(User::Node(id));
        Ok(self.walk().public_node(id))
    }

    /// Replaces what a node holds, wherever it is used. This is how nodes come to refer to themselves or each other.
    pub fn set_node(&mut self, node: Metadata, contents: &Node) -> Result<(), Diagnostic> {
        let (id, (header, fields)) = (self.walk().own_node(node)?, self.checked_node(contents)?);
        self.module.metadata.set(id, header, fields);
        self.note_all(User::Node(id));
        Ok(())
    }

    /// A string, constant or node as an argument of type [`Type::METADATA`], which some intrinsics take.
    pub fn metadata_argument(&mut self, item: impl Into<Item>) -> Result<Value, Diagnostic> {
        let id = match self.tuple_member(&item.into())? {
            MdValue::Node(node) => node,
            MdValue::Null => return Err(self.misuse(BAD_METADATA, "an argument cannot be null".to_owned())),
            wrapped => self.module.metadata.add(NodeHeader::new(NodeKind::Wrapper), [(Symbol::EMPTY, wrapped)]),
        };
        self.note_all(User::Node(id));
        Ok(self.walk().public_node(id).into())
    }

    /// Attaches a node to an instruction or a global as `!kind`, in place of any of that kind.
    ///
    /// A global may have several of the kind `type`, and a variable several of the kind `dbg`; those are added.
    pub fn attach(&mut self, value: impl Into<Value>, kind: &str, node: Metadata) -> Result<(), Diagnostic> {
        let (carrier, node) = (self.walk().carrier(value.into())?, self.walk().own_node(node)?);
        self.require_name(kind)?;
        let may_repeat = match carrier {
            Carrier::Global(global) => kind == "type" || (kind == "dbg" && self.module.function(global).is_none()),
            Carrier::Inst(..) => false,
        };
        let kind = self.module.symbols.intern(kind);
        let attachments = self.attachments_mut(carrier);
        if may_repeat {
            attachments.0.push((kind, node))
        } else {
            attachments.set(kind, node)
        }
        Ok(())
    }

    /// Takes the nodes of this kind, if there are any, off an instruction or a global.
    pub fn detach(&mut self, value: impl Into<Value>, kind: &str) -> Result<(), Diagnostic> {
        let carrier = self.walk().carrier(value.into())?;
        if let Some(kind) = self.module.symbols.find(kind) {
            self.attachments_mut(carrier).remove(kind);
        }
        Ok(())
    }

    fn attachments_mut(&mut self, carrier: Carrier) -> &mut ir::Attachments {
        match carrier {
            Carrier::Global(global) => &mut self.module[global].attachments,
            Carrier::Inst(function, inst) => &mut self.body_mut(function)[inst].attachments,
        }
    }

    /// Adds a node to the end of the list `!name`.
    pub fn add_named_metadata(&mut self, name: &str, node: Metadata) -> Result<(), Diagnostic> {
        self.require_name(name)?;
        let node = self.walk().own_node(node)?;
        self.named_list(name).push(node);
        Ok(())
    }

    /// Drops the list `!name`, if there is one.
    pub fn remove_named_metadata(&mut self, name: &str) {
        let name = self.module.symbols.find(name);
        self.module.named_metadata.retain(|named| Some(named.name) != name);
    }

    /// Sets a module flag, such as `"PIC Level"`. A bare number stands for an `i32`.
    pub fn set_module_flag(&mut self, merge: Merge, name: &str, value: impl Into<Item>) -> Result<(), Diagnostic> {
        let value = match value.into() {
            Item::Number(number) => Value::int(Type::I32, number).into(),
            other => other,
        };
        let flag = self.node(&Node::tuple([Value::int(Type::I32, merge as i128).into(), name.into(), value]))?.id;
        // A requirement may share its name with the flag that it is about, or with another requirement.
        let is_plain = |node: ir::Node<'_>| node.int_operand(0) != Some(Merge::Require as u64);
        let key = |node| Some(self.module.node(node)).filter(|&it| is_plain(it)).and_then(|it| it.operands.get(1));
        let flags = self.module.named_nodes(MODULE_FLAGS);
        match flags.iter().position(|&earlier| key(flag).is_some() && key(earlier) == key(flag)) {
            Some(index) => self.named_list(MODULE_FLAGS)[index] = flag,
            None => self.named_list(MODULE_FLAGS).push(flag),
        }
        Ok(())
    }

    fn named_list(&mut self, name: &str) -> &mut Vec<ir::Metadata> {
        let (name, lists) = (self.module.symbols.intern(name), &mut self.module.named_metadata);
        let index = lists.iter().position(|named| named.name == name).unwrap_or_else(|| {
            lists.push(ir::NamedMetadata { name, nodes: Vec::new(), location: self.location });
            lists.len() - 1
        });
        &mut lists[index].nodes
    }

    fn checked_node(&mut self, node: &Node) -> Result<(NodeHeader, Fields)> {
        let kind = NodeKind::from_keyword(&node.kind).filter(|it| !matches!(it, NodeKind::Wrapper | NodeKind::ArgList));
        let Some(kind) = kind else {
            return Err(self.misuse(BAD_METADATA, format!("`{}` is no kind of node", node.kind)));
        };
        let by_position = matches!(kind, NodeKind::Tuple | NodeKind::Expression);
        let (is_regular, holds) = (
            node.fields.iter().all(|(name, _)| name.is_empty() == by_position),
            if by_position { "items, not named fields" } else { "named fields, not items" },
        );
        require!(self, is_regular, BAD_METADATA, "`!{kind}` has {holds}");
        let fields = if kind == NodeKind::Tuple {
            node.fields.iter().map(|(_, item)| Ok((Symbol::EMPTY, self.tuple_member(item)?))).collect::<Result<_>>()?
        } else {
            self.specialised_fields(node)?
        };
        Ok((NodeHeader { kind, distinct: node.distinct, location: self.location }, fields))
    }

    fn tuple_member(&mut self, item: &Item) -> Result<MdValue> {
        Ok(match *item {
            Item::Null => MdValue::Null,
            Item::Node(node) => MdValue::Node(self.walk().own_node(node)?),
            Item::Text(ref text) => MdValue::String(self.module.symbols.intern(text)),
            Item::Constant(value) => {
                let constant = self.constant(value)?;
                require!(self, value.ty != Type::TOKEN, BAD_METADATA, "metadata cannot hold a token");
                self.require_intact(constant).map(|()| MdValue::Constant(constant))?
            }
            Item::Number(_) | Item::Bool(_) | Item::Words(_) => {
                let message = "only a field can be a bare number or word; use a constant such as `Value::int`";
                return Err(self.misuse(BAD_METADATA, message.to_owned()));
            }
        })
    }

    /// Has the parser check an outline of `node`, so that the rules for fields are in one place.
    fn specialised_fields(&mut self, node: &Node) -> Result<Fields> {
        let parsed = ir::parse(&self.outline(node)?, FileId::default());
        let scratch = parsed.map_err(|fault| self.misuse(BAD_METADATA, fault.message))?;
        self.require_current(node, &scratch)?;
        let read = scratch.node(scratch.named_nodes("n")[0]);
        let is_whole = read.operands.len() == node.fields.len();
        require!(self, is_whole, BAD_METADATA, "`!{}` has a field that LLVM no longer has", node.kind);
        let mut fields = Vec::new();
        for ((&name, &value), (_, item)) in read.names.iter().zip(read.operands).zip(&node.fields) {
            let value = match (item, value) {
                (Item::Null | Item::Node(_) | Item::Text(_) | Item::Constant(_), _) => self.tuple_member(item)?,
                (_, MdValue::Words(words)) => MdValue::Words(self.module.symbols.intern(&scratch[words])),
                (_, MdValue::Unsigned(_) | MdValue::Negative(_) | MdValue::Bool(_)) => value,
                _ => return Err(self.misuse(BAD_METADATA, format!("`!{}` cannot hold {item:?}", node.kind))),
            };
            fields.push((self.module.symbols.intern(&scratch[name]), value));
        }
        Ok(fields)
    }

    /// Refuses a kind, field or word of a later release. The check is slow, so each set of those gets it once.
    fn require_current(&mut self, node: &Node, scratch: &ir::Module) -> Result {
        let mut vocabulary = node.kind.clone();
        for (name, item) in &node.fields {
            let words = if let Item::Words(words) = item { words.as_str() } else { "" };
            vocabulary.extend([",", name, ":", words]);
        }
        if !self.vocabularies.contains(&vocabulary) {
            let (kind, newest) = (&node.kind, ir::Release::NEWEST);
            require!(self, is_current(scratch), BAD_METADATA, "this `!{kind}` needs a newer LLVM than {newest}");
            self.vocabularies.insert(vocabulary);
        }
        Ok(())
    }

    /// The text of a module whose list `!n` has `node`, with a stand-in for each string, constant and other node.
    fn outline(&self, node: &Node) -> Result<String> {
        let mut fields = Vec::new();
        for (name, item) in &node.fields {
            let value = match item {
                Item::Null => "null".to_owned(),
                Item::Node(_) => "!{}".to_owned(),
                // Some fields cannot be empty.
                Item::Text(text) => if text.is_empty() { "\"\"" } else { "\"text\"" }.to_owned(),
                Item::Constant(_) => "i8 0".to_owned(),
                Item::Number(number) => number.to_string(),
                Item::Bool(truth) => truth.to_string(),
                Item::Words(words) => self.require_words(words).map(|()| words.clone())?,
            };
            self.require_words(name)?;
            fields.push(if name.is_empty() { value } else { format!("{name}: {value}") });
        }
        let distinct = if node.distinct { "distinct " } else { "" };
        Ok(format!("!n = !{{!0}}\n!0 = {distinct}!{}({})", node.kind, fields.join(", ")))
    }

    fn require_words(&self, text: &str) -> Result {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_| -".contains(&byte));
        require!(self, is_plain, BAD_METADATA, "{text:?} is not a bare word");
        Ok(())
    }
}
