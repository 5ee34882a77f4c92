#include "packing.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

namespace spikestudy::report {
namespace {

const unsigned char* to_unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string deflate_text(std::string_view text) {
  auto size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, to_unsigned_bytes(text), text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  packed.resize(size);
  return packed;
}

Json to_rounded_json(const Cell& cell) {
  const auto* real = std::get_if<double>(&cell);
  return real != nullptr ? Json(std::strtod(fmt::format("{:.6g}", *real).c_str(), nullptr)) : cell_to_json(cell);
}

}  // namespace

std::string encode_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), to_unsigned_bytes(bytes),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string decode_base64(std::string_view text) {
  std::string bytes((text.size() + 3) / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), to_unsigned_bytes(text),
                      static_cast<int>(text.size())) < 0) {
    throw std::runtime_error("invalid base64 text");
  }
  // EVP_DecodeBlock() decodes each padding character as a zero byte.
  bytes.resize(bytes.size() - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0));
  return bytes;
}

std::string serialize_script_json(const Json& json) {
  std::string text;
  for (const char character : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    text += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
  }
  return text;
}

std::string pack_table(const Table& table, bool is_rounded) {
  auto columns = Json::object();
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    auto& values = columns[table.columns[i]] = Json::array();
    for (const auto& row : table.rows) values.push_back(is_rounded ? to_rounded_json(row[i]) : cell_to_json(row[i]));
  }
  return encode_base64(deflate_text(serialize_script_json(columns)));
}

}  // namespace spikestudy::report
