//! All that is wrong with a text that cannot be read: the parser's errors, and the verifier's in what is left.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::findings::{Finding, Rule};
use crate::{Error, Location, Module, verify};

/// What the errors so far have cost the module that is being read.
#[derive(Debug, Default)]
pub(super) struct Damage {
    pub errors: Vec<Error>,
    /// Whether a whole entity is missing, so that the verifier would find faults that the text does not have.
    pub is_incomplete: bool,
    /// The functions that had an error, in the order of the text.
    pub bodies: Vec<DamagedBody>,
    /// The lines of the variables that lost their initializers.
    pub variables: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct DamagedBody {
    /// From its opening brace to its closing one.
    pub span: Range<Location>,
    /// Whether its control-flow graph is the one that was meant.
    pub has_its_edges: bool,
}

impl DamagedBody {
    /// Whether a finding under `rule` still holds, although some instructions are missing and some operands poison.
    fn is_fit_for(&self, rule: Rule) -> bool {
        use Rule::*;
        match rule {
            OperandType | Atomic | UnsizedType | RestrictedType | IntrinsicSignature | ImmArg | InlineAsm => true,
            AttributePosition | AttributeType | AttributeConflict | AttributeValue | MetadataAttachment | Tbaa => true,
            PhiPosition | EntryPredecessor => true,
            Dominance | PhiEntries => self.has_its_edges,
            _ => false,
        }
    }
}

/// Why a text is not a module.
#[derive(Debug)]
pub struct Refusal {
    damage: Damage,
    /// The module without its faulty parts.
    remains: Module,
}

impl Refusal {
    /// `damage` has at least one error.
    pub(super) fn new(mut damage: Damage, remains: Module) -> Box<Self> {
        damage.errors.sort_by_key(|error| error.location);
        damage.errors.dedup();
        Box::new(Self { damage, remains })
    }

    /// The parser's errors, in the order of the text. There is at least one.
    pub fn errors(&self) -> &[Error] {
        &self.damage.errors
    }

    /// The parser's errors, and those that the verifier finds in the rest of the text, in the order of the text.
    pub fn into_findings(self) -> Vec<Finding> {
        let Damage { errors, is_incomplete, bodies, variables } = self.damage;
        let blamed: FxHashSet<u32> = errors.iter().map(|error| error.location.line).chain(variables).collect();
        let is_sound = |finding: &Finding| {
            let body = bodies.get(bodies.partition_point(|body| body.span.end <= finding.location));
            let body = body.filter(|body| body.span.contains(&finding.location));
            let is_placed = finding.location.line != 0 && !blamed.contains(&finding.location.line);
            finding.is_error() && is_placed && body.is_none_or(|body| body.is_fit_for(finding.rule))
        };
        let mut findings: Vec<Finding> = errors.into_iter().map(Finding::from).collect();
        if !is_incomplete {
            findings.extend(verify::verify(&self.remains).into_iter().filter(is_sound));
            findings.sort_by_key(|finding| finding.location);
        }
        findings
    }
}
