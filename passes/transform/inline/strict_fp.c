/* A function with strictfp may use floating point only through the constrained intrinsics. */
#include "passes/transform/inline/site.h"

#include "analysis/fold/parts.h"

enum { ROUNDS = 1, TWO_TYPES = 2, SECOND_TYPE = 4, COMPARES = 8, MAX_ARGUMENTS = 5 };

typedef struct {
    const char *stem;
    unsigned traits;
} Constrained;

static const Constrained of_opcodes[OP_COUNT] = {
    [OP_FADD] = {"fadd", ROUNDS},
    [OP_FSUB] = {"fsub", ROUNDS},
    [OP_FMUL] = {"fmul", ROUNDS},
    [OP_FDIV] = {"fdiv", ROUNDS},
    [OP_FREM] = {"frem", ROUNDS},
    [OP_FPEXT] = {"fpext", TWO_TYPES},
    [OP_FPTRUNC] = {"fptrunc", ROUNDS | TWO_TYPES},
    [OP_SITOFP] = {"sitofp", ROUNDS | TWO_TYPES},
    [OP_UITOFP] = {"uitofp", ROUNDS | TWO_TYPES},
    [OP_FPTOSI] = {"fptosi", TWO_TYPES},
    [OP_FPTOUI] = {"fptoui", TWO_TYPES},
    [OP_FCMP] = {"fcmp", COMPARES},
};

static const Constrained of_intrinsics[] = {
    {"acos", ROUNDS},
    {"asin", ROUNDS},
    {"atan", ROUNDS},
    {"atan2", ROUNDS},
    {"ceil"},
    {"cos", ROUNDS},
    {"cosh", ROUNDS},
    {"exp", ROUNDS},
    {"exp2", ROUNDS},
    {"floor"},
    {"fma", ROUNDS},
    {"fmuladd", ROUNDS},
    {"ldexp", ROUNDS | SECOND_TYPE},
    {"llrint", ROUNDS | TWO_TYPES},
    {"llround", TWO_TYPES},
    {"log", ROUNDS},
    {"log10", ROUNDS},
    {"log2", ROUNDS},
    {"lrint", ROUNDS | TWO_TYPES},
    {"lround", TWO_TYPES},
    {"maximum"},
    {"maxnum"},
    {"minimum"},
    {"minnum"},
    {"nearbyint", ROUNDS},
    {"pow", ROUNDS},
    {"powi", ROUNDS},
    {"rint", ROUNDS},
    {"round"},
    {"roundeven"},
    {"sin", ROUNDS},
    {"sinh", ROUNDS},
    {"sqrt", ROUNDS},
    {"tan", ROUNDS},
    {"tanh", ROUNDS},
    {"trunc"},
};

static const Constrained *constrained_form(const IrInst *inst)
{
    if (ir_called_intrinsic(inst) == INTRINSIC_NONE) {
        bool is_trivial = ir_opcode(inst) == OP_FCMP && (inst->predicate == FCMP_FALSE || inst->predicate == FCMP_TRUE);
        return of_opcodes[ir_opcode(inst)].stem && !is_trivial ? &of_opcodes[ir_opcode(inst)] : NULL;
    }
    Bytes stem = fold_intrinsic_stem(ir_called_function(inst));
    for (size_t i = 0; i < COUNT_OF(of_intrinsics); i++)
        if (bytes_equal(stem, bytes_of(of_intrinsics[i].stem)))
            return &of_intrinsics[i];
    return NULL;
}

static IrValue *text_argument(InlineSite *site, const char *text)
{
    IrMdValue *argument = ir_md_value_create(site->caller);
    argument->operand.field = md_string_field(bytes_of(text));
    return &argument->value;
}

IrInst *inline_constrain(InlineSite *site, const IrInst *original, IrValue *const *operands)
{
    static const char *const predicates[] = {"",    "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                             "uno", "ueq", "ugt", "uge", "ult", "ule", "une"};
    const Constrained *form = constrained_form(original);
    uint32_t count = ir_is_call(original) ? original->call->argument_count : original->operand_count;
    if (!form || !count || count > MAX_ARGUMENTS - 2)
        return NULL;
    IrValue *arguments[MAX_ARGUMENTS + 1];
    memcpy(arguments, operands, count * sizeof *arguments);
    if (form->traits & (COMPARES | ROUNDS))
        arguments[count++] =
            text_argument(site, form->traits & ROUNDS ? "round.tonearest" : predicates[original->predicate]);
    arguments[count++] = text_argument(site, "fpexcept.ignore");

    const IrType *parameters[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    const IrType *type = ir_type_function(site->module, original->value.type, parameters, count, false);
    const IrType *overloads[] = {form->traits & COMPARES ? parameters[0] : type->element,
                                 parameters[!!(form->traits & SECOND_TYPE)]};
    Bytes stem = arena_printf(site->scratch, "experimental.constrained.%s", form->stem);
    IrFunction *intrinsic =
        surgery_intrinsic(site->module, stem.data, overloads, form->traits & (TWO_TYPES | SECOND_TYPE) ? 2 : 1, type);
    arguments[count] = &intrinsic->global.value;
    IrInst *call = ir_inst_create(site->caller, OP_CALL, type->element, arguments, count + 1);
    call->subject = type;
    call->call->argument_count = count;
    ir_set_name(site->caller, &call->value, BYTES(".strict"));
    return call;
}
