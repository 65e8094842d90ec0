//! The checked C library and language runtimes (internal to llvet).
