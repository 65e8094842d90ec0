//! LLVM IR in memory: reading, verifying, linking and printing (internal to llvet).
