//! Links what `llc` made and runs it, through qemu-user if it is for another processor.

use std::env;
use std::path::{Path, PathBuf};

use llvet_diagnostic::Failure;
use llvet_ir::Module;
use llvet_process::{Confinement, Finished, Inmate, Process, Scratch, Termination, tool};

use crate::behaviour::PROGRAM_NAME;
use crate::compiler::Compiled;
use crate::{Compiler, Limits, Trial};

/// A processor that Debian has a cross compiler and an emulator for.
struct Architecture {
    /// Its names in a triple or `-march`. The first is also qemu's.
    names: &'static [&'static str],
    /// The prefix of its GNU tools.
    gnu: &'static str,
}

const ARCHITECTURES: &[Architecture] = &[
    Architecture { names: &["x86_64", "x86-64", "amd64"], gnu: "x86_64-linux-gnu" },
    Architecture { names: &["aarch64", "arm64"], gnu: "aarch64-linux-gnu" },
    Architecture { names: &["arm", "armv7", "armv7a", "thumbv7", "thumbv7a"], gnu: "arm-linux-gnueabihf" },
    Architecture { names: &["i386", "i686", "x86"], gnu: "i686-linux-gnu" },
    Architecture { names: &["loongarch64"], gnu: "loongarch64-linux-gnu" },
    Architecture { names: &["mips64el"], gnu: "mips64el-linux-gnuabi64" },
    Architecture { names: &["ppc64", "powerpc64"], gnu: "powerpc64-linux-gnu" },
    Architecture { names: &["ppc64le", "powerpc64le"], gnu: "powerpc64le-linux-gnu" },
    Architecture { names: &["riscv64"], gnu: "riscv64-linux-gnu" },
    Architecture { names: &["s390x", "systemz"], gnu: "s390x-linux-gnu" },
];

