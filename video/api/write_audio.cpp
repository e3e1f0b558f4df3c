#include "api/setup.h"
#include "surereel/writer.h"
#include "write/audio_encoder.h"
#include "write/write_checks.h"

namespace surereel {

void write_audio(const std::filesystem::path& path, const Tensor& samples,
                 const WriterOptions& options, const Stop& stop) {
  const int channels = detail::channels_of(samples);
  detail::validate_writing({1, 1}, channels, {.fps = 1, .sample_rate = options.sample_rate});
  const std::string name = Source(path).name();
  const Options shared{.timeout = options.timeout, .on_warning = options.on_warning};
  detail::Counters counters;
  detail::Call call(name, shared, stop, counters);
  call.run([&] {
    detail::prepare_to_read(shared, call);
    detail::Muxer muxer(path, AVMEDIA_TYPE_AUDIO);
    detail::AudioEncoder encoder(muxer, options.sample_rate.value_or(0), channels, options.audio,
                                 call);
    muxer.start(call);
    encoder.write(samples, 0, samples.shape()[1], call);
    encoder.finish(call);
    muxer.finish(call);
  });
}

}  // namespace surereel
