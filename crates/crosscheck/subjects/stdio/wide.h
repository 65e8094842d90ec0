// Streams and formats of wide characters.

static const wchar_t *const wide_words[] = {L"plain", L"12 34\n", L"na\u00efve\n", L"\u4e16\u754c ", L"", L"\U0001f600x"};

static void say_wide(const wchar_t *text) {
  for (; *text; text++) say(*text < 127 ? "%c" : "{%x}", *text);
}

// Without UTF-8, glibc spells other characters by a table of its own.
static const wchar_t *wide_word(void) { return wide_words[below(MB_CUR_MAX > 1 ? COUNT(wide_words) : 2)]; }

static void use_wide_file(void) {
  FILE *stream = fopen("file", "w+");
  say("a wide file: %d", fwide(stream, 0));
  for (int count = between(1, 5); count > 0; count--) {
    const wchar_t *word = wide_word();
    if (one_in(3)) say(" fputws %d", fputws(word, stream));
    else if (one_in(2)) say(" fputwc %x", fputwc(*word ? *word : L'-', stream));
    else say(" fwprintf %d", fwprintf(stream, L"%-4ls|%3d", word, count));
  }
  fflush(stream);
  if (one_in(5)) say(" then %ld raw", write(fileno(stream), one_in(2) ? "\xffz" : "\xe2\x82", 2));
  rewind(stream);
  say(", orientation %d\n", fwide(stream, -1));
  for (int count = between(1, 10); count > 0 && !ferror(stream); count--) {
    wchar_t text[40] = L"";
    wint_t wide;
    errno = 0;
    switch (below(5)) {
    case 0: say("fgetws %d ", fgetws(text, between(2, 12), stream) != NULL); break;
    case 1: say("fwscanf %d ", fwscanf(stream, one_in(2) ? L"%3ls" : L"%5l[^\n\u754c]", text)); break;
    case 2: say("ftell %ld", ftell(stream)); break;
    default:
      say("fgetwc %x", wide = fgetwc(stream));
      if (one_in(3)) say(" ungetwc %x", ungetwc(wide, stream));
    }
    if (!ferror(stream)) say_wide(text);
    say("; error %d, flags %d %d\n", errno, feof(stream), ferror(stream));
  }
  fclose(stream);
  say_file("file");
}

static void wide_formats(void) {
  static const wchar_t *const formats[] = {L"%ls|%s|%c", L"%7ls|%.2s|%3c", L"%.2ls\u00e9%-6s%lc", L"%S%8.4s%C"};
  static const char *const narrow[] = {"text", "d\xc3\xa9j\xc3\xa0", "\xff"};
  wchar_t text[60] = L"", word[60] = L"";
  int size = one_in(5) ? between(1, 9) : COUNT(text), choice = below(COUNT(formats)), read = 0;
  int length = swprintf(text, size, formats[choice], PICK(wide_words), PICK(narrow), between(33, 126));
  say("swprintf %d: %d ", choice, length);
  if (length < 0) return;
  say_wide(text);

  static const wchar_t *const scans[] = {L"%3ls%n", L"%2lc%n", L"%l[a-z\u00ef]%n", L" %l[^|\u754c]|%n", L"%4s%n", L"%2c%n"};
  choice = below(COUNT(scans));
  length = swscanf(text, scans[choice], word, &read);
  say("\nswscanf %d: %d after %d, %x %x %x\n", choice, length, read, word[0], word[1], word[2]);

  wchar_t *grown;
  size_t count;
  FILE *stream = open_wmemstream(&grown, &count);
  fputws(text, stream);
  say("open_wmemstream at %ld: ", ftell(stream));
  if (one_in(2)) fseek(stream, below(4), SEEK_SET);
  fwprintf(stream, L"%d", read);
  fclose(stream);
  say("%zu ", count);
  say_wide(grown);
  free(grown);
}
