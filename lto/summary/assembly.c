#include "lto/summary/assembly.h"

#include "support/map.h"

#include <ctype.h>

typedef struct {
    Arena *arena;
    AsmSymbols symbols;
    BytesMap positions;
} AsmScanner;

static bool is_name_sign(char c)
{
    return c == '_' || c == '.' || c == '$';
}

static Bytes take_identifier(Bytes *rest)
{
    Bytes text = bytes_trim(*rest);
    size_t size = 0;
    while (size < text.size && (isalnum((unsigned char)text.data[size]) || is_name_sign(text.data[size])))
        size++;
    *rest = bytes_trim(bytes_after(text, size));
    return bytes_first(text, size);
}

static AsmSymbol *symbol_named(AsmScanner *s, Bytes name)
{
    bool added;
    MapValue *position = bytes_map_put(s->arena, &s->positions, name, &added);
    if (added) {
        position->number = s->symbols.count;
        ARRAY_PUSH(s->arena, &s->symbols, (AsmSymbol){.name = name});
    }
    return &s->symbols.items[position->number];
}

/* Numbered labels and those that start with ".L" never reach the symbol table. */
static void define(AsmScanner *s, Bytes name)
{
    if (name.size && !isdigit((unsigned char)name.data[0]) && !bytes_starts_with(name, BYTES(".L")))
        symbol_named(s, name)->is_defined = true;
}

static void scan_statement(AsmScanner *s, Bytes rest)
{
    Bytes word = take_identifier(&rest);
    for (; bytes_consume(&rest, BYTES(":")); word = take_identifier(&rest))
        define(s, word);
    bool is_weak = bytes_equal(word, BYTES(".weak"));
    if (bytes_starts_with(rest, BYTES("="))) {
        define(s, word);
    } else if (bytes_equal(word, BYTES(".set")) || bytes_equal(word, BYTES(".equ"))) {
        define(s, take_identifier(&rest));
    } else if (is_weak || bytes_equal(word, BYTES(".globl")) || bytes_equal(word, BYTES(".global"))) {
        for (Bytes name; (name = take_identifier(&rest)).size; bytes_consume(&rest, BYTES(","))) {
            AsmSymbol *symbol = symbol_named(s, name);
            symbol->is_global = true;
            symbol->is_weak |= is_weak;
        }
    }
}

AsmSymbols assembly_symbols(Bytes text, Arena *arena)
{
    AsmScanner scanner = {.arena = arena};
    while (text.size)
        for (Bytes line = bytes_split(&text, '\n'); line.size;)
            scan_statement(&scanner, bytes_split(&line, ';'));
    return scanner.symbols;
}

BytesArray assembly_operands(Bytes text, Arena *arena)
{
    BytesArray words = {0};
    while (text.size) {
        Bytes rest = bytes_split(&text, '\n');
        take_identifier(&rest);
        while (rest.size) {
            Bytes word = take_identifier(&rest);
            if (!word.size)
                rest = bytes_after(rest, 1);
            /* A dollar starts an immediate operand. */
            bytes_consume(&word, BYTES("$"));
            if (word.size)
                ARRAY_PUSH(arena, &words, word);
        }
    }
    return words;
}
