# NEEDS: clang
# WHY: strcpy writes one byte too many. The others are written all the same, and reading them back is no new fault.
cat > a.c <<'C'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void){ char*s=malloc(5); strcpy(s,"hello"); printf("%zu\n",strlen(s)); char*t=strdup(s); puts(t); if(t[0]=='h')puts("y"); free(s); free(t);}
C
"$LLVET" run --keep-going a.c > out 2> err
[ "$(grep -c '^error\[' err)" = 1 ] && [ "$(cat out)" = "$(printf '5\nhello\ny')" ]
