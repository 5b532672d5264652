/* Keeps every request that it has served; with FIXED, frees them. */
#include <stdlib.h>
#include <string.h>

struct request { struct request *next; char *body; };
static struct request *served;

static char *copy_body(int size) { return memset(malloc(size), 'x', size); }

static void serve(int size) {
  struct request *r = malloc(sizeof *r);
  r->body = copy_body(size);
#ifdef FIXED
  free(r->body);
  free(r);
#else
  r->next = served;
  served = r;
#endif
}

static void log_line(void) { free(copy_body(20000)); }

int main(void) {
  char *settings = copy_body(300000);
  for (int i = 0; i < 2000; i++) {
    serve(1000 + i % 7 * 100);
    if (i % 50 == 0) log_line();
  }
  free(settings);
  return 0;
}
