//! What an output holds, which decides the files that it may replace.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use llvet::{Coverage, Input, Replay, Sarif};
use serde_json::Value;

use super::own_ir;

/// How much of a file is read to tell its kind.
const HEAD_BYTES: u64 = 64 << 10;

/// What an output holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ir,
    /// IR that may replace the IR that it was made from.
    RewrittenIr,
    /// The same, where it does.
    InputIr,
    Assembly,
    Executable,
    Graph,
    Statistics,
    Report,
    Replay,
    Sarif,
    Coverage,
}

impl Kind {
    /// Completes "it is not ...".
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Ir | Self::RewrittenIr => "IR as llvet wrote it",
            Self::InputIr => "IR",
            Self::Assembly => "assembly that llvet wrote",
            Self::Executable => "an executable that llvet made",
            Self::Graph => "a graph that llvet drew",
            Self::Statistics => "a table of statistics",
            Self::Report => "a report that llvet wrote",
            Self::Replay => "a replay file",
            Self::Sarif => "a SARIF log that llvet wrote",
            Self::Coverage => "coverage that llvet wrote",
        }
    }

    /// Whether the regular file at `path` is empty or of this kind. A name such as `.json` or `.txt` proves nothing.
    pub(super) fn may_replace(self, path: &Path) -> io::Result<bool> {
        let mut file = File::open(path)?;
        let mut head = Vec::new();
        (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
        file.rewind()?;
        let text = String::from_utf8_lossy(&head);
        let first_line = text.lines().next();
        let is_named = |extension: &str| path.extension().is_some_and(|it| it == extension);
        let is_same_kind = match self {
            Self::InputIr => is_named("ll") || Input::starts_as_ir(&head),
            Self::Ir | Self::RewrittenIr => whole(&file)?.is_some_and(|it| own_ir::is_own(&file, &it)),
            // This is the name under which `langf` hands its module to `llc`.
            Self::Assembly => text.lines().any(|line| line == "\t.file\t\"program.ll\""),
            Self::Executable => head.starts_with(b"\x7fELF") && whole(&file)?.is_some_and(|it| has_langf_runtime(&it)),
            Self::Graph => text.starts_with("digraph \"@"),
            Self::Statistics => first_line.is_some_and(|line| line.contains(": ") && line.ends_with(" used")),
            Self::Report => json(file).is_some_and(|it| it["format"].is_u64() && it["outcome"].is_string()),
            Self::Replay => json(file).is_some_and(|it| Replay::parse(it.to_string().as_bytes()).is_ok()),
            Self::Sarif => json(file).is_some_and(|it| Sarif::parse(&it.to_string()).is_ok()),
            Self::Coverage => first_line.is_some_and(|line| Coverage::parse(line).is_ok()),
        };
        Ok(is_same_kind || (text.trim().is_empty() && (head.len() as u64) < HEAD_BYTES))
    }
}

/// The contents, unless they are more than any module's.
fn whole(mut file: &File) -> io::Result<Option<Vec<u8>>> {
    if file.metadata()?.len() > Input::MAX_BYTES as u64 {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map(|_| Some(bytes))
}

/// The runtime reads this variable, so the name is there even in a stripped file. llvet itself has it too, in the source.
fn has_langf_runtime(executable: &[u8]) -> bool {
    const VARIABLE: &[u8] = b"LANGF_GC_STRESS";
    executable.split(|&byte| byte == 0).any(|text| text == VARIABLE)
}

/// Reading stops at the first byte that is not JSON, so a large file of another kind costs nothing.
fn json(file: File) -> Option<Value> {
    serde_json::from_reader(BufReader::new(file)).ok()
}
