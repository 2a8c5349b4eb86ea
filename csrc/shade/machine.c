// Chooses registers. They are a cache of the rows, uniforms and constants: a result stays in its register,
// and reaches its row only if it is still needed when the register is, or when the step ends. So most never
// do.
#include "shade/machine.h"

#include "shade/assembler.h"

#define LOOKAHEAD 48 // instructions that are searched for a value's next use
#define NOTHING (-1)

typedef struct {
    int32_t value; // an operand, never marked as a last use; or NOTHING
    bool is_unsaved;
} Register;

typedef struct {
    CodeWriter code;
    const int32_t *instruction;
    Register registers[MAX_REGISTERS];
    int register_count;
    uint32_t in_use; // by this instruction: a bit for each register
} Translator;

static int32_t value_of(int32_t operand) {
    return operand_kind(operand) == OPERAND_LAST_USE ? operand_offset(operand) : operand;
}

static int find_register(const Translator *self, int32_t value) {
    for (int reg = 0; reg < self->register_count; reg++) {
        if (self->registers[reg].value == value)
            return reg;
    }
    return IN_MEMORY;
}

// In instructions from this one, and LOOKAHEAD if it is not in sight.
static int next_use(const Translator *self, int32_t value) {
    const int32_t *at = next_instruction(self->instruction);
    for (int distance = 1; distance < LOOKAHEAD && *at != OP_END; distance++, at = next_instruction(at)) {
        for (int k = 0; k < OP_INFO[*at].operand_count; k++) {
            if (value_of(at[OP_OPERANDS + k]) == value)
                return distance;
        }
        if (at[OP_RESULT] == value)
            break;
    }
    return LOOKAHEAD;
}

static void evict(Translator *self, int reg) {
    if (self->registers[reg].is_unsaved)
        assemble_store(&self->code, self->registers[reg].value, reg);
    self->registers[reg] = (Register){NOTHING, false};
}

// The register whose value is needed last. Of two alike, one that needs no store.
static int idlest_register(const Translator *self) {
    int idlest = 0, most = -1;
    for (int reg = 0; reg < self->register_count && most <= 2 * LOOKAHEAD; reg++) {
        Register held = self->registers[reg];
        int idleness = self->in_use >> reg & 1 ? -1 : 2 * next_use(self, held.value) + !held.is_unsaved;
        if (idleness > most)
            idlest = reg, most = idleness;
    }
    return idlest;
}

static int claim_register(Translator *self) {
    int reg = 0;
    while (reg < self->register_count && (self->registers[reg].value != NOTHING || self->in_use >> reg & 1))
        reg++;
    if (reg == self->register_count)
        reg = idlest_register(self);
    evict(self, reg);
    self->in_use |= 1u << reg;
    return reg;
}

static Location locate(const Translator *self, int32_t operand) {
    return (Location){find_register(self, value_of(operand)), operand};
}

static int in_register(Translator *self, int32_t operand) {
    Location from = locate(self, operand);
    if (from.reg != IN_MEMORY)
        return from.reg;
    int reg = claim_register(self);
    assemble_copy(&self->code, reg, from);
    self->registers[reg].value = value_of(operand);
    return reg;
}

// Leaves an operand in memory, unless it is needed again and a register is free for it.
static Location anywhere(Translator *self, int32_t operand) {
    bool is_worth_keeping =
        find_register(self, NOTHING) != IN_MEMORY && next_use(self, value_of(operand)) < LOOKAHEAD;
    if (is_worth_keeping || !assembler_reads_memory(&self->code, *self->instruction, operand))
        in_register(self, operand);
    return locate(self, operand);
}

static bool dies_here(const Translator *self, int32_t operand) {
    return operand_kind(operand) == OPERAND_LAST_USE || operand == self->instruction[OP_RESULT];
}

static bool can_overwrite(const Translator *self, int32_t operand) {
    return dies_here(self, operand) && locate(self, operand).reg != IN_MEMORY;
}

// A register with the operand's value, which the instruction may overwrite.
static int take(Translator *self, int32_t operand) {
    if (can_overwrite(self, operand))
        return locate(self, operand).reg;
    int reg = claim_register(self);
    assemble_copy(&self->code, reg, locate(self, operand));
    return reg;
}

// A register for the result of an instruction that overwrites no operand of its own accord.
static int result_register(Translator *self) {
    for (int k = 0; k < OP_INFO[*self->instruction].operand_count; k++) {
        if (can_overwrite(self, self->instruction[OP_OPERANDS + k]))
            return locate(self, self->instruction[OP_OPERANDS + k]).reg;
    }
    return claim_register(self);
}

