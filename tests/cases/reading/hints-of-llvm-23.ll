; EXPECT: exit 0
; WHY: These forms change nothing that a defined program does.
module asm(target_features: "+sse2", target_cpu: "x86-64") ""

@nulls = global <2 x ptr> splat (ptr null)

define i32 @read(ptr nofreeobj %p) noipa nooutline sanitize_concurrency denormal_fpenv(ieee) "uniform-work-group-size"
    memory(read, target_mem: none) align 4 prefalign(16) !callgraph !{!"type"} {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @main() {
  %a = call i32 @read(ptr @nulls)
  %ok0 = icmp eq i32 %a, 0
  call void @llvm.assume(i1 %ok0)
  ret i32 0
}
