#include "api/setup.h"
#include "surereel/writer.h"
#include "write/given_sound.h"
#include "write/write_checks.h"

namespace surereel {

void write_audio(const std::filesystem::path& path, const Tensor& samples,
                 const WriterOptions& options, const Stop& stop) {
  const int channels = detail::channels_of(samples);
  detail::validate_sound(channels, options.sample_rate);
  detail::check_level(samples, options.audio);
  const std::string name = Source(path).name();
  const Options shared{.timeout = options.timeout, .on_warning = options.on_warning};
  detail::Counters counters;
  detail::Call call(name, shared, stop, counters);
  call.run([&] {
    detail::prepare_to_read(shared, call);
    detail::Muxer muxer(path, AVMEDIA_TYPE_AUDIO);
    detail::GivenSound sound(channels, options, 0);
    sound.open(muxer, call);
    muxer.start(call);
    sound.write(samples, call);
    sound.flush(call);
    muxer.finish(call);
  });
}

}  // namespace surereel
