// AVX2 and AVX-512. The two share their opcodes, and differ in the prefix: VEX or EVEX. The names of the
// fields are those of Intel's Software Developer's Manual, volume 2, chapter 2.
#include "shade/assembler.h"

#ifdef __x86_64__

// What the opcode follows, in the older encoding.
typedef enum { PLAIN_0F, PACKED_0F, PACKED_0F38, PACKED_0F3A } Escape;

typedef struct {
    Escape escape;
    uint8_t opcode;
    uint8_t immediate; // 0 for none, or for a comparison its predicate
    uint8_t extension; // of a shift's opcode, which stands in the field `reg`
} Encoding;

enum { EQUAL = 0x00, LESS = 0x11, LESS_OR_EQUAL = 0x12 }; // false for NaN
enum { ROUND_DOWN_QUIETLY = 9 };

// The ops that multiply and add have three forms. These are the "132" ones, a = a * b + c.
enum { TO_FORM_213 = 0x10, TO_FORM_231 = 0x20 };

static const Encoding ENCODINGS[FIRST_SETUP_OP] = {
    [OP_copy] = {PLAIN_0F, 0x10, 0, 0},                      // vmovups
    [OP_add] = {PLAIN_0F, 0x58, 0, 0},                       // vaddps
    [OP_sub] = {PLAIN_0F, 0x5C, 0, 0},                       // vsubps
    [OP_mul] = {PLAIN_0F, 0x59, 0, 0},                       // vmulps
    [OP_div] = {PLAIN_0F, 0x5E, 0, 0},                       // vdivps
    [OP_mul_add] = {PACKED_0F38, 0x98, 0, 0},                // vfmadd132ps
    [OP_mul_sub] = {PACKED_0F38, 0x9A, 0, 0},                // vfmsub132ps
    [OP_mul_from] = {PACKED_0F38, 0x9C, 0, 0},               // vfnmadd132ps
    [OP_min] = {PLAIN_0F, 0x5D, 0, 0},                       // vminps
    [OP_max] = {PLAIN_0F, 0x5F, 0, 0},                       // vmaxps
    [OP_sqrt] = {PLAIN_0F, 0x51, 0, 0},                      // vsqrtps
    [OP_floor] = {PACKED_0F3A, 0x08, ROUND_DOWN_QUIETLY, 0}, // vroundps, vrndscaleps
    [OP_if_lt] = {PLAIN_0F, 0xC2, LESS, 0},                  // vcmpps
    [OP_if_le] = {PLAIN_0F, 0xC2, LESS_OR_EQUAL, 0},         // vcmpps
    [OP_if_eq] = {PLAIN_0F, 0xC2, EQUAL, 0},                 // vcmpps
    [OP_and_not] = {PLAIN_0F, 0x55, 0, 0},                   // vandnps
    [OP_xor] = {PLAIN_0F, 0x57, 0, 0},                       // vxorps
    [OP_sub_bits] = {PACKED_0F, 0xFA, 0, 0},                 // vpsubd
    [OP_to_sign] = {PACKED_0F, 0x72, 31, 6},                 // vpslld
    [OP_to_exponent] = {PACKED_0F, 0x72, 23, 6},             // vpslld
    [OP_from_exponent] = {PACKED_0F, 0x72, 23, 4},           // vpsrad
    [OP_from_integer] = {PLAIN_0F, 0x5B, 0, 0},              // vcvtdq2ps
};

static const Encoding STORE = {PLAIN_0F, 0x11, 0, 0};        // vmovups
static const Encoding BROADCAST = {PACKED_0F38, 0x18, 0, 0}; // vbroadcastss
static const Encoding BLEND_256 = {PACKED_0F3A, 0x4A, 0, 0}; // vblendvps
static const Encoding BLEND_512 = {PACKED_0F38, 0x65, 0, 0}; // vblendmps

// Where a comparison leaves its result: k1, or ymm15.
enum { MASK_512 = 1, MASK_256 = 15 };

// What each kind of operand is an offset from. rax points to the current vector of the first row.
enum { RAX = 0, RDX = 2, RSI = 6 };
static const uint8_t BASES[OPERAND_KINDS] = {RAX, RAX, [OPERAND_UNIFORM] = RSI, [OPERAND_CONSTANT] = RDX};

static bool is_avx512(const CodeWriter *code) {
    return code->lanes == 16;
}

int assembler_register_count(const CodeWriter *code) {
    return is_avx512(code) ? MAX_REGISTERS : MASK_256;
}

bool assembler_reads_memory(const CodeWriter *code, Op op, int32_t operand) {
    return is_avx512(code) || (operand_kind(operand) != OPERAND_UNIFORM && !ENCODINGS[op].extension);
}

#define PUT(code, ...)                                                                                       \
    assemble_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

// The prefixes hold the high bits of registers' numbers inverted.
static int inverted_bit(int number, int bit) {
    return ~number >> bit & 1;
}

