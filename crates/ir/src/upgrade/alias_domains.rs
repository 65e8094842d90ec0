//! The `i1` that LLVM 24 puts in an alias domain (LangRef, "'noalias' and 'alias.scope' Metadata").
//!
//! If it is true the domain's scopes are disjoint: an access in some of them is `!noalias` with all the others. That is
//! written out, for the scopes that the same function's accesses are in, and then the `i1` is dropped.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Error, ErrorKind, Function, MdValue, Metadata, Module, Node, NodeHeader, NodeKind, Symbol, Type, Value};

/// The most scopes that the new `!noalias` lists may hold in all. They grow with the square of a domain's size.
const MAX_LISTED_SCOPES: usize = 1 << 24;

/// The `i1` of a node that has the form of a domain with one.
fn disjointness(module: &Module, node: Node<'_>) -> Option<bool> {
    let (&[name, MdValue::Constant(flag)] | &[name, MdValue::Constant(flag), MdValue::String(_)]) = node.operands
    else {
        return None;
    };
    let is_named = name == MdValue::Node(node.id) || name.as_string().is_some();
    let is_domain = node.kind == NodeKind::Tuple && is_named && module[flag].ty == Type::I1;
    module.as_u64(flag).filter(|_| is_domain).map(|flag| flag == 1)
}

/// Each scope of a list, after its domain.
fn scopes_in(module: &Module, list: Metadata) -> impl Iterator<Item = (Metadata, Metadata)> {
    let scopes = module.node(list).operands.iter().filter_map(|scope| scope.as_node());
    scopes.filter_map(|scope| Some((module.node(scope).operands.get(1)?.as_node()?, scope)))
}

/// Every list of scopes that the module uses. Other metadata, such as a loop's, can have the form of one.
fn scope_lists(module: &Module) -> FxHashSet<Metadata> {
    let kinds = ["alias.scope", "noalias"].map(|kind| module.symbols.find(kind));
    let declarer = module.find_global("llvm.experimental.noalias.scope.decl");
    let mut lists = FxHashSet::default();
    if kinds == [None, None] && declarer.is_none() {
        return lists;
    }
    for data in module.functions().flat_map(|(_, function)| function.insts.values()) {
        lists.extend(data.attachments.iter().filter(|&(kind, _)| kinds.contains(&Some(kind))).map(|(_, list)| list));
        if let Some(call) = data.kind.as_call()
            && let [Value::Metadata(list)] = call.args[..]
            && module.as_global(call.callee).is_some_and(|callee| Some(callee) == declarer)
        {
            lists.insert(list);
        }
    }
    lists
}

pub(super) fn upgrade(module: &mut Module) -> Result<(), Error> {
    let has_flag = |&node: &Metadata| disjointness(module, module.node(node)).is_some();
    if !module.metadata.ids().any(|node| has_flag(&node)) {
        return Ok(());
    }
    let lists = scope_lists(module);
    let domains = lists.into_iter().flat_map(|list| scopes_in(module, list)).map(|(domain, _)| domain);
    let domains: BTreeSet<Metadata> = domains.filter(has_flag).collect();

    if let Some(own) = module.symbols.find("alias.scope") {
        let mut speller = Speller { own, noalias: module.symbols.intern("noalias"), budget: MAX_LISTED_SCOPES };
        for global in module.globals.ids().to_vec() {
            module.edit_function(global, |module, function| speller.spell_out(module, function)).transpose()?;
        }
    }
    for domain in domains {
        let Node { kind, distinct, location, operands, .. } = module.node(domain);
        let kept: Vec<MdValue> = operands.iter().copied().filter(|operand| operand.as_constant().is_none()).collect();
        let fields = kept.into_iter().map(|operand| (Symbol::EMPTY, operand));
        module.metadata.set(domain, NodeHeader { kind, distinct, location }, fields);
    }
    Ok(())
}

struct Speller {
    /// The two kinds of attachment.
    own: Symbol,
    noalias: Symbol,
    /// How many more scopes may be listed.
    budget: usize,
}

/// The scopes of each disjoint domain that a function's accesses are in.
type Members = FxHashMap<Metadata, BTreeSet<Metadata>>;

impl Speller {
    fn spell_out(&mut self, module: &mut Module, function: &mut Function) -> Result<(), Error> {
        let lists: FxHashSet<Metadata> =
            function.insts.values().filter_map(|it| it.attachments.get(self.own)).collect();
        let mut members = Members::default();
        for (domain, scope) in lists.into_iter().flat_map(|list| scopes_in(module, list)) {
            if disjointness(module, module.node(domain)) == Some(true) {
                members.entry(domain).or_default().insert(scope);
            }
        }
        members.retain(|_, scopes| scopes.len() > 1);
        if members.is_empty() {
            return Ok(());
        }

        let mut made = FxHashMap::default();
        for data in function.insts.values_mut() {
            let Some(own) = data.attachments.get(self.own) else { continue };
            let stated = data.attachments.get(self.noalias);
            let list = *made.entry((own, stated)).or_insert_with(|| self.excluded(module, &members, own, stated));
            if self.budget == 0 {
                let message = "disjoint alias scopes, written out, are more than the limit of 16777216";
                return Err(Error::new(ErrorKind::Limit, data.location, message));
            }
            list.into_iter().for_each(|list| data.attachments.set(self.noalias, list));
        }
        Ok(())
    }

    /// The `!noalias` of an access in the scopes `own`, if it is more than `stated`.
    fn excluded(
        &mut self,
        module: &mut Module,
        members: &Members,
        own: Metadata,
        stated: Option<Metadata>,
    ) -> Option<Metadata> {
        let domains: BTreeSet<Metadata> = scopes_in(module, own).map(|(domain, _)| domain).collect();
        let named = [own].into_iter().chain(stated).flat_map(|list| scopes_in(module, list));
        let named: FxHashSet<Metadata> = named.map(|(_, scope)| scope).collect();
        let implied =
            domains.iter().filter_map(|domain| members.get(domain)).flatten().filter(|it| !named.contains(it));
        let implied: Vec<MdValue> = implied.map(|&scope| MdValue::Node(scope)).collect();
        self.budget = self.budget.saturating_sub(named.len() + implied.len());
        if implied.is_empty() {
            return None;
        }
        let stated = stated.map_or(&[][..], |list| module.node(list).operands).to_vec();
        let header = NodeHeader { location: module.node(own).location, ..NodeHeader::new(NodeKind::Tuple) };
        Some(module.metadata.add(header, stated.into_iter().chain(implied).map(|scope| (Symbol::EMPTY, scope))))
    }
}
