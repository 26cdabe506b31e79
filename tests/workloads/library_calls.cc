// A little of what programs ask of the C and C++ libraries. Usage: library_calls ROUNDS
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cwchar>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

// NOLINTNEXTLINE(cert-err58-cpp,cert-msc32-c,cert-msc51-cpp): every run takes the same paths.
static std::mt19937_64 generator;
static volatile double sink;

// Keeps the compiler from leaving a call out.
template <typename... Results> static void use(Results... results)
{
    sink = (static_cast<double>(results) + ...);
}

static std::string random_text(size_t longest)
{
    std::string text(generator() % longest + 1, 'a');
    for (size_t i = 0; i < text.size(); i += 1 + generator() % 64)
        text[i] = static_cast<char>('A' + generator() % 58);
    return text;
}

static void strings()
{
    std::string a = random_text(600), b = a, c = random_text(12);
    b[generator() % b.size()] ^= 32;
    use(strlen(a.c_str()), strcmp(a.c_str(), b.c_str()), strcasecmp(a.c_str(), b.c_str()));
    use(memcmp(a.data(), b.data(), a.size()), strncmp(a.c_str(), b.c_str(), c.size()));
    use(!strchr(a.c_str(), 'Q'), !strrchr(a.c_str(), 'R'), !strstr(a.c_str(), c.c_str()));
    use(strspn(a.c_str(), c.c_str()), strcspn(a.c_str(), "XYZ"), a.find('S'));
    memmove(&b[0], &b[b.size() / 3], b.size() / 2);
    strncpy(&a[0], b.c_str(), a.size());
    use(a.back(), wcslen(std::wstring(c.size() * 9, L'x').c_str()));
}

static void numbers()
{
    const double x = std::uniform_real_distribution<>(-50, 50)(generator);
    const double y = sin(x) + exp(x / 9) + log(fabs(x)) + pow(2.5, x / 7) + atan2(x, 3) +
                     fmod(x, 0.7) + cbrt(x) + floor(x) + tanhf(static_cast<float>(x));
    char text[128];
    snprintf(text, sizeof text, "%.9g %d %s", y, static_cast<int>(x), "end");
    int whole = 0;
    // NOLINTNEXTLINE(cert-err34-c): sscanf is among the calls to exercise.
    use(strtod(text, nullptr), sscanf(text, "%*s %d", &whole));
    use(whole);
}

static void containers()
{
    std::map<std::string, int> ordered;
    std::unordered_map<unsigned, std::shared_ptr<std::string>> hashed;
    std::vector<double> values;
    for (int i = 0; i < 6; i++) {
        ordered[random_text(30)] += i;
        hashed[generator() % 8] = std::make_shared<std::string>(random_text(200));
        values.push_back(static_cast<double>(generator()));
    }
    std::sort(values.begin(), values.end());
    std::ostringstream stream;
    stream << ordered.begin()->first << hashed.size() << ' ' << values[0];
    use(stream.str().size());
}

static void the_rest()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    use(now.tv_nsec % 3 ? time(nullptr) : 0);
    void *volatile block = calloc(generator() % 5000 + 1, 1);
    free(realloc(block, generator() % 9000 + 1));
}

int main(int argc, char **argv)
{
    try {
        for (int left = argc == 2 ? std::stoi(argv[1]) : 0; left > 0; left--) {
            strings();
            numbers();
            containers();
            the_rest();
        }
        throw std::runtime_error("done");
    } catch (const std::exception &end) {
        puts(end.what());
    }
}
