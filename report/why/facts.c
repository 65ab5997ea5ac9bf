#include "report/why/facts.h"

#include "ir/call.h"
#include "passes/inline/call_site.h"
#include "report/build/remaining.h"

/* Between the thresholds of the rules, bonuses included, as long as no flag moves them far. */
enum { HIGHEST_COLD_THRESHOLD = 45, LOWEST_HOT_THRESHOLD = 2000 };

typedef ARRAY(Decision) Decisions;

static uint64_t call_key(Bytes caller, Bytes callee, uint32_t line, uint32_t column)
{
    uint64_t names = hash_mix(hash_bytes(symbol_before_link(caller)) * 3, hash_bytes(symbol_before_link(callee)));
    return hash_mix(names, (uint64_t)line << 32 | column);
}

/* A call that inlining has copied gets no remark for lacking a definition, but the original did. */
static uint64_t undefined_key(Bytes callee)
{
    return call_key(BYTES(""), callee, UINT32_MAX, 0);
}

static void file_under(FactIndex *index, uint64_t key, Decision decision)
{
    MapValue *slot = int_map_put(&index->arena, &index->by_call, key, NULL);
    if (!slot->pointer) {
        Decisions one = {ARENA_ARRAY(&index->arena, Decision, 1), 0, 1};
        slot->pointer = ARENA_COPY(&index->arena, Decisions, &one, 1);
    }
    ARRAY_PUSH(&index->arena, (Decisions *)slot->pointer, decision);
}

/* Specialised copies fare differently, so they speak for a function only if they have replaced it. */
static void fill_index(FactIndex *index, Bytes lines)
{
    Decision decision;
    BytesMap originals = {0};
    if (bytes_contains(lines, BYTES(".specialized.")))
        for (Bytes rest = lines; decisions_next(&rest, &decision);)
            if (!decision.is_in_clone)
                bytes_map_put(&index->arena, &originals, decision.caller, NULL);
    for (Bytes rest = lines; decisions_next(&rest, &decision);) {
        if (decision.is_in_clone && bytes_map_find(&originals, decision.caller))
            continue;
        index->is_of_result = decision.kind == DECIDED_REMAINS;
        file_under(index, call_key(decision.caller, decision.callee, decision.line, decision.column), decision);
        if (decision.kind == DECIDED_UNDEFINED && !int_map_find(&index->by_call, undefined_key(decision.callee)))
            file_under(index, undefined_key(decision.callee), decision);
    }
}

bool fact_index_open(FactIndex *index, const char *path, Error *err)
{
    *index = (FactIndex){0};
    if (!input_open(&index->file, path, err))
        return false;
    fill_index(index, index->file.contents);
    return true;
}

bool fact_index_of_result(FactIndex *index, IrModule *result, Error *err)
{
    *index = (FactIndex){.is_of_result = true};
    if (!remaining_in_module(result, &index->lines, err))
        return false;
    fill_index(index, buffer_view(&index->lines));
    return true;
}

void fact_index_close(FactIndex *index)
{
    input_close(&index->file);
    buffer_free(&index->lines);
    arena_free(&index->arena);
    *index = (FactIndex){0};
}

void facts_free(Facts *facts)
{
    buffer_free(&facts->text);
    arena_free(&facts->arena);
    *facts = (Facts){0};
}

uint64_t location_chain_hash(const MdNode *location, Buffer *scratch)
{
    scratch->size = 0;
    call_site_text(location, SITE_LINE_COLUMN, scratch);
    return call_chain_hash(buffer_view(scratch));
}

static const Decisions *remarks_at(const Facts *facts, uint64_t key)
{
    const MapValue *found = facts->index ? int_map_find(&facts->index->by_call, key) : NULL;
    return found ? found->pointer : NULL;
}

/* What tells apart calls that have the same callee and place. */
typedef enum { HEAT_ANY, HEAT_COLD, HEAT_ORDINARY, HEAT_HOT } Heat;

static Heat heat_of_remark(const Decision *decision)
{
    if (!decision->has_cost)
        return bytes_contains(decision->reason, BYTES("benefit")) ? HEAT_HOT : HEAT_ANY;
    if (decision->threshold <= HIGHEST_COLD_THRESHOLD)
        return HEAT_COLD;
    return decision->threshold >= LOWEST_HOT_THRESHOLD ? HEAT_HOT : HEAT_ORDINARY;
}