// These translate one kind of instruction each, and return the register of its result.

static int translate_simple(Translator *self, Op op, const int32_t *operands) {
    int count = OP_INFO[op].operand_count;
    int a = count == 2 ? in_register(self, operands[0]) : 0;
    Location b = anywhere(self, operands[count - 1]);
    int result = result_register(self);
    assemble_simple(&self->code, op, result, a, b);
    return result;
}

static int translate_fused(Translator *self, Op op, const int32_t *operands) {
    int32_t a = operands[0], b = operands[1], addend = operands[2];
    if (!can_overwrite(self, a) && (can_overwrite(self, b) || locate(self, a).reg == IN_MEMORY))
        a = operands[1], b = operands[0];
    if (can_overwrite(self, addend) || !can_overwrite(self, a)) {
        int factor = in_register(self, a);
        Location other = anywhere(self, b);
        int result = take(self, addend);
        assemble_onto_addend(&self->code, op, factor, other, result);
        return result;
    }
    Location other = anywhere(self, b);
    if (other.reg == IN_MEMORY)
        in_register(self, addend);
    int result = take(self, a);
    assemble_onto_factor(&self->code, op, result, other, anywhere(self, addend));
    return result;
}

static int translate_choice(Translator *self, Op op, const int32_t *operands) {
    int a = in_register(self, operands[0]), otherwise = in_register(self, operands[3]);
    Location b = anywhere(self, operands[1]), chosen = anywhere(self, operands[2]);
    int result = result_register(self);
    assemble_choice(&self->code, op, result, a, b, chosen, otherwise);
    return result;
}

static void forget(Translator *self, int32_t value) {
    int reg = find_register(self, value);
    if (reg != IN_MEMORY)
        self->registers[reg] = (Register){NOTHING, false};
}

static void translate_instruction(Translator *self) {
    const int32_t *operands = self->instruction + OP_OPERANDS, row = self->instruction[OP_RESULT];
    const Op op = *self->instruction;
    const int count = OP_INFO[op].operand_count;
    self->in_use = 0;
    for (int k = 0; k < count; k++) {
        int reg = locate(self, operands[k]).reg;
        self->in_use |= reg == IN_MEMORY ? 0 : 1u << reg;
    }
    int result = op == OP_copy ? take(self, operands[0])
                 : count == 3  ? translate_fused(self, op, operands)
                 : count == 4  ? translate_choice(self, op, operands)
                               : translate_simple(self, op, operands);
    for (int k = 0; k < count; k++) {
        if (dies_here(self, operands[k]))
            forget(self, value_of(operands[k]));
    }
    forget(self, row);
    self->registers[result] = (Register){row, true};
}

static void translate_arithmetic(Translator *self, const int32_t *instructions) {
    for (int reg = 0; reg < self->register_count; reg++)
        self->registers[reg] = (Register){NOTHING, false};
    size_t start = assemble_loop_start(&self->code);
    for (const int32_t *at = instructions; *at != OP_END; at = next_instruction(at)) {
        self->instruction = at;
        translate_instruction(self);
    }
    for (int reg = 0; reg < self->register_count; reg++)
        evict(self, reg);
    assemble_loop_end(&self->code, start);
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it
static void translate_steps(Translator *self, int32_t *step) {
    for (; *step != STEP_END; step += step[STEP_LENGTH]) {
        int32_t *operands = step + STEP_OPERANDS;
        if (*step == STEP_arithmetic) {
            operands[0] = (int32_t)self->code.size;
            translate_arithmetic(self, operands + 1);
        } else if (*step == STEP_when || *step == STEP_loop) {
            translate_steps(self, operands + (*step == STEP_when ? 1 : 2));
        }
    }
}

static size_t translate_programs(ShaderCode *code, CodeWriter assembler) {
    Translator self = {.code = assembler, .register_count = assembler_register_count(&assembler)};
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        if (code->programs[stage].steps)
            translate_steps(&self, code->programs[stage].steps);
    }
    return self.code.size;
}

void machine_translate(ShaderCode *code) {
    int lanes = DISPATCH(machine_lanes)();
    size_t size = lanes ? translate_programs(code, (CodeWriter){.lanes = lanes}) : 0;
    Executable memory = size ? executable_new(size) : (Executable){0};
    if (!memory.start)
        return;
    translate_programs(code, (CodeWriter){.start = memory.start, .lanes = lanes});
    executable_seal(&memory);
    code->machine_code = memory;
}
