//! The few of Cargo's arguments that llvet must know of. All are passed on, and Cargo judges them.

use std::ffi::{OsStr, OsString};

/// What follows `cargo run` or `cargo test`.
pub(super) struct CargoArguments {
    /// Cargo's own.
    pub own: Vec<OsString>,
    /// The program's, with the `--` before them if there was one.
    pub rest: Vec<OsString>,
}

/// The options of `cargo run` whose value may be the next word.
const OPTIONS_WITH_VALUE: [&str; 18] = [
    "--bin",
    "--color",
    "--config",
    "--example",
    "--features",
    "--jobs",
    "--lockfile-path",
    "--manifest-path",
    "--message-format",
    "--package",
    "--profile",
    "--target",
    "--target-dir",
    "-F",
    "-Z",
    "-j",
    "-m",
    "-p",
];

/// Those of its short options that take no value.
const SHORT_FLAGS: [char; 3] = ['q', 'r', 'v'];

impl CargoArguments {
    /// For `cargo test`, whose own arguments end at `--`.
    pub fn of_test(words: &[OsString]) -> Self {
        Self::split(words, words.iter().position(|word| word == "--"))
    }

    /// For `cargo run`, whose own arguments also end at the first word that is no option.
    pub fn of_run(words: &[OsString]) -> Self {
        let is_value = |index: usize| index > 0 && awaits_value(&words[index - 1].to_string_lossy());
        let is_operand = |index: usize| !words[index].as_encoded_bytes().starts_with(b"-") && !is_value(index);
        Self::split(words, (0..words.len()).find(|&index| words[index] == "--" || is_operand(index)))
    }

    fn split(words: &[OsString], end: Option<usize>) -> Self {
        let (own, rest) = words.split_at(end.unwrap_or(words.len()));
        Self { own: own.to_vec(), rest: rest.to_vec() }
    }

    /// Whether Cargo is given this flag.
    pub fn has(&self, flag: &str) -> bool {
        self.own.iter().any(|word| word == flag)
    }

    /// The values of `option`, written in either form.
    pub fn values(&self, option: &str) -> Vec<OsString> {
        partition(&self.own, option).0
    }

    /// Removes `option`, and gives its last value.
    pub fn take(&mut self, option: &str) -> Option<OsString> {
        let (mut values, others) = partition(&self.own, option);
        self.own = others;
        values.pop()
    }
}

/// Whether the next word is the value of this one. A short option may follow short flags, as in `-qp`.
fn awaits_value(word: &str) -> bool {
    let Some(letters) = word.strip_prefix('-') else { return false };
    let option = letters.trim_start_matches(SHORT_FLAGS);
    OPTIONS_WITH_VALUE.iter().any(|known| known[1..] == *option)
}

/// The values of `option`, and the other words.
fn partition(words: &[OsString], option: &str) -> (Vec<OsString>, Vec<OsString>) {
    let (mut values, mut others, mut words) = (Vec::new(), Vec::new(), words.iter());
    while let Some(word) = words.next() {
        let joined = word.to_str().and_then(|word| word.strip_prefix(option)?.strip_prefix('='));
        let value = if word == option { words.next().map(OsString::as_os_str) } else { joined.map(OsStr::new) };
        match value {
            Some(value) => values.push(value.to_owned()),
            None => others.push(word.clone()),
        }
    }
    (values, others)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        line.split(' ').map(Into::into).collect()
    }

    #[test]
    fn the_arguments_of_the_program_are_not_taken_for_cargos() {
        let mut run = CargoArguments::of_run(&words("-p tool --target-dir=out --target a input --target b"));
        assert_eq!(run.values("--target"), ["a"]);
        assert_eq!(run.take("--target-dir").unwrap(), "out");
        assert_eq!((run.own, run.rest), (words("-p tool --target a"), words("input --target b")));

        let clustered = CargoArguments::of_run(&words("-qrp tool -vF extra -Fp input"));
        assert_eq!(clustered.rest, words("input"));

        let mut test = CargoArguments::of_test(&words("filter --config a --config=b --target-dir -- --config c"));
        assert_eq!(test.values("--config"), ["a", "b"]);
        assert_eq!(test.take("--target-dir"), None);
        assert!(test.has("--target-dir"), "Cargo is left to refuse an option with no value");
    }
}
