// Passes a command's standard output and error on unchanged, and logs them.
//
// A regular file is left to the command and only followed. A terminal is replaced by one of our
// own, so that the command still sees a terminal of the same size; its input and its controlling
// terminal stay the real ones. Anything else is replaced by a pipe. Streams that go to the same
// place share a replacement, which keeps their order.
#pragma once

#include <thread>
#include <vector>

#include "core/base/unique_fd.h"
#include "core/capture/recorder.h"

namespace gpualert {

class OutputRelay {
 public:
  // With `files_are_shared`, a regular file is replaced too: a job's output file also has what its
  // other commands print.
  OutputRelay(Recorder* recorder, bool files_are_shared);

  // In the child, before its exec.
  void ConnectChild() const;

  // In the parent, once the child exists.
  void CloseIntakes();

  // Waits until `other` can be read or `milliseconds` have passed, but may return sooner. A stream
  // gets its thread here, with its first output.
  void Serve(int other, int milliseconds);

  void CopyWindowSize() const;

  // Once the child has ended: passes on what it wrote. If it left a process behind that can still
  // write, a process of ours stays to serve that one.
  void Finish();

 private:
  struct Stream {
    std::vector<int> targets;  // 1, 2 or both
    UniqueFd source;
    UniqueFd intake;
    bool is_terminal = false;
    bool ended = false;
    std::string buffer;
    std::thread thread;
  };

  size_t PassChunk(Stream* stream) const;
  void Relay(Stream* stream) const;

  Recorder* recorder_;
  std::vector<Stream> streams_;
  UniqueFd finishing_;
};

}  // namespace gpualert
