/* The blocks of a bitcode file, in order. Metadata and bodies are encoded in runs, on several threads. */
#include "ir/bitcode/write.h"

#include "ir/bitcode/module_draft.h"
#include "ir/triple.h"
#include "support/memory.h"
#include "support/ordered.h"
#include "support/parallel.h"

#include <assert.h>
#include <sha1.h>

enum { NODES_PER_TASK = 4096, WORDS_PER_TASK = 1 << 15, TASKS_PER_WORKER = 2 };

typedef enum { TASK_KEPT_NODES, TASK_NODES, TASK_END_METADATA, TASK_BODIES } TaskKind;

/* A range of the module's kept runs, nodes or bodies. */
typedef struct {
    TaskKind kind;
    size_t first, end;
} Task;

typedef struct {
    Encoder e;
    BitWriter w;
    Buffer bits;
    U64Array starts;
    Arena scratch;
} Run;

typedef struct {
    const ModuleDraft *m;
    const BitcodeExtras *extras;
    Buffer *strings;
    Encoder e; /* straight into the file */
    BitWriter w;
    Buffer out;
    ARRAY(Task) tasks;
    Run *runs;
    uint64_t index_base; /* 0 if the metadata gets no index */
    U64Array starts;     /* of the records that the index lists */
    Error *err;
} FileWriter;

static void write_text_record(FileWriter *f, uint32_t code, Bytes text)
{
    U64Array *record = &f->e.record;
    record->count = 0;
    for (size_t i = 0; i < text.size; i++)
        ARRAY_PUSH(NULL, record, (uint8_t)text.data[i]);
    bit_write_record(&f->w, code, record->items, record->count);
}

static void write_identification(FileWriter *f)
{
    const Draft *d = &f->m->d;
    Bytes producer = d->writer->input ? d->writer->input->outline.producer : BYTES("");
    bit_write_enter(&f->w, BLOCK_IDENTIFICATION, NULL);
    write_text_record(f, BC_IDENTIFICATION_PRODUCER,
                      producer.size ? producer : arena_printf(d->arena, "LLVM%u.0.0pgokit", d->module->dialect.number));
    bit_write_number(&f->w, BC_IDENTIFICATION_EPOCH, BITCODE_EPOCH);
    bit_write_leave(&f->w);
}

static void write_abbreviations(FileWriter *f)
{
    bit_write_define(&f->w, &f->m->catalogs[BLOCK_MODULE]);
    bit_write_enter(&f->w, BLOCK_INFO, NULL);
    for (uint32_t id = BLOCK_MODULE + 1; id < BLOCK_LIMIT; id++) {
        if (f->m->catalogs[id].count) {
            bit_write_number(&f->w, BC_INFO_SET_BLOCK, id);
            bit_write_define(&f->w, &f->m->catalogs[id]);
        }
    }
    bit_write_leave(&f->w);
}

static void write_strings(FileWriter *f)
{
    const ModuleDraft *m = f->m;
    BytesArray texts = {0};
    Buffer lengths = {0};
    BitWriter w;
    bit_write_start_run(&w, &lengths, NULL);
    ARRAY_PUSH(m->d.arena, &texts, BYTES(""));
    kept_strings_list(&m->kept, &w, &texts, m->d.arena);
    ARRAY_EACH (index, &m->strings) {
        const DraftEntry *entry = &m->d.entries.items[*index];
        bit_write_vbr(&w, entry->size, STRING_LENGTH_VBR);
        ARRAY_PUSH(m->d.arena, &texts, bytes_make(entry->object, entry->size));
    }
    bit_write_pad(&w);
    texts.items[0] = buffer_view(&lengths);
    bit_write_record(&f->w, BC_MD_STRINGS, (uint64_t[]){m->string_count, lengths.size}, 2);
    bit_write_blob(&f->w, texts.items, texts.count);
    buffer_free(&lengths);
}

/* The index lets ThinLTO load only the nodes that it imports, so only a module with a summary has one. */
static void begin_metadata(FileWriter *f)
{
    bit_write_enter(&f->w, BLOCK_METADATA, &f->m->catalogs[BLOCK_METADATA]);
    if (f->m->string_count)
        write_strings(f);
    if (f->extras->write_summary && f->m->metadata_count > f->m->string_count) {
        bit_write_record(&f->w, BC_MD_INDEX_OFFSET, (uint64_t[]){0, 0}, 2);
        f->index_base = bit_write_position(&f->w);
        f->e.starts = &f->starts;
    }
    encode_span(&f->e, f->m->wrapped);
    f->e.starts = NULL;
}

static void end_metadata(FileWriter *f)
{
    if (f->index_base) {
        uint64_t distance = bit_write_position(&f->w) - f->index_base;
        for (size_t i = f->starts.count; i-- > 0;)
            f->starts.items[i] -= i ? f->starts.items[i - 1] : f->index_base;
        bit_write_record(&f->w, BC_MD_INDEX, f->starts.items, f->starts.count);
        bit_write_patch(&f->w, f->index_base - 64, (uint32_t)distance);
        bit_write_patch(&f->w, f->index_base - 32, (uint32_t)(distance >> 32));
    }
    encode_span(&f->e, f->m->named_metadata);
    bit_write_leave(&f->w);
}

