; WHY: An assertion runs in the part of the module that it needs, which includes constructors and sections.
%pair = type { i32, [2 x i8] }

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
@state = internal global %pair { i32 0, [2 x i8] c"ab" }
@first = constant i32 1, section "numbers"
@second = constant i32 2, section "numbers"
@__start_numbers = external global i32
@0 = private constant ptr blockaddress(@1, %target)

define internal void @start() {
  store i32 7, ptr @state
  ret void
}

define i32 @started() {
  %value = load i32, ptr @state, !range !0
  ret i32 %value
}

define i32 @second_in_section() {
  %at = getelementptr i32, ptr @__start_numbers, i64 1
  %value = load i32, ptr %at
  ret i32 %value
}

define i32 @1() {
  %address = load ptr, ptr @0
  indirectbr ptr %address, [label %target]
target:
  ret i32 3
}

!0 = !{i32 0, i32 10}

; ASSERT EQ: i32 7 = call i32 @started()
; ASSERT EQ: i32 2 = call i32 @second_in_section()
; ASSERT EQ: i32 3 = call i32 @1()
