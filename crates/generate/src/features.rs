//! The parts of the language that a program may use.

use std::fmt;

macro_rules! features {
    ($($variant:ident $name:literal $percent:literal $description:literal,)*) => {
        /// One part of the language. Integer arithmetic, comparisons, `select` and integer casts are always on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $(#[doc = $description] $variant,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it adds to programs.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }

            /// How many seeds in a hundred turn it on.
            pub(crate) fn percent(self) -> u32 {
                match self { $(Self::$variant => $percent,)* }
            }
        }
    };
}

features! {
    OddWidths "odd-widths" 60 "Integers of any width from 1 to 128",
    Vectors "vectors" 50 "Vectors of any length, with shuffles and reductions",
    Floats "floats" 35 "Floats, with signed zeros, infinities, NaN, nnan, ninf and nsz",
    FastMath "fast-math" 10 "The flags that allow rewriting, where float arithmetic is exact",
    Intrinsics "intrinsics" 85 "Intrinsics on values",
    Flags "flags" 80 "Flags that make poison on some inputs",
    Poison "poison" 65 "Poison arguments and lanes, and freeze",
    Undef "undef" 8 "Undef constants and uninitialised memory",
    Facts "facts" 50 "Attributes, metadata and assumptions",
    Branches "branches" 60 "Branches, switches and early returns",
    Loops "loops" 50 "Loops with several inductions and exits",
    Memory "memory" 55 "Globals, allocas, pointer arithmetic and memory intrinsics",
    Aggregates "aggregates" 30 "Nested, packed and zero-size structs and arrays",
    Lanes "lanes" 40 "Similar scalar operations side by side",
    Calls "calls" 35 "Calls with many arguments, recursion and musttail",
    TailConvention "tailcc" 10 "Calls in the tailcc convention, where musttail may change the prototype",
}

impl Feature {
    /// The feature called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|feature| feature.name() == name)
    }
}

/// A set of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u32);

impl Features {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Whether `feature` is in the set.
    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    /// The members, in the order of [`Feature::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.has(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | 1 << feature as u32))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.iter().map(Feature::name).collect::<Vec<_>>().join(","))
    }
}
