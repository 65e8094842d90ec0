// Patterns: POSIX's and GNU's regular expressions, fnmatch and glob, on bytes and on UTF-8.
#include "subject.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <locale.h>
#include <regex.h>
#include <sys/stat.h>

static int groups;
// Two letters and many groups make for expressions that match, and in several ways.
static int is_dense;

static const char *random_bracket(void) {
  static const char *const sound[] = {"[ab]", "[^a]", "[a-c]", "[]a]", "[^]b]", "[a-]", "[[:alpha:]]", "[[:upper:]_]",
                                      "[^[:space:]]", "[[.a.]-c]", "[[=a=]]", "[A-b]", "[\xc3\xa9x]", "[^\xc3\xa9]", "[!a]"};
  static const char *const odd[] = {"[", "[a", "[^", "[]", "[c-a]", "[[:x:]]", "[[:alpha:]", "[[.ab.]]", "[a-c-e]", "[a-",
                                    "[[:alpha:]-z]", "[a-[:alpha:]]", "[\\]]", "[--/]", "[[", "[[:", "[[=a=]-c]", "[/.]"};
  return one_in(8) ? PICK(odd) : PICK(sound);
}

static const char *random_character(void) {
  static const char *const characters[] = {"a", "a", "a", "a", "b", "b", "b", "c", "A", " ", "_", "\n", "\xc3\xa9"};
  return characters[below(is_dense ? 7 : COUNT(characters))];
}

// `escape` is what an operator needs before it.
static char *add_expression(char *end, const char *escape, int depth) {
  static const char *const anchors[] = {"^", "$", "^", "$", "\\b", "\\B", "\\<", "\\>", "\\`", "\\'"};
  static const char *const classes[] = {".", ".", "\\w", "\\W", "\\s", "\\S", "\\."};
  static const char *const bounds[] = {"2", "0,1", "1,", ",2", "1,3", "0", "2,1", "", ",", "x", "1,2,3", "99999"};
  for (int count = between(depth > 0 && one_in(8) ? 0 : 1, 3); count > 0; count--) {
    int choice = is_dense && one_in(3) ? below(4) : below(16);
    if (is_dense && choice > 4) choice = one_in(5) ? 7 : 9;
    if (choice < 3 && depth < 2) {
      groups++;
      end = add_expression(end + sprintf(end, "%s(", escape), escape, depth + 1);
      end += sprintf(end, "%s)", escape);
    } else if (choice == 3 && (groups > 0 || one_in(9))) end += sprintf(end, "\\%d", 1 + below(groups % 9 + !groups + (groups == 9)));
    else if (choice == 4) end = stpcpy(end, PICK(anchors));
    else if (choice == 5 || choice == 6) end = stpcpy(end, random_bracket());
    else if (choice == 7) end = stpcpy(end, PICK(classes));
    else if (choice == 8 && one_in(3)) end += sprintf(end, "%s%c", one_in(2) ? "\\" : "", letter_of("(){}*+?|,"));
    else end = stpcpy(end, random_character());
    if (one_in(is_dense ? 4 : 6)) end = stpcpy(end, "*");
    else if (one_in(7)) end += sprintf(end, "%s%c", escape, letter_of("+?"));
    else if (one_in(12)) end += sprintf(end, "%s{%s%s}", escape, bounds[below(one_in(4) ? COUNT(bounds) : 6)], escape);
  }
  *end = 0;
  return one_in(5) && depth < 3 ? add_expression(end + sprintf(end, "%s|", escape), escape, depth + 1) : end;
}

static int make_text(char *text) {
  char *end = stpcpy(text, "");
  for (int count = below(8); count > 0; count--) end = stpcpy(end, random_character());
  return (int)(end - text);
}

static void posix_expression(void) {
  char pattern[20000], text[40];
  int flags = below(2) * REG_EXTENDED | one_in(5) * REG_ICASE | one_in(4) * REG_NEWLINE | one_in(9) * REG_NOSUB;
  char *end = add_expression(pattern, flags & REG_EXTENDED ? "" : "\\", 0);
  if (one_in(25)) end[-1] = 0;
  regex_t compiled;
  say("regcomp \"%s\" %d: ", pattern, flags);
  int error = regcomp(&compiled, pattern, flags);
  regerror(error, &compiled, text, sizeof text);
  say("%d %s\n", error, text);
  if (error) return;
  for (int count = 0; count < 4; count++) {
    regmatch_t found[5] = {{0, make_text(text)}};
    int wanted = one_in(4) ? 0 : COUNT(found);
    flags = one_in(8) * REG_NOTBOL | one_in(8) * REG_NOTEOL | one_in(8) * REG_STARTEND;
    if (*text == 'a') found[0].rm_so = 1;
    say("regexec \"%s\" %d %d: ", text, wanted, flags);
    say("%d", error = regexec(&compiled, text, wanted, found, flags));
    for (int group = 0; !error && group < wanted; group++) say(" %d-%d", found[group].rm_so, found[group].rm_eo);
    say("\n");
  }
  regfree(&compiled);
}

