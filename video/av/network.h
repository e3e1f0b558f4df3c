#pragma once

#include <string>

#include "av/input.h"

// What FFmpeg's own protocols still do: read cameras, and what a concat list or an SDP file names.
namespace surereel::av {

/// The options that make FFmpeg check a camera's certificate. Throws UnsupportedError if the loaded
/// FFmpeg cannot, or if it would make HTTP requests of its own.
[[nodiscard]] OptionMap camera_options(const std::string& url, const Options& options,
                                       const std::string& source);

/// The caller's options, and those that keep FFmpeg to what this input may open.
[[nodiscard]] OptionMap options_to_open(const Input& input);

/// Throws the error that a failed status from one of FFmpeg's protocols stands for.
[[noreturn]] void throw_network_error(const std::string& source, int status);

}  // namespace surereel::av
