//! Turns what a run found into diagnostics.
//!
//! A place is shown in the language that the user gave: IR with its source line beneath, or, if llvet compiled the
//! IR, the innermost source line outside a library, with the instruction beneath. Such a report is meant to fit a
//! screen, so it quotes nothing of a library, and names only the call by which the user's code entered it.

use llvet_ir::Module;
use llvet_report::{Finding, Note, Remark, Site};
use llvet_semantics::Rule;
use serde_json::{Value, json};

use crate::demangle::{abridged, abridged_name, demangle_within};
use crate::headline::{headline, in_source_terms};
use crate::source_map::{self, SourcePosition};
use crate::stack::{self, Frame};
use crate::wording::{cut_to, shortened};
use crate::{Detail, Diagnostic, Place, Reporter, Severity};

/// The most calls listed under a finding, and under one of its remarks.
const MOST_FRAMES: usize = 12;
const MOST_REMARK_FRAMES: usize = 4;
/// The bytes that an instruction or a quoted line may take in a note, and those of a name.
const CODE_ROOM: usize = 90;
const NAME_ROOM: usize = 50;

/// Words findings about one module.
pub struct Narrator<'a> {
    /// Where the diagnostics go.
    pub reporter: &'a mut Reporter,
    /// The module that was run.
    pub module: &'a Module,
}

