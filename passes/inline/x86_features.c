#include "passes/inline/x86_features.h"

typedef enum { ROW_FEATURE, ROW_CPU, ROW_TUNING, ROW_KIND_COUNT } RowKind;

/* The features come first, so a feature's row is its bit. */
static const struct {
    RowKind kind;
    const char *name, *brings;
} rows[] = {
#define X86_FEATURE(name, brings) {ROW_FEATURE, name, brings},
#define X86_CPU(name, brings) {ROW_CPU, name, brings},
#define X86_TUNING(name, brings) {ROW_TUNING, name, brings},
#include "passes/inline/x86_features.def"
};

struct X86Tables {
    BytesMap first_row[ROW_KIND_COUNT];
    X86Features all_of[COUNT_OF(rows)];
};

static bool has_bit(const X86Features *features, size_t bit)
{
    return features->words[bit / 64] >> (bit % 64) & 1;
}

static void add_named(const X86Tables *tables, RowKind kind, Bytes name, X86Features *features)
{
    const MapValue *row = bytes_map_find(&tables->first_row[kind], name);
    for (size_t i = 0; row && i < COUNT_OF(features->words); i++)
        features->words[i] |= tables->all_of[row->number].words[i];
}

const X86Tables *x86_tables_create(Arena *arena)
{
    X86Tables *tables = ARENA_NEW(arena, X86Tables);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool is_new;
        MapValue *first = bytes_map_put(arena, &tables->first_row[rows[i].kind], bytes_of(rows[i].name), &is_new);
        if (is_new)
            first->number = i;
        X86Features *all = &tables->all_of[first->number];
        if (is_new && rows[i].kind == ROW_FEATURE)
            all->words[i / 64] |= UINT64_C(1) << (i % 64);
        for (Bytes names = bytes_of(rows[i].brings); names.size;) {
            Bytes name = bytes_split(&names, ' ');
            RowKind kind = bytes_consume(&name, BYTES("=")) ? rows[i].kind : ROW_FEATURE;
            add_named(tables, kind, name, all);
        }
    }
    return tables;
}

/* Those that imply it go too. */
static void remove_named(const X86Tables *tables, Bytes name, X86Features *features)
{
    const MapValue *row = bytes_map_find(&tables->first_row[ROW_FEATURE], name);
    for (size_t i = 0; row && rows[i].kind == ROW_FEATURE; i++)
        if (has_bit(&tables->all_of[i], row->number))
            features->words[i / 64] &= ~(UINT64_C(1) << (i % 64));
}

X86Features x86_features(const X86Tables *tables, bool is_64_bit, Bytes cpu, Bytes tuning, Bytes changes)
{
    X86Features features = {0};
    add_named(tables, ROW_CPU, cpu.size ? cpu : BYTES("generic"), &features);
    add_named(tables, ROW_TUNING, tuning.size ? tuning : cpu, &features);
    if (is_64_bit)
        add_named(tables, ROW_FEATURE, BYTES("sse2"), &features);
    while (changes.size) {
        Bytes name = bytes_split(&changes, ',');
        if (bytes_consume(&name, BYTES("+")))
            add_named(tables, ROW_FEATURE, name, &features);
        else if (bytes_consume(&name, BYTES("-")))
            remove_named(tables, name, &features);
    }
    return features;
}

void x86_add(const X86Tables *tables, X86Features *features, Bytes name)
{
    add_named(tables, ROW_FEATURE, name, features);
}

bool x86_has(const X86Tables *tables, const X86Features *features, Bytes name)
{
    const MapValue *row = bytes_map_find(&tables->first_row[ROW_FEATURE], name);
    return row && has_bit(features, row->number);
}

const char *x86_missing(const X86Features *present, const X86Features *needed)
{
    for (size_t bit = X86_FEATURE_LIMIT; bit-- > 0;)
        if (has_bit(needed, bit) && !has_bit(present, bit))
            return rows[bit].name;
    return NULL;
}
