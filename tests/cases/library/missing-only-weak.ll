; RUN: verify --missing %s
; EXPECT: valid
; STDOUT: variable optional (weak)
; WHY: A weak import that llvet lacks is null, so a run does not need it.
@optional = extern_weak global i32
@address = global ptr @optional
