// Every page fault of interest happens in a library or a system header, called from a marked line.
#include <cstring>
#include <numeric>
#include <sys/mman.h>
#include <unistd.h>

static const size_t page_bytes = static_cast<size_t>(getpagesize());

static char *fresh(size_t pages)
{
    void *memory = mmap(nullptr, pages * page_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
    return static_cast<char *>(memory);
}

int main()
{
    char *first = fresh(200), *second = fresh(100);
    std::memset(first, 1, 200 * page_bytes);         // LIBRARY
    std::iota(second, second + 100 * page_bytes, 1); // HEADER
    return first[0] - second[0];
}
