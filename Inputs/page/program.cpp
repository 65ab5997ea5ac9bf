// For the tests of the HTML page, which find a line by the comment at its end.
#include <setjmp.h>

#define KEEP __attribute__((noinline))

volatile int sink;
jmp_buf rescue;

KEEP int match(int x) { return sink += x; }
KEEP int match_all(int x) { return sink -= x; }
KEEP int rematch(int x) { return sink ^= x; }

struct AVeryLongNameThatPushesTheTemplateArgumentsOutOfEveryTableOfThePage;
template <class Result, class Tag = AVeryLongNameThatPushesTheTemplateArgumentsOutOfEveryTableOfThePage> struct Mocker {
    KEEP static Result invoke(int x) { return match(x); }
};

KEEP void sip_write() asm("_ZN47_$LT$app..Sip$u20$as$u20$core..hash..Hasher$GT$5write17h0123456789abcdefE");
void sip_write() { sink = 1; }
KEEP void write_hasher() { sink = 2; }

static inline void spin(int rounds)
{
    for (int i = 0; i < rounds; i++)
        sink = i; // spun
}

template <class Step> static inline void repeat(int rounds, Step step)
{
    for (int i = 0; i < rounds; i++)
        step();
}

KEEP void spins(int rounds)
{
    if (rounds > 1)
        spin(rounds); // spinning
    repeat(rounds, [] { sink = 3; }); // repeating
    sink = 4;
}

int guarded(int x)
{
    return setjmp(rescue) ? 0 : match(x);
}

#define TWICE(x) (rematch(x) + rematch(x))

KEEP void unevenly_sampled(int rounds)
{
    sink = 5;
    for (int i = 0; i < rounds; i++)
        for (int j = 0; j < rounds; j++)
            sink = j;
    if (sink)
        sink = 6; // sampled
}

// padding

KEEP void edited(int rounds)
{
    for (int i = 0; i < rounds; i++) {
        sink = i; // edited
#ifdef EDITED
        if (sink == 77)
            match(i);
#endif
    }
}

// padding

int main(int argc, char **)
{
    for (int i = 0; i < 100 * argc; i++) {
        spins(1000 * argc);
        guarded(i);
        Mocker<int>::invoke(i), Mocker<long>::invoke(i), Mocker<long>::invoke(i);
        sip_write(), write_hasher(), write_hasher();
    }
    for (int i = 0; i < 50000 * argc; i++)
        match_all(TWICE(i)); // last
    edited(900000 * argc);
    return 0;
}
