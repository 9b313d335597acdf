/* The programs here need no C library, so that they build for any target. */
#ifdef __cplusplus
extern "C" {
#endif
int opaque(int value);
void fill(int *into);
#ifdef __cplusplus
}
#endif

struct pair { long first; char tag; long second; };

static inline __attribute__((always_inline)) int clamp(int value, int low, int high) {
  int unused = value * high;
  if (value < low) {
    int gap = low - value;
    return opaque(gap);
  }
  return value > high ? high : value;
}
