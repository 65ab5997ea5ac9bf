#include "passes/inline/import_stats.h"

#include "support/buffer.h"
#include "support/sort.h"

typedef struct {
    Bytes name;
    bool is_imported, is_reached;
    uint32_t inlines;
    uint32_t lasting_inlines; /* into functions whose code stays in the module */
    U32Array callees;         /* one for each inlining into it */
} Tally;

struct ImportStats {
    const IrModule *module;
    Arena arena;
    Tally *tallies; /* by id */
    uint32_t tally_count;
    uint32_t defined[2]; /* the module's own, and the imported */
};

ImportStats *import_stats_create(const IrModule *module)
{
    ImportStats *stats = checked_calloc(1, sizeof *stats);
    stats->module = module;
    stats->tally_count = module->global_limit;
    stats->tallies = ARENA_ZEROED(&stats->arena, Tally, stats->tally_count);
    ARRAY_EACH (function, &module->functions) {
        const IrGlobal *global = &(*function)->global;
        if (global->removed || !ir_has_body(*function))
            continue;
        bool is_imported = md_attached(global->attachments, ATTACH_THINLTO_SRC_MODULE) != NULL;
        stats->tallies[global->value.id] = (Tally){global->name, is_imported};
        stats->defined[is_imported]++;
    }
    return stats;
}

void import_stats_destroy(ImportStats *stats)
{
    if (stats)
        arena_free(&stats->arena);
    free(stats);
}

void import_stats_record(ImportStats *stats, const IrFunction *caller, const IrFunction *callee)
{
    Tally *outer = &stats->tallies[caller->global.value.id], *inner = &stats->tallies[callee->global.value.id];
    inner->inlines++;
    ARRAY_PUSH(&stats->arena, &outer->callees, callee->global.value.id);
}

/* An imported body is thrown away in the end, so what went into it lasts only if it was itself inlined to last. */
static void count_lasting_inlines(ImportStats *stats)
{
    U32Array pending = {0};
    for (uint32_t id = 0; id < stats->tally_count; id++) {
        stats->tallies[id].is_reached = !stats->tallies[id].is_imported;
        if (stats->tallies[id].is_reached)
            ARRAY_PUSH(&stats->arena, &pending, id);
    }
    while (pending.count) {
        const Tally *caller = &stats->tallies[ARRAY_POP(&pending)];
        ARRAY_EACH (id, &caller->callees) {
            Tally *callee = &stats->tallies[*id];
            callee->lasting_inlines++;
            if (!callee->is_reached)
                ARRAY_PUSH(&stats->arena, &pending, *id);
            callee->is_reached = true;
        }
    }
}

static bool comes_first(const Tally *a, const Tally *b)
{
    if (a->inlines != b->inlines)
        return a->inlines > b->inlines;
    if (a->lasting_inlines != b->lasting_inlines)
        return a->lasting_inlines > b->lasting_inlines;
    return bytes_compare(a->name, b->name) < 0;
}

DEFINE_STABLE_SORT(sort_tallies, Tally, comes_first)

static void write_share(Buffer *out, const char *label, uint32_t part, uint32_t whole, const char *whole_label)
{
    buffer_printf(out, "%s: %u [%.4g%% of %s functions]", label, part, whole ? 100.0 * part / whole : 0, whole_label);
}

static void write_summary(const ImportStats *stats, const uint32_t *inlined, const uint32_t *lasting, Buffer *out)
{
    uint32_t own = stats->defined[false], imported = stats->defined[true];
    buffer_printf(out, "-- Summary:\nAll functions: %u, imported functions: %u", own + imported, imported);
    write_share(out, "\ninlined functions", inlined[false] + inlined[true], own + imported, "all");
    write_share(out, "\nimported functions inlined anywhere", inlined[true], imported, "imported");
    write_share(out, "\nimported functions inlined into importing module", lasting[true], imported, "imported");
    write_share(out, ", remaining", imported - lasting[true], imported, "imported");
    write_share(out, "\nnon-imported functions inlined anywhere", inlined[false], own, "non-imported");
    write_share(out, "\nnon-imported functions inlined into importing module", lasting[false], own, "non-imported");
    buffer_char(out, '\n');
}

void import_stats_show(ImportStats *stats, bool verbose, const Diagnostics *diagnostics)
{
    count_lasting_inlines(stats);
    sort_tallies(stats->tallies, stats->tally_count);
    Buffer out = {0};
    buffer_printf(&out, "------- Dumping inliner stats for [%s] -------\n%s", stats->module->path,
                  verbose ? "-- List of inlined functions:\n" : "");
    uint32_t inlined[2] = {0}, lasting[2] = {0};
    for (const Tally *tally = stats->tallies; tally < stats->tallies + stats->tally_count && tally->inlines; tally++) {
        inlined[tally->is_imported]++;
        lasting[tally->is_imported] += tally->lasting_inlines > 0;
        if (verbose)
            buffer_printf(
                &out, "Inlined %simported function [%.*s]: #inlines = %u, #inlines_to_importing_module = %u\n",
                tally->is_imported ? "" : "not ", BYTES_ARG(tally->name), tally->inlines, tally->lasting_inlines);
    }
    write_summary(stats, inlined, lasting, &out);
    diagnostics_emit(diagnostics, SEVERITY_DUMP, buffer_view(&out));
    buffer_free(&out);
}
