//! Reading and showing text as the command does.

#[cfg(feature = "run")]
use {super::watcher::usage, crate::Diagnostic};

/// Spells out the characters that a terminal would obey or hide. Names and messages may hold any that the input does.
///
/// ```
/// assert_eq!(llvet::text::visible("a\u{1b}b"), "a<U+001B>b");
/// ```
pub fn visible(text: &str) -> String {
    llvet_diagnostic::visible(text)
}

/// A number with its noun, which takes an `s` unless the number is 1.
///
/// ```
/// assert_eq!(llvet::text::count(2, "run"), "2 runs");
/// ```
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    llvet_diagnostic::count(number, noun)
}

/// Reads a number with an optional K, M, G or T, which are powers of 1000.
///
/// ```
/// assert_eq!(llvet::text::parse_count("20M"), Ok(20_000_000));
/// ```
#[cfg(feature = "run")]
pub fn parse_count(text: &str) -> Result<u64, Diagnostic> {
    llvet_run::quantity::parse_count(text).map_err(usage)
}

/// Reads a number of bytes with an optional K, M, G or T, which are powers of 1024 however they are spelt.
///
/// ```
/// assert_eq!(llvet::text::parse_size("8GiB"), Ok(8 << 30));
/// ```
#[cfg(feature = "run")]
pub fn parse_size(text: &str) -> Result<u64, Diagnostic> {
    llvet_run::quantity::parse_size(text).map_err(usage)
}
