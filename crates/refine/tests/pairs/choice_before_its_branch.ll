; A choice cannot depend on the branch that it decides.
define { i1, i1 } @src_refuted_choice_before_its_branch(i1 noundef %x, i1 noundef %y) {
  %a = freeze i1 %x
  %b = freeze i1 %y
  %c = freeze i1 poison
  br i1 %c, label %t, label %f

t:
  %t0 = insertvalue { i1, i1 } poison, i1 %c, 0
  %t1 = insertvalue { i1, i1 } %t0, i1 %b, 1
  ret { i1, i1 } %t1

f:
  %f0 = insertvalue { i1, i1 } poison, i1 %a, 0
  %f1 = insertvalue { i1, i1 } %f0, i1 %c, 1
  ret { i1, i1 } %f1
}

define { i1, i1 } @tgt_refuted_choice_before_its_branch(i1 noundef %x, i1 noundef %y) {
  %a = freeze i1 %x
  %b = freeze i1 %y
  %t0 = insertvalue { i1, i1 } poison, i1 %a, 0
  %t1 = insertvalue { i1, i1 } %t0, i1 %b, 1
  ret { i1, i1 } %t1
}
