#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Each file that a report writes has a signature, so that a later report replaces it and no other file.

namespace spikestudy::report {

constexpr std::string_view html_signature = R"(<meta name="generator" content="spikestudy">)";

/// Returns `pdf` with the signature as a comment in its trailer, where it changes no object's offset.
std::string add_pdf_signature(std::string pdf);

/// Throws InputError with `message` if `file` is a regular file that is not empty and has no signature.
void check_replaceable(const std::filesystem::path& file, const std::string& message);

}  // namespace spikestudy::report
