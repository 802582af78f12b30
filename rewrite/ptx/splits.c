#include "rewrite/ptx/splits.h"

#include <math.h>

#include "rewrite/ptx/idioms.h"
#include "rewrite/rounding.h"

enum {
    TAIL_SLACK = 12 /* the most bits by which a tail starts below its head's last place */
};

/* A product of a variable and a constant, whatever their signs. */
typedef struct {
    const char *variable; /* NULL if the instruction is none */
    double size;
    StepType type;
} Product;

static Product product_of(GHashTable *definitions, const Statement *statement)
{
    const guint count = statement ? g_strv_length(statement->operands) : 0;
    const bool multiplies = count >= 3 && ptx_is(statement->opcode, count == 3 ? "mul" : "fma mad");
    const StepType type = multiplies ? idioms_type(statement->opcode) : STEP_VOID;
    for (int i = 1; type && i <= 2; i++) {
        uint64_t bits = 0;
        if (idioms_constant(definitions, statement->operands[i], type, &bits)) {
            return (Product){idioms_origin(definitions, statement->operands[3 - i]),
                             fabs(steps_decode(type, bits)), type};
        }
    }
    return (Product){0};
}

typedef struct {
    double head; /* 0 if there is none */
    double tail;
} Split;

/* The constant that is split, if this adds the product with its tail to that with its head. */
static Split split_of(GHashTable *definitions, const Statement *statement)
{
    const Product tail = product_of(definitions, statement);
    if (!tail.variable || !statement->operands[3]) {
        return (Split){0};
    }
    const Product head = product_of(definitions, idioms_maker(definitions, statement->operands[3]));
    const double last_place = ldexp(head.size, -binary_of(tail.type).fraction_bits);
    const bool follows = g_strcmp0(head.variable, tail.variable) == 0 && tail.size < last_place &&
                         tail.size > ldexp(last_place, -TAIL_SLACK);
    return (Split){follows ? head.size : 0, tail.size};
}

static char *spell(const char *variable, double size)
{
    return g_strdup_printf("%s %a", variable, size);
}

/* `products` has all the function's, spelled. A user's own product with pi / 2 has no tail. */
static bool takes_head(Product product, Split split, GHashTable *products)
{
    g_autofree char *tail = product.size == split.head ? spell(product.variable, split.tail) : NULL;
    return tail && g_hash_table_contains(products, tail);
}

GHashTable *splits_find(const Flow *flow, const Item *function, GHashTable *definitions)
{
    GHashTable *found = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) products = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) splits = g_array_new(FALSE, FALSE, sizeof(Split));
    FOR_EACH (const Statement, statement, function->statements) {
        const Product product = product_of(definitions, statement);
        const Split split = split_of(definitions, statement);
        g_array_append_vals(splits, &split, split.head > 0);
        if (product.variable) {
            g_hash_table_add(products, spell(product.variable, product.size));
        }
    }
    FOR_EACH (Statement, statement, function->statements) {
        const Product product = product_of(definitions, statement);
        for (guint i = 0; product.variable && i < splits->len; i++) {
            const Split split = g_array_index(splits, Split, i);
            if (takes_head(product, split, products) ||
                (fabs(product.size * split.head - 1) < 1e-6 &&
                 !(flow_uses(flow, function, statement->operands[0]) & FLOW_AS_NUMBER))) {
                g_hash_table_add(found, statement);
                break;
            }
        }
    }
    return found;
}

/* The library makes k from an integer, or by adding a magic number. */
bool splits_keep_bits(GHashTable *definitions, const char *operand, StepType type)
{
    uint64_t bits = 0;
    const Statement *maker = idioms_maker(definitions, operand);
    return idioms_constant(definitions, operand, type, &bits) ||
           (maker && (ptx_is(maker->opcode, "cvt")
                          ? type_is_integer(ptx_operand_type(maker->opcode))
                          : idioms_classify(definitions, maker) == IDIOM_MAGIC_NUMBER));
}
