//! `--trace`: a line for each instruction, with its result.

use std::collections::HashMap;
use std::io::Write;

use llvet_diagnostic::visible;
use llvet_ir::{FunctionPrinter, Global, InstKind, Module};
use llvet_machine::{Inspector, Site};
use llvet_semantics::Value;

use crate::inspect;

/// Deeper calls are indented no further.
const MOST_INDENT: usize = 20;

/// Writes the trace.
pub struct Tracer<'a> {
    module: &'a Module,
    out: Box<dyn Write>,
    printers: HashMap<Global, FunctionPrinter<'a>>,
    /// The line of an instruction that waits for its result.
    pending: Option<(Site, String)>,
    /// The thread, depth and function of the last line.
    frame: Option<(u32, usize, Global)>,
}

impl<'a> Tracer<'a> {
    /// A trace of a run of `module`, which goes to `out`.
    pub fn new(module: &'a Module, out: Box<dyn Write>) -> Self {
        Self { module, out, printers: HashMap::new(), pending: None, frame: None }
    }

    /// For the monitor of the run to call before each instruction.
    pub fn before(&mut self, site: Site, state: &dyn Inspector) {
        self.flush();
        let (Some(function), Some(inst)) = (self.module.function(site.global), site.inst) else { return };
        let text = self.printer(site).inst(inst);
        let line = self.line(site, state, &text);
        self.pending = Some((site, line));
        // Whatever a call prints comes after the call's own line.
        if matches!(function[inst].kind, InstKind::Call { .. } | InstKind::Invoke { .. }) {
            self.flush();
        }
    }

    /// For the monitor of the run to call with each result.
    pub fn assigned(&mut self, site: Site, value: &Value, state: &dyn Inspector) {
        let (Some(function), Some(inst)) = (self.module.function(site.global), site.inst) else { return };
        if function[inst].ty == llvet_ir::Type::VOID {
            return;
        }
        let line = match self.pending.take_if(|(waiting, _)| *waiting == site) {
            Some((_, line)) => line,
            None => {
                self.flush();
                let text = match function[inst].kind {
                    InstKind::Phi { .. } => self.printer(site).inst(inst),
                    _ => self.printer(site).value(llvet_ir::Value::Inst(inst)),
                };
                self.line(site, state, &text)
            }
        };
        self.write(&format!("{line}  => {}", inspect::value(self.module, function[inst].ty, value, state)));
    }

    /// Writes the line that waits for a result.
    pub fn flush(&mut self) {
        if let Some((_, line)) = self.pending.take() {
            self.write(&line);
        }
    }

    fn printer(&mut self, site: Site) -> &FunctionPrinter<'a> {
        let function = self.module.function(site.global).expect("an instruction is in a function");
        self.printers.entry(site.global).or_insert_with(|| FunctionPrinter::new(self.module, function))
    }

    /// `text` after its line number. A heading is written first if the frame has changed.
    fn line(&mut self, site: Site, state: &dyn Inspector, text: &str) -> String {
        let frame = (state.thread().0, state.depth(), site.global);
        let indent = " ".repeat(2 * frame.1.saturating_sub(1).min(MOST_INDENT));
        if self.frame.replace(frame) != Some(frame) {
            let thread = if frame.0 == 0 { String::new() } else { format!(" (thread {})", frame.0) };
            self.write(&format!("{:7}{indent}in {}{thread}:", "", self.module.display_global(site.global)));
        }
        let number = site.location(self.module).line;
        format!("{number:6} {indent}  {}", text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn write(&mut self, line: &str) {
        // A closed pipe is noticed by the stream, and nothing can be said of any other failure.
        let _ = self.out.write_all((visible(line) + "\n").as_bytes());
    }
}
