#include "cli/input.hpp"

#include <unicode/ucnv.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <functional>
#include <memory>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace epicenter::cli {
namespace {

namespace fs = std::filesystem;

// What fits in one PostgreSQL value, rounded down.
constexpr std::size_t max_file_bytes = std::size_t{1000} << 20U;
constexpr std::size_t piece_bytes = 1 << 16;

// "manifest.json" for "target/Manifest.JSON.gz".
fs::path plain_name(const fs::path& path) {
  const fs::path name = keyword(path.filename().string());
  return name.extension() == ".gz" ? name.stem() : name;
}

bool has_json_name(const fs::path& path) {
  const fs::path extension = plain_name(path).extension();
  return extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
}

bool has_csv_name(const fs::path& path) {
  const fs::path extension = plain_name(path).extension();
  return extension == ".csv" || extension == ".tsv";
}

bool is_manifest(const fs::path& path) { return plain_name(path) == "manifest.json"; }

bool is_dbt_artifact(const fs::path& path) {
  return is_manifest(path) || plain_name(path) == "run_results.json" || plain_name(path) == "sources.json";
}

std::vector<std::string> files_in(const fs::path& folder) {
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    const fs::path& path = entry.path();
    const bool hidden = path.filename().string().starts_with('.');
    if (!entry.is_directory() && !hidden && (has_json_name(path) || has_csv_name(path)))
      files.push_back(path);
  }
  // dbt leaves other JSON in target/, such as catalog.json, that says nothing about lineage or health.
  if (std::ranges::any_of(files, is_dbt_artifact)) std::erase_if(files, std::not_fn(is_dbt_artifact));
  if (files.empty()) {
    throw Error(sqlstate::undefined, "folder " + in_quotes(folder.string()) + " has no JSON or CSV files", {},
                "For a dbt project, name its target folder, after running dbt.");
  }
  // Numbered events replay in order: 2.json before 10.json.
  std::ranges::sort(files, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

// zlib passes a file that is not zipped through as it is.
std::string read_bytes(const std::string& path) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose};
  if (!file) throw Error(sqlstate::undefined, std::strerror(errno));
  std::string bytes;
  std::array<char, piece_bytes> piece{};
  for (int count = 0; (count = gzread(file.get(), piece.data(), piece.size())) > 0;) {
    if (bytes.size() + static_cast<std::size_t>(count) > max_file_bytes) {
      throw Error(sqlstate::limit_exceeded, "the file holds more than 1,000 MB");
    }
    bytes.append(piece.data(), static_cast<std::size_t>(count));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw Error(sqlstate::invalid_document, std::strerror(errno));
  if (status != Z_OK) throw Error(sqlstate::invalid_document, "the gzip data is cut short or damaged");
  return bytes;
}

icu::LocalUConverterPointer open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter{ucnv_open(encoding.c_str(), &status)};
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    throw Error(sqlstate::invalid_value, "unknown encoding " + in_quotes(encoding), {},
                "Give a name such as windows-1252, shift_jis or utf-16le.");
  }
  return converter;
}

std::string decode(std::string_view bytes, const std::string& encoding) {
  const auto from = open_converter(encoding);
  const auto to = open_converter("UTF-8");
  std::string text;
  text.reserve(bytes.size());
  std::array<char, piece_bytes> piece{};
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  const char* read = bytes.data();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    status = U_ZERO_ERROR;
    char* written = piece.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &written, piece.end(), &read, bytes.end(), pivot.data(),
                   &pivot_read, &pivot_written, pivot.end(), /*reset=*/0, /*flush=*/1, &status);
    text.append(piece.data(), written);
  }
  const std::size_t nul = text.find('\0');
  if (U_SUCCESS(status) != 0 && nul == std::string::npos) return text;
  const auto line = std::ranges::count(std::string_view{text}.substr(0, nul), '\n') + 1;
  throw Error(sqlstate::invalid_document,
              "line " + std::to_string(line) +
                  (nul != std::string::npos ? " holds a NUL byte" : " is not valid " + encoding + " text"),
              {},
              "Save the file as JSON or CSV in UTF-8, or name its encoding, as in --encoding windows-1252.");
}

}  // namespace

std::vector<std::string> files_to_import(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (path != "-" && fs::is_directory(path)) {
      std::ranges::move(files_in(path), std::back_inserter(files));
    } else {
      files.push_back(path);
    }
  }
  // Results are read in the light of their manifest.
  std::stable_partition(files.begin(), files.end(), is_manifest);
  return files;
}

std::string read_text(const std::string& path, const std::string& encoding) {
  const std::string bytes = read_bytes(path);
  UErrorCode status = U_ZERO_ERROR;
  int mark_bytes = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<int>(bytes.size()), &mark_bytes, &status);
  return decode(std::string_view{bytes}.substr(static_cast<std::size_t>(mark_bytes)),
                marked != nullptr ? marked : encoding);
}

bool is_json(const std::string& path, std::string_view text) {
  if (has_json_name(path) || has_csv_name(path)) return has_json_name(path);
  return trim(text).starts_with('{') || trim(text).starts_with('[');
}

}  // namespace epicenter::cli
