; RUN: run %s
; EXPECT: exit 42
; RUN: diff %s --opt 'opt-22 -passes=ipsccp'
; NEEDS: opt-22
; EXPECT: miscompiled
; RUN: diff %s --opt 'opt-19 -passes=ipsccp'
; NEEDS: opt-19
; EXPECT: agrees
; SYMPTOM: wrong-value
; Must exit with 42. After opt 22.1.8 -passes=ipsccp, %a is taken to be always 1.
@cell = global i32 42
@count = global i32 3
@out = global i32 0

define internal void @f(i32 %n, i32 %a, i32 %b) {
entry:
  store i32 %a, ptr @out
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %step
step:
  %v = load i32, ptr @cell
  %m = sub i32 %n, 1
  call void @f(i32 %m, i32 %b, i32 %v)
  br label %done
done:
  ret void
}

define i32 @main() {
  %n = load i32, ptr @count
  call void @f(i32 %n, i32 1, i32 1)
  %r = load i32, ptr @out
  ret i32 %r
}
