; EXPECT: ub mismatched-free
declare ptr @_Znam(i64)    ; operator new[]
declare void @_ZdlPv(ptr)  ; operator delete
declare void @_ZdaPv(ptr)  ; operator delete[]

define i32 @main() {
  %array = call ptr @_Znam(i64 16)
  call void @_ZdlPv(ptr %array) ; <- here
  ; twin: call void @_ZdaPv(ptr %array)
  ret i32 0
}
