#include "emit/pages/standard.h"

#include "base/path.h"

const StandardPages standard_pages = {
    .write_source = write_source_page,
    .write_functions = write_function_pages,
    .write_folder = write_folder_page,
    .write_file_list = write_files_page,
    .add_inputs = add_inputs_page,
};

Value *file_page_values(PageWriter *writer, const SiteFile *file, bool on_source) {
    Value *values = value_new_object(&writer->arena);
    Value *tabs = value_set_object(values, "file");
    value_set_text(tabs, "name", file->name);
    value_set_text(tabs, "doubt", str_from(file->coverage ? file->coverage->doubt : NULL));
    value_set_flag(tabs, "on_source", on_source);
    value_set_text(tabs, "source_url", path_base_name(file->url));
    if (file->coverage && file->coverage->records.functions.count > 0)
        value_set_text(tabs, "functions_url",
                       path_base_name(site_companion_url(&writer->arena, file, "functions")));
    value_set_text(tabs, "forge_url", site_forge_url(writer->site, &writer->arena, file->name, 0));
    return values;
}
