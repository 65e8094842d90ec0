//! From a function or line that the user names to the instructions to stop at.

use std::collections::HashSet;
use std::path::Path;

use llvet_diagnostic::{Narrator, source_map, suggestion};
use llvet_ir::{Block, Function, Global, InstKind};
use llvet_machine::Site;

/// The instructions of `place`: a function, `FILE:LINE`, or a line of `current_file`. There is at least one.
pub fn resolve(narrator: &Narrator<'_>, place: &str, current_file: &str) -> Result<HashSet<Site>, String> {
    let (file, line) = place.rsplit_once(':').unwrap_or((current_file, place));
    match line.parse() {
        Ok(line) => at_line(narrator, Path::new(file), line).ok_or_else(|| format!("{file}:{line} has no code")),
        Err(_) => at_function(narrator, place.strip_prefix('@').unwrap_or(place)),
    }
}

/// The function may be named by its symbol, or as the source does, without its namespace or parameters.
fn at_function(narrator: &Narrator<'_>, name: &str) -> Result<HashSet<Site>, String> {
    let module = narrator.module;
    let defined = || module.functions().filter(|(_, function)| !function.is_declaration());
    let is_named = |global: Global| {
        let spelt = source_map::name(module, global);
        let path = spelt.split('(').next().unwrap_or_default();
        [&module.global_name(global), spelt.as_str(), path].contains(&name) || path.ends_with(&format!("::{name}"))
    };
    let entries = defined().filter(|&(global, _)| is_named(global));
    let sites: HashSet<_> =
        entries.filter_map(|(global, function)| stops(global, function, function.layout.entry()?).next()).collect();
    if sites.is_empty() {
        let near = suggestion(name, defined().map(|(global, _)| source_map::name(module, global)));
        return Err(format!("the module defines no function {name}{near}"));
    }
    Ok(sites)
}

/// In IR, the first instruction at or after the line. In source, the line's first instruction in each block.
fn at_line(narrator: &Narrator<'_>, file: &Path, line: u32) -> Option<HashSet<Site>> {
    let module = narrator.module;
    let blocks = || {
        let functions = module.functions();
        functions
            .flat_map(|(global, function)| function.layout.blocks().map(move |block| stops(global, function, block)))
    };
    let ir_line = |site: Site| {
        let (sources, location) = (&narrator.reporter.sources, site.location(module));
        let place = sources.place(location)?;
        (Path::new(&place.file).ends_with(file) && place.line >= line).then_some((place.line, site))
    };
    if let Some((_, site)) = blocks().flatten().filter_map(ir_line).min_by_key(|&(line, _)| line) {
        return Some([site].into());
    }
    let is_on_line = |&site: &Site| {
        let is_alloca = |inst: llvet_ir::Inst| {
            module.function(site.global).is_some_and(|it| matches!(it[inst].kind, InstKind::Alloca { .. }))
        };
        let position =
            source_map::positions(module, site).into_iter().next().filter(|_| !site.inst.is_some_and(is_alloca));
        position.is_some_and(|it| it.line == line && (it.path.ends_with(file) || Path::new(&it.place().file) == file))
    };
    Some(blocks().filter_map(|mut stops| stops.find(is_on_line)).collect::<HashSet<_>>()).filter(|it| !it.is_empty())
}

/// The instructions of a block at which a run can pause: all but its phis.
fn stops(global: Global, function: &Function, block: Block) -> impl Iterator<Item = Site> {
    let insts = function.layout.block_insts(block).skip(function.phis(block).count());
    insts.map(move |inst| Site { global, inst: Some(inst) })
}
