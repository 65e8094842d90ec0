# WHY: seeds that one build of a tool passed say nothing of the next, so resuming must not end as `agrees` without a test.
campaign() { "$LLVET" fuzz --out bugs --opt 'sh ./tool' --seeds 0..2 --no-reduce; [ $? = "$1" ]; }
printf '[ "$2" = -o ] || exit 0\necho >> %s/runs\ncp "$1" "$3"\n' "$PWD" > tool
campaign 0 && rm runs && campaign 0 && [ "$(wc -l < runs)" = 1 ] || exit 1
printf '[ "$2" = -o ] || exit 0\n[ "$(wc -l < "$1")" -ge 30 ] && kill -SEGV $$\ncp "$1" "$3"\n' > tool
campaign 1
