// NEON on AArch64. Every operand is in a register, and every instruction is one word.
#include "shade/assembler.h"

#ifdef __aarch64__

// For vectors of four lanes of 32 bits, and with 0 for each register.
// clang-format off
static const uint32_t ENCODINGS[FIRST_SETUP_OP] = {
    [OP_add] = 0x4E20D400,           // fadd
    [OP_sub] = 0x4EA0D400,           // fsub
    [OP_mul] = 0x6E20DC00,           // fmul
    [OP_div] = 0x6E20FC00,           // fdiv
    [OP_mul_add] = 0x4E20CC00,       // fmla
    [OP_mul_sub] = 0x4E20CC00,       // fmla, onto the negated addend
    [OP_mul_from] = 0x4EA0CC00,      // fmls
    [OP_sqrt] = 0x6EA1F800,          // fsqrt
    [OP_floor] = 0x4E219800,         // frintm
    [OP_if_lt] = 0x6EA0E400,         // fcmgt, with its operands swapped
    [OP_if_le] = 0x6E20E400,         // fcmge, likewise
    [OP_if_eq] = 0x4E20E400,         // fcmeq
    [OP_and_not] = 0x4E601C00,       // bic, with its operands swapped
    [OP_xor] = 0x6E201C00,           // eor
    [OP_sub_bits] = 0x6EA08400,      // sub
    [OP_to_sign] = 0x4F3F5400,       // shl #31
    [OP_to_exponent] = 0x4F375400,   // shl #23
    [OP_from_exponent] = 0x4F290400, // sshr #23
    [OP_from_integer] = 0x4E21D800,  // scvtf
};

static const uint32_t ORR = 0x4EA01C00, BSL = 0x6E601C00, FNEG = 0x6EA0F800, DUP_FIRST_LANE = 0x4E040400,
                      LDR_VECTOR = 0x3DC00000, STR_VECTOR = 0x3D800000, LDR_FLOAT = 0xBD400000,
                      ADD_PAGES = 0x91400000, B_NE = 0x54000001;
// clang-format on

// A function must keep v8 to v15, so the numbering leaves them out. The last register is for the assembler's
// use.
enum { FIRST_KEPT = 8, KEPT_COUNT = 8, SCRATCH = MAX_REGISTERS - KEPT_COUNT - 1 };

// What each kind of operand is an offset from. x4 points to the current vector of the first row.
enum { X1 = 1, X2 = 2, X4 = 4, X5 = 5 };
static const uint8_t BASES[OPERAND_KINDS] = {X4, X4, [OPERAND_UNIFORM] = X1, [OPERAND_CONSTANT] = X2};

int assembler_register_count(const CodeWriter *code) {
    (void)code;
    return SCRATCH;
}

bool assembler_reads_memory(const CodeWriter *code, Op op, int32_t operand) {
    (void)code, (void)op, (void)operand;
    return false;
}

static void put(CodeWriter *code, uint32_t word) {
    assemble_bytes(code, &word, sizeof word);
}

static uint32_t vector(int reg) {
    return (uint32_t)(reg < FIRST_KEPT ? reg : reg + KEPT_COUNT);
}

// The operands are d, n and m in Arm's manual.
static void encode(CodeWriter *code, uint32_t encoding, int to, int first, int second) {
    put(code, encoding | vector(second) << 16 | vector(first) << 5 | vector(to));
}

// An instruction holds 12 bits of an offset, in units of what it moves.
static void transfer(CodeWriter *code, uint32_t encoding, uint32_t unit, int reg, int32_t operand) {
    uint32_t base = BASES[operand_kind(operand)], offset = (uint32_t)operand_offset(operand);
    if (offset / unit >> 12) {
        put(code, ADD_PAGES | offset >> 12 << 10 | base << 5 | X5);
        base = X5, offset %= 1 << 12;
    }
    put(code, encoding | offset / unit << 10 | base << 5 | vector(reg));
}

size_t assemble_loop_start(CodeWriter *code) {
    size_t start = code->size;
    put(code, 0xDAC00064); // rbit x4, x3
    put(code, 0xDAC01084); // clz x4, x4
    put(code, 0x8B041004); // add x4, x0, x4, lsl #4
    return start;
}

void assemble_loop_end(CodeWriter *code, size_t start) {
    put(code, 0xD1000465); // sub x5, x3, #1
    put(code, 0xEA050063); // ands x3, x3, x5
    put(code, B_NE | (uint32_t)((start - code->size) / 4 % (1 << 19)) << 5);
    put(code, 0xD65F03C0); // ret
}

static void move(CodeWriter *code, int to, int from) {
    if (from != to)
        encode(code, ORR, to, from, from);
}

void assemble_copy(CodeWriter *code, int to, Location from) {
    if (from.reg != IN_MEMORY) {
        move(code, to, from.reg);
    } else if (operand_kind(from.operand) == OPERAND_UNIFORM) {
        transfer(code, LDR_FLOAT, 4, to, from.operand);
        encode(code, DUP_FIRST_LANE, to, to, 0);
    } else {
        transfer(code, LDR_VECTOR, 16, to, from.operand);
    }
}

void assemble_store(CodeWriter *code, int32_t row, int from) {
    transfer(code, STR_VECTOR, 16, from, row);
}

// NEON's own minimum and maximum treat NaN in another way.
void assemble_simple(CodeWriter *code, Op op, int to, int a, Location b) {
    const Location first = {a, 0};
    if (op == OP_min)
        assemble_choice(code, OP_if_lt, to, a, b, first, b.reg);
    else if (op == OP_max)
        assemble_choice(code, OP_if_lt, to, b.reg, first, first, b.reg);
    else if (op == OP_and_not)
        encode(code, ENCODINGS[op], to, b.reg, a);
    else if (OP_INFO[op].operand_count == 2)
        encode(code, ENCODINGS[op], to, a, b.reg);
    else
        encode(code, ENCODINGS[op], to, b.reg, 0);
}

static void multiply_and_add(CodeWriter *code, Op op, int to, int a, int b, int addend) {
    int sum = to == addend && op != OP_mul_sub ? to : SCRATCH;
    if (op == OP_mul_sub)
        encode(code, FNEG, sum, addend, 0);
    else
        move(code, sum, addend);
    encode(code, ENCODINGS[op], sum, a, b);
    move(code, to, sum);
}

void assemble_onto_addend(CodeWriter *code, Op op, int a, Location b, int addend) {
    multiply_and_add(code, op, addend, a, b.reg, addend);
}

void assemble_onto_factor(CodeWriter *code, Op op, int a, Location b, Location addend) {
    multiply_and_add(code, op, a, a, b.reg, addend.reg);
}

void assemble_choice(CodeWriter *code, Op op, int to, int a, Location b, Location chosen, int otherwise) {
    encode(code, ENCODINGS[op], SCRATCH, b.reg, a);
    encode(code, BSL, SCRATCH, chosen.reg, otherwise);
    move(code, to, SCRATCH);
}

#endif
