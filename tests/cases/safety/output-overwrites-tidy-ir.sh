#!/bin/bash
# WHY: IR that a person wrote is theirs, even if it is just what llvet would print, or was formatted in place.
printf 'define i32 @mine(i32 %%x) {\n  %%y = add i32 %%x, 1\n  ret i32 %%y\n}\n' | tee hand.ll formatted.ll > in.ll
{ echo '; Seed 7 crashed llc; reduced by hand'; cat in.ll; } > noted.ll
"$LLVET" fmt formatted.ll -o formatted.ll || exit 1
cp in.ll extended.ll
echo 'declare void @more()' | "$LLVET" fmt - >> extended.ll || exit 1
"$LLVET" gen -o edited.ll && echo 'declare void @more()' >> edited.ll || exit 1
"$LLVET" gen -o reused.ll && cp in.ll reused.ll || exit 1
for victim in hand.ll formatted.ll noted.ll extended.ll edited.ll reused.ll; do
    cp $victim kept
    "$LLVET" gen -o $victim && exit 1
    "$LLVET" opt in.ll -o $victim && exit 1
    cmp $victim kept || exit 1
done
cp in.ll kept
"$LLVET" verify --report /dev/stdin - < in.ll && exit 1
cmp in.ll kept || exit 1
# What llvet wrote may be replaced, also after it was rewritten in place or came through the shell.
"$LLVET" fmt in.ll > redirected.ll
"$LLVET" fmt in.ll -o /dev/stdout > streamed.ll
"$LLVET" fmt in.ll -o out.ll && "$LLVET" opt out.ll -o out.ll && "$LLVET" gen -o out.ll && "$LLVET" fmt in.ll -o out.ll &&
    "$LLVET" opt in.ll -o redirected.ll && "$LLVET" opt in.ll -o streamed.ll
