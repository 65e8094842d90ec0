//! From a translated program to assembly or an executable, through `llc` and a C compiler.
//!
//! The IR never goes through `opt`, which revives pointers that were not relocated.

use std::path::PathBuf;

use llvet_diagnostic::{Diagnostic, Failure, Reporter};
use llvet_process::{Process, Scratch, tool};

const TO_COMPILE: &str = "to turn IR into assembly";
const TO_LINK: &str = "to build the runtime and link";

/// The outside tools, each as a command with its options. The default is the one on PATH, with `-O2`.
#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    /// The code generator.
    pub llc: Option<String>,
    /// The C compiler, which builds the runtime and links.
    pub cc: Option<String>,
    /// The release of LLVM that the IR is written for, whose `llc` is then the default in place of the newest.
    pub release: Option<u32>,
}

impl Toolchain {
    /// The x86-64 assembly of the IR text `ir`.
    pub fn assembly(&self, ir: &str, reporter: &Reporter) -> Result<Vec<u8>, Failure> {
        let scratch = Scratch::new()?;
        let llc = match (&self.llc, self.release) {
            (None, Some(release)) => Process::new(llc_of(release)?).arg("-O2"),
            (given, _) => command(given.as_deref(), "llc", TO_COMPILE)?,
        };
        let llc = llc.arg(scratch.write("program.ll", ir)?).arg("-o").arg(scratch.path("program.s"));
        run(llc, TO_COMPILE, reporter)?;
        scratch.read("program.s")
    }

    /// An executable of the IR text `ir`, with the runtime.
    pub fn executable(&self, ir: &str, reporter: &Reporter) -> Result<Vec<u8>, Failure> {
        if self.cc.is_none() && !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
            return Err(Failure::usage(
                "executables are for x86-64 Linux: name a cross compiler with --cc, or use `llvet run`",
            ));
        }
        let scratch = Scratch::new()?;
        let assembly = scratch.write("program.s", self.assembly(ir, reporter)?)?;
        let runtime = scratch.write("runtime.c", crate::RUNTIME)?;
        // The stack maps hold absolute addresses, in a section that is read-only.
        let cc = command(self.cc.as_deref(), "cc", TO_LINK)?.args(["-no-pie", "-pthread"]);
        run(cc.args([assembly, runtime]).arg("-o").arg(scratch.path("program")), TO_LINK, reporter)?;
        scratch.read("program")
    }
}

/// `llc-N`, or else a plain `llc` of that release. A newer one will not do, since statepoints have changed their form.
fn llc_of(release: u32) -> Result<PathBuf, Failure> {
    let name = format!("llc-{release}");
    let is_of_release = |path: &PathBuf| tool::version(path).is_some_and(|it| it.starts_with(&format!("{release}.")));
    let found = tool::locate(&name).or_else(|| tool::locate("llc").filter(is_of_release));
    found.ok_or_else(|| tool::missing(&name, TO_COMPILE, None))
}

/// The command that the user gave, or else the newest `name` on PATH.
fn command(given: Option<&str>, name: &str, purpose: &str) -> Result<Process<'static>, Failure> {
    let Some(text) = given else { return Ok(Process::new(tool::find(name, purpose)?).arg("-O2")) };
    let words = tool::split_all(&[text])?;
    let program = words.first().ok_or_else(|| Failure::usage(format!("--{name} needs a command")))?;
    tool::require(&[program], purpose, None)?;
    Ok(Process::of_words(words))
}

fn run(process: Process<'_>, purpose: &str, reporter: &Reporter) -> Result<(), Failure> {
    let program = process.program().to_owned();
    let finished = process.run()?;
    reporter.quote(&String::from_utf8_lossy(&finished.stderr));
    if finished.succeeded() {
        return Ok(());
    }
    let error = Diagnostic::error("compile", format!("{} failed {purpose} (it {})", program.display(), finished.end));
    let needs = "LangF needs `llc` 16 or newer, or the one that --llvm names, and a C compiler for x86-64 Linux";
    Err(Failure::System(Box::new(error.note(needs))))
}
