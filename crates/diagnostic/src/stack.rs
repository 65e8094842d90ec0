//! Call stacks as text and as JSON.

use llvet_ir::Module;
use llvet_report::Site;
use serde_json::{Value, json};

use crate::demangle::{abridged, abridged_name, demangle};
use crate::source_map::{self, SourcePosition};
use crate::wording::{count, shortened};
use crate::{Place, Sources};

/// Tells the parts of Rust's library that have no debug info.
const RUST_LIBRARY: [&str; 4] = ["core::", "alloc::", "std::", "__rustc::"];
/// The bytes that a summary gives to a call's name and place together, and the least of them that the name gets.
const LINE_ROOM: usize = 94;
const LEAST_NAME_ROOM: usize = 40;

/// One call in a stack, which may have been inlined.
#[derive(PartialEq)]
pub struct Frame {
    /// Its name, demangled.
    pub function: String,
    /// The same as the module has it.
    pub symbol: String,
    /// Where it is, by the debug info.
    pub source: Option<SourcePosition>,
    /// `None` for a library function, which has no IR.
    pub ir: Option<Place>,
    /// Whether the module only declares it.
    pub is_external: bool,
    /// Whether llvet had the IR compiled, so that the user has never seen it.
    pub is_generated: bool,
    /// Whether it was inlined into the next.
    pub is_inlined: bool,
}

impl Frame {
    /// Whether it is not the user's own code.
    pub fn is_in_library(&self) -> bool {
        let is_in_rust_library =
            || RUST_LIBRARY.iter().any(|name| self.function.trim_start_matches('<').starts_with(name));
        self.is_external || self.source.as_ref().map_or_else(is_in_rust_library, SourcePosition::is_in_library)
    }

    /// Whether it is that, and no glue of the compiler's either, such as the `main` that rustc adds.
    fn is_written_by_user(&self) -> bool {
        !self.is_in_library() && (self.source.is_some() || !self.is_generated)
    }

    /// What follows its name: " at a.c:3:5".
    fn whereabouts(&self) -> String {
        let inlined = if self.is_inlined { " (inlined)" } else { "" };
        let source = self.source.as_ref().map(|source| source.place().to_string());
        let is_apart = |ir: &&Place| self.source.as_ref().is_none_or(|source| source.place() != **ir);
        let ir = self.ir.as_ref().filter(is_apart).map(|ir| format!("{}:{}", ir.file, ir.line));
        match (source, ir) {
            (Some(source), Some(ir)) if !self.is_generated && !self.is_inlined => format!(" at {source} ({ir})"),
            (Some(place), _) | (None, Some(place)) => format!("{inlined} at {place}"),
            (None, None) => String::new(),
        }
    }

    fn text(&self) -> String {
        shortened(&self.function) + &self.whereabouts()
    }

