#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace gpualert {

// A buffer for bulk reads and writes that starts on a cache line. On AMD's Zen 3, the kernel copies
// four times as slowly to one that starts 16 bytes into a page, as malloc()'s large blocks do.
class ReadBuffer {
 public:
  explicit ReadBuffer(size_t size)
      : size_(size), lines_(new CacheLine[size / sizeof(CacheLine) + 1]) {}

  char* data() const { return reinterpret_cast<char*>(lines_.get()); }
  size_t size() const { return size_; }
  std::string_view First(size_t count) const { return {data(), count}; }

 private:
  struct alignas(64) CacheLine {
    char bytes[64];
  };

  size_t size_;
  std::unique_ptr<CacheLine[]> lines_;
};

}  // namespace gpualert
