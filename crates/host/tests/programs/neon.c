// NEON's intrinsics, at boundary and random operands.
#include <arm_neon.h>
#include <stdio.h>

static unsigned state = 1;
static unsigned below(unsigned limit) { return ((state = state * 1103515245 + 12345) >> 16) % limit; }

static union { unsigned char bytes[64]; uint8x16_t vectors[4]; } input;

static void show(const char *name, const unsigned char *bytes, size_t size) {
  printf("%s ", name);
  for (size_t i = 0; i < size; i++) printf("%02x", bytes[i]);
  printf("\n");
}
#define SHOW(name, ...) do { __auto_type value = name(__VA_ARGS__); show(#name, (unsigned char *)&value, sizeof value); } while (0)

#define WITH(T, H, s) { \
  T a = (T)input.vectors[0], b = (T)input.vectors[1]; \
  H c = vget_low_##s(a), d = vget_high_##s(b); \
  SHOW(vqaddq_##s, a, b); SHOW(vqsubq_##s, a, b); SHOW(vabdq_##s, a, b); SHOW(vminq_##s, a, b); SHOW(vmaxq_##s, a, b); \
  SHOW(vhaddq_##s, a, b); SHOW(vrhaddq_##s, a, b); SHOW(vhsubq_##s, a, b); SHOW(vmull_##s, c, d); \
  SHOW(vshlq_##s, a, b); SHOW(vrshlq_##s, a, b); SHOW(vqshlq_##s, a, b); SHOW(vqrshlq_##s, a, b); \
  SHOW(vpaddq_##s, a, b); SHOW(vpaddlq_##s, a); SHOW(vpminq_##s, a, b); SHOW(vpmax_##s, c, d); \
  SHOW(vaddvq_##s, a); SHOW(vaddlvq_##s, a); SHOW(vminvq_##s, a); SHOW(vmaxvq_##s, a); }

static void round_of_all(void) {
  WITH(uint8x16_t, uint8x8_t, u8) WITH(int16x8_t, int16x4_t, s16) WITH(uint32x4_t, uint32x2_t, u32) WITH(int8x16_t, int8x8_t, s8)
  uint8x16_t a = input.vectors[0], b = input.vectors[1];
  int16x8_t s = (int16x8_t)a, t = (int16x8_t)b;
  SHOW(vabsq_s16, s); SHOW(vqabsq_s16, s); SHOW(vqnegq_s16, s); SHOW(vqmovn_s16, s); SHOW(vqmovun_s16, s);
  SHOW(vqmovn_u64, (uint64x2_t)a); SHOW(vqshlq_u64, (uint64x2_t)a, (int64x2_t)b); SHOW(vrshlq_s64, (int64x2_t)a, (int64x2_t)b);
  SHOW(vqdmulhq_s16, s, t); SHOW(vqrdmulhq_s32, (int32x4_t)a, (int32x4_t)b);
  SHOW(vrshrn_n_s16, s, 3); SHOW(vqshrn_n_s16, s, 2); SHOW(vqrshrn_n_u16, (uint16x8_t)a, 8);
  SHOW(vqshrun_n_s16, s, 1); SHOW(vqrshrun_n_s16, s, 5);
  SHOW(vmulq_p8, (poly8x16_t)a, (poly8x16_t)b); SHOW(vmull_p8, (poly8x8_t)vget_low_u8(a), (poly8x8_t)vget_low_u8(b));
  SHOW(vqtbl1q_u8, a, b); SHOW(vqtbx1q_u8, input.vectors[2], a, b); SHOW(vqtbl4q_u8, vld1q_u8_x4(input.bytes), b);
  SHOW(vld3q_u8, input.bytes); SHOW(vld2_u16, (uint16_t *)input.bytes);

  float32x4_t x = vcvtq_f32_s32((int32x4_t)a), y = vcvtq_f32_s32((int32x4_t)b);
  SHOW(vpaddq_f32, x, y); SHOW(vaddvq_f32, x); SHOW(vminq_f32, x, y); SHOW(vmaxnmq_f32, x, y); SHOW(vpmaxq_f32, x, y);
  SHOW(vminvq_f32, x);

  unsigned char output[64];
  vst4q_u32((uint32_t *)output, vld1q_u32_x4((uint32_t *)input.bytes));
  vst1q_u8_x2(output, vld2q_u8(output + 32));
  show("stored", output, sizeof output);
}

int main(void) {
  static const unsigned char edges[] = {0, 0, 0xff, 0xff, 0x80, 0x7f, 1, 7, 8, 0xf8, 0xfd, 16, 63, 64, 0xc0};
  for (int round = 0; round < 12; round++) {
    for (int i = 0; i < 64; i++) input.bytes[i] = below(4) ? edges[below(sizeof edges)] : below(256);
    round_of_all();
  }
}
