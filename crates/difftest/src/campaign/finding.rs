//! What is stored about one finding, and which findings count as duplicates.

use std::collections::BTreeMap;

use llvet_ir::{InstData, InstKind, Module, verify};
use serde::{Deserialize, Serialize};

use crate::blame::Blame;
use crate::compiler::quote;
use crate::program::instructions;
use crate::{Fault, Stage, Symptom};

/// The files of a finding's folder.
pub(super) const RECORD: &str = "finding.json";
pub(super) const ORIGINAL: &str = "original.ll";
pub(super) const REDUCED: &str = "reduced.ll";
pub(super) const REPORT: &str = "report.md";

/// How far a finding has been worked on, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    /// The campaign ended first, and resuming it goes on; or it was told not to reduce.
    Pending,
    /// It was like several before it, or would not reduce.
    Unreduced,
    Reduced,
}

/// The contents of `finding.json`. Apart from `found_with`, it describes the smallest program in the folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Finding {
    pub format: u32,
    pub source: String,
    pub seed: u64,
    /// The command that goes wrong on the original.
    pub found_with: String,
    pub state: State,
    pub is_shrunk: bool,
    pub stage: Stage,
    pub command: String,
    pub version: Option<String>,
    pub pass: Option<String>,
    pub symptom: Symptom,
    pub summary: String,
    pub instructions: usize,
    /// The operations that the compiler rewrote, which tell apart the bugs of one pass.
    pub operations: Vec<String>,
    /// The command that shows it again, run in its folder.
    pub reproduce: String,
}

/// All that is known of a finding before it is reduced.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    tool: String,
    pass: Option<String>,
    /// The place of a crash. Other symptoms are not told apart, since one bug shows several.
    crash: Option<String>,
}

impl Finding {
    pub fn new(seed: u64, source: String, fault: &Fault) -> Self {
        let command = quote(&fault.compiler.with_absolute_paths().to_string());
        Self {
            format: super::folder::FORMAT,
            source,
            seed,
            found_with: fault.compiler.to_string(),
            state: State::Pending,
            is_shrunk: false,
            stage: fault.compiler.stage,
            command: fault.compiler.to_string(),
            version: fault.compiler.version.clone(),
            pass: None,
            symptom: fault.difference.symptom,
            summary: fault.difference.summary.clone(),
            instructions: fault.input.size(),
            operations: Vec::new(),
            reproduce: format!("llvet diff {ORIGINAL} --{} {command}", fault.compiler.stage.name()),
        }
    }

    /// Makes it describe `reduced`.
    pub fn describe(&mut self, reduced: &Fault, blame: Option<&Blame>, state: State) {
        let smaller = Self::new(self.seed, self.source.clone(), reduced);
        *self = Self {
            found_with: self.found_with.clone(),
            state,
            is_shrunk: true,
            pass: blame.map(|blame| blame.pass.clone()),
            operations: if smaller.symptom == Symptom::Crash { Vec::new() } else { rewritten(reduced) },
            reproduce: smaller.reproduce.replacen(ORIGINAL, REDUCED, 1),
            ..smaller
        };
    }

    /// The name of its folder, which is the same on every machine that finds it.
    pub fn id(&self) -> String {
        // FNV-1a, since the standard library's hashes may change from release to release.
        let bytes = self.source.bytes().chain([0]).chain(self.found_with.bytes());
        let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format!("{}-{hash:08x}", self.seed)
    }

    /// The smallest program in its folder.
    pub fn file(&self) -> &'static str {
        if self.is_shrunk { REDUCED } else { ORIGINAL }
    }

    fn tool(&self) -> String {
        let program = self.command.split(' ').next().unwrap_or_default();
        self.version
            .as_ref()
            .map_or_else(|| program.to_owned(), |version| format!("{} of {version}", self.stage.name()))
    }

    pub fn kind(&self) -> Kind {
        let crash = (self.symptom == Symptom::Crash).then(|| self.summary.clone());
        Kind { tool: self.tool(), pass: self.pass.clone(), crash }
    }

    /// Whether it belongs in the group of `other`. One that is not reduced fits any group of its kind, and `llc`
    /// is not bisected until then.
    pub fn duplicates(&self, other: &Self) -> bool {
        if self.version != other.version || self.pass.is_some() && self.pass != other.pass {
            return false;
        }
        let is_unblamed = self.pass.is_none() && self.kind() == Kind { pass: None, ..other.kind() };
        if self.is_shrunk {
            self.kind() == other.kind() && self.operations == other.operations
        } else {
            self.kind() == other.kind() || is_unblamed && self.stage == Stage::Llc && self.symptom == other.symptom
        }
    }

    pub fn title(&self) -> String {
        let culprit = self.pass.as_ref().map_or_else(|| self.tool(), |pass| format!("{pass} in {}", self.tool()));
        let what = match self.symptom {
            Symptom::WrongValue => "computes a wrong value",
            Symptom::IntroducesPoison => "introduces poison",
            Symptom::IntroducesUb => "introduces undefined behaviour",
            Symptom::InvalidOutput => "makes invalid IR",
            Symptom::Crash => "crashes",
        };
        let operations =
            if self.operations.is_empty() { String::new() } else { format!(" ({})", self.operations.join(", ")) };
        format!("{culprit} {what}{operations}")
    }
}

/// The findings in groups of duplicates, each with its smallest member first.
pub(super) fn groups<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| (!finding.is_shrunk, finding.instructions, finding.seed));
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        match groups.iter_mut().filter(|group| finding.duplicates(group[0])).max_by_key(|group| group.len()) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.sort_by_cached_key(|group| (group[0].symptom == Symptom::Crash, group[0].tool(), group[0].pass.clone()));
    groups
}

/// The operations of the input that the output has fewer of, counting one with other flags as another.
fn rewritten(fault: &Fault) -> Vec<String> {
    let mut surplus = BTreeMap::new();
    let output = fault.difference.output.as_ref().map(|output| (&output.module, -1));
    for (module, weight) in [(&fault.input.module, 1)].into_iter().chain(output) {
        for inst in instructions(module) {
            if let Some(name) = operation(module, inst) {
                *surplus.entry((name, inst.flags.bits())).or_insert(0) += weight;
            }
        }
    }
    let mut names: Vec<_> = surplus.into_iter().filter(|&(_, count)| count > 0).map(|((name, _), _)| name).collect();
    names.dedup();
    // Memory mostly carries values to and from the operation that matters.
    let is_plumbing = |name: &&str| matches!(*name, "alloca" | "load" | "store");
    if !names.iter().all(is_plumbing) {
        names.retain(|name| !is_plumbing(name));
    }
    names.into_iter().map(str::to_owned).collect()
}

/// The name of what `inst` computes, unless it only carries a value to where it is seen.
fn operation(module: &Module, inst: &InstData) -> Option<&'static str> {
    match &inst.kind {
        InstKind::Call { call } => verify::intrinsic_stem(&module.global_name(module.direct_callee(call)?)),
        InstKind::Load { volatile: true, .. } | InstKind::Ret { .. } | InstKind::Br { .. } => None,
        kind => Some(kind.opcode()).filter(|opcode| !matches!(*opcode, "zext" | "trunc" | "bitcast")),
    }
}
