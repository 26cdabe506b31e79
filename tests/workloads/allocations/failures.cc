// Makes each form of new fail, and prints "ok" if all of them do what the standard says.
#include <csetjmp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <new>

#define CHECK(condition) ((condition) ? (void)0 : (std::puts(#condition), std::exit(1)))

static volatile std::size_t too_much = SIZE_MAX / 4;
static void *volatile kept;
static std::jmp_buf recovery;

template <typename... Alignment> static bool throws(Alignment... alignment)
{
    try {
        kept = operator new(too_much, alignment...);
    } catch (const std::bad_alloc &) {
        return true;
    }
    return false;
}

int main()
{
    const std::align_val_t alignment{256};
    CHECK(throws() && throws(alignment));
    CHECK(!(kept = operator new(too_much, std::nothrow)));
    CHECK(!(kept = operator new[](too_much, alignment, std::nothrow)));
    // NOLINTBEGIN(cert-err52-cpp): programs do recover like this.
    std::set_new_handler([] { std::longjmp(recovery, 1); });
    if (!setjmp(recovery))
        CHECK(throws() && !"the handler was called");
    // NOLINTEND(cert-err52-cpp)
    kept = operator new(100, alignment);
    CHECK(reinterpret_cast<std::uintptr_t>(kept) % 256 == 0);
#ifdef __cpp_sized_deallocation
    operator delete(kept, 100, alignment);
#endif
    std::puts("ok");
}
