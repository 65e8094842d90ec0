//! Draws a function's control flow or dominator tree in Graphviz's DOT language.

use std::io::{self, Write};

use cranelift_entity::EntityRef;

use crate::analysis::{Cfg, DominatorTree};
use crate::{Block, Function, FunctionPrinter, Global, InstKind, Module};

/// Longer lines are cut: Graphviz refuses huge strings, and nobody reads them in a box.
const MAX_LINE_CHARS: usize = 120;

/// Which edges to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Each way that control can pass from one block to another.
    ControlFlow,
    /// From each block's immediate dominator to the block.
    Dominators,
}

/// What to write in a block's box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Its label alone.
    Label,
    /// Its label and instructions.
    Instructions,
}

/// Writes one `digraph` for `global`, which is empty unless that is a defined function. Unreachable blocks are dashed.
pub fn write(out: &mut dyn Write, module: &Module, global: Global, edges: Edges, contents: Contents) -> io::Result<()> {
    let name = escape(&module.display_global(global).to_string());
    writeln!(
        out,
        "digraph \"{name}\" {{\n  label=\"{name}\";\n  labelloc=t;\n  node [shape=box, fontname=monospace];"
    )?;
    if let Some(function) = module.function(global) {
        let printer = FunctionPrinter::new(module, function);
        let dominators = DominatorTree::new(&Cfg::new(function));
        for block in function.layout.blocks() {
            write!(out, "  b{} [label=\"{}\\l", block.index(), escape(&printer.block(block)))?;
            for inst in function.layout.block_insts(block).filter(|_| contents == Contents::Instructions) {
                printer.inst(inst).lines().try_for_each(|line| write!(out, "  {}\\l", escape(line.trim())))?;
            }
            writeln!(out, "\"{}];", if dominators.is_reachable(block) { "" } else { ", style=dashed" })?;
        }
        for block in function.layout.blocks() {
            match (edges, dominators.immediate_dominator(block)) {
                (Edges::ControlFlow, _) => write_successors(out, function, &printer, block)?,
                (Edges::Dominators, Some(parent)) => writeln!(out, "  b{} -> b{};", parent.index(), block.index())?,
                (Edges::Dominators, None) => {}
            }
        }
    }
    writeln!(out, "}}")
}

fn write_successors(
    out: &mut dyn Write,
    function: &Function,
    printer: &FunctionPrinter<'_>,
    block: Block,
) -> io::Result<()> {
    let Some(terminator) = function.terminator(block).map(|inst| &function[inst].kind) else { return Ok(()) };
    for (position, target) in terminator.successors().into_iter().enumerate() {
        let label = match (terminator, position) {
            (InstKind::CondBr { .. }, _) => (position == 0).to_string(),
            (InstKind::Switch { .. } | InstKind::CallBr { .. }, 0) => "default".to_owned(),
            (InstKind::Switch { cases, .. }, _) => printer.value(cases[position - 1].0.into()),
            (InstKind::Invoke { .. }, 1) | (InstKind::CleanupRet { .. }, _) => "unwind".to_owned(),
            (InstKind::CatchSwitch { handlers, .. }, _) if position == handlers.len() => "unwind".to_owned(),
            _ => String::new(),
        };
        let attributes = if label.is_empty() { label } else { format!(" [label=\"{}\"]", escape(&label)) };
        writeln!(out, "  b{} -> b{}{attributes};", block.index(), target.index())?;
    }
    Ok(())
}

/// Makes text literal within a DOT string, where backslashes and HTML entities otherwise have meanings.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len().min(2 * MAX_LINE_CHARS));
    for (count, c) in text.chars().enumerate() {
        match c {
            _ if count == MAX_LINE_CHARS => return escaped + "...",
            '"' | '\\' => escaped.extend(['\\', c]),
            '&' => escaped += "&amp;",
            _ => escaped.push(c),
        }
    }
    escaped
}
