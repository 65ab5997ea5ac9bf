#include "carry/carry.h"
#include "objects.h"
#include "support/parallel.h"

typedef struct {
    PgokitContext *context;
    StringArray trained_on, code;
    InstrProfile sum;
    CarryReport report;
    bool ok;
} Carrying;

static void *carry(void *argument)
{
    Carrying *job = argument;
    PgokitContext *context = job->context;
    CarryOptions options = carry_default_options();
    options.code.threads = context->threads;
    options.code.paths = job->trained_on;
    job->ok = !job->trained_on.count || carry_record_shapes(&job->sum, &options, &context->diagnostics, &context->err);
    options.code.paths = job->code;
    options.code.release = context->release;
    if (job->ok && job->code.count)
        job->ok = carry_profile(&job->sum, &options, &context->diagnostics, &job->report, &context->err);
    return NULL;
}

static PgokitProfile *run(Carrying *job, const PgokitProfile *profile, const char *name)
{
    if (!job->trained_on.count && !job->code.count) {
        error_set(&job->context->err, "there are no modules");
        return NULL;
    }
    if (!profile_read_whole(job->context, profile, &job->sum))
        return NULL;
    call_with_full_stack(carry, job);
    arena_free(&job->report.arena);
    if (!job->ok) {
        instr_profile_free(&job->sum);
        return NULL;
    }
    if (job->code.count && !job->report.is_unrelated) {
        Release release = release_traits(job->report.release);
        job->sum.origin = (ProfileOrigin){release.number};
        job->sum.origin.placed[release_counter_placement(&release)] = name;
    }
    return profile_from_sum(job->context, &job->sum, name);
}

PgokitProfile *pgokit_profile_add_shapes(PgokitContext *context, const PgokitProfile *profile,
                                         const char *const *modules, size_t count)
{
    return run(&(Carrying){context, {(const char **)modules, count}}, profile, profile->name);
}

PgokitProfile *pgokit_profile_carry(PgokitContext *context, const PgokitProfile *profile, const char *const *modules,
                                    size_t count, PgokitCarried *out)
{
    Carrying job = {context, .code = {(const char **)modules, count}};
    PgokitProfile *carried = run(&job, profile, "<carried profile>");
    double total = job.report.exact + job.report.carried + job.report.lost;
    if (out)
        *out = total ? (PgokitCarried){job.report.exact / total, job.report.carried / total, job.report.lost / total}
                     : (PgokitCarried){1};
    return carried;
}
