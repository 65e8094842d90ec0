// Streams: printf and scanf formats, and sequences of operations on files, on memory and through callbacks.
#include "subject.h"

#include "stdio/printing.h"
#include "stdio/scanning.h"
#include "stdio/sequences.h"
#include "stdio/wide.h"

static void run_case(void) {
  static void (*const kinds[])(void) = {
      print_formats, print_formats, scan_formats, scan_formats, use_file,   use_file,
      use_buffer,    use_growing,   use_cookie,   use_wide_file, wide_formats,
  };
  setlocale(LC_ALL, one_in(2) ? "C" : "C.UTF-8");
  say("%s\n", setlocale(LC_ALL, NULL));
  errno = 0;
  PICK(kinds)();
}
