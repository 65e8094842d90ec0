; RUN: run %s
; EXPECT: exit 1
; WHY: glibc passes argc, argv and envp to each function of `.preinit_array` and `.init_array`.
@status = global i32 0
@hook = global ptr @early, section ".preinit_array"
define void @early(i32 %argc, ptr %argv, ptr %envp) {
  %end = getelementptr ptr, ptr %argv, i32 %argc
  %last = load ptr, ptr %end
  %first = load ptr, ptr %envp
  %ends = icmp eq ptr %last, null
  %status = select i1 %ends, i32 %argc, i32 9
  store i32 %status, ptr @status
  ret void
}
define i32 @main() {
  %status = load i32, ptr @status
  ret i32 %status
}
