# WHY: a campaign's folder may be a stranger's, so nothing in it may lead llvet to read or write elsewhere.
printf '[ "$2" = -o ] || exit 0\n[ "$(wc -l < "$1")" -ge 30 ] && kill -SEGV $$\ncp "$1" "$3"\n' > tool
"$LLVET" fuzz --out theirs --opt 'sh tool' --seeds 0..1 --no-reduce
finding=$(cd theirs && echo findings/*)
mkdir outside; echo precious > outside/file
merge_into() { "$LLVET" fuzz --out "$1" --merge "$2"; [ $? = "$3" ] && [ "$(ls -A outside)$(cat outside/file)" = fileprecious ] || exit 1; }
fresh() { mkdir "$1"; cp theirs/campaign.json "$1"; }

fresh drafts; ln -s ../outside/file drafts/.draft; ln -s ../outside/file drafts/index.html; merge_into drafts theirs 1
fresh hard; ln outside/file hard/.draft; ln outside/file hard/.lock; merge_into hard theirs 1
fresh lock; ln -s ../outside/new lock/.lock; merge_into lock theirs 2
fresh findings; ln -s ../outside findings/findings; merge_into findings theirs 2

cp -r theirs leaky; ln -sf "$PWD/outside/file" "leaky/$finding/original.ll"; merge_into copy leaky 2
! grep -rq precious copy || exit 1
rm "leaky/$finding/original.ll"; mkfifo "leaky/$finding/original.ll"; merge_into copy leaky 2
