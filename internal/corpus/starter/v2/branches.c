/* Control flow that is hoisted, sunk, merged, threaded or turned into tables and selects. */

/* The compiler cannot see through these. */
static volatile int latest, noise = 3;
__attribute__((noinline)) void observe(int value) { latest = value; }
__attribute__((noinline)) int sample(int channel) { return (channel & 15) + noise; }
/* Calls made through this leave the function a body of its own. */
#define CALL(function, ...) ({ __typeof__(function) *volatile callee = function; callee(__VA_ARGS__); })

int both_arms(int choice, const int *left, const int *right, int *result) {
  int value;
  if (choice) {
    observe(1);
    value = *left + 4;
  } else {
    observe(2);
    observe(3);
    value = *right + 4;
  }
  if (value > 6) {
    observe(value);
    *result = value;
  } else {
    *result = choice;
  }
  return value;
}

void stores_in_arms(int choice, int *slot, int value) {
  *slot = value;
  if (choice > 2) {
    int doubled = sample(value) * 2;
    *slot = doubled;
  }
  if (choice & 1) {
    slot[1] = sample(choice);
  } else {
    observe(choice);
    slot[1] = value;
  }
}

int speculated(int a, int b, int limit) {
  int chosen = a;
  if (a > limit) {
    int excess = a - limit;
    chosen = excess ^ b;
  }
  if (b > 0 && (b & 4) == 0)
    chosen += 2;
  else if (b == -3 || b == -7 || b == -11)
    chosen = sample(chosen);
  return chosen;
}

int same_start(int choice, int a, int b) {
  if (choice) {
    int product = a * b;
    observe(product);
    return sample(a);
  }
  int product = a * b;
  observe(product);
  observe(b);
  return 0;
}

int classify(int letter) {
  if (letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r')
    return 0;
  switch (letter) {
  case 'a': case 'e': case 'i': case 'o': case 'u':
    return sample(1);
  case '0': case '1': case '2': case '3':
    return letter - '0';
  }
  return -1;
}

int by_size(unsigned size) {
  int shift;
  switch (size) {
  case 1: shift = sample(0); break;
  case 2: shift = 11; observe(size); break;
  case 4: shift = sample(2) + 1; break;
  case 8: shift = 13; break;
  case 16: shift = sample(size) * 2; break;
  case 64: shift = 17; observe(shift); break;
  default: shift = -1;
  }
  return shift;
}

int spaced(int code) {
  int answer = 0;
  switch (code) {
  case 10: answer = 3; break;
  case 20: answer = 5; break;
  case 30: answer = 7; break;
  case 40: answer = 2; break;
  }
  switch (code + 1) {
  case 11: observe(answer); break;
  case 31: answer++; break;
  }
  return answer;
}

static int parse_digit(int letter, int *digit) {
  if (letter < '0' || letter > '9')
    return 0;
  *digit = letter - '0';
  observe(letter);
  return 1;
}

int two_digits(const char *text) {
  int tens, ones;
  int valid = parse_digit(text[0], &tens) && parse_digit(text[1], &ones);
  int status = valid ? 0 : -1;
  if (status != 0)
    return status;
  return tens * 10 + ones;
}

int known_later(int mode, int *cell) {
  int state = 0;
  if (mode > 3) {
    *cell = 5;
    state = 1;
  } else if (mode < 0) {
    observe(mode);
    state = 2;
  }
  int loaded = *cell;
  if (state == 1)
    observe(loaded);
  int big = loaded > 4;
  if (big != (mode > 3))
    return sample(state);
  return state;
}

int used_late(int a, int b, int rarely) {
  int product = a * b + 9;
  int small = a < b;
  const int *cell = rarely ? &a : &b;
  if (rarely > 1) {
    observe(small);
    if (sample(a) > 4)
      return small ? product : *cell;
  }
  return (b >> 3 & 7) + small;
}

int machine(const char *text) {
  enum { OUTSIDE, WORD, QUOTED } state = OUTSIDE;
  int words = 0;
  for (; *text; text++) {
    char letter = *text;
    switch (state) {
    case OUTSIDE: state = letter == '"' ? QUOTED : letter == ' ' ? OUTSIDE : WORD; words += state != OUTSIDE; break;
    case WORD: if (letter == ' ') state = OUTSIDE; break;
    case QUOTED: if (letter == '"') state = OUTSIDE; break;
    }
  }
  return words;
}

int main(void) {
  int cells[] = {1, 8, 0};
  for (int choice = -3; choice < 9; choice++) {
    observe(CALL(both_arms, choice & 1, cells, cells + 1, cells + 2));
    CALL(stores_in_arms, choice, cells, 2);
    observe(CALL(speculated, choice, choice, 2) + CALL(same_start, choice & 2, choice, 3));
    observe(CALL(classify, "a1 x"[choice & 3]) + CALL(by_size, choice * 2) + CALL(spaced, choice * 10));
    observe(CALL(known_later, choice, cells) + CALL(used_late, choice, 4, choice & 3));
  }
  return CALL(two_digits, "42") + CALL(two_digits, "4x") + CALL(machine, "a \"b c\" de") != 44;
}
