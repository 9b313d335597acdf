/* Structures, strings and calls that are split, promoted, specialised or inlined. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

struct span {
  const char *start;
  int length;
  unsigned char trimmed : 1, quoted : 1;
};

struct box {
  double low[2], high[2];
};

union number {
  float real;
  unsigned bits;
  unsigned char bytes[4];
};

static struct span trim(struct span text) {
  while (text.length > 0 && *text.start == ' ')
    text.start++, text.length--;
  text.trimmed = 1;
  return text;
}

static int starts_with(const struct span *text, char letter) { return text->length > 0 && *text->start == letter; }

int token_length(const char *line, int length) {
  struct span rest = trim((struct span){line, length, 0, 0});
  rest.quoted = starts_with(&rest, '"');
  observe(rest.length);
  return rest.quoted ? rest.length - 2 : rest.length + rest.trimmed;
}

static struct box grown(struct box inner, double margin) {
  struct box outer = inner;
  for (int axis = 0; axis < 2; axis++)
    outer.low[axis] -= margin, outer.high[axis] += margin;
  return outer;
}

double padded_area(const struct box *box, double margin) {
  struct box padded = grown(*box, margin);
  double width = padded.high[0] - padded.low[0];
  double height = padded.high[1] - padded.low[1];
  observe(width);
  return width * height;
}

int exponent(float real) {
  union number number = {real};
  unsigned biased = number.bits >> 23 & 0xff;
  int negative = number.bytes[3] >> 7;
  return negative ? 127 - (int)biased : (int)biased - 127;
}

__attribute__((noinline)) static int through_pointer(const int *first, const struct span *text, int always) {
  int sum = *first + text->length;
  return sum * always + sample(sum);
}

int promoted(int value, int length) {
  struct span text = {"", length, 0, 0};
  int other = value * 2;
  return through_pointer(&value, &text, 3) + through_pointer(&other, &text, 3);
}

__attribute__((noinline)) void fill(int *cell) { *cell = noise; }

int escaping(int choice) {
  int first = choice, second = 0, scratch[4] = {1, 2, 3, 4};
  fill(&first);
  int *chosen = choice > 0 ? &first : &second;
  scratch[1] = *chosen;
  scratch[1] = first + 1;
  first = 7;
  fill(scratch + 2);
  return scratch[choice & 3] + second;
}

static inline int lowest(int a, int b) { return a < b ? a : b; }

static int cost(const int *row, int at, int same) {
  int replaced = row[at] + !same;
  if (replaced == 0)
    return 0;
  return lowest(replaced, row[at + 1] + 1);
}

int distance(const char *from, const char *to) {
  int row[5] = {0, 1, 2, 3, 4};
  for (int line = 0; from[line]; line++) {
    int left = line + 1;
    for (int at = 0; at < 4; at++) {
      int here = lowest(cost(row, at, from[line] == to[at]), left + 1);
      row[at] = left;
      left = here;
    }
    row[4] = left;
  }
  return row[4];
}

struct tree {
  const struct tree *left, *right;
  int weight;
};

int tree_weight(const struct tree *tree) {
  if (!tree)
    return 0;
  int own = tree->weight;
  int left = tree_weight(tree->left);
  return own + left + tree_weight(tree->right);
}

int library_calls(const char *text, char *copy, int count) {
  int matches = __builtin_memcmp(text, "abcd", 4) == 0;
  int length = __builtin_strlen("constant");
  __builtin_memset(copy, 0, 8);
  __builtin_memcpy(copy, text, 4);
  int size = __builtin_abs(count);
  return matches + length + size + (*text == 0);
}

int main(void) {
  struct box box = {{0, 1}, {2, 4.5}};
  struct tree leaf = {0, 0, 2}, branch = {&leaf, 0, 3}, root = {&leaf, &branch, 5};
  char copy[8];
  observe(CALL(token_length, "  \"ab\"", 6) + CALL(token_length, "abc", 3));
  observe(CALL(padded_area, &box, 0.25) + CALL(exponent, -40.0f) + CALL(exponent, 0.3f));
  observe(CALL(promoted, 4, 9) + CALL(escaping, 1) + CALL(escaping, -2));
  observe(CALL(distance, "cart", "coat") + CALL(tree_weight, &root));
  return CALL(library_calls, "abcd", copy, -6) != 15;
}
