//! `llvet langf`

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use llvet_langf::Mode;

use crate::shell::diagnostic::Diagnostic;
use crate::shell::{Failure, Outcome, Shell, output, tool, visible};

/// Compile a program in LangF's CFG language to IR, assembly or an executable
///
/// Assembly needs `llc`, and an executable `cc` on x86-64 Linux too. `llvet run FILE.cfg` needs neither.
#[derive(clap::Args)]
pub struct Args {
    /// The program (`-` for standard input)
    file: PathBuf,
    /// What to make [default: by OUT's extension, `.ll` or `.s`, and otherwise exe]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Where to write it [default: standard output, or for an executable FILE's name without its extension]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The code generator with its options [default: the newest llc, with -O2]
    #[arg(long, value_name = "COMMAND")]
    llc: Option<String>,
    /// The C compiler that builds the runtime and links, with its options [default: cc]
    #[arg(long, value_name = "COMMAND")]
    cc: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Emit {
    /// LLVM IR
    Ll,
    /// x86-64 assembly
    Asm,
    /// An executable, with the runtime
    Exe,
}

pub fn run(args: Args, shell: &mut Shell) -> Result<Outcome, Failure> {
    let emit = args.emit.unwrap_or(match args.output.as_deref().and_then(Path::extension).and_then(OsStr::to_str) {
        Some("ll") => Emit::Ll,
        Some("s") => Emit::Asm,
        _ => Emit::Exe,
    });
    let destination = destination(&args, emit)?;
    let text = llvet_ir::print(&shell.translate_langf(&args.file, Mode::Native)?);
    let product = if emit == Emit::Ll { text.into_bytes() } else { compile(&args, emit, &text, shell)? };
    output::write(&destination, |out| out.write_all(&product))?;
    if emit == Emit::Exe && destination != Path::new("-") {
        let refusal = |error| Failure::system(&format!("cannot make {} executable", destination.display()), &error);
        make_executable(&destination).map_err(refusal)?;
    }
    Ok(Outcome::OK)
}

fn destination(args: &Args, emit: Emit) -> Result<PathBuf, Failure> {
    let destination = match (&args.output, args.file.extension().and(args.file.file_stem())) {
        (Some(path), _) => path.clone(),
        (None, _) if emit != Emit::Exe => PathBuf::from("-"),
        (None, Some(stem)) => Path::new(".").join(stem),
        (None, None) => return Err(Failure::usage("the executable needs a name: give -o OUT")),
    };
    let [input, output] = [&args.file, &destination].map(|path| fs::canonicalize(path).ok().filter(|it| it.is_file()));
    match input.is_some() && input == output {
        true => Err(Failure::usage(format!("the output would replace the program, {}", args.file.display()))),
        false => Ok(destination),
    }
}

/// The assembly or the executable. The IR never goes through `opt`, which revives pointers that were not relocated.
fn compile(args: &Args, emit: Emit, ir: &str, shell: &mut Shell) -> Result<Vec<u8>, Failure> {
    const TO_COMPILE: &str = "to turn IR into assembly";
    const TO_LINK: &str = "to build the runtime and link";
    if emit == Emit::Exe && args.cc.is_none() && !cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        return Err(Failure::usage(
            "executables are for x86-64 Linux: name a cross compiler with --cc, or use `llvet run`",
        ));
    }
    let trouble = |error| Failure::system("cannot use a temporary folder", &error);
    let folder = tempfile::tempdir().map_err(trouble)?;
    let [source, assembly, runtime, executable] =
        ["program.ll", "program.s", "runtime.c", "program"].map(|name| folder.path().join(name));
    fs::write(&source, ir).map_err(trouble)?;
    let mut llc = command(args.llc.as_deref(), "llc", TO_COMPILE)?;
    run_tool(llc.arg(&source).arg("-o").arg(&assembly), TO_COMPILE, shell)?;
    if emit == Emit::Asm {
        return fs::read(assembly).map_err(trouble);
    }
    fs::write(&runtime, llvet_langf::RUNTIME).map_err(trouble)?;
    let mut cc = command(args.cc.as_deref(), "cc", TO_LINK)?;
    // The stack maps hold absolute addresses, in a section that is read-only.
    run_tool(cc.args(["-no-pie", "-pthread"]).args([&assembly, &runtime]).arg("-o").arg(&executable), TO_LINK, shell)?;
    fs::read(executable).map_err(trouble)
}

/// The command that a flag gives, or else the newest `name` on PATH with `-O2`.
fn command(flag: Option<&str>, name: &str, purpose: &str) -> Result<Command, Failure> {
    let Some(text) = flag else {
        let mut command = Command::new(tool::find(name, purpose)?);
        command.arg("-O2");
        return Ok(command);
    };
    let words = tool::split_words(text).map_err(Failure::usage)?;
    let (program, options) = words.split_first().ok_or_else(|| Failure::usage(format!("--{name} needs a command")))?;
    let mut command = Command::new(program);
    command.args(options);
    Ok(command)
}

fn run_tool(command: &mut Command, purpose: &str, shell: &mut Shell) -> Result<(), Failure> {
    let program = PathBuf::from(command.get_program());
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| tool::cannot_start(&program, purpose, &error))?;
    String::from_utf8_lossy(&output.stderr).lines().for_each(|line| shell.say(&visible(line)));
    if output.status.success() {
        return Ok(());
    }
    let error = Diagnostic::error("compile", format!("{} failed {purpose} ({})", program.display(), output.status));
    Err(Failure::System(Box::new(error.note("LangF needs `llc` 16 or newer, and a C compiler for x86-64 Linux"))))
}

/// Lets whoever may read the file run it.
fn make_executable(path: &Path) -> std::io::Result<()> {
    let metadata = fs::metadata(path)?;
    #[cfg(unix)]
    if metadata.is_file() {
        use std::os::unix::fs::PermissionsExt;
        let mode = metadata.permissions().mode();
        fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}
