//! Gives a specialised metadata node the fields that its text would have, from its record and that record's layout.

use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive};
use rustc_hash::FxHashMap;

use super::Reader;
use super::debug_layout::{self, Field, Form, Layout, Shown};
use super::error::{Step, damaged, unknown};
use super::record::{self, Fields};
use super::types::int_width;
use crate::parse::dwarf::Vocabulary;
use crate::parse::schema::{self, FieldType};
use crate::{MdValue, NodeKind, Symbol};

/// Bits of the first operand of an enumerator.
const IS_UNSIGNED: u64 = 1 << 1;
const IS_WIDE: u64 = 1 << 2;

/// The operand of a fixed-point type that holds its encoding, and `DW_ATE_unsigned_fixed`.
const UNSIGNED_FIXED: (usize, u64) = (5, 0x0e);

/// The operand of a subprogram that holds its flags, and `DISPFlagDefinition`.
const DEFINITION: (usize, u64) = (9, 0x8);

/// Debug info has no use for wider numbers, and writing one in decimal takes quadratic time.
const WIDEST_NUMBER: u32 = 1 << 16;

/// A field of a layout, with what the schema says of it.
struct ResolvedField {
    field: Field,
    name: Symbol,
    ty: FieldType,
    is_required: bool,
}

/// What is looked up once for a module. The keys are the addresses of layouts and vocabularies.
#[derive(Default)]
pub(super) struct Resolved {
    layouts: FxHashMap<*const Layout, Rc<[ResolvedField]>>,
    words: FxHashMap<(*const Vocabulary, u64), MdValue>,
    /// A buffer for the fields of one node.
    pub spare_fields: Vec<(Symbol, MdValue)>,
}

