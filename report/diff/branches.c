/* Applies each profile to its own reading of a module, and compares the branch weights that the pass leaves. */
#include "report/diff/diff.h"

#include "analysis/weights.h"
#include "ir/constant.h"
#include "ir/debug.h"
#include "ir/read.h"
#include "support/parallel.h"
#include "support/sort.h"

#include <inttypes.h>

/* A branch that hovers around even odds has not flipped: one of its outcomes must gain or lose this many points. */
enum { LEAST_SWING = 10 };

typedef struct {
    uint64_t key;
    const IrInst *inst;
    uint32_t outcome_count;
    uint64_t *weights; /* summed over the inlined copies */
} Branch;

typedef struct {
    IrModule *module;
    ARRAY(Branch) branches;
    IntMap places; /* by key */
} Weighing;

typedef struct {
    uint64_t key;
    FlippedBranch branch;
} Flip;

typedef struct {
    ARRAY(Flip) flips;
    size_t compared;
    Arena arena;
} ModuleFlips;

typedef struct {
    const ProfileDiff *diff;
    const StringArray *files;
    IrReadOptions reading;
    bool by_location; /* the sample loader inlines, so a branch's place in its function says nothing */
    ModuleFlips *results;
    FirstError failure;
} Comparison;

static uint32_t outcome_count(const IrInst *inst)
{
    IrOpcode opcode = ir_opcode(inst);
    return opcode == OP_SELECT ? 2 : opcode == OP_BR || opcode == OP_SWITCH ? ir_successor_count(inst) : 0;
}

static Bytes owner_of(const IrInst *inst)
{
    Bytes symbol = ir_subprogram_symbol(ir_scope_subprogram(ir_location(inst->location).scope));
    return symbol.size ? symbol : inst->block->function->global.name;
}

static uint64_t location_key(const IrInst *inst)
{
    IrLocation location = ir_location(inst->location);
    uint64_t key = hash_mix(hash_bytes(owner_of(inst)), hash_bytes(ir_scope_filename(location.scope)));
    key = hash_mix(key, (uint64_t)location.line << 32 | location.column);
    return hash_mix(key, ir_location_discriminator(inst->location));
}

static void note_branch(Weighing *weighing, uint64_t key, const IrInst *inst, Arena *arena)
{
    BranchWeights weights = branch_weights_get(inst, arena);
    if (weights.count != outcome_count(inst) || weights.is_expected)
        return;
    bool is_new;
    key = hash_mix(key, weights.count);
    MapValue *place = int_map_put(arena, &weighing->places, key, &is_new);
    if (is_new) {
        place->number = weighing->branches.count;
        ARRAY_PUSH(arena, &weighing->branches,
                   (Branch){key, inst, weights.count, ARENA_ZEROED(arena, uint64_t, weights.count)});
    }
    for (uint32_t outcome = 0; outcome < weights.count; outcome++)
        weighing->branches.items[place->number].weights[outcome] += weights.items[outcome];
}

static void note_function(Weighing *weighing, const IrFunction *function, bool by_location, Arena *arena)
{
    uint64_t key = hash_bytes(function->global.name), ordinal = 0;
    if (ir_linkage_is_local(function->global.linkage))
        key = hash_mix(key, hash_bytes(weighing->module->source_filename));
    IR_EACH_BLOCK (block, function)
        IR_EACH_INST (inst, block)
            if (outcome_count(inst) > 1 && (!by_location || inst->location))
                note_branch(weighing, by_location ? location_key(inst) : hash_mix(key, ++ordinal), inst, arena);
}

static bool weigh(const Comparison *c, const char *path, int side, Weighing *weighing, Arena *arena, Error *err)
{
    PassContext context = {0};
    if (!(weighing->module = ir_read_file(path, c->reading, err)) ||
        !profile_records_apply(&c->diff->profiles[side], weighing->module, &context, err))
        return false;
    uint64_t entries;
    ARRAY_EACH (function, &weighing->module->functions)
        if ((*function)->state == BODY_LOADED && entry_count_get(*function, &entries) && entries)
            note_function(weighing, *function, c->by_location, arena);
    return ir_module_check_metadata(weighing->module, err);
}

static Bytes outcome_name(const IrInst *inst, uint32_t outcome, Arena *arena)
{
    if (ir_opcode(inst) != OP_SWITCH)
        return outcome ? BYTES("false") : BYTES("true");
    return outcome ? arena_printf(arena, "case %" PRId64, ir_int_signed(ir_operand(inst, 2 * outcome)))
                   : BYTES("default");
}

