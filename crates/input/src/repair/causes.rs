//! Why a text that cannot be repaired does not parse, where the cause lies far from the parser's complaint.

use llvet_ir::findings::{Finding, Rule};

use super::encoding::SAVE_AS_UTF8;
use super::framing::{is_dump_header, starts_entity};
use super::on_line;

/// Other languages, by how one of their lines starts, with the way to get IR from each.
const LANGUAGES: &[(&str, &[&str], &str)] = &[
    ("an HTML page", &["<!DOCTYPE", "<!doctype", "<html"], "download the raw file"),
    ("a Git LFS pointer", &["version https://git-lfs"], "fetch the file with `git lfs pull`"),
    ("a patch", &["diff --git", "@@ -"], "apply it, and give llvet the result"),
    ("LLVM machine IR", &["--- |", "# Machine code for"], "give llvet the IR that `llc` was given"),
    ("MLIR", &["module {", "module attributes", "func.func ", "llvm.func "], "use `mlir-translate --mlir-to-llvmir`"),
    ("assembly", &[".text", ".file", ".globl", ".section", ".intel_syntax"], "add `-emit-llvm` to clang's `-S`"),
    ("Rust source", &["fn ", "pub fn ", "use std::"], "name it `.rs` to run it, or use `rustc --emit=llvm-ir`"),
    (
        "C source or C++ source",
        &["#include", "#define", "int ", "void ", "static ", "struct ", "typedef ", "extern ", "unsigned ", "template"],
        "name it `.c` or `.cpp` to run it, or compile it with `clang -S -emit-llvm`",
    ),
];

/// A better account than the parser's of its error at `line` and `column`, both counted from 1.
pub(super) fn explain(text: &str, line: usize, column: usize) -> Option<Finding> {
    let faulty = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let culprit = faulty.get(column.saturating_sub(1)..).unwrap_or_default();
    zero_bytes(text)
        .or_else(|| other_language(text))
        .or_else(|| truncation(text, line))
        .or_else(|| demangled_name(faulty, line))
        .or_else(|| html_entity(culprit, line))
        .or_else(|| partial_dump(text, culprit, line))
        .or_else(|| missing_declaration(text, culprit, line))
}

/// UTF-16 without a byte-order mark and UTF-32 have a zero byte beside each ASCII character. IR has none.
fn zero_bytes(text: &str) -> Option<Finding> {
    let line = text[..text.find('\0')?].matches('\n').count() + 1;
    let message = "the file has zero bytes, as UTF-32 or UTF-16 without a byte-order mark would";
    Some(on_line(Rule::NotIr, line, message).with_help(SAVE_AS_UTF8))
}

fn other_language(text: &str) -> Option<Finding> {
    // Pages, patches and machine IR may have IR inside them, but not at their start.
    let opening = text.lines().take_while(|line| !starts_entity(line)).take(200);
    let (line, (name, _, help)) = opening.enumerate().find_map(|(index, line)| {
        let starts_so = |start: &&str| line.trim_start().starts_with(start);
        Some((index + 1, LANGUAGES.iter().find(|(_, starts, _)| starts.iter().any(starts_so))?))
    })?;
    Some(on_line(Rule::NotIr, line, format!("the file looks like {name}, not LLVM IR")).with_help(*help))
}

fn truncation(text: &str, line: usize) -> Option<Finding> {
    let is_marker = |line: &str| line.trim_start().to_ascii_lowercase().starts_with("[truncated");
    let marker = text.lines().position(is_marker)? + 1;
    (line >= marker || looks_compiled(text)).then(|| {
        on_line(Rule::Truncated, marker, "the IR was truncated here, and the rest is missing")
            .with_help("Compiler Explorer cuts long output; compile locally with `clang -S -emit-llvm`")
    })
}

fn demangled_name(faulty: &str, line: usize) -> Option<Finding> {
    let code = faulty.split([';', '"']).next()?;
    let is_demangled = |after_sigil: &str| {
        let rest = after_sigil.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._$".contains(c));
        let name = &after_sigil[..after_sigil.len() - rest.len()];
        let has_two_parameter_lists =
            rest.starts_with('(') && [")(", ") const("].iter().any(|seam| rest.contains(seam));
        let is_special = ["vtable", "typeinfo", "guard"].contains(&name) && rest.contains(" for ");
        rest.starts_with("::") || rest.starts_with('<') || has_two_parameter_lists || is_special
    };
    code.split('@').skip(1).any(is_demangled).then(|| {
        on_line(Rule::Demangled, line, "a name on this line was demangled, so the text is no longer IR")
            .with_help("in Compiler Explorer, turn off \"Demangle identifiers\"; do not pipe IR through c++filt")
    })
}

fn html_entity(culprit: &str, line: usize) -> Option<Finding> {
    let entity = ["&quot;", "&lt;", "&gt;", "&amp;", "&nbsp;", "&#"].into_iter().find(|e| culprit.starts_with(e))?;
    let message = format!("the text is escaped for HTML (`{entity}`), so it is not LLVM IR");
    Some(on_line(Rule::NotIr, line, message).with_help("copy it from the rendered page, or download the raw file"))
}

fn partial_dump(text: &str, culprit: &str, line: usize) -> Option<Finding> {
    let is_whole = text.contains("; ModuleID") || text.contains("source_filename");
    (!is_whole && text.lines().any(is_dump_header)).then(|| {
        let message = match first_name(culprit) {
            Some(name) => format!("the file is a pass dump of part of a module, and lacks `{name}`"),
            None => "the file is a pass dump of part of a module".to_owned(),
        };
        on_line(Rule::PassDump, line, message).with_help("add `-print-module-scope` to dump the whole module")
    })
}

fn missing_declaration(text: &str, culprit: &str, line: usize) -> Option<Finding> {
    let name = first_name(culprit).filter(|name| name.starts_with('@') && culprit[name.len()..].starts_with('('))?;
    let declares = |line: &str| {
        let line = line.trim_start();
        line.starts_with("declare ") || (line.starts_with("define ") && line.contains(&format!("{name}(")))
    };
    (looks_compiled(text) && !text.lines().any(declares)).then(|| {
        on_line(Rule::Truncated, line, format!("`{name}` is not declared, and the file has no declarations at all"))
            .with_help("in Compiler Explorer, turn off the filter that hides declarations")
    })
}

/// The global, type or metadata name that `text` starts with.
fn first_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['@', '%', '!'])?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "._$-".contains(c));
    (after.len() < rest.len()).then(|| &text[..text.len() - after.len()])
}

/// Whether `text` is a compiler's output from which every metadata node was filtered, as Compiler Explorer does.
/// In a file written by hand, or one that has other nodes, a missing node is a mistake.
pub(super) fn lacks_all_metadata(text: &str) -> bool {
    let defines_node = |line: &str| {
        line.trim_start().strip_prefix('!').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let describes_source = || text.matches("!dbg !").chain(text.matches("#dbg_")).nth(2).is_some();
    (looks_compiled(text) || describes_source()) && !text.lines().any(|line| defines_node(line) || is_dump_header(line))
}

/// Whether `text` has marks that compilers leave and people rarely write.
fn looks_compiled(text: &str) -> bool {
    ["; ModuleID", "; Function Attrs:", "; preds = ", "define dso_local "].iter().any(|mark| text.contains(mark))
}
