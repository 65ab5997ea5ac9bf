#include "ir/bitcode/loader.h"

#include "ir/bitcode/layout_upgrade.h"
#include "ir/load.h"
#include "ir/verify.h"
#include "support/memory.h"
#include "support/parallel.h"

/* A body's text is about this many times as long as its bitcode. */
enum { TEXT_EXPANSION = 5, BYTES_PER_WORKER = 1 << 16 };

bool bitcode_finish(const BitcodeLoader *loader, const BitReader *r, Error *err)
{
    if (bit_finish(r, err))
        return true;
    bitcode_blame_release(&loader->outline, err);
    return error_prefix(err, "%s", loader->module->path);
}

static BitReader open_block(const BitcodeLoader *loader, BitcodeBlockId id, Arena *scratch)
{
    BitReader r;
    bit_open(&r, &loader->outline.stream, loader->outline.blocks[id], scratch);
    return r;
}

static bool read_names(BitcodeLoader *loader, BitcodeBlockId id, BytesArray *names, Arena *scratch, Error *err)
{
    BitReader r = open_block(loader, id, scratch);
    while (bit_next_record(&r) && (r.code == BC_TABLE_ENTRY || bit_fail_unknown(&r)))
        ARRAY_PUSH(&loader->arena, names, bit_text(&r, 0, &loader->arena));
    return bitcode_finish(loader, &r, err);
}

static bool read_attachment_kinds(BitcodeLoader *loader, Arena *scratch, Error *err)
{
    BitReader r = open_block(loader, BLOCK_METADATA_KINDS, scratch);
    while (bit_next_record(&r) && (r.code == BC_MD_KIND || bit_fail_unknown(&r))) {
        Bytes name = bit_text(&r, 1, &loader->arena);
        if (r.operands[0] != loader->attachment_kinds.count || !name.size)
            bit_fail(&r, "invalid metadata kind");
        ARRAY_PUSH(&loader->arena, &loader->attachment_kinds, (AttachmentKind){md_attachment_kind(name), name});
    }
    return bitcode_finish(loader, &r, err);
}

/* The offsets of bodies, and the order of the uses of constants, which the model does not keep. */
static bool check_unused_block(const BitcodeLoader *loader, BitcodeBlockId id, uint32_t last_code, Arena *scratch,
                               Error *err)
{
    BitReader r = open_block(loader, id, scratch);
    while (bit_next_record(&r))
        if (r.code == 0 || r.code > last_code)
            bit_fail_unknown(&r);
    return bitcode_finish(loader, &r, err);
}

static bool read_headers(BitcodeLoader *loader, Arena *scratch, Error *err)
{
    BitReader types = open_block(loader, BLOCK_TYPES, scratch);
    bitcode_read_types(loader, &types);
    if (!bitcode_finish(loader, &types, err) || !ir_check_structs(loader->module, err))
        return false;
    BitReader groups = open_block(loader, BLOCK_ATTRIBUTE_GROUPS, scratch);
    BitReader lists = open_block(loader, BLOCK_ATTRIBUTE_LISTS, scratch);
    bitcode_read_attributes(loader, &groups, &lists);
    if (!bitcode_finish(loader, &groups, err) || !bitcode_finish(loader, &lists, err))
        return false;
    BitReader module;
    bit_revisit(&module, &loader->outline.stream, &loader->outline.module, scratch);
    bitcode_read_globals(loader, &module);
    return bitcode_finish(loader, &module, err) && read_attachment_kinds(loader, scratch, err) &&
           read_names(loader, BLOCK_BUNDLE_TAGS, &loader->bundle_tags, scratch, err) &&
           read_names(loader, BLOCK_SYNC_SCOPES, &loader->sync_scopes, scratch, err) &&
           check_unused_block(loader, BLOCK_VALUE_NAMES, BC_NAME_FUNCTION_OFFSET, scratch, err) &&
           check_unused_block(loader, BLOCK_USE_LISTS, BC_USE_LIST_BLOCK, scratch, err);
}

static bool index_scope(BitcodeLoader *loader, size_t scope, Arena *keep, Arena *scratch, Error *err)
{
    const BitcodeOutline *outline = &loader->outline;
    BitReader r;
    bit_open(&r, &outline->stream, scope ? outline->bodies.items[scope - 1] : outline->blocks[BLOCK_METADATA], scratch);
    (scope ? bitcode_index_body : bitcode_index_module_metadata)(&loader->scopes[scope], &r, keep);
    return bitcode_finish(loader, &r, err);
}

typedef struct {
    BitcodeLoader *loader;
    Arena *scratch; /* by worker */
    FirstError failure;
} Survey;

/* Task 0 reads the headers while the others index one scope each. */
static void run_survey_task(void *context, size_t task, uint32_t worker)
{
    Survey *survey = context;
    BitcodeLoader *loader = survey->loader;
    if (first_error_precedes(&survey->failure, task))
        return;
    /* Copies, because neighbours in an array would share a cache line. */
    Arena scratch = survey->scratch[worker], keep = loader->scope_arenas[worker];
    Error err;
    if (!(task ? index_scope(loader, task - 1, &keep, &scratch, &err) : read_headers(loader, &scratch, &err)))
        first_error_record(&survey->failure, task, &err);
    arena_reset(&scratch);
    survey->scratch[worker] = scratch;
    loader->scope_arenas[worker] = keep;
}

