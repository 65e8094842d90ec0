//! The fields that each specialised metadata node may have, in any release.

use super::dwarf::{self, Vocabulary};
use crate::NodeKind;

/// What a field may hold.
#[derive(Clone, Copy)]
pub(crate) enum FieldType {
    /// A node, `!"string"`, typed constant or `null`.
    Any,
    /// The same, except `null`.
    NotNull,
    /// `"string"`
    Text,
    Bool,
    /// A number up to this.
    Unsigned(u64),
    /// A number in this range.
    Signed(i64, i64),
    /// A number of any size.
    Huge,
    /// `Unsigned`, or as for `Any`.
    UnsignedOrAny,
    /// A number from this one up, or as for `Any`.
    SignedOrAny(i64),
    /// A number, or one word of a vocabulary.
    Word(&'static Vocabulary),
    /// Numbers and words of a vocabulary, joined by `|`.
    Flags(&'static Vocabulary),
    /// `{...}`
    Operands,
    /// A string that later releases have no place for.
    Dropped,
}

/// Names, separated by spaces, that share a type. A name that ends in `!` is required.
type Fields = Vec<(&'static str, FieldType)>;

#[rustfmt::skip]
fn fields_by_type(kind: NodeKind) -> Fields {
    use FieldType::{Any, Bool, Dropped, Flags, Huge, NotNull, Operands, Signed, SignedOrAny, Text, UnsignedOrAny, Word};
    const U16: FieldType = FieldType::Unsigned(u16::MAX as u64);
    const U32: FieldType = FieldType::Unsigned(u32::MAX as u64);
    const U64: FieldType = FieldType::Unsigned(u64::MAX);
    const I32: FieldType = Signed(i32::MIN as i64, i32::MAX as i64);
    const BOUND: FieldType = SignedOrAny(i64::MIN);
    const TAG: FieldType = Word(&dwarf::TAGS);
    const ENCODING: FieldType = Word(&dwarf::ENCODINGS);
    const LANGUAGE: FieldType = Word(&dwarf::LANGUAGES);
    const FLAGS: FieldType = Flags(&dwarf::FLAGS);
    const COUNT: FieldType = SignedOrAny(-1);
    match kind {
        NodeKind::Location => vec![
            ("line", U32), ("column", U16), ("scope!", NotNull), ("inlinedAt", Any), ("isImplicitCode", Bool),
            ("atomGroup", U64), ("atomRank", FieldType::Unsigned(255)),
        ],
        NodeKind::LocalVariable => vec![
            ("name", Text), ("arg", U16), ("scope!", NotNull), ("file type annotations", Any), ("line align", U32),
            ("flags", FLAGS),
        ],
        NodeKind::DerivedType => vec![
            ("tag!", TAG), ("name", Text), ("scope file baseType! extraData annotations", Any),
            ("line align dwarfAddressSpace", U32), ("size offset", UnsignedOrAny), ("flags", FLAGS),
            ("ptrAuthKey", FieldType::Unsigned(7)), ("ptrAuthExtraDiscriminator", U16),
            ("ptrAuthIsAddressDiscriminated ptrAuthIsaPointer ptrAuthAuthenticatesNullValues", Bool),
        ],
        NodeKind::CompositeType => vec![
            ("tag!", TAG), ("name identifier", Text), ("line align num_extra_inhabitants", U32),
            ("scope file baseType elements vtableHolder templateParams discriminator", Any),
            ("dataLocation associated allocated annotations specification bitStride", Any),
            ("size offset", UnsignedOrAny), ("flags", FLAGS), ("runtimeLang", LANGUAGE), ("rank", BOUND),
            ("enumKind", Word(&dwarf::ENUM_KINDS)),
        ],
        NodeKind::Subprogram => vec![
            ("name linkageName targetFuncName", Text), ("line scopeLine virtualIndex", U32),
            ("scope file type containingType unit templateParams declaration retainedNodes thrownTypes annotations", Any),
            ("flags", FLAGS), ("spFlags", Flags(&dwarf::SUBPROGRAM_FLAGS)), ("virtuality", Word(&dwarf::VIRTUALITIES)),
            ("thisAdjustment", I32), ("isLocal isDefinition isOptimized keyInstructions", Bool),
        ],
        NodeKind::CompileUnit => vec![
            ("file!", NotNull), ("language", LANGUAGE), ("sourceLanguageName", Word(&dwarf::LANGUAGE_NAMES)),
            ("sourceLanguageVersion runtimeVersion", U32), ("producer flags splitDebugFilename sysroot sdk", Text),
            ("isOptimized splitDebugInlining debugInfoForProfiling rangesBaseAddress", Bool),
            ("emissionKind", Word(&dwarf::EMISSION_KINDS)), ("nameTableKind", Word(&dwarf::NAME_TABLE_KINDS)),
            ("enums retainedTypes globals imports macros", Any), ("dwoId", U64), ("dialect", Word(&dwarf::DIALECTS)),
        ],
        NodeKind::BasicType => vec![
            ("tag", TAG), ("name", Text), ("size", UnsignedOrAny), ("encoding", ENCODING), ("flags", FLAGS),
            ("align dataSize num_extra_inhabitants line", U32), ("file scope", Any),
        ],
        NodeKind::FixedPointType => vec![
            ("tag", TAG), ("name", Text), ("size", UnsignedOrAny), ("encoding", ENCODING), ("flags", FLAGS),
            ("align line", U32), ("file scope", Any), ("kind", Word(&dwarf::FIXED_POINT_KINDS)), ("factor", I32),
            ("numerator denominator", Huge),
        ],
        NodeKind::StringType => vec![
            ("tag", TAG), ("name", Text), ("stringLength stringLengthExpression stringLocationExpression charType", Any),
            ("size", UnsignedOrAny), ("align", U32), ("encoding", ENCODING),
        ],
        NodeKind::SubrangeType => vec![
            ("name", Text), ("file scope baseType", Any), ("line align", U32), ("size", UnsignedOrAny), ("flags", FLAGS),
            ("lowerBound upperBound stride bias", BOUND),
        ],
        NodeKind::GlobalVariable => vec![
            ("name linkageName", Text), ("scope file type templateParams declaration annotations", Any),
            ("line align", U32), ("isLocal isDefinition", Bool),
        ],
        NodeKind::Label => vec![
            ("scope!", NotNull), ("name!", Text), ("file!", Any), ("line! coroSuspendIdx", U32), ("column", U16),
            ("isArtificial", Bool),
        ],
        NodeKind::Module => vec![
            ("scope! file", Any), ("name! configMacros includePath apinotes", Text), ("line", U32), ("isDecl", Bool),
            ("sysroot", Dropped),
        ],
        NodeKind::LexicalBlock => vec![("scope!", NotNull), ("file", Any), ("line", U32), ("column", U16)],
        NodeKind::LexicalBlockFile => vec![("scope!", NotNull), ("file", Any), ("discriminator!", U32)],
        NodeKind::SubroutineType => vec![("flags", FLAGS), ("cc", Word(&dwarf::CONVENTIONS)), ("types!", Any)],
        NodeKind::CommonBlock => vec![("scope! declaration file", Any), ("name", Text), ("line", U32)],
        NodeKind::Enumerator => vec![("name!", Text), ("value!", Huge), ("isUnsigned", Bool)],
        NodeKind::File => vec![("filename! directory! checksum source", Text), ("checksumkind", Word(&dwarf::CHECKSUMS))],
        NodeKind::Generic => vec![("tag!", TAG), ("header", Text), ("operands", Operands)],
        NodeKind::Subrange => vec![("count", COUNT), ("lowerBound upperBound stride", BOUND)],
        NodeKind::GenericSubrange => vec![("count lowerBound upperBound stride", BOUND)],
        NodeKind::GlobalVariableExpression => vec![("var! expr!", Any)],
        NodeKind::ImportedEntity => vec![("tag!", TAG), ("scope! entity file elements", Any), ("line", U32), ("name", Text)],
        NodeKind::Macro => vec![("type!", Word(&dwarf::MACRO_KINDS)), ("line", U32), ("name! value", Text)],
        NodeKind::MacroFile => vec![("type", Word(&dwarf::MACRO_KINDS)), ("line", U32), ("file! nodes", Any)],
        NodeKind::Namespace => vec![("scope!", Any), ("name", Text), ("exportSymbols", Bool)],
        NodeKind::ObjCProperty => vec![("name setter getter", Text), ("file type", Any), ("line attributes", U32)],
        NodeKind::Property => vec![("name", Text), ("file type backing_storage", Any), ("line", U32)],
        NodeKind::TemplateTypeParameter => vec![("name", Text), ("type!", Any), ("defaulted", Bool)],
        NodeKind::TemplateValueParameter => vec![("tag", TAG), ("name", Text), ("type value!", Any), ("defaulted", Bool)],
        NodeKind::Tuple | NodeKind::Wrapper | NodeKind::Expression | NodeKind::ArgList | NodeKind::AssignId => vec![],
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    pub name: &'static str,
    pub ty: FieldType,
    pub required: bool,
}

/// The fields of `kind`. There are fewer than 64.
pub(crate) fn fields(kind: NodeKind) -> &'static [Field] {
    static TABLE: std::sync::LazyLock<Vec<Vec<Field>>> = std::sync::LazyLock::new(|| {
        let expand = |(names, ty): (&'static str, FieldType)| {
            names.split(' ').map(move |name| Field {
                name: name.trim_end_matches('!'),
                ty,
                required: name.ends_with('!'),
            })
        };
        NodeKind::ALL.iter().map(|&kind| fields_by_type(kind).into_iter().flat_map(expand).collect()).collect()
    });
    &TABLE[kind as usize]
}
