# WHY: Bytes outside an object are not kept, so a loop that is let search them would never end.
set -e
cat > scan.ll <<'IR'
@text = global [4 x i8] c"abcd"

define i32 @main() {
entry:
  br label %next
next:
  %at = phi ptr [ @text, %entry ], [ %after, %next ]
  %byte = load i8, ptr %at
  %after = getelementptr i8, ptr %at, i64 1
  %is_found = icmp eq i8 %byte, 10
  br i1 %is_found, label %done, label %next
done:
  ret i32 0
}
IR
echo 'out-of-bounds fun:main' > known.supp
status=0; "$LLVET" run --suppress known.supp --max-steps 1000000 scan.ll 2> err || status=$?
[ $status = 120 ]
grep -q 'error.out-of-bounds' err
