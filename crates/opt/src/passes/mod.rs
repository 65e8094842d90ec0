//! The passes, and the order in which they run by default.

pub(crate) mod combine;
mod cse;
mod dce;
mod dse;
mod expand_constants;
mod infer_alignment;
mod licm;
mod mem2reg;
mod memcpy;
mod ptradd;
mod simplify_cfg;

use std::fmt;
use std::str::FromStr;

use crate::body::Body;

macro_rules! passes {
    ($($variant:ident $name:literal $module:ident $summary:literal,)*) => {
        /// A transformation of one function at a time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Pass {
            $(#[doc = $summary] $variant,)*
        }

        impl Pass {
            /// Every pass.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its stable name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it does, in one line.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }

            pub(crate) fn run(self, body: &mut Body) {
                match self { $(Self::$variant => { $module::run(body); })* }
            }
        }
    };
}

passes! {
    ExpandConstants "expand-constants" expand_constants "Turns constant expressions that are not relocations into instructions",
    Mem2Reg "mem2reg" mem2reg "Keeps stack slots that are only loaded and stored in registers",
    PtrAdd "ptradd" ptradd "Turns each getelementptr into steps by byte offsets",
    Combine "combine" combine "Folds constants, applies peephole rules and infers flags",
    SimplifyCfg "simplify-cfg" simplify_cfg "Removes, merges and bypasses blocks, and turns small branches into selects",
    Cse "cse" cse "Reuses earlier computations, loads and stored values",
    Memcpy "memcpy" memcpy "Avoids copies into and out of stack slots",
    Licm "licm" licm "Hoists computations and loads out of loops",
    Dse "dse" dse "Removes stores that nothing reads",
    Dce "dce" dce "Removes instructions whose results nothing needs",
    InferAlignment "infer-alignment" infer_alignment "Raises the alignment of loads and stores to what is known",
}

impl Pass {
    /// The default pipeline.
    #[rustfmt::skip]
    pub const DEFAULT: &[Self] = &[
        Self::ExpandConstants, Self::Mem2Reg, Self::SimplifyCfg, Self::PtrAdd, Self::Combine, Self::Cse, Self::Memcpy,
        Self::Licm, Self::Dse, Self::Mem2Reg, Self::SimplifyCfg, Self::Combine, Self::Dce, Self::InferAlignment,
    ];
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Pass {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name).ok_or_else(|| format!("there is no pass `{name}`"))
    }
}

/// The names of the rules of [`Pass::Combine`].
pub fn peephole_rules() -> impl Iterator<Item = &'static str> {
    combine::rules().map(|rule| rule.0)
}
