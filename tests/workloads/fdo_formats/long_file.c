/* An inlined function more than 16 bits of lines after its caller, as in an amalgamation. */
static volatile int sink;
static void far_away(int i);

int main(void)
{
    for (int i = 0; i < 1000; i++)
        far_away(i);
    return 0;
}

#line 70000
static void far_away(int i)
{
    sink = i;
}
