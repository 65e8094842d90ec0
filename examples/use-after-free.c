/* `realloc` moves the block, and `first` still points into the old one. Natively this usually prints 1. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int *numbers = malloc(4 * sizeof *numbers);
    int *first = &numbers[0];
    *first = 0;
    numbers = realloc(numbers, 8 * sizeof *numbers);
    *first = 1;
    printf("%d\n", numbers[0]);
    free(numbers);
    return 0;
}
