/* Opens a text: finds its entities, declares their names, and parses all but bodies and metadata nodes. */
#include "ir/text/load.h"

#include "ir/load.h"
#include "ir/text/parser.h"
#include "ir/text/scan.h"
#include "support/lines.h"
#include "support/memory.h"
#include "support/parallel.h"
#include "support/tasks.h"

/* About what a thread takes to join in. */
enum { ENTITIES_PER_TASK = 64, TASKS_PER_WORKER = 2, NODES_PER_WORKER = 4096 };

typedef struct {
    Entity entity;
    void *object;       /* the IrGlobal or IrType */
    uint32_t resume_at; /* where the next stage goes on */
    bool must_reprint;
} Item;

typedef struct {
    TextModule *text;
    ARRAY(Item) items;
    uint32_t next_global_number;
} Loading;

typedef struct {
    Loading *loading;
    Item *item;
} Visit;

/* Runs `step` with the lexer at position `at` of the input. Text that had escapes is kept in `names`. */
static bool parse_at(const TextModule *text, uint32_t at, Arena *scratch, Arena *names, ParseStep *step, void *context,
                     Error *err)
{
    Parser p;
    memset(&p.text, 0, sizeof p - offsetof(Parser, text));
    p.text = text;
    p.module = text->module;
    p.scratch = scratch;
    p.lex.is_negative = false;
    p.lex.number = 0;
    lex_init(&p.lex, &text->source, names, err);
    if (_setjmp(p.lex.on_failure))
        return false;
    lex_seek(&p.lex, text->module->input.contents.data + at);
    step(&p, context);
    return true;
}

/* The scan has said where the entity ends. */
static void expect_end_at(Parser *p, uint32_t end)
{
    if (parse_position(p, p->lex.previous_end) != end)
        lex_fail_expected(&p->lex, "the next function, global or metadata");
}

static void expect_end(Parser *p, const Item *item)
{
    expect_end_at(p, item->entity.end);
}

/* asm(target_cpu: "x86-64") "line" "line" */
static void parse_assembly(Parser *p)
{
    Lexer *lex = &p->lex;
    IrAssemblyTarget target = {0};
    lex_expect_keyword(lex, KW_ASM);
    if (lex_accept(lex, '(')) {
        PARSE_EACH_ITEM (p, ')') {
            Bytes *property = lex->kind == TOKEN_LABEL ? ir_assembly_property(&target, lex->text) : NULL;
            if (!property)
                lex_fail_expected(lex, "'target_features:' or 'target_cpu:'");
            lex_next(lex);
            *property = ir_module_keep(p->module, lex_expect_string(lex));
        }
    }
    /* A blank line counts in the grouped form, which only the releases that keep it can read. */
    for (bool is_grouped = p->module->release.assembly_has_targets;;) {
        Bytes line = lex_expect_string(lex);
        is_grouped |= lex->kind == TOKEN_STRING;
        ir_assembly_append(&p->module->assembly, &p->module->arena, target,
                           line.size || !is_grouped ? line : BYTES("\n"));
        if (lex->kind != TOKEN_STRING)
            return;
    }
}

static void parse_property(Parser *p)
{
    Lexer *lex = &p->lex;
    IrModule *module = p->module;
    if (lex_accept_keyword(lex, KW_MODULE))
        return parse_assembly(p);
    Bytes *property = &module->source_filename;
    if (!lex_accept_keyword(lex, KW_SOURCE_FILENAME)) {
        lex_next(lex);
        property = lex_at_keyword(lex, KW_TRIPLE) ? &module->triple : &module->data_layout;
        lex_expect_keyword(lex, property == &module->triple ? KW_TRIPLE : KW_DATALAYOUT);
    }
    lex_expect(lex, '=');
    *property = ir_module_keep(module, lex_expect_string(lex));
}

static void fail_defined_twice(Parser *p)
{
    PARSE_FAIL(p, p->lex.start, "'%.*s' is defined twice", BYTES_ARG(bytes_between(p->lex.start, p->lex.end)));
}

static void declare_comdat(Parser *p)
{
    Lexer *lex = &p->lex;
    size_t count = p->module->comdats.count;
    IrComdat *comdat = ir_module_comdat(p->module, lex->text);
    if (count == p->module->comdats.count)
        fail_defined_twice(p);
    lex_next(lex);
    lex_expect(lex, '=');
    lex_expect_keyword(lex, KW_COMDAT);
    comdat->kind = (IrComdatKind)lex_expect_word(lex, WORD_COMDAT_KIND, "a comdat's selection kind");
}

