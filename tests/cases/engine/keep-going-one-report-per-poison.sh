# NEEDS: clang
# WHY: one pointer step leaves its object (LangRef, getelementptr inbounds); its four uses are one fault to mend.
cat > a.c <<'C'
char buffer[8];
int main(int argc, char **argv) {
  char *far = buffer - 100 * argc;
  int n = 0;
  if (far < buffer) n++;
  if (far < buffer + 1) n++;
  if (far < buffer + 2) n++;
  if (far < buffer + 3) n++;
  return 0;
}
C
"$LLVET" run --keep-going a.c 2> err
[ "$(grep -c '^error\[' err)" = 1 ]
