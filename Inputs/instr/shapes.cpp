// Virtual calls, a copy of varying size and a compound condition: something for every kind of instrumentation.
#include <cstring>

struct Shape
{
    virtual int area(int scale) const = 0;
};

template <int Sides> struct Polygon : Shape
{
    int area(int scale) const override { return Sides * scale; }
};

template <int Count> static void make_shapes(Shape **shapes)
{
    static Polygon<Count> polygon;
    shapes[Count - 1] = &polygon;
    if constexpr (Count > 1)
        make_shapes<Count - 1>(shapes);
}

static bool wanted(bool odd, bool small, bool all)
{
    return (odd && small) || all;
}

int main(int argc, char **)
{
    Shape *shapes[20];
    make_shapes<20>(shapes);
    char from[16] = {}, to[16];
    int total = 0;
    for (int i = 0; i < 200; i++) {
        if (wanted(i % 2, i < 150, argc > 1))
            total += shapes[i * argc % 20]->area(i);
        std::memcpy(to, from, i % 7 + argc);
    }
    return total == to[0];
}
