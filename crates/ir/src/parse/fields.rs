//! Reads specialised metadata nodes, such as `!DILocation(line: 1, scope: !0)`, against their schema.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::dwarf::{self, Vocabulary};
use super::lexer::Kind;
use super::schema::{self, FieldType};
use super::{Parser, Step, invalid};
use crate::{Location, MdValue, NodeKind, Symbol};

#[derive(Default)]
pub(super) struct FieldState {
    /// For each kind of node met so far, the names of its fields.
    names: Vec<Vec<Symbol>>,
    /// The words found in a vocabulary so far, each with that vocabulary's description.
    known_words: FxHashMap<Symbol, &'static str>,
}

impl Parser<'_> {
    /// Reads `!DIKind(...)` onto the stack of fields.
    pub(super) fn specialised_node(&mut self, distinct: bool) -> Step<NodeKind> {
        let (location, start) = (self.here(), self.nodes.stack.len());
        let kind = match NodeKind::from_keyword(self.token.text) {
            Some(NodeKind::ArgList) => return invalid(location, "'!DIArgList' can only be an argument in a function"),
            None | Some(NodeKind::Wrapper) => return self.expected("a kind of metadata node such as '!DILocation'"),
            Some(kind) => kind,
        };
        self.advance();
        self.expect(b'(')?;
        if kind == NodeKind::Expression {
            self.each_until(b')', Self::expression_element)?;
        } else {
            self.named_fields(kind, location)?;
            self.check_node(kind, distinct, start, location)?;
        }
        Ok(kind)
    }

    fn expression_element(&mut self) -> Step {
        let vocabulary = if self.word().starts_with("DW_ATE_") { &dwarf::ENCODINGS } else { &dwarf::OPERATIONS };
        let value = match self.token.kind {
            Kind::Int => MdValue::Unsigned(self.number()?),
            _ => MdValue::Words(self.vocabulary_word(vocabulary)?),
        };
        self.nodes.stack.push((Symbol::EMPTY, value));
        Ok(())
    }

    fn named_fields(&mut self, kind: NodeKind, location: Location) -> Step {
        let (fields, mut seen) = (schema::fields(kind), 0u64);
        self.fields.names.resize(NodeKind::ALL.len(), Vec::new());
        if self.fields.names[kind as usize].is_empty() {
            self.fields.names[kind as usize] =
                fields.iter().map(|field| self.module.symbols.intern(field.name)).collect();
        }
        self.each_until(b')', |parser| {
            let (location, written) = (parser.here(), parser.expect_kind(Kind::Label, "a field such as 'name:'")?.text);
            let name = if written == "debugBaseAddress" { "rangesBaseAddress" } else { written };
            let Some(index) = fields.iter().position(|field| field.name == name) else {
                return invalid(location, format!("'!{kind}' has no field '{name:.60}'"));
            };
            if seen & 1 << index != 0 {
                return invalid(location, format!("the field '{name}' is given twice"));
            }
            seen |= 1 << index;
            let value = parser.field_value(name, fields[index].ty)?;
            if !matches!(fields[index].ty, FieldType::Dropped) {
                parser.nodes.stack.push((parser.fields.names[kind as usize][index], value));
            }
            Ok(())
        })?;
        match fields.iter().enumerate().find(|(index, field)| field.required && seen & 1 << index == 0) {
            Some((_, field)) => invalid(location, format!("'!{kind}' is missing its required field '{}'", field.name)),
            None => Ok(()),
        }
    }

    #[inline]
    fn field_value(&mut self, name: &str, ty: FieldType) -> Step<MdValue> {
        let is_number = self.token.kind == Kind::Int;
        match ty {
            FieldType::Unsigned(max) => self.number_in(name, 0, max),
            FieldType::Signed(min, max) => self.number_in(name, min, max as u64),
            FieldType::UnsignedOrAny if is_number => self.number_in(name, 0, u64::MAX),
            FieldType::SignedOrAny(min) if is_number => self.number_in(name, min, i64::MAX as u64),
            FieldType::NotNull if self.word() == "null" => invalid(self.here(), format!("'{name}' cannot be null")),
            FieldType::Any | FieldType::NotNull | FieldType::UnsignedOrAny | FieldType::SignedOrAny(_) => {
                self.metadata_operand()
            }
            FieldType::Text | FieldType::Dropped => self.string().map(MdValue::String),
            FieldType::Bool => self.keyword("'true' or 'false'", |word| word.parse().ok().map(MdValue::Bool)),
            FieldType::Huge => {
                let (text, value) = (self.token.text, self.big_literal()?);
                let small = value.to_u64().map(MdValue::Unsigned).or(value.to_i64().map(MdValue::Negative));
                Ok(small.unwrap_or_else(|| MdValue::Words(self.module.symbols.intern(text))))
            }
            FieldType::Word(Vocabulary { max: Some(max), .. }) if is_number => self.number_in(name, 0, (*max).into()),
            FieldType::Word(vocabulary) => self.vocabulary_word(vocabulary).map(MdValue::Words),
            FieldType::Flags(vocabulary) => self.flag_words(vocabulary),
            FieldType::Operands => {
                self.inline_node(|parser| parser.tuple_operands().map(|()| NodeKind::Tuple)).map(MdValue::Node)
            }
        }
    }

    #[inline]
    fn number_in(&mut self, name: &str, min: i64, max: u64) -> Step<MdValue> {
        let location = self.here();
        let value = match self.eat_small_int() {
            Some(value) => Some(value.into()),
            None => self.big_literal()?.to_i128(),
        };
        match value.filter(|value| (min.into()..=max.into()).contains(value)) {
            Some(value @ ..0) => Ok(MdValue::Negative(value as i64)),
            Some(value) => Ok(MdValue::Unsigned(value as u64)),
            None => invalid(location, format!("'{name}' must be from {min} to {max}")),
        }
    }

    fn vocabulary_word(&mut self, vocabulary: &'static Vocabulary) -> Step<Symbol> {
        let word = if self.word() == "DW_CC_LLVM_OpenCLKernel" { "DW_CC_LLVM_DeviceKernel" } else { self.word() };
        let symbol = self.module.symbols.intern(word);
        if self.fields.known_words.get(&symbol) != Some(&vocabulary.description) {
            if !vocabulary.contains(word) {
                return self.expected(vocabulary.description);
            }
            self.fields.known_words.insert(symbol, vocabulary.description);
        }
        self.advance();
        Ok(symbol)
    }

    fn flag_words(&mut self, vocabulary: &'static Vocabulary) -> Step<MdValue> {
        if self.token.kind == Kind::Int && self.peek().kind != Kind::Mark(b'|') {
            return self.number::<u32>().map(|bits| MdValue::Unsigned(bits.into()));
        }
        let mut words = Vec::new();
        loop {
            let text = self.token.text;
            if self.token.kind == Kind::Int {
                self.number::<u32>()?;
            } else {
                self.vocabulary_word(vocabulary)?;
            }
            words.push(text);
            if !self.eat(b'|') {
                return Ok(MdValue::Words(self.module.symbols.intern(words.join(" | "))));
            }
        }
    }

    /// The rules that tie the fields from `start` of the stack to each other.
    fn check_node(&self, kind: NodeKind, distinct: bool, start: usize, location: Location) -> Step {
        let field = |name: &str| {
            self.nodes.stack[start..].iter().find(|field| &self.module[field.0] == name.as_bytes()).map(|field| field.1)
        };
        let is_definition = || match field("spFlags") {
            Some(MdValue::Words(flags)) => self.module.symbols.text(flags).contains("DISPFlagDefinition"),
            Some(MdValue::Unsigned(bits)) => bits & 8 != 0,
            _ => field("isDefinition") != Some(MdValue::Bool(false)),
        };
        let message = match kind {
            NodeKind::CompileUnit | NodeKind::AssignId if !distinct => "must be 'distinct'",
            NodeKind::Subprogram if !distinct && is_definition() => "must be 'distinct' when it is a definition",
            NodeKind::CompileUnit if field("language").is_some() == field("sourceLanguageName").is_some() => {
                "needs exactly one of 'language' and 'sourceLanguageName'"
            }
            NodeKind::CompileUnit if field("language").is_some() && field("sourceLanguageVersion").is_some() => {
                "can have 'sourceLanguageVersion' only with 'sourceLanguageName'"
            }
            NodeKind::GlobalVariable if field("name") == Some(MdValue::String(Symbol::EMPTY)) => {
                "cannot have an empty name"
            }
            NodeKind::File if field("checksum").is_some() != field("checksumkind").is_some() => {
                "needs 'checksumkind' and 'checksum' together"
            }
            NodeKind::Enumerator
                if field("isUnsigned") == Some(MdValue::Bool(true))
                    && matches!(field("value"), Some(MdValue::Negative(_))) =>
            {
                "cannot be unsigned and negative"
            }
            _ => return Ok(()),
        };
        invalid(location, format!("'!{kind}' {message}"))
    }
}
