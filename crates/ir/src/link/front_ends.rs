//! Which front end wrote each function. A call between two front ends matches by the target's C ABI, so this must
//! outlast linking: where modules differ in `!llvm.ident`, each definition gets an attribute that names its own.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::{Attribute, Function, Module};

const MARK: &str = "llvet-front-end";
/// For a module with no `!llvm.ident`. All such modules count as one front end's.
const UNNAMED: &str = "unnamed";
const CLANG: &str = "clang";

/// The front ends of one module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrontEnds {
    /// Those that `!llvm.ident` lists, sorted and without repeats.
    listed: Vec<String>,
    has_marks: bool,
}

impl FrontEnds {
    /// Reads them from `module`.
    pub fn of(module: &Module) -> Self {
        let idents = module.named_nodes("llvm.ident").iter();
        let texts = idents.filter_map(|&node| module.node(node).operands.first()?.as_string());
        let mut listed: Vec<_> = texts.map(|text| name_in(&module.symbols.text(text)).to_owned()).collect();
        listed.sort();
        listed.dedup();
        Self { listed, has_marks: module.symbols.find(MARK).is_some() }
    }

    /// Whether two of the module's definitions come from different front ends.
    #[inline]
    pub fn differ(&self, module: &Module, a: &Function, b: &Function) -> bool {
        (self.has_marks || self.listed.len() > 1) && self.name_of(module, a) != self.name_of(module, b)
    }

    fn name_of<'a>(&'a self, module: &'a Module, function: &Function) -> Cow<'a, str> {
        let attribute = |key| module.string_attribute(function.attributes.function, key);
        if let Some(mark) = attribute(MARK) {
            return module.symbols.text(mark);
        }
        Cow::Borrowed(match &self.listed[..] {
            [] => UNNAMED,
            [only] => only,
            // Another linker has mixed them. Clang gives this attribute to every definition, whatever its flags are.
            _ if attribute("stack-protector-buffer-size").is_some() => CLANG,
            several => several.iter().find(|&name| name != CLANG).map_or(UNNAMED, String::as_str),
        })
    }
}

/// The tool in "Debian clang version 22.1.8" or "zig 0.15".
fn name_in(ident: &str) -> &str {
    let name = match ident.split_once(" version") {
        Some((before, _)) => before.split_whitespace().next_back(),
        None => ident.split_whitespace().next(),
    };
    name.unwrap_or(UNNAMED)
}

/// Marks every definition with its front end, unless all the modules have the same.
pub(super) fn mark_if_mixed(modules: &mut [Module]) {
    let defines_functions = |module: &&mut Module| module.functions().any(|(_, function)| !function.is_declaration());
    let with_code: Vec<_> = modules.iter_mut().filter(defines_functions).map(|it| (FrontEnds::of(it), it)).collect();
    if with_code.iter().any(|(front_ends, _)| front_ends.listed != with_code[0].0.listed) {
        with_code.into_iter().for_each(|(front_ends, module)| mark(module, &front_ends));
    }
}

fn mark(module: &mut Module, front_ends: &FrontEnds) {
    let key = module.symbols.intern(MARK);
    let mut marked_sets = FxHashMap::default();
    for global in module.globals.ids().to_vec() {
        module.edit_function(global, |module, function| {
            if function.is_declaration() {
                return;
            }
            let set = function.attributes.function;
            function.attributes.function = *marked_sets.entry(set).or_insert_with(|| {
                let name = front_ends.name_of(module, function).into_owned();
                let value = module.symbols.intern(name);
                module.with_attribute(set, Attribute::String { key, value })
            });
        });
    }
}