    /// The same in one line of a screen. Of a library that llvet compiled, only the name matters.
    fn short_text(&self) -> String {
        if self.is_generated && self.is_in_library() {
            return abridged_name(&self.symbol, LINE_ROOM);
        }
        let whereabouts = self.whereabouts();
        abridged(&self.symbol, LINE_ROOM.saturating_sub(whereabouts.len()).max(LEAST_NAME_ROOM)) + &whereabouts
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

/// The calls of `sites` in a module that was read from `sources`, with those that were inlined.
pub fn frames(module: &Module, sources: &Sources, sites: &[Site]) -> Vec<Frame> {
    let mut frames = Vec::new();
    for &site in sites {
        let is_external = module[site.global].is_declaration();
        // A declaration's own line matters only where nothing else has a place.
        let has_place = !is_external || sites.len() == 1;
        let location = site.location(module);
        let is_generated = sources.is_generated(location);
        let positions = if has_place { source_map::positions(module, site) } else { Vec::new() };
        // A builder's one place is the debug location too, and only that names its file.
        let ir = sources.place(location).filter(|_| has_place).map(|ir| match positions.first() {
            Some(source) if !sources.has(&ir.file) && (source.line, source.column) == (ir.line, ir.column) => {
                source.place()
            }
            _ => ir,
        });
        let outermost = positions.len().saturating_sub(1);
        let mut positions = positions.into_iter();
        for index in 0..=outermost {
            let (source, is_inlined) = (positions.next(), index < outermost);
            let symbol = source.as_ref().and_then(|source| source.symbol.clone()).filter(|_| is_inlined);
            let symbol = symbol.unwrap_or_else(|| module.global_name(site.global).into_owned());
            let function = demangle(&symbol);
            frames.push(Frame { function, symbol, source, ir: ir.clone(), is_external, is_generated, is_inlined });
        }
    }
    frames
}

/// A line of a stack.
struct Line {
    text: String,
    /// How many calls it stands for.
    calls: usize,
}

/// Every call, though recursion takes one line. `omitted` counts the outer calls that `frames` lacks.
pub fn whole(frames: &[Frame], omitted: usize) -> String {
    listing(lines(frames, Frame::text), usize::MAX, omitted)
}

/// At most `most` lines. A way through libraries is folded into the call that entered them, and the way to the
/// user's outermost function is left out.
pub fn summary(frames: &[Frame], most: usize, omitted: usize) -> String {
    let outermost = frames.iter().rposition(Frame::is_written_by_user);
    let end = outermost.or(frames.iter().rposition(|it| !it.is_in_library())).map_or(frames.len(), |own| own + 1);
    if let [only] = &frames[..end]
        && only.is_generated
    {
        return format!("in {}", abridged(&only.symbol, LINE_ROOM));
    }
    let fold = |alike: &[Frame]| match alike {
        [innermost, .., entry] if entry.is_in_library() && alike.len() > 2 => {
            // A function of the C library says what was being done: `memcpy`, `free`.
            let named = &alike[..usize::from(innermost.is_external)];
            let calls = alike.len() - named.len() - 1;
            let gap = Line { text: format!("... {} in libraries", count(calls, "call")), calls };
            let entry = Line { text: entry.short_text(), calls: 1 };
            lines(named, Frame::short_text).into_iter().chain([gap, entry]).collect()
        }
        _ => lines(alike, Frame::short_text),
    };
    let stretches = frames[..end].chunk_by(|a, b| a.is_in_library() == b.is_in_library());
    let omitted = if omitted == 0 { 0 } else { omitted + frames.len() - end };
    listing(stretches.flat_map(fold).collect(), most, omitted)
}

/// What a quoted line does not tell of its stack, in at most `most` calls: the library's function that the line
/// called, and the user's own callers.
pub fn outline(frames: &[Frame], most: usize) -> Option<String> {
    let first_own = frames.iter().position(|frame| !frame.is_in_library())?;
    let entry = frames[..first_own].last().map(|frame| format!("inside {}", frame.short_text()));
    let callers = frames[first_own + 1..].iter().filter(|frame| frame.is_written_by_user());
    let callers = callers.map(|frame| format!("called from {}", frame.short_text()));
    let lines: Vec<_> = entry.into_iter().chain(callers).take(most).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn lines(frames: &[Frame], text: fn(&Frame) -> String) -> Vec<Line> {
    let line = |same: &[Frame]| match same.len() {
        1 => Line { text: text(&same[0]), calls: 1 },
        calls => Line { text: format!("{} ({calls} times)", text(&same[0])), calls },
    };
    frames.chunk_by(|a, b| a == b).map(line).collect()
}

fn listing(lines: Vec<Line>, most: usize, omitted: usize) -> String {
    let omitted = omitted + lines.iter().skip(most).map(|line| line.calls).sum::<usize>();
    let rest = (omitted > 0).then(|| format!("... and {}", count(omitted, "outer call")));
    let shown = lines.into_iter().take(most).map(|line| line.text).chain(rest);
    shown.fold("call stack:".to_owned(), |text, line| text + "\n  " + &line)
}

fn place_json(place: &Place) -> Value {
    json!({ "file": place.file, "line": place.line, "column": place.column })
}
