#include "read/perf/mappings.h"

#include "base/number.h"

#define KERNEL_NAME "[kernel.kallsyms]"

static MappingRecord read_kernel_symbol(Bytes *body, NamePool *names) {
    enum { REMOVED = 1 };
    MappingRecord mapping = {.start = bytes_number(body, 8), .generated = true};
    mapping.size = bytes_number(body, 4);
    bytes_number(body, 2);
    mapping.mode = bytes_number(body, 2) & REMOVED ? MODE_OTHER : MODE_KERNEL;
    mapping.path = name_intern(names, record_text(body->rest));
    return mapping;
}

MappingRecord mapping_record_read(const Record *record, Bytes *body, NamePool *names) {
    enum { IS_DATA = 1 << 13, HAS_BUILD_ID = 1 << 14, FILE_BYTES = 24 };
    if (record->type == RECORD_KSYMBOL)
        return read_kernel_symbol(body, names);
    MappingRecord mapping = {.pid = (int32_t)(uint32_t)bytes_number(body, 8),
                             .mode = record->flags & MODE_MASK,
                             .executable = !(record->flags & IS_DATA)};
    mapping.start = bytes_number(body, 8);
    mapping.size = bytes_number(body, 8);
    mapping.offset = bytes_number(body, 8);
    if (record->type == RECORD_MMAP2) {
        Bytes file = {.rest = bytes_take(body, FILE_BYTES, 1)};
        if (record->flags & HAS_BUILD_ID) {
            size_t size = (uint8_t)bytes_number(&file, 4);
            mapping.id = build_id_name(names, str_take(file.rest, size));
        } else {
            mapping.device = bytes_number(&file, 8);
            mapping.inode = bytes_number(&file, 8);
        }
        bytes_take(body, 2, 4); /* its protection and flags */
    }
    mapping.path = name_intern(names, record_text(body->rest));
    return mapping;
}

/* Where a just-in-time compiler puts its code. */
static bool is_anonymous(Str path) {
    static const char *const prefixes[] = {"//anon", "/dev/zero", "/anon_hugepage", "[anon",
                                           "[stack", "[heap]",    "/SYSV",          "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(path, str_from(prefixes[i])))
            return true;
    return false;
}

/* The kernel's own mapping is named after a symbol, and has that symbol's address as its offset. */
static RecordedModule kernel_module(ModuleList *list, Recording *recording,
                                    const MappingRecord *record, Mapping *mapping) {
    NamePool *names = recording->reading->names;
    const Name *kernel = name_intern(names, STR(KERNEL_NAME));
    Str anchor = name_str(record->path);
    mapping->offset = record->start;
    if (!record->generated && str_strip_prefix(&anchor, STR(KERNEL_NAME))) {
        mapping->part = kernel;
        return (RecordedModule){.name = kernel,
                                .id = record->id ? record->id
                                                 : recorded_build_id(&recording->hints, kernel),
                                .kind = MODULE_KERNEL,
                                .anchor = name_intern(names, anchor),
                                .anchor_address = record->offset};
    }
    mapping->part = record->path;
    mapping->symbol = record->generated ? record->path : NULL;
    size_t known = map_get(&list->latest_by_path, name_key(kernel));
    RecordedModule module =
        known == MAP_ABSENT ? (RecordedModule){.name = kernel} : list->modules.items[known];
    module.kind = MODULE_KERNEL_EXTRAS;
    return module;
}

static RecordedModule user_module(Recording *recording, const MappingRecord *record,
                                  Mapping *mapping) {
    Str path = name_str(record->path);
    if (record->executable && is_anonymous(path)) {
        mapping->offset = record->start;
        path = arena_format(&recording->arena, "/tmp/perf-%d.map", record->pid);
        return (RecordedModule){.name = name_intern(recording->reading->names, path),
                                .kind = MODULE_JIT};
    }
    return (RecordedModule){.name = record->path,
                            .id = record->id,
                            .kind = str_equal(path, STR("[vdso]")) ? MODULE_VDSO
                                    : str_starts_with(path, STR("[")) || is_anonymous(path)
                                        ? MODULE_MEMORY
                                        : MODULE_FILE};
}

/* perf reads build ids when it stops, so they are those of the last file to have each path. */
static void note_latest(ModuleList *list, const MappingRecord *record, size_t index) {
    RecordedModule *module = &list->modules.items[index];
    uint64_t key = name_key(module->name) + record->device * 0x9e3779b97f4a7c15U;
    size_t earlier = map_get(&list->latest_by_path, key);
    if (earlier != MAP_ABSENT && record->inode != 0)
        list->modules.items[earlier].replaced = true;
    module->replaced = false;
    map_set(&list->latest_by_path, key, index);
}

bool module_list_place(ModuleList *list, Recording *recording, const MappingRecord *record,
                       Mapping *mapping) {
    if (record->mode != MODE_KERNEL && record->mode != MODE_USER)
        return false;
    *mapping = (Mapping){.start = record->start,
                         .end = saturating_add(record->start, record->size),
                         .offset = record->offset};
    RecordedModule module = record->mode == MODE_KERNEL
                                ? kernel_module(list, recording, record, mapping)
                                : user_module(recording, record, mapping);
    bool is_file = module.kind == MODULE_FILE;
    const uint64_t key[] = {name_key(module.name), name_key(module.id), module.kind,
                            is_file ? record->device : 0, is_file ? record->inode : 0};
    size_t index = map_index(&list->by_file, str_hash((Str){(const char *)key, sizeof key}),
                             list->modules.count);
    if (index == list->modules.count) {
        if (record->id)
            VECTOR_PUSH(&recording->hints.ids, (BuildId){module.name, record->id});
        module.id = module.id ? module.id : recorded_build_id(&recording->hints, module.name);
        VECTOR_PUSH(&list->modules, module);
    }
    RecordedModule *known = &list->modules.items[index];
    if (is_file && record->executable) {
        known->code_offset = record->offset;
        known->code_size = record->size;
    }
    if (is_file || module.kind == MODULE_KERNEL)
        note_latest(list, record, index);
    mapping->module = (uint32_t)index;
    return true;
}

void module_list_free(ModuleList *list) {
    VECTOR_FREE(&list->modules);
    map_free(&list->by_file);
    map_free(&list->latest_by_path);
}
