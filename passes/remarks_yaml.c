#include "passes/remarks_yaml.h"

#include "support/yaml_write.h"

enum { WRAP_COLUMN = 70 };

static void write_place(const char *indent, RemarkPlace place, Buffer *out)
{
    if (!place.known)
        return;
    yaml_write_key(indent, "DebugLoc", out);
    YamlFlow flow = yaml_flow_open('{', WRAP_COLUMN, out);
    yaml_flow_next(&flow);
    BUFFER_LITERAL(out, "File: ");
    yaml_write_scalar(place.file, true, out);
    yaml_flow_number(&flow, "Line: ", place.line);
    yaml_flow_number(&flow, "Column: ", place.column);
    yaml_flow_close(&flow);
}

void remark_write_yaml(const Remark *remark, Buffer *out)
{
    static const char *const tags[] = {"--- !Passed\n", "--- !Missed\n", "--- !Analysis\n"};
    buffer_text(out, tags[remark->kind]);
    yaml_write_entry("", "Pass", bytes_of(remark->pass), out);
    yaml_write_entry("", "Name", bytes_of(remark->name), out);
    write_place("", remark_place(remark->location), out);
    yaml_write_entry("", "Function", remark_function_name(remark->function), out);
    if (remark->has_hotness)
        yaml_write_number("", "Hotness", remark->hotness, out);
    if (remark->arguments.count)
        BUFFER_LITERAL(out, "Args:\n");
    ARRAY_EACH (argument, &remark->arguments) {
        yaml_write_entry("  - ", argument->key, argument->value, out);
        write_place("    ", argument->place, out);
    }
    BUFFER_LITERAL(out, "...\n");
}
