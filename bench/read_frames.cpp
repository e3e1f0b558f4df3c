// The C++ contender of race_wide.py: read_frames stream|model|sample VIDEO

#include <surereel/surereel.h>

#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
  const std::string_view work = argc == 3 ? argv[1] : "";
  if (work != "stream" && work != "model" && work != "sample") {
    std::cerr << "usage: read_frames stream|model|sample VIDEO\n";
    return 2;
  }
  surereel::Options options;
  options.num_threads = 1;
  if (work == "model") {
    options.picture = {.size = surereel::Size{224, 224},
                       .dtype = surereel::DType::Float32,
                       .mean = {0.45F},
                       .std = {0.225F}};
  }
  std::int64_t count = 0;
  if (work == "sample") {
    count = surereel::Video(argv[2], options).sample(8).data.shape()[0];
  } else {
    for (surereel::VideoReader reader(argv[2], options); reader.next();) ++count;
  }
  std::cout << count << "\n";
}
