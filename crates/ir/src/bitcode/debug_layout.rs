//! Where each field of a specialised node lies in its record, and when the text shows it.
//!
//! The fields of a layout are in the order in which LLVM prints them. Their types come from the schema of the text.

use super::error::{Producer, Step, unknown};
use crate::NodeKind;

/// How a field is held, where that differs from what its type suggests.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Plain,
    /// So many bits of the operand, from this one up.
    Bits {
        from: u32,
        count: u32,
    },
    /// Metadata that cannot be null, and so counts from 0.
    CountedFromZero,
    /// One more than the number, or 0 for none.
    CountedFromOne,
    /// A number with its sign in the lowest bit, and its other bits inverted if that is set.
    Rotated,
    /// Metadata if this bit of the first operand is set, and otherwise a number.
    Size {
        flag: u64,
    },
    /// Metadata that is shown as a number if it is an integer constant.
    Bound,
    /// Metadata that is shown as a number if it is the expression of a signed constant.
    ComputedBound,
    /// The value of an enumerator, as the rest of the record.
    Enumerator,
    /// The first or the second of the wide integers that end the record.
    Ratio {
        is_second: bool,
    },
    /// All the remaining operands.
    Rest,
}

/// When the text has a field whose operand is in the record.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Always,
    /// Unless it has this value.
    Unless(u64),
    /// If some bit of this mask is set in that operand.
    With {
        operand: usize,
        mask: u64,
    },
    /// If it is not zero, or a bit of the mask is set in that operand.
    NonZeroOr {
        operand: usize,
        mask: u64,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub name: &'static str,
    pub operand: usize,
    pub form: Form,
    pub shown: Shown,
}

/// A field that is left out when it is zero, null or empty.
const fn at(name: &'static str, operand: usize) -> Field {
    Field { name, operand, form: Form::Plain, shown: Shown::Unless(0) }
}

impl Field {
    const fn always(self) -> Self {
        Self { shown: Shown::Always, ..self }
    }

    const fn unless(self, default: u64) -> Self {
        Self { shown: Shown::Unless(default), ..self }
    }

    const fn with(self, operand: usize, mask: u64) -> Self {
        Self { shown: Shown::With { operand, mask }, ..self }
    }