/* Returns about how many full tasks they come to. */
static size_t plan_tasks(FileWriter *f)
{
    const ModuleDraft *m = f->m;
    Arena *arena = m->d.arena;
    for (size_t first = 0, end = 0, slots = 0; end < m->kept.runs.count;) {
        slots += m->kept.runs.items[end].end_slot - m->kept.runs.items[end].first_slot;
        if (++end == m->kept.runs.count || slots >= NODES_PER_TASK) {
            ARRAY_PUSH(arena, &f->tasks, (Task){TASK_KEPT_NODES, first, end});
            first = end;
            slots = 0;
        }
    }
    for (size_t first = 0; first < m->nodes.count; first += NODES_PER_TASK)
        ARRAY_PUSH(arena, &f->tasks, (Task){TASK_NODES, first, MIN(first + NODES_PER_TASK, m->nodes.count)});
    size_t partial = MIN(f->tasks.count, (size_t)1) + 1;
    ARRAY_PUSH(arena, &f->tasks, (Task){TASK_END_METADATA});
    for (size_t first = 0, end = 0, words = 0; end < m->bodies.count;) {
        words += m->bodies.items[end].body->attachments.end;
        if (++end == m->bodies.count || words >= WORDS_PER_TASK) {
            ARRAY_PUSH(arena, &f->tasks, (Task){TASK_BODIES, first, end});
            first = end;
            words = 0;
        }
    }
    return f->tasks.count - partial;
}

static void encode_task(void *context, size_t index, size_t slot)
{
    const FileWriter *f = context;
    const ModuleDraft *m = f->m;
    Task task = f->tasks.items[index];
    Run *run = &f->runs[slot];
    run->bits.size = run->starts.count = 0;
    bit_write_start_run(&run->w, &run->bits, &m->catalogs[task.kind == TASK_BODIES ? BLOCK_MODULE : BLOCK_METADATA]);
    run->e.m = m;
    run->e.w = &run->w;
    run->e.kept = (KeptReader){&m->kept, &run->scratch};
    run->e.starts = f->index_base && task.kind != TASK_BODIES ? &run->starts : NULL;
    for (size_t i = task.first; i < task.end; i++) {
        if (task.kind == TASK_KEPT_NODES)
            kept_run_write(&run->e.kept, m->kept.runs.items[i], &run->w, run->e.starts);
        else if (task.kind == TASK_NODES)
            encode_span(&run->e, m->nodes.items[i]);
        else
            encode_body(&run->e, &m->bodies.items[i]);
    }
}

static bool append_task(void *context, size_t index, size_t slot)
{
    FileWriter *f = context;
    const Run *run = &f->runs[slot];
    ARRAY_EACH (start, &run->starts)
        ARRAY_PUSH(NULL, &f->starts, bit_write_position(&f->w) + *start);
    bit_write_append_run(&f->w, &run->w);
    if (f->tasks.items[index].kind == TASK_END_METADATA)
        end_metadata(f);
    return kept_reader_finish(&run->e.kept, f->err);
}

static void free_encoder(Encoder *e)
{
    free(e->record.items);
    free(e->numbers.items);
}

static bool write_metadata_and_bodies(FileWriter *f)
{
    begin_metadata(f);
    uint32_t workers = parallel_workers(f->m->d.module->threads, plan_tasks(f) / TASKS_PER_WORKER);
    f->runs = checked_calloc(ordered_slot_count(workers), sizeof(Run));
    bool ok = ordered_run(f->tasks.count, workers, &(OrderedWork){encode_task, append_task, f});
    for (Run *run = f->runs; run < f->runs + ordered_slot_count(workers); run++) {
        free_encoder(&run->e);
        buffer_free(&run->bits);
        free(run->starts.items);
        arena_free(&run->scratch);
    }
    free(f->runs);
    return ok;
}

/* The SHA-1 of the names, and of the module's block so far. */
static void write_hash(FileWriter *f, size_t start)
{
    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1_CTX sha;
    SHA1Init(&sha);
    SHA1Update(&sha, (const uint8_t *)f->strings->data, f->strings->size);
    SHA1Update(&sha, (const uint8_t *)f->out.data + start, f->out.size - start);
    SHA1Final(digest, &sha);
    uint64_t words[BITCODE_HASH_WORDS];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = __builtin_bswap32(load_le32(digest + 4 * i));
    bit_write_record(&f->w, BC_MODULE_HASH, words, COUNT_OF(words));
}

