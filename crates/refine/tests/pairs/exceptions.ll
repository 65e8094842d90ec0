; Landing pads. No counterexample is believed that needs an exception.

@kind = constant i8 0
@other_kind = constant i8 1

declare void @step()
declare void @clean(i8)
declare i32 @personality(...)

define void @inner() {
  call void @step()
  ret void
}

define i8 @src_proved_empty_cleanup() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i8 @tgt_proved_empty_cleanup() personality ptr @personality {
  call void @step()
  ret i8 0
}

define i8 @src_proved_inlined() personality ptr @personality {
  invoke void @inner() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i8 1
}
define i8 @tgt_proved_inlined() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i8 1
}

define i8 @src_undecided_cleanup_lost() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @clean(i8 1)
  resume { ptr, i32 } %e
}
define i8 @tgt_undecided_cleanup_lost() personality ptr @personality {
  call void @step()
  ret i8 0
}

define i8 @src_undecided_other_clause() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @kind
  ret i8 1
}
define i8 @tgt_undecided_other_clause() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @other_kind
  ret i8 1
}

define i8 @src_undecided_handler_in_nounwind() nounwind personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 1
}
define i8 @tgt_undecided_handler_in_nounwind() nounwind personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i8 2
}

define i8 @src_undecided_other_exception() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i8 @tgt_undecided_other_exception() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } zeroinitializer
}

define i8 @src_undecided_other_selector() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i8 @tgt_undecided_other_selector() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %f = insertvalue { ptr, i32 } %e, i32 7, 1
  resume { ptr, i32 } %f
}

define void @src_undecided_dead_on_unwind(ptr %p) personality ptr @personality {
  store i8 1, ptr %p
  resume { ptr, i32 } zeroinitializer
}
define void @tgt_undecided_dead_on_unwind(ptr dead_on_unwind %p) personality ptr @personality {
  store i8 1, ptr %p
  resume { ptr, i32 } zeroinitializer
}

define i8 @src_undecided_new_nounwind() personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
define i8 @tgt_undecided_new_nounwind() nounwind personality ptr @personality {
  invoke void @step() to label %ok unwind label %pad
ok:
  ret i8 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
