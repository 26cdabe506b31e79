// Overloads whose names differ only far from both ends, and a struct with a long name.
#include <map>
#include <string>
#include <vector>

namespace a_company::a_department::a_library
{

using Table = std::map<std::string, std::vector<std::string>>;

template <typename Key> class AnIndexOfEverythingThatWeKnow
{
    long first, second;

  public:
    long sum() const
    {
        return first + second;
    }
    __attribute__((noinline)) void find(const Table *, int, const Table *)
    {
        first += 1;
    }
    __attribute__((noinline)) void find(const Table *, long, const Table *)
    {
        second += 2;
    }
};

} // namespace a_company::a_department::a_library

int main()
{
    using namespace a_company::a_department::a_library;
    AnIndexOfEverythingThatWeKnow<Table> index{};
    index.find(nullptr, 1, nullptr);
    index.find(nullptr, 1L, nullptr);
    return index.sum() != 3;
}
