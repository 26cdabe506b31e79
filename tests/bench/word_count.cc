/* Formats, splits and counts words for one second of CPU time, mostly in libstdc++ and libc. */
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <map>
#include <sstream>
#include <string>
#include <vector>

static std::string make_text(int lines)
{
    std::ostringstream text;
    for (int i = 0; i < lines; i++)
        text << "measurement_of_sensor_" << i % 977 << " reads " << i / 7.0 << '\n';
    return text.str();
}

int main()
{
    while (std::clock() < CLOCKS_PER_SEC) {
        std::istringstream text(make_text(5000));
        std::map<std::string, int> counts;
        for (std::string word; text >> word;)
            counts[word]++;
        std::vector<std::pair<std::string, int>> ranked(counts.begin(), counts.end());
        std::sort(ranked.begin(), ranked.end(),
                  [](const auto &a, const auto &b) { return a.second > b.second; });
        if (ranked.front().first != "reads")
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
