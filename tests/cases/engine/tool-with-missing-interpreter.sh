# WHY: A tool that is found but cannot start is missing.
printf '#!/nowhere/sh\n' > clang-99
chmod +x clang-99
echo 'int main(void) { return 0; }' > a.c
PATH="$PWD" "$LLVET" run a.c --report report.json
grep -q '"outcome": *"missing-tool"' report.json
