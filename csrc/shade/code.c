// The check that every program passes before it runs. A program that passes stays within its rows and its
// bindings, ends within MAX_WORK, and asks the rasterizer only for what it can give.
#include "shade/code.h"

#include "shade/machine.h"
#include "shade/ops.h"

#include <string.h>

// These keep the offsets and the jumps of machine code within their range.
#define MAX_WORDS (1 << 25)
#define MAX_STEP_LENGTH 1024 // instructions

#define OP_ENTRY(name, count, value) [OP_##name] = {#name, count},
const OpInfo OP_INFO[OP_COUNT] = {COMMON_OPS(OP_ENTRY) ROW_OPS(OP_ENTRY) SETUP_OPS(OP_ENTRY)
                                      BINDING_OPS(OP_ENTRY)};

#define STEP_ENTRY(name, signature) [STEP_##name] = {#name, #signature},
const StepInfo STEP_INFO[STEP_COUNT] = {STEPS(STEP_ENTRY)};

typedef struct {
    ShaderCode *code;
    int32_t *next, *end;
    const char *fault; // the first one; after it, every word reads as 0

    int64_t work; // of the program so far
    bool is_written[MAX_ROWS], is_kept[MAX_UNIFORM_VALUES];
} Loader;

static void require(Loader *loader, bool condition, const char *fault) {
    if (!condition && !loader->fault)
        loader->fault = fault;
}

static int read_below(Loader *loader, int limit, const char *fault) {
    require(loader, loader->next < loader->end, "code that stops short");
    int word = loader->fault ? 0 : *loader->next++;
    require(loader, word >= 0 && word < limit, fault);
    return loader->fault ? 0 : word;
}

// Rewrites the word that was just read.
static void replace(Loader *loader, size_t word) {
    if (!loader->fault)
        loader->next[-1] = (int32_t)word;
}

static int read_row(Loader *loader) {
    return read_below(loader, MAX_ROWS, "a row out of range");
}

static int check_written(Loader *loader, int row) {
    require(loader, row < MAX_ROWS, "a row out of range");
    require(loader, loader->fault || loader->is_written[row], "a row that is read before it is written");
    return row;
}

static size_t kept_offset(const ShaderCode *code, int value) {
    return (size_t)code->declared->map_count * sizeof(void *) + (size_t)value * sizeof(float);
}

static int read_map(Loader *loader) {
    return read_below(loader, loader->code->declared->map_count, "a map out of range");
}

static int first_setup_row(const ShaderCode *code) {
    return code->declared->source_count + code->setup_constant_count;
}

// The setup's operands become indices of its values.
static void read_setup_operand(Loader *loader) {
    const ShaderCode *code = loader->code;
    int word = read_below(loader, INT32_MAX, "a value out of range"), index = word / OPERAND_KINDS;
    if (operand_kind(word) <= OPERAND_LAST_USE) {
        index = first_setup_row(code) + check_written(loader, index);
    } else if (operand_kind(word) == OPERAND_UNIFORM) {
        require(loader, index < code->declared->source_count, "a value out of range");
    } else {
        require(loader, index < code->setup_constant_count, "a value out of range");
        index += code->declared->source_count;
    }
    replace(loader, (size_t)index);
}

static void read_setup(Loader *loader) {
    ShaderCode *code = loader->code;
    code->kept_count = read_below(loader, MAX_UNIFORM_VALUES + 1, "too many uniform values");
    code->setup = loader->next;
    for (Op op; (op = read_below(loader, OP_COUNT, "an unknown op")) != OP_END;) {
        require(loader, op >= FIRST_COMMON_OP, "an op on rows in the setup");
        int result =
            op == OP_keep ? read_below(loader, code->kept_count, "a value out of range") : read_row(loader);
        replace(loader, op == OP_keep ? kept_offset(code, result) : (size_t)(first_setup_row(code) + result));
        if (op == OP_size)
            read_below(loader, code->declared->volumes >> read_map(loader) & 1 ? 3 : 2,
                       "an axis out of range");
        for (int k = 0; op != OP_size && k < OP_INFO[op].operand_count; k++)
            read_setup_operand(loader);
        (op == OP_keep ? loader->is_kept : loader->is_written)[result] = true;
    }
    require(loader, !memchr(loader->is_kept, false, (size_t)code->kept_count), "a value that is never kept");
}

