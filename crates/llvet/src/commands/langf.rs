//! `llvet langf`

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use llvet::Release;
use llvet::langf::{Compiler, Product};

use crate::flags::parse_release;
use crate::terminal::output::{Kind, Outputs};
use crate::terminal::{Ending, Failure, Reporter};

/// Compile a program in LangF's CFG language to IR, assembly or an executable
///
/// Assembly needs `llc`, and an executable `cc` on x86-64 Linux too. `llvet run FILE.cfg` needs neither.
#[derive(clap::Args)]
pub struct Args {
    /// The program (`-` for standard input)
    pub(super) file: PathBuf,
    /// What to make [default: by OUT's extension, `.ll` or `.s`, and otherwise exe]
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Where to write it [default: standard output, or for an executable FILE's name without its extension]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the IR for this release of LLVM, from 10 to 22
    #[arg(long, value_name = "VERSION", value_parser = parse_release)]
    llvm: Option<Release>,
    /// The code generator with its options [default: the newest llc, or that of --llvm, with -O2]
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

pub fn run(args: Args, outputs: &mut Outputs, reporter: &Reporter) -> Result<Ending, Failure> {
    let emit = args.emit.unwrap_or(match args.output.as_deref().and_then(Path::extension).and_then(OsStr::to_str) {
        Some("ll") => Emit::Ll,
        Some("s") => Emit::Asm,
        _ => Emit::Exe,
    });
    let (kind, product) = match emit {
        Emit::Ll => (Kind::Ir, Product::Ir),
        Emit::Asm => (Kind::Assembly, Product::Assembly),
        Emit::Exe => (Kind::Executable, Product::Executable),
    };
    let output = outputs.claim(&destination(&args, emit)?, kind)?;
    let mut compiler = Compiler::new().watch(reporter.watcher());
    compiler = args.llvm.into_iter().fold(compiler, Compiler::release);
    compiler = args.llc.as_deref().into_iter().fold(compiler, Compiler::llc);
    compiler = args.cc.as_deref().into_iter().fold(compiler, Compiler::cc);
    let product = compiler.compile(&args.file, product)?;
    output.write(|out| out.write_all(&product))?;
    Ok(Ending::OK)
}

fn destination(args: &Args, emit: Emit) -> Result<PathBuf, Failure> {
    match (&args.output, args.file.extension().and(args.file.file_stem())) {
        (Some(path), _) => Ok(path.clone()),
        (None, _) if emit != Emit::Exe => Ok(PathBuf::from("-")),
        (None, Some(stem)) => Ok(Path::new(".").join(stem)),
        (None, None) => Err(Failure::usage("the executable needs a name: give -o OUT")),
    }
}
