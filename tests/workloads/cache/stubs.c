/* Calls through a PLT stub 1000 times. With an argument, runs an AVX-512 instruction instead. */
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
#ifdef __x86_64__
    if (argc > 1)
        __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
#endif
    for (int i = 0; i < 1000; i++)
        getppid();
    return 0;
}