/// The machine that a compiler makes code for.
pub(crate) struct Target(&'static Architecture);

impl Target {
    /// The target of `llc` for `module`, or why its code cannot be run.
    pub fn of(llc: &Compiler, module: &Module) -> Result<Self, String> {
        let own = module.triple.map(|triple| module.symbols.text(triple));
        let triple = llc.option("mtriple").or(own.as_deref()).filter(|triple| !triple.is_empty());
        let triple = triple.map_or_else(|| format!("{}-{}", env::consts::ARCH, env::consts::OS), str::to_owned);
        let (processor, system) = triple.split_once('-').unwrap_or((&triple, "linux"));
        let processor = llc.option("march").unwrap_or(processor);
        let known = ARCHITECTURES.iter().find(|architecture| architecture.names.contains(&processor));
        let runnable = known.filter(|_| system.contains("linux") && cfg!(target_os = "linux"));
        runnable.map(Self).ok_or_else(|| format!("llvet cannot run code for {processor}-{system}"))
    }

    /// Whether it is the processor that llvet itself models.
    pub fn is_x86_64(&self) -> bool {
        self.0.names[0] == "x86_64"
    }

    /// Links and runs `code`. The inner error says why that shows nothing.
    pub fn run(&self, code: &[u8], trial: &Trial, seconds: u32) -> Result<Result<Finished, String>, Failure> {
        let (Architecture { names, gnu }, limits) = (self.0, trial.limits);
        let purpose = format!("to run code for {}", names[0]);
        let (linker, emulator) = if names.contains(&env::consts::ARCH) {
            (tool::require(&["cc", "gcc", "clang"], &purpose, Some("gcc"))?, None)
        } else {
            let (qemu, package) = (format!("qemu-{}", names[0]), format!("gcc-{}", gnu.replace('_', "-")));
            let emulator = tool::require(&[&qemu, &format!("{qemu}-static")], &purpose, Some("qemu-user"))?;
            // A confined child has no PATH to search.
            let emulator = tool::locate(&emulator).unwrap_or(emulator.into());
            (tool::require(&[&format!("{gnu}-gcc")], &purpose, Some(&package))?, Some(emulator))
        };
        let scratch = Scratch::new()?;
        let name = if code.starts_with(b"\x7fELF") { "program.o" } else { "program.s" };
        scratch.write(name, code)?;
        // `llc` makes position-dependent code by default, and a static program needs no loader under qemu.
        let mode = if emulator.is_some() { "-static" } else { "-no-pie" };
        let mut link = vec![&linker, mode, name, "-o", PROGRAM_NAME, "-lm"];
        link.extend(["_Z", "__cxa_", "__gxx_"].iter().any(|prefix| mentions(code, prefix)).then_some("-lstdc++"));
        link.extend(mentions(code, "__atomic_").then_some("-latomic"));
        let linked = limits.process(link).inside(scratch.folder()).run()?;
        if !linked.succeeded() {
            let log = scratch.message(&linked.stderr);
            let complaint = log.lines().find(|line| !line.ends_with(':'));
            let complaint = complaint.map_or_else(|| format!("`{linker}` {}", linked.end), str::to_owned);
            return Ok(Err(format!("the native code cannot be linked: {complaint}")));
        }
        let words = emulator.as_deref().into_iter().chain([Path::new(PROGRAM_NAME)]);
        let process = Limits { seconds: seconds.min(limits.seconds), ..limits }.process(words).inside(scratch.folder());
        let finished = match trial.allow_host {
            true => Ok(process.run()?),
            false => run_confined(process, &scratch, emulator.as_deref())?,
        };
        let has_ended = |finished: Finished| Some(finished).filter(|it| it.end != Termination::Stopped);
        Ok(finished
            .and_then(|it| has_ended(it).ok_or_else(|| "the native code did not end within its limits".to_owned())))
    }
}

/// The inner error says how the confinement may have kept the program from doing what it would have.
fn run_confined(
    process: Process<'_>,
    scratch: &Scratch,
    emulator: Option<&Path>,
) -> Result<Result<Finished, String>, Failure> {
    let inmate = if emulator.is_some() { Inmate::Emulator } else { Inmate::Program };
    let programs: Vec<_> = emulator.map(PathBuf::from).into_iter().chain([scratch.path(PROGRAM_NAME)]).collect();
    let why = match Confinement::new(&programs, inmate).map(|confinement| process.confined(confinement).run()) {
        Err(lack) => format!("cannot be confined, since {lack}"),
        Ok(finished) => match finished? {
            Finished { end: Termination::Signal(Confinement::SIGNAL), .. } => "tried to reach the host".to_owned(),
            Finished { end: Termination::NOT_STARTED, stdout, stderr }
                if stdout.is_empty() && is_from_loader(&stderr) =>
            {
                format!("could not be started confined ({})", scratch.message(&stderr).trim_end())
            }
            finished => return Ok(Ok(finished)),
        },
    };
    Ok(Err(format!("the native code {why}; --allow-host runs it unconfined")))
}

/// Whether a complaint names the executable, as those of whatever starts it do. A program may end with their status too.
fn is_from_loader(stderr: &[u8]) -> bool {
    mentions(stderr, PROGRAM_NAME)
}

/// Whether `symbol` occurs in assembly or an object file.
pub(crate) fn mentions(code: &[u8], symbol: &str) -> bool {
    code.windows(symbol.len()).any(|window| window == symbol.as_bytes())
}

/// The data layout that `llc` puts in place of `module`'s own, if it will say.
pub(crate) fn layout_of(llc: &Compiler, module: &Module, limits: Limits) -> Result<Option<String>, Failure> {
    let mut empty = Module::default();
    empty.triple = module.triple.map(|triple| empty.symbols.intern(&module[triple]));
    let probe = llvet_ir::print(&empty) + "define void @f() {\n  ret void\n}\n";
    let (Compiled::Output(text), _) = llc.with("-stop-before=finalize-isel").compile(&probe, limits)? else {
        return Ok(None);
    };
    let text = String::from_utf8_lossy(&text);
    Ok(text.split_once("target datalayout = \"").and_then(|(_, rest)| rest.split('"').next()).map(str::to_owned))
}
