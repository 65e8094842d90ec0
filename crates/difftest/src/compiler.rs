//! The compilers under test: running one, and telling a crash from a refusal.

use std::path::{self, Path};
use std::time::UNIX_EPOCH;
use std::{fmt, fs};

use llvet_diagnostic::Failure;
use llvet_diagnostic::demangle::demangle;
use llvet_ir::Release;
use llvet_process::{Scratch, Termination, tool};
use serde::{Deserialize, Serialize};

use crate::Limits;

/// The status of a Rust panic, and `EX_SOFTWARE`.
const INTERNAL_ERROR_STATUSES: [i32; 2] = [101, 70];
/// What a line that gives the cause of a crash contains.
const CAUSES: [&str; 4] = ["LLVM ERROR: ", "Assertion `", "UNREACHABLE executed", "panicked at "];
/// Fatal errors that are no bug: the memory limit, and a check that InstCombine makes for the sake of LLVM's own tests.
const EXCUSES: [&str; 4] = ["out of memory", "bad_alloc", "memory allocation of", "did not reach a fixpoint"];

/// What a compiler makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// IR, which llvet runs.
    Opt,
    /// Assembly or an object file, which is linked and run natively.
    Llc,
}

impl Stage {
    /// The flag that names such a compiler, without its dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Opt => "opt",
            Self::Llc => "llc",
        }
    }
}

/// A tool with its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiler {
    /// What it makes.
    pub stage: Stage,
    /// The LLVM release whose text it reads: the newest, if it reports none that llvet knows.
    pub release: Release,
    /// The version that it reports, such as "LLVM 22.1.8".
    pub version: Option<String>,
    pub(crate) words: Vec<String>,
}

/// What came of running a compiler.
pub(crate) enum Compiled {
    Output(Vec<u8>),
    /// It crashed; the text is the same for other crashes at that place.
    Crash(String),
    /// It turned the input down with this message.
    Refusal(String),
    /// It says nothing about the input. The text completes "the tool ...".
    NoAnswer(String),
}

impl Compiler {
    /// The command `words`, which is asked for its version.
    pub fn new(stage: Stage, words: Vec<String>, limits: Limits) -> Result<Self, Failure> {
        let program = words.first().ok_or_else(|| Failure::usage(format!("--{} needs a command", stage.name())))?;
        tool::require(&[program], &format!("for --{}", stage.name()), None)?;
        let answer = limits.process(&words).arg("--version").run()?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let number = answer.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
        let release = number.and_then(|number| Release::new(number.split('.').next()?.parse().ok()?));
        let release = release.unwrap_or_default();
        Ok(Self { stage, release, version: number.map(|number| format!("LLVM {number}")), words })
    }

    /// The same, able to read what llvet prints: LLVM 14 reads `ptr` only when asked to.
    pub fn reading_printed_text(mut self) -> Self {
        for option in self.release.tool_options() {
            if !self.words.iter().any(|word| word.contains(option)) {
                self.words.push((*option).to_owned());
            }
        }
        self
    }

    /// The same with each file that it names, such as the tool, a script or a plugin, named as from any folder.
    pub(crate) fn with_absolute_paths(&self) -> Self {
        let absolute = |index: usize| {
            let (option, file) = self.file_in_word(index)?;
            Some(format!("{option}{}", path::absolute(file).ok()?.to_str()?))
        };
        let words = self.words.iter().enumerate().map(|(index, word)| absolute(index).unwrap_or(word.clone()));
        Self { words: words.collect(), ..self.clone() }
    }

    /// The file that a word names, after the option that it is the value of.
    fn file_in_word(&self, index: usize) -> Option<(&str, &Path)> {
        let word = &self.words[index];
        let (option, name) = word.split_at(if word.starts_with('-') { word.find('=')? + 1 } else { 0 });
        // A tool with no slash comes from PATH, and a plain word may name a pass, whatever files there are.
        let looks_like_path = name.contains('/') || index > 0 && name.contains('.');
        (looks_like_path && Path::new(name).exists()).then_some((option, Path::new(name)))
    }

