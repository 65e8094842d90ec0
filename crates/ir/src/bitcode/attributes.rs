//! Groups of attributes, and the lists of them that functions and calls name.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::error::{Step, damaged, unknown};
use super::record::{self, Fields, Record};
use super::size::Size;
use super::types::int_width;
use super::{Reader, lookup, stale};
use crate::upgrade::FunctionAttributes;
use crate::{
    ALLOC_KINDS, Access, Align, Attribute, AttributeKind, AttributeList, AttributeSet, CaptureComponents, Captures,
    MemoryEffects, MemoryLocation, Symbol, Type,
};

const LIST: u64 = 2;
const GROUP: u64 = 3;

/// How one attribute is written.
const FLAG: u64 = 0;
const WITH_NUMBER: u64 = 1;
const STRING: u64 = 3;
const STRING_WITH_VALUE: u64 = 4;
const WITHOUT_TYPE: u64 = 5;
const WITH_TYPE: u64 = 6;
const WITH_RANGE: u64 = 7;
const WITH_RANGES: u64 = 8;

/// What a group is for, if not for parameter `slot - 1`.
const RESULT_SLOT: u32 = 0;
const FUNCTION_SLOT: u32 = u32::MAX;

/// The keyword of each attribute, by its code from 1, five to a line.
#[rustfmt::skip]
const KEYWORDS: [&str; 105] = [
    "align", "alwaysinline", "byval", "inlinehint", "inreg",
    "minsize", "naked", "nest", "noalias", "nobuiltin",
    "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind",
    "noredzone", "noreturn", "nounwind", "optsize", "readnone",
    "readonly", "returned", "returns_twice", "signext", "alignstack",
    "ssp", "sspreq", "sspstrong", "sret", "sanitize_address",
    "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable",
    "dereferenceable", "dereferenceable_or_null", "convergent", "safestack", "argmemonly",
    "swiftself", "swifterror", "norecurse", "inaccessiblememonly", "inaccessiblemem_or_argmemonly",
    "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress",
    "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening", "immarg",
    "willreturn", "nofree", "nosync", "sanitize_memtag", "preallocated",
    "nomerge", "null_pointer_is_valid", "noundef", "byref", "mustprogress",
    "nocallback", "hot", "noprofile", "vscale_range", "swiftasync",
    "nosanitize_coverage", "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign",
    "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile",
    "memory", "nofpclass", "optdebug", "writable", "coro_only_destroy_when_complete",
    "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes", "hybrid_patchable",
    "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext", "nodivergencesource",
    "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token", "nocreateundeforpoison",
];

/// The attributes of one function, result or parameter.
#[derive(Clone, Copy)]
struct Group {
    slot: u32,
    set: AttributeSet,
    /// An old `byval`, `sret` or `inalloca`, whose type is the pointee of its parameter.
    untyped: Option<AttributeKind>,
    size: Size,
}

#[derive(Default)]
pub(super) struct AttributeTable {
    groups: FxHashMap<u64, Group>,
    /// Each has its groups in the order of their slots, with one for a slot.
    lists: Vec<Box<[Group]>>,
}

