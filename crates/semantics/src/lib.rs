//! What each LLVM operation means (internal to llvet).
