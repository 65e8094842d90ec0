; A coroutine may go on in another thread.
@T = thread_local global i32 0

declare void @g(ptr)

define void @src_undecided_thread_local_after_suspension(ptr %u) #0 {
  %a = call ptr @llvm.threadlocal.address.p0(ptr @T)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  %b = call ptr @llvm.threadlocal.address.p0(ptr @T)
  call void @g(ptr %b)
  ret void
}

define void @tgt_undecided_thread_local_after_suspension(ptr %u) #0 {
  %a = call ptr @llvm.threadlocal.address.p0(ptr @T)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @g(ptr %a)
  ret void
}

declare i8 @llvm.coro.suspend(token, i1)

declare ptr @llvm.threadlocal.address.p0(ptr)

attributes #0 = { presplitcoroutine }