static void declare_type(Parser *p, TextModule *text, Item *item)
{
    Lexer *lex = &p->lex;
    bool numbered = lex->kind == TOKEN_LOCAL_NUMBER;
    if (numbered ? int_map_find(&text->numbered_types, lex->number) != NULL
                 : ir_struct_find(p->module, lex->text) != NULL)
        fail_defined_twice(p);
    LocalName name = parse_local_name(p, TOKEN_LOCAL);
    lex_expect(lex, '=');
    lex_expect_keyword(lex, KW_TYPE);
    item->resume_at = parse_position(p, lex->start);
    if (!lex_accept_keyword(lex, KW_OPAQUE) && lex->kind != '{' && !(lex_accept(lex, '<') && lex->kind == '{')) {
        item->resume_at = item->entity.at;
        return;
    }
    uint32_t next_number = p->module->struct_number;
    IrType *type = item->object = ir_struct_create(p->module, name.name);
    if (numbered) {
        type->number = name.number;
        p->module->struct_number = MAX(next_number, name.number + 1);
        int_map_put(&p->module->arena, &text->numbered_types, name.number, NULL)->pointer = type;
    }
}

static void declare_global(Parser *p, Loading *loading, Item *item)
{
    static const IrValueKind kinds[] = {[ENTITY_VARIABLE] = VALUE_VARIABLE,
                                        [ENTITY_ALIAS] = VALUE_ALIAS,
                                        [ENTITY_IFUNC] = VALUE_IFUNC,
                                        [ENTITY_DECLARATION] = VALUE_FUNCTION,
                                        [ENTITY_DEFINITION] = VALUE_FUNCTION};
    Lexer *lex = &p->lex;
    const Entity *entity = &item->entity;
    Bytes name = lex->kind == TOKEN_GLOBAL ? lex->text : (Bytes){0};
    IrGlobal *global = item->object = ir_global_create(p->module, kinds[entity->kind], name, NULL, 0);
    ir_module_add(p->module, global);
    bool fresh = global->name.size == name.size;
    if (name.size == 0) {
        global->number = lex->kind == TOKEN_GLOBAL ? loading->next_global_number : (uint32_t)lex->number;
        loading->next_global_number = global->number + 1;
        int_map_put(&p->module->arena, &loading->text->numbered_globals, global->number, &fresh)->pointer = global;
    }
    if (!fresh)
        fail_defined_twice(p);
    if (entity->kind == ENTITY_DEFINITION) {
        IrFunction *function = (IrFunction *)global;
        function->state = BODY_UNLOADED;
        function->stored.at = entity->body_at;
        function->stored.size = entity->end - entity->body_at;
    }
}

static bool is_global(const Item *item)
{
    return item->entity.kind >= ENTITY_VARIABLE && item->entity.kind <= ENTITY_DEFINITION;
}

/* Stage 1: names, and what refers to nothing. */
static void declare_item(Parser *p, void *context)
{
    const Visit *visit = context;
    Item *item = visit->item;
    if (is_global(item)) {
        declare_global(p, visit->loading, item);
    } else if (item->entity.kind == ENTITY_TYPE) {
        declare_type(p, visit->loading->text, item);
    } else {
        (item->entity.kind == ENTITY_COMDAT ? declare_comdat : parse_property)(p);
        expect_end(p, item);
    }
}

static void parse_named_metadata(Parser *p, void *context)
{
    Lexer *lex = &p->lex;
    IrNamedMetadata *named = ir_named_metadata(p->module, lex->text);
    lex_next(lex);
    lex_expect(lex, '=');
    lex_expect(lex, '!');
    lex_expect(lex, '{');
    PARSE_EACH_ITEM (p, '}')
        ARRAY_PUSH(&p->module->arena, &named->nodes, parse_node(p));
    expect_end(p, ((const Visit *)context)->item);
}

