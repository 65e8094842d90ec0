//! What an instruction's metadata promises of its result and of its accesses (LangRef, "Metadata").

use llvet_ir::{
    Align, Attachments, Call, CaptureComponents, Constant, MdValue, Metadata, Module, Node, NodeKind, Value,
};

use super::{Ranges, TbaaTag, ValueContract};

impl ValueContract {
    /// What the metadata of a load, a call or an `inttoptr` promises of its result.
    pub fn of_metadata(module: &Module, attachments: &Attachments) -> Self {
        let mut contract = Self::default();
        for (kind, node) in attachments.iter() {
            let number = || module.node(node).int_operand(0).unwrap_or(0);
            match &module[kind] {
                b"noundef" => contract.noundef = true,
                b"nonnull" => contract.nonnull = true,
                b"align" => contract.align = Align::new(number()),
                b"dereferenceable" => contract.dereferenceable = number(),
                b"dereferenceable_or_null" => contract.dereferenceable_or_null = number(),
                b"nofpclass" => contract.nofpclass = number() as u16,
                b"range" => contract.ranges.push(ranges(module, module.node(node))),
                _ => {}
            }
        }
        contract
    }
}

fn ranges(module: &Module, node: Node<'_>) -> Ranges {
    let (pairs, _) = node.operands.as_chunks::<2>();
    Ranges::new(module, pairs.iter().filter_map(|[lower, upper]| lower.as_constant().zip(upper.as_constant())))
}

/// What an instruction's metadata promises of the memory that it accesses, the pointer that it stores or makes, and
/// the function that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessContract {
    /// `!invariant.load`: the location never changes while it is dereferenceable.
    pub invariant_load: bool,
    /// `!invariant.group`: every such access through the same pointer sees the same value.
    pub invariant_group: bool,
    /// `!alias.scope`: the list of scopes that the access is in; see [`listed_nodes`].
    pub alias_scope: Option<Metadata>,
    /// `!noalias`: the list of scopes whose accesses it does not alias.
    pub noalias: Option<Metadata>,
    /// `!tbaa`, unless the tag has a form that llvet does not read.
    pub tbaa: Option<TbaaTag>,
    /// Whether it has a `!tbaa` tag of such another form.
    pub has_unread_tbaa: bool,
    /// `!captures`: what may be done with the copy of a pointer that a store makes.
    pub captures: Option<CaptureComponents>,
    /// `!nofree`: what the resulting pointer points to is not freed afterwards.
    pub nofree: bool,
    /// `!noalias.addrspace`: address spaces, as `i32`, in which the accessed object was not allocated.
    pub noalias_addrspace: Option<Ranges>,
    /// `!llvm.access.group`: the groups that the access is in, which a loop may declare parallel.
    pub access_groups: Vec<Metadata>,
    /// `!callees`: the only functions that an indirect call may reach.
    pub callees: Option<Vec<Constant>>,
}

impl AccessContract {
    /// Reads an instruction's metadata.
    pub fn of(module: &Module, attachments: &Attachments) -> Self {
        let mut contract = Self::default();
        for (kind, id) in attachments.iter() {
            let node = module.node(id);
            match &module[kind] {
                b"invariant.load" => contract.invariant_load = true,
                b"invariant.group" => contract.invariant_group = true,
                b"alias.scope" => contract.alias_scope = Some(id),
                b"noalias" => contract.noalias = Some(id),
                b"tbaa" => {
                    contract.tbaa = TbaaTag::read(module, id);
                    contract.has_unread_tbaa = contract.tbaa.is_none();
                }
                b"captures" => contract.captures = Some(captured_components(module, node)),
                b"nofree" => contract.nofree = true,
                b"noalias.addrspace" => contract.noalias_addrspace = Some(ranges(module, node)),
                // A group is a node without operands, and anything else is a list of groups.
                b"llvm.access.group" if node.operands.is_empty() => contract.access_groups = vec![id],
                b"llvm.access.group" => contract.access_groups = listed_nodes(module, id).collect(),
                b"callees" => {
                    contract.callees = Some(node.operands.iter().filter_map(|callee| callee.as_constant()).collect());
                }
                _ => {}
            }
        }
        contract
    }

    /// Whether it promises nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn captured_components(module: &Module, node: Node<'_>) -> CaptureComponents {
    let has = |word: &[u8]| node.operands.iter().filter_map(|name| name.as_string()).any(|name| &module[name] == word);
    let (address, provenance) = (has(b"address"), has(b"provenance"));
    CaptureComponents {
        address,
        address_is_null: address || has(b"address_is_null"),
        provenance,
        read_provenance: provenance || has(b"read_provenance"),
    }
}

/// The nodes in a list, such as the scopes of `!alias.scope`.
pub fn listed_nodes(module: &Module, list: Metadata) -> impl Iterator<Item = Metadata> + '_ {
    module.node(list).operands.iter().filter_map(|operand| operand.as_node())
}

/// The access groups that the `!llvm.loop` of a branch declares parallel.
pub fn parallel_access_groups(module: &Module, attachments: &Attachments) -> Vec<Metadata> {
    let Some(properties) = module.attachment(attachments, "llvm.loop") else { return Vec::new() };
    let lists_groups = |&property: &Metadata| {
        let name = module.node(property).operands.first().and_then(|name| name.as_string());
        name.is_some_and(|name| &module[name] == b"llvm.loop.parallel_accesses")
    };
    listed_nodes(module, properties.id).filter(lists_groups).flat_map(|list| listed_nodes(module, list)).collect()
}

/// The list of scopes that a call of `llvm.experimental.noalias.scope.decl` declares.
pub fn declared_scopes(module: &Module, call: &Call) -> Option<Metadata> {
    let &Value::Metadata(argument) = call.args.first()? else { return None };
    let node = module.node(argument);
    match (node.kind, node.operands) {
        (NodeKind::Wrapper, [MdValue::Node(list)]) => Some(*list),
        _ => Some(argument),
    }
}
