// scanf, on text that nearly fits its format. No number is too large for its variable.

static char *add_number(char *end, char letter) {
  static const char *const odd_integers[] = {"0x", "0X1f", "-", "+", "017", "08", "0", "-0", "+-1", "0xg", "(nil)", "0b1"};
  static const char *const odd_floats[] = {"inf",   "INFINITY", "infi", "nan",   "-nan",   "nan(1)", "1e",  "1e+", ".",
                                           ".e1",   "-.5",      "1.",   "0x",    "0x.",    "0x1p",   "0x1.8p1", "0xp1",
                                           "1e999", "1e-999",   "1e-40", "1.2.3", "0x.p1", "in",     "-",   "1e5e"};
  if (strchr("aefg", letter))
    return one_in(2) ? stpcpy(end, PICK(odd_floats)) : end + sprintf(end, one_in(4) ? "%a" : "%.9g", random_double());
  return one_in(3) ? stpcpy(end, PICK(odd_integers)) : end + sprintf(end, "%d", between(-63, 63));
}

static void scan_formats(void) {
  static const char *const words[] = {"abc", "a-b", "]x", "hello world", "", "^^z", "caf\xc3\xa9", "\xe2\x82", "%"};
  static const char *const sets[] = {"a-c]", "^ ]", "]x]", "^]]", "a-]", "-a]", "c-a]", "^a-c-e]", "a-z\xc3\xa9]"};
  static const char *const gaps[] = {" ", " ", "  ", "\n", ",", " ,", "\t"};
  static const char *const integer_lengths[] = {"", "", "hh", "h", "l", "ll", "j", "z"}, *const float_lengths[] = {"", "l", "L"};
  char format[120], text[200], *format_end = format, *text_end = text;
  int has_text = 0;
  for (int count = between(1, 3); count > 0; count--) {
    char letter = letter_of("ddiuoxpaefgssc[[n%");
    int is_text = strchr("sc[", letter) != NULL, is_bare = strchr("n%", letter) != NULL;
    *format_end++ = '%';
    if (!is_bare && one_in(8)) *format_end++ = '*';
    if (!is_bare && one_in(3)) format_end += sprintf(format_end, "%d", between(1, 6));
    // Only the first number is sure to be the one that was meant for it.
    if (strchr("diuox", letter)) format_end = stpcpy(format_end, has_text ? "l" : PICK(integer_lengths));
    if (strchr("aefg", letter)) format_end = stpcpy(format_end, PICK(float_lengths));
    if (is_text && one_in(4)) *format_end++ = 'l';
    *format_end++ = letter;
    if (letter == '[') format_end = stpcpy(format_end, PICK(sets));
    if (one_in(4)) *text_end++ = ' ';
    if (letter != 'n') text_end = is_text || letter == '%' ? stpcpy(text_end, PICK(words)) : add_number(text_end, letter);
    const char *gap = PICK(gaps);
    text_end = stpcpy(text_end, gap);
    format_end = stpcpy(format_end, one_in(4) ? "" : one_in(6) ? PICK(gaps) : gap);
    has_text = 1;
  }
  if (one_in(5)) text[below((int)(text_end - text))] = 0;
  say("\"%s\" from \"%s\": ", format, text);

  static _Alignas(16) uint64_t targets[3][100];
  memset(targets, 0, sizeof targets);
  FILE *stream = NULL;
  if (one_in(2)) {
    stream = tmpfile();
    fputs(text, stream);
    rewind(stream);
  }
  errno = 0;
  int count = stream ? fscanf(stream, format, targets[0], targets[1], targets[2])
                     : sscanf(text, format, targets[0], targets[1], targets[2]);
  say("%d error %d", count, errno);
  for (int index = 0; index < 3; index++) say(" %lx:%lx:%lx", targets[index][0], targets[index][1], targets[index][2]);
  if (stream) {
    say(" at %ld end %d", ftell(stream), feof(stream));
    fclose(stream);
  }
  say("\n");
}
