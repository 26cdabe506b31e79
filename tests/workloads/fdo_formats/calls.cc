// The kinds of call that GCC 16 checks a profile for: constructors, virtual calls that are also
// inlined, recursion, and a function that is inlined in one hot and one cold place.
#include <memory>
#include <string>
#include <vector>

#ifndef ROUNDS
#define ROUNDS 100000
#endif

static volatile int sink;
static volatile int rounds = ROUNDS;

extern "C" __attribute__((noinline)) void often()
{
    sink = sink + 3;
}

extern "C" __attribute__((noinline)) void seldom()
{
    sink = sink - 2;
}

struct Shape {
    virtual ~Shape() = default;
    virtual int area(int scale) const = 0;
};

struct Square : Shape {
    explicit Square(int length) : side(length + sink % 2)
    {
    }
    int area(int scale) const override
    {
        return side * side ^ scale;
    }

  private:
    int side;
};

struct Point : Shape {
    int area(int) const override
    {
        return sink;
    }
};

struct Guard {
    explicit Guard(int i)
    {
        sink = i; // in a constructor
    }
    ~Guard()
    {
        sink = 0;
    }
};

static void choose(int i)
{
    if (i % 10 == 0)
        seldom();
    else
        often();
}

static int odd(int depth);

static int even(int depth)
{
    return depth ? odd(depth - 1) ^ sink : 1;
}

static int odd(int depth)
{
    return depth ? even(depth - 1) ^ sink : 0;
}

extern "C" inline void note(int i) // note: start
{
    sink = i; // hot and cold
}

static void (*volatile note_pointer)(int) = note;

extern "C" __attribute__((noinline)) void walk(const std::vector<std::unique_ptr<Shape>> &shapes)
{
    for (int i = 0; i < rounds; i++) {
        const Guard guard(i);
        choose(i);
        const Shape &shape = *shapes[i % 16 == 0];
        sink = shape.area(i);
        sink = even(i % 4);
        note(i);
    }
}

int main()
{
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Square>(3));
    shapes.push_back(std::make_unique<Point>());
    note(1);
    note_pointer(2);
    walk(shapes);
    return std::to_string(sink).empty();
}
