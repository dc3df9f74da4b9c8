/* Groups the covered files into folders. */
#include "emit/site/state.h"

static int compare_files(const void *a, const void *b) {
    const SiteFile *left = *(SiteFile *const *)a, *right = *(SiteFile *const *)b;
    int order = str_compare(left->name, right->name);
    return order ? order : name_compare(left->path, right->path);
}

static Str shared_folder(Str a, Str b) {
    size_t size = 0;
    for (size_t i = 0; i < a.size && i < b.size && a.data[i] == b.data[i]; i++)
        if (a.data[i] == '/')
            size = i + 1;
    return str_take(a, size);
}

/* In byte order, the names that start alike lie together. */
static Folder *add_folder(Site *site, const Folder *parent, size_t first, size_t end) {
    SiteFile **files = site->by_name.items;
    Folder *folder = ARENA_NEW(&site->arena, Folder, 1);
    folder->parent = parent;
    folder->name = shared_folder(files[first]->name, files[end - 1]->name);
    folder->label = str_drop(folder->name, parent ? parent->name.size : 0);
    folder->url = parent ? site_claim_url(site, folder->name) : STR(FRONT_PAGE);
    folder->first_file = first;
    folder->file_count = end - first;
    VECTOR_PUSH(&site->folders, folder);

    Folder **link = &folder->first_child;
    for (size_t at = first; at < end;) {
        size_t slash = str_find_byte(str_drop(files[at]->name, folder->name.size), '/');
        if (slash == STR_NOT_FOUND) {
            files[at]->folder = folder;
            totals_add(&folder->totals, &files[at++]->totals);
            continue;
        }
        Str prefix = str_take(files[at]->name, folder->name.size + slash + 1);
        size_t start = at;
        while (at < end && str_starts_with(files[at]->name, prefix))
            at++;
        *link = add_folder(site, folder, start, at);
        totals_add(&folder->totals, &(*link)->totals);
        link = &(*link)->next_sibling;
    }
    return folder;
}

void site_build_tree(Site *site) {
    VECTOR_APPEND(&site->by_name, site->files.items, site->files.count);
    VECTOR_SORT(&site->by_name, compare_files);
    if (site->by_name.count > 0)
        add_folder(site, NULL, 0, site->by_name.count);
}

bool site_folder_has_page(const Site *site, const Folder *folder) {
    for (size_t i = 0; i < folder->file_count; i++)
        if (site->by_name.items[folder->first_file + i]->url.size > 0)
            return true;
    return !folder->parent;
}
