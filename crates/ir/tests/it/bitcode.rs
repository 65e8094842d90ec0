//! Bitcode gives the module that its text gives, and a damaged file gets an error.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use llvet_ir::bitcode::{self, Error, Fault};
use llvet_ir::{FileId, Location, Module, STACK_SIZE, print, verify};

use crate::bitcode_writer::{Item, file, record};
use crate::text::{self, with_stack};

const SAMPLES: [&str; 4] = ["llvm-10", "llvm-14", "llvm-22", "wrapped"];

const TYPES: u64 = 17;
const CONSTANTS: u64 = 11;
const BODY: u64 = 12;

fn sample(name: &str, extension: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/bitcode/{name}.{extension}"))).unwrap()
}

fn read(bytes: &[u8]) -> Result<Module, Error> {
    Ok(bitcode::split(bytes)?[0].read(FileId(0))?.module)
}

/// The text of a module. Typed pointers decide the order of its structs, so those are sorted.
fn comparable(module: &Module) -> Vec<String> {
    let (mut structs, rest): (Vec<_>, Vec<_>) =
        print(module).lines().map(str::to_owned).partition(|it| it.starts_with('%'));
    structs.sort();
    [structs, rest].concat()
}

#[track_caller]
fn assert_same(bitcode: &[u8], text: &str, name: &str) {
    let module = read(bitcode).unwrap_or_else(|error| panic!("{name}: {error}"));
    let (found, wanted) = (comparable(&module), comparable(&text::read(text)));
    assert_eq!(found.iter().zip(&wanted).find(|(found, wanted)| found != wanted), None, "{name}");
    assert_eq!(found.len(), wanted.len(), "{name}");
    assert_eq!(locations(&module), locations(&text::read(&print(&module))), "{name}");
}

/// Those of everything that has a line of its own.
fn locations(module: &Module) -> Vec<Location> {
    let mut all: Vec<Location> = module.types.named_structs().iter().map(|&(_, location)| location).collect();
    all.extend(module.comdats.values().map(|comdat| comdat.location));
    all.extend(module.globals.iter().map(|(_, data)| data.location));
    all.extend(module.named_metadata.iter().map(|named| named.location));
    for (_, function) in module.functions() {
        all.extend(function.layout.blocks().map(|block| function[block].location));
        for inst in function.layout.insts() {
            all.push(function[inst].location);
            all.extend(function[inst].debug_records.iter().map(|record| record.location));
            all.extend(function[inst].attachments.iter().map(|(_, node)| module.node(node).location));
        }
    }
    all.sort();
    all
}

#[test]
fn compiled_samples_give_the_module_of_their_text() {
    for name in SAMPLES {
        assert_same(&sample(name, "bc"), &String::from_utf8(sample(name, "ll")).unwrap(), name);
        let findings = verify::verify(&read(&sample(name, "bc")).unwrap());
        assert_eq!(findings, [], "{name}");
    }
    let text = String::from_utf8(sample("llvm-22", "ll")).unwrap();
    assert_eq!(print(&read(&sample("llvm-22", "bc")).unwrap()), text::reprint(&text));
}

#[test]
fn joined_files_give_each_module() {
    let joined = [sample("llvm-14", "bc"), vec![0; 8], sample("llvm-22", "bc")].concat();
    let units = bitcode::split(&joined).unwrap();
    let printed: Vec<_> = units.iter().map(|unit| print(&unit.read(FileId(0)).unwrap().module)).collect();
    assert_eq!(printed, ["llvm-14", "llvm-22"].map(|name| print(&read(&sample(name, "bc")).unwrap())));
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    for name in ["llvm-22", "wrapped"] {
        let whole = sample(name, "bc");
        // A wrapper ends in padding.
        for length in (4..whole.len() - 16).step_by(13) {
            let error = read(&whole[..length]).expect_err(name);
            assert!(error.to_string().contains("cut short") && error.offset <= length, "{name}, {length}: {error}");
        }
    }
}