    const fn held(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn bits(self, from: u32, count: u32) -> Self {
        self.held(Form::Bits { from, count })
    }

    const fn size(self, flag: u64) -> Self {
        self.held(Form::Size { flag })
    }
}

pub(super) struct Layout {
    pub kind: NodeKind,
    pub fields: &'static [Field],
}

const BASE_TYPE_TAG: u64 = 0x24;
const STRING_TYPE_TAG: u64 = 0x12;
const TEMPLATE_VALUE_TAG: u64 = 0x30;
const START_FILE: u64 = 3;
const NO_ENUM_KIND: u64 = u32::MAX as u64;
/// Marks the language of a compile unit as a name with a version.
const VERSIONED_LANGUAGE: u64 = 1 << 63;
const VIRTUALITY: u64 = 0b11;
const RATIONAL: u64 = 2;
const ANY: u64 = u64::MAX;

macro_rules! layout {
    ($kind:ident: $($field:expr),* $(,)?) => {{
        static LAYOUT: Layout = Layout { kind: NodeKind::$kind, fields: &[$($field),*] };
        &LAYOUT
    }};
}

macro_rules! compile_unit {
    ($($language:expr),*) => {
        layout!(CompileUnit:
            $($language,)* at("file", 2).always(), at("producer", 3), at("isOptimized", 4).always(), at("flags", 5),
            at("runtimeVersion", 6).always(), at("splitDebugFilename", 7), at("emissionKind", 8).always(),
            at("enums", 9), at("retainedTypes", 10), at("globals", 12), at("imports", 13), at("macros", 15),
            at("dwoId", 14), at("splitDebugInlining", 16).unless(1), at("debugInfoForProfiling", 17),
            at("nameTableKind", 18), at("rangesBaseAddress", 19), at("sysroot", 20), at("sdk", 21),
        )
    };
}

/// The layout of a record. Releases differ in the flags of its first operand, or in its length.
#[rustfmt::skip]
pub(super) fn of_record(code: u64, operands: &[u64], producer: &Producer) -> Step<&'static Layout> {
    use Form::{Bound, ComputedBound, CountedFromOne, CountedFromZero, Enumerator, Ratio, Rest, Rotated};
    let (flags, length) = (operands.first().copied().unwrap_or(0), operands.len());
    let version = flags >> 1;
    Ok(match code {
        7 => layout!(Location:
            at("line", 1).always(), at("column", 2), at("scope", 3).held(CountedFromZero).always(), at("inlinedAt", 4),
            at("isImplicitCode", 5), at("atomGroup", 6), at("atomRank", 7),
        ),
        12 => layout!(Generic: at("tag", 1).always(), at("header", 3), at("operands", 4).held(Rest).always()),
        13 if version == 1 => layout!(Subrange: at("count", 1).held(Bound), at("lowerBound", 2).held(Rotated)),
        13 if version == 2 => layout!(Subrange:
            at("count", 1).held(Bound), at("lowerBound", 2).held(Bound), at("upperBound", 3).held(Bound),
            at("stride", 4).held(Bound),
        ),
        14 => layout!(Enumerator:
            at("name", 2).always(), at("value", 1).held(Enumerator).always(), at("isUnsigned", 0).bits(1, 1),
        ),
        15 => layout!(BasicType:
            at("tag", 1).unless(BASE_TYPE_TAG), at("name", 2), at("size", 3).size(2), at("align", 4), at("dataSize", 8),
            at("encoding", 5), at("num_extra_inhabitants", 7), at("flags", 6),
        ),
        16 => layout!(File:
            at("filename", 1).always(), at("directory", 2).always(), at("checksumkind", 3),
            at("checksum", 4).with(3, ANY), at("source", 5).with(5, ANY),
        ),
        17 => layout!(DerivedType:
            at("tag", 1).always(), at("name", 2), at("scope", 5), at("file", 3), at("line", 4),
            at("baseType", 6).always(), at("size", 7).size(2), at("align", 8), at("offset", 9).size(2), at("flags", 10),
            at("extraData", 11), at("dwarfAddressSpace", 12).held(CountedFromOne), at("annotations", 13),
            at("ptrAuthKey", 14).bits(0, 3), at("ptrAuthIsAddressDiscriminated", 14).bits(4, 1).with(14, ANY),
            at("ptrAuthExtraDiscriminator", 14).bits(5, 16), at("ptrAuthIsaPointer", 14).bits(21, 1).with(14, ANY),
            at("ptrAuthAuthenticatesNullValues", 14).bits(22, 1).with(14, ANY),
        ),
        18 => layout!(CompositeType:
            at("tag", 1).always(), at("name", 2), at("scope", 5), at("file", 3), at("line", 4), at("baseType", 6),
            at("size", 7).size(4), at("align", 8), at("offset", 9).size(4), at("num_extra_inhabitants", 22),
            at("flags", 10), at("elements", 11), at("runtimeLang", 12), at("vtableHolder", 13), at("templateParams", 14),
            at("identifier", 15), at("discriminator", 16), at("dataLocation", 17), at("associated", 18),
            at("allocated", 19), at("rank", 20).held(Bound), at("annotations", 21), at("specification", 23),
            at("enumKind", 24).unless(NO_ENUM_KIND), at("bitStride", 25),
        ),
        19 => layout!(SubroutineType: at("flags", 1), at("cc", 3), at("types", 2).always()),
        20 if operands.get(1).is_some_and(|language| language & VERSIONED_LANGUAGE != 0) => {
            compile_unit!(at("sourceLanguageName", 1).bits(0, 16).always(), at("sourceLanguageVersion", 22))
        }
        20 => compile_unit!(at("language", 1).always()),
        21 if version == 3 => layout!(Subprogram:
            at("name", 2), at("linkageName", 3), at("scope", 1).always(), at("file", 4), at("line", 5), at("type", 6),
            at("scopeLine", 7), at("containingType", 8),
            Field { shown: Shown::NonZeroOr { operand: 9, mask: VIRTUALITY }, ..at("virtualIndex", 10) },
            at("thisAdjustment", 16), at("flags", 11), at("spFlags", 9).always(), at("unit", 12),
            at("templateParams", 13), at("declaration", 14), at("retainedNodes", 15), at("thrownTypes", 17),
            at("annotations", 18), at("targetFuncName", 19), at("keyInstructions", 20),
        ),
        22 => layout!(LexicalBlock: at("scope", 1).always(), at("file", 2), at("line", 3), at("column", 4)),
        23 => layout!(LexicalBlockFile: at("scope", 1).always(), at("file", 2), at("discriminator", 3).always()),
        24 if length == 3 => layout!(Namespace: at("name", 2), at("scope", 1).always(), at("exportSymbols", 0).bits(1, 1)),
        25 => layout!(TemplateTypeParameter: at("name", 1), at("type", 2).always(), at("defaulted", 3)),
        26 if length == 5 => layout!(TemplateValueParameter:
            at("tag", 1).unless(TEMPLATE_VALUE_TAG), at("name", 2), at("type", 3), at("value", 4).always(),
        ),
        26 => layout!(TemplateValueParameter:
            at("tag", 1).unless(TEMPLATE_VALUE_TAG), at("name", 2), at("type", 3), at("defaulted", 4),
            at("value", 5).always(),
        ),
        27 if version == 2 => layout!(GlobalVariable:
            at("name", 2), at("linkageName", 3), at("scope", 1).always(), at("file", 4), at("line", 5), at("type", 6),
            at("isLocal", 7).always(), at("isDefinition", 8).always(), at("declaration", 9), at("templateParams", 10),
            at("align", 11), at("annotations", 12),
        ),
        28 if version == 1 => layout!(LocalVariable:
            at("name", 2), at("arg", 6), at("scope", 1).always(), at("file", 3), at("line", 4), at("type", 5),
            at("flags", 7), at("align", 8), at("annotations", 9),
        ),
        30 if producer.is_before(22) => layout!(ObjCProperty:
            at("name", 1), at("file", 2), at("line", 3), at("setter", 5), at("getter", 4), at("attributes", 6),
            at("type", 7),
        ),
        30 => layout!(ObjCProperty:
            at("name", 1), at("file", 2), at("line", 3), at("setter", 4), at("getter", 5), at("attributes", 6),
            at("type", 7),
        ),
        31 => layout!(ImportedEntity:
            at("tag", 1).always(), at("name", 5), at("scope", 2).always(), at("entity", 3), at("file", 6), at("line", 4),
            at("elements", 7),
        ),
        32 if length < 8 => layout!(Module:
            at("scope", 1).always(), at("name", 2).always(), at("configMacros", 3), at("includePath", 4),
        ),
        32 => layout!(Module:
            at("scope", 2).always(), at("name", 3).always(), at("configMacros", 4), at("includePath", 5),
            at("apinotes", 6), at("file", 1), at("line", 7), at("isDecl", 8),
        ),
        33 => layout!(Macro: at("type", 1).always(), at("line", 2), at("name", 3).always(), at("value", 4)),
        34 => layout!(MacroFile: at("type", 1).unless(START_FILE), at("line", 2), at("file", 3).always(), at("nodes", 4)),
        37 => layout!(GlobalVariableExpression: at("var", 1).always(), at("expr", 2).always()),
        40 => layout!(Label:
            at("scope", 1).always(), at("name", 2).always(), at("file", 3).always(), at("line", 4).always(),
            at("column", 5), at("isArtificial", 0).bits(1, 1), at("coroSuspendIdx", 6).unless(ANY),
        ),
        41 if length == 8 => layout!(StringType:
            at("tag", 1).unless(STRING_TYPE_TAG), at("name", 2), at("stringLength", 3), at("stringLengthExpression", 4),
            at("size", 5).size(2), at("align", 6), at("encoding", 7),
        ),
        41 => layout!(StringType:
            at("tag", 1).unless(STRING_TYPE_TAG), at("name", 2), at("stringLength", 3), at("stringLengthExpression", 4),
            at("stringLocationExpression", 5), at("size", 6).size(2), at("align", 7), at("encoding", 8),
        ),
        44 => layout!(CommonBlock:
            at("scope", 1).always(), at("declaration", 2).always(), at("name", 3), at("file", 4), at("line", 5),
        ),
        45 => layout!(GenericSubrange:
            at("count", 1).held(ComputedBound), at("lowerBound", 2).held(ComputedBound),
            at("upperBound", 3).held(ComputedBound), at("stride", 4).held(ComputedBound),
        ),
        47 => layout!(AssignId:),
        48 => layout!(SubrangeType:
            at("name", 1), at("scope", 4), at("file", 2), at("line", 3), at("size", 5).size(2), at("align", 6),
            at("flags", 7), at("baseType", 8), at("lowerBound", 9), at("upperBound", 10), at("stride", 11), at("bias", 12),
        ),
        49 => layout!(FixedPointType:
            at("tag", 1).unless(BASE_TYPE_TAG), at("name", 2), at("size", 3).size(2), at("align", 4), at("encoding", 5),
            at("flags", 6), at("kind", 7).always(), at("factor", 8),
            at("numerator", 9).held(Ratio { is_second: false }).with(7, RATIONAL),
            at("denominator", 9).held(Ratio { is_second: true }).with(7, RATIONAL),
        ),
        _ => return unknown(format_args!("metadata record {code}")),
    })
}
