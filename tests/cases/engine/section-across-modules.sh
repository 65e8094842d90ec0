# WHY: A section takes the members of each module in link order. It has one copy of a comdat, and keeps a weak member that was overridden.
cat > one.ll <<'IR'
$once = comdat any
@b = external global i32
@once = linkonce_odr global i8 0, comdat
@local = internal global i32 1, section "table", comdat($once)
@overridden = weak global i32 2, section "table"
@__start_table = external global i32
@__stop_table = external global i32
define i32 @main() {
entry:
  br label %test
test:
  %p = phi ptr [ @__start_table, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %new, %body ]
  %more = icmp ult ptr %p, @__stop_table
  br i1 %more, label %body, label %done
body:
  %value = load i32, ptr %p
  %shifted = mul i32 %sum, 4
  %new = add i32 %shifted, %value
  %next = getelementptr inbounds i32, ptr %p, i64 1
  br label %test
done:
  ret i32 %sum
}
IR
cat > two.ll <<'IR'
$once = comdat any
@once = linkonce_odr global i8 0, comdat
@local = internal global i32 1, section "table", comdat($once)
@overridden = global i32 3, section "table"
@b = global i32 0, section "table"
IR
"$LLVET" run one.ll two.ll
[ $? = 108 ]
