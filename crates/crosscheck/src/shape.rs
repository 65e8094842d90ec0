//! Other shapes of a module, which must give the same result.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use fastrand::Rng;
use llvet_ir::{Block, Function, InstData, InstKind, Module, Name, Type};
use llvet_opt::{Optimizer, Pass};
use llvet_process::Process;

use crate::text;

/// Single passes of LLVM's `opt`, chosen for how much they change control flow, memory and attributes.
#[rustfmt::skip]
pub(crate) const LLVM_PASSES: &[&str] = &[
    "sroa", "instcombine<no-verify-fixpoint>", "simplifycfg", "gvn", "early-cse", "sccp", "dse", "memcpyopt",
    "reassociate", "jump-threading", "loop-rotate", "loop-mssa(licm)", "indvars", "loop-unroll", "loop-reduce",
    "slp-vectorizer", "lower-switch", "reg2mem", "sink", "tailcallelim", "inline", "function-attrs", "globalopt",
];

const PASS_TIMEOUT: Duration = Duration::from_secs(300);

/// A change of shape that llvet makes itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    SplitEdges,
    ShuffleBlocks,
    ReorderPhiOperands,
    RenameValues,
    DropDefaultAlignments,
    ReorderFunctions,
    /// Prints and parses, as `llvet fmt` does.
    Reprint,
    /// The default pipeline of `llvet opt`. Like a single pass it may remove UB, so it is only for defined programs.
    Optimise,
    Pass(Pass),
}

impl Shape {
    /// Those that keep the meaning of any program, down to the rule that it breaks.
    pub const EXACT: [Self; 7] = [
        Self::SplitEdges,
        Self::ShuffleBlocks,
        Self::ReorderPhiOperands,
        Self::RenameValues,
        Self::DropDefaultAlignments,
        Self::ReorderFunctions,
        Self::Reprint,
    ];

    /// An error means that the new shape is not valid IR.
    pub fn apply(self, module: &mut Module, rng: &mut Rng) -> Result<()> {
        match self {
            Self::SplitEdges => edit_functions(module, |_, function| split_edges(function, rng)),
            Self::ShuffleBlocks => edit_functions(module, |_, function| shuffle_blocks(function, rng)),
            Self::ReorderPhiOperands => edit_functions(module, |_, function| reorder_phi_operands(function, rng)),
            Self::RenameValues => edit_functions(module, |module, function| rename_values(module, function, rng)),
            Self::DropDefaultAlignments => edit_functions(module, drop_default_alignments),
            Self::ReorderFunctions => *module = text::read(&reorder_functions(&llvet_ir::print(module), rng))?,
            Self::Reprint => *module = text::read(&llvet_ir::print(module))?,
            Self::Optimise => optimise(module, Pass::DEFAULT),
            Self::Pass(pass) => optimise(module, &[pass]),
        }
        Ok(())
    }
}

