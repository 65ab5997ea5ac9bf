#include "carry/symbol.h"

#include "support/demangle.h"
#include "support/sort.h"

#include <ctype.h>

enum { DEEPEST_NESTING = 64 };

typedef struct {
    Print stem;
    bool is_named;      /* the stem is complete: only template arguments and parameters follow */
    SymbolWords *words; /* NULL if only the stem is wanted */
    Print previous_word;
    Arena *arena;
} Scan;

static void add_word(Scan *scan, Print word)
{
    if (!scan->words)
        return;
    scan->words->loose = scan->words->loose * 0x100000001b3 + print_mix(0, word);
    ARRAY_PUSH(scan->arena, &scan->words->words, word);
    ARRAY_PUSH(scan->arena, &scan->words->words, print_mix(print_mix(1, scan->previous_word), word));
    scan->previous_word = word;
}

/* So that "parse_int" is like "parse_integer". */
static void add_spelling(Scan *scan, Bytes name)
{
    for (size_t at = 0; scan->words && at + 3 <= name.size; at++)
        ARRAY_PUSH(scan->arena, &scan->words->words, print_of_text(bytes_make(name.data + at, 3)));
}

static Bytes without_final_digits(Bytes text)
{
    while (text.size && char_is_digit(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Such as __1, __cxx11, v10, _V2, lts_20240116 and json_abi_v3_12_0. */
static bool is_version_namespace(Bytes name)
{
    Bytes prefix = without_final_digits(name);
    return prefix.size < name.size &&
           (bytes_in_list(prefix, "__ __cxx __ndk v _V lts_") || bytes_contains(prefix, BYTES("abi_")));
}

/* Takes the number at the front. */
static size_t take_number(Bytes *rest)
{
    size_t number = 0;
    for (; rest->size && char_is_digit(*rest->data); *rest = bytes_after(*rest, 1))
        number = MIN(number * 10 + (size_t)(*rest->data - '0'), (size_t)UINT32_MAX);
    return number;
}

static Bytes take_identifier(Bytes *rest)
{
    size_t size = take_number(rest);
    Bytes name = bytes_first(*rest, size);
    *rest = bytes_after(*rest, size);
    return name;
}

/* The Itanium grammar, as far as brackets go: a capital opens one and E closes it. */
typedef struct {
    char open[DEEPEST_NESTING];
    uint32_t depth;
    uint32_t argument_depth; /* how many of them are not scopes */
    Bytes last_name;
} Brackets;

static bool is_scope(char bracket)
{
    return bracket == 'N' || bracket == 'Z';
}

static char innermost(const Brackets *brackets)
{
    return brackets->depth ? brackets->open[MIN(brackets->depth, DEEPEST_NESTING) - 1] : '\0';
}

static void open_bracket(Brackets *brackets, char bracket)
{
    if (brackets->depth < DEEPEST_NESTING)
        brackets->open[brackets->depth] = bracket;
    brackets->depth++;
    brackets->argument_depth += !is_scope(innermost(brackets));
}

static void close_bracket(Scan *scan, Brackets *brackets)
{
    char closed = innermost(brackets);
    if (!closed)
        return;
    brackets->argument_depth -= !is_scope(closed);
    scan->is_named |= --brackets->depth == 0 && closed != 'Z';
}

static void scan_identifier(Scan *scan, Brackets *brackets, Bytes name, bool names_function)
{
    bool is_lambda = bytes_starts_with(name, BYTES("$_"));
    if (is_lambda || (brackets->depth && is_version_namespace(name) && !bytes_equal(name, brackets->last_name))) {
        if (is_lambda)
            add_word(scan, '$');
        return;
    }
    Print word = scan->words || names_function ? print_of_text(name) : 0;
    add_word(scan, word);
    if (names_function) {
        scan->stem = word;
        scan->is_named = !brackets->depth;
        brackets->last_name = name;
    }
}

/* Skips the rest of a substitution or template parameter, whose number shifts with every change before it. */
static void skip_reference(Scan *scan, Bytes *rest)
{
    if (rest->size && islower((unsigned char)*rest->data)) {
        add_word(scan, (unsigned char)*rest->data << 8);
        *rest = bytes_after(*rest, 1);
    } else {
        bytes_split(rest, '_');
    }
}

static void scan_letter(Scan *scan, Brackets *brackets, Bytes *rest, bool names_function)
{
    char letter = *rest->data, next = rest->size > 1 ? rest->data[1] : '\0';
    *rest = bytes_after(*rest, 1);
    bool is_special_member = ((letter == 'C' || letter == 'D') && char_is_digit(next)) ||
                             (islower((unsigned char)letter) && islower((unsigned char)next));
    if (names_function && is_special_member && innermost(brackets) != 'Z') {
        /* Constructors, destructors and operators are told apart by their class. */
        scan->stem = print_mix(scan->stem, (uint32_t)letter << 8 | (char_is_digit(next) ? 0 : (uint32_t)next));
        scan->is_named = !brackets->depth;
        add_word(scan, (uint32_t)letter << 8 | (uint32_t)next);
        *rest = bytes_after(*rest, 1);
    } else if (letter == 'E') {
        bool ends_lambda = innermost(brackets) == 'U';
        close_bracket(scan, brackets);
        if (ends_lambda)
            bytes_split(rest, '_');
    } else if (letter == 'B' && char_is_digit(next)) {
        take_identifier(rest);
    } else if (letter == 'S' || letter == 'T' || letter == 'A') {
        skip_reference(scan, rest);
    } else if (letter == 'L' && char_is_digit(next) && !brackets->argument_depth) {
        /* Internal linkage, which is no part of the name. */
    } else if (strchr("NZIJXLF", letter) || (letter == 'U' && next == 'l')) {
        open_bracket(brackets, letter);
        if (!is_scope(letter))
            add_word(scan, (uint32_t)letter);
    } else {
        add_word(scan, (unsigned char)letter);
    }
}

static void scan_itanium(Scan *scan, Bytes rest)
{
    Brackets brackets = {.depth = 0};
    while (rest.size && *rest.data != '.' && (scan->words || !scan->is_named)) {
        bool names_function = !scan->is_named && !brackets.argument_depth;
        if (!char_is_digit(*rest.data))
            scan_letter(scan, &brackets, &rest, names_function);
        else if (innermost(&brackets) == 'L')
            add_word(scan, (Print)take_number(&rest));
        else
            scan_identifier(scan, &brackets, take_identifier(&rest), names_function);
    }
    add_spelling(scan, brackets.last_name);
}

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* A Rust path as it is written: the stem is the last word outside angle brackets. */
static void scan_path(Scan *scan, Bytes path)
{
    Bytes last = BYTES("");
    int depth = 0;
    for (size_t at = 0, end; at < path.size; at = MAX(end, at + 1)) {
        for (end = at; end < path.size && is_word_char(path.data[end]);)
            end++;
        depth += (path.data[at] == '<') - (path.data[at] == '>' && (!at || path.data[at - 1] != '-'));
        if (end == at || (at && path.data[at - 1] == '#'))
            continue;
        Bytes word = bytes_make(path.data + at, end - at);
        add_word(scan, print_of_text(word));
        if (depth > 0)
            continue;
        bool is_closure = at && path.data[at - 1] == '{';
        scan->stem = is_closure ? print_mix(scan->stem, '{') : print_of_text(word);
        last = is_closure ? last : word;
    }
    add_spelling(scan, last);
}

/* C, and the manglings that start with the name. An intrinsic's name has a dot of its own. */
static void scan_plain(Scan *scan, Bytes symbol)
{
    bytes_consume(&symbol, BYTES("llvm."));
    Bytes rest = bytes_split(&symbol, '.');
    for (bool is_first = true; rest.size; is_first = false) {
        Bytes part = bytes_split(&rest, '@');
        add_word(scan, print_of_text(part));
        if (is_first) {
            scan->stem = print_of_text(part);
            add_spelling(scan, part);
        }
    }
}

static void scan_symbol(Scan *scan, Bytes symbol)
{
    bytes_consume(&symbol, BYTES("\1"));
    Bytes path = demangle_rust(symbol, scan->arena);
    if (path.size)
        scan_path(scan, path);
    else if (bytes_consume(&symbol, BYTES("_Z")))
        scan_itanium(scan, symbol);
    else
        scan_plain(scan, symbol);
}

SymbolKey symbol_key(Bytes symbol, Arena *scratch)
{
    ArenaMark mark = arena_mark(scratch);
    Scan scan = {.arena = scratch};
    scan_symbol(&scan, symbol);
    arena_rewind(scratch, mark);
    bytes_consume(&symbol, BYTES("\1"));
    return (SymbolKey){print_of_text(symbol), (uint16_t)(print_mix(scan.stem, 0) >> 16)};
}

SymbolWords symbol_words(Bytes symbol, Arena *arena)
{
    SymbolWords words = {0};
    Scan scan = {.words = &words, .arena = arena};
    scan_symbol(&scan, symbol);
    sort_u32(words.words.items, words.words.count);
    return words;
}

bool symbol_is_numbered(Bytes symbol)
{
    static const char *const marks[] = {"$_", "Ul", "closure", "_block_invoke", "omp_outlined", "global_var_init"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (bytes_contains(symbol, bytes_of(marks[i])))
            return true;
    return bytes_starts_with(symbol, BYTES("_R")) && bytes_contains(symbol, BYTES("NC"));
}
