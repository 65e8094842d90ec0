// The x86 intrinsics that compare strings, touch memory or depend on MXCSR.
#include <immintrin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned state = 1;
static unsigned below(unsigned limit) { return ((state = state * 1103515245 + 12345) >> 16) % limit; }

static void show(const char *name, const void *value, size_t size) {
  printf("%s", name);
  for (size_t i = 0; i < size / 4; i++) printf(" %x", ((const unsigned *)value)[i]);
  printf("\n");
}
#define SHOW(expression) do { __typeof__(expression) value = expression; show(#expression, &value, sizeof value); } while (0)

// Few different elements, so that strings often match.
static __m128i text(void) {
  static const short elements[] = {0x6161, 0x6161, 0x6162, 0x6261, 0x7a61, (short)0xf061, 0x61f0, 0x6100};
  short lanes[8];
  for (int i = 0; i < 8; i++) lanes[i] = below(12) ? elements[below(7 + (below(3) == 0))] : 0;
  return _mm_loadu_si128((__m128i *)lanes);
}

static unsigned digest;
static void add(unsigned value) { digest = digest * 31 + value; }
static void add_mask(__m128i mask) { add(_mm_movemask_epi8(mask)), add(_mm_cvtsi128_si32(mask)); }

#define COMPARE(mode) \
  add(_mm_cmpistri(a, b, mode)), add(_mm_cmpistra(a, b, mode)), add(_mm_cmpistrc(a, b, mode)); \
  add(_mm_cmpistro(a, b, mode)), add(_mm_cmpistrs(a, b, mode)), add(_mm_cmpistrz(a, b, mode)); \
  add(_mm_cmpestri(a, m, b, n, mode)), add(_mm_cmpestra(a, m, b, n, mode)), add(_mm_cmpestrc(a, m, b, n, mode)); \
  add(_mm_cmpestro(a, m, b, n, mode)), add(_mm_cmpestrs(a, m, b, n, mode)), add(_mm_cmpestrz(a, m, b, n, mode)); \
  add_mask(_mm_cmpistrm(a, b, mode)), add_mask(_mm_cmpestrm(a, m, b, n, mode));
#define FOUR(each, mode, step) each(mode) each(mode + step) each(mode + 2 * step) each(mode + 3 * step)
#define FORMATS(mode) COMPARE(mode) COMPARE(mode + 1) COMPARE(mode + 2) COMPARE(mode + 3)

static void strings(void) {
  for (int round = 0; round < 30; round++) {
    __m128i a = text(), b = below(4) ? text() : a;
    int m = below(2) ? below(4) : (int)below(40) - 20, n = (int)below(40) - 20;
    FOUR(FORMATS, 0, 4)
    FOUR(FORMATS, 0x50, 4)
    FOUR(COMPARE, 0x30, 5)
    FOUR(COMPARE, 0x63, 3)
    printf("%x\n", digest);
  }
  // What follows the end of a string plays no part.
  char partly[16];
  strcpy(partly, "a b");
  if (_mm_cmpistri(_mm_set1_epi16(' '), _mm_loadu_si128((__m128i *)partly), 0) == 1) puts("found");
}

// A lane that is off may lie outside the object.
static void memory(void) {
  int *three = malloc(3 * sizeof(int));
  double table[] = {1, 2, 3, 4, 5};
  __m256i first = _mm256_setr_epi32(-1, -9, 1 << 31, 0, 7, 0, 0, 0);
  _mm256_maskstore_epi32(three, first, _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 8));
  SHOW(_mm256_maskload_epi32(three, first));
  SHOW(_mm_maskload_pd(table + 4, _mm_set_epi64x(0, -1)));
  SHOW(_mm256_i32gather_pd(table + 2, _mm_setr_epi32(-2, 2, 0, 1), 8));
  SHOW(_mm_i32gather_pd(table, _mm_setr_epi32(4, 2, 1000, 1000), 4));
  SHOW(_mm_i64gather_epi32(three, _mm_set_epi64x(8, 4), 1));
  SHOW(_mm256_mask_i32gather_epi32(first, three, _mm256_setr_epi32(2, 1, 0, 99, 99, 99, 99, 99), first, 4));
  SHOW(_mm256_i64gather_epi32((int *)0, _mm256_set1_epi64x((long)(three + 1)), 1));
  _mm_maskmoveu_si128(_mm_set1_epi8(9), _mm_setr_epi32(0x80, 0x8000, 0, 0), (char *)three);
  _mm_clflush(three);
  show("three", three, 12);
  SHOW(_mm_lddqu_si128((__m128i *)((char *)table + 3)));
  free(three);
}

static void control(void) {
  static volatile float tiny = 0x1p-140f, least = 0x1p-126f, third = 3, half = 2.5f, result;
  unsigned initial = _mm_getcsr();
  printf("%x\n", initial & ~_MM_EXCEPT_MASK);
  for (unsigned mode = 0; mode < 4; mode++) {
    _mm_setcsr(0x1f80 | mode << 13);
    result = 1 / third;
    SHOW(_mm_cvtps_epi32(_mm_setr_ps(half, -half, result, third)));
    SHOW(_mm_cvtps_ph(_mm_set1_ps(result), _MM_FROUND_CUR_DIRECTION));
    printf("%a %x\n", result, _mm_getcsr());
  }
  _mm_setcsr(0x1f80 | _MM_FLUSH_ZERO_ON);
  result = least / third;
  printf("%a %x\n", result, _mm_getcsr());
  _mm_setcsr(0x1f80 | _MM_DENORMALS_ZERO_ON);
  result = tiny * 0x1p100f;
  printf("%a %x\n", result, _mm_getcsr());
  _mm_setcsr(initial);
}

static void reciprocals(void) {
  static volatile float operands[] = {3, 0.001f, 7e20f, 0, -0.0f, 1e-40f, INFINITY, -2, 3e38f};
  for (int i = 0; i < 9; i++) {
    float x = operands[i], inverse = _mm_rcp_ps(_mm_set1_ps(x))[3], root = _mm_rsqrt_ss(_mm_set1_ps(x))[0];
    printf("%g ", isnormal(inverse) ? fabs(1 - (double)inverse * x) <= 0x1.8p-12 : inverse);
    // Widening a NaN for `printf` may change its sign.
    if (isnan(root)) puts(signbit(root) ? "-nan" : "nan");
    else printf("%g\n", isnormal(root) ? fabs(1 - root * sqrt(x)) <= 0x1.8p-12 : root);
    // One processor gives one answer.
    __m128 again = _mm_rcp_ps(_mm_set1_ps(operands[i]));
    printf("%d\n", again[0] == inverse && again[1] == inverse && again[2] == inverse);
  }
}

int main(void) {
  strings();
  memory();
  control();
  reciprocals();
}