/// What the command `opt` prints after one pass over `module`.
pub(crate) fn through_llvm(opt: &str, pass: &str, module: &Module) -> Result<String> {
    let input = llvet_ir::print(module);
    let process = Process::new(opt).args(["-S", &format!("-passes={pass}")]).input(input.as_bytes());
    let output = process.timeout(PASS_TIMEOUT).run().map_err(|failure| anyhow!("{failure}"))?;
    ensure!(output.succeeded(), "`{opt} -passes={pass}` failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

fn optimise(module: &mut Module, passes: &[Pass]) {
    let mut optimizer = Optimizer::new(module);
    for &pass in passes {
        optimizer.run(pass);
    }
}

fn edit_functions(module: &mut Module, mut edit: impl FnMut(&mut Module, &mut Function)) {
    let definitions = module.functions().filter(|(_, function)| !function.is_declaration());
    for global in definitions.map(|(global, _)| global).collect::<Vec<_>>() {
        module.edit_function(global, &mut edit);
    }
}

fn shuffle_blocks(function: &mut Function, rng: &mut Rng) {
    let mut blocks: Vec<_> = function.layout.blocks().skip(1).collect();
    rng.shuffle(&mut blocks);
    for block in blocks {
        // A block must be empty to leave the layout.
        let insts: Vec<_> = function.layout.block_insts(block).collect();
        insts.iter().for_each(|&inst| function.layout.remove_inst(inst));
        function.layout.remove_block(block);
        function.layout.append_block(block);
        insts.iter().for_each(|&inst| function.layout.append_inst(inst, block));
    }
}

fn split_edges(function: &mut Function, rng: &mut Rng) {
    for block in function.layout.blocks().collect::<Vec<_>>() {
        let terminator = function.terminator(block).expect("a verified block has a terminator");
        // The edges of other terminators lead to pads, or to blocks whose address is taken.
        if !matches!(function[terminator].kind, InstKind::Br { .. } | InstKind::CondBr { .. } | InstKind::Switch { .. })
        {
            continue;
        }
        let successors = function.successors(block);
        let is_single = |target: &&Block| successors.iter().filter(|other| other == target).count() == 1;
        for &target in successors.iter().filter(is_single).filter(|_| rng.bool()) {
            let middle = function.append_block(Name::None);
            function.append_inst(middle, InstData::new(InstKind::Br { target }, Type::VOID));
            function.replace_phi_predecessor(target, block, middle);
            function[terminator].kind.for_each_successor_mut(|successor| {
                if *successor == target {
                    *successor = middle;
                }
            });
        }
    }
}

fn reorder_phi_operands(function: &mut Function, rng: &mut Rng) {
    for data in function.insts.values_mut() {
        if let InstKind::Phi { incoming } = &mut data.kind {
            rng.shuffle(incoming);
        }
    }
}

fn rename_values(module: &mut Module, function: &mut Function, rng: &mut Rng) {
    let params = function.params.iter_mut().map(|param| &mut param.name);
    let blocks = function.blocks.values_mut().map(|block| &mut block.name);
    let results = function.insts.values_mut().filter(|data| data.ty != Type::VOID).map(|data| &mut data.name);
    for (index, name) in params.chain(blocks).chain(results).enumerate() {
        *name = match rng.u8(..3) {
            0 => Name::None,
            1 => module.name(&format!("v.{index}")),
            _ => module.name(&format!("{index} in quotes")),
        };
    }
}

/// A missing alignment is the ABI's on an access, and the preferred one on an `alloca`.
fn drop_default_alignments(module: &mut Module, function: &mut Function) {
    for inst in function.layout.insts().collect::<Vec<_>>() {
        let default = match function[inst].kind {
            InstKind::Alloca { allocated, .. } => module.layout_of(allocated).map(|layout| layout.preferred_align),
            InstKind::Load { atomic: None, .. } => module.layout_of(function[inst].ty).map(|layout| layout.align),
            InstKind::Store { value, atomic: None, .. } => {
                module.layout_of(module.type_of(function, value)).map(|layout| layout.align)
            }
            _ => continue,
        };
        if let InstKind::Alloca { align, .. } | InstKind::Load { align, .. } | InstKind::Store { align, .. } =
            &mut function[inst].kind
            && *align == default
        {
            *align = None;
        }
    }
}

/// Moves the definitions to the end, in a random order. It relies on the printer, which starts a definition's first
/// line with `define` and ends it with a line that is `}`.
fn reorder_functions(printed: &str, rng: &mut Rng) -> String {
    // Unnamed globals must stay in the order of their numbers.
    let is_named = |line: &str| line.split_once('@').is_some_and(|(_, name)| !name.starts_with(char::is_numeric));
    let (mut text, mut definitions) = (String::new(), Vec::new());
    let mut lines = printed.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if line.starts_with("define ") && is_named(line) {
            let body: String = lines.by_ref().take_while(|line| line.trim_end() != "}").collect();
            definitions.push(format!("{line}{body}}}\n"));
        } else {
            text += line;
        }
    }
    rng.shuffle(&mut definitions);
    text + &definitions.concat()
}
