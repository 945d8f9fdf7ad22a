#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>

#include "io/files.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) {
    const std::string input = exporter::ReadFile(argv[index]);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  }
  std::cout << "replayed " << argc - 1 << '\n';
}
