//! Tells you what your LLVM IR means, without linking LLVM.
