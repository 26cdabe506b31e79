static volatile int sink;

static inline __attribute__((always_inline)) void leaf(void)
{
    __asm__ volatile(".globl probe\nprobe: nop"); /* LEAF */
}

static inline __attribute__((always_inline)) void middle(void)
{
    sink++;
    leaf(); /* MIDDLE */
    sink++;
}
