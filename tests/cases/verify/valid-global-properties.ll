; EXPECT: valid
; WHY: Globals take linkage, visibility, storage and placement properties.
source_filename = "dir\5Cfile.c"
target datalayout = "e-m:e-p:64:64-p1:32:32:32:32-i64:64-n8:16:32:64-S128-ni:2"
target triple = "x86_64-unknown-linux-gnu"
module asm "# first"
module asm "# second"
@a = private unnamed_addr constant i8 0, section ".rodata.a", align 4294967296
@b = weak_odr dso_local protected thread_local(initialexec) local_unnamed_addr global i8 0
@c = extern_weak hidden global i8
@d = common global i8 0, align 1
@e = available_externally addrspace(1) externally_initialized global i8 0
@f = external dllimport global i8
@g = linkonce global i8 0, partition "p", code_model "large", no_sanitize_address
@h = global i8 0, !note !0 #0
@llvm.used = appending global [1 x ptr] [ptr @a], section "llvm.metadata"
@llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
attributes #0 = { "data-section"="d" }
!0 = !{}
