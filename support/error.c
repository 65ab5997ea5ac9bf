#include "support/error.h"

#include "support/buffer.h"

#include <stdio.h>

bool error_set(Error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *err, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    buffer_printf(&text, ": %s", err->message);
    error_set(err, "%s", buffer_c_string(&text));
    buffer_free(&text);
    return false;
}

void diagnostics_emit(const Diagnostics *diagnostics, Severity severity, Bytes message)
{
    if (diagnostics)
        diagnostics->emit(diagnostics->context, severity, message);
}

void diagnostics_printf(const Diagnostics *diagnostics, Severity severity, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    diagnostics_emit(diagnostics, severity, buffer_view(&text));
    buffer_free(&text);
}