    /// Changes when the tool, or a script or plugin that it is given, is rebuilt.
    pub(crate) fn build(&self) -> String {
        let named = (1..self.words.len()).filter_map(|index| Some(self.file_in_word(index)?.1.to_owned()));
        let stamps = tool::locate(&self.words[0]).into_iter().chain(named).filter_map(|file| {
            let metadata = fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
            Some(format!(
                "{}@{}",
                metadata.len(),
                metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis()
            ))
        });
        self.version.iter().cloned().chain(stamps).collect::<Vec<_>>().join(" ")
    }

    /// The same with one more option.
    pub(crate) fn with(&self, option: impl Into<String>) -> Self {
        let mut compiler = self.clone();
        compiler.words.push(option.into());
        compiler
    }

    /// The same with the option `-name=value`, unless it has one of that name.
    pub(crate) fn with_default(self, option: &str) -> Self {
        let name = option.trim_start_matches('-').split('=').next().unwrap_or(option);
        if self.option(name).is_some() { self } else { self.with(option) }
    }

    /// The same `opt`, running `passes` in place of its pipeline.
    pub(crate) fn with_pipeline(&self, passes: &str) -> Self {
        let mut compiler = self.clone();
        let mut is_value = false;
        compiler.words.retain(|word| {
            let option = word.strip_prefix('-').map(|option| option.trim_start_matches('-')).unwrap_or_default();
            let was_value = std::mem::replace(&mut is_value, matches!(option, "passes" | "p"));
            let is_level = matches!(option, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz");
            !(was_value || is_value || is_level || option.starts_with("passes=") || option.starts_with("p="))
        });
        // See `EXCUSES`.
        let suffix = if passes == "instcombine" && self.release.major() >= 18 { "<no-verify-fixpoint>" } else { "" };
        compiler.with(format!("-passes={passes}{suffix}"))
    }

    /// The value of `-name=VALUE` or `-name VALUE` among its options.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.words.iter().enumerate().rev().find_map(|(index, word)| {
            match word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => self.words.get(index + 1).map(String::as_str),
                rest => rest.strip_prefix('='),
            }
        })
    }

    /// What the tool makes of `text`. The inner error completes "the tool ...".
    pub fn output(&self, text: &str, limits: Limits) -> Result<Result<Vec<u8>, String>, Failure> {
        Ok(match self.compile(text, limits)?.0 {
            Compiled::Output(bytes) => Ok(bytes),
            Compiled::Crash(how) => Err(format!("crashed: {how}")),
            Compiled::Refusal(why) => Err(format!("refused the input: {why}")),
            Compiled::NoAnswer(why) => Err(why),
        })
    }

    /// Whether its pipeline is plainly one pass.
    pub fn runs_one_pass(&self) -> bool {
        self.option("passes").is_some_and(|passes| !passes.contains(',') && !passes.contains("<O"))
    }

    /// Compiles `text`. The second result is all that the tool said.
    pub(crate) fn compile(&self, text: &str, limits: Limits) -> Result<(Compiled, String), Failure> {
        let scratch = Scratch::new()?;
        let output = scratch.path(if self.stage == Stage::Opt { "output.ll" } else { "output.s" });
        let process = limits.process(&self.words).arg(scratch.write("input.ll", text)?).arg("-o").arg(&output);
        let finished = process.args((self.stage == Stage::Opt).then_some("-S")).run()?;
        let log = scratch.message(&[finished.stdout, finished.stderr].concat());
        let compiled = match finished.end.through_script() {
            Termination::Exit(0) => match fs::read(output) {
                Ok(text) if !text.is_empty() && self.stage == Stage::Opt => {
                    Compiled::Output(scratch.message(&text).into())
                }
                Ok(code) if !code.is_empty() => Compiled::Output(code),
                _ => Compiled::NoAnswer("wrote no output".to_owned()),
            },
            end => failure(end, &log),
        };
        Ok((compiled, log))
    }
}

/// The command as a shell would read it.
impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "))
    }
}