impl Narrator<'_> {
    /// Shows a finding. `kind` stands for its rule if it has none.
    pub fn tell(&mut self, severity: Severity, kind: &'static str, finding: &Finding) {
        let diagnostic = self.diagnostic(severity, kind, finding);
        self.reporter.emit(&diagnostic);
    }

    /// A finding, ready to show.
    pub fn diagnostic(&mut self, severity: Severity, kind: &'static str, finding: &Finding) -> Diagnostic {
        let frames = self.frames(&finding.stack);
        // Someone who gave IR knows its symbols. Someone who gave source knows only the names there.
        let is_generated = frames.iter().any(|frame| frame.is_generated);
        let readable = |text: String| if is_generated { in_source_terms(&text) } else { text };
        let message = if is_generated { headline(self.module, finding, &frames) } else { finding.message() };
        let mut diagnostic = Diagnostic::new(severity, finding.rule().map_or(kind, Rule::name), message);
        if let Some((place, beneath)) = self.quotation(&frames) {
            diagnostic.place = Some(place);
            diagnostic.details.extend(beneath.or_else(|| self.instruction(&frames)));
        }
        diagnostic.details.extend(match &frames[..] {
            [] => None,
            [only] => finding.stack[0].inst.map(|_| Detail::Note(format!("in {}", abridged(&only.symbol, CODE_ROOM)))),
            _ => Some(Detail::Note(stack::summary(&frames, MOST_FRAMES, finding.omitted_frames))),
        });
        let is_step = |remark: &Remark| matches!(remark.note, Note::Moved(_));
        for remarks in finding.remarks.chunk_by(|a, b| is_step(a) && is_step(b)) {
            match is_step(&remarks[0]) {
                true => diagnostic.details.extend(self.path(remarks)),
                false => self.add_remark(&mut diagnostic, &remarks[0], readable(remarks[0].message())),
            }
        }
        let stack = |sites: &[Site]| self.frames(sites).iter().map(Frame::json).collect::<Value>();
        let related =
            finding.remarks.iter().map(|it| json!({ "message": readable(it.message()), "stack": stack(&it.stack) }));
        diagnostic.fields.extend(finding.cause().map(|rule| ("cause".to_owned(), rule.name().into())));
        diagnostic.fields.insert("stack".to_owned(), stack(&finding.stack));
        diagnostic.fields.insert("related".to_owned(), related.collect());
        diagnostic
    }

    /// The calls of `sites`, one a line.
    pub fn backtrace(&self, sites: &[Site], omitted: usize) -> String {
        stack::whole(&self.frames(sites), omitted)
    }

    /// Where the user would look for the first of `sites`.
    pub fn place(&mut self, sites: &[Site]) -> Option<Place> {
        self.quotation(&self.frames(sites)).map(|(place, _)| place)
    }

    /// The source line of an instruction, if it has one, and its IR line.
    pub fn places(&mut self, site: Site) -> Vec<Place> {
        let source = source_map::positions(self.module, site).first().filter(|it| it.line != 0).map(|it| self.open(it));
        source.into_iter().chain(self.reporter.sources.place(site.location(self.module))).collect()
    }

    /// Makes a source file's text available to quote.
    fn open(&mut self, position: &SourcePosition) -> Place {
        let place = position.place();
        if !self.reporter.sources.has(&place.file)
            && let Some(text) = position.text(&self.reporter.sources)
        {
            self.reporter.sources.add(&place.file, text);
        }
        place
    }

    fn add_remark(&mut self, diagnostic: &mut Diagnostic, remark: &Remark, message: String) {
        let frames = self.frames(&remark.stack);
        if frames.first().is_some_and(|frame| frame.is_generated && is_implicit(&remark.note, frame)) {
            return;
        }
        if is_unseen(&frames) {
            let place = match remark.note {
                // These go on to say how, which leaves no room for a name.
                Note::PoisonMade { .. } | Note::UndefMade(_) | Note::FaultyLoad(_) => "in a library".to_owned(),
                _ => format!("in `{}`", abridged_name(&frames[frames.len() - 1].symbol, NAME_ROOM)),
            };
            return diagnostic.details.push(Detail::Note(message.replacen("here", &place, 1)));
        }
        let Some((place, beneath)) = self.quotation(&frames) else {
            return diagnostic.details.push(Detail::Note(message));
        };
        let is_just_quoted = diagnostic.place.as_ref() == Some(&place) && frames.iter().any(|it| it.is_generated);
        if is_just_quoted && matches!(remark.note, Note::PoisonMade { .. } | Note::UndefMade(_)) {
            return diagnostic.details.push(Detail::Note(message));
        }
        diagnostic.details.push(Detail::Related(place, message));
        diagnostic.details.extend(beneath);
        if frames.iter().any(|frame| frame.is_generated) {
            diagnostic.details.extend(stack::outline(&frames, MOST_REMARK_FRAMES).map(Detail::Note));
        } else if frames.iter().filter(|frame| frame.ir.is_some()).count() > 1 {
            diagnostic.details.push(Detail::Note(stack::summary(&frames, MOST_FRAMES, 0)));
        }
    }

    /// The steps that poison or undef took, one a line.
    fn path(&mut self, steps: &[Remark]) -> Option<Detail> {
        let mut lines = vec!["from there it was".to_owned()];
        for step in steps {
            let Note::Moved(hop) = step.note else { continue };
            if is_unseen(&self.frames(&step.stack)) {
                continue;
            }
            let verb = hop.verb();
            let place = self.place(&step.stack);
            let quoted = place.map(|place| format!(" at {}:{}  {}", place.file, place.line, self.code(&place)));
            let line = format!("  {verb:8}{}", quoted.unwrap_or_default());
            lines.push(cut_to(line.trim_end(), CODE_ROOM + "  returned at ".len()));
        }
        lines.dedup();
        (lines.len() > 1).then(|| Detail::Note(lines.join("\n")))
    }

    /// The calls of `sites`, with those that were inlined.
    pub fn frames(&self, sites: &[Site]) -> Vec<Frame> {
        stack::frames(self.module, &self.reporter.sources, sites)
    }

    /// The place to quote for a stack, and what goes beneath it.
    fn quotation(&mut self, frames: &[Frame]) -> Option<(Place, Option<Detail>)> {
        let (ir, is_generated) = frames.iter().find_map(|frame| Some((frame.ir.clone()?, frame.is_generated)))?;
        let Some(source) = self.source_place(frames).filter(|source| *source != ir) else { return Some((ir, None)) };
        Some(if is_generated { (source, None) } else { (ir, Some(Detail::Also(source))) })
    }

    /// The instruction behind a quoted source line, unless it is a library's.
    fn instruction(&self, frames: &[Frame]) -> Option<Detail> {
        let frame = frames.iter().find(|frame| frame.ir.is_some())?;
        let has_line = frame.source.as_ref().is_some_and(|source| source.line != 0);
        let ir = frame.ir.as_ref().filter(|_| frame.is_generated && has_line && !frame.is_in_library())?;
        // A sanitizer's check is no translation of the line.
        let code = Some(self.whole_code(ir)).filter(|code| !code.contains("!nosanitize"))?;
        Some(Detail::Note(format!("IR line {}: {}", ir.line, cut_to(&demangle_within(&code), CODE_ROOM))))
    }

    /// The innermost source position of a stack that is outside a library, or else the innermost of all.
    pub fn source_place(&mut self, frames: &[Frame]) -> Option<Place> {
        let positions = || frames.iter().filter_map(|frame| frame.source.as_ref()).filter(|it| it.line != 0);
        let position = positions().find(|position| !position.is_in_library()).or_else(|| positions().next());
        position.map(|position| self.open(position))
    }

    /// The line at `place`, without indentation or `!dbg`.
    pub fn code(&self, place: &Place) -> String {
        shortened(&self.whole_code(place))
    }

    fn whole_code(&self, place: &Place) -> String {
        let line = self.reporter.sources.line(&place.file, place.line).unwrap_or_default().trim();
        match line.split_once(" !dbg !") {
            Some((before, after)) => {
                format!("{}{}", before.trim_end_matches(','), after.trim_start_matches(char::is_numeric))
            }
            None => line.to_owned(),
        }
    }
}

/// Whether a note points at nothing that the user wrote: at a global that only the IR has, at a library's promise, or at
/// one that every reference and every argument makes. Only C must ask for `nonnull`.
fn is_implicit(note: &Note, frame: &Frame) -> bool {
    match note {
        Note::DefinedPromised | Note::Promised("dereferenceable") => true,
        Note::GlobalDefined => frame.source.is_none(),
        Note::Promised("nonnull" | "align") if frame.symbol != frame.function => true,
        Note::Promised(_) | Note::CalleeDefined => frame.is_in_library(),
        _ => false,
    }
}

/// Whether all of a stack lies in libraries that llvet compiled, so that the user has seen neither its IR nor its source.
fn is_unseen(frames: &[Frame]) -> bool {
    frames.iter().any(|frame| frame.is_generated) && frames.iter().all(Frame::is_in_library)
}
