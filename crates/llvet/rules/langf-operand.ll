; EXPECT: ub langf-operand
declare ptr addrspace(1) @_langf_chr(ptr addrspace(1))
declare ptr addrspace(1) @_langf_concat(ptr addrspace(1), ptr addrspace(1))

define i32 @main() {
  %number = inttoptr i64 131 to ptr addrspace(1)
  %letter = call ptr addrspace(1) @_langf_chr(ptr addrspace(1) %number)
  call ptr addrspace(1) @_langf_concat(ptr addrspace(1) %letter, ptr addrspace(1) %number) ; <- here
  ; twin: call ptr addrspace(1) @_langf_concat(ptr addrspace(1) %letter, ptr addrspace(1) %letter)
  ret i32 0
}
