//! Merges named metadata. Module flags follow their stated behaviour (LangRef, "Module Flags Metadata").

use rustc_hash::FxHashMap;

use super::import::Import;
use super::link_error;
use super::renumber::Renumbering;
use crate::{Error, MdValue, Metadata, Module, NamedMetadata, Symbol};

const ERROR: u64 = 1;
const REQUIRE: u64 = 3;
const OVERRIDE: u64 = 4;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

pub(super) fn merge_named_metadata(linked: &mut Module, source: &Module, import: &Import) -> Result<(), Error> {
    let known: FxHashMap<Symbol, usize> = linked.named_metadata.iter().map(|named| named.name).zip(0..).collect();
    for named in &source.named_metadata {
        let (name, nodes) = (import.symbol(named.name), named.nodes.iter().map(|&node| import.node(node)));
        match known.get(&name) {
            None => {
                linked.named_metadata.push(NamedMetadata { name, nodes: nodes.collect(), location: named.location })
            }
            Some(&index) if &linked[name] == b"llvm.module.flags" => merge_flags(linked, index, nodes)?,
            Some(&index) => linked.named_metadata[index].nodes.extend(nodes),
        }
    }
    Ok(())
}

/// These say which kind of link-time optimisation a module is for. Linkers take a mixture, and never compare them.
const LTO_MODES: [&[u8]; 3] = [b"EnableSplitLTOUnit", b"ThinLTO", b"UnifiedLTO"];

/// A flag's behaviour, key and value. Requirements may repeat a key, so they do not count.
fn flag(module: &Module, node: Metadata) -> Option<(u64, Symbol, MdValue)> {
    let node = module.node(node);
    let &[_, MdValue::String(key), value] = node.operands else { return None };
    node.int_operand(0).filter(|&behaviour| behaviour != REQUIRE).map(|behaviour| (behaviour, key, value))
}

fn merge_flags(module: &mut Module, list: usize, more: impl Iterator<Item = Metadata>) -> Result<(), Error> {
    let mut flags = std::mem::take(&mut module.named_metadata[list].nodes);
    let keys = flags.iter().zip(0..).filter_map(|(&node, index)| Some((flag(module, node)?.1, index)));
    let positions: FxHashMap<Symbol, usize> = keys.collect();
    for node in more {
        match flag(module, node).and_then(|(_, key, _)| positions.get(&key)) {
            Some(&index) => flags[index] = merge_flag(module, flags[index], node)?,
            None => flags.push(node),
        }
    }
    module.named_metadata[list].nodes = flags;
    Ok(())
}

/// Releases differ in the behaviour that they give some flags, so where two disagree on that, the first stands.
fn merge_flag(module: &mut Module, first: Metadata, second: Metadata) -> Result<Metadata, Error> {
    let Some(((ours, key, our_value), (theirs, _, their_value))) = flag(module, first).zip(flag(module, second)) else {
        return Ok(first);
    };
    let [our_number, their_number] = [first, second].map(|node| module.node(node).int_operand(2));
    let operands = |value: MdValue| value.as_node().map_or(vec![value], |node| module.node(node).operands.to_vec());
    // Equal nodes have different ids, so only their strings and constants are compared.
    let leaves = |value| operands(value).into_iter().filter(|operand| operand.as_node().is_none());
    Ok(match (ours, theirs) {
        _ if LTO_MODES.contains(&&module[key]) => first,
        (ERROR, ERROR) | (OVERRIDE, OVERRIDE) if !leaves(our_value).eq(leaves(their_value)) => {
            let message =
                format!("the module flag \"{}\" has another value in an earlier module", module.symbols.text(key));
            return Err(link_error(module.node(second).location, Some(module.node(first).location), message));
        }
        (_, OVERRIDE) => second,
        (MAX, MAX) if their_number > our_number => second,
        (MIN, MIN) if their_number < our_number => second,
        (APPEND, APPEND) | (APPEND_UNIQUE, APPEND_UNIQUE) => {
            let (mut items, mut seen) =
                ([operands(our_value), operands(their_value)].concat(), rustc_hash::FxHashSet::default());
            items.retain(|&item| ours == APPEND || seen.insert(operands(item)));
            let (behaviour, items) = (module.node(first).operands[0], module.metadata.add_tuple(items));
            module.metadata.add_tuple([behaviour, MdValue::String(key), MdValue::Node(items)])
        }
        _ => first,
    })
}
