# WHY: `explore` picks the names of its replay files, so it must pass over files and links that are not its own.
printf 'define i32 @main() {\n  %%a = freeze i1 poison\n  %%b = zext i1 %%a to i32\n  ret i32 %%b\n}\n' > p.ll
mkdir out; echo '{"mine":1}' | tee out/1.json out/5.json > kept; : > empty; ln -s ../empty out/3.json
for _ in 1 2; do "$LLVET" explore p.ll --out out || exit 1; done
cmp out/1.json kept && cmp out/5.json kept && [ ! -s empty ] && [ "$(ls out | wc -l)" = 5 ] || exit 1
"$LLVET" run --replay out/2.json p.ll; first=$?
"$LLVET" run --replay out/4.json p.ll; [ $((first + $?)) = 1 ] || exit 1
"$LLVET" explore p.ll --out kept/below; [ $? = 2 ]