static Heat heat_of_model(const InlineCost *cost)
{
    if (cost->by_cost_benefit || cost->rule == THRESHOLD_HOT_CALL)
        return HEAT_HOT;
    if (cost->kind != COST_VARIABLE)
        return HEAT_ANY;
    return cost->threshold <= HIGHEST_COLD_THRESHOLD ? HEAT_COLD : HEAT_ORDINARY;
}

typedef struct {
    const void *call;
    uint64_t key, chain;
    Heat heat;
    bool model_inlines;
} Question;

/* The last remark of each kind that may be about the call. */
typedef struct {
    const Decision *inlined, *refused, *undefined;
    size_t inlined_count;
} Reading;

static Reading read_remarks(const Decisions *remarks, const Question *question, Heat heat)
{
    Reading reading = {0};
    ARRAY_EACH (remark, remarks) {
        Heat own = heat_of_remark(remark);
        bool fits = heat == HEAT_ANY || own == HEAT_ANY || own == heat;
        if (remark->kind == DECIDED_UNDEFINED) {
            reading.undefined = remark;
        } else if (remark->kind == DECIDED_REFUSED && fits) {
            reading.refused = remark;
        } else if (remark->kind == DECIDED_INLINED && (question->chain ? remark->chain == question->chain : fits)) {
            reading.inlined = remark;
            reading.inlined_count++;
        }
    }
    return reading;
}

/* The calls that the same remarks could be about. */
typedef struct {
    size_t count;
    bool is_disputed;
} Likes;

static Likes *join_likes(Facts *facts, const Question *question)
{
    uint64_t key = hash_mix(hash_mix(question->key, question->chain), question->heat);
    bool is_new_call = int_set_add(&facts->arena, &facts->likes, hash_mix_pointer(key, question->call));
    MapValue *slot = int_map_put(&facts->arena, &facts->likes, key, NULL);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(&facts->arena, Likes);
    Likes *likes = slot->pointer;
    likes->count += is_new_call;
    return likes;
}

static Fact answer(Facts *facts, const Question *question)
{
    const Decisions *remarks = remarks_at(facts, question->key);
    if (!remarks)
        return (Fact){0};
    Reading reading = read_remarks(remarks, question, question->heat);
    if (!reading.inlined && !reading.refused)
        reading = read_remarks(remarks, question, HEAT_ANY);
    if (!reading.inlined)
        return (Fact){reading.refused ? reading.refused : reading.undefined};
    if (!reading.refused)
        return (Fact){reading.inlined};
    /* An earlier refusal was overtaken. A later one is about another copy of the call, unless the inlining was. */
    bool is_inlined = reading.refused < reading.inlined || (question->chain && question->model_inlines);
    Likes *likes = join_likes(facts, question);
    likes->is_disputed |= likes->count > (is_inlined ? reading.inlined_count : !question->chain);
    if (likes->is_disputed)
        return (Fact){0};
    return (Fact){is_inlined ? reading.inlined : reading.refused, &likes->is_disputed};
}

static Question question_about(Facts *facts, const void *call, Bytes caller, Bytes callee, const MdNode *location)
{
    IrLocation place = ir_location(location);
    return (Question){call, call_key(caller, callee, place.line, place.column),
                      location_chain_hash(location, &facts->text)};
}

Fact facts_on_call(Facts *facts, const void *call, Bytes caller, Bytes callee, const MdNode *location)
{
    Question question = question_about(facts, call, caller, callee, location);
    return answer(facts, &question);
}

bool facts_lack_call(const Facts *facts, Bytes caller, Bytes callee)
{
    return facts->index && facts->index->is_of_result && remarks_at(facts, call_key(caller, BYTES(""), 0, 0)) &&
           !remarks_at(facts, call_key(caller, callee, 0, 0));
}

/* At `location`, unless that is NULL. Stops counting above `limit`. */
static size_t count_calls(const IrFunction *caller, const IrFunction *callee, const MdNode *location, size_t limit)
{
    size_t count = 0;
    for (const IrBlock *block = caller->first; block && count <= limit; block = block->next)
        IR_EACH_INST (inst, block)
            count +=
                ir_is_call(inst) && ir_called_function(inst) == callee && (!location || inst->location == location);
    return count;
}

