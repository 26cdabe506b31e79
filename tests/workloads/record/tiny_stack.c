/* A thread works with less stack left than one signal frame takes. Link with -z now, because
 * lazy binding needs more than that too. */
#include "workload.h"

#include <alloca.h>
#include <limits.h>

#define BYTES_LEFT 2048

HOT_FUNCTION(hot_tiny)

static void *work(void *unused)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size_bytes;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size_bytes) == 0);
    long spare_bytes = (char *)&attributes - (char *)lowest - BYTES_LEFT;
    CHECK(spare_bytes > 0);

    volatile char *filler = alloca((size_t)spare_bytes);
    filler[0] = 7;
    hot_tiny(400 * MS);
    CHECK(filler[0] == 7);
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, work, NULL) == 0);
    join_thread(thread);
    return say_ok();
}
