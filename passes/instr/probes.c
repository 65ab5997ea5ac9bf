#include "passes/instr/probes.h"

IrFunction *probe_declaration(IrModule *module, ProbeKind kind)
{
    /* Each takes the name and the hash, and then integers of these widths, or a pointer. */
    enum { POINTER = 1 };
    static const struct {
        const char *name;
        uint8_t widths[3];
    } probes[] = {
        [PROBE_INCREMENT] = {"llvm.instrprof.increment", {32, 32}},
        [PROBE_STEP] = {"llvm.instrprof.increment.step", {32, 32, 64}},
        [PROBE_COVER] = {"llvm.instrprof.cover", {32, 32}},
        [PROBE_TIMESTAMP] = {"llvm.instrprof.timestamp", {32, 32}},
        [PROBE_VALUE] = {"llvm.instrprof.value.profile", {64, 32, 32}},
        [PROBE_BITMAP_SIZE] = {"llvm.instrprof.mcdc.parameters", {32}},
        [PROBE_BITMAP_UPDATE] = {"llvm.instrprof.mcdc.tvbitmap.update", {32, POINTER}},
    };
    const IrType *parameters[5] = {ir_type_pointer(module, NULL, 0), ir_type_int(module, 64)};
    uint32_t count = 2;
    for (const uint8_t *width = probes[kind].widths; count < COUNT_OF(parameters) && *width; width++)
        parameters[count++] = *width == POINTER ? parameters[0] : ir_type_int(module, *width);
    const IrType *type = ir_type_function(module, ir_type_simple(module, TYPE_VOID), parameters, count, false);

    Bytes name = bytes_of(probes[kind].name);
    IrFunction *function = ir_module_find_function(module, name);
    if (function && function->global.value_type == type)
        return function;
    function = (IrFunction *)ir_global_create(module, VALUE_FUNCTION, name, type, module->program_address_space);
    function->attrs.function = attr_add_kind(module, NULL, ATTR_NOUNWIND);
    return function;
}
