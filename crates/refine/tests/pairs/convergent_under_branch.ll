; The threads that take part are no longer the same.
declare void @conv() #0

define void @src_undecided_convergent_under_branch(i1 noundef %c) #0 {
  call void @conv()
  ret void
}

define void @tgt_undecided_convergent_under_branch(i1 noundef %c) #0 {
  br i1 %c, label %t, label %f

t:
  call void @conv()
  ret void

f:
  call void @conv()
  ret void
}

attributes #0 = { convergent }
