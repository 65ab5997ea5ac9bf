#include "ir/metadata.h"

#include "ir/constant.h"
#include "ir/module.h"

static const MdContent empty_tuple = {.kind = MD_TUPLE};

/* A node's content before it has a place of its own. */
typedef struct {
    IrModule *module;
    MdNodeKind kind;
    bool distinct;
    const MdField *fields;
    uint32_t count;
} Draft;

static MdContent *copy_content(Arena *arena, const Draft *draft)
{
    MdContent *content = arena_alloc(arena, sizeof(MdContent) + draft->count * sizeof(MdField));
    content->kind = (uint8_t)draft->kind;
    content->distinct = draft->distinct;
    content->count = draft->count;
    for (uint32_t i = 0; i < draft->count; i++) {
        MdField field = draft->fields[i];
        if (field.kind == MD_STRING && !ir_module_holds(draft->module, md_as_text(field)))
            field.text = arena_copy(arena, field.text, field.size);
        content->fields[i] = field;
    }
    return content;
}

static uintptr_t keep_content(const Draft *draft)
{
    pthread_mutex_lock(&draft->module->lock);
    MdContent *content = copy_content(&draft->module->arena, draft);
    pthread_mutex_unlock(&draft->module->lock);
    return (uintptr_t)content;
}

const MdContent *md_peek(IrModule *module, const MdNode *node, Arena *scratch)
{
    uintptr_t loaded = __atomic_load_n(&node->content, __ATOMIC_ACQUIRE);
    if (!(loaded & 1))
        return (const MdContent *)loaded;
    Error err;
    const MdContent *content = module->loader.load_node(module->loader.state, node, scratch, &err);
    if (content)
        return content;
    pthread_mutex_lock(&module->lock);
    if (!module->failed_node || node->source.at < module->failed_node->source.at) {
        module->failed_node = node;
        module->node_error = err;
    }
    pthread_mutex_unlock(&module->lock);
    return &empty_tuple;
}

