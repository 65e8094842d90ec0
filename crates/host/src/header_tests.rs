//! Compares the declared signatures with those that clang finds in the C library's headers.

use std::process::Command;

use llvet_ir::{FileId, Module, TypeData};
use llvet_machine::Kind;
use llvet_semantics::decoded::Triple;
use rustc_hash::FxHashSet;

use crate::call::{ByteOrder, Target, Type};
use crate::system::plain_declarations;

const HEADERS: &str = "argz arpa/inet assert fts ftw grp iconv mntent obstack sys/fsuid sys/statvfs sys/vfs sys/xattr utmp utmpx \
     complex ctype dirent dlfcn err errno error execinfo fcntl fenv fnmatch getopt \
    glob inttypes langinfo libintl link locale malloc math poll pthread pwd regex sched search semaphore setjmp signal \
    stdio stdio_ext stdlib string strings sys/auxv sys/file sys/ioctl sys/mman sys/random sys/resource sys/select \
    sys/sendfile sys/stat sys/sysinfo sys/time sys/times sys/uio sys/utsname sys/wait syslog termios threads time \
    uchar unistd unwind utime wchar wctype";

/// What clang prints for the headers and then `code`.
fn clang(triple: &str, action: &[&str], code: &str) -> String {
    let includes: String = HEADERS.split_ascii_whitespace().map(|name| format!("#include <{name}.h>\n")).collect();
    let file = tempfile::NamedTempFile::with_suffix(".c").unwrap();
    std::fs::write(&file, includes + code).unwrap();
    let mut command = Command::new("clang-22");
    command.arg(format!("--target={triple}")).args(["-D_GNU_SOURCE", "-w", "-o-"]).args(action).arg(file.path());
    let output = command.output().expect("clang-22 starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A module that declares every function of ours that the headers have.
fn declared_by_headers(triple: &str) -> Module {
    let headers = clang(triple, &["-E", "-P"], "");
    let before_parameters = headers.split(" (").filter_map(|text| text.rsplit([' ', '*', '\n']).next());
    let known: FxHashSet<_> = before_parameters.collect();
    let names = plain_declarations().flat_map(|declaration| declaration.names()).filter(|name| known.contains(name));
    let code = format!("void *all[] = {{ {} }};", names.collect::<Vec<_>>().join(", "));
    llvet_ir::parse(&clang(triple, &["-S", "-emit-llvm"], &code), FileId(0)).unwrap()
}

fn kind_of(module: &Module, ty: llvet_ir::Type) -> Kind {
    match module[ty] {
        TypeData::Void => Kind::Void,
        TypeData::Int(width) => Kind::Int(width),
        TypeData::Pointer(_) => Kind::Pointer,
        TypeData::Float(float) => Kind::Float(float.bits()),
        _ => Kind::Other,
    }
}

fn assert_signatures_agree(triple: &str) {
    let (module, target) = (declared_by_headers(triple), Target::of(Triple::named(triple), 64, ByteOrder::Little));
    let mut compared = 0;
    for declaration in plain_declarations().filter(|declaration| target.is_among(declaration.targets)) {
        let signature = declaration.signature;
        for name in declaration.names() {
            let Some(theirs) = module.find_global(name).and_then(|global| module.function(global)) else { continue };
            // A signature lists the members of an array one by one, unless that is a complex number as a whole.
            let is_whole = signature.parameters.iter().any(|ty| matches!(ty, Type::FloatComplex | Type::LongComplex));
            let members = |param: &llvet_ir::Param| match module[param.ty] {
                TypeData::Array { element, length } if !is_whole => vec![element; length as usize],
                _ => vec![param.ty],
            };
            let params: Vec<_> = theirs.params.iter().flat_map(members).collect();
            assert_eq!(params.len(), signature.parameters.len(), "{name}");
            for (&param, &ty) in params.iter().zip(signature.parameters) {
                // A member may be of either kind, and a type that is not known on the target is never compared.
                let is_long = ty == Type::IntOrLong && kind_of(&module, param) == Kind::Int(64);
                if ty != Type::Member && !is_long && target.kind_of(ty) != Kind::Void {
                    assert_eq!(kind_of(&module, param), target.kind_of(ty), "a parameter of {name}");
                }
            }
            assert_eq!(kind_of(&module, theirs.result), target.kind_of(signature.result), "the result of {name}");
            compared += 1;
        }
    }
    assert!(compared > 800, "only {compared} functions were found");
}

#[test]
#[ignore = "needs clang"]
fn signatures_agree_with_the_headers_of_x86_64() {
    assert_signatures_agree("x86_64-linux-gnu");
}

#[test]
#[ignore = "needs clang and the AArch64 headers of glibc"]
fn signatures_agree_with_the_headers_of_aarch64() {
    assert_signatures_agree("aarch64-linux-gnu");
}
