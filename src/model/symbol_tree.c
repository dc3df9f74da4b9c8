#include "model/symbol_tree.h"

#include "base/limits.h"

__attribute__((noinline, no_sanitize_address)) static void fill_stack(int byte) {
    char bytes[512];
    memset(bytes, byte, sizeof bytes);
    __asm__ volatile("" : : "r"(bytes) : "memory");
}

/* Compilers spell `A<T>::x` in two ways. This entry of libiberty picks one by a variable that it
 * never sets, so the stack is filled to try the newer and then the older, as its others do. */
SymbolTree symbol_tree_parse(const char *symbol, int options) {
    SymbolTree tree = {.node_count = 2 * strlen(symbol)};
    for (int filling = 1; filling >= 0 && !tree.root; filling--) {
        fill_stack(filling);
        tree.root = cplus_demangle_v3_components(symbol, options, &tree.nodes);
    }
    return tree;
}

typedef enum { PARAMETERS_KEPT, PARAMETERS_NAMED, PARAMETERS_REFUSED } Parameters;

typedef struct {
    const SymbolTree *tree;
    size_t budget; /* of nodes */
    Parameters parameters;
} Walk;

static bool has_operands(const Component *component) {
    switch (component->type) {
    case DEMANGLE_COMPONENT_NAME:
    case DEMANGLE_COMPONENT_TEMPLATE_PARAM:
    case DEMANGLE_COMPONENT_FUNCTION_PARAM:
    case DEMANGLE_COMPONENT_CTOR:
    case DEMANGLE_COMPONENT_DTOR:
    case DEMANGLE_COMPONENT_SUB_STD:
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
    case DEMANGLE_COMPONENT_OPERATOR:
    case DEMANGLE_COMPONENT_EXTENDED_OPERATOR:
    case DEMANGLE_COMPONENT_FIXED_TYPE:
    case DEMANGLE_COMPONENT_CHARACTER:
    case DEMANGLE_COMPONENT_NUMBER:
    case DEMANGLE_COMPONENT_UNNAMED_TYPE:
        return false;
    default:
        return true;
    }
}

static bool fits_budget(Walk *walk, Component *component) {
    static const char letters[] = "TUVWXYZABCDEFGHIJKLMNOPQRS";
    /* A kind of leaf that is not listed above holds numbers or text where the operands would be. */
    if (((uintptr_t)component - (uintptr_t)walk->tree->nodes) / sizeof *component >=
        walk->tree->node_count)
        return true;
    bool is_parameter = component->type == DEMANGLE_COMPONENT_TEMPLATE_PARAM;
    if (walk->budget-- == 0 || (is_parameter && walk->parameters == PARAMETERS_REFUSED))
        return false;
    if (is_parameter && walk->parameters == PARAMETERS_NAMED)
        cplus_demangle_fill_name(
            component, &letters[(size_t)component->u.s_number.number % (sizeof letters - 1)], 1);
    return !has_operands(component) || (fits_budget(walk, component->u.s_binary.left) &&
                                        fits_budget(walk, component->u.s_binary.right));
}

bool symbol_tree_fits(const SymbolTree *tree, bool names_parameters) {
    Walk walk = {tree, LIMIT_DEMANGLED_BYTES,
                 names_parameters ? PARAMETERS_NAMED : PARAMETERS_KEPT};
    return fits_budget(&walk, tree->root);
}

/* Nearly all of a long name is scopes and template arguments, whose text does not depend on where
 * they stand. Those are printed here, and every other part by libiberty. */
enum { MAX_PRINTED_NODES = 4096, MAX_PRINTED_DEPTH = 200 };

typedef struct {
    Walk walk;
    Buffer *out;
    size_t limit;    /* on out->size */
    size_t bare_end; /* of the latest list whose last items were empty packs */
} Printer;

static void add_text(const char *text, size_t size, void *printer) {
    buffer_add(((Printer *)printer)->out, (Str){text, size});
}

static bool print_node(Printer *printer, Component *node, unsigned depth);

static bool print_arguments(Printer *printer, Component *list, unsigned depth) {
    Buffer *out = printer->out;
    size_t end = out->size;
    for (; list; list = list->u.s_binary.right) {
        size_t start = out->size;
        if (list->u.s_binary.left && !print_node(printer, list->u.s_binary.left, ++depth))
            return false;
        end = out->size > start ? out->size : end;
        if (list->u.s_binary.right)
            buffer_add(out, STR(", "));
    }
    if (out->size > end)
        printer->bare_end = out->size = end;
    return true;
}

