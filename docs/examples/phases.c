/* Names its phases and leaves out its start-up, for `hotline report --by region`. */
#include <hotline/hotline.h>

static double cells[1 << 16];

__attribute__((noinline)) static void relax(int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (unsigned i = 1; i < sizeof cells / sizeof *cells; i++)
            cells[i] = (cells[i - 1] + cells[i] + 1) / 2;
}

int main(void)
{
    hotline_pause();
    relax(500);
    hotline_resume();

    for (int step = 0; step < 5; step++) {
        hotline_region_begin("step");
        relax(50);
        hotline_region_begin("solve");
        relax(300);
        hotline_region_end("solve");
        hotline_region_end("step");
    }
    hotline_region_begin("output");
    relax(150);
    hotline_region_end("output");
    return cells[1] < 0;
}
