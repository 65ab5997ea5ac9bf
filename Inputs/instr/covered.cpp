// What a front end's probes add to pgo-instr-gen's: decisions, unused functions, vtables, and a list of kept symbols.
struct Shape {
    virtual int sides() const { return 0; }
};
struct Square : Shape {
    int sides() const override { return 4; }
};

inline int unused(int n) { return n ? 1 : 2; }
__attribute__((used)) static int kept = 1;

inline bool is_regular(const Shape &shape, int least) { return shape.sides() > 3 && (least < 2 || kept); }

static int count(const Shape &shape, int limit)
{
    int found = 0;
    for (int i = 0; i < limit; i++)
        for (int j = 0; j < i; j++)
            found += is_regular(shape, j);
    return found;
}

int main(int argc, char **) { return count(Square(), 4 + argc) != 10; }
