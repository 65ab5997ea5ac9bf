#include "objects.h"
#include "support/memory.h"

const char *pgokit_version(void)
{
    return PGOKIT_VERSION;
}

static void hand_to_user(void *owner, Severity severity, Bytes message)
{
    (void)severity;
    const PgokitContext *context = owner;
    if (!context->handler)
        return;
    char *text = checked_asprintf("%.*s", BYTES_ARG(message));
    context->handler(context->user_data, text);
    free(text);
}

PgokitContext *pgokit_context_create(void)
{
    PgokitContext *context = checked_calloc(1, sizeof *context);
    context->diagnostics = (Diagnostics){hand_to_user, context};
    return context;
}

void pgokit_context_destroy(PgokitContext *context)
{
    if (context)
        arena_free(&context->found);
    free(context);
}

const char *pgokit_error(const PgokitContext *context)
{
    return context->err.message;
}

void pgokit_set_warning_handler(PgokitContext *context, PgokitWarningHandler *handler, void *user_data)
{
    context->handler = handler;
    context->user_data = user_data;
}

void pgokit_set_threads(PgokitContext *context, uint32_t threads)
{
    context->threads = threads;
}

bool pgokit_set_llvm_version(PgokitContext *context, uint32_t release)
{
    if (release && !release_is_supported(release))
        return error_set(&context->err, "LLVM %u is not among the releases %d to %d", release, OLDEST_RELEASE,
                         NEWEST_RELEASE);
    context->release = release;
    return true;
}
