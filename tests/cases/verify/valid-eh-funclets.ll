; EXPECT: valid
; WHY: Funclet pads nest, and calls inside them name their pad in a bundle.
declare i32 @pers(...)
declare void @g()
define void @f() personality ptr @pers {
entry:
  invoke void @g() to label %ok unwind label %dispatch
dispatch:
  %cs = catchswitch within none [ label %one, label %two ] unwind label %outer
one:
  %p1 = catchpad within %cs [ ptr null, i32 64, ptr null ]
  invoke void @g() [ "funclet"(token %p1) ] to label %leave unwind label %inner
leave:
  catchret from %p1 to label %ok
inner:
  %in = cleanuppad within %p1 []
  cleanupret from %in unwind label %outer
two:
  %p2 = catchpad within %cs []
  unreachable
outer:
  %out = cleanuppad within none []
  cleanupret from %out unwind to caller
ok:
  ret void
}
