//! Named metadata: module flags, and the lists of plain strings.

use rustc_hash::FxHashMap;

use super::{integer, is_same};
use crate::verify::body::strip_casts;
use crate::verify::{Check, Verifier};
use crate::{MdValue, Module, Node, Symbol};

/// How a flag merges when modules are linked.
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

impl Verifier<'_> {
    pub(in crate::verify) fn check_named_metadata(&mut self) {
        let module = self.module;
        self.check_module_flags();
        for name in ["llvm.ident", "llvm.commandline"] {
            for node in module.named_nodes(name).iter().map(|&node| module.node(node)) {
                if !matches!(node.operands, [MdValue::String(_)]) {
                    self.report(node.location, Err(fault!(NamedMetadata, "each node of `!{name}` holds one string")));
                }
            }
        }
        for &node in module.named_nodes("llvm.errno.tbaa") {
            let check = self.metadata.tbaa.check_tag(module, module.node(node));
            self.report(module.node(node).location, check);
        }
    }

    fn check_module_flags(&mut self) {
        let module = self.module;
        let flags = || module.named_nodes("llvm.module.flags").iter().map(|&node| module.node(node));
        let mut values = FxHashMap::default();
        for flag in flags() {
            self.report(flag.location, check_flag(module, flag, &mut values));
        }
        for flag in flags().filter(|flag| flag.int_operand(0) == Some(REQUIRE)) {
            if let Some(&MdValue::Node(requirement)) = flag.operands.get(2)
                && let [MdValue::String(name), wanted] = *module.node(requirement).operands
                && !values.get(&name).is_some_and(|&value| is_same(module, value, wanted))
            {
                let fault = fault!(
                    NamedMetadata,
                    "the flag \"{}\" does not have the required value",
                    module.symbols.text(name)
                );
                self.report(flag.location, Err(fault));
            }
        }
    }
}

fn check_flag(module: &Module, flag: Node<'_>, values: &mut FxHashMap<Symbol, MdValue>) -> Check {
    let (Some(behaviour @ 1..=MIN), &[_, MdValue::String(key), value]) = (flag.int_operand(0), flag.operands) else {
        return Err(fault!(NamedMetadata, "a module flag is a behaviour from 1 to {MIN}, a string and a value"));
    };
    let name = &*module.symbols.text(key);
    let number = integer(module, value);
    let list = value.as_node().map(|list| module.node(list).operands);
    let (holds, wanted) = match (behaviour, name) {
        (REQUIRE, _) => (matches!(list, Some([MdValue::String(_), _])), "a pair of another flag's name and its value"),
        (_, "CG Profile") => (
            list.is_some_and(|list| list.iter().all(|&edge| is_profile_edge(module, edge))),
            "a list of two functions and a count each",
        ),
        (_, "Linker Options") => {
            (!module.named_nodes("llvm.linker.options").is_empty(), "to become `!llvm.linker.options`")
        }
        (APPEND | APPEND_UNIQUE, _) => (list.is_some(), "a node"),
        (MIN, _) => {
            (number.is_some_and(|n| module.as_signed(n).is_none_or(|n| n >= 0)), "an integer that is not negative")
        }
        (MAX, _) | (_, "wchar_size" | "SemanticInterposition") => (number.is_some(), "an integer"),
        _ => (true, ""),
    };
    ensure!(holds, NamedMetadata, "the flag \"{name}\" needs {wanted}");
    ensure!(
        behaviour == REQUIRE || values.insert(key, value).is_none(),
        NamedMetadata,
        "the flag \"{name}\" is set twice"
    );
    Ok(())
}

fn is_profile_edge(module: &Module, edge: MdValue) -> bool {
    let is_function = |end: MdValue| {
        let global = end.as_constant().and_then(|end| module.as_global(strip_casts(module, end).into()));
        end == MdValue::Null || global.is_some_and(|global| module.function(global).is_some())
    };
    let operands = edge.as_node().map(|edge| module.node(edge).operands);
    matches!(operands, Some(&[from, to, count]) if is_function(from) && is_function(to) && integer(module, count).is_some())
}
