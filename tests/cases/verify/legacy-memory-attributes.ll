; EXPECT: valid
; WHY: Memory effects are separate function attributes, not memory(...).
; LLVM: 13 14
declare i32 @a(i32) readnone nounwind
declare i32 @b(i8* nocapture) #0
declare void @c(i8* nocapture writeonly) argmemonly writeonly
declare void @d() inaccessiblememonly
declare void @e(i8*) inaccessiblemem_or_argmemonly
attributes #0 = { argmemonly readonly uwtable "no-frame-pointer-elim"="true" }