static void gnu_expression(void) {
  static const reg_syntax_t syntaxes[] = {RE_SYNTAX_EMACS, RE_SYNTAX_GREP,      RE_SYNTAX_EGREP,       RE_SYNTAX_AWK,
                                          RE_SYNTAX_GNU_AWK, RE_SYNTAX_POSIX_AWK, RE_SYNTAX_POSIX_BASIC, RE_SYNTAX_POSIX_EXTENDED,
                                          RE_SYNTAX_POSIX_MINIMAL_BASIC, RE_SYNTAX_POSIX_MINIMAL_EXTENDED};
  char pattern[20000], text[40];
  reg_syntax_t syntax = PICK(syntaxes) | one_in(6) * RE_ICASE;
  char *end = add_expression(pattern, syntax & RE_NO_BK_PARENS ? "" : "\\", 0);
  struct re_pattern_buffer compiled = {.fastmap = one_in(2) ? malloc(256) : NULL};
  struct re_registers found = {0};
  re_set_syntax(syntax);
  say("re_compile_pattern \"%s\" %lx: ", pattern, syntax);
  const char *error = re_compile_pattern(pattern, end - pattern, &compiled);
  say("%s\n", error ? error : "compiled");
  for (int count = 0; !error && count < 4; count++) {
    int length = make_text(text), start = one_in(2) ? 0 : between(0, length + 1), range = one_in(2) ? length : between(-8, 8);
    int is_search = !one_in(3), has_registers = !one_in(4);
    if (start < length && (text[start] & 0xc0) == 0x80) start--;
    compiled.not_bol = one_in(8), compiled.not_eol = one_in(8), compiled.newline_anchor = !one_in(4);
    say("%s \"%s\" %d %d, %d%d%d: ", is_search ? "re_search" : "re_match", text, start, range, compiled.not_bol,
        compiled.not_eol, compiled.newline_anchor);
    int result = is_search ? re_search(&compiled, text, length, start, range, has_registers ? &found : NULL)
                           : re_match(&compiled, text, length, start, has_registers ? &found : NULL);
    say("%d", result);
    for (unsigned group = 0; result >= 0 && has_registers && group < found.num_regs; group++)
      say(" %d-%d", found.start[group], found.end[group]);
    say("\n");
  }
  free(found.start), free(found.end);
  regfree(&compiled);
}

static const char *const name_parts[] = {"a", "a", "b", "A", ".", "/", "\xc3\xa9", "-", "]", "\\", "["};

static void wildcard(void) {
  static const char *const parts[] = {"*", "*", "?", "\\a", "\\*", "\\/"};
  static const char *const extended[] = {"@(a|b)", "*(a|ab)", "+(b|?)", "?(.|a)", "!(a*)", "!(b)", "*(", "@(a|+(b))"};
  char pattern[200], text[60], *end = stpcpy(pattern, "");
  int flags = one_in(3) * FNM_PATHNAME | one_in(3) * FNM_PERIOD | one_in(6) * FNM_NOESCAPE | one_in(6) * FNM_CASEFOLD |
              one_in(8) * FNM_LEADING_DIR | one_in(30) * FNM_EXTMATCH;
  for (int count = below(5); count > 0; count--)
    end = stpcpy(end, flags & FNM_EXTMATCH && one_in(3) ? PICK(extended)
                      : one_in(4)                       ? random_bracket()
                      : one_in(2)                       ? PICK(parts)
                                                        : PICK(name_parts));
  for (int tries = 0; tries < 10; tries++) {
    end = stpcpy(text, "");
    for (int count = below(5); count > 0; count--) end = stpcpy(end, PICK(name_parts));
    say("fnmatch \"%s\" \"%s\" %d: %d\n", pattern, text, flags, fnmatch(pattern, text, flags));
  }
}

// No pattern starts with a slash or has two dots, so none looks outside the folder.
static void expand(void) {
  static const char *const files[] = {"a", "ab", "B", ".h", "\xc3\xa9", "[", "d/a", "d/.b", "d/e/c"};
  static const char *const parts[] = {"*", "*", "?", "a", "ab", "a*", "d", "e", "l", "x", ".h*", "[a-d]", "[!a]*", "\\a", "[", "{a,d}",
                                      "{a{,b},x}", "n", "\\["};
  static const int options[] = {GLOB_MARK, GLOB_NOCHECK, GLOB_NOESCAPE, GLOB_BRACE, GLOB_NOMAGIC, GLOB_ONLYDIR, GLOB_ERR,
                                GLOB_DOOFFS, GLOB_TILDE, 0, 0, 0};
  if (mkdir("d", 0755) == 0) {
    mkdir("d/e", 0755), symlink("d", "l"), symlink("nowhere", "n");
    for (int index = 0; index < COUNT(files); index++) close(open(files[index], O_CREAT | O_WRONLY, 0644));
  }
  char pattern[80], *end = stpcpy(pattern, PICK(parts));
  while (one_in(3) && end < pattern + 40) end = stpcpy(stpcpy(end, one_in(9) ? "//" : "/"), PICK(parts));
  if (one_in(6)) strcpy(end, "/");
  glob_t found = {.gl_offs = 2};
  int flags = PICK(options) | PICK(options), result = glob(pattern, flags, NULL, &found);
  say("glob \"%s\" %x: %d", pattern, flags, result);
  for (size_t index = 0; !result && index < found.gl_pathc; index++) say(" %s", found.gl_pathv[found.gl_offs + index]);
  if (!result) globfree(&found);
}

static void run_case(void) {
  static void (*const kinds[])(void) = {posix_expression, posix_expression, posix_expression, gnu_expression,
                                        gnu_expression,   wildcard,         wildcard,         expand};
  setlocale(LC_ALL, one_in(3) ? "C.UTF-8" : "C");
  say("%s\n", setlocale(LC_ALL, NULL));
  // glibc loops for ever on a few expressions.
  alarm(2);
  groups = 0, is_dense = one_in(2);
  PICK(kinds)();
}