/* "%name = type i32" only gives a type another name, which the model does not keep. */
static void parse_type_alias(Parser *p, void *context)
{
    const Visit *visit = context;
    TextModule *text = visit->loading->text;
    LocalName name = parse_local_name(p, TOKEN_LOCAL);
    lex_expect(&p->lex, '=');
    lex_expect_keyword(&p->lex, KW_TYPE);
    const IrType *type = parse_type(p);
    expect_end(p, visit->item);
    enum { HEAVIEST_ALIAS = 4096 };
    if (type->weight > HEAVIEST_ALIAS || type->depth > IR_MAX_NESTING)
        PARSE_FAIL(p, name.at, "the type is too large to have another name");
    MapValue *slot = name.name.size ? bytes_map_put(&p->module->arena, &text->type_aliases,
                                                    ir_module_keep(p->module, name.name), NULL)
                                    : int_map_put(&p->module->arena, &text->numbered_types, name.number, NULL);
    slot->pointer = (void *)type;
    p->module->spans_stale = true;
}

static void parse_attr_group(Parser *p, void *context)
{
    const Visit *visit = context;
    Lexer *lex = &p->lex;
    lex_next(lex);
    IrAttrGroup group = {(uint32_t)lex->number};
    if (!lex_accept(lex, TOKEN_ATTR_GROUP))
        lex_fail_expected(lex, "the number of an attribute group");
    lex_expect(lex, '=');
    lex_expect(lex, '{');
    group.attrs = parse_attrs(p, ATTRS_IN_GROUP);
    lex_expect(lex, '}');
    expect_end(p, visit->item);
    if (!group.attrs)
        return;
    if (group.attrs->group == IR_NO_NUMBER)
        ((AttrSet *)group.attrs)->group = group.number;
    ARRAY_PUSH(&p->module->arena, &p->module->attr_groups, group);
    MapValue *slot = int_map_put(&p->module->arena, &visit->loading->text->attr_groups, group.number, NULL);
    slot->pointer = (void *)attr_union(p->module, slot->pointer, group.attrs);
}

/* Only the order of a block's uses can change a result. */
static void parse_block_order(Parser *p, void *context)
{
    if (!lex_accept_keyword(&p->lex, KW_USELISTORDER_BB))
        return;
    IntMap *orders = &((const Visit *)context)->loading->text->block_orders;
    const IrGlobal *function = parse_global_name(p);
    lex_expect(&p->lex, ',');
    BlockOrder *order = ARENA_NEW(&p->module->arena, BlockOrder);
    *order = (BlockOrder){pointer_map_get(orders, function), p->lex.start};
    pointer_map_set(&p->module->arena, orders, function, order);
}

/* Stage 2, in parallel: types. */
static void parse_item_head(Parser *p, void *context)
{
    Item *item = ((const Visit *)context)->item;
    if (is_global(item)) {
        parse_global_head(p, item->object);
        item->resume_at = parse_position(p, p->lex.previous_end);
        item->must_reprint = p->must_reprint;
        return;
    }
    IrType *type = item->object;
    if (!lex_accept_keyword(&p->lex, KW_OPAQUE)) {
        bool packed = parse_struct_fields(p);
        ir_struct_set_body(p->module, type, p->types.items, (uint32_t)p->types.count, packed);
    }
    expect_end(p, item);
    type->source = parse_span(p, p->module->input.contents.data + item->entity.at);
}

/* Stage 3, in parallel: constants. */
static void parse_item_rest(Parser *p, void *context)
{
    const Item *item = ((const Visit *)context)->item;
    IrGlobal *global = item->object;
    p->must_reprint = item->must_reprint;
    parse_global_rest(p, global);
    global->source = parse_span(p, p->module->input.contents.data + item->entity.at);
    if (item->entity.kind != ENTITY_DEFINITION) {
        expect_end(p, item);
    } else if (p->lex.kind != '{') {
        lex_fail_expected(&p->lex, "the function's body");
    } else if (parse_position(p, p->lex.start) != item->entity.body_at) {
        lex_skip_group(&p->lex, &(bool){true});
        expect_end(p, item);
    }
}

typedef enum { STAGE_NAMES, STAGE_NAMED_METADATA, STAGE_GROUPS, STAGE_HEADS, STAGE_RESTS } Stage;

/* What the stage does with the item, if anything, and from where. */
static ParseStep *step_for(Stage stage, const Item *item, uint32_t *at)
{
    EntityKind kind = item->entity.kind;
    *at = item->entity.at;
    switch (stage) {
    case STAGE_NAMES:
        *at = is_global(item) ? item->entity.name_at : *at;
        return kind <= ENTITY_DEFINITION ? declare_item : NULL;
    case STAGE_NAMED_METADATA:
        return kind == ENTITY_NAMED_METADATA ? parse_named_metadata : NULL;
    case STAGE_GROUPS:
        if (kind == ENTITY_TYPE && !item->object)
            return parse_type_alias;
        return kind == ENTITY_ATTR_GROUP ? parse_attr_group : kind == ENTITY_USE_ORDER ? parse_block_order : NULL;
    case STAGE_HEADS:
        *at = kind == ENTITY_TYPE ? item->resume_at : *at;
        return item->object ? parse_item_head : NULL;
    default:
        *at = item->resume_at;
        return is_global(item) ? parse_item_rest : NULL;
    }
}

