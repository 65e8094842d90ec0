//! Each kind of debug-info node: what its fields may refer to, and the rules that tie them together.

use rustc_hash::FxHashMap;

use super::expression::{check_expression, check_fragment};
use super::tags::check_tag;
use crate::NodeKind as Kind;
use crate::verify::Check;
use crate::{MdValue, Metadata, Module, Node};

/// What a field may refer to, if it is not null.
#[derive(Clone, Copy)]
enum NodeClass {
    Is(Kind),
    Type,
    Scope,
    LocalScope,
    /// Any specialised node that has a tag.
    Entity,
    /// A number, a variable or an expression.
    Bound,
    /// The same, or the member that holds it.
    BoundOrMember,
    Number,
    TemplateParameter,
    Macro,
    /// A type, or the declaration of a subprogram.
    RetainedType,
    /// A local variable, label, import or type.
    RetainedNode,
    Anything,
    List(&'static NodeClass),
}

#[rustfmt::skip]
fn fields(kind: Kind) -> &'static [(&'static str, NodeClass)] {
    use NodeClass::{Anything, Bound, Entity, Is, List, LocalScope, Macro, RetainedNode, RetainedType, Scope, Type};
    const FILE: (&str, NodeClass) = ("file", Is(Kind::File));
    const SCOPE: (&str, NodeClass) = ("scope", Scope);
    const TEMPLATES: (&str, NodeClass) = ("templateParams", List(&NodeClass::TemplateParameter));
    match kind {
        Kind::Location => &[("scope", LocalScope), ("inlinedAt", Is(Kind::Location))],
        Kind::LocalVariable => &[("scope", LocalScope), FILE, ("type", Type)],
        Kind::LexicalBlock | Kind::LexicalBlockFile | Kind::Label => &[("scope", LocalScope), FILE],
        Kind::DerivedType => &[SCOPE, FILE, ("baseType", Type), ("size", Bound)],
        Kind::CompositeType => &[
            SCOPE, FILE, ("baseType", Type), ("elements", List(&Anything)), ("vtableHolder", Type), TEMPLATES,
            ("discriminator", Is(Kind::DerivedType)), ("size", Bound),
        ],
        Kind::SubroutineType => &[("types", List(&Type))],
        Kind::Subprogram => &[
            SCOPE, FILE, ("type", Is(Kind::SubroutineType)), ("containingType", Type), TEMPLATES,
            ("unit", Is(Kind::CompileUnit)), ("declaration", Is(Kind::Subprogram)),
            ("retainedNodes", List(&RetainedNode)), ("thrownTypes", List(&Type)),
        ],
        Kind::CompileUnit => &[
            FILE, ("enums", List(&Is(Kind::CompositeType))), ("retainedTypes", List(&RetainedType)),
            ("globals", List(&Is(Kind::GlobalVariableExpression))), ("imports", List(&Is(Kind::ImportedEntity))),
            ("macros", List(&Macro)),
        ],
        Kind::Subrange | Kind::GenericSubrange => {
            &[("count", Bound), ("lowerBound", Bound), ("upperBound", Bound), ("stride", Bound)]
        }
        Kind::BasicType | Kind::FixedPointType => &[("size", NodeClass::Number)],
        Kind::SubrangeType => &[
            ("baseType", Type), ("size", Bound), ("bias", Bound), ("stride", Bound),
            ("lowerBound", NodeClass::BoundOrMember), ("upperBound", NodeClass::BoundOrMember),
        ],
        Kind::GlobalVariable => &[SCOPE, FILE, ("type", Type), ("declaration", Is(Kind::DerivedType))],
        Kind::GlobalVariableExpression => &[("var", Is(Kind::GlobalVariable)), ("expr", Is(Kind::Expression))],
        Kind::CommonBlock => &[SCOPE, ("declaration", Is(Kind::GlobalVariable))],
        Kind::Namespace => &[SCOPE],
        Kind::ImportedEntity => &[SCOPE, ("entity", Entity)],
        Kind::MacroFile => &[FILE, ("nodes", List(&Macro))],
        Kind::ObjCProperty => &[FILE, ("type", Type)],
        Kind::Property => &[FILE, ("type", Type), ("backing_storage", Is(Kind::DerivedType))],
        Kind::TemplateTypeParameter | Kind::TemplateValueParameter => &[("type", Type)],
        _ => &[],
    }
}

