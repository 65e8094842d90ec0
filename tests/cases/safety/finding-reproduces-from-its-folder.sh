# WHY: a finding's command runs in its own folder, where the campaign's relative paths mean nothing.
mkdir 'my tools' bin; ln -s "$LLVET" bin/llvet; PATH=$PWD/bin:$PATH
cat > 'my tools/crash.sh' <<'SH'
#!/bin/sh
[ -e "${1#--plugin=}" ] && [ "$3" = -o ] || exit 0
[ "$(wc -l < "$2")" -ge 30 ] && kill -SEGV $$
cp "$2" "$4"
SH
chmod +x 'my tools/crash.sh'; touch plugin.so
for tool in "'my tools/crash.sh'" "sh './my tools/crash.sh'"; do
    rm -rf bugs; llvet fuzz --out bugs --opt "$tool --plugin=plugin.so" --seeds 0..1 --no-reduce
    (cd bugs/findings/* && sh -c "$(grep '^llvet diff' report.md)" | grep -qx crashed) || exit 1
done