/// `word` as one word of a shell command.
pub(crate) fn quote(word: &str) -> String {
    // `shlex` would also quote the `=` and `,` that most of LLVM's options have.
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,+:".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}

fn failure(end: Termination, log: &str) -> Compiled {
    let mut lines = log.lines().filter(|line| !line.starts_with("BISECT") && !line.trim().is_empty());
    if let Some(excuse) = lines.clone().find(|line| EXCUSES.iter().any(|excuse| line.contains(excuse))) {
        return Compiled::NoAnswer(format!("gave up: {excuse}"));
    }
    let cause = lines.clone().find_map(|line| CAUSES.iter().find_map(|cause| Some(&line[line.find(cause)?..])));
    match (end, cause) {
        (Termination::Stopped, _) => Compiled::NoAnswer(end.to_string()),
        // The verifier's complaint comes first, and tells such crashes apart.
        (_, Some(cause)) if cause.contains("Broken ") => Compiled::Crash(general(lines.next().unwrap_or(cause))),
        (_, Some(cause)) => Compiled::Crash(general(cause)),
        (Termination::Exit(status), None) if !INTERNAL_ERROR_STATUSES.contains(&status) => {
            let complaint = lines.clone().find(|line| line.contains("error")).or_else(|| lines.next());
            Compiled::Refusal(complaint.map_or_else(|| format!("it {end}"), str::to_owned))
        }
        _ => Compiled::Crash(match lines.find_map(llvm_function) {
            Some(function) => format!("{end} in {function}"),
            None => end.to_string(),
        }),
    }
}

/// The function that a line of a stack dump names, unless it belongs to the printing of the dump.
fn llvm_function(line: &str) -> Option<String> {
    // Older releases print "library(_ZN4llvm...+0x31)[address]", and newer ones "3 library address llvm::f(int) + 4".
    let name = match line.split_once("(_Z") {
        Some((_, rest)) => demangle(&format!("_Z{}", rest.split('+').next()?)),
        None => line[line.find(" 0x")?..].split_once(" llvm::").map(|(_, rest)| format!("llvm::{rest}"))?,
    };
    let function = name.split(['(', '<']).next()?;
    (!function.starts_with("llvm::sys::")).then(|| function.to_owned())
}

/// A message less what changes from input to input: numbers, addresses, names and the operands of a node.
fn general(message: &str) -> String {
    let is_particular = |word: &str| word.contains(|c: char| c.is_ascii_digit() || c == '%' || c == '@');
    let end = message.find(" = ").map_or(message.len(), |start| {
        message[start + 3..].find([' ', '<']).map_or(message.len(), |length| start + 3 + length)
    });
    let words = message[..end].split_whitespace().map(|word| if is_particular(word) { "_" } else { word });
    if message.starts_with("panicked") { message.to_owned() } else { words.take(24).collect::<Vec<_>>().join(" ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opt(command: &str) -> Compiler {
        Compiler { stage: Stage::Opt, release: Release::OLDEST, version: None, words: shlex::split(command).unwrap() }
    }

    #[test]
    fn a_pipeline_is_replaced_however_it_is_spelt() {
        for command in ["opt -O2 -x=1", "opt --passes=a,b -x=1", "opt -passes a -x=1", "opt -x=1 -p a"] {
            assert_eq!(opt(command).with_pipeline("loop(licm)").to_string(), "opt -x=1 '-passes=loop(licm)'");
        }
        assert_eq!(opt("llc -mtriple a --mtriple=b -mtriplex=c").option("mtriple"), Some("b"));
    }

    #[test]
    fn crashes_are_told_from_refusals_and_limits() {
        let judge = |end, log| match failure(end, log) {
            Compiled::Crash(signature) => signature,
            Compiled::Refusal(_) => "refusal".to_owned(),
            _ => "no answer".to_owned(),
        };
        let dump = "0 lib 0x1 llvm::sys::PrintStackTrace(int)\n1 libc 0x2\n2 lib 0x3 llvm::Value::get(int) + 4";
        assert_eq!(judge(Termination::Signal(11), dump), "dies of signal 11 in llvm::Value::get");
        let dump = "lib(_ZN4llvm3sys17RunSignalHandlersEv+0xee)[0x1]\nlib(_ZN4llvm5Value3getEi+0x4)[0x3]";
        assert_eq!(judge(Termination::Signal(11), dump), "dies of signal 11 in llvm::Value::get");
        let select = "LLVM ERROR: Cannot select: 0x55d0: v3i8 = abs 0x55e8, t4";
        assert_eq!(judge(Termination::Signal(6), select), "LLVM ERROR: Cannot select: _ _ = abs");
        assert_eq!(judge(Termination::Exit(1), "opt: input.ll:3:1: error: expected type"), "refusal");
        assert_eq!(judge(Termination::Signal(6), "LLVM ERROR: out of memory"), "no answer");
        assert_eq!(judge(Termination::Exit(137).through_script(), ""), "no answer");
    }
}
