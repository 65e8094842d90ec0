# WHY: the last run of a search, which watches addresses on the slow engine, obeys --seconds too.
cat > p.ll <<'IR'
@g = global i32 0
define i32 @main() {
entry:
  %null = icmp eq ptr @g, null
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 6000000
  br i1 %more, label %loop, label %end
end:
  ret i32 0
}
IR
"$LLVET" explore --max-steps 100000000 --seconds 2 p.ll > out
[ $? = 3 ] && grep -q -e --seconds out
