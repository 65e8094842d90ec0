//! How arguments and results are passed. Two calls are the same only if that is.

use llvet_ir::{
    Attribute, AttributeKind, AttributeList, Call, Canonical, Constant, Convention, Function, Module, Symbol, Type,
};

/// The attributes that decide where a value lies, beyond [`AttributeKind::ABI`].
const PLACING: [AttributeKind; 5] = [
    AttributeKind::ByVal,
    AttributeKind::ByRef,
    AttributeKind::Sret,
    AttributeKind::AlignStack,
    AttributeKind::ElementType,
];

/// All in the ids that the two modules have in common.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Passing {
    /// The function type, then each argument's.
    types: Vec<Type>,
    convention: Convention,
    /// Of the result, then of each argument.
    attributes: Vec<Vec<Attribute>>,
    /// Each operand bundle's tag and length.
    bundles: Vec<(Symbol, usize)>,
    /// Of a definition: its collector, its prefix and prologue data, and the attributes that [`is_setting`] accepts.
    entry: (Option<Symbol>, [Option<Constant>; 2], Vec<Attribute>),
}

impl Passing {
    pub fn of_function(module: &Module, ids: &Canonical<'_>, function: &Function) -> Self {
        let settings = module[function.attributes.function].iter().filter(|attribute| is_setting(module, attribute));
        Self {
            types: vec![ids.of_type(function.ty)],
            convention: function.convention,
            attributes: attributes(module, ids, &[&function.attributes], function.params.len()),
            bundles: Vec::new(),
            entry: (
                function.gc.map(|name| ids.of_symbol(name)),
                [function.prefix, function.prologue].map(|data| data.map(|data| ids.of_constant(data))),
                settings.map(|attribute| ids.of_attribute(attribute)).collect(),
            ),
        }
    }

    /// An attribute counts whether the call or its `callee` has it.
    pub fn of_call(
        module: &Module,
        ids: &Canonical<'_>,
        caller: &Function,
        call: &Call,
        callee: Option<&Function>,
    ) -> Self {
        let lists: Vec<_> = [&call.attributes].into_iter().chain(callee.map(|callee| &callee.attributes)).collect();
        let operands = call.args.iter().chain(call.bundles.iter().flat_map(|bundle| &bundle.args));
        let types = [call.ty].into_iter().chain(operands.map(|&operand| module.type_of(caller, operand)));
        Self {
            types: types.map(|ty| ids.of_type(ty)).collect(),
            convention: call.convention,
            attributes: attributes(module, ids, &lists, call.args.len()),
            bundles: call.bundles.iter().map(|bundle| (ids.of_symbol(bundle.tag), bundle.args.len())).collect(),
            entry: Default::default(),
        }
    }
}

/// Whether a function's attribute bears on the registers that values are passed in, or lets the back end assume more.
fn is_setting(module: &Module, attribute: &Attribute) -> bool {
    let &Attribute::String { key, value } = attribute else { return attribute.kind() == AttributeKind::Naked };
    matches!(&module[key], b"target-cpu" | b"target-features" | b"use-soft-float")
        || module[key].ends_with(b"-fp-math") && &module[value] == b"true"
}

fn attributes(module: &Module, ids: &Canonical<'_>, lists: &[&AttributeList], count: usize) -> Vec<Vec<Attribute>> {
    let at = |position: usize| {
        let set = |list: &AttributeList| position.checked_sub(1).map_or(list.result, |index| list.param(index));
        let find = |kind| lists.iter().find_map(|list| module[set(list)].get(kind));
        // Only for a copy does the alignment say where the argument lies.
        let align = find(AttributeKind::ByVal).map(|_| AttributeKind::Align);
        let kinds = AttributeKind::ABI.into_iter().chain(PLACING).chain(align);
        kinds.filter_map(find).map(|attribute| ids.of_attribute(attribute)).collect()
    };
    (0..=count).map(at).collect()
}
