; EXPECT: ub dynamic-type
; WHY: This is clang's check of a call of a member function of `Cat`.
@_ZTVN10__cxxabiv117__class_type_infoE = external global [0 x ptr]
@_ZTS3Cat = constant [5 x i8] c"3Cat\00"
@_ZTS3Dog = constant [5 x i8] c"3Dog\00"
@_ZTI3Cat = constant { ptr, ptr } { ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 2), ptr @_ZTS3Cat }
@_ZTI3Dog = constant { ptr, ptr } { ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i64 2), ptr @_ZTS3Dog }
@_ZTV3Cat = constant [3 x ptr] [ptr null, ptr @_ZTI3Cat, ptr null]
@_ZTV3Dog = constant [3 x ptr] [ptr null, ptr @_ZTI3Dog, ptr null]
@type = constant { i16, i16, [6 x i8] } { i16 -1, i16 0, [6 x i8] c"'Cat'\00" }
@check = global { ptr, i32, i32, ptr, ptr, i8 } { ptr null, i32 0, i32 0, ptr @type, ptr @_ZTI3Cat, i8 4 }

declare void @__ubsan_handle_dynamic_type_cache_miss(ptr, i64, i64)

define i32 @main() {
  %pet = alloca ptr
  store ptr getelementptr (ptr, ptr @_ZTV3Dog, i64 2), ptr %pet
  ; twin: store ptr getelementptr (ptr, ptr @_ZTV3Cat, i64 2), ptr %pet
  %address = ptrtoint ptr %pet to i64
  call void @__ubsan_handle_dynamic_type_cache_miss(ptr @check, i64 %address, i64 0) ; <- here
  ret i32 0
}
