//! A program reaches the host's files only under the folders that it was granted.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use llvet_machine::{EngineKind, Outcome};
use llvet_run::{Grant, Right};
use tempfile::TempDir;

use crate::harness::{Ending, Program};

/// A host folder that holds `outside` and the granted folder `granted`, which holds `inside`.
struct Host(TempDir, Right);

impl Host {
    fn new() -> Self {
        let host = Self(TempDir::new().unwrap(), Right::ReadAndWrite);
        fs::create_dir(host.path("granted")).unwrap();
        fs::write(host.path("granted/inside"), "in").unwrap();
        fs::write(host.path("outside"), "out").unwrap();
        host
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    /// Runs `body`, in which `%a` and `%b` are the two paths and `%r` is the status.
    fn run(&self, body: &str, paths: [&str; 2]) -> Ending {
        let mut program = Program::new(&format!(
            "declare i32 @open(ptr, i32, ...)
            declare i64 @read(i32, ptr, i64)
            declare i64 @write(i32, ptr, i64)
            declare i32 @symlink(ptr, ptr)
            declare i32 @link(ptr, ptr)
            declare i32 @rename(ptr, ptr)
            declare i32 @unlink(ptr)
            declare i32 @lutimes(ptr, ptr)
            declare i32 @mkdir(ptr, i32)
            declare i32 @chmod(ptr, i32)
            declare i32 @fchmod(i32, i32)
            declare i32 @truncate(ptr, i64)
            declare i32 @utime(ptr, ptr)
            declare i32 @access(ptr, i32)
            declare ptr @__errno_location()
            define i32 @main(i32 %count, ptr %args) {{
              %first = getelementptr ptr, ptr %args, i64 1
              %second = getelementptr ptr, ptr %args, i64 2
              %a = load ptr, ptr %first
              %b = load ptr, ptr %second
              {body}
              ret i32 %r
            }}"
        ));
        program.grants = vec![Grant::open(&self.path("granted"), self.1).unwrap()];
        program.args = paths.map(|name| self.path(name).display().to_string()).into();
        program.run_on(EngineKind::Fast, 0)
    }

    fn text(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.path(name)).ok()
    }
}

/// Gives the length of the file `%b`, or -1.
const MEASURE: &str = "%file = call i32 (ptr, i32, ...) @open(ptr %b, i32 0)
    %buffer = alloca [8 x i8]
    %length = call i64 @read(i32 %file, ptr %buffer, i64 8)
    %r = trunc i64 %length to i32";

/// Creates or replaces the file `%b`, with the text "/".
const WRITE: &str = "%file = call i32 (ptr, i32, ...) @open(ptr %b, i32 577, i32 420)
    %length = call i64 @write(i32 %file, ptr %b, i64 1)
    %r = trunc i64 %length to i32";

#[test]
fn a_granted_folder_is_the_hosts_own() {
    let host = Host::new();
    symlink("inside", host.path("granted/link")).unwrap();
    for name in ["granted/inside", "granted/../granted/./inside", "granted/link"] {
        let ending = host.run(MEASURE, ["", name]);
        assert_eq!((ending.status(), ending.hints.len()), (2, 0), "{name}");
    }
    assert_eq!(host.run(WRITE, ["", "granted/new"]).status(), 1);
    assert_eq!(host.text("granted/new").as_deref(), Some("/"));
}

#[test]
fn no_path_leads_out_of_it() {
    let host = Host::new();
    symlink("../outside", host.path("granted/relative")).unwrap();
    symlink(host.path("outside"), host.path("granted/absolute")).unwrap();
    symlink("..", host.path("granted/up")).unwrap();
    for name in ["outside", "granted/../outside", "granted/relative", "granted/absolute", "granted/up/outside"] {
        assert_eq!(host.run(MEASURE, ["", name]).status(), -1, "{name}");
        // The write makes a file in memory.
        assert_eq!(host.run(WRITE, ["", name]).status(), 1, "{name}");
        assert_eq!(host.text("outside").as_deref(), Some("out"), "{name}");
    }
    assert_eq!(host.run("%r = call i32 @unlink(ptr %b)", ["", "granted/up/outside"]).status(), -1);
    assert_eq!(host.text("outside").as_deref(), Some("out"));
}

