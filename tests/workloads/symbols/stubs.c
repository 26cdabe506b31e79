/* Needs no C library, so it links for any machine. */
void first(void);
void second(void);
void caller(void);

void caller(void)
{
    first();
    second();
}