typedef struct {
    int reg, vvvv;
    Location rm;
    int mask; // only for AVX-512, as is the next
    bool broadcasts;
} Fields;

static void encode(CodeWriter *code, Encoding encoding, Fields fields) {
    bool is_memory = fields.rm.reg == IN_MEMORY;
    int reg = fields.reg, rm = is_memory ? BASES[operand_kind(fields.rm.operand)] : fields.rm.reg;
    int map = MAX((int)encoding.escape, 1), pp = encoding.escape != PLAIN_0F;
    int rxb_map = inverted_bit(reg, 3) << 7 | inverted_bit(rm, 4) << 6 | inverted_bit(rm, 3) << 5 | map;
    int vvvv_pp = (~fields.vvvv & 15) << 3 | 4 | pp;
    if (is_avx512(code))
        PUT(code, 0x62, rxb_map | inverted_bit(reg, 4) << 4, vvvv_pp,
            0x40 | fields.broadcasts << 4 | inverted_bit(fields.vvvv, 4) << 3 | fields.mask);
    else
        PUT(code, 0xC4, rxb_map, vvvv_pp);
    PUT(code, encoding.opcode, (is_memory ? 0x80 : 0xC0) | (reg & 7) << 3 | (rm & 7));
    if (is_memory)
        assemble_bytes(code, &(int32_t){operand_offset(fields.rm.operand)}, 4);
}

static bool is_uniform_in_memory(Location at) {
    return at.reg == IN_MEMORY && operand_kind(at.operand) == OPERAND_UNIFORM;
}

static Fields fields_of(int reg, int vvvv, Location rm) {
    return (Fields){reg, vvvv, rm, 0, is_uniform_in_memory(rm)};
}

size_t assemble_loop_start(CodeWriter *code) {
    PUT(code, 0xF3, 0x0F, 0x1E, 0xFA); // endbr64
    size_t start = code->size;
    PUT(code, 0xF3, 0x48, 0x0F, 0xBC, 0xC1);              // tzcnt rax, rcx
    PUT(code, 0x48, 0xC1, 0xE0, is_avx512(code) ? 6 : 5); // shl rax, log2 of a vector's bytes
    PUT(code, 0x48, 0x01, 0xF8);                          // add rax, rdi
    return start;
}

void assemble_loop_end(CodeWriter *code, size_t start) {
    PUT(code, 0xC4, 0xE2, 0xF0, 0xF3, 0xC9); // blsr rcx, rcx
    PUT(code, 0x0F, 0x85);                   // jnz start
    assemble_bytes(code, &(int32_t){(int32_t)start - (int32_t)(code->size + 4)}, 4);
    PUT(code, 0xC5, 0xF8, 0x77, 0xC3); // vzeroupper, ret
}

void assemble_copy(CodeWriter *code, int to, Location from) {
    if (from.reg != to)
        encode(code, is_uniform_in_memory(from) ? BROADCAST : ENCODINGS[OP_copy],
               (Fields){.reg = to, .rm = from});
}

void assemble_store(CodeWriter *code, int32_t row, int from) {
    encode(code, STORE, (Fields){.reg = from, .rm = {IN_MEMORY, row}});
}

void assemble_simple(CodeWriter *code, Op op, int to, int a, Location b) {
    Encoding encoding = ENCODINGS[op];
    if (encoding.extension)
        encode(code, encoding, fields_of(encoding.extension, to, b));
    else
        encode(code, encoding, fields_of(to, OP_INFO[op].operand_count == 2 ? a : 0, b));
    if (encoding.immediate)
        PUT(code, encoding.immediate);
}

static Encoding in_form(Op op, int to_form) {
    Encoding encoding = ENCODINGS[op];
    encoding.opcode += to_form;
    return encoding;
}

void assemble_onto_addend(CodeWriter *code, Op op, int a, Location b, int addend) {
    encode(code, in_form(op, TO_FORM_231), fields_of(addend, a, b));
}

void assemble_onto_factor(CodeWriter *code, Op op, int a, Location b, Location addend) {
    if (b.reg == IN_MEMORY)
        encode(code, ENCODINGS[op], fields_of(a, addend.reg, b));
    else
        encode(code, in_form(op, TO_FORM_213), fields_of(a, b.reg, addend));
}

void assemble_choice(CodeWriter *code, Op op, int to, int a, Location b, Location chosen, int otherwise) {
    encode(code, ENCODINGS[op], fields_of(is_avx512(code) ? MASK_512 : MASK_256, a, b));
    PUT(code, ENCODINGS[op].immediate);
    Fields blend = fields_of(to, otherwise, chosen);
    blend.mask = MASK_512;
    encode(code, is_avx512(code) ? BLEND_512 : BLEND_256, blend);
    if (!is_avx512(code))
        PUT(code, MASK_256 << 4);
}

#endif