impl NodeClass {
    #[rustfmt::skip]
    fn admits(self, module: &Module, value: MdValue) -> bool {
        let Some(node) = value.as_node().map(|node| module.node(node)) else {
            let is_number = matches!(value, MdValue::Constant(_) | MdValue::Unsigned(_) | MdValue::Negative(_));
            return matches!((self, is_number), (Self::Anything, _) | (Self::Bound | Self::BoundOrMember | Self::Number, true));
        };
        let is_type = matches!(node.kind, Kind::BasicType | Kind::DerivedType | Kind::CompositeType | Kind::SubroutineType
            | Kind::StringType | Kind::FixedPointType | Kind::SubrangeType);
        let is_local_scope = matches!(node.kind, Kind::Subprogram | Kind::LexicalBlock | Kind::LexicalBlockFile);
        match self {
            Self::Is(kind) => node.kind == kind,
            Self::Type => is_type,
            Self::LocalScope => is_local_scope,
            Self::Scope => is_type || is_local_scope
                || matches!(node.kind, Kind::File | Kind::CompileUnit | Kind::Namespace | Kind::Module | Kind::CommonBlock),
            Self::Entity => !matches!(node.kind, Kind::Tuple | Kind::Location | Kind::Expression | Kind::AssignId
                | Kind::GlobalVariableExpression | Kind::Macro | Kind::MacroFile),
            Self::Bound => matches!(node.kind, Kind::LocalVariable | Kind::GlobalVariable | Kind::Expression),
            Self::TemplateParameter => matches!(node.kind, Kind::TemplateTypeParameter | Kind::TemplateValueParameter),
            Self::Macro => matches!(node.kind, Kind::Macro | Kind::MacroFile),
            Self::RetainedType => is_type || (node.kind == Kind::Subprogram && !is_definition(node)),
            Self::RetainedNode => is_type || matches!(node.kind, Kind::LocalVariable | Kind::Label | Kind::ImportedEntity),
            Self::BoundOrMember => node.kind == Kind::DerivedType || Self::Bound.admits(module, value),
            Self::Number => false,
            Self::Anything => true,
            Self::List(_) => node.kind == Kind::Tuple,
        }
    }

    fn describe(self) -> String {
        let description = match self {
            Self::Is(kind) => return format!("a `{kind}`"),
            Self::List(member) => return format!("a tuple, each member being {}", member.describe()),
            Self::Type => "a type",
            Self::Scope => "a scope",
            Self::LocalScope => "a subprogram or a lexical block",
            Self::Entity => "a debug-info node",
            Self::Bound => "a number, a variable or an expression",
            Self::BoundOrMember => "a number, a variable, an expression or a member",
            Self::Number => "a number",
            Self::TemplateParameter => "a template parameter",
            Self::Macro => "a macro or a macro file",
            Self::RetainedType => "a type or the declaration of a subprogram",
            Self::RetainedNode => "a local variable, label, import or type",
            Self::Anything => "other than null",
        };
        description.to_owned()
    }
}

fn present(node: Node<'_>, field: &str) -> Option<MdValue> {
    node.field(field).filter(|&value| value != MdValue::Null)
}

/// Whether a subprogram or global variable is a definition, by either way of writing that.
pub(super) fn is_definition(node: Node<'_>) -> bool {
    match node.field("spFlags") {
        Some(MdValue::Unsigned(bits)) => bits & 8 != 0,
        Some(_) => node.text("spFlags").is_some_and(|flags| flags.contains("DISPFlagDefinition")),
        None => node.field("isDefinition") != Some(MdValue::Bool(false)),
    }
}