/* A function's own attachments and metadata lie inside its block, behind records that state no length. So every block
 * is read once before any body is built. */
static bool survey_blocks(BitcodeLoader *loader, Error *err)
{
    size_t scope_count = loader->outline.bodies.count + 1;
    uint32_t workers = parallel_workers(loader->module->threads, loader->outline.stream.bytes.size / BYTES_PER_WORKER);
    loader->scopes = ARENA_ZEROED(&loader->arena, BitcodeScope, scope_count);
    loader->scope_arenas = ARENA_ZEROED(&loader->arena, Arena, workers);
    loader->worker_count = workers;
    Survey survey = {loader, ARENA_ZEROED(&loader->arena, Arena, workers), first_error_into(err)};
    parallel_for(scope_count + 1, workers, run_survey_task, &survey);
    for (uint32_t i = 0; i < workers; i++)
        arena_free(&survey.scratch[i]);
    return !first_error_happened(&survey.failure);
}

static bool finish_definition(BitcodeLoader *loader, IrFunction *function, Arena *scratch, Error *err)
{
    const BitcodeScope *scope = &loader->scopes[function->stored.at];
    function->stored.size = (scope->body.block.end - scope->body.block.at) / 8 * TEXT_EXPANSION;
    ArenaMark mark = arena_mark(scratch);
    BitReader r;
    bit_open(&r, &loader->outline.stream, scope->attachments, scratch);
    /* The function's own come first, and name no instruction. */
    if (bit_next_record(&r) && r.code == BC_MD_ATTACHMENT && r.count % 2 == 0)
        function->global.attachments = bitcode_attachments(loader, scope, &r, 0, &loader->module->arena);
    bool ok = bitcode_finish(loader, &r, err);
    arena_rewind(scratch, mark);
    return ok;
}

static bool link_module(BitcodeLoader *loader, Arena *scratch, Error *err)
{
    bitcode_create_nodes(loader);
    BitReader r = open_block(loader, BLOCK_CONSTANTS, scratch);
    bitcode_read_constants(loader, &r, &loader->constants, &loader->arena);
    if (!bitcode_finish(loader, &r, err))
        return false;
    ARRAY_EACH (constant, &loader->constants.values)
        if ((*constant)->kind == VALUE_BLOCK_ADDRESS)
            int_set_add(&loader->arena, &loader->shared_addresses, (uintptr_t)*constant);
    bit_revisit(&r, &loader->outline.stream, &loader->outline.module, scratch);
    bitcode_link_globals(loader, &r);
    if (!bitcode_finish(loader, &r, err))
        return false;
    ARRAY_EACH (function, &loader->module->functions)
        if (ir_has_body(*function) && !finish_definition(loader, *function, scratch, err))
            return false;
    bit_revisit(&r, &loader->outline.stream, &loader->scopes[0].metadata, scratch);
    bitcode_read_named_metadata(loader, &r);
    return bitcode_finish(loader, &r, err);
}

static bool read_outline(BitcodeLoader *loader, Error *err)
{
    IrModule *module = loader->module;
    BitcodeOutline *outline = &loader->outline;
    if (!bitcode_outline_read(outline, module->input.contents, &loader->arena, err))
        return false;
    /* Older records look like today's but mean other things. */
    if (outline->release && outline->release < OLDEST_RELEASE)
        return error_set(err, "rewrite it with a newer `opt`") || bitcode_blame_release(outline, err);
    if (outline->module_count > 1)
        return error_set(err, "the file holds %u modules; build it with -fno-split-lto-unit", outline->module_count);
    if (!ir_load_set_release(module, outline->release, err))
        return false;
    module->dialect = release_traits(outline->release ? outline->release : module->release.number);
    module->source_filename = outline->source_filename;
    module->triple = outline->triple;
    module->data_layout = outline->data_layout;
    if (outline->release)
        module->data_layout =
            bitcode_upgrade_layout(outline->data_layout, outline->triple, &module->dialect, &loader->arena);
    module->assembly = outline->assembly;
    loader->alloca_address_space = ir_module_address_space(module, 'A');
    return true;
}

static void destroy(void *state)
{
    BitcodeLoader *loader = state;
    for (uint32_t i = 0; i < loader->worker_count; i++)
        arena_free(&loader->scope_arenas[i]);
    arena_free(&loader->arena);
    free(loader);
}

bool bitcode_load(IrModule *module, Error *err)
{
    BitcodeLoader *loader = checked_calloc(1, sizeof *loader);
    loader->module = module;
    module->loader = (IrLoader){loader, bitcode_load_body, bitcode_load_node, destroy};
    if (!read_outline(loader, err))
        return error_prefix(err, "%s", module->path);
    Arena scratch = {0};
    bool ok = survey_blocks(loader, err) && link_module(loader, &scratch, err);
    arena_free(&scratch);
    if (ok && !loader->outline.release) {
        ok = ir_load_set_release(module, ir_release_named_by(module), err) || error_prefix(err, "%s", module->path);
        module->dialect = module->release;
    }
    return ok;
}
