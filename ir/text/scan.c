/* Valid IR need not be laid out in lines, but nearly all is. So the text is cut at lines that look like the start of an
 * entity and the parts are scanned in parallel; a part is scanned again if the one before it ends elsewhere. */
#include "ir/text/scan.h"

#include "support/memory.h"
#include "support/parallel.h"

enum { SMALLEST_PART = 64 * 1024, LARGEST_PART = 2 << 20, PARTS_PER_WORKER = 8 };

typedef struct {
    Lexer lex;
    ScanPart *part;
    const char *base;
} Scanner;

static uint32_t position(const Scanner *s, const char *at)
{
    return (uint32_t)(at - s->base);
}

static bool is_opening(int kind)
{
    return kind == '(' || kind == '{' || kind == '[' || kind == '<';
}

static bool is_defined_by_equals(int kind)
{
    return kind == TOKEN_SUMMARY || kind == TOKEN_COMDAT || kind >= TOKEN_LOCAL;
}

/* The kind of entity that the current keyword starts, or -1. */
static int keyword_entity(const Lexer *lex)
{
    switch (lex_meaning(lex, WORD_KEYWORD)) {
    case KW_DEFINE:
        return ENTITY_DEFINITION;
    case KW_DECLARE:
        return ENTITY_DECLARATION;
    case KW_ATTRIBUTES:
        return ENTITY_ATTR_GROUP;
    case KW_USELISTORDER:
    case KW_USELISTORDER_BB:
        return ENTITY_USE_ORDER;
    case KW_TARGET: /* unless it is the type target(...) */
        return lex->end[strspn(lex->end, " \t")] == '(' ? -1 : ENTITY_PROPERTY;
    case KW_SOURCE_FILENAME:
    case KW_MODULE:
        return ENTITY_PROPERTY;
    default:
        return -1;
    }
}

/* Takes one token or bracketed group. False, and nothing is taken, at the start of the next entity. */
static bool step(Scanner *s, Entity *entity)
{
    Lexer *lex = &s->lex;
    const char *start = lex->start;
    int kind = lex->kind;
    if (kind == TOKEN_END || keyword_entity(lex) >= 0)
        return false;
    s->part->saw_star |= kind == '*';
    s->part->saw_ptr |= lex_at_keyword(lex, KW_PTR);
    if (entity->kind == ENTITY_VARIABLE && (lex_at_keyword(lex, KW_ALIAS) || lex_at_keyword(lex, KW_IFUNC)))
        entity->kind = lex_at_keyword(lex, KW_ALIAS) ? ENTITY_ALIAS : ENTITY_IFUNC;
    if (is_opening(kind))
        lex_skip_group(lex, &s->part->saw_star);
    else
        lex_next(lex);
    if (lex->kind == '=' && is_defined_by_equals(kind)) {
        lex_seek(lex, start);
        return false;
    }
    if ((kind == TOKEN_GLOBAL || kind == TOKEN_GLOBAL_NUMBER) && entity->name_at == UINT32_MAX)
        entity->name_at = position(s, start);
    entity->body_at = kind == '{' ? position(s, start) : 0;
    entity->end = position(s, lex->previous_end);
    return true;
}

/* After "!N = " at the start of a line, or NULL. */
static inline const char *after_node_number(const char *line, uint64_t *number)
{
    unsigned digits = line[0] == '!' ? text_read_few_digits(line + 1, number) : 0;
    const char *equals = line + 1 + digits;
    return digits && (TEXT_STARTS_WITH(equals, " = !") || TEXT_STARTS_WITH(equals, " = distinct !"))
               ? equals + strlen(" = ")
               : NULL;
}

/* Most of a text with debug info is nodes that have a line each. A line that has no comment, typed pointer or second
 * entity is all of its node if the next one starts another. Returns where the first node that is not so starts. */
static const char *scan_node_lines(Scanner *s, const char *line, const char *limit)
{
    uint64_t number = 0, next_number = 0;
    for (const char *content = after_node_number(line, &number), *end; content && line < limit; number = next_number) {
        end = s->lex.source->searches->end_of_plain_line(content);
        if (!end || (end[-1] != ')' && end[-1] != '}') || !(content = after_node_number(end + 1, &next_number)))
            break;
        ARRAY_PUSH(NULL, &s->part->nodes, (ScannedNode){(uint32_t)number, position(s, line), (uint32_t)(end - line)});
        line = end + 1;
    }
    return line;
}

static void scan_node(Scanner *s)
{
    Lexer *lex = &s->lex;
    ScannedNode node = {(uint32_t)lex->number, position(s, lex->start)};
    lex_next(lex);
    lex_expect(lex, '=');
    lex_accept_keyword(lex, KW_DISTINCT);
    int opening = lex->kind == '!' ? '{' : '(';
    if (!lex_accept(lex, TOKEN_MD_NAME) && !lex_accept(lex, '!'))
        lex_fail_expected(lex, "a metadata node");
    if (lex->kind != opening)
        lex_fail_punctuation(lex, opening);
    lex_skip_group(lex, &s->part->saw_star);
    node.size = position(s, lex->previous_end) - node.at;
    ARRAY_PUSH(NULL, &s->part->nodes, node);
}

