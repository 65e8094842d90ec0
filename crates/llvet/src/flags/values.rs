//! Reading the values of flags.

use std::time::Duration;

use llvet::Diagnostic;

/// What clap shows of a wrong value.
pub fn problem(error: Diagnostic) -> String {
    error.message().to_owned()
}

pub fn parse_count(text: &str) -> Result<u64, String> {
    llvet::text::parse_count(text).map_err(problem)
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    llvet::text::parse_size(text).map_err(problem)
}

pub fn parse_release(text: &str) -> Result<llvet::Release, String> {
    text.parse().map_err(problem)
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}
