//! Records in a program what each of its images exports, for `dlopen` and `dlsym`.
//!
//! `!llvet.images` has a node for each library and a last one for the whole program. Each holds the file's name, a tuple of
//! the names that a search of it finds, and a tuple of those for which the program does not have what that search finds.

use llvet_ir::{Global, MdValue, Metadata, Module, NamedMetadata};

use super::Image;
use super::search::{start_order, with_dependencies};

const LIST: &str = "llvet.images";

/// The names that one library exports.
#[derive(Default)]
pub(super) struct Exports {
    /// The program's definitions of these are the library's.
    pub own: Vec<Vec<u8>>,
    /// An earlier image has these too, or the library has no IR for them.
    pub shadowed: Vec<Vec<u8>>,
}

fn can_ask(program: &Module) -> bool {
    ["dlopen", "dlsym", "dladdr"].iter().any(|name| program.find_global(name).is_some())
}

pub(super) fn record(program: &mut Module, of_main: Vec<Vec<u8>>, libraries: &[Image], of_libraries: &[Exports]) {
    if !can_ask(program) {
        return;
    }
    let mut nodes = Vec::new();
    for index in start_order(libraries).into_iter().filter(|&index| libraries[index].has_ir()) {
        let searched = with_dependencies(libraries, [index]);
        let searched: Vec<_> = searched.into_iter().map(|index| &of_libraries[index]).collect();
        let name = libraries[index].path.file_name().unwrap_or_default();
        nodes.push(node(program, name.as_encoded_bytes(), &searched));
    }
    let main = Exports { own: of_main, shadowed: Vec::new() };
    nodes.push(node(program, b"", &Vec::from_iter(of_libraries.iter().chain([&main]))));
    let name = program.symbols.intern(LIST);
    program.named_metadata.push(NamedMetadata { name, nodes, location: Default::default() });
}

fn node(program: &mut Module, name: &[u8], searched: &[&Exports]) -> Metadata {
    let own = tuple(program, searched.iter().flat_map(|exports| &exports.own));
    let shadowed = tuple(program, searched.iter().flat_map(|exports| &exports.shadowed));
    let name = MdValue::String(program.symbols.intern(name));
    program.metadata.add_tuple([name, own, shadowed])
}

fn tuple<'a>(program: &mut Module, names: impl Iterator<Item = &'a Vec<u8>>) -> MdValue {
    let strings: Vec<_> = names.map(|name| MdValue::String(program.symbols.intern(name))).collect();
    MdValue::Node(program.metadata.add_tuple(strings))
}

/// The program without what it cannot reach, even through `dlsym`.
pub(super) fn prune(program: &Module) -> Module {
    let pruned = llvet_ir::prune(program, []);
    if can_ask(&pruned) { llvet_ir::prune(program, exported(program)) } else { pruned }
}

fn exported(program: &Module) -> Vec<Global> {
    let whole = program.named_nodes(LIST).last().map(|&node| program.node(node));
    let names = whole.and_then(|whole| whole.operands.get(1)?.as_node()).map(|own| program.node(own).operands);
    names.into_iter().flatten().filter_map(|name| program.globals.find(name.as_string()?)).collect()
}