static void read_operand(Loader *loader) {
    const ShaderCode *code = loader->code;
    int word = read_below(loader, INT32_MAX, "a value out of range"), index = word / OPERAND_KINDS;
    OperandKind kind = operand_kind(word);
    if (kind <= OPERAND_LAST_USE) {
        replace(loader, (size_t)check_written(loader, index) * sizeof(Row) + kind);
    } else if (kind == OPERAND_UNIFORM) {
        require(loader, index < code->kept_count, "a value out of range");
        replace(loader, kept_offset(code, index) + kind);
    } else {
        require(loader, index < code->constant_count, "a value out of range");
        replace(loader, (size_t)index * sizeof(Constant) + kind);
    }
}

static void add_work(Loader *loader, int64_t turns) {
    loader->work += turns;
    require(loader, loader->work <= MAX_WORK, "too much work");
}

static void read_instructions(Loader *loader, int64_t turns) {
    int length = 0;
    for (Op op; (op = read_below(loader, FIRST_SETUP_OP, "an unknown op")) != OP_END;) {
        require(loader, ++length <= MAX_STEP_LENGTH, "a step that is too long");
        add_work(loader, turns);
        int result = read_row(loader);
        replace(loader, (size_t)result * sizeof(Row));
        for (int k = 0; k < OP_INFO[op].operand_count; k++)
            read_operand(loader);
        loader->is_written[result] = true;
    }
}

static void read_map_of_step(Loader *loader, StepKind kind) {
    ShaderCode *code = loader->code;
    int map = read_map(loader);
    require(loader, (code->declared->volumes >> map & 1) == (kind == STEP_sample_volume),
            "a map of the wrong type");
    code->compared_maps |= (uint32_t)(kind == STEP_compare) << map;
}

// `turns` is how often they can run.
// NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING bounds it
static void read_steps(Loader *loader, int64_t turns, int depth) {
    require(loader, depth <= MAX_NESTING, "steps that nest too deep");
    for (StepKind kind; (kind = read_below(loader, STEP_COUNT, "an unknown step")) != STEP_END;) {
        int32_t *step = loader->next - 1;
        read_below(loader, 1, "a length that is not 0");
        add_work(loader, turns);
        int64_t inner_turns = turns;
        int written[4], written_count = 0;
        for (const char *letter = STEP_INFO[kind].signature; *letter; letter++) {
            if (*letter == 'o') {
                replace(loader, (size_t)(written[written_count++] = read_row(loader)) * sizeof(Row));
            } else if (*letter == 'r') {
                replace(loader, (size_t)check_written(loader, read_row(loader)) * sizeof(Row));
            } else if (*letter == 'x') {
                read_operand(loader);
            } else if (*letter == 't' || *letter == 'v') {
                read_map_of_step(loader, kind);
            } else if (*letter == 'n') {
                inner_turns *= read_below(loader, MAX_WORK, "too much work");
                add_work(loader, inner_turns);
            } else if (*letter == 'i') {
                read_below(loader, 1, "an entry that is not 0");
                read_instructions(loader, turns);
            } else {
                read_steps(loader, inner_turns, depth + 1);
            }
        }
        while (written_count > 0)
            loader->is_written[written[--written_count]] = true;
        if (!loader->fault)
            step[STEP_LENGTH] = (int32_t)(loader->next - step);
    }
}

static void read_inputs(Loader *loader, Stage stage, InputRows inputs[SLOT_COUNT]) {
    bool is_fragment = stage == STAGE_FRAGMENT;
    for (int left = read_below(loader, MAX_ROWS + 1, "too many inputs"); left > 0; left--) {
        int slot = read_below(loader, SLOT_COUNT, "an input out of range");
        require(loader, is_fragment || loader->code->declared->inputs.slots >> slot & 1,
                "an input out of range");
        bool has_slopes = is_fragment && (slot < SLOT_PIXEL || slot == SLOT_DEPTH);
        int16_t *parts[] = {&inputs[slot].value, &inputs[slot].dx, &inputs[slot].dy};
        int16_t *part = parts[read_below(loader, has_slopes ? 3 : 1, "a derivative that does not exist")];
        int row = read_row(loader);
        require(loader, *part == NO_ROW && !loader->is_written[row], "an input given twice");
        *part = (int16_t)row;
        loader->is_written[row] = true;
    }
    for (const InputRows *input = inputs; input < inputs + SLOT_COUNT; input++) {
        bool has_dx = input->dx != NO_ROW, has_dy = input->dy != NO_ROW;
        require(loader, has_dx == has_dy && (!has_dx || input->value != NO_ROW), "a derivative on its own");
    }
}

