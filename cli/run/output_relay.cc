#include "cli/run/output_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <csignal>
#include <system_error>

#include "core/base/process.h"

namespace gpualert {
namespace {

constexpr int kPipeSize = 1 << 20;
constexpr size_t kRelayChunk = 256 << 10;

bool MakeConduit(int target, UniqueFd* source, UniqueFd* intake) {
  int ends[2];
  if (termios settings{}; tcgetattr(target, &settings) == 0) {
    settings.c_oflag &= ~OPOST;  // The real terminal does that.
    if (openpty(&ends[0], &ends[1], nullptr, &settings, nullptr) != 0) return false;
  } else {
    if (pipe(ends) != 0) return false;
    fcntl(ends[0], F_SETPIPE_SZ, kPipeSize);
  }
  source->Reset(ends[0]);
  intake->Reset(ends[1]);
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return true;
}

// Like WriteAll(), for a descriptor that another process may have made non-blocking.
bool PassOn(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (pollfd room{fd, POLLOUT, 0}; errno == EAGAIN) {
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

OutputRelay::OutputRelay(Recorder* recorder, bool files_are_shared)
    : recorder_(recorder), finishing_(eventfd(0, EFD_CLOEXEC)) {
  struct stat earlier {};
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat status {};
    if (fcntl(fd, F_GETFD) != 0 || fstat(fd, &status) != 0) continue;  // not the command's
    if (S_ISREG(status.st_mode) && !files_are_shared) {
      recorder_->Follow(0, UniqueFd(fcntl(fd, F_DUPFD_CLOEXEC, 3)), status.st_size);
    } else if (!streams_.empty() && status.st_dev == earlier.st_dev &&
               status.st_ino == earlier.st_ino) {
      streams_[0].targets.push_back(fd);
    } else if (Stream stream{{fd}}; finishing_ && MakeConduit(fd, &stream.source, &stream.intake)) {
      stream.is_terminal = isatty(fd) != 0;
      streams_.push_back(std::move(stream));
    }
    earlier = status;
  }
  CopyWindowSize();
}

void OutputRelay::ConnectChild() const {
  for (const Stream& stream : streams_) {
    for (const int target : stream.targets) dup2(stream.intake.get(), target);
  }
}

void OutputRelay::CloseIntakes() {
  for (Stream& stream : streams_) stream.intake.Reset();
}

void OutputRelay::Serve(int other, int milliseconds) {
  std::vector<pollfd> watched;
  for (const Stream& stream : streams_) {
    const bool silent = !stream.thread.joinable() && !stream.ended;
    watched.push_back({silent ? stream.source.get() : -1, POLLIN, 0});
  }
  watched.push_back({other, POLLIN, 0});
  poll(watched.data(), watched.size(), milliseconds);
  for (size_t i = 0; i < streams_.size(); ++i) {
    Stream* const stream = &streams_[i];
    if (watched[i].revents == POLLHUP && !stream->is_terminal) {
      stream->ended = true;
    } else if (watched[i].revents != 0) {
      try {
        stream->thread = std::thread(&OutputRelay::Relay, this, stream);
      } catch (const std::system_error&) {  // The command may have used up the user's processes.
        PassChunk(stream);
      }
    }
  }
}

void OutputRelay::CopyWindowSize() const {
  for (const Stream& stream : streams_) {
    if (winsize size{}; stream.is_terminal && ioctl(stream.targets[0], TIOCGWINSZ, &size) == 0) {
      ioctl(stream.source.get(), TIOCSWINSZ, &size);
    }
  }
}

// Returns how many bytes there were.
size_t OutputRelay::PassChunk(Stream* stream) const {
  std::string& buffer = stream->buffer;
  buffer.resize(kRelayChunk);
  const ssize_t size = read(stream->source.get(), buffer.data(), buffer.size());
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  const std::string_view bytes(buffer.data(), std::max<ssize_t>(size, 0));
  if (recorder_ != nullptr && size > 0) recorder_->Append(0, stream->targets[0], bytes);
  // If the reader has gone, the command finds its pipe closed, as it would without us.
  if (bytes.empty() || !PassOn(stream->targets[0], bytes)) {
    if (!stream->is_terminal) stream->source.Reset();
    stream->ended = true;
  }
  return bytes.size();
}

void OutputRelay::Relay(Stream* stream) const {
  pollfd watched[] = {{stream->source.get(), POLLIN, 0}, {finishing_.get(), POLLIN, 0}};
  // Once the child has ended, only what a full pipe can hold is its own.
  for (size_t late = 0; !stream->ended && late <= kPipeSize;) {
    poll(watched, 2, -1);
    const size_t size = PassChunk(stream);
    if (watched[1].revents == 0) continue;
    if (size == 0) return;
    late += size;
  }
}

void OutputRelay::Finish() {
  eventfd_write(finishing_.get(), 1);
  Serve(-1, 0);
  for (Stream& stream : streams_) {
    if (stream.thread.joinable()) {
      stream.thread.join();
    } else if (!stream.ended) {
      Relay(&stream);
    }
  }
  finishing_.Reset();
  recorder_ = nullptr;
  for (Stream& stream : streams_) {
    if (stream.ended) continue;
    static_cast<void>(ForkChild([&] {
      CloseOtherDescriptors({stream.source.get()});
      for (int fd = 0; fd < 3; ++fd) {
        if (fd != stream.targets[0]) close(fd);
      }
      signal(SIGINT, SIG_IGN);
      Relay(&stream);
      return 0;
    }));
  }
}

}  // namespace gpualert
