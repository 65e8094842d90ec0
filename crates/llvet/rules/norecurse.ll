; EXPECT: ub norecurse
define void @visit(i1 %descend) norecurse {
  br i1 %descend, label %child, label %done

child:
  call void @visit(i1 false) ; <- here
  br label %done

done:
  ret void
}

define i32 @main() {
  call void @visit(i1 true)
  ; twin: call void @visit(i1 false)
  ret i32 0
}
