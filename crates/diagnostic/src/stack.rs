//! Call stacks as text and as JSON.

use serde_json::{Value, json};

use crate::Place;
use crate::source_map::SourcePosition;
use crate::wording::{count, shortened};

/// Tells the parts of Rust's library that have no debug info.
const RUST_LIBRARY: [&str; 4] = ["core::", "alloc::", "std::", "__rustc::"];
/// The most consecutive calls in libraries that a summary lists.
const MOST_IN_LIBRARIES: usize = 3;

/// One call in a stack, which may have been inlined.
#[derive(PartialEq)]
pub struct Frame {
    /// Its name, demangled.
    pub function: String,
    /// Where it is, by the debug info.
    pub source: Option<SourcePosition>,
    /// `None` for a library function, which has no IR.
    pub ir: Option<Place>,
    /// Whether llvet had the IR compiled, so that the user has never seen it.
    pub is_generated: bool,
    /// Whether it was inlined into the next.
    pub is_inlined: bool,
}

impl Frame {
    fn is_in_library(&self) -> bool {
        let is_in_rust_library =
            || RUST_LIBRARY.iter().any(|name| self.function.trim_start_matches('<').starts_with(name));
        self.source.as_ref().map_or_else(is_in_rust_library, SourcePosition::is_in_library)
    }

    fn text(&self) -> String {
        let inlined = if self.is_inlined { " (inlined)" } else { "" };
        let source = self.source.as_ref().map(|source| source.place().to_string());
        let is_apart = |ir: &&Place| self.source.as_ref().is_none_or(|source| source.place() != **ir);
        let ir = self.ir.as_ref().filter(is_apart).map(|ir| format!("{}:{}", ir.file, ir.line));
        let place = match (source, ir) {
            (Some(source), Some(ir)) if !self.is_generated && !self.is_inlined => format!("{source} ({ir})"),
            (Some(place), _) | (None, Some(place)) => place,
            (None, None) => return self.function.clone(),
        };
        format!("{}{inlined} at {place}", shortened(&self.function))
    }

    pub(crate) fn json(&self) -> Value {
        let mut object = self.ir.as_ref().map_or(json!({}), place_json);
        object["function"] = self.function.as_str().into();
        if let Some(source) = &self.source {
            object["source"] = place_json(&source.place());
        }
        if self.is_inlined {
            object["inlined"] = true.into();
        }
        object
    }
}

/// Every call, though recursion takes one line. `omitted` counts the outer calls that `frames` lacks.
pub fn whole(frames: &[Frame], omitted: usize) -> String {
    listing(lines(frames), usize::MAX, omitted)
}

/// At most `most` lines. Of a long way through libraries, only the ends are shown; the way to `main` is left out.
pub fn summary(frames: &[Frame], most: usize, mut omitted: usize) -> String {
    let own = frames.iter().rposition(|frame| frame.source.is_some() && !frame.is_in_library());
    let start_up = own.map_or(&[][..], |own| &frames[own + 1..]);
    let hidden = if start_up.iter().filter(|frame| frame.is_in_library()).count() > 1 { start_up.len() } else { 0 };
    omitted += hidden;
    let fold = |alike: &[Frame]| match alike {
        [first, between @ .., last] if alike.len() > MOST_IN_LIBRARIES => {
            let gap = format!("... {} in libraries", count(between.len(), "call"));
            vec![(first.text(), 1), (gap, between.len()), (last.text(), 1)]
        }
        _ => lines(alike),
    };
    let stretches = frames[..frames.len() - hidden].chunk_by(|a, b| a.is_in_library() == b.is_in_library());
    listing(stretches.flat_map(|it| if it[0].is_in_library() { fold(it) } else { lines(it) }).collect(), most, omitted)
}

/// Each line with the number of calls that it stands for.
fn lines(frames: &[Frame]) -> Vec<(String, usize)> {
    let line = |same: &[Frame]| match same.len() {
        1 => (same[0].text(), 1),
        times => (format!("{} ({times} times)", same[0].text()), times),
    };
    frames.chunk_by(|a, b| a == b).map(line).collect()
}

fn listing(lines: Vec<(String, usize)>, most: usize, omitted: usize) -> String {
    let omitted = omitted + lines.iter().skip(most).map(|(_, calls)| calls).sum::<usize>();
    let rest = (omitted > 0).then(|| format!("... and {}", count(omitted, "outer call")));
    let shown = lines.into_iter().take(most).map(|(line, _)| line).chain(rest);
    shown.fold("call stack:".to_owned(), |text, line| text + "\n  " + &line)
}

fn place_json(place: &Place) -> Value {
    json!({ "file": place.file, "line": place.line, "column": place.column })
}