static bool print_template(Printer *printer, Component *node, unsigned depth) {
    Buffer *out = printer->out;
    if (!print_node(printer, node->u.s_binary.left, depth))
        return false;
    buffer_add(out, str_ends_with(buffer_str(out), STR("<")) ? STR(" <") : STR("<"));
    if (!print_node(printer, node->u.s_binary.right, depth))
        return false;
    if (out->data[out->size - 1] == '>' && out->size != printer->bare_end)
        buffer_add_byte(out, ' ');
    buffer_add_byte(out, '>');
    return true;
}

static Str suffix_of(const Component *node) {
    switch (node->type) {
    case DEMANGLE_COMPONENT_POINTER:
        return STR("*");
    case DEMANGLE_COMPONENT_REFERENCE:
        return STR("&");
    case DEMANGLE_COMPONENT_CONST:
        return STR(" const");
    default:
        return STR("");
    }
}

/* Unlike a function or an array, it has nothing written inside it. `& &` and `const const` merge.
 */
static bool is_plain_type(const Component *type) {
    for (; suffix_of(type).size > 0; type = type->u.s_binary.left)
        if (type->type == type->u.s_binary.left->type && type->type != DEMANGLE_COMPONENT_POINTER)
            return false;
    return type->type == DEMANGLE_COMPONENT_TEMPLATE || type->type == DEMANGLE_COMPONENT_NAME ||
           type->type == DEMANGLE_COMPONENT_BUILTIN_TYPE ||
           type->type == DEMANGLE_COMPONENT_QUAL_NAME;
}

static bool print_then(Printer *printer, Component *node, unsigned depth, Str text) {
    bool ok = print_node(printer, node, depth);
    buffer_add(printer->out, text);
    return ok;
}

static bool print_by_library(Printer *printer, Component *node) {
    return fits_budget(&printer->walk, node) &&
           cplus_demangle_print_callback(0, node, add_text, printer);
}

/* libiberty keeps the names to itself, in a table whose entries never move. */
static bool print_builtin(Printer *printer, Component *node) {
    static _Thread_local struct {
        const void *type;
        size_t size;
        char name[sizeof "unsigned long long"];
    } known[37];
    const void *type = node->u.s_builtin.type;
    size_t slot = (uintptr_t)type % COUNT_OF(known), start = printer->out->size;
    if (known[slot].type == type) {
        buffer_add(printer->out, (Str){known[slot].name, known[slot].size});
        return true;
    }
    bool ok = print_by_library(printer, node);
    if (ok && printer->out->size - start <= sizeof known->name) {
        known[slot].type = type;
        known[slot].size = printer->out->size - start;
        memcpy(known[slot].name, printer->out->data + start, known[slot].size);
    }
    return ok;
}

static bool print_node(Printer *printer, Component *node, unsigned depth) {
    Buffer *out = printer->out;
    if (printer->walk.budget-- == 0 || ++depth > MAX_PRINTED_DEPTH || out->size > printer->limit)
        return false;
    switch (node->type) {
    case DEMANGLE_COMPONENT_NAME:
        buffer_add(out, (Str){node->u.s_name.s, (size_t)node->u.s_name.len});
        return true;
    case DEMANGLE_COMPONENT_SUB_STD:
        buffer_add(out, (Str){node->u.s_string.string, (size_t)node->u.s_string.len});
        return true;
    case DEMANGLE_COMPONENT_BUILTIN_TYPE:
        return print_builtin(printer, node);
    case DEMANGLE_COMPONENT_TEMPLATE:
        return print_template(printer, node, depth);
    case DEMANGLE_COMPONENT_ARGLIST:
    case DEMANGLE_COMPONENT_TEMPLATE_ARGLIST:
        return print_arguments(printer, node, depth);
    case DEMANGLE_COMPONENT_QUAL_NAME:
        return print_then(printer, node->u.s_binary.left, depth, STR("::")) &&
               print_node(printer, node->u.s_binary.right, depth);
    case DEMANGLE_COMPONENT_FUNCTION_TYPE:
        if (!node->u.s_binary.left || !is_plain_type(node->u.s_binary.left))
            return print_by_library(printer, node);
        return print_then(printer, node->u.s_binary.left, depth, STR(" (")) &&
               print_then(printer, node->u.s_binary.right, depth, STR(")"));
    default:
        return suffix_of(node).size > 0 && is_plain_type(node)
                   ? print_then(printer, node->u.s_binary.left, depth, suffix_of(node))
                   : print_by_library(printer, node);
    }
}

bool symbol_tree_print(Buffer *out, const SymbolTree *tree) {
    Printer printer = {{tree, MAX_PRINTED_NODES, PARAMETERS_REFUSED},
                       out,
                       .limit = out->size + LIMIT_DEMANGLED_BYTES};
    return print_node(&printer, tree->root, 0) && out->size <= printer.limit;
}