#[test]
fn a_flipped_bit_gives_a_located_error_or_a_module() {
    let mut refused = 0;
    for name in ["llvm-10", "llvm-22"] {
        let mut bytes = sample(name, "bc");
        for bit in (32..bytes.len() * 8).step_by(331) {
            bytes[bit / 8] ^= 1 << (bit % 8);
            match read(&bytes) {
                Ok(module) => drop((verify::verify(&module), print(&module))),
                Err(error) => {
                    assert!(error.offset <= bytes.len(), "{name}, {bit}: {error}");
                    refused += 1;
                }
            }
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
    }
    assert!(refused > 100, "{refused}");
}

/// A module with `define void @a()`, whose body has these records before its `ret`. Type 2 is `i32`, and value 1 a zero.
fn function_with(producer: &str, instructions: Vec<Item>) -> Result<Module, Error> {
    let types = Item::Block(TYPES, vec![record(2, &[]), record(21, &[0, 0]), record(7, &[32])]);
    let mut body = vec![record(1, &[1]), Item::Block(CONSTANTS, vec![record(1, &[2]), record(2, &[])])];
    body.extend(instructions.into_iter().chain([record(10, &[])]));
    read(&file(producer, vec![types, record(8, &[0, 1, 1, 0, 0, 0, 0, 0, 0, 0]), Item::Block(BODY, body)]))
}

#[test]
fn what_a_newer_producer_adds_is_never_passed_over() {
    let add = |rest: &[u64]| vec![record(2, &[&[1, 1, 0], rest].concat())];
    assert!(print(&function_with("LLVM31.0.0", add(&[2, 0])).unwrap()).contains("add nsw i32 0, 0"));
    for (instructions, what) in [
        (add(&[4]), "flag of 'add'"),
        (add(&[2, 1]), "further operands of an instruction"),
        (vec![record(99, &[])], "instruction record 99"),
        (vec![Item::Block(77, Vec::new())], "block 77"),
    ] {
        let error = function_with("LLVM31.0.0", instructions).unwrap_err();
        assert_eq!((error.fault, error.detail.as_str(), error.is_foreign()), (Fault::Unknown, what, true));
        assert!(error.to_string().contains("written by LLVM31.0.0"), "{error}");
    }
    let error = function_with("LLVM17.0.1", vec![record(99, &[])]).unwrap_err();
    assert!(!error.is_foreign() && error.to_string().starts_with("the bitcode is damaged at byte"), "{error}");
}

#[test]
fn numbers_that_name_nothing_are_refused() {
    for (instruction, detail) in [
        (record(2, &[u32::MAX.into(), 2, 1, 0]), "value 3 is used and never defined"),
        (record(11, &[5]), "there is no block 5"),
        (record(3, &[1, 40, 0]), "there is no type 40"),
        (record(1, &[1 << 40]), "a function does not have as many blocks as it declares"),
        (record(26, &[1, 0]), "'extractvalue' names a member that its operand does not have"),
    ] {
        assert_eq!(function_with("LLVM22.1.0", vec![instruction]).unwrap_err().detail, detail);
    }
}

/// A variable whose initializer is the last of `count` constants. Each is made by `next` from the number of the one before.
fn chain(count: u64, next: impl Fn(u64) -> Item) -> Result<Module, Error> {
    let types = Item::Block(TYPES, vec![record(7, &[64]), record(25, &[0])]);
    let mut constants = vec![record(1, &[0]), record(11, &[9, 1, 0])];
    constants.extend((1..count).map(next));
    read(&file(
        "LLVM14.0.6",
        vec![types, record(7, &[0, 1, 0, 2, count + 1, 0, 0, 0]), Item::Block(CONSTANTS, constants)],
    ))
}

#[test]
fn a_small_file_is_held_to_the_limits_of_text() {
    with_stack(STACK_SIZE, || {
        let doubled = |operator| move |last| record(10, &[operator, last, last]);
        assert!(print(&chain(3, doubled(0)).unwrap()).contains("add (i64 add (i64 ptrtoint"));
        let deep = |last| record(10, &[0, last, 1]);
        assert!(chain(4000, deep).is_ok());
        let pairs = (0..60).map(|last| record(18, &[0, last, last]));
        let wide_type = vec![Item::Block(TYPES, [record(7, &[8])].into_iter().chain(pairs).collect())];
        let wide_type = wide_type.into_iter().chain([record(7, &[0, 1, 60, 2, 0, 0, 0, 0])]).collect();
        for (result, limit) in [
            (chain(60, doubled(0)), "1 GiB"),
            (chain(23, doubled(2)), "too many instructions"),
            (chain(5000, deep), "4096 levels"),
            (read(&file("LLVM22.1.0", wide_type)), "1 GiB"),
        ] {
            let error = result.map(drop).unwrap_err();
            assert!(error.fault == Fault::Limit && error.detail.contains(limit), "{error}");
        }
        assert_eq!(chain(2, |last| record(10, &[0, last, last + 1])).unwrap_err().detail, "a constant contains itself");
    });
}

#[test]
fn a_stale_layout_means_what_it_means_to_its_producer() {
    let text = |code, text: &str| Item::Record(code, text.bytes().map(u64::from).collect());
    let layout = |producer| {
        let target = vec![text(2, "x86_64-linux-gnu"), text(3, "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-S128")];
        read(&file(producer, target)).unwrap().data_layout().int_align(128).abi.bytes()
    };
    assert_eq!(["LLVM17.0.6", "LLVM18.1.0"].map(layout), [8, 16]);
}

#[test]
fn what_zig_writes_and_llvm_overlooks_is_read() {
    let (types, no_alignment) = (vec![record(7, &[8]), record(25, &[0]), record(21, &[0, 0, 1])], [1, 1, 1, 1, 0]);
    let module = vec![
        Item::Block(TYPES, types.into_iter().chain([Item::TwoArrays]).collect()),
        Item::Block(10, vec![record(3, &no_alignment)]),
        Item::Block(9, vec![record(2, &[1])]),
        record(8, &[0, 1, 2, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]),
    ];
    assert_eq!(print(&read(&file("zig 0.17.1", module)).unwrap()), "declare i8 @a(ptr)\n");
}

#[test]
fn functions_share_a_location_that_they_both_spell_out() {
    let scope = Item::Block(15, vec![record(3, &[])]);
    let body = || Item::Block(BODY, vec![record(1, &[1]), record(10, &[]), record(35, &[7, 1, 1, 0, 0])]);
    let function = |name| record(8, &[name, 1, 1, 0, 0, 0, 0, 0, 0, 0]);
    let types = Item::Block(TYPES, vec![record(2, &[]), record(21, &[0, 0])]);
    let module = read(&file("LLVM22.1.0", vec![types, function(0), function(1), scope, body(), body()])).unwrap();
    assert_eq!(print(&module).matches("ret void, !dbg !0").count(), 2);
}

fn text_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { text_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

#[test]
#[ignore = "needs llvm-as and llvm-dis of LLVM 14, 16, 19 and 22"]
fn the_project_s_modules_read_as_llvm_dis_prints_them() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = [here.join("tests"), here.join("../../tests/cases/verify")].map(|it| text_files(&it)).concat();
    paths.retain(|path| !fs::read_to_string(path).unwrap_or_default().starts_with("; EXPECT: invalid"));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("assembled.bc");
    for release in [14, 16, 19, 22] {
        let mut compared = 0;
        for path in &paths {
            let assembled =
                Command::new(format!("llvm-as-{release}")).arg(path).arg("-o").arg(&scratch).output().unwrap();
            if assembled.status.success() {
                let text =
                    Command::new(format!("llvm-dis-{release}")).arg(&scratch).args(["-o", "-"]).output().unwrap();
                let name = format!("{} through LLVM {release}", path.display());
                assert_same(&fs::read(&scratch).unwrap(), &String::from_utf8_lossy(&text.stdout), &name);
                compared += 1;
            }
        }
        assert!(compared >= 10, "LLVM {release} took only {compared}");
    }
}