static int count_outputs(const Program *program, int first, int count) {
    int found = 0;
    for (int slot = first; slot < first + count; slot++)
        found += program->outputs[slot] != NO_ROW;
    return found;
}

static void read_outputs(Loader *loader, Stage stage, Program *program) {
    static const int SLOTS[STAGE_COUNT] = {OUTPUT_TINT + 3, SLOT_POSITION + 3, SLOT_PIXEL};
    for (int left = read_below(loader, SLOTS[stage] + 1, "too many outputs"); left > 0; left--) {
        int slot = read_below(loader, SLOTS[stage], "an output out of range");
        program->outputs[slot] = (int16_t)check_written(loader, read_row(loader));
    }
    int positions = count_outputs(program, SLOT_POSITION, 3),
        normals = count_outputs(program, SLOT_NORMAL, 3), tints = count_outputs(program, OUTPUT_TINT, 3);
    bool is_whole = stage == STAGE_FRAGMENT   ? count_outputs(program, OUTPUT_RED, 4) == 4 && tints % 3 == 0
                    : stage == STAGE_POSITION ? positions == 3
                                              : positions % 3 == 0 && normals % 3 == 0;
    require(loader, is_whole, "a missing output");
}

static const Program *read_program(Loader *loader, Stage stage, Program *program) {
    if (!read_below(loader, 2, "an unknown kind of program"))
        return NULL;
    loader->work = 0;
    memset(loader->is_written, 0, sizeof loader->is_written);
    memset(program->inputs, NO_ROW, sizeof program->inputs);
    memset(program->outputs, NO_ROW, sizeof program->outputs);
    read_inputs(loader, stage, program->inputs);
    program->owner = loader->code;
    program->steps = loader->next;
    read_steps(loader, 1, 0);
    read_outputs(loader, stage, program);
    program->reads = program->slopes = program->writes = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        program->reads |= (Slots)(program->inputs[slot].value != NO_ROW) << slot;
        program->slopes |= (Slots)(program->inputs[slot].dx != NO_ROW) << slot;
        program->writes |= (Slots)(slot < SLOT_PIXEL && program->outputs[slot] != NO_ROW) << slot;
    }
    return program;
}

static void read_programs(Loader *loader) {
    Shader *shader = &loader->code->shader;
    Program *programs = loader->code->programs;
    shader->inputs = &loader->code->declared->inputs;
    shader->fragment = read_program(loader, STAGE_FRAGMENT, &programs[STAGE_FRAGMENT]);
    shader->position = read_program(loader, STAGE_POSITION, &programs[STAGE_POSITION]);
    shader->vertex = read_program(loader, STAGE_VERTEX, &programs[STAGE_VERTEX]);
    require(loader, shader->fragment, "no fragment program");
    shader->moves_vertices = shader->position;
    shader->discards = shader->fragment && shader->fragment->outputs[OUTPUT_DISCARD] != NO_ROW;
    for (int slot = SLOT_VARYING; shader->fragment && slot < SLOT_PIXEL; slot++) {
        bool is_given =
            shader->inputs->slots >> slot & 1 || (shader->vertex && shader->vertex->outputs[slot] != NO_ROW);
        require(loader, is_given || shader->fragment->inputs[slot].value == NO_ROW, "a varying never given");
    }
}

void code_set_constant(ShaderCode *code, size_t index, float number) {
    for (int lane = 0; lane < MAX_LANES; lane++)
        code->constants[index].lanes[lane] = number;
}

const char *code_load(ShaderCode *code, int32_t *words, size_t count) {
    Loader loader = {.code = code, .next = words, .end = words + count};
    require(&loader, count <= MAX_WORDS, "too many words");
    read_setup(&loader);
    read_programs(&loader);
    require(&loader, loader.next == loader.end, "words left over");
    if (!loader.fault)
        machine_translate(code);
    return loader.fault;
}
