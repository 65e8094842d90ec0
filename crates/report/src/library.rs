//! Tells the user's own source files from those of libraries, which a report passes by.

use std::path::{Path, PathBuf};

use llvet_ir::Node;

const ROOTS: [&str; 8] =
    ["/usr/include", "/usr/lib", "/usr/bin", "/usr/local/include", "/lib", "/bin", "/rustc", "/rust/deps"];
/// The folders of libraries that may lie anywhere.
const FOLDERS: [&str; 5] = ["/include/c++/", "/lib/clang/", "/rustlib/", "/.cargo/", "/src/catch2/"];
/// Test frameworks are mostly built with the project, so they go by these starts of their files' names.
const TEST_FRAMEWORKS: [&str; 9] = [
    "gtest-",
    "gtest.",
    "gtest_main.",
    "gmock-",
    "gmock.",
    "gmock_main.",
    "catch.hpp",
    "catch_amalgamated.",
    "doctest.h",
];

/// Where the file of a scope in the debug info was when it was compiled.
pub fn source_path(scope: Node<'_>) -> Option<PathBuf> {
    let file = scope.child("file")?;
    Some(Path::new(&*file.text("directory").unwrap_or_default()).join(&*file.text("filename")?))
}

/// Whether a file is a system header, or of Rust's standard library, a downloaded crate or a test framework.
pub fn is_library_file(path: &Path) -> bool {
    let (text, name) = (path.to_string_lossy(), path.file_name().unwrap_or_default().to_string_lossy());
    ROOTS.iter().any(|root| path.starts_with(root))
        || FOLDERS.iter().any(|folder| text.contains(folder))
        || TEST_FRAMEWORKS.iter().any(|start| name.starts_with(start))
}