#[test]
fn the_program_cannot_make_a_way_out() {
    for function in ["symlink", "link", "rename"] {
        let host = Host::new();
        let body = format!("call i32 @{function}(ptr %a, ptr %b)\n{MEASURE}");
        assert_eq!(host.run(&body, ["outside", "granted/way"]).status(), -1, "{function}");
        assert_eq!(host.run(&body, ["granted/inside", "granted/other"]).status(), 2, "{function}");
        host.run(&format!("%r = call i32 @{function}(ptr %a, ptr %b)"), ["granted/other", "new"]).status();
        assert!(fs::symlink_metadata(host.path("new")).is_err(), "{function}");
    }
}

#[test]
fn the_times_of_a_symbolic_link_on_the_host_are_its_own() {
    let host = Host::new();
    symlink("../outside", host.path("granted/link")).unwrap();
    let modified = |name| fs::symlink_metadata(host.path(name)).unwrap().modified().unwrap();
    let before = modified("outside");
    let body = "%times = alloca [4 x i64]\nstore [4 x i64] zeroinitializer, ptr %times\n%r = call i32 @lutimes(ptr %a, ptr %times)";
    assert_eq!(host.run(body, ["granted/link", ""]).status(), 0);
    assert_eq!((modified("granted/link"), modified("outside")), (std::time::UNIX_EPOCH, before));
}

#[test]
fn a_symbolic_link_on_the_host_gets_no_second_name() {
    let host = Host::new();
    symlink("../outside", host.path("granted/link")).unwrap();
    let outcome = host.run("%r = call i32 @link(ptr %a, ptr %b)", ["granted/link", "granted/new"]).run.outcome;
    assert!(matches!(outcome, Outcome::Unsupported(_)), "{outcome:?}");
    assert!(fs::symlink_metadata(host.path("granted/new")).is_err());
}

#[test]
fn a_refused_host_path_gets_a_hint_and_a_missing_one_does_not() {
    let host = Host::new();
    let flag = format!("`--dir {}`", host.path("outside").parent().map(Path::display).unwrap());
    let hints = host.run(MEASURE, ["", "outside"]).hints;
    assert!(hints.len() == 1 && hints[0].contains(&flag), "{hints:?}");
    assert!(host.run(MEASURE, ["", "granted/missing"]).hints.is_empty());
}

#[test]
fn a_folder_that_may_only_be_read_is_as_a_read_only_disk() {
    const EROFS: i32 = 30;
    let host = Host(Host::new().0, Right::Read);
    let before = fs::metadata(host.path("granted/inside")).unwrap();
    assert_eq!(host.run(MEASURE, ["", "granted/inside"]).status(), 2);
    for change in [
        "call i32 (ptr, i32, ...) @open(ptr %a, i32 1)",
        "call i32 (ptr, i32, ...) @open(ptr %b, i32 64, i32 420)",
        "call i32 @unlink(ptr %a)",
        "call i32 @rename(ptr %a, ptr %b)",
        "call i32 @link(ptr %a, ptr %b)",
        "call i32 @symlink(ptr %a, ptr %b)",
        "call i32 @mkdir(ptr %b, i32 511)",
        "call i32 @chmod(ptr %a, i32 0)",
        "call i32 @truncate(ptr %a, i64 0)",
        "call i32 @utime(ptr %a, ptr null)",
        "call i32 @access(ptr %a, i32 2)",
        "%file = call i32 (ptr, i32, ...) @open(ptr %a, i32 0)\ncall i32 @fchmod(i32 %file, i32 0)",
    ] {
        let body = format!("{change}\n%errno = call ptr @__errno_location()\n%r = load i32, ptr %errno");
        assert_eq!(host.run(&body, ["granted/inside", "granted/new"]).status(), EROFS, "{change}");
    }
    let after = fs::metadata(host.path("granted/inside")).unwrap();
    assert_eq!((after.permissions(), after.modified().unwrap()), (before.permissions(), before.modified().unwrap()));
    assert_eq!(
        (host.text("granted/inside").as_deref(), fs::read_dir(host.path("granted")).unwrap().count()),
        (Some("in"), 1)
    );
}

#[test]
fn a_file_that_vanishes_with_the_run_gets_a_hint() {
    let host = Host::new();
    let flag = format!("`--dir {}`", host.path("outside").parent().map(Path::display).unwrap());
    let hints = host.run(WRITE, ["", "new"]).hints;
    assert!(hints.len() == 1 && hints[0].contains("only in memory") && hints[0].contains(&flag), "{hints:?}");
    assert!(host.run(&format!("{WRITE}\ncall i32 @unlink(ptr %b)"), ["", "new"]).hints.is_empty());
    assert!(host.run(WRITE, ["", "granted/new"]).hints.is_empty());
}
