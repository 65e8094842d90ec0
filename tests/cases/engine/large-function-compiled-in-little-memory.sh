# WHY: What compiling takes counts as llvet's own memory. It must not end a run that the interpreter would finish.
{
  echo 'define void @leaf() { ret void }'
  echo 'define void @large() {'
  seq 9000 | sed 's/.*/  call void @leaf()/'
  echo '  ret void }'
  echo 'define i32 @main() {'
  seq 1500 | sed 's/.*/  call void @large()/'
  echo '  ret i32 0 }'
} > large.ll
"$LLVET" run --engine compiled --max-memory 4M large.ll