impl Reader<'_> {
    /// The list that `id` names, or none for 0. There are `count` parameters, of which some may have a `pointee`.
    pub(super) fn attributes(&mut self, id: u64, count: usize, pointees: &[(usize, Type)]) -> Step<AttributeList> {
        let mut list = AttributeList::default();
        let Some(index) = id.checked_sub(1) else { return Ok(list) };
        for &Group { slot, mut set, untyped, size } in lookup(&self.attributes.lists, index, "list of attributes")? {
            let param = (slot as usize).wrapping_sub(1);
            if let Some(kind) = untyped {
                let Ok(found) = pointees.binary_search_by_key(&param, |&(index, _)| index) else {
                    return damaged(format_args!("'{kind}' has no type"));
                };
                set = self.module.with_attribute(set, Attribute::Typed(kind, pointees[found].1));
            }
            match slot {
                FUNCTION_SLOT => list.function = set,
                RESULT_SLOT => list.result = set,
                _ if param < count => list.set_param(param, set),
                _ => return damaged("there are attributes for more parameters than there are"),
            }
            self.budget.charge(size)?;
        }
        Ok(list)
    }

    pub(super) fn attribute_list(&mut self, record: &Record<'_>) -> Step {
        if record.code != LIST {
            return unknown(format_args!("attribute record {}", record.code));
        }
        let group = |id: &u64| match self.attributes.groups.get(id) {
            Some(&group) => Ok(group),
            None => damaged(format_args!("there is no attribute group {id}")),
        };
        let mut groups = record.operands.iter().map(group).collect::<Step<Box<[Group]>>>()?;
        groups.sort_by_key(|group| group.slot);
        if groups.windows(2).any(|pair| pair[0].slot == pair[1].slot) {
            return damaged("a list has two groups of attributes for one place");
        }
        self.attributes.lists.push(groups);
        Ok(())
    }

    pub(super) fn attribute_group(&mut self, record: &Record<'_>) -> Step {
        if record.code != GROUP {
            return unknown(format_args!("attribute record {}", record.code));
        }
        let mut fields = record.fields();
        let (id, slot) = (fields.next()?, fields.small()?);
        let mut group = Group { slot, set: AttributeSet::EMPTY, untyped: None, size: Size::of_text(fields.0.len()) };
        let (mut list, mut of_function) = (Vec::new(), FunctionAttributes::default());
        while let Some(form) = fields.optional() {
            if let STRING | STRING_WITH_VALUE = form {
                let key = self.symbol(fields.until_zero()?)?;
                let value = if form == STRING { Symbol::EMPTY } else { self.symbol(fields.until_zero()?)? };
                list.push(Attribute::String { key, value });
                continue;
            }
            let code = fields.next()?;
            let Some(keyword) = KEYWORDS.get((code as usize).wrapping_sub(1)) else {
                return unknown(format_args!("attribute {code}"));
            };
            if !(form == FLAG && slot == FUNCTION_SLOT && of_function.add_old_keyword(keyword)) {
                list.extend(self.attribute(form, keyword, &mut fields, &mut group)?);
            }
        }
        if slot == FUNCTION_SLOT {
            stale::frame_pointer(&mut self.module, &mut list);
            list.into_iter().for_each(|attribute| of_function.add(&mut self.module, attribute));
            list = of_function.finish().into_vec();
            // The text names such a group by its number.
            group.size = Size::WORD;
        }
        group.set = self.module.attribute_set(list);
        self.attributes.groups.insert(id, group);
        Ok(())
    }

    /// `None` if the attribute says nothing, or if it still lacks its type, which is noted in `group`.
    fn attribute(
        &mut self,
        form: u64,
        keyword: &str,
        fields: &mut Fields<'_>,
        group: &mut Group,
    ) -> Step<Option<Attribute>> {
        use AttributeKind as K;
        let attribute = match (form, K::from_keyword(keyword)) {
            (FLAG, None) => crate::upgrade::old_value_attribute(keyword),
            (FLAG | WITHOUT_TYPE, Some(kind @ (K::ByVal | K::Sret | K::InAlloca))) if group.untyped.is_none() => {
                group.untyped = Some(kind);
                return Ok(None);
            }
            (FLAG, Some(K::UwTable)) => Some(Attribute::UwTable { sync: false }),
            (FLAG, Some(kind)) => (!needs_payload(kind)).then_some(Attribute::Flag(kind)),
            (WITH_NUMBER, Some(kind)) => match (kind, fields.next()?) {
                (K::Align | K::AlignStack | K::Dereferenceable | K::DereferenceableOrNull | K::UwTable, 0) => {
                    return Ok(None);
                }
                (_, number) => self.numeric_attribute(kind, number),
            },
            (WITH_TYPE, Some(kind)) if takes_type(kind) => {
                let written = self.ty(fields)?;
                group.size = group.size.and(written.size);
                Some(Attribute::Typed(kind, written.ty))
            }
            (WITH_RANGE, Some(K::Range)) => {
                let width = int_width(fields.next()?)?;
                let ty = self.module.types.int(width);
                let [lower, upper] = fields.range(width.into())?.map(|bound| self.module.big_int(ty, bound));
                (lower != upper || self.module.is_zero(lower)).then_some(Attribute::Range { lower, upper })
            }
            (WITH_RANGES, Some(K::Initializes)) => {
                let (count, width) = (fields.next()?, fields.next()?);
                Some(Attribute::Initializes((0..count).map(|_| byte_range(fields, width)).collect::<Step<_>>()?))
            }
            _ => None,
        };
        attribute.map_or_else(|| unknown(format_args!("form of the attribute '{keyword}'")), |it| Ok(Some(it)))
    }

    fn numeric_attribute(&self, kind: AttributeKind, number: u64) -> Option<Attribute> {
        use AttributeKind as K;
        let (high, low) = ((number >> 32) as u32, number as u32);
        Some(match (kind, number) {
            (K::Align, _) => Attribute::Align(Align::new(number)?),
            (K::AlignStack, _) => Attribute::AlignStack(Align::new(number)?),
            (K::Dereferenceable, 1..) => Attribute::Dereferenceable(number),
            (K::DereferenceableOrNull, 1..) => Attribute::DereferenceableOrNull(number),
            (K::AllocSize, _) if high != low => {
                Attribute::AllocSize { size: high, count: (low != u32::MAX).then_some(low) }
            }
            (K::VscaleRange, _) => Attribute::VscaleRange { min: high, max: low },
            (K::UwTable, 1 | 2) => Attribute::UwTable { sync: number == 1 },
            (K::AllocKind, 1..) if number >> ALLOC_KINDS.len() == 0 => Attribute::AllocKind(number as u8),
            (K::NoFpClass, 1..=0x3ff) => Attribute::NoFpClass(number as u16),
            (K::Captures, ..=0xff) => {
                Attribute::Captures(Captures { other: components(number >> 4), ret: components(number) })
            }
            (K::Memory, _) => Attribute::Memory(self.memory_effects(number)?),
            _ => return None,
        })
    }

    /// Two bits for each kind of memory that the producer tells apart. The top byte is a version.
    fn memory_effects(&self, number: u64) -> Option<MemoryEffects> {
        use MemoryLocation::{Argument, Errno, Inaccessible, Other, Target0, Target1};
        let locations: &[MemoryLocation] = match number >> 56 {
            0 => &[Argument, Inaccessible, Other],
            1 if self.producer.is_before(22) => &[Argument, Inaccessible, Errno, Other],
            1 => &[Argument, Inaccessible, Errno, Other, Target0, Target1],
            _ => return None,
        };
        if (number << 8 >> 8) >> (2 * locations.len()) != 0 {
            return None;
        }
        let access = |index: usize| Access::ALL[(number >> (2 * index) & 3) as usize];
        let other = MemoryEffects::uniform(access(locations.iter().position(|&it| it == Other)?));
        Some(locations.iter().enumerate().fold(other, |effects, (index, &it)| effects.with(it, access(index))))
    }
}

fn takes_type(kind: AttributeKind) -> bool {
    use AttributeKind as K;
    matches!(kind, K::ByRef | K::ByVal | K::ElementType | K::InAlloca | K::Preallocated | K::Sret)
}

/// LLVM's order has the attributes with a type first among those with a payload.
fn needs_payload(kind: AttributeKind) -> bool {
    kind >= AttributeKind::ByRef
}

/// The lowest four bits of `bits`.
fn components(bits: u64) -> CaptureComponents {
    CaptureComponents {
        address_is_null: bits & 0b0011 != 0,
        address: bits & 0b0010 != 0,
        read_provenance: bits & 0b1100 != 0,
        provenance: bits & 0b1000 != 0,
    }
}

/// The offsets of a range of bytes, which must not be empty.
pub(super) fn byte_range(fields: &mut Fields<'_>, width: u64) -> Step<(i64, i64)> {
    match fields.range(record::small(width)?.into())?.map(|bound| bound.to_i64()) {
        [Some(start), Some(end)] if start < end => Ok((start, end)),
        _ => damaged("a range of bytes is empty or too large"),
    }
}
