// Prints the mean brightness of eight frames spread over a video, worked out by LibTorch.

#include <surereel/surereel.h>
#include <surereel/torch.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: brightness VIDEO\n";
    return 2;
  }
  const surereel::Video video(argv[1], {.picture = {.dtype = surereel::DType::Float32}});
  const at::Tensor clip = surereel::to_torch(video.sample(8).data);  // the same memory
  std::cout << clip.mean().item<double>() << "\n";
}
