#include "surereel/info.h"

#include <stdexcept>

#include "api/setup.h"
#include "av/demuxer.h"

namespace surereel {

Info info(const Source& source, const Options& options, const Stop& stop) {
  const auto choice = av::StreamChoice::parse(options.stream);
  if (choice.type != "video") throw std::invalid_argument("stream must be a video stream");
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    const av::Demuxer demuxer(av::open_input(source, options, call), choice, av::Probing::Always,
                              options.pixel_limit, call);
    return av::describe_video(demuxer.container(), demuxer.stream());
  });
}

}  // namespace surereel
