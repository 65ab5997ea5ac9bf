/* A little stack machine, with a switch, a computed goto, indirect calls and copies of varying size. */
#include <stdio.h>
#include <string.h>

static long add(long a, long b)
{
    return a + b;
}
static long mix(long a, long b)
{
    return a * 31 % 1009 ^ b;
}
long (*operations[])(long, long) = {add, mix, add, add};

__attribute__((noinline)) void never(void)
{
    puts("never");
}

__attribute__((noinline)) long run(const char *code, long value)
{
    static void *const steps[] = {&&stop, &&twice, &&apply};
    goto *steps[*code++];
twice:
    value = value % 2 ? value * 2 : value + 7;
apply:
    value = operations[value & 3](value, *code);
    goto *steps[*code++];
stop:
    return value;
}

int main(void)
{
    static const char program[] = {1, 2, 2, 1, 2, 1, 1, 2};
    long total = 0;
    for (int round = 0; round < 5000; round++) {
        char code[sizeof program + 1] = {0};
        memcpy(code, program, (size_t)round % sizeof program);
        switch (round % 5) {
        case 0:
            total += run(code, round);
            break;
        case 1:
        case 2:
            total ^= run(code, total & 255);
            break;
        default:
            total++;
        }
        if (total < 0)
            never();
    }
    printf("%ld\n", total);
}
