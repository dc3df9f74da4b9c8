/* The records of perf.data that say what lies at an address, and the modules that they name. */
#ifndef COVLAP_READ_PERF_MAPPINGS_H
#define COVLAP_READ_PERF_MAPPINGS_H

#include "base/bytes.h"
#include "read/perf/recording.h"

typedef struct {
    int32_t pid;
    unsigned mode; /* MODE_KERNEL, MODE_USER or another */
    uint64_t start, size, offset;
    const Name *path; /* for code that the kernel generated, its function */
    const Name *id;   /* with --buildid-mmap; else NULL, and the next two tell files apart */
    uint64_t device, inode;
    bool executable, generated;
} MappingRecord;

/* `body` is what is left of the record's body. */
MappingRecord mapping_record_read(const Record *record, Bytes *body, NamePool *names);

typedef struct {
    uint64_t start, end;
    uint64_t offset; /* of `start` in the module */
    uint32_t module; /* index into ModuleList.modules */
    /* In the kernel: what to call this part of it, and for generated code its one function. */
    const Name *part, *symbol;
} Mapping;

/* A zeroed one is empty. */
typedef struct {
    VECTOR(RecordedModule) modules;
    Map by_file, latest_by_path;
} ModuleList;

/* Finds or adds the record's module. Give records in the order of time. False for a mapping that
 * no sample can be in. */
bool module_list_place(ModuleList *list, Recording *recording, const MappingRecord *record,
                       Mapping *mapping);
void module_list_free(ModuleList *list);

#endif
