//! The example of each rule that runs check.
//!
//! An example is a file in `rules/` that breaks its rule. One comment in it, `; twin: TEXT`, gives the repair: with
//! `TEXT` in place of the line before, or without that line if there is no text, the program exits with status 0.

use llvet_semantics::Rule;

const TWIN: &str = "; twin:";

macro_rules! examples {
    ($($name:literal)*) => {
        const EXAMPLES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../../rules/", $name, ".ll")))),*];
    };
}

examples! {
    "nsw" "nuw" "exact" "disjoint" "nneg" "samesign" "fast-math" "inbounds" "gep-wrap" "shift-amount" "float-to-int"
    "lane-index" "intrinsic-operand" "division-by-zero" "division-overflow" "fixed-point-overflow" "branch-condition"
    "undefined-address" "undefined-operand" "noundef" "library-input" "null-access" "out-of-bounds" "no-provenance"
    "use-after-free" "use-after-return" "lifetime" "misaligned" "write-to-constant" "overlap" "invalid-free"
    "mismatched-free" "dealloc-layout" "unreachable" "assume" "indirect-target" "invalid-callee" "call-signature" "calling-convention"
    "variadic-argument" "longjmp" "library-contract" "nonnull" "align" "range" "nofpclass" "dereferenceable"
    "writable" "returned" "noreturn" "nounwind" "readonly" "readnone" "writeonly" "captures" "initializes"
    "dead-on-exit" "memory-effects" "nofree" "tail-call" "invariant" "noalias" "alias-scope" "data-race" "tbaa" "abi"
    "leak" "stale-pointer" "uninitialised-field" "langf-operand" "element-size" "callees" "norecurse" "inrange"
    "noalias-result" "invariant-group" "captures-metadata" "nofree-metadata" "nocreateundeforpoison" "allocsize"
    "nocallback" "nosync" "noalias-addrspace" "parallel-accesses" "argument-order"
    "signed-overflow" "shift-overflow" "array-index" "pointer-overflow" "invalid-value" "vla-bound" "missing-return"
    "function-type" "dynamic-type"
}

/// A program that breaks a rule, and its repair.
pub struct Example {
    pub program: String,
    faulty: &'static str,
    repaired: &'static str,
}

impl Example {
    pub fn of(rule: Rule) -> Option<Self> {
        let (_, text) = EXAMPLES.iter().find(|(name, _)| *name == rule.name())?;
        let mut lines: Vec<_> = text.lines().collect();
        let twin = lines.iter().position(|line| line.trim_start().starts_with(TWIN))?;
        let repaired = lines.remove(twin).trim_start()[TWIN.len()..].trim();
        let faulty = lines[twin - 1].split(" ;").next()?.trim();
        Some(Self { program: lines.join("\n") + "\n", faulty, repaired })
    }

    pub fn repair_text(&self) -> String {
        let [faulty, repaired] = [self.faulty, self.repaired].map(|line| line.trim_end_matches(" {"));
        match repaired {
            "" => format!("To repair it, remove one `{faulty}`."),
            _ => format!("To repair it, change `{faulty}`\nto `{repaired}`."),
        }
    }
}
