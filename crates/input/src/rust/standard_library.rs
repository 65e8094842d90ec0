//! Rust's standard library as one module, made from the bitcode in the toolchain's `.rlib` files.
//!
//! Reading and linking all of it takes a second, and a program needs a tenth. So the cache keeps the part that programs
//! have needed so far, after a list of the exported names that it omits. A program that names one of those makes it grow.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_ir::{Global, Linkage, Module, NodeHeader, NodeKind};

use super::cache::{Cache, Key};
use crate::{Content, Input, link_candidates, parse, parse_each, read};

/// Raised whenever [`prepare`] gives another text for the same libraries.
const RECIPE: u32 = 2;

/// Starts each line of the list of omitted names, which to the parser is a comment.
const OMITS: &str = "; omits ";

/// The source of the code that looks up the frames of a backtrace in the executable's debug info.
///
/// It is half of the library, and under llvet a backtrace has no frames. A call of it would be `unsupported`.
const SYMBOLIZER: &str = "backtrace/src/symbolize/gimli";

/// Whether `library` belongs to a toolchain, which keeps those in `rustlib/TARGET/lib`.
pub(super) fn is_part(library: &Path) -> bool {
    library.ancestors().nth(3).is_some_and(|folder| folder.ends_with("rustlib"))
}

/// A module with at least what these of a toolchain's libraries have of the names in `wanted`.
pub(super) fn load(libraries: &[&Path], wanted: &HashSet<String>, reporter: &mut Reporter) -> Result<Module, Failure> {
    // The host has the functions that this one would supply.
    let libraries: Vec<_> = libraries.iter().copied().filter(|path| !is_crate(path, "compiler_builtins")).collect();
    let stamp = |path| fs::metadata(path).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    let stamps: Vec<_> = libraries.iter().map(stamp).collect();
    let key = Key::of((env!("CARGO_PKG_VERSION"), RECIPE, &libraries, stamps));

    let cache = Cache::of_user();
    let text = match cache.as_ref().and_then(|cache| String::from_utf8(cache.read(key)?).ok()) {
        Some(text) if !omitted(&text).any(|name| wanted.contains(name)) => text,
        old => {
            let omitted_so_far: Option<HashSet<_>> = old.as_deref().map(|text| omitted(text).collect());
            let was_kept = |name: &str| omitted_so_far.as_ref().is_some_and(|omitted| !omitted.contains(name));
            let text = prepare(&libraries, |name| wanted.contains(name) || was_kept(name), reporter)?;
            // Without a cache, the next run only takes longer.
            let _ = cache.map(|cache| cache.write(key, text.as_bytes()));
            text
        }
    };
    let name = "<Rust's standard library>".to_owned();
    Ok(parse(Input { name, author: Author::Compiler, content: Content::Bytes(text.into_bytes()) }, reporter)?.module)
}

fn is_crate(library: &Path, name: &str) -> bool {
    library.file_name().is_some_and(|file| file.to_string_lossy().starts_with(&format!("lib{name}-")))
}

fn omitted(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map_while(|line| line.strip_prefix(OMITS))
}

/// Links the libraries, and gives the text of the exports that are wanted, with all that those need.
fn prepare(libraries: &[&Path], is_wanted: impl Fn(&str) -> bool, reporter: &mut Reporter) -> Result<String, Failure> {
    let mut modules = Vec::new();
    for library in libraries {
        let parsed = parse_each(read(library, reporter)?, reporter)?.into_iter();
        modules.extend(parsed.map(|parsed| llvet_ir::Candidate { module: parsed.module, is_member: false }));
    }
    let mut whole = link_candidates(modules, None, reporter)?;
    drop_symbolizer(&mut whole);
    let exports = whole.globals.iter().filter(|(_, data)| !data.is_declaration() && !data.linkage.is_local());
    let exports = exports.map(|(global, _)| (global, whole.global_name(global)));
    let mut part =
        llvet_ir::prune(&whole, exports.clone().filter(|(_, name)| is_wanted(name)).map(|(global, _)| global));
    shorten_subprograms(&mut part);

    let omitted = exports.filter(|(_, name)| part.find_global(name).is_none());
    let list: String = omitted.map(|(_, name)| format!("{OMITS}{name}\n")).collect();
    Ok(list + &llvet_ir::print(&part))
}

fn drop_symbolizer(module: &mut Module) {
    let is_symbolizer = |&global: &Global| {
        let file = module.attachment(&module[global].attachments, "dbg").and_then(|node| node.child("file"));
        file.and_then(|file| file.text("filename")).is_some_and(|name| name.contains(SYMBOLIZER))
    };
    let functions: Vec<_> = module.functions().map(|(global, _)| global).filter(is_symbolizer).collect();
    for global in functions {
        let data = &mut module[global];
        (data.linkage, data.comdat) = (Linkage::External, None);
        data.attachments.0.clear();
        if let Some(function) = data.as_function_mut() {
            function.clear_body();
            function.personality = None;
        }
    }
}

/// A report names a function by its `linkageName`. The `name` repeats that, at as great a length.
fn shorten_subprograms(module: &mut Module) {
    for id in module.metadata.ids() {
        let node = module.node(id);
        if node.kind == NodeKind::Subprogram && node.field("linkageName").is_some() {
            let header = NodeHeader { kind: node.kind, distinct: node.distinct, location: node.location };
            let fields = node.names.iter().copied().zip(node.operands.iter().copied());
            let is_needed =
                |name: &[u8]| !matches!(name, b"name" | b"scope" | b"scopeLine" | b"flags" | b"templateParams");
            let fields: Vec<_> = fields.filter(|&(name, _)| is_needed(&module[name])).collect();
            module.metadata.set(id, header, fields);
        }
    }
}
