//! The mark on a definition that llvet compiled from source, and that no optimiser has touched (docs/sources.md).

/// The language by whose rules a marked function is judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C.
    C,
    /// C++.
    Cpp,
    /// Rust.
    Rust,
}

impl Language {
    /// The key of the function attribute that is the mark.
    pub const MARK: &str = "llvet-source";

    /// The mark's value.
    pub fn name(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "c++",
            Self::Rust => "rust",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::C, Self::Cpp, Self::Rust].into_iter().find(|language| language.name() == name)
    }
}
