//! From a place in the module to the source that it was compiled from: debug locations and demangled names.

use std::fs;
use std::path::{Component, Path, PathBuf};

use llvet_ir::{DebugOperand, Global, Location, Module, Node, Value};
use llvet_machine::Site;

use crate::shell::diagnostic::Place;

const LIBRARY_ROOTS: [&str; 8] =
    ["/usr/include", "/usr/lib", "/usr/bin", "/usr/local/include", "/lib", "/bin", "/rustc", "/rust/deps"];
const SOURCE_EXTENSIONS: &str =
    "c h i cc cpp cxx c++ hh hpp hxx inc inl ipp tcc m mm cu cl rs zig swift d go jl f90 cfg";
const LARGEST_SOURCE: u64 = 64 << 20;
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

impl SourcePosition {
    /// Whether it is in a system header, Rust's standard library or a downloaded crate.
    pub fn is_in_library(&self) -> bool {
        let has = |name: &str| self.path.iter().any(|part| part == name);
        LIBRARY_ROOTS.iter().any(|root| self.path.starts_with(root)) || has("rustlib") || has(".cargo")
    }

    /// The position as a diagnostic names it: relative to the working folder, if it is inside.
    pub fn place(&self) -> Place {
        let here = std::env::current_dir().unwrap_or_default();
        let mut path = PathBuf::new();
        // Rust's own sources are named after a commit, in a folder that no machine has.
        let in_rust = self.path.starts_with("/rustc").then(|| self.path.ancestors().find(|it| it.iter().count() == 3));
        let root = in_rust.flatten().unwrap_or(&here);
        for part in self.path.strip_prefix(root).unwrap_or(&self.path).components() {
            // Compilers name their headers by way of their own folder: `/usr/bin/../lib/gcc/../../include`.
            match part {
                Component::ParentDir if self.is_in_library() && path.pop() => {}
                Component::CurDir => {}
                _ => path.push(part),
            }
        }
        Place::new(path.display().to_string(), self.line, self.column)
    }

    /// The file's text. The IR names the file, so nothing but a source file is read.
    pub fn text(&self) -> Option<String> {
        let extension = self.path.extension()?.to_str()?.to_lowercase();
        let is_plain = fs::metadata(&self.path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE);
        let is_source = is_plain && SOURCE_EXTENSIONS.split(' ').any(|known| known == extension);
        Some(String::from_utf8_lossy(&is_source.then(|| fs::read(&self.path))?.ok()?).into_owned())
    }
}

/// Where the IR text has `site`.
pub fn location(module: &Module, site: Site) -> Location {
    site.location(module)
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

/// `text` with each mangled `@name` as its source spelt it.
pub fn demangle_within(text: &str) -> String {
    let mut pieces = text.split('@');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |done, piece| {
        let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c)).unwrap_or(piece.len());
        let (symbol, rest) = piece.split_at(end);
        let name = demangle(symbol);
        if name == symbol { format!("{done}@{piece}") } else { format!("{done}`{name}`{rest}") }
    })
}

fn demangle(symbol: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}");
    }
    // The C++ demangler would read a plain `f` as the type `float`.
    let cpp = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    cpp.and_then(|symbol| symbol.demangle(&Default::default()).ok()).unwrap_or_else(|| symbol.to_owned())
}
