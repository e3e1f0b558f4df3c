#pragma once

#include "write/muxer.h"

namespace surereel::detail {

/// Where a file's sound comes from. Its times are the file's own.
class SoundSource {
 public:
  SoundSource() = default;
  SoundSource(const SoundSource&) = delete;
  SoundSource& operator=(const SoundSource&) = delete;
  virtual ~SoundSource() = default;

  /// Adds its stream, if it has any sound. The muxer must outlive its other calls.
  virtual void open(Muxer& muxer, Call& call) = 0;
  /// Writes what it has that ends by a time that the pictures have reached.
  virtual void write_until(double /*seconds*/, Call& /*call*/) {}
  /// Once the pictures have ended, at this time.
  virtual void write_rest(double /*end*/, Call& /*call*/) {}
  /// Last, even if one of the others failed.
  virtual void flush(Call& /*call*/) {}
};

}  // namespace surereel::detail