static void locate(FlippedBranch *flip, const IrInst *inst, Arena *arena)
{
    IrLocation location = ir_location(inst->location);
    Bytes file = ir_scope_filename(location.scope);
    flip->symbol = arena_bytes(arena, owner_of(inst));
    flip->file = arena_bytes(arena, file.size ? file : inst->block->function->global.module->source_filename);
    flip->line = location.line;
    flip->column = location.column;
}

static void compare_branch(const Branch *const branches[SIDE_COUNT], ModuleFlips *result)
{
    FlippedBranch flip = {0};
    uint32_t likeliest[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const uint64_t *weights = branches[side]->weights;
        for (uint32_t outcome = 0; outcome < branches[side]->outcome_count; outcome++) {
            flip.executions[side] += weights[outcome];
            likeliest[side] = weights[outcome] > weights[likeliest[side]] ? outcome : likeliest[side];
        }
        if (!flip.executions[side])
            return;
    }
    result->compared++;
    double swing = 0;
    for (int side = 0; side < SIDE_COUNT; side++) {
        const uint64_t *weights = branches[side]->weights;
        if (weights[likeliest[side]] == weights[likeliest[!side]])
            return;
        flip.percent[side] = 100 * (double)weights[likeliest[side]] / (double)flip.executions[side];
        double other = 100 * (double)branches[!side]->weights[likeliest[side]] / (double)flip.executions[!side];
        swing = MAX(swing, flip.percent[side] - other);
    }
    if (swing < LEAST_SWING)
        return;
    for (int side = 0; side < SIDE_COUNT; side++)
        flip.likeliest[side] = outcome_name(branches[side]->inst, likeliest[side], &result->arena);
    locate(&flip, branches[SIDE_AFTER]->inst, &result->arena);
    ARRAY_PUSH(&result->arena, &result->flips, (Flip){branches[SIDE_AFTER]->key, flip});
}

static void compare_module(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    Comparison *c = context;
    Arena scratch = {0};
    Weighing weighings[SIDE_COUNT] = {0};
    Error err;
    bool ok = !first_error_precedes(&c->failure, index);
    for (int side = 0; ok && side < SIDE_COUNT; side++)
        if (!(ok = weigh(c, c->files->items[index], side, &weighings[side], &scratch, &err)))
            first_error_record(&c->failure, index, &err);
    const Weighing *before = &weighings[SIDE_BEFORE];
    ARRAY_EACH (branch, &weighings[SIDE_AFTER].branches) {
        const MapValue *place = int_map_find(&before->places, branch->key);
        if (ok && place)
            compare_branch((const Branch *[]){&before->branches.items[place->number], branch}, &c->results[index]);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        if (weighings[side].module)
            ir_module_destroy(weighings[side].module);
    arena_free(&scratch);
}

static bool runs_more(const FlippedBranch *a, const FlippedBranch *b)
{
    return a->executions[SIDE_AFTER] > b->executions[SIDE_AFTER];
}

DEFINE_STABLE_SORT(sort_flips, FlippedBranch, runs_more)

/* An inline function may be in many modules. */
static void gather(ProfileDiff *diff, ModuleFlips *result, IntMap *seen)
{
    diff->compared_branches += result->compared;
    ARRAY_EACH (flip, &result->flips) {
        if (!int_set_add(&diff->arena, seen, flip->key))
            continue;
        FlippedBranch kept = flip->branch;
        Bytes *texts[] = {&kept.symbol, &kept.file, &kept.likeliest[SIDE_BEFORE], &kept.likeliest[SIDE_AFTER]};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = arena_bytes(&diff->arena, *texts[i]);
        ARRAY_PUSH(&diff->arena, &diff->flipped, kept);
    }
    arena_free(&result->arena);
}

bool diff_find_flips(ProfileDiff *diff, const StringArray *files, const SurveyOptions *options, Error *err)
{
    ARRAY_EACH (file, files)
        if (strcmp(*file, "-") == 0)
            return error_set(err, "diff reads each module twice, so it cannot take one from standard input");
    uint32_t threads = parallel_workers(options->threads, SIZE_MAX), workers = parallel_workers(threads, files->count);
    Comparison c = {diff,
                    files,
                    {options->release, threads / workers},
                    diff->profiles[SIDE_BEFORE].is_sampled || diff->profiles[SIDE_AFTER].is_sampled,
                    ARENA_ZEROED(&diff->arena, ModuleFlips, files->count),
                    first_error_into(err)};
    parallel_for(files->count, workers, compare_module, &c);
    IntMap seen = {0};
    for (size_t i = 0; i < files->count; i++)
        gather(diff, &c.results[i], &seen);
    sort_flips(diff->flipped.items, diff->flipped.count);
    return !first_error_happened(&c.failure);
}
