//! The modules that one of rustc's link commands names.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use llvet_diagnostic::{Failure, Reporter};
use llvet_ir::{Candidate, Module};

use super::standard_library;
use crate::{Content, Input, Language, link_candidates, mark_as_source, parse_each, read};

/// How rustc ends the name of a code-generation unit's object.
pub(super) const OBJECT_ENDING: &str = ".rcgu.o";

/// How the name starts of the library into which rustdoc merges doctests. It lies in a temporary folder.
const DOCTESTS: &[u8] = b"libdoctest_bundle_";

/// The lists by which a crate asks to be linked although nothing names it.
const KEPT_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// A link command of rustc, with its Rust read.
pub struct RustParts {
    /// The standard library, the crate's own objects, and the members of the other crates.
    pub modules: Vec<Candidate>,
    /// The rest of the command, such as the output and native libraries.
    pub other_arguments: Vec<OsString>,
}

impl RustParts {
    /// Reads what `arguments` name. If the crate was compiled without passes, `source_folder` holds the
    /// libraries that were too.
    pub fn read(
        arguments: &[OsString],
        source_folder: Option<&Path>,
        reporter: &mut Reporter,
    ) -> Result<Self, Failure> {
        let source_folder = source_folder.and_then(|folder| fs::canonicalize(folder).ok());
        let (mut modules, mut toolchain_libraries, mut other_arguments) = (Vec::new(), Vec::new(), Vec::new());
        for argument in arguments {
            let path = Path::new(argument);
            let is_library = path.extension().is_some_and(|extension| extension == "rlib");
            if is_library && standard_library::is_part(path) {
                toolchain_libraries.push(path);
            } else if is_library || argument.as_encoded_bytes().ends_with(OBJECT_ENDING.as_bytes()) {
                let is_under = |folder: &_| fs::canonicalize(path).is_ok_and(|path| path.starts_with(folder));
                let is_own =
                    !is_library || path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(DOCTESTS));
                let is_source = source_folder.as_ref().is_some_and(|folder| is_own || is_under(folder));
                for parsed in parse_each(read(path, reporter)?, reporter)? {
                    let mut module = parsed.module;
                    // A library also holds the C that its build script compiled.
                    if is_source && is_from_rustc(&module) {
                        mark_as_source(&mut module, Language::Rust);
                    }
                    let is_member = is_library && !(is_from_rustc(&module) && has_kept_list(&module));
                    modules.push(Candidate { module, is_member });
                }
            } else if !is_symbol_list(path) {
                other_arguments.push(argument.clone());
            }
        }
        if !toolchain_libraries.is_empty() {
            // Linking moves the later modules into the first, so the largest goes there.
            let module = standard_library::load(&toolchain_libraries, &imports(&modules), reporter)?;
            modules.insert(0, Candidate { module, is_member: false });
        }
        Ok(Self { modules, other_arguments })
    }

    /// One text with `main`, what other languages can name, and all that those need. `source` is what was compiled.
    pub fn into_input(self, source: &Path, reporter: &mut Reporter) -> Result<Input, Failure> {
        let linked = link_candidates(self.modules, Some("main"), reporter)?;
        let is_mangled = |name: &str| name.starts_with("_R") || name.starts_with("_ZN");
        let is_library = linked.find_global("main").is_none();
        let exports = linked.globals.iter().filter(|&(global, data)| {
            !data.is_declaration()
                && !data.linkage.is_local()
                && (is_library || !is_mangled(&linked.global_name(global)))
        });
        let program = llvet_ir::prune(&linked, exports.map(|(global, _)| global));
        Ok(rust_input(source, &program))
    }
}

/// The `program` that `source` was compiled to. It is one text, so that a report's lines count in what `--save-ir` keeps.
pub fn rust_input(source: &Path, program: &Module) -> Input {
    Input::generated(source, Content::Bytes(llvet_ir::print(program).into_bytes()))
}

/// Whether it is the native object by which rustc makes a linker take the crates with [`KEPT_LISTS`].
fn is_symbol_list(path: &Path) -> bool {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    path.ends_with("symbols.o") && folder.as_encoded_bytes().starts_with(b"rustc")
}

fn imports(candidates: &[Candidate]) -> HashSet<String> {
    let mut names = HashSet::new();
    for Candidate { module, .. } in candidates {
        let declarations = module.globals.iter().filter(|(_, data)| data.is_declaration());
        names.extend(declarations.map(|(global, _)| module.global_name(global).into_owned()));
    }
    names
}

fn has_kept_list(module: &Module) -> bool {
    KEPT_LISTS.iter().any(|name| module.find_global(name).is_some())
}

fn is_from_rustc(module: &Module) -> bool {
    let producers = module.named_nodes("llvm.ident").iter().flat_map(|&node| module.node(node).operands);
    producers.filter_map(|operand| operand.as_string()).any(|producer| module[producer].starts_with(b"rustc"))
}
