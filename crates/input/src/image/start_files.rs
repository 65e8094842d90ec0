//! What the system's start files add to a library, so that its exit handlers run when it is finalised.
//!
//! The loader's handler, which runs every image's destructors, is registered after the libraries have started. So the
//! executable's destructors may still use a library's static objects.

use llvet_diagnostic::{Author, Failure, Reporter};
use llvet_ir::Module;

use crate::load::parse_text;

/// As the first of the library's destructors with the usual priority, `finalise` runs after the others.
const OF_LIBRARY: &str = r#"
@__dso_handle = weak hidden global i8 0
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @finalise, ptr null }]

define weak hidden i32 @atexit(ptr %handler) {
  %status = call i32 @__cxa_atexit(ptr %handler, ptr null, ptr @__dso_handle)
  ret i32 %status
}

define internal void @finalise() {
  call void @__cxa_finalize(ptr @__dso_handle)
  ret void
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare void @__cxa_finalize(ptr)
"#;

/// Its priority is the last that a library is given.
const OF_LOADER: &str = r#"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 100, ptr @end_loading, ptr null }]

define internal void @end_loading() {
  call i32 @__cxa_atexit(ptr @_dl_fini, ptr null, ptr null)
  ret void
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare void @_dl_fini(ptr)
"#;

const OF_MISSING_CONSTRUCTORS: &str = r#"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 0, ptr @start, ptr null }]

define internal void @start() {
  call void @missing()
  ret void
}

declare void @missing()
"#;

/// It calls `@missing` before any other constructor runs.
pub(super) fn of_missing_constructors(reporter: &mut Reporter) -> Result<Module, Failure> {
    read(OF_MISSING_CONSTRUCTORS, reporter)
}

/// To be read before the objects of a library.
pub(super) fn of_library(reporter: &mut Reporter) -> Result<Module, Failure> {
    read(OF_LIBRARY, reporter)
}

/// To be read after all libraries, and before the executable.
pub(super) fn of_loader(reporter: &mut Reporter) -> Result<Module, Failure> {
    read(OF_LOADER, reporter)
}

fn read(text: &str, reporter: &mut Reporter) -> Result<Module, Failure> {
    let name = reporter.sources.unused_name("<start files>");
    Ok(parse_text(name, Author::Compiler, text.into(), reporter)?.module)
}
