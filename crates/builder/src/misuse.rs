//! The rules of misuse, which docs/builder.md lists.

/// Fails with the misuse `$rule` unless `$holds`.
macro_rules! require {
    ($context:expr, $holds:expr, $rule:expr, $($message:tt)*) => {
        if !$holds {
            return Err($context.misuse($rule, format!($($message)*)));
        }
    };
}

pub(crate) const WRONG_TYPE: &str = "wrong-type";
pub(crate) const WRONG_COUNT: &str = "wrong-count";
pub(crate) const OUT_OF_RANGE: &str = "out-of-range";
pub(crate) const NOT_CONSTANT: &str = "not-constant";
pub(crate) const FOREIGN_HANDLE: &str = "foreign-handle";
pub(crate) const STALE_HANDLE: &str = "stale-handle";
pub(crate) const STILL_USED: &str = "still-used";
pub(crate) const BAD_NAME: &str = "bad-name";
pub(crate) const BAD_ATTRIBUTE: &str = "bad-attribute";
pub(crate) const BAD_METADATA: &str = "bad-metadata";
pub(crate) const NO_BLOCK: &str = "no-block";
pub(crate) const AFTER_TERMINATOR: &str = "after-terminator";
pub(crate) const UNFINISHED_BLOCK: &str = "unfinished-block";
pub(crate) const NOT_APPLICABLE: &str = "not-applicable";
