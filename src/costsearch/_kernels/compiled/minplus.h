/* The inner loop of the expected-cost DP, once for each instruction set:
 *
 *     block[i * stride + j] = min(itself, a[8k + i] + b[8k + j])   for i, j < 8 and k < count
 *
 * It also prefetches `count` doubles from `ahead`. A sum is one rounding and a minimum is none, so every
 * path gives the same bits. */
#ifndef COSTSEARCH_MINPLUS_H
#define COSTSEARCH_MINPLUS_H

#include <stddef.h>

#include "support.h"

typedef void (*MinPlus)(double *block, ptrdiff_t stride, const double *a, const double *b, ptrdiff_t count,
                        const double *ahead);

/* ROWS by VECTORS minima stay in registers; the compiler unrolls every loop but the one over k. */
#define DEFINE_MIN_PLUS(name, target, Vector, LANES, ROWS, VECTORS, load, store, splat, plus, least)      \
  target static void name(double *block, ptrdiff_t stride, const double *a, const double *b,              \
                          ptrdiff_t count, const double *ahead) {                                         \
    for (int top = 0; top < 8; top += ROWS)                                                               \
      for (int left = 0; left < 8; left += VECTORS * LANES) {                                             \
        double *corner = block + top * stride + left;                                                     \
        const double *from_a = a + top, *from_b = b + left;                                               \
        Vector best[ROWS][VECTORS];                                                                       \
        for (int i = 0; i < ROWS; i++)                                                                    \
          for (int j = 0; j < VECTORS; j++) best[i][j] = load(corner + i * stride + j * LANES);           \
        for (ptrdiff_t k = 0; k < count; k++, from_a += 8, from_b += 8) {                                 \
          prefetch(ahead + k);                                                                            \
          for (int i = 0; i < ROWS; i++)                                                                  \
            for (int j = 0; j < VECTORS; j++)                                                             \
              best[i][j] = least(best[i][j], plus(splat(from_a[i]), load(from_b + j * LANES)));           \
        }                                                                                                 \
        for (int i = 0; i < ROWS; i++)                                                                    \
          for (int j = 0; j < VECTORS; j++) store(corner + i * stride + j * LANES, best[i][j]);           \
      }                                                                                                   \
  }

#define ANY_PROCESSOR

#if defined(__x86_64__) || defined(_M_X64)
#include <immintrin.h>

#if defined(__GNUC__) || defined(__clang__)
#include <cpuid.h>
#define TARGET(features) __attribute__((target(features)))
#define read_cpuid(leaf, out) __cpuid_count(leaf, 0, out[0], out[1], out[2], out[3])
static uint32_t saved_registers(void) {
  uint32_t low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
#else
#define TARGET(features)
#define read_cpuid(leaf, out) __cpuidex((int *)out, leaf, 0)
#define saved_registers() ((uint32_t)_xgetbv(0))
#endif

DEFINE_MIN_PLUS(min_plus_sse2, ANY_PROCESSOR, __m128d, 2, 2, 4, _mm_loadu_pd, _mm_storeu_pd, _mm_set1_pd,
                _mm_add_pd, _mm_min_pd)
DEFINE_MIN_PLUS(min_plus_avx2, TARGET("avx2"), __m256d, 4, 4, 2, _mm256_loadu_pd, _mm256_storeu_pd,
                _mm256_set1_pd, _mm256_add_pd, _mm256_min_pd)
DEFINE_MIN_PLUS(min_plus_avx512, TARGET("avx512f"), __m512d, 8, 8, 1, _mm512_loadu_pd, _mm512_storeu_pd,
                _mm512_set1_pd, _mm512_add_pd, _mm512_min_pd)

static const MinPlus min_plus_paths[] = {min_plus_sse2, min_plus_avx2, min_plus_avx512};
static const char *const min_plus_names[] = {"sse2", "avx2", "avx512"};

/* A path needs the processor to have its instructions, and the system to save its registers. */
static int count_usable_paths(void) {
  const uint32_t xsave_and_avx = 3u << 27, ymm = 0x06, zmm = 0xe6, avx2 = 1u << 5, avx512f = 1u << 16;
  uint32_t words[4];
  read_cpuid(0, words);
  if (words[0] < 7) return 1;
  read_cpuid(1, words);
  if ((words[2] & xsave_and_avx) != xsave_and_avx) return 1;
  read_cpuid(7, words);
  if ((saved_registers() & ymm) != ymm || !(words[1] & avx2)) return 1;
  return (saved_registers() & zmm) == zmm && (words[1] & avx512f) ? 3 : 2;
}

#else
#if defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
DEFINE_MIN_PLUS(min_plus_portable, ANY_PROCESSOR, float64x2_t, 2, 4, 4, vld1q_f64, vst1q_f64, vdupq_n_f64,
                vaddq_f64, vminq_f64)
static const char *const min_plus_names[] = {"neon"};
#else
static inline double scalar_load(const double *from) { return *from; }
static inline void scalar_store(double *to, double value) { *to = value; }
static inline double scalar_plus(double x, double y) { return x + y; }
static inline double scalar_least(double x, double y) { return x < y ? x : y; }
DEFINE_MIN_PLUS(min_plus_portable, ANY_PROCESSOR, double, 1, 2, 4, scalar_load, scalar_store, (double),
                scalar_plus, scalar_least)
static const char *const min_plus_names[] = {"scalar"};
#endif
static const MinPlus min_plus_paths[] = {min_plus_portable};
static int count_usable_paths(void) { return 1; }
#endif

#endif
