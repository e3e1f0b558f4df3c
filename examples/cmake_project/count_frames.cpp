// Prints how many frames a video has, and their size.

#include <surereel/surereel.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: count_frames VIDEO\n";
    return 2;
  }
  try {
    int count = 0;
    surereel::Shape shape(3);
    for (const surereel::Frame& frame : surereel::VideoReader(argv[1])) {
      shape = frame.data.shape();
      ++count;
    }
    std::cout << count << " frames of " << shape[2] << "x" << shape[1] << "\n";
  } catch (const surereel::Error& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