static bool write_module_block(FileWriter *f)
{
    const ModuleDraft *m = f->m;
    bit_write_enter(&f->w, BLOCK_MODULE, &m->catalogs[BLOCK_MODULE]);
    size_t start = f->out.size;
    bit_write_number(&f->w, BC_MODULE_VERSION, BITCODE_VERSION);
    write_abbreviations(f);
    const DraftSpan head[] = {m->types, m->attributes, m->globals, m->constants, m->names};
    for (size_t i = 0; i < COUNT_OF(head); i++)
        encode_span(&f->e, head[i]);
    if (!write_metadata_and_bodies(f))
        return false;
    if (f->extras->write_summary)
        f->extras->write_summary(f->extras->context, &f->w, m->global_numbers, f->strings);
    if (f->extras->has_hash)
        write_hash(f, start);
    bit_write_leave(&f->w);
    return true;
}

static void write_tables(FileWriter *f)
{
    if (f->extras->write_symbols) {
        Buffer symbols = {0};
        f->extras->write_symbols(f->extras->context, &symbols, f->strings, f->m->name_offsets);
        bit_write_table(&f->w, BLOCK_SYMBOL_TABLE, buffer_view(&symbols));
        buffer_free(&symbols);
    }
    bit_write_table(&f->w, BLOCK_STRING_TABLE, buffer_view(f->strings));
}

/* Apple's tools expect a header: the magic, a version, the offset and size of the bitcode, and Mach-O's CPU type. */
static void write_wrapped(Bytes bitcode, Bytes triple, Output *output)
{
    enum { HEADER_SIZE = 20, ALIGNMENT = 16, CPU_IS_64_BIT = 1 << 24, CPU_X86 = 7, CPU_ARM = 12, CPU_POWERPC = 18 };
    static const struct {
        const char *prefix;
        uint32_t type;
    } cpus[] = {{"x86_64", CPU_X86 | CPU_IS_64_BIT},
                {"i", CPU_X86},
                {"powerpc64", CPU_POWERPC | CPU_IS_64_BIT},
                {"powerpc", CPU_POWERPC},
                {"arm64", UINT32_MAX},
                {"arm", CPU_ARM},
                {"", UINT32_MAX}};
    size_t cpu = 0;
    while (!bytes_starts_with(triple, bytes_of(cpus[cpu].prefix)))
        cpu++;
    char header[HEADER_SIZE] = BITCODE_WRAPPER_MAGIC, padding[ALIGNMENT] = {0};
    store_le32(header + 8, HEADER_SIZE);
    store_le32(header + 12, (uint32_t)bitcode.size);
    store_le32(header + 16, cpus[cpu].type);
    output_write(output, bytes_make(header, sizeof header));
    output_write(output, bitcode);
    output_write(output, bytes_make(padding, -(HEADER_SIZE + bitcode.size) % ALIGNMENT));
}

static bool write_file(ModuleDraft *m, Output *output, Error *err)
{
    const IrModule *module = m->d.module;
    FileWriter f = {m, &m->d.writer->extras, &m->string_table, .e = {m, &f.w}, .err = err};
    if (m->d.writer->input)
        buffer_reserve(&f.out, module->input.contents.size);
    bit_write_start(&f.w, &f.out);
    write_identification(&f);
    bool ok = write_module_block(&f);
    if (ok) {
        write_tables(&f);
        if (triple_object_format(module->triple) == OBJECT_MACHO)
            write_wrapped(buffer_view(&f.out), module->triple, output);
        else
            output_write(output, buffer_view(&f.out));
    }
    free_encoder(&f.e);
    free(f.starts.items);
    buffer_free(&f.out);
    return ok;
}

static bool write_module(void *state, IrModule *module, Output *output, Error *err)
{
    Arena arena = {0};
    ModuleDraft *m = ARENA_NEW(&arena, ModuleDraft);
    m->d = (Draft){state, module, &arena};
    module_draft_fill(m);
    choose_abbreviations(m);
    bool ok = ir_module_check_metadata(module, err) &&
              (!m->d.fault || error_set(err, "%s: %s", module->path, m->d.fault)) && write_file(m, output, err);
    buffer_free(&m->string_table);
    arena_free(&m->d.scratch);
    arena_free(&arena);
    return ok;
}

static void destroy(void *state)
{
    BitcodeWriter *writer = state;
    ir_layout_free(&writer->layout);
    intern_table_destroy(writer->attr_lists);
    free(writer);
}

IrWriter bitcode_writer(IrModule *module)
{
    BitcodeWriter *writer = checked_calloc(1, sizeof *writer);
    writer->input = module->loader.load_node == bitcode_load_node ? module->loader.state : NULL;
    writer->attr_lists = intern_table_create();
    ir_layout_init(&writer->layout, module);
    return (IrWriter){writer, bitcode_retire_body, write_module, destroy};
}

void bitcode_set_extras(IrModule *module, BitcodeExtras extras)
{
    assert(module->writer.write == write_module);
    ((BitcodeWriter *)module->writer.state)->extras = extras;
}