static EntityKind named_entity(Lexer *lex)
{
    switch (lex->kind) {
    case TOKEN_LOCAL:
    case TOKEN_LOCAL_NUMBER:
        return ENTITY_TYPE;
    case TOKEN_GLOBAL:
    case TOKEN_GLOBAL_NUMBER:
        return ENTITY_VARIABLE;
    case TOKEN_COMDAT:
        return ENTITY_COMDAT;
    case TOKEN_MD_NAME:
        return ENTITY_NAMED_METADATA;
    case TOKEN_SUMMARY:
        return ENTITY_SUMMARY;
    default:
        lex_fail_expected(lex, "a function, global, type, attribute group or metadata");
    }
}

static void scan_entity(Scanner *s)
{
    Lexer *lex = &s->lex;
    const char *start = lex->start;
    int by_keyword = keyword_entity(lex);
    Entity entity = {by_keyword >= 0 ? (EntityKind)by_keyword : named_entity(lex), position(s, start)};
    entity.name_at = by_keyword >= 0 ? UINT32_MAX : entity.at;
    lex_next(lex);
    if (by_keyword < 0)
        lex_expect(lex, '=');
    entity.end = position(s, lex->previous_end);
    while (step(s, &entity))
        continue;
    if ((entity.kind == ENTITY_DEFINITION || entity.kind == ENTITY_DECLARATION) && entity.name_at == UINT32_MAX)
        lex_fail(lex, start, "this function has no name");
    ARRAY_PUSH(NULL, &s->part->entities, entity);
}

typedef struct {
    const TextSource *source;
    Input *input;
    Scan *scan;
} Job;

static void scan_entities(Scanner *s, const char *limit)
{
    if (_setjmp(s->lex.on_failure)) {
        s->part->failed = true;
        return;
    }
    for (lex_seek(&s->lex, s->part->start); s->lex.kind != TOKEN_END && s->lex.start < limit;) {
        if (s->lex.kind != TOKEN_MD_NUMBER) {
            scan_entity(s);
            continue;
        }
        lex_seek(&s->lex, scan_node_lines(s, s->lex.start, limit));
        if (s->lex.start < limit)
            scan_node(s);
    }
    s->part->stop = s->lex.start;
}

/* Where the share of the text begins that a part is for. Its entities are those that start in that share. */
static const char *share_start(const Job *job, size_t index)
{
    Bytes text = job->source->text;
    return text.data + (index < job->scan->count ? text.size / job->scan->count * index : text.size);
}

static void scan_part(const Job *job, size_t index)
{
    Arena scratch = {0};
    Scanner s = {.part = &job->scan->parts[index], .base = job->input->contents.data};
    lex_init(&s.lex, job->source, &scratch, &s.part->err);
    scan_entities(&s, share_start(job, index + 1));
    arena_free(&scratch);
    if (!s.part->failed)
        input_note_read(job->input, (size_t)(s.part->stop - s.part->start));
}

/* The first line in `text`, past the one that it starts in, that looks like the start of an entity; or NULL. */
static const char *likely_start(Bytes text)
{
    for (bytes_split(&text, '\n'); text.size; bytes_split(&text, '\n')) {
        const char *at = text.data;
        if (*at == '!' || *at == '@' || *at == '%' || *at == '$' || TEXT_STARTS_WITH(at, "define ") ||
            TEXT_STARTS_WITH(at, "declare ") || TEXT_STARTS_WITH(at, "attributes "))
            return at;
    }
    return NULL;
}

static void scan_on_a_guess(void *context, size_t index, uint32_t worker)
{
    (void)worker;
    const Job *job = context;
    const char *share = share_start(job, index);
    ScanPart *part = &job->scan->parts[index];
    part->start = index ? likely_start(bytes_between(share - 1, share_start(job, index + 1))) : share;
    if (part->start)
        scan_part(job, index);
}

bool scan_text(const TextSource *source, Input *input, uint32_t threads, Scan *scan, Error *err)
{
    Bytes text = source->text;
    uint32_t workers = parallel_workers(threads, text.size / SMALLEST_PART);
    size_t count = workers == 1 ? 1 : MIN((size_t)workers * PARTS_PER_WORKER, text.size / SMALLEST_PART);
    count = MAX(count, text.size / LARGEST_PART);
    *scan = (Scan){checked_calloc(count, sizeof(ScanPart)), count};
    Job job = {source, input, scan};
    parallel_for(count, workers, scan_on_a_guess, &job);
    for (size_t i = 0; i < count; i++) {
        ScanPart *part = &scan->parts[i];
        if (i > 0 && part->start != part[-1].stop) {
            part->start = part[-1].stop;
            part->entities.count = part->nodes.count = 0;
            part->saw_star = part->saw_ptr = part->failed = false;
            scan_part(&job, i);
        }
        if (part->failed) {
            *err = part->err;
            return false;
        }
    }
    return true;
}

void scan_free(Scan *scan)
{
    for (size_t i = 0; i < scan->count; i++) {
        free(scan->parts[i].entities.items);
        free(scan->parts[i].nodes.items);
    }
    free(scan->parts);
    *scan = (Scan){0};
}
