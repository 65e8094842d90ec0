//! From a place in the module to the source that it was compiled from: debug locations and demangled names.

use std::fs;
use std::path::{Component, PathBuf};

use llvet_ir::{DebugOperand, Global, Inst, InstKind, Module, Node, Value};
use llvet_report::{Site, is_library_file, source_path};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::demangle::demangle;
use crate::{Place, Sources};

const SOURCE_EXTENSIONS: &str =
    "c h i cc cpp cxx c++ hh hpp hxx inc inl ipp tcc m mm cu cl rs zig swift d go jl f90 cfg";
const LARGEST_SOURCE: u64 = 64 << 20;
/// The most `inlinedAt` links followed, since ill-formed debug info may loop.
const MOST_INLINED: usize = 64;

/// A position in a source file, by the debug info.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The symbol of the function that the position is in, which may have been inlined; `None` for a global variable.
    pub symbol: Option<String>,
    /// Where the file was when it was compiled.
    pub path: PathBuf,
    /// The file's checksum then, in hexadecimal.
    pub checksum: Option<String>,
    /// 0 if the compiler could not tell.
    pub line: u32,
    /// 0 if the compiler could not tell.
    pub column: u32,
}

impl SourcePosition {
    /// Whether it is not in the user's own code.
    pub fn is_in_library(&self) -> bool {
        is_library_file(&self.path)
    }

    /// The file's path without detours. Compilers name a file by way of the build's folder, or of their own:
    /// `build/../src/a.c`, `/usr/bin/../lib/gcc/../../include`.
    pub fn real_path(&self) -> PathBuf {
        let mut path = PathBuf::new();
        for part in self.path.components() {
            match part {
                Component::ParentDir if path.file_name().is_some() => {
                    // The parent of a link is that of its target.
                    path = fs::canonicalize(&path).ok().filter(|_| path.is_symlink()).unwrap_or(path);
                    path.pop();
                }
                Component::CurDir => {}
                _ => path.push(part),
            }
        }
        path
    }

    /// The position as a diagnostic names it: relative to the working folder, if it is inside.
    pub fn place(&self) -> Place {
        let (here, path) = (std::env::current_dir().unwrap_or_default(), self.real_path());
        // Rust's own sources are named after a commit, in a folder that no machine has.
        let in_rust = path.starts_with("/rustc").then(|| path.ancestors().find(|it| it.iter().count() == 3));
        let root = in_rust.flatten().unwrap_or(&here);
        Place::new(path.strip_prefix(root).unwrap_or(&path).display().to_string(), self.line, self.column)
    }

    /// The file's text, if a report may quote it.
    ///
    /// Anybody's IR may name any file, and reports end up in shared logs. So it must be a source file that lies with
    /// the user's work, or one whose contents the IR's author had, as the checksum proves. Clang and rustc give the
    /// checksum of each file that they read.
    pub fn text(&self, sources: &Sources) -> Option<String> {
        let path = fs::canonicalize(self.real_path()).ok()?;
        let extension = self.path.extension()?.to_str()?.to_lowercase();
        let is_plain = fs::metadata(&path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SOURCE);
        if !is_plain || !SOURCE_EXTENSIONS.split(' ').any(|known| known == extension) {
            return None;
        }
        let bytes = fs::read(&path).ok()?;
        let matches = |checksum: &String| is_checksum_of(checksum, &bytes);
        let may_quote = sources.is_near_inputs(&path) || self.checksum.as_ref().is_some_and(matches);
        may_quote.then(|| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Debug info has three kinds of checksum, and their lengths tell them apart.
fn is_checksum_of(checksum: &str, bytes: &[u8]) -> bool {
    let digest = match checksum.len() / 2 {
        20 => Sha1::digest(bytes).to_vec(),
        32 => Sha256::digest(bytes).to_vec(),
        _ => md5::compute(bytes).to_vec(),
    };
    checksum.eq_ignore_ascii_case(&digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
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
        if let Some(record) = record {
            return Vec::from_iter(declaration(module.node(record.variable)));
        }
        // Line tables name no variables, and a temporary is none. The first use then shows which it is.
        let is_alloca = matches!(function[inst].kind, InstKind::Alloca { .. });
        let uses = |user: &Inst| is_alloca && function[*user].kind.operands().contains(&Value::Inst(inst));
        let is_placed = |user: &Inst| module.attachment(&function[*user].attachments, "dbg").is_some();
        let user = function.layout.insts().filter(uses).find(is_placed);
        return user.map(|user| positions(module, Site { inst: Some(user), ..site })).unwrap_or_default();
    };
    inlining_chain(first).map_while(|node| position_of(node, node.child("scope")?)).collect()
}

/// A debug location, then that of each call it was inlined into.
pub fn inlining_chain(location: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(location), |node| node.child("inlinedAt")).take(MOST_INLINED)
}

fn declaration(node: Node<'_>) -> Option<SourcePosition> {
    position_of(node, node)
}

/// The position of a location or a declaration in `scope`, which names the file.
pub fn position_of(node: Node<'_>, scope: Node<'_>) -> Option<SourcePosition> {
    let (file, path) = (scope.child("file")?, source_path(scope)?);
    let symbol = |subprogram: Node<'_>| subprogram.text("linkageName").or(subprogram.text("name")).map(String::from);
    let number = |field| node.number(field).and_then(|number| number.try_into().ok()).unwrap_or(0);
    Some(SourcePosition {
        symbol: scope.subprogram().and_then(symbol),
        path,
        checksum: file.text("checksum").map(String::from),
        line: number("line"),
        column: number("column"),
    })
}

/// The name of a function or variable as its source spelt it.
pub fn name(module: &Module, global: Global) -> String {
    demangle(&module.global_name(global))
}
