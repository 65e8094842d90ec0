# WHY: An optimiser may speculate an overflow, and LLVM's keeps the mark. Its output is still no miscompilation.
# NEEDS: opt-22
set -eu
cat > a.ll <<'IR'
@most = global i32 2147483647

define i32 @main() "llvet-source"="c" {
entry:
  %most = load volatile i32, ptr @most
  %has_room = icmp slt i32 %most, 2147483647
  br i1 %has_room, label %add, label %done
add:
  %next = add nsw i32 %most, 1
  br label %done
done:
  %result = phi i32 [ %next, %add ], [ 0, %entry ]
  ret i32 %result
}
IR
opt-22 -passes=simplifycfg -S a.ll -o speculated.ll
status=0; "$LLVET" run speculated.ll || status=$?
[ $status = 120 ]
sed 's/ "llvet-source"="[a-z+]*"/ "optimised"/' speculated.ll | "$LLVET" run -
"$LLVET" diff --opt 'opt-22 -passes=simplifycfg' a.ll
