//! Runs a regular expression. A match is the longest from its start; among those, the first that the steps find.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::character::is_word;
use super::program::{Program, Step};
use super::syntax::Anchor;

/// The states that one search may visit.
const MAX_STATES: usize = 1 << 23;

/// What the whole expression and each group matched.
pub(super) type Spans = Vec<Option<Range<usize>>>;

pub(super) struct TooHard;

/// Where lines start and end.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub(super) at_text_start: bool,
    pub(super) at_text_end: bool,
    pub(super) at_newlines: bool,
    /// At a newline that is part of the match.
    pub(super) at_matched_newlines: bool,
}

/// One way through the steps.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Thread {
    step: usize,
    at: usize,
    /// The match must go at least this far.
    least_end: usize,
    /// Where it last passed an anchor.
    anchored: Option<usize>,
    spans: Spans,
}

impl Thread {
    /// Of two matches of one length, glibc prefers one that does not end in an anchor.
    fn rank(&self) -> (usize, bool) {
        (self.at, self.anchored != Some(self.at))
    }
}

pub(super) struct Search<'a> {
    program: &'a Program,
    text: &'a [char],
    lines: Lines,
    /// The choices met so far, with their groups only if a reference may read them. To meet one again leads nowhere new.
    seen: FxHashSet<Thread>,
}

impl<'a> Search<'a> {
    pub(super) fn new(program: &'a Program, text: &'a [char], lines: Lines) -> Self {
        Self { program, text, lines, seen: FxHashSet::default() }
    }

    /// The match at the first of `starts` that has one.
    pub(super) fn first(mut self, mut starts: impl Iterator<Item = usize>) -> Result<Option<Spans>, TooHard> {
        starts.find_map(|start| self.longest_from(start).transpose()).transpose()
    }

    fn longest_from(&mut self, start: usize) -> Result<Option<Spans>, TooHard> {
        let spans = vec![None; self.program.groups + 1];
        let (mut best, mut choices) =
            (None::<Thread>, vec![Thread { step: 0, at: start, least_end: 0, anchored: None, spans }]);
        while let Some(mut thread) = choices.pop() {
            if self.seen.len() > MAX_STATES {
                return Err(TooHard);
            } else if self.run(&mut thread, start, &mut choices)
                && best.as_ref().is_none_or(|best| best.rank() < thread.rank())
            {
                thread.spans[0] = Some(start..thread.at);
                best = Some(thread);
            }
        }
        Ok(best.map(|best| best.spans))
    }

    /// Gives whether the thread reaches the end of the expression.
    fn run(&mut self, thread: &mut Thread, start: usize, choices: &mut Vec<Thread>) -> bool {
        while let Some(step) = self.program.steps.get(thread.step) {
            let (at, next) = (thread.at, self.text.get(thread.at).copied());
            match *step {
                Step::Character(wanted) if next == Some(wanted) => thread.at += 1,
                Step::Set(ref set) if next.is_some_and(|next| set.has(next)) => thread.at += 1,
                Step::At(anchor) if self.is_at(anchor, at, start) => thread.anchored = Some(at),
                Step::At(Anchor::LineEnd) if self.lines.at_matched_newlines && next == Some('\n') => {
                    thread.least_end = at + 1;
                }
                Step::Open(group) => thread.spans[group] = Some(at..at),
                Step::Close(group) => thread.spans[group].iter_mut().for_each(|span| span.end = at),
                Step::Again(group) => match thread.spans[group].clone() {
                    Some(span) if self.text[at..].starts_with(&self.text[span.clone()]) => thread.at += span.len(),
                    _ => return false,
                },
                Step::Else(other) if self.is_new(thread) => {
                    choices.push(Thread { step: thread.step.wrapping_add_signed(other), ..thread.clone() });
                }
                Step::Jump(distance) => thread.step = thread.step.wrapping_add_signed(distance - 1),
                _ => return false,
            }
            thread.step = thread.step.wrapping_add(1);
        }
        thread.at >= thread.least_end
    }

    fn is_new(&mut self, thread: &Thread) -> bool {
        let spans = if self.program.has_references { thread.spans.clone() } else { Vec::new() };
        let least_end = if thread.least_end > thread.at { thread.least_end } else { 0 };
        self.seen.insert(Thread {
            spans,
            least_end,
            anchored: thread.anchored.filter(|&at| at == thread.at),
            ..*thread
        })
    }

    fn is_at(&self, anchor: Anchor, at: usize, start: usize) -> bool {
        let (before, after, lines) = (self.text[..at].last().copied(), self.text.get(at).copied(), self.lines);
        let words = || (before.is_some_and(is_word), after.is_some_and(is_word));
        match anchor {
            Anchor::LineStart => before.map_or(lines.at_text_start, |before| {
                before == '\n' && (lines.at_newlines || lines.at_matched_newlines && at > start)
            }),
            Anchor::LineEnd => after.map_or(lines.at_text_end, |after| after == '\n' && lines.at_newlines),
            Anchor::TextStart => before.is_none(),
            Anchor::TextEnd => after.is_none(),
            Anchor::WordStart => words() == (false, true),
            Anchor::WordEnd => words() == (true, false),
            Anchor::WordEdge => matches!(words(), (true, false) | (false, true)),
            Anchor::NoWordEdge => matches!(words(), (true, true) | (false, false)),
        }
    }
}