typedef struct {
    Loading *loading;
    Stage stage;
} StageRun;

static bool run_task(void *context, size_t task, uint32_t worker, Arena *scratch, Error *err)
{
    (void)worker;
    const StageRun *run = context;
    Loading *loading = run->loading;
    size_t end = MIN((task + 1) * ENTITIES_PER_TASK, loading->items.count);
    for (size_t i = task * ENTITIES_PER_TASK; i < end; i++) {
        Visit visit = {loading, &loading->items.items[i]};
        uint32_t at;
        ParseStep *step = step_for(run->stage, visit.item, &at);
        if (step && !parse_at(loading->text, at, scratch, scratch, step, &visit, err))
            return false;
        arena_reset(scratch);
    }
    /* The kernel maps the pages around each one that is read, and so most bodies between the headers. */
    const Item *items = loading->items.items;
    if (run->stage == STAGE_NAMES || run->stage >= STAGE_HEADS)
        input_note_read(&loading->text->module->input,
                        items[end - 1].entity.end - items[task * ENTITIES_PER_TASK].entity.at);
    return true;
}

static bool run_stage(Loading *loading, Stage stage, Error *err)
{
    size_t tasks = (loading->items.count + ENTITIES_PER_TASK - 1) / ENTITIES_PER_TASK;
    uint32_t workers =
        stage < STAGE_HEADS ? 1 : parallel_workers(loading->text->module->threads, tasks / TASKS_PER_WORKER);
    return tasks_run(tasks, workers, run_task, &(StageRun){loading, stage}, err);
}

static void fail_at_node(Parser *p, void *context)
{
    (void)context;
    fail_defined_twice(p);
}

typedef struct {
    IrModule *module;
    const Scan *scan;
} NodeListing;

static void list_part(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    const NodeListing *listing = context;
    ScanPart *part = &listing->scan->parts[index];
    size_t place = part->first_place;
    bool is_sparse = false;
    memory_will_fill(listing->module->nodes + place, part->nodes.count * sizeof(MdNode));
    ARRAY_EACH (scanned, &part->nodes) {
        is_sparse |= scanned->number != place;
        listing->module->nodes[place++] =
            (MdNode){(uintptr_t)listing->module | 1, scanned->number, {scanned->at, scanned->size}};
    }
    part->is_sparse = is_sparse;
    free(part->nodes.items);
    part->nodes.items = NULL;
}

static bool index_sparse_nodes(TextModule *text, Error *err)
{
    IrModule *module = text->module;
    for (size_t place = 0; place < module->node_count; place++) {
        MdNode *node = &module->nodes[place];
        bool fresh = !int_map_find(&text->sparse_nodes, node->number);
        if (node->number != place) {
            fresh = fresh && !(node->number < place && module->nodes[node->number].number == node->number);
            int_map_put(&module->arena, &text->sparse_nodes, node->number, NULL)->pointer = node;
        }
        if (!fresh)
            return parse_at(text, node->source.at, &module->arena, &module->arena, fail_at_node, NULL, err);
    }
    return true;
}

static bool list_nodes(TextModule *text, const Scan *scan, Error *err)
{
    IrModule *module = text->module;
    for (size_t i = 0; i < scan->count; i++) {
        scan->parts[i].first_place = module->node_count;
        module->node_count += scan->parts[i].nodes.count;
    }
    module->nodes = ARENA_ARRAY(&module->arena, MdNode, module->node_count);
    parallel_for(scan->count, parallel_workers(module->threads, module->node_count / NODES_PER_WORKER), list_part,
                 &(NodeListing){module, scan});
    for (size_t i = 0; i < scan->count; i++)
        if (scan->parts[i].is_sparse)
            return index_sparse_nodes(text, err);
    module->nodes_are_dense = true;
    return true;
}

/* A release that reads typed pointers keeps them; later ones read them as opaque. Without a release, the text decides.
 */