/// The verdict on each long list as the value of a field, since any number of nodes may share one.
pub(super) type ListVerdicts = FxHashMap<(Metadata, &'static str), bool>;

/// Shorter lists are quicker to check again than to look up.
const LONG_LIST: usize = 32;

pub(super) fn check_node(module: &Module, node: Node<'_>, verdicts: &mut ListVerdicts) -> Check {
    let kind = node.kind;
    for &(field, class) in fields(kind) {
        let Some(value) = present(node, field) else { continue };
        let mut holds = class.admits(module, value);
        if let (NodeClass::List(member), Some(list), true) = (class, value.as_node(), holds) {
            // In a signature, null stands for `void` and for `...`.
            let admits =
                |&value: &MdValue| if value == MdValue::Null { field == "types" } else { member.admits(module, value) };
            let members = module.node(list).operands;
            let check = || members.iter().all(admits);
            holds =
                if members.len() < LONG_LIST { check() } else { *verdicts.entry((list, field)).or_insert_with(check) };
        }
        ensure!(holds, DebugInfo, "`{field}` of a `{kind}` must be {}", class.describe());
    }
    if matches!(kind, Kind::Tuple | Kind::Wrapper) {
        return Ok(());
    }
    match broken_rule(module, node, check_tag(node)?)? {
        Some(rule) => Err(fault!(DebugInfo, "a `{kind}` {rule}")),
        None => Ok(()),
    }
}

/// The first rule between fields that `node` breaks.
fn broken_rule(module: &Module, node: Node<'_>, tag: Option<&str>) -> Check<Option<&'static str>> {
    let has = |field| present(node, field).is_some();
    let has_text = |field| node.text(field).is_some_and(|text| !text.is_empty());
    let flag = |name| node.text("flags").is_some_and(|flags| flags.split(" | ").any(|flag| flag == name));
    let is_not = |wanted: &[&str]| tag.is_some_and(|tag| !wanted.contains(&tag));
    let nonzero = |field| node.number(field).is_some_and(|number| number != 0);
    let in_declaration =
        || node.child("scope").is_some_and(|scope| scope.kind == Kind::Subprogram && !is_definition(scope));
    let references =
        || (flag("DIFlagLValueReference") && flag("DIFlagRValueReference"), "cannot have both kinds of reference flag");
    let first = |rules: &[(bool, &'static str)]| rules.iter().find(|rule| rule.0).map(|rule| rule.1);
    Ok(match node.kind {
        Kind::Location | Kind::LexicalBlockFile => in_declaration().then_some("cannot be in a mere declaration"),
        Kind::LexicalBlock => first(&[
            (in_declaration(), "cannot be in a mere declaration"),
            (nonzero("column") && !nonzero("line"), "cannot have a column without a line"),
        ]),
        Kind::Expression => check_expression(module, node).map(|_| None)?,
        Kind::LocalVariable => node
            .child("type")
            .is_some_and(|ty| ty.kind == Kind::SubroutineType)
            .then_some("cannot have a subroutine type"),
        Kind::DerivedType => first(&[
            (
                tag == Some("member") && present(node, "extraData").is_some_and(|data| !is_member_data(module, data)),
                "that is a member has a constant, a string or a property as `extraData`",
            ),
            (tag == Some("variable") && !flag("DIFlagStaticMember"), "can be a variable only as a static member"),
            (
                tag == Some("ptr_to_member_type")
                    && present(node, "extraData").is_some_and(|class| !NodeClass::Type.admits(module, class)),
                "that points to a member has a type as `extraData`",
            ),
            (
                tag == Some("set_type") && node.child("baseType").is_some_and(|base| !is_ordinal(base)),
                "that is a set needs an ordinal base",
            ),
            (
                has("dwarfAddressSpace") && is_not(&["pointer_type", "reference_type", "rvalue_reference_type"]),
                "has `dwarfAddressSpace` only if it is a pointer or a reference",
            ),
        ]),
        Kind::CompositeType => first(&[
            references(),
            (flag("DIFlagReservedBit4"), "cannot have `DIFlagReservedBit4`"),
            (
                flag("DIFlagVector") && !has_one_subrange(module, node),
                "that is a vector has one subrange as `elements`",
            ),
            (has("discriminator") && is_not(&["variant_part"]), "has `discriminator` only if it is a variant part"),
            (
                is_not(&["array_type"]) && ["dataLocation", "associated", "allocated", "rank"].into_iter().any(has),
                "has `dataLocation`, `associated`, `allocated` or `rank` only if it is an array",
            ),
            (tag == Some("array_type") && !has("baseType"), "that is an array needs `baseType`"),
        ]),
        Kind::SubroutineType => first(&[references()]),
        Kind::Subprogram => first(&[
            references(),
            (nonzero("line") && !has("file"), "cannot have a line without a file"),
            (node.child("declaration").is_some_and(is_definition), "cannot have a definition as `declaration`"),
            (is_definition(node) && !has("unit"), "that is a definition needs `unit`"),
            (
                !is_definition(node) && (has("unit") || has("declaration")),
                "has `unit` or `declaration` only if it is a definition",
            ),
            (
                !is_definition(node) && flag("DIFlagAllCallsDescribed"),
                "has `DIFlagAllCallsDescribed` only if it is a definition",
            ),
        ]),
        Kind::CompileUnit => {
            let is_nameless =
                node.child("file").and_then(|file| file.text("filename")).is_none_or(|name| name.is_empty());
            is_nameless.then_some("needs a file with a name")
        }
        Kind::Subrange | Kind::GenericSubrange => first(&[
            (has("count") && has("upperBound"), "cannot have both `count` and `upperBound`"),
            (
                node.field("count")
                    .and_then(|count| module.as_signed(count.as_constant()?))
                    .is_some_and(|count| count < -1),
                "cannot have a `count` below -1",
            ),
            (
                node.kind == Kind::GenericSubrange && node.operands.iter().any(|bound| bound.as_constant().is_some()),
                "has bare numbers as bounds, not typed constants",
            ),
            (
                node.kind == Kind::GenericSubrange && !(has("lowerBound") && has("stride")),
                "needs `lowerBound` and `stride`",
            ),
        ]),
        Kind::BasicType | Kind::StringType => {
            (flag("DIFlagBigEndian") && flag("DIFlagLittleEndian")).then_some("has one byte order")
        }
        Kind::File => {
            (!has_sound_checksum(node)).then_some("needs a checksum of as many hexadecimal digits as its kind has")
        }
        Kind::FixedPointType => first(&[
            (
                !matches!(node.number("encoding"), Some(0xd | 0xe))
                    && !node.text("encoding").is_some_and(|word| word.ends_with("_fixed")),
                "needs a fixed-point encoding",
            ),
            (
                node.text("kind").is_some_and(|kind| kind == "Rational") && nonzero("factor"),
                "that is rational has no `factor`",
            ),
        ]),
        Kind::GlobalVariable => (is_definition(node) && !has("type")).then_some("that is a definition needs `type`"),
        Kind::GlobalVariableExpression => match (node.child("var"), node.child("expr")) {
            (Some(variable), Some(expression)) => check_fragment(module, variable, expression).map(|()| None)?,
            (variable, _) => variable.is_none().then_some("needs `var`"),
        },
        Kind::Macro => first(&[
            (!has_text("name"), "needs a name"),
            (
                node.text("type").is_some_and(|ty| !ty.ends_with("_define") && !ty.ends_with("_undef")),
                "defines or undefines",
            ),
        ]),
        Kind::MacroFile => node.text("type").is_some_and(|ty| !ty.ends_with("_start_file")).then_some("starts a file"),
        Kind::Module => (!has_text("name")).then_some("needs a name"),
        Kind::Generic => (node.number("tag") == Some(0)).then_some("needs a tag"),
        _ => None,
    })
}

fn is_member_data(module: &Module, data: MdValue) -> bool {
    data.as_node().map(|node| module.node(node)).is_none_or(|node| {
        node.kind == Kind::ObjCProperty || (node.kind == Kind::Tuple && matches!(node.operands, [MdValue::Constant(_)]))
    })
}

fn is_ordinal(ty: Node<'_>) -> bool {
    let counts = |encoding: &str| ["signed", "signed_char", "boolean"].iter().any(|ending| encoding.ends_with(ending));
    ty.kind == Kind::SubrangeType
        || ty.text("tag").is_some_and(|tag| tag == "DW_TAG_enumeration_type")
        || (ty.kind == Kind::BasicType && ty.text("encoding").is_some_and(|encoding| counts(&encoding)))
}

fn has_one_subrange(module: &Module, ty: Node<'_>) -> bool {
    let is_subrange = |node| matches!(module.node(node).kind, Kind::Subrange | Kind::SubrangeType);
    ty.child("elements").is_some_and(|list| matches!(*list.operands, [MdValue::Node(only)] if is_subrange(only)))
}

fn has_sound_checksum(file: Node<'_>) -> bool {
    let digits = match file.text("checksumkind").as_deref() {
        Some("CSK_MD5") => 32,
        Some("CSK_SHA1") => 40,
        Some("CSK_SHA256") => 64,
        _ => return true,
    };
    file.text("checksum").is_some_and(|sum| sum.len() == digits && sum.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
