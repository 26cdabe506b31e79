/* Regions and pauses around exact numbers of page faults. The argument names the scene. */
#include "../record/touch.h"

#include <hotline/hotline.h>

#include <signal.h>

HOT_FUNCTION(hot_left)
HOT_FUNCTION(hot_right)

static void faults_in(const char *region, long count)
{
    CHECK(hotline_region_begin(region));
    fault_pages(count);
    CHECK(hotline_region_end(region));
}

static void *worker(void *count)
{
    fault_pages(1);
    faults_in("worker", *(long *)count);
    return NULL;
}

static void nested(void)
{
    fault_pages(3);
    char name[] = "outer";
    hotline_region_begin(name);
    strcpy(name, "inner");
    fault_pages(10);
    faults_in(name, 20);
    faults_in("outer", 40);
    for (int i = 0; i < 3; i++)
        join_thread(start_thread(worker, &(long){5}));
    const pid_t child = fork();
    if (!child) {
        faults_in("child", 7);
        _exit(0);
    }
    await_success(child);
    CHECK(!hotline_region_end("never begun") && !hotline_region_begin("") &&
          !hotline_region_begin(NULL));
    hotline_region_begin("left open");
    CHECK(hotline_region_end("outer") && !hotline_region_end(NULL));
    faults_in("inner", 2);
}

/* A million marks are four rings full. */
static void hot_loop(void)
{
    for (int i = 0; i < 250000; i++) {
        hotline_region_begin("even");
        if (i % 2500 == 0)
            fault_pages(1);
        hotline_region_end("even");
        hotline_region_begin("odd");
        if (i % 5000 == 0)
            fault_pages(1);
        hotline_region_end("odd");
    }
}

/* With the recorder stopped, and in stays that are too long to be joined. */
static void overflow(void)
{
    faults_in("early", 1);
    kill(getppid(), SIGSTOP);
    faults_in("early", 30);
    for (int i = 0; i < 140000; i++) {
        hotline_region_begin("filler");
        for (long until_us = clock_us(CLOCK_MONOTONIC) + 2; clock_us(CLOCK_MONOTONIC) < until_us;)
            ;
        hotline_region_end("filler");
    }
    faults_in("late", 50);
    kill(getppid(), SIGCONT);
}

static void too_many(void)
{
    for (int i = 0; i < 100; i++)
        hotline_region_begin(i % 2 ? "a" : "b");
    fault_pages(4);
    for (int i = 0; i < 100; i++)
        CHECK(hotline_region_end(i % 2 ? "b" : "a"));
    faults_in("first", 1);
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        CHECK(hotline_region_begin(name) && hotline_region_end(name));
    }
    faults_in("last", 8);
    faults_in("first", 1);
}

static void paused(const char *program)
{
    hotline_pause();
    faults_in("start", 2000);
    join_thread(start_thread(worker, &(long){500}));
    const pid_t child = fork();
    if (!child) {
        execl(program, program, "plain", NULL);
        _exit(1);
    }
    await_success(child);
    hotline_resume();
    faults_in("work", 25);
    hotline_pause();
    fault_pages(1000);
}

static void times(void)
{
    hotline_pause();
    hot_left(40 * MS);
    for (struct budget budget = budget_of(40 * MS); !is_spent(&budget);)
        fault_pages(200);
    hotline_resume();
    hotline_region_begin("left");
    hot_left(30 * MS);
    hotline_region_end("left");
    hotline_region_begin("right");
    hot_right(60 * MS);
    hotline_region_end("right");
}

/* One line waits in both regions, and in a pause. */
static void waits(void)
{
    static const char *const names[] = {"short", "long", "paused"};
    for (int i = 0; i < 3; i++) {
        if (i == 2)
            hotline_pause();
        hotline_region_begin(names[i]);
        const long began_us = clock_us(CLOCK_MONOTONIC);
        usleep((unsigned)(i + 1) * 60 * MS);
        fprintf(stderr, "%s took %ld\n", names[i], clock_us(CLOCK_MONOTONIC) - began_us);
        hotline_region_end(names[i]);
    }
    hotline_resume();
}

/* By the time of the attach it has long stopped logging. */
static void await_recorder(void)
{
    for (int i = 0; i < 5000; i++)
        CHECK(hotline_region_begin("before") && hotline_region_end(NULL));
    hotline_region_begin("serving");
    puts("waiting");
    fflush(stdout);
    getchar();
    fault_pages(11);
    faults_in("request", 13);
}

/* It leaves the end of the profile to exit. */
static void record_itself(const char *path)
{
    struct hotline_recorder *recorder = hotline_recorder_create(path, NULL, NULL);
    CHECK(recorder && hotline_recorder_begin(recorder, NULL));
    hotline_region_begin("left");
    hot_left(120 * MS);
    hotline_region_end("left");
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    const char *scene = argv[1];
    if (same(scene, "nested"))
        nested();
    else if (same(scene, "hot-loop"))
        hot_loop();
    else if (same(scene, "overflow"))
        overflow();
    else if (same(scene, "too-many"))
        too_many();
    else if (same(scene, "paused"))
        paused(argv[0]);
    else if (same(scene, "times"))
        times();
    else if (same(scene, "waits"))
        waits();
    else if (same(scene, "await"))
        await_recorder();
    else if (same(scene, "itself"))
        record_itself(argv[2]);
    else if (same(scene, "killed") && hotline_region_begin("doomed"))
        fault_pages(9), raise(SIGKILL);
    else
        return fault_pages(300), EXIT_SUCCESS;
    return say_ok();
}
