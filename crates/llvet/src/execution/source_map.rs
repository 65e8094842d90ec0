//! From a place in the module to the source that it was compiled from: debug locations and demangled names.

use std::path::{Path, PathBuf};

use llvet_ir::{DebugOperand, Global, Location, Module, Node, Value};
use llvet_machine::Site;

/// The most `inlinedAt` links followed, since ill-formed debug info may loop.
const MOST_INLINED: usize = 64;

/// A position in a source file, by the debug info.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The function that the position is in, which may have been inlined; `None` for a global variable.
    pub function: Option<String>,
    /// Where the file was when it was compiled.
    pub path: PathBuf,
    /// 0 if the compiler could not tell.
    pub line: u32,
    pub column: u32,
}

/// Where the IR text has `site`.
pub fn location(module: &Module, site: Site) -> Location {
    match (site.inst, module.function(site.global)) {
        (Some(inst), Some(function)) => function[inst].location,
        _ => module[site.global].location,
    }
}

/// The position of `site`, then that of each call it was inlined into. Empty without debug info.
pub fn positions(module: &Module, site: Site) -> Vec<SourcePosition> {
    let (Some(inst), Some(function)) = (site.inst, module.function(site.global)) else {
        let node = module.attachment(&module[site.global].attachments, "dbg");
        return node.and_then(|node| declaration(node.child("var").unwrap_or(node))).into_iter().collect();
    };
    let Some(first) = module.attachment(&function[inst].attachments, "dbg") else {
        // An `alloca` has no location of its own, but the variable that lives in it does.
        let mut records = function.layout.insts().flat_map(|inst| &function[inst].debug_records);
        let home = Some(DebugOperand::Value(Value::Inst(inst)));
        let record = records.find(|record| record.operand == home);
        return record.and_then(|record| declaration(module.node(record.variable))).into_iter().collect();
    };
    let chain = std::iter::successors(Some(first), |node| node.child("inlinedAt")).take(MOST_INLINED);
    chain.map_while(|node| position(node, node.child("scope")?)).collect()
}

fn declaration(node: Node<'_>) -> Option<SourcePosition> {
    position(node, node)
}

fn position(node: Node<'_>, scope: Node<'_>) -> Option<SourcePosition> {
    let file = scope.child("file")?;
    let path = Path::new(&*file.text("directory").unwrap_or_default()).join(&*file.text("filename")?);
    let name = |subprogram: Node<'_>| match subprogram.text("linkageName") {
        Some(mangled) => Some(demangle(&mangled)),
        None => subprogram.text("name").map(String::from),
    };
    let number = |field| node.number(field).and_then(|number| number.try_into().ok()).unwrap_or(0);
    Some(SourcePosition {
        function: scope.subprogram().and_then(name),
        path,
        line: number("line"),
        column: number("column"),
    })
}

/// The name of a function or variable as its source spelt it.
pub fn name(module: &Module, global: Global) -> String {
    demangle(&module.global_name(global))
}

fn demangle(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The C++ demangler would read a plain `f` as the type `float`.
    let cpp = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    cpp.and_then(|symbol| symbol.demangle(&Default::default()).ok()).unwrap_or_else(|| symbol.to_owned())
}
