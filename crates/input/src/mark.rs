//! Marking IR that no optimiser has touched, for a compiler that cannot write the mark itself.

use llvet_ir::{Attribute, Module};
use llvet_semantics::decoded::Language;

/// Has every function that `module` defines judged by the rules of `language`. No LLVM pass may have run on them.
pub fn mark_as_source(module: &mut Module, language: Language) {
    let (key, value) = (module.symbols.intern(Language::MARK), module.symbols.intern(language.name()));
    let definitions = module.functions().filter(|(_, function)| !function.is_declaration());
    let definitions: Vec<_> = definitions.map(|(global, function)| (global, function.attributes.function)).collect();
    for (global, old) in definitions {
        let attributes: Vec<_> = module[old].iter().cloned().chain([Attribute::String { key, value }]).collect();
        let marked = module.attribute_set(attributes);
        module[global].as_function_mut().expect("it was listed as a function").attributes.function = marked;
    }
}