const MdContent *md_load(const MdNode *node)
{
    uintptr_t seen = __atomic_load_n(&node->content, __ATOMIC_ACQUIRE);
    if (!(seen & 1))
        return (const MdContent *)seen;
    IrModule *module = (IrModule *)(seen - 1);
    Arena scratch = {0};
    const MdContent *read = md_peek(module, node, &scratch);
    uintptr_t kept = keep_content(&(Draft){module, read->kind, read->distinct, read->fields, read->count});
    arena_free(&scratch);
    /* If another thread was quicker, its copy stands. */
    bool first =
        __atomic_compare_exchange_n(&((MdNode *)node)->content, &seen, kept, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return (const MdContent *)(first ? kept : seen);
}

MdField md_at(const MdNode *node, uint32_t index)
{
    return index < md_count(node) ? md_content(node)->fields[index] : (MdField){0};
}

MdField md_get(const MdNode *node, MdKey key)
{
    const MdContent *content = node ? md_content(node) : &empty_tuple;
    for (uint32_t i = 0; i < content->count; i++)
        if (content->fields[i].key == key)
            return content->fields[i];
    return (MdField){0};
}

bool md_is_int_constant(MdField field)
{
    return field.kind == MD_VALUE && field.value->kind == VALUE_INT;
}

uint64_t md_as_number(MdField field)
{
    if (field.kind == MD_UNSIGNED || field.kind == MD_SIGNED || field.kind == MD_BOOL)
        return field.number;
    return md_is_int_constant(field) ? ir_int_value(field.value) : 0;
}

MdField md_wide_field(const IrValue *integer)
{
    uint32_t width = integer->type->width, last = ir_word_count(width) - 1, unused = -width % 64;
    const uint64_t *words = ((const IrNumber *)integer)->words;
    int64_t top = (int64_t)(words[last] << unused) >> unused, fill = top < 0 ? -1 : 0;
    bool fits = last == 0 || (top == fill && (top == 0 || words[0] >> 63));
    for (uint32_t i = 1; i < last; i++)
        fits &= words[i] == (uint64_t)fill;
    if (!fits)
        return md_field(MD_WIDE, (uintptr_t)integer, 0);
    return top < 0 ? md_signed_field(ir_int_signed(integer)) : md_number_field(words[0]);
}

MdField md_int_field(IrModule *module, uint32_t width, uint64_t value)
{
    return md_value_field(ir_const_int(module, ir_type_int(module, width), value));
}

bool md_fields_equal(MdField a, MdField b)
{
    if (a.kind != b.kind || a.key != b.key)
        return false;
    return a.kind == MD_STRING ? bytes_equal(md_as_text(a), md_as_text(b)) : a.kind == MD_NULL || a.number == b.number;
}

static bool same_node(const void *object, const void *key)
{
    const MdContent *content = (const MdContent *)((const MdNode *)object)->content;
    const Draft *draft = key;
    if (content->kind != draft->kind || content->count != draft->count)
        return false;
    for (uint32_t i = 0; i < draft->count; i++)
        if (!md_fields_equal(content->fields[i], draft->fields[i]))
            return false;
    return true;
}

static void *create_node(Arena *arena, const void *key)
{
    MdNode *node = ARENA_NEW(arena, MdNode);
    node->number = IR_NO_NUMBER;
    node->content = (uintptr_t)copy_content(arena, key);
    return node;
}

MdNode *md_uniqued(IrModule *module, MdNodeKind kind, const MdField *fields, uint32_t count)
{
    uint64_t hash = hash_mix(kind, 0);
    for (uint32_t i = 0; i < count; i++) {
        MdField field = fields[i];
        hash = hash_mix(hash, field.kind == MD_STRING ? hash_bytes(md_as_text(field))
                              : field.kind == MD_NULL ? 0
                                                      : field.number);
    }
    return intern(module->uniqued_nodes, hash, &(Draft){module, kind, false, fields, count}, same_node, create_node);
}

MdNode *md_distinct(IrModule *module, MdNodeKind kind, const MdField *fields, uint32_t count)
{
    pthread_mutex_lock(&module->lock);
    MdNode *node = create_node(&module->arena, &(Draft){module, kind, true, fields, count});
    pthread_mutex_unlock(&module->lock);
    return node;
}

MdNode *md_reserve(IrModule *module)
{
    MdNode *node = ir_module_alloc(module, sizeof(MdNode));
    *node = (MdNode){.content = (uintptr_t)&empty_tuple, .number = IR_NO_NUMBER};
    return node;
}

void md_define(IrModule *module, MdNode *node, MdNodeKind kind, bool distinct, const MdField *fields, uint32_t count)
{
    __atomic_store_n(&node->content, keep_content(&(Draft){module, kind, distinct, fields, count}), __ATOMIC_RELEASE);
    node->source.size = 0;
    if ((uintptr_t)node - (uintptr_t)module->nodes < module->node_count * sizeof *node)
        module->has_changed_nodes = true;
}

const char *md_node_kind_name(MdNodeKind kind)
{
    static const char *const names[] = {
        NULL,
#define MD_NODE_KIND(constant, spelling) spelling,
#include "ir/metadata.def"
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

const char *md_key_name(MdKey key)
{
    static const char *const names[] = {
        NULL,
#define MD_KEY_KIND(constant, spelling) spelling,
#include "ir/metadata.def"
    };
    return names[key];
}

static const Bytes attachment_names[] = {
#define MD_ATTACHMENT_KIND(constant, spelling) BYTES_INIT(spelling),
#include "ir/metadata.def"
};

MdAttachmentKind md_attachment_kind(Bytes name)
{
    size_t kind = 0;
    while (kind < ATTACH_OTHER && !bytes_equal(attachment_names[kind], name))
        kind++;
    return (MdAttachmentKind)kind;
}

Bytes md_attachment_name(const MdAttachment *attachment)
{
    return attachment->kind == ATTACH_OTHER ? attachment->name : attachment_names[attachment->kind];
}

MdNode *md_attached(const MdAttachment *list, MdAttachmentKind kind)
{
    while (list && list->kind != kind)
        list = list->next;
    return list ? list->node : NULL;
}

void md_attachment_add(Arena *arena, MdAttachment **list, MdAttachmentKind kind, Bytes name, MdNode *node)
{
    /* LLVM numbers the kinds that are not fixed as it meets them, so those keep the order in which they come. */
    while (*list && ((*list)->kind <= kind || kind > ATTACH_IMPLICIT_REF))
        list = &(*list)->next;
    MdAttachment *attachment = ARENA_ARRAY(arena, MdAttachment, 1);
    *attachment = (MdAttachment){*list, kind, name, node};
    *list = attachment;
}

void md_attachment_remove(MdAttachment **list, MdAttachmentKind kind)
{
    while (*list) {
        if ((*list)->kind == kind)
            *list = (*list)->next;
        else
            list = &(*list)->next;
    }
}
