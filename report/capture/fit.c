#include "report/capture/fit.h"

#include "carry/fit.h"
#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above those that build tools hand down. */
enum { PROFILE_DESCRIPTOR = 200 };

bool fit_applies(const CompileCommand *command)
{
    return command->units.count && command->passes && strcmp(command->passes, PROFILE_USE_PASS) == 0;
}

static const char *profile_path(Compilation *c)
{
    const char *path = arena_bytes(&c->arena, c->command.profile).data;
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? arena_printf(&c->arena, "%s/default.profdata", path).data : path;
}

/* The command keeps its own profile flag, so its dependency file names the user's profile; LLVM's flag overrides that.
 * The path is the same in every build, since outputs can hold a hash of the flags. */
static bool hand_over(Compilation *c, Bytes fitted, StringArray *flags, Error *err)
{
    const char *path = arena_printf(&c->arena, "%s/fitted.profdata", c->workspace).data;
    if (!output_write_file(path, fitted, err))
        return false;
    int opened = open(path, O_RDONLY | O_CLOEXEC), inherited = fcntl(opened, F_DUPFD, PROFILE_DESCRIPTOR);
    if (inherited < 0)
        return error_set(err, "%s: %s", path, strerror(errno));
    close(opened);
    c->command.settings.is_fitted = true;
    compilation_add_llvm_flag(c, flags,
                              arena_printf(&c->arena, "-pgo-test-profile-file=/proc/self/fd/%d", inherited).data);
    return true;
}

bool fit_profile(Compilation *c, const BytesArray *modules, StringArray *flags, Error *err)
{
    const char *path = profile_path(c);
    Input file;
    if (!input_open(&file, path, err))
        return false;
    CarryOptions options = carry_default_options();
    options.code.texts = *modules;
    options.code.threads = 1; /* the build runs as many compilers as it wants */
    Buffer fitted = {0};
    CarryReport report;
    bool ok = carry_fit(file.contents, path, options, &fitted, &report, err) &&
              (!fitted.size || hand_over(c, buffer_view(&fitted), flags, err));
    arena_free(&report.arena);
    buffer_free(&fitted);
    input_close(&file);
    return ok;
}
