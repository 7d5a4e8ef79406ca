// Finding and reading the files to import.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace epicenter::cli {

// The files that `paths` stand for, in the order to import them. "-" is standard input.
std::vector<std::string> files_to_import(const std::vector<std::string>& paths);

// A file as UTF-8, unzipped. Its byte-order mark names its encoding, or else `encoding` does.
std::string read_text(const std::string& path, const std::string& encoding);

// By the file's extension, or else by how the text begins.
bool is_json(const std::string& path, std::string_view text);

}  // namespace epicenter::cli
