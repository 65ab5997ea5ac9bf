"""Seeded random C++ programs that print a checksum, with the things that make inlining hard to get right."""

import random

PRELUDE = """
extern "C" int printf(const char *, ...);
typedef unsigned word;
static word sum;
struct Wide { word part[7]; };
struct Guard { word mark; ~Guard() { sum = sum * 33 + mark; } };
struct Shape { virtual word area(word x) const = 0; };
struct Square : Shape { word area(word x) const override { return x * x; } };
struct Strip : Shape { word area(word x) const override { sum += x; return 3 * x; } };
static word measure(const Shape &shape, word x) { return shape.area(x); }
static word scribble(Wide copy, word x) { copy.part[x % 7] += x; return copy.part[3] ^ copy.part[x % 7]; }
static void swap_in(word *__restrict to, const word *__restrict from) { *to += *from; *to ^= *from >> 3; }
static word total(int count, ...) {
    __builtin_va_list list; __builtin_va_start(list, count); word t = 0;
    while (count--) t += __builtin_va_arg(list, word);
    __builtin_va_end(list); return t;
}
static word sized(word n) {
    word *cells = (word *)__builtin_alloca(4 * n); for (word i = 0; i < n; i++) cells[i] = i; return cells[n / 2];
}
"""
STATEMENTS = [
    "x = x * NUMBER + y;",
    "y ^= x >> SMALL;",
    "x += CALL;",
    "y -= CALL;",
    "if (x % NUMBER == 0) { STATEMENT } else { STATEMENT }",
    "if (y == SMALL) return x;",
    "for (word i = 0; i < y % 4; i++) { x += i; STATEMENT }",
    "switch (y % 9) { case 0: STATEMENT break; case 1: case 5: x++; break; case 3: STATEMENT default: y++; }",
    "{ Guard guard{x}; STATEMENT }",
    "if (x % 61 == SMALL) throw y;",
    "try { STATEMENT x += CALL; } catch (word thrown) { y += thrown; }",
    "{ Wide wide = {{x, y, 3, x + y}}; x += scribble(wide, y) + wide.part[y % 7]; }",
    "swap_in(&x, &y);",
    "x += measure(Square(), y) + (x % 50 ? measure(Strip(), x) : 0);",
    "x += total(2, x, y) + sized(y % 5 + 1) + sized(SMALL);",
    "x += depth ? table[x % 20 ? 0 : y % 3](y, x, depth - 1) : 1;",
]
PREFIXES = ["static", "static", "inline", "", "static inline __attribute__((always_inline))", "__attribute__((cold))"]


def random_program(seed: int, functions: int = 14) -> str:
    rng = random.Random(seed)
    prefixes = [rng.choice(PREFIXES) for _ in range(functions)]

    def expand(text: str, nesting: int) -> str:
        while "STATEMENT" in text:
            text = text.replace(
                "STATEMENT", expand(rng.choice(STATEMENTS[: 4 if nesting > 1 else None]), nesting + 1), 1
            )
        while "CALL" in text:
            arguments = ", ".join(rng.choice(["x", "y", "x + y", "SMALL"]) for _ in range(2))
            text = text.replace("CALL", f"(depth ? f{rng.randrange(functions)}({arguments}, depth - 1) : 0)", 1)
        return text.replace("NUMBER", str(rng.randint(2, 40))).replace("SMALL", str(rng.randint(1, 5)))

    parts = [PRELUDE, *(f"{prefix} word f{i}(word, word, word);" for i, prefix in enumerate(prefixes))]
    parts.append("word (*table[])(word, word, word) = {f0, f1, f2};")
    for i, prefix in enumerate(prefixes):
        body = expand("STATEMENT\n" * rng.randint(1, 4), 0)
        parts.append(f"{prefix} word f{i}(word x, word y, word depth) {{\n{body}return x ^ y;\n}}")
    calls = "".join(
        f"try {{ sum += f{i}(i, sum, 3); }} catch (word thrown) {{ sum ^= thrown; }}\n" for i in range(0, functions, 2)
    )
    parts.append(f'int main() {{\nfor (word i = 0; i < 300; i++) {{\n{calls}}}\nprintf("%u\\n", sum);\n}}\n')
    return "\n".join(parts)
