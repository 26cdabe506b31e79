// Constructors and destructors have several mangled names each, and local functions none in DWARF.
static volatile int sink;
static volatile int rounds = 1000;

struct Inlined {
    explicit Inlined(int i)
    {
        if (i % 8 == 0)
            sink = i; // 125 times
    }
    ~Inlined()
    {
        if (sink % 200 == 0)
            sink = 1;
    }
};

struct C4Called {
    __attribute__((noinline)) explicit C4Called(int i);
};

C4Called::C4Called(int i)
{
    if (i % 25 == 0)
        sink = i; // 40 times
}

namespace
{
__attribute__((noinline)) void local(int i)
{
    if (i % 20 == 0)
        sink = i; // 50 times
}
} // namespace

int main()
{
    for (int i = 0; i < rounds; i++) {
        const Inlined inlined(i);
        const C4Called called(i);
        local(i);
    }
}