impl Reader<'_> {
    /// Adds the node's fields to `fields`, and gives its kind and whether it is `distinct`.
    pub(super) fn specialised_node(
        &mut self,
        code: u64,
        operands: &[u64],
        fields: &mut Vec<(Symbol, MdValue)>,
    ) -> Step<(NodeKind, bool)> {
        let layout = debug_layout::of_record(code, operands, self.producer)?;
        for resolved in self.resolve(layout).iter() {
            match self.field_value(resolved, operands)? {
                Some(value) => fields.push((resolved.name, value)),
                None if resolved.is_required => {
                    return damaged(format_args!("a '{}' has no '{}'", layout.kind, resolved.field.name));
                }
                None => {}
            }
        }
        // LLVM makes these distinct whatever the record says.
        let must_be_distinct = match layout.kind {
            NodeKind::CompileUnit | NodeKind::AssignId => true,
            NodeKind::Subprogram => operands.get(DEFINITION.0).is_none_or(|flags| flags & DEFINITION.1 != 0),
            _ => false,
        };
        Ok((layout.kind, Fields(operands).next()? & 1 != 0 || must_be_distinct))
    }

    fn resolve(&mut self, layout: &'static Layout) -> Rc<[ResolvedField]> {
        let resolve_field = |&field: &Field| {
            let known = schema::fields(layout.kind).iter().find(|known| known.name == field.name);
            let known = known.expect("the text has every field of the bitcode");
            let name = self.module.symbols.intern(field.name);
            ResolvedField { field, name, ty: known.ty, is_required: known.required }
        };
        let resolve_all = || layout.fields.iter().map(resolve_field).collect();
        self.metadata.layouts.layouts.entry(layout).or_insert_with(resolve_all).clone()
    }

    /// `None` if the text leaves the field out.
    #[inline]
    fn field_value(&mut self, resolved: &ResolvedField, operands: &[u64]) -> Step<Option<MdValue>> {
        let Field { operand, form, shown, name } = resolved.field;
        let Some(&whole) = operands.get(operand) else { return Ok(None) };
        let raw = if let Form::Bits { from, count } = form { whole >> from & ((1 << count) - 1) } else { whole };
        let has = |operand: usize, mask: u64| operands.get(operand).is_some_and(|bits| bits & mask != 0);
        let is_shown = match shown {
            Shown::Always => true,
            Shown::Unless(default) => raw != default,
            Shown::With { operand, mask } => has(operand, mask),
            Shown::NonZeroOr { operand, mask } => raw != 0 || has(operand, mask),
        };
        if !is_shown {
            return Ok(None);
        }
        let value = match form {
            Form::Plain | Form::Bits { .. } => self.typed_field(name, resolved.ty, raw)?,
            Form::CountedFromZero => self.metadata_or_null(raw.saturating_add(1))?,
            Form::CountedFromOne => self.typed_field(name, resolved.ty, raw - 1)?,
            Form::Rotated => signed_value(rotated(raw)),
            Form::Size { flag } if !has(0, flag) => MdValue::Unsigned(raw),
            Form::Size { .. } => {
                let size = self.metadata_or_null(raw)?;
                size.as_constant().and_then(|it| self.module.as_u64(it)).map_or(size, MdValue::Unsigned)
            }
            Form::Bound => {
                let bound = self.metadata_or_null(raw)?;
                bound.as_constant().and_then(|it| self.module.as_signed(it)?.to_i64()).map_or(bound, signed_value)
            }
            Form::ComputedBound => {
                let bound = self.metadata_or_null(raw)?;
                self.constant_expression(bound).map_or(bound, signed_value)
            }
            Form::Enumerator => self.enumerator(operands)?,
            Form::Ratio { is_second } => self.ratio_part(operands, operand, is_second)?,
            Form::Rest => {
                let items =
                    operands[operand..].iter().map(|&id| self.metadata_or_null(id)).collect::<Step<Vec<_>>>()?;
                MdValue::Node(self.module.metadata.add_tuple(items))
            }
        };
        let is_blank = matches!((form, value), (Form::Size { .. }, MdValue::Unsigned(0)))
            || matches!((resolved.ty, value), (FieldType::Text, MdValue::String(Symbol::EMPTY)));
        Ok((!(is_blank && matches!(shown, Shown::Unless(_)))).then_some(value))
    }

    #[inline]
    fn typed_field(&mut self, name: &str, ty: FieldType, raw: u64) -> Step<MdValue> {
        Ok(match ty {
            FieldType::Text => match self.metadata_or_null(raw)? {
                MdValue::Null => MdValue::String(Symbol::EMPTY),
                text @ MdValue::String(_) => text,
                _ => return damaged(format_args!("the field '{name}' is not a string")),
            },
            FieldType::NotNull if raw == 0 => return damaged(format_args!("the field '{name}' is null")),
            FieldType::Bool => MdValue::Bool(raw != 0),
            FieldType::Unsigned(max) if raw <= max => MdValue::Unsigned(raw),
            FieldType::Unsigned(_) => return damaged(format_args!("the field '{name}' is too large")),
            FieldType::Signed(..) => signed_value((raw as i32).into()),
            FieldType::Word(vocabulary) => match self.word(vocabulary, raw) {
                MdValue::Unsigned(number) if vocabulary.max.is_none_or(|max| number > max.into()) => {
                    return unknown(format_args!("value {number} of the field '{name}'"));
                }
                word => word,
            },
            FieldType::Flags(vocabulary) => self.flag_words(vocabulary, record::small(raw)?.into()),
            _ => self.metadata_or_null(raw)?,
        })
    }

    /// The word for `number`, or the number if there is none.
    pub(super) fn word(&mut self, vocabulary: &'static Vocabulary, number: u64) -> MdValue {
        *self.metadata.layouts.words.entry((vocabulary, number)).or_insert_with(|| {
            let word = vocabulary.word(number).map(|word| self.module.symbols.intern(word));
            word.map_or(MdValue::Unsigned(number), MdValue::Words)
        })
    }

    fn flag_words(&mut self, vocabulary: &'static Vocabulary, bits: u64) -> MdValue {
        *self.metadata.layouts.words.entry((vocabulary, bits)).or_insert_with(|| match vocabulary.flag_words(bits) {
            words if words.starts_with(char::is_alphabetic) => MdValue::Words(self.module.symbols.intern(words)),
            _ => MdValue::Unsigned(bits),
        })
    }

    /// The `N` of `!DIExpression(DW_OP_consts, N)`.
    fn constant_expression(&self, value: MdValue) -> Option<i64> {
        let node = self.module.node(value.as_node()?);
        match (node.kind, node.operands) {
            (NodeKind::Expression, &[MdValue::Words(word), MdValue::Unsigned(bits)]) => {
                (&self.module[word] == b"DW_OP_consts").then_some(bits as i64)
            }
            _ => None,
        }
    }

    /// Up to LLVM 10 the second operand is the value. Later it is the width, and the words follow the name.
    fn enumerator(&mut self, operands: &[u64]) -> Step<MdValue> {
        let mut fields = Fields(operands);
        let (flags, second, _name) = (fields.next()?, fields.next()?, fields.next()?);
        let is_unsigned = flags & IS_UNSIGNED != 0;
        match flags & IS_WIDE {
            0 if is_unsigned => Ok(MdValue::Unsigned(rotated(second) as u64)),
            0 => Ok(signed_value(rotated(second))),
            _ => self.wide_number(second, fields.rest(), is_unsigned),
        }
    }

    /// Each of the two numbers has its count of words and its width in one operand, and then its words.
    fn ratio_part(&mut self, operands: &[u64], start: usize, is_second: bool) -> Step<MdValue> {
        let mut fields = Fields(&operands[start..]);
        let mut part = || fields.next().and_then(|shape| Ok((shape & 0xffff_ffff, fields.take(shape >> 32)?)));
        let (width, words) = if is_second { part().and_then(|_| part())? } else { part()? };
        self.wide_number(width, words, operands[UNSIGNED_FIXED.0] == UNSIGNED_FIXED.1)
    }

    fn wide_number(&mut self, width: u64, words: &[u64], is_unsigned: bool) -> Step<MdValue> {
        let (width, mut value) = (int_width(width)?, record::wide(words));
        if width > WIDEST_NUMBER || value.bits() > width.into() {
            return damaged("a number in debug info is too wide");
        }
        if !is_unsigned && value.bits() == u64::from(width) {
            value -= BigInt::one() << width;
        }
        let small = value.to_u64().map(MdValue::Unsigned).or(value.to_i64().map(MdValue::Negative));
        Ok(small.unwrap_or_else(|| MdValue::Words(self.module.symbols.intern(value.to_string()))))
    }
}

fn rotated(raw: u64) -> i64 {
    (if raw & 1 == 0 { raw >> 1 } else { !(raw >> 1) }) as i64
}

fn signed_value(number: i64) -> MdValue {
    u64::try_from(number).map_or(MdValue::Negative(number), MdValue::Unsigned)
}