static bool has_typed_pointers(const IrModule *module, const Scan *scan)
{
    bool saw_star = false, saw_ptr = false;
    for (size_t i = 0; i < scan->count; i++) {
        saw_star |= scan->parts[i].saw_star;
        saw_ptr |= scan->parts[i].saw_ptr;
    }
    if (module->release_origin == RELEASE_ASSUMED)
        return saw_star;
    return module->release.reads_typed_pointers &&
           (saw_star || (module->release.typed_pointers_by_default && !saw_ptr));
}

static bool load_entities(Loading *loading, const Scan *scan, Error *err)
{
    TextModule *text = loading->text;
    IrModule *module = text->module;
    for (size_t i = 0; i < scan->count; i++)
        ARRAY_EACH (entity, &scan->parts[i].entities)
            ARRAY_PUSH(NULL, &loading->items, (Item){*entity});
    bytes_map_reserve(NULL, &module->globals_by_name, loading->items.count / 2);
    if (!list_nodes(text, scan, err) || !run_stage(loading, STAGE_NAMES, err) ||
        !run_stage(loading, STAGE_NAMED_METADATA, err))
        return false;
    if (!ir_load_set_release(module, ir_release_named_by(module), err))
        return error_prefix(err, "%s", module->path);
    module->dialect = module->release;
    module->typed_pointers = has_typed_pointers(module, scan);
    module->program_address_space = ir_module_address_space(module, 'P');
    if (!run_stage(loading, STAGE_GROUPS, err) || !run_stage(loading, STAGE_HEADS, err) ||
        !run_stage(loading, STAGE_RESTS, err))
        return false;
    ARRAY_EACH (function, &module->functions)
        if ((*function)->block_addresses)
            int_set_add(&module->arena, &text->jumping_functions, (uintptr_t)*function);
    return true;
}

static bool load_body(void *state, IrFunction *function, Error *err)
{
    /* A body in memory is a few times the size of its text. */
    enum { MEMORY_PER_BYTE = 3, SCRATCH_BASE = 2048 };
    Arena scratch = {0};
    arena_reserve(&scratch, SCRATCH_BASE + function->stored.size / 2);
    arena_reserve(&function->arena, function->stored.size * MEMORY_PER_BYTE);
    bool ok = parse_at(state, (uint32_t)function->stored.at, &scratch, &function->arena, parse_body, function, err);
    arena_free(&scratch);
    input_note_read(&function->global.module->input, function->stored.size);
    return ok;
}

static bool skim_body(void *state, IrFunction *function)
{
    const TextModule *text = state;
    const IrModule *module = text->module;
    Bytes body = ir_module_text(module, (IrSpan){(uint32_t)function->stored.at, (uint32_t)function->stored.size});
    if (module->spans_stale || module->has_removed_globals || text->block_orders.count ||
        int_map_find(&text->jumping_functions, (uintptr_t)function) ||
        text->source.searches->mentions_node_from(body, (uint32_t)module->node_count))
        return false;
    Error told_by_the_full_load;
    return load_body(state, function, &told_by_the_full_load);
}

typedef struct {
    const MdNode *node;
    const MdContent *content;
} NodeReading;

static void parse_node_definition(Parser *p, void *context)
{
    NodeReading *reading = context;
    lex_next(&p->lex);
    lex_expect(&p->lex, '=');
    reading->content = parse_node_content(p);
    expect_end_at(p, reading->node->source.at + reading->node->source.size);
}

static const MdContent *load_node(void *state, const MdNode *node, Arena *scratch, Error *err)
{
    NodeReading reading = {node};
    return parse_at(state, node->source.at, scratch, scratch, parse_node_definition, &reading, err) ? reading.content
                                                                                                    : NULL;
}

static void destroy(void *state)
{
    free(state);
}

bool text_load(IrModule *module, Error *err)
{
    TextModule *text = checked_calloc(1, sizeof(TextModule));
    module->loader = (IrLoader){text, load_body, load_node, destroy, text_glance, skim_body};
    text->module = module;
    text->source = (TextSource){module->path, module->input.contents, &text->words, text_searches()};
    if (!text_prepare(&text->source.text, err))
        return error_prefix(err, "%s", module->path);
    word_table_fill(&text->words);
    Scan scan;
    Loading loading = {.text = text};
    bool ok =
        scan_text(&text->source, &module->input, module->threads, &scan, err) && load_entities(&loading, &scan, err);
    scan_free(&scan);
    free(loading.items.items);
    return ok;
}
