//! How often each line ran, from the counts of instructions.
//!
//! A line has run as often as the busiest of its instructions. A line with several copies, as in a template or in a
//! function that was inlined, has the sum of theirs.

use std::collections::{BTreeMap, HashMap};
use std::path::{self, PathBuf};

use llvet_diagnostic::Sources;
use llvet_diagnostic::source_map::{inlining_chain, position_of};
use llvet_ir::{Function, Global, Inst, InstKind, Metadata, Module, Node};
use llvet_machine::Site;

/// What ran of each file, by its absolute path.
pub type Files = BTreeMap<PathBuf, FileCounts>;

/// What ran of one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileCounts {
    /// The count of each line that has code.
    pub lines: BTreeMap<u32, u64>,
    /// The first line and the number of calls of each function, by its symbol.
    pub functions: BTreeMap<String, (u32, u64)>,
}

impl FileCounts {
    /// Adds to the count of a line.
    pub fn add_line(&mut self, line: u32, count: u64) {
        let total = self.lines.entry(line).or_default();
        *total = total.saturating_add(count);
    }

    /// Adds to the calls of a function.
    pub fn add_function(&mut self, symbol: &str, line: u32, calls: u64) {
        let (_, total) = self.functions.entry(symbol.to_owned()).or_insert((line, 0));
        *total = total.saturating_add(calls);
    }
}

/// The lines of the user's own code: those of the source by the debug info, or else those of the IR that the user gave.
pub fn count_lines(module: &Module, sources: &Sources, executed: &[(Site, u64)]) -> Files {
    let mut counts = HashMap::<Site, u64>::new();
    // Several instructions of the run stand for one statepoint.
    executed
        .iter()
        .for_each(|&(site, count)| _ = counts.entry(site).and_modify(|it| *it = count.max(*it)).or_insert(count));
    let mut tally =
        Tally { module, sources, counts, paths: Vec::new(), own_files: HashMap::new(), files: Files::new() };
    for (global, function) in module.functions().filter(|&(global, _)| !module[global].is_declaration()) {
        match module.attachment(&module[global].attachments, "dbg") {
            Some(subprogram) => tally.add_source_lines(global, function, subprogram),
            None => tally.add_ir_lines(global, function),
        }
    }
    tally.files
}

struct Tally<'a> {
    module: &'a Module,
    sources: &'a Sources,
    counts: HashMap<Site, u64>,
    paths: Vec<PathBuf>,
    /// The index in `paths` of each `DIFile`, unless it is a library's.
    own_files: HashMap<Metadata, Option<usize>>,
    files: Files,
}

impl Tally<'_> {
    fn add_source_lines(&mut self, global: Global, function: &Function, subprogram: Node<'_>) {
        // By the file, the line, and the call that this copy was inlined at.
        let mut copies = HashMap::<(usize, u32, Option<Metadata>), u64>::new();
        for inst in function.layout.insts().filter(|&inst| is_code(self.module, &function[inst].kind)) {
            let count = self.count(global, Some(inst));
            for location in
                self.module.attachment(&function[inst].attachments, "dbg").into_iter().flat_map(inlining_chain)
            {
                if let Some((file, line)) = location.child("scope").and_then(|scope| self.own_line(location, scope)) {
                    let busiest = copies.entry((file, line, location.child("inlinedAt").map(|it| it.id))).or_default();
                    *busiest = count.max(*busiest);
                }
            }
        }
        if let Some((file, line)) = self.own_line(subprogram, subprogram) {
            let calls = self.count(global, function.layout.insts().next());
            // The header's line runs once for each call, though no instruction need name it.
            let header = copies.entry((file, line, None)).or_default();
            *header = calls.max(*header);
            let symbol = self.module.global_name(global);
            self.files.entry(self.paths[file].clone()).or_default().add_function(&symbol, line, calls);
        }
        for ((file, line, _), count) in copies {
            self.files.entry(self.paths[file].clone()).or_default().add_line(line, count);
        }
    }

    fn add_ir_lines(&mut self, global: Global, function: &Function) {
        let header = self.module[global].location;
        let Some(place) = self.sources.place(header).filter(|_| !self.sources.is_generated(header)) else { return };
        let mut lines = BTreeMap::<u32, u64>::new();
        for inst in function.layout.insts().filter(|&inst| is_code(self.module, &function[inst].kind)) {
            let busiest = lines.entry(function[inst].location.line).or_default();
            *busiest = self.count(global, Some(inst)).max(*busiest);
        }
        let calls = self.count(global, function.layout.insts().next());
        let file = self.files.entry(path::absolute(&place.file).unwrap_or_else(|_| place.file.into())).or_default();
        file.add_function(&self.module.global_name(global), place.line, calls);
        lines.into_iter().filter(|&(line, _)| line != 0).for_each(|(line, count)| file.add_line(line, count));
    }

    fn count(&self, global: Global, inst: Option<Inst>) -> u64 {
        self.counts.get(&Site { global, inst }).copied().unwrap_or(0)
    }

    /// The file and the line of a location or a subprogram, if it has a line in the user's own code.
    fn own_line(&mut self, node: Node<'_>, scope: Node<'_>) -> Option<(usize, u32)> {
        let file = *self.own_files.entry(scope.child("file")?.id).or_insert_with(|| {
            let path = position_of(node, scope).filter(|position| !position.is_in_library())?.real_path();
            let path = path::absolute(path).ok()?;
            // Several nodes may name one file.
            self.paths.iter().position(|known| *known == path).or_else(|| {
                self.paths.push(path);
                Some(self.paths.len() - 1)
            })
        });
        file.zip(u32::try_from(node.number("line")?).ok().filter(|&line| line != 0))
    }
}

/// Whether an instruction makes its line one that can run. What a compiler adds for its own ends does not.
fn is_code(module: &Module, kind: &InstKind) -> bool {
    let callee = kind.as_call().and_then(|call| module.direct_callee(call));
    let is_marker = callee.is_some_and(|callee| module.global_name(callee).starts_with("llvm.lifetime."));
    let is_unwinding = matches!(kind, InstKind::LandingPad { .. } | InstKind::Resume { .. });
    !is_marker && !is_unwinding && !matches!(kind, InstKind::Phi { .. } | InstKind::Unreachable)
}
