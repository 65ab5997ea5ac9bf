#include "report/why/why.h"

static void put_flags(JsonWriter *json, const Remedy *remedy, Arena *scratch)
{
    JSON_ARRAY (json, "flags")
        for (uint32_t i = 0; remedy && i < remedy->count; i++)
            json_put_string(json, NULL, flag_text(remedy->flags[i], scratch));
}

static void describe_step(JsonWriter *json, const CallStep *step, StepKind kind, Arena *scratch)
{
    static const char *const names[STEP_COUNT] = {"promotion", "import", "inlining"};
    json_put_string(json, "step", names[kind]);
    json_put_flag(json, "done", step->passed);
    json_put_flag(json, "recorded", step->is_recorded);
    json_put_string(json, "reason", step->reason);
    if (step->has_amounts) {
        json_put_signed(json, kind == STEP_IMPORT ? "size" : "cost", step->amount);
        json_put_signed(json, "threshold", step->limit);
    }
    put_flags(json, step->check == REMEDY_FAILED ? NULL : step->remedy, scratch);
    json_put_flag(json, "flags_estimated", step_is_estimate(step));
    json_put_flag(json, "flags_confirmed", step->check == REMEDY_CONFIRMED);
    json_put_flag(json, "flags_for_link", step->remedy && step->is_of_link);
    if (!step->price.is_known) {
        json_put_null(json, "price");
        return;
    }
    JSON_OBJECT (json, "price") {
        json_put_string(json, "scope", step->price.is_program_wide ? "program" : "module");
        json_put_number(json, "other_calls", price_other_calls(&step->price));
        json_put_number(json, "instructions_before", step->price.size_before);
        json_put_number(json, "instructions_after", step->price.size_after);
    }
}

static void describe_call(JsonWriter *json, const Call *call, Arena *scratch)
{
    JSON_OBJECT (json, "caller")
        describe_name(json, call->caller->name, scratch);
    JSON_OBJECT (json, "callee")
        describe_name(json, call->callee_name, scratch);
    json_put_text(json, "from_inlining", call->copied_by ? call->copied_by->callee_name : BYTES(""));
    json_put_string(json, "module", call->module->path);
    json_put_text(json, "file", call->file);
    json_put_number_if(json, "line", call->line, call->line);
    json_put_number_if(json, "column", call->line, call->column);
    json_put_number_if(json, "count", call->has_count, call->count);
    json_put_number_if(json, "trained_count", call->has_trained_count, call->trained_count);
    json_put_flag(json, "inlined", call_is_inlined(call));
    json_put_flag(json, "left_to_callers", call->is_left_to_callers);
    JSON_ARRAY (json, "steps")
        for (StepKind kind = 0; kind < STEP_COUNT; kind++)
            if (call->steps[kind])
                JSON_OBJECT (json, NULL)
                    describe_step(json, call->steps[kind], kind, scratch);
}

static void put_calls(JsonWriter *json, const char *key, const Calls *calls, Arena *scratch)
{
    JSON_ARRAY (json, key)
        ARRAY_EACH (call, calls)
            JSON_OBJECT (json, NULL)
                describe_call(json, *call, scratch);
}

static void describe_function(JsonWriter *json, const Explanation *explanation, Arena *scratch)
{
    const SurveyFunction *function = explanation->function;
    bool has_counts = explanation->heat != FUNCTION_UNPROFILED && !explanation->lacks_counts;
    describe_name(json, function->name, scratch);
    describe_place(json, function);
    json_put_string(
        json, "fate",
        fate_key(has_counts && explanation->function->module->carries_profile ? FATE_APPLIED : function->fate));
    json_put_string(json, "heat", function_heat_name(explanation->heat));
    json_put_flag(json, "hot_entry", explanation->heat == FUNCTION_HOT);
    json_put_flag(json, "never_ran", explanation->never_ran);
    json_put_flag(json, "ran_only_inlined", function->training.inlined_into);
    json_put_flag(json, "dropped_by_link", explanation->is_dead);
    json_put_number_if(json, "entry_count", has_counts, explanation->counts.entry);
    json_put_number_if(json, "largest_count", has_counts, explanation->counts.largest);
    json_put_number_if(json, "entry_count_in_ir", explanation->has_entry_count, explanation->entry_count);
    JSON_ARRAY (json, "attributes")
        ARRAY_EACH (attribute, &explanation->attributes)
            JSON_OBJECT (json, NULL) {
                json_put_string(json, "name", attribute->name);
                json_put_flag(json, "from_profile", attribute->from_profile);
            }
    put_flags(json, &explanation->heat_remedy, scratch);
}

void why_json(const Explanation *explanation, JsonWriter *json)
{
    Arena scratch = {0};
    json_open(json, NULL, '{');
    describe_profile(json, "profile", &explanation->survey->profile);
    json_put_flag(json, "thinlto", explanation->lto == LTO_THIN || explanation->lto == LTO_CRATE);
    json_put_string(json, "lto", lto_mode_name(explanation->lto));
    json_put_string(json, "program", explanation->program);
    json_put_string(json, "basis", explanation->basis);
    JSON_OBJECT (json, "function")
        describe_function(json, explanation, &scratch);
    put_calls(json, "calls", &explanation->calls, &scratch);
    put_calls(json, "callers", &explanation->callers, &scratch);
    json_close(json, '}');
    arena_free(&scratch);
}
