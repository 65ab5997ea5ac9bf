#include "report/why/why.h"

static void add_flags(json_object *object, const Remedy *remedy, Arena *scratch)
{
    json_object *flags = json_add_array(object, "flags");
    for (uint32_t i = 0; remedy && i < remedy->count; i++)
        json_object_array_add(flags, json_object_new_string(flag_text(remedy->flags[i], scratch)));
}

static void set_if_known(json_object *object, const char *key, bool known, uint64_t number)
{
    json_set(object, key, known ? json_object_new_uint64(number) : NULL);
}

static void add_step(json_object *steps, const CallStep *step, StepKind kind, Arena *scratch)
{
    static const char *const names[STEP_COUNT] = {"promotion", "import", "inlining"};
    json_object *object = json_push_object(steps);
    json_set_string(object, "step", names[kind]);
    json_set_flag(object, "done", step->passed);
    json_set(object, "reason", json_text(bytes_of(step->reason)));
    if (step->has_amounts) {
        json_set(object, kind == STEP_IMPORT ? "size" : "cost", json_object_new_int64(step->amount));
        json_set(object, "threshold", json_object_new_int64(step->limit));
    }
    add_flags(object, step->check == REMEDY_FAILED ? NULL : step->remedy, scratch);
    json_set_flag(object, "flags_estimated", step_is_estimate(step));
    json_set_flag(object, "flags_confirmed", step->check == REMEDY_CONFIRMED);
}

static void add_calls(json_object *list, const Calls *calls, Arena *scratch)
{
    ARRAY_EACH (each, calls) {
        const Call *call = *each;
        json_object *object = json_push_object(list);
        describe_name(json_add_object(object, "caller"), call->caller->name, scratch);
        describe_name(json_add_object(object, "callee"), call->callee_name, scratch);
        json_set(object, "from_inlining", call->copied_by ? json_text(call->copied_by->callee_name) : NULL);
        json_set_string(object, "module", call->module->path);
        json_set(object, "file", json_text(call->file));
        set_if_known(object, "line", call->line, call->line);
        set_if_known(object, "column", call->line, call->column);
        set_if_known(object, "count", call->has_count, call->count);
        json_set_flag(object, "inlined", call_is_inlined(call));
        json_object *steps = json_add_array(object, "steps");
        for (StepKind kind = 0; kind < STEP_COUNT; kind++)
            if (call->steps[kind])
                add_step(steps, call->steps[kind], kind, scratch);
    }
}

static void add_function(json_object *object, const Explanation *explanation, Arena *scratch)
{
    const SurveyFunction *function = explanation->function;
    bool has_counts = explanation->heat != FUNCTION_UNPROFILED && !explanation->lacks_counts;
    describe_name(object, function->name, scratch);
    describe_place(object, function);
    json_set_string(object, "fate",
                    fate_key(has_counts && explanation->carries_profile ? FATE_APPLIED : function->fate));
    json_set_string(object, "heat", function_heat_name(explanation->heat));
    json_set_flag(object, "hot_entry", explanation->heat == FUNCTION_HOT);
    json_set_flag(object, "never_ran", explanation->never_ran);
    json_set_flag(object, "dropped_by_link", explanation->is_dead);
    set_if_known(object, "entry_count", has_counts, explanation->counts.entry);
    set_if_known(object, "largest_count", has_counts, explanation->counts.largest);
    set_if_known(object, "entry_count_in_ir", explanation->has_entry_count, explanation->entry_count);
    json_object *attributes = json_add_array(object, "attributes");
    ARRAY_EACH (attribute, &explanation->attributes) {
        json_object *described = json_push_object(attributes);
        json_set_string(described, "name", attribute->name);
        json_set_flag(described, "from_profile", attribute->from_profile);
    }
    add_flags(object, &explanation->heat_remedy, scratch);
}

json_object *why_json(const Explanation *explanation)
{
    Arena scratch = {0};
    json_object *root = json_object_new_object();
    json_set(root, "profile", describe_profile(&explanation->survey->profile));
    json_set_flag(root, "thinlto", explanation->is_linked);
    add_function(json_add_object(root, "function"), explanation, &scratch);
    add_calls(json_add_array(root, "calls"), &explanation->calls, &scratch);
    add_calls(json_add_array(root, "callers"), &explanation->callers, &scratch);
    arena_free(&scratch);
    return root;
}
