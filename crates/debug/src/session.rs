//! `--debug`: pauses a run and obeys the user.
//!
//! A run is deterministic, so going back is running again from the start and stopping sooner. What the program wrote
//! and what llvet found are shown only the first time.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::rc::Rc;

use llvet_diagnostic::{Diagnostic, Narrator, Place, Severity, source_map};
use llvet_machine::{Finding, Inspector, Monitor, Outcome, Run, Site, ThreadId};

use crate::breakpoint;
use crate::command::{Command, HELP};
use crate::inspect::View;

const MOST_FRAMES: usize = 256;
/// The lines that `list` shows on each side.
const CONTEXT: u32 = 5;

/// Where a debugger gets its commands.
pub trait Console {
    /// The next command, or `None` if there will be no more.
    fn read_command(&mut self) -> Option<String>;

    /// Whether the user has asked for a pause since the last call.
    fn take_interrupt(&mut self) -> bool;
}

/// When to pause next. A position counts the instructions reached, phis aside, from 1.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    /// At a breakpoint, or this position.
    Position(u64),
    /// At a breakpoint, or when the thread has at most this many calls.
    Depth(ThreadId, usize),
    /// At this position and no sooner, in a new run.
    Revisit(u64),
    /// Never: there are no more commands.
    End,
    Quit,
}

/// The state that outlives each run of a session.
pub struct Debugger<'a> {
    narrator: Narrator<'a>,
    console: &'a mut dyn Console,
    /// Whether the program may be run again. One that uses host files may not.
    pub can_go_back: bool,
    goal: Goal,
    position: u64,
    /// The furthest position whose instruction has been run.
    furthest: u64,
    breakpoints: BTreeMap<u64, (String, HashSet<Site>)>,
    breakpoints_made: u64,
    last_command: Option<Command>,
    /// How many bytes of standard output and standard error have been shown.
    shown: [Rc<Cell<usize>>; 2],
}

impl<'a> Debugger<'a> {
    /// A session that pauses at the first instruction.
    pub fn new(narrator: Narrator<'a>, console: &'a mut dyn Console) -> Self {
        Self {
            narrator,
            console,
            can_go_back: true,
            goal: Goal::Position(1),
            position: 0,
            furthest: 0,
            breakpoints: BTreeMap::new(),
            breakpoints_made: 0,
            last_command: None,
            shown: Default::default(),
        }
    }

    /// Wraps the program's standard output and standard error for a new run.
    pub fn streams(&self, [stdout, stderr]: [Box<dyn Write>; 2]) -> [Box<dyn Write>; 2] {
        let wrap = |(stream, index): (_, usize)| -> Box<dyn Write> {
            Box::new(FirstTime { stream, written: 0, shown: self.shown[index].clone() })
        };
        [(stdout, 0), (stderr, 1)].map(wrap)
    }

