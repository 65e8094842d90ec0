//! The memory model and engines that run LLVM IR (internal to llvet).
