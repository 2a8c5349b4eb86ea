// The check that every program passes before it runs. A program that passes stays within its rows and its
// bindings, reads nothing before it is written, and asks the rasterizer only for what it can give.
#include "shade/code.h"

#include "shade/ops.h"

#include <string.h>

#define OP_INFO_ENTRY(name, signature) {#name, #signature},
const OpInfo OP_INFO[OP_COUNT] = {{"end", ""}, ARITHMETIC_OPS(OP_INFO_ENTRY) OTHER_OPS(OP_INFO_ENTRY)};

typedef struct {
    ShaderCode *code;
    int32_t *next, *end;
    const char *fault; // the first one; after it, every word reads as 0

    bool is_setup;
    int row_count;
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

static int read_new_row(Loader *loader) {
    int row = read_below(loader, MAX_ROWS, "a row out of range");
    loader->row_count = MAX(loader->row_count, row + 1);
    return row;
}

static int read_written_row(Loader *loader) {
    int row = read_below(loader, MAX_ROWS, "a row out of range");
    require(loader, loader->is_written[row], "a row that is read before it is written");
    return row;
}

// Returns the operand's offset: in bytes, but in doubles for the setup's rows and sources.
static size_t read_operand(Loader *loader, Op op, char letter, int *written, int *written_count) {
    ShaderCode *code = loader->code;
    size_t row_bytes = loader->is_setup ? 1 : sizeof(Row);
    size_t kept_start = (size_t)code->texture_count * sizeof(Texture *);
    if (letter == 'o')
        return row_bytes * (size_t)(written[(*written_count)++] = read_new_row(loader));
    if (letter == 'r')
        return row_bytes * (size_t)read_written_row(loader);
    if (letter == 't') {
        require(loader, !loader->is_setup, "a texture in the setup");
        int texture = read_below(loader, code->texture_count, "a texture out of range");
        code->compared_textures |= (uint32_t)(op == OP_compare_otrrr) << texture;
        return sizeof(Texture *) * (size_t)texture;
    }
    bool is_source = letter == 'u' && loader->is_setup;
    int value = read_below(loader, is_source ? code->source_count : code->kept_count, "a value out of range");
    if (letter == 'k') {
        require(loader, loader->is_setup, "a value kept outside the setup");
        loader->is_kept[value] = true;
    }
    return is_source ? (size_t)value : kept_start + sizeof(float) * (size_t)value;
}

static const int32_t *read_code(Loader *loader) {
    const int32_t *start = loader->next;
    for (Op op; (op = read_below(loader, OP_COUNT, "an unknown op")) != OP_END;) {
        int written[MAX_OPERANDS], written_count = 0;
        for (const char *letter = OP_INFO[op].signature; *letter; letter++) {
            size_t offset = read_operand(loader, op, *letter, written, &written_count);
            if (!loader->fault)
                loader->next[-1] = (int32_t)offset;
        }
        while (written_count > 0)
            loader->is_written[written[--written_count]] = true;
    }
    return start;
}

static void read_inputs(Loader *loader, Stage stage, InputRows inputs[SLOT_COUNT]) {
    bool is_fragment = stage == STAGE_FRAGMENT;
    for (int left = read_below(loader, MAX_ROWS + 1, "too many inputs"); left > 0; left--) {
        int slot = read_below(loader, SLOT_COUNT, "an input out of range");
        require(loader, is_fragment || loader->code->inputs.slots >> slot & 1, "an input out of range");
        bool has_slopes = is_fragment && (slot < SLOT_PIXEL || slot == SLOT_DEPTH);
        int16_t *parts[] = {&inputs[slot].value, &inputs[slot].dx, &inputs[slot].dy};
        int16_t *part = parts[read_below(loader, has_slopes ? 3 : 1, "a derivative that does not exist")];
        int row = read_new_row(loader);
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
    static const int SLOTS[STAGE_COUNT] = {OUTPUT_DISCARD + 1, SLOT_POSITION + 3, SLOT_PIXEL};
    for (int left = read_below(loader, SLOTS[stage] + 1, "too many outputs"); left > 0; left--) {
        int slot = read_below(loader, SLOTS[stage], "an output out of range");
        program->outputs[slot] = (int16_t)read_written_row(loader);
    }
    int positions = count_outputs(program, SLOT_POSITION, 3),
        normals = count_outputs(program, SLOT_NORMAL, 3);
    bool is_whole = stage == STAGE_FRAGMENT   ? count_outputs(program, OUTPUT_RED, 4) == 4
                    : stage == STAGE_POSITION ? positions == 3
                                              : positions % 3 == 0 && normals % 3 == 0;
    require(loader, is_whole, "a missing output");
}

static const Program *read_program(Loader *loader, Stage stage, Program *program) {
    if (!read_below(loader, 2, "an unknown kind of program"))
        return NULL;
    loader->row_count = 0;
    memset(loader->is_written, 0, sizeof loader->is_written);
    memset(program->inputs, NO_ROW, sizeof program->inputs);
    memset(program->outputs, NO_ROW, sizeof program->outputs);
    read_inputs(loader, stage, program->inputs);
    program->code = read_code(loader);
    read_outputs(loader, stage, program);
    program->row_count = loader->row_count;
    program->reads = program->slopes = program->writes = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        program->reads |= (Slots)(program->inputs[slot].value != NO_ROW) << slot;
        program->slopes |= (Slots)(program->inputs[slot].dx != NO_ROW) << slot;
        program->writes |= (Slots)(slot < SLOT_PIXEL && program->outputs[slot] != NO_ROW) << slot;
    }
    return program;
}

static void read_variant(Loader *loader, Shader *shader, Program programs[STAGE_COUNT]) {
    shader->owner = loader->code;
    shader->inputs = &loader->code->inputs;
    shader->fragment = read_program(loader, STAGE_FRAGMENT, &programs[STAGE_FRAGMENT]);
    shader->position = read_program(loader, STAGE_POSITION, &programs[STAGE_POSITION]);
    shader->vertex = read_program(loader, STAGE_VERTEX, &programs[STAGE_VERTEX]);
    require(loader, shader->fragment, "no fragment program");
    for (int slot = SLOT_VARYING; shader->fragment && slot < SLOT_PIXEL; slot++) {
        bool is_given =
            shader->inputs->slots >> slot & 1 || (shader->vertex && shader->vertex->outputs[slot] != NO_ROW);
        require(loader, is_given || shader->fragment->inputs[slot].value == NO_ROW, "a varying never given");
    }
}

const char *code_load(ShaderCode *code, int32_t *words, size_t count) {
    Loader loader = {.code = code, .next = words, .end = words + count, .is_setup = true};
    code->kept_count = read_below(&loader, MAX_UNIFORM_VALUES + 1, "too many uniform values");
    code->setup = read_code(&loader);
    require(&loader, !memchr(loader.is_kept, false, (size_t)code->kept_count), "a value that is never kept");
    loader.is_setup = false;
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        read_variant(&loader, &code->variants[variant], code->programs[variant]);
    require(&loader, loader.next == loader.end, "words left over");
    return loader.fault;
}

const Shader *shader_variant(const Shader *shader, const Bindings *bindings, bool has_colors) {
    const ShaderCode *code = shader->owner;
    int variant = VARIANT_NO_OPTIONAL_TEXTURES | (has_colors ? 0 : VARIANT_NO_COLORS);
    for (int texture = 0; texture < code->texture_count; texture++) {
        if (code->optional_textures >> texture & 1 && bindings_textures(bindings)[texture])
            variant &= ~VARIANT_NO_OPTIONAL_TEXTURES;
    }
    return &code->variants[variant];
}