    /// Holds the session. `start` makes one run; `conclude` is told, once, how the program ends.
    pub fn hold<T>(
        mut self,
        mut start: impl FnMut(&mut Self) -> Run,
        conclude: impl Fn(&mut Narrator<'a>, &Run) -> T,
    ) -> T {
        let mut conclusion = None;
        loop {
            self.position = 0;
            let run = start(&mut self);
            if matches!((&run.outcome, self.goal), (Outcome::Interrupted(_), Goal::Revisit(_))) {
                continue;
            }
            let is_fault = !matches!(run.outcome, Outcome::Exit(_) | Outcome::Interrupted(_));
            match conclusion {
                Some(conclusion) => return conclusion,
                None if is_fault && self.can_go_back && self.goal != Goal::End && self.position > 0 => {
                    conclusion = Some(conclude(&mut self.narrator, &run));
                    self.say("going back to just before the last instruction");
                    (self.goal, self.furthest) = (Goal::Revisit(self.position), u64::MAX);
                }
                None => return conclude(&mut self.narrator, &run),
            }
        }
    }

    fn should_pause(&self, site: Site, state: &dyn Inspector) -> bool {
        let has_arrived = match self.goal {
            Goal::Revisit(position) => return self.position >= position,
            Goal::End | Goal::Quit => return false,
            Goal::Position(position) => self.position >= position,
            Goal::Depth(thread, depth) => state.thread() == thread && state.depth() <= depth,
        };
        let hit = self.breakpoints.iter().find(|(_, (_, sites))| sites.contains(&site));
        if let Some((number, (place, _))) = hit {
            self.say(&format!("breakpoint {number}: {place}"));
        }
        has_arrived || hit.is_some()
    }

    /// Obeys commands until one sets a goal.
    fn converse(&mut self, site: Site, state: &mut dyn Inspector) -> Goal {
        self.show_place(site, state);
        loop {
            let Some(line) = self.console.read_command() else { return Goal::End };
            let command = match self.last_command.clone().filter(|_| line.trim().is_empty()) {
                Some(last) => Ok(last),
                None => Command::parse(&line),
            };
            self.last_command = command.clone().ok();
            match command.and_then(|command| self.obey(command, site, state)) {
                Ok(ControlFlow::Break(goal)) => return goal,
                Ok(ControlFlow::Continue(answer)) => self.say(&answer),
                Err(problem) => self.say(&format!("error: {problem}")),
            }
        }
    }

    fn obey(
        &mut self,
        command: Command,
        site: Site,
        state: &mut dyn Inspector,
    ) -> Result<ControlFlow<Goal, String>, String> {
        let go = |goal| Ok(ControlFlow::Break(goal));
        let mut view = View { narrator: &mut self.narrator, state, site };
        Ok(ControlFlow::Continue(match command {
            Command::Step(count) => return go(Goal::Position(self.position.saturating_add(count))),
            Command::Next => return go(Goal::Depth(state.thread(), state.depth())),
            Command::Finish => return go(Goal::Depth(state.thread(), state.depth().saturating_sub(1))),
            Command::Continue => return go(Goal::Position(u64::MAX)),
            Command::Quit => return go(Goal::Quit),
            Command::Back(_) if !self.can_go_back => {
                return Err("going back runs the program again, which with --dir would change host files twice".into());
            }
            Command::Back(count) => return go(Goal::Revisit(self.position.saturating_sub(count).max(1))),
            Command::Print(name) => view.print(&name)?,
            Command::Locals => view.locals(),
            Command::Memory(name, length) => view.memory(&name, length)?,
            Command::Backtrace => {
                self.narrator.backtrace(&state.stack(MOST_FRAMES), state.depth().saturating_sub(MOST_FRAMES))
            }
            Command::List => self.listing(site).ok_or("the text of this function is not at hand")?,
            Command::Help => HELP.to_owned(),
            Command::Break(place) => {
                // An instruction may lack a source position although its function has one.
                let file =
                    self.narrator.place(&[site, Site { inst: None, ..site }]).map(|it| it.file).unwrap_or_default();
                let sites = breakpoint::resolve(&self.narrator, &place, &file)?;
                self.breakpoints_made += 1;
                self.breakpoints.insert(self.breakpoints_made, (place, sites));
                self.breakpoint_list()
            }
            Command::Breakpoints => self.breakpoint_list(),
            Command::Delete(Some(number)) if !self.breakpoints.contains_key(&number) => {
                return Err(format!("there is no breakpoint {number}"));
            }
            Command::Delete(number) => {
                self.breakpoints.retain(|&its, _| number.is_some_and(|number| number != its));
                self.breakpoint_list()
            }
        }))
    }

    fn breakpoint_list(&self) -> String {
        let entries: Vec<_> =
            self.breakpoints.iter().map(|(number, (place, _))| format!("{number} at {place}")).collect();
        format!("breakpoints: {}", if entries.is_empty() { "none".to_owned() } else { entries.join(", ") })
    }

    fn show_place(&mut self, site: Site, state: &dyn Inspector) {
        let thread =
            Some(state.thread().0).filter(|&id| id != 0).map(|id| format!(", thread {id}")).unwrap_or_default();
        let mut text =
            format!("step {} in {}{thread}", state.steps(), source_map::name(self.narrator.module, site.global));
        for place in self.narrator.places(site) {
            text += &format!("\n  {}  {}", Place { column: 0, ..place.clone() }, self.narrator.code(&place));
        }
        self.say(&text);
    }

    fn listing(&mut self, site: Site) -> Option<String> {
        let Place { file, line: here, .. } = self.narrator.place(&[site])?;
        let sources = &self.narrator.reporter.sources;
        let lines = (here.saturating_sub(CONTEXT)..=here.saturating_add(CONTEXT)).filter_map(|number| {
            Some(format!("{} {number:5}  {}", if number == here { '>' } else { ' ' }, sources.line(&file, number)?))
        });
        Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
    }

    fn say(&self, text: &str) {
        self.narrator.reporter.quote(text);
    }

    fn is_new(&self) -> bool {
        self.position > self.furthest
    }
}

impl Monitor for Debugger<'_> {
    fn follows_steps(&self) -> bool {
        true
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.furthest = self.furthest.max(self.position);
        self.position += 1;
        let is_interrupted = self.console.take_interrupt();
        if is_interrupted && self.goal == Goal::End {
            return ControlFlow::Break(());
        }
        if self.should_pause(site, state) || is_interrupted {
            self.goal = self.converse(site, state);
            if matches!(self.goal, Goal::Revisit(_) | Goal::Quit) {
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    }

    fn warning(&mut self, finding: &Finding) {
        if self.is_new() {
            self.narrator.tell(Severity::Warning, "warning", finding);
        }
    }

    fn passed_over(&mut self, finding: &Finding) {
        if self.is_new() {
            self.narrator.tell(Severity::Error, "ub", finding);
        }
    }

    fn hint(&mut self, text: &str) {
        if self.is_new() {
            self.narrator.reporter.emit(&Diagnostic::new(Severity::Note, "hint", text));
        }
    }
}

/// Passes on only the bytes that no earlier run of the session wrote.
struct FirstTime {
    stream: Box<dyn Write>,
    written: usize,
    shown: Rc<Cell<usize>>,
}

impl Write for FirstTime {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write_all(bytes.get(self.shown.get() - self.written..).unwrap_or_default())?;
        self.written += bytes.len();
        self.shown.set(self.shown.get().max(self.written));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
