//! Turns what a run found into diagnostics.
//!
//! A place is shown in the language that the user gave: IR with its source line beneath, or, if llvet compiled the
//! IR, the innermost source line outside a library, with the instruction beneath.

use llvet_ir::Module;
use llvet_report::{Finding, Note, Remark, Site};
use llvet_semantics::Rule;
use serde_json::{Value, json};

use crate::demangle::demangle_within;
use crate::source_map::{self, SourcePosition};
use crate::stack::{self, Frame};
use crate::wording::shortened;
use crate::{Detail, Diagnostic, Place, Reporter, Severity};

/// The most calls listed under a finding, and under one of its remarks.
const MOST_FRAMES: usize = 32;
const MOST_REMARK_FRAMES: usize = 10;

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
        let readable = |text: &str| if is_generated { demangle_within(text) } else { text.to_owned() };
        let message = readable(&finding.message());
        let mut diagnostic = Diagnostic::new(severity, finding.rule().map_or(kind, Rule::name), message);
        if let Some((place, beneath)) = self.quotation(&frames) {
            diagnostic.place = Some(place);
            diagnostic.details.extend(beneath);
        }
        diagnostic.details.extend(match &frames[..] {
            [] => None,
            [only] => finding.stack[0].inst.map(|_| Detail::Note(format!("in {}", only.function))),
            _ => Some(Detail::Note(stack::summary(&frames, MOST_FRAMES, finding.omitted_frames))),
        });
        let is_step = |remark: &Remark| matches!(remark.note, Note::Moved(_));
        for remarks in finding.remarks.chunk_by(|a, b| is_step(a) && is_step(b)) {
            match is_step(&remarks[0]) {
                true => diagnostic.details.push(self.path(remarks)),
                false => self.add_remark(&mut diagnostic, &remarks[0], readable(&remarks[0].message())),
            }
        }
        let stack = |sites: &[Site]| self.frames(sites).iter().map(Frame::json).collect::<Value>();
        let related = finding.remarks.iter().map(|it| json!({ "message": it.message(), "stack": stack(&it.stack) }));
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
        let Some((place, beneath)) = self.quotation(&frames) else {
            return diagnostic.details.push(Detail::Note(message));
        };
        diagnostic.details.push(Detail::Related(place, message));
        diagnostic.details.extend(beneath);
        if frames.iter().filter(|frame| frame.ir.is_some()).count() > 1 {
            diagnostic.details.push(Detail::Note(stack::summary(&frames, MOST_REMARK_FRAMES, 0)));
        }
    }

    /// The steps that poison or undef took, one a line.
    fn path(&mut self, steps: &[Remark]) -> Detail {
        let mut lines = vec!["from there it was".to_owned()];
        for step in steps {
            let Note::Moved(hop) = step.note else { continue };
            let verb = hop.verb();
            let place = self.place(&step.stack);
            let quoted = place.map(|place| format!(" at {}:{}  {}", place.file, place.line, self.code(&place)));
            lines.push(format!("  {verb:8}{}", quoted.unwrap_or_default()).trim_end().to_owned());
        }
        lines.dedup();
        Detail::Note(lines.join("\n"))
    }

    /// The calls of `sites`, with those that were inlined.
    pub fn frames(&self, sites: &[Site]) -> Vec<Frame> {
        let mut frames = Vec::new();
        for &site in sites {
            let name = source_map::name(self.module, site.global);
            let is_external = self.module[site.global].is_declaration() && sites.len() > 1;
            let location = site.location(self.module);
            let ir = self.reporter.sources.place(location).filter(|_| !is_external);
            let is_generated = ir.is_some() && self.reporter.sources.is_generated(location);
            let positions = if is_external { Vec::new() } else { source_map::positions(self.module, site) };
            // A builder's one place is the debug location too, and only that names its file.
            let ir = ir.map(|ir| match positions.first().filter(|_| !self.reporter.sources.has(&ir.file)) {
                Some(source) if (source.line, source.column) == (ir.line, ir.column) => source.place(),
                _ => ir,
            });
            let Some(outermost) = positions.len().checked_sub(1) else {
                frames.push(Frame { function: name, source: None, ir, is_generated, is_inlined: false });
                continue;
            };
            frames.extend(positions.into_iter().enumerate().map(|(index, position)| Frame {
                function: position.function.clone().filter(|_| index < outermost).unwrap_or_else(|| name.clone()),
                source: Some(position),
                ir: ir.clone(),
                is_generated,
                is_inlined: index < outermost,
            }));
        }
        frames
    }

    /// The place to quote for a stack, and what goes beneath it.
    fn quotation(&mut self, frames: &[Frame]) -> Option<(Place, Option<Detail>)> {
        let (ir, is_generated) = frames.iter().find_map(|frame| Some((frame.ir.clone()?, frame.is_generated)))?;
        let Some(source) = self.source_place(frames).filter(|source| *source != ir) else { return Some((ir, None)) };
        if !is_generated {
            return Some((ir, Some(Detail::Also(source))));
        }
        Some((source, Some(Detail::Note(format!("IR line {}: {}", ir.line, self.code(&ir))))))
    }

    /// The innermost source position of a stack that is outside a library, or else the innermost of all.
    pub fn source_place(&mut self, frames: &[Frame]) -> Option<Place> {
        let positions = || frames.iter().filter_map(|frame| frame.source.as_ref()).filter(|it| it.line != 0);
        let position = positions().find(|position| !position.is_in_library()).or_else(|| positions().next());
        position.map(|position| self.open(position))
    }

    /// The line at `place`, without indentation or `!dbg`.
    pub fn code(&self, place: &Place) -> String {
        let line = self.reporter.sources.line(&place.file, place.line).unwrap_or_default().trim();
        let code = match line.split_once(" !dbg !") {
            Some((before, after)) => {
                format!("{}{}", before.trim_end_matches(','), after.trim_start_matches(char::is_numeric))
            }
            None => line.to_owned(),
        };
        shortened(&code)
    }
}
