//! The command sees only the public library, and each Cargo feature compiles only what it needs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::layers::files_under;

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// The words of a source file that reach past the public API. The binary shares the library's dependencies, so the
/// compiler would allow them.
fn trespasses(code: &str) -> Vec<&str> {
    let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
    let mut found: Vec<_> = words.filter(|word| word.starts_with("llvet_")).collect();
    found.extend(["mod api", "#[path", "include!"].into_iter().filter(|text| code.contains(text)));
    found
}

#[test]
fn the_command_names_no_internal_crate() {
    assert_eq!(trespasses("use llvet::Run;\nlet x = llvet_ir::print(m);\nmod api;"), ["llvet_ir", "mod api"]);
    let source = Path::new(PACKAGE).join("src");
    let mut files = files_under(&source);
    files.retain(|path| !path.starts_with(source.join("api")) && *path != source.join("lib.rs"));
    assert!(files.contains(&source.join("commands/run.rs")));
    for path in files {
        assert_eq!(trespasses(&fs::read_to_string(&path).unwrap()), [""; 0], "in {}", path.display());
    }
}

#[test]
fn the_library_hides_nothing_and_passes_on_only_the_builder_s_public_types() {
    for path in files_under(&Path::new(PACKAGE).join("src")) {
        let code = fs::read_to_string(&path).unwrap();
        assert!(!code.contains("doc(hidden)"), "in {}", path.display());
        for rest in code.split("pub use llvet_").skip(1) {
            let names = rest.split(';').next().unwrap();
            let is_public = names.starts_with("builder::") && !names.contains('*') && !names.contains("internal");
            assert!(is_public, "{} passes on llvet_{names}", path.display());
        }
    }
}

/// The crates that a user of these features compiles, those for build scripts and macros included.
fn crates_of(features: &str) -> BTreeSet<String> {
    let flags = "tree --offline --package llvet --no-default-features --edges normal,build --prefix none --features";
    let output =
        Command::new(env!("CARGO")).current_dir(PACKAGE).args(flags.split(' ')).arg(features).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn a_feature_brings_only_the_heavy_crates_that_it_needs() {
    let heavy = [
        "llvet-fast",
        "llvet-machine",
        "llvet-host",
        "llvet-process",
        "batsat",
        "llvet-refine",
        "clap",
        "cranelift-codegen",
    ];
    let cases = [
        ("", &heavy[..0]),
        ("reports", &heavy[..0]),
        ("run", &heavy[..4]),
        ("load", &heavy[3..4]),
        ("tools", &heavy[..6]),
        ("cli", &heavy[..7]),
        ("default", &heavy[..]),
    ];
    for (feature, expected) in cases {
        let crates = crates_of(feature);
        assert_eq!(heavy.into_iter().filter(|name| crates.contains(*name)).collect::<Vec<_>>(), expected, "{feature}");
    }
    let own: Vec<_> = crates_of("").into_iter().filter(|name| name.starts_with("llvet")).collect();
    assert_eq!(own, ["llvet", "llvet-builder", "llvet-ir"]);
}