static const Decision gone = {DECIDED_INLINED};

/* Of a caller that was inlined everywhere, the copies can bear the model out. They cannot refute it: a call may have
 * been left in the caller, and then inlined into its copies. */
static Fact answer_by_copies(const Facts *facts, const InlineDecision *model)
{
    Bytes caller = model->caller->global.name;
    if (!remarks_at(facts, call_key(caller, BYTES(""), REMAINS_IN_COPY, 0)))
        return (Fact){0};
    const Decisions *remaining = remarks_at(facts, call_key(caller, model->callee->global.name, REMAINS_IN_COPY, 0));
    if (inline_cost_allows(&model->cost))
        return (Fact){remaining ? NULL : &gone};
    return (Fact){remaining ? remaining->items : NULL};
}

/* NULL unless the call and all that remain have places. */
static const Decision *answer_by_place(Facts *facts, const Decisions *remaining, const InlineDecision *model)
{
    if (!ir_location(model->location).line)
        return NULL;
    uint64_t chain = location_chain_hash(model->location, &facts->text);
    bool all_have_places = true;
    ARRAY_EACH (call, remaining) {
        if (call->chain == chain)
            return call;
        all_have_places &= call->chain != 0;
    }
    return all_have_places && ir_has_body(model->callee) ? &gone : NULL;
}

/* Without places, the calls that remain are taken to be those that the model refuses, as long as there are enough. */
static Fact answer_by_result(Facts *facts, const void *call, const InlineDecision *model)
{
    Bytes caller = model->caller->global.name, callee = model->callee->global.name;
    if (!remarks_at(facts, call_key(caller, BYTES(""), REMAINS_IN_FUNCTION, 0)))
        return answer_by_copies(facts, model);
    Question question = {call, call_key(caller, callee, REMAINS_IN_FUNCTION, 0)};
    const Decisions *remaining = remarks_at(facts, question.key);
    const Decision *known = remaining ? answer_by_place(facts, remaining, model) : &gone;
    if (known == &gone) {
        bool is_ruled_out =
            model->cost.kind == COST_NEVER && !model->cost.by_cost_benefit && ir_has_body(model->callee);
        return (Fact){is_ruled_out ? NULL : known};
    }
    /* The calls in one macro have one place, so even a place may leave a choice. */
    bool has_choice = inline_cost_allows(&model->cost) &&
                      (model->inlined || count_calls(model->caller, model->callee, known ? model->location : NULL,
                                                     remaining->count) > (known ? 1 : remaining->count));
    if (has_choice)
        return (Fact){0};
    question.chain = known ? known->chain : 0;
    Likes *likes = join_likes(facts, &question);
    likes->is_disputed |= likes->count > remaining->count;
    return (Fact){likes->is_disputed ? NULL : remaining->items, &likes->is_disputed};
}

Fact facts_on_inlining(Facts *facts, const void *call, const InlineDecision *model)
{
    if (!facts->index)
        return (Fact){0};
    if (facts->index->is_of_result)
        return answer_by_result(facts, call, model);
    Bytes caller = model->caller->global.name, callee = model->callee->global.name;
    Question question = question_about(facts, call, caller, callee, model->location);
    question.heat = heat_of_model(&model->cost);
    question.model_inlines = inline_cost_allows(&model->cost);
    Fact fact = answer(facts, &question);
    const Decisions *undefined =
        fact.decision || ir_has_body(model->callee) ? NULL : remarks_at(facts, undefined_key(callee));
    return undefined ? (Fact){undefined->items} : fact;
}

Answer facts_on_promotion(const Facts *facts, Bytes target, uint64_t count, const MdNode *location)
{
    if (!facts->index || facts->index->is_of_result)
        return ANSWER_UNKNOWN;
    IrLocation place = ir_location(location);
    const Decisions *remarks = remarks_at(facts, call_key(BYTES(""), target, place.line, place.column));
    if (!remarks)
        return ANSWER_NO;
    ARRAY_EACH (remark, remarks)
        if (counts_are_close(remark->count, count))
            return ANSWER_YES;
    return ANSWER_UNKNOWN;
}
