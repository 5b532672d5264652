/* A server of 20,000 requests, whose memory takes the shape that its argument names. */
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 20000 };
typedef struct Node { struct Node *next; } Node;
static Node *sessions, *batch, *tables;
static void *recent[256], *cache[3000];
static int open_count;

static void *xmalloc(size_t size) { void *block = malloc(size); if (!block) abort(); return block; }
static void link_to(Node **list, Node *node) { node->next = *list; *list = node; }
static void drop(Node **list) { Node *node = *list; if (node) { *list = node->next; free(node); } }
static void clear(Node **list) { while (*list) drop(list); }

static void open_session(void) { link_to(&sessions, xmalloc(100 + rand() % 400)); open_count++; }
static void close_session(void) { if (open_count) { drop(&sessions); open_count--; } }
static void open_many(int count) { while (count--) open_session(); }
static void queue_reply(size_t size) { link_to(&batch, xmalloc(size)); }
static void load_tables(size_t size) { link_to(&tables, xmalloc(size)); }
static void handle(int request) { free(recent[request % 256]); recent[request % 256] = xmalloc(rand() % 4000 + 1); }
static void look_up(void) { int key = rand() % 3000; if (!cache[key]) cache[key] = xmalloc(1000); }
static void append(int length) {
    static char *array; static int capacity;
    if (length >= capacity) array = realloc(array, (capacity = capacity ? 2 * capacity : 16) * 200L);
}

int main(int argc, char **argv) {
    const char *shape = argc > 1 ? argv[1] : "level";
#define IS(name) (!strcmp(shape, name))
    load_tables(IS("large-base") ? 60000000 : 500000);
    if (IS("shrinking")) open_many(REQUESTS);
    if (IS("wandering") || IS("waves")) open_many(5000);
    for (int n = 0; n < REQUESTS; n++) {
        handle(n);
        if (IS("steady") || IS("large-base") || IS("spike") || IS("under-sawtooth")) open_session();
        if (IS("spike") && n >= 3000 && n < 5000) n < 4999 ? queue_reply(8000) : clear(&batch);
        if (IS("under-sawtooth") || IS("sawtooth")) n % 1700 ? queue_reply(4000) : clear(&batch);
        if (IS("steps") && n % 3000 == 1500) open_many(2000);
        if (IS("late") && n > 12000) open_session();
        if (IS("after-warm-up") && (n < 3000 || n % 10 == 0)) open_session();
        if (IS("doubling")) append(n);
        if (IS("fills-once") && n < 6000) open_session();
        if (IS("bounded")) look_up();
        if (IS("one-jump") && n == 13000) load_tables(8000000);
        if (IS("waves")) n / 2500 % 2 ? close_session() : open_session();
        if (IS("wandering")) for (int i = 0, up = rand() % 10000 > open_count; i < 20; i++) up ? open_session() : close_session();
        if (IS("shrinking") && n % 4) close_session();
        if (IS("drains")) open_session();
    }
    if (IS("drains")) clear(&sessions);
}
