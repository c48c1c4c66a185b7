// The opcodes are those of protocols 2 to 5, as Python's pickletools lists them.
#include "core/inventory/pickle.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "core/base/text.h"

namespace gpualert {
namespace {

struct Pickled {
  enum class Kind { kOpaque, kPlain, kList, kMap };
  Kind kind = Kind::kOpaque;
  std::string text;           // of a plain value, or a class's name
  std::vector<size_t> items;  // a map's keys and values take turns
};

class Unpickler {
 public:
  explicit Unpickler(std::string_view bytes) : rest_(bytes) {}

  // The index of the whole value in values().
  std::optional<size_t> Run() {
    while (!rest_.empty() && !failed_) {
      const char opcode = Take(1)[0];
      if (opcode == '.') return Pop();
      if (!ReadPlain(opcode) && !ReadContainer(opcode) && !ReadObject(opcode) &&
          !ReadControl(opcode))
        break;
    }
    return std::nullopt;
  }

  const std::vector<Pickled>& values() const { return values_; }

 private:
  using Kind = Pickled::Kind;

  std::string_view Take(uint64_t size) {
    failed_ = failed_ || size > rest_.size();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  uint64_t Number(size_t size, bool big_endian = false) {
    const std::string_view bytes = Take(size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      number =
          number << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
    return number;
  }

  bool Push(Kind kind, std::string text = "", std::vector<size_t> items = {}) {
    stack_.push_back(values_.size());
    values_.push_back({kind, std::move(text), std::move(items)});
    return true;
  }

  size_t Top() {
    failed_ = failed_ || stack_.empty();
    return stack_.empty() ? 0 : stack_.back();
  }

  std::vector<size_t> PopLast(size_t count) {
    failed_ = failed_ || count > stack_.size();
    const auto first = stack_.end() - static_cast<ptrdiff_t>(std::min(count, stack_.size()));
    std::vector<size_t> items(first, stack_.end());
    stack_.erase(first, stack_.end());
    return items;
  }

  size_t Pop() {
    const size_t top = Top();
    PopLast(1);
    return top;
  }

  std::vector<size_t> PopToMark() {
    if (marks_.empty()) return PopLast(SIZE_MAX);
    std::vector<size_t> items = PopLast(stack_.size() - marks_.back());
    marks_.pop_back();
    return items;
  }

  bool AddToTop(const std::vector<size_t>& items, Kind kind) {
    Pickled& top = values_[Top()];
    top.kind = kind;
    top.items.insert(top.items.end(), items.begin(), items.end());
    return true;
  }

  bool ReadPlain(char opcode) {
    const auto plain = [&](auto value) { return Push(Kind::kPlain, fmt::format("{}", value)); };
    switch (opcode) {
      case 'N':
        return plain("None");
      case '\x88':
        return plain("True");
      case '\x89':
        return plain("False");
      case 'K':
        return plain(Number(1));
      case 'M':
        return plain(Number(2));
      case 'J':
        return plain(static_cast<int32_t>(Number(4)));
      case '\x8c':
        return plain(Take(Number(1)));
      case 'X':
        return plain(Take(Number(4)));
      case '\x8d':
        return plain(Take(Number(8)));
      case 'G': {
        const uint64_t bits = Number(8, true);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return plain(value);
      }
      case '\x8a': {
        const size_t size = Number(1);
        const uint64_t bits = Number(size);
        const size_t unused = size == 0 || size > 8 ? 0 : 64 - 8 * size;
        return size > 8 ? Push(Kind::kOpaque)
                        : plain(static_cast<int64_t>(bits << unused) >> unused);
      }
      case 'C':
        return Take(Number(1)), Push(Kind::kOpaque);
      case 'B':
      case '\x8b':
        return Take(Number(4)), Push(Kind::kOpaque);
      case '\x8e':
      case '\x96':
        return Take(Number(8)), Push(Kind::kOpaque);
      default:
        return false;
    }
  }

  bool ReadContainer(char opcode) {
    switch (opcode) {
      case ')':
      case ']':
      case '\x8f':
        return Push(Kind::kList);
      case '}':
        return Push(Kind::kMap);
      case '\x85':
      case '\x86':
      case '\x87':
        return Push(Kind::kList, "", PopLast(static_cast<unsigned char>(opcode) - 0x84));
      case 't':
      case '\x91':
        return Push(Kind::kList, "", PopToMark());
      case 'a':
        return AddToTop(PopLast(1), Kind::kList);
      case 'e':
      case '\x90':
        return AddToTop(PopToMark(), Kind::kList);
      case 's':
        return AddToTop(PopLast(2), Kind::kMap);
      case 'u':
        return AddToTop(PopToMark(), Kind::kMap);
      default:
        return false;
    }
  }

  // Of all that could be called, only a path shows what it was given.
  bool Construct() {
    const size_t arguments = Pop();
    if (!values_[Pop()].text.ends_with("Path")) return Push(Kind::kOpaque);
    std::vector<std::string> parts;
    for (const size_t part : values_[arguments].items) {
      if (parts.size() < 32) parts.push_back(values_[part].text.substr(0, 255));
    }
    return Push(Kind::kPlain, ReplaceAll(Join(parts, "/"), "//", "/").substr(0, 255));
  }

  bool ReadObject(char opcode) {
    switch (opcode) {
      case 'c':
        Take(rest_.find('\n') + 1);
        Take(rest_.find('\n') + 1);
        return Push(Kind::kOpaque);
      case '\x93': {
        const std::string name = values_[Pop()].text.substr(0, 100);
        return Pop(), Push(Kind::kOpaque, name);
      }
      case '\x92':
        return PopLast(3), Push(Kind::kOpaque);
      case 'R':
      case '\x81':
        return Construct();
      case 'b': {  // The object becomes its state, by reference so that no input makes copies.
        const size_t state = Pop();
        values_[Top()] = {Kind::kOpaque, "", {state}};
        return true;
      }
      default:
        return false;
    }
  }

  bool Recall(uint64_t slot) {
    const auto found = memo_.find(slot);
    if (found != memo_.end()) stack_.push_back(found->second);
    return found != memo_.end();
  }

  bool ReadControl(char opcode) {
    switch (opcode) {
      case '\x80':
        return Take(1), true;
      case '\x95':
        return Take(8), true;
      case '(':
        return marks_.push_back(stack_.size()), true;
      case '0':
        return Pop(), true;
      case '1':
        return PopToMark(), true;
      case '\x94':
        return memo_.emplace(memo_.size(), Top()), true;
      case 'q':
        return memo_[Number(1)] = Top(), true;
      case 'r':
        return memo_[Number(4)] = Top(), true;
      case 'h':
        return Recall(Number(1));
      case 'j':
        return Recall(Number(4));
      default:
        return false;
    }
  }

  std::string_view rest_;
  bool failed_ = false;
  std::vector<Pickled> values_{1};
  std::vector<size_t> stack_;
  std::vector<size_t> marks_;
  std::map<uint64_t, size_t> memo_;
};

class Flattener {
 public:
  explicit Flattener(const std::vector<Pickled>& values) : values_(values) {}

  // An object stands for its state.
  const Pickled& At(size_t index) const {
    const Pickled& value = values_[index];
    return value.kind == Pickled::Kind::kOpaque && !value.items.empty() ? values_[value.items[0]]
                                                                        : value;
  }

  const Pickled* Member(const Pickled& map, std::string_view key) const {
    for (size_t i = 0; map.kind == Pickled::Kind::kMap && i + 1 < map.items.size(); i += 2) {
      if (At(map.items[i]).text == key) return &At(map.items[i + 1]);
    }
    return nullptr;
  }

  // Empty unless it is a short list of plain values.
  std::vector<std::string> Words(const Pickled& list) const {
    std::vector<std::string> words;
    if (list.kind != Pickled::Kind::kList || list.items.size() > kMaxParameters) return {};
    for (const size_t item : list.items) {
      if (At(item).kind != Pickled::Kind::kPlain || At(item).text.size() > kLongestText) return {};
      words.push_back(At(item).text);
    }
    return words;
  }

  void Add(const std::string& name, const Pickled& value, int depth = 0) {
    if (depth > 3 || --visits_left_ < 0 || parameters_.size() == kMaxParameters) return;
    const std::string text = value.kind == Pickled::Kind::kPlain
                                 ? value.text.substr(0, kLongestText + 1)
                                 : Join(Words(value), " ");
    if (!text.empty() && text.size() <= kLongestText) parameters_.push_back({name, text});
    for (size_t i = 0;
         value.kind == Pickled::Kind::kMap && i + 1 < value.items.size() && visits_left_ > 0;
         i += 2) {
      const std::string key = At(value.items[i]).text.substr(0, 100);
      if (!key.starts_with('_'))
        Add(depth == 0 ? key : name + "." + key, At(value.items[i + 1]), depth + 1);
    }
  }

  std::vector<Parameter> Take() { return std::move(parameters_); }

 private:
  static constexpr size_t kLongestText = 400;
  const std::vector<Pickled>& values_;
  int visits_left_ = 5000;  // A pickle can refer to itself.
  std::vector<Parameter> parameters_;
};

}  // namespace

std::vector<Parameter> ReadSubmittedArguments(std::string_view pickle) {
  Unpickler unpickler(pickle.substr(0, kMaxPickleSize));
  const std::optional<size_t> whole = unpickler.Run();
  if (!whole) return {};
  Flattener flat(unpickler.values());
  const Pickled& submission = flat.At(*whole);
  const Pickled* arguments = flat.Member(submission, "args");
  const Pickled* keywords = flat.Member(submission, "kwargs");
  if (arguments == nullptr || keywords == nullptr) return {};
  for (size_t i = 0; i < arguments->items.size(); ++i) {
    const Pickled& argument = flat.At(arguments->items[i]);
    // Hydra's launcher passes the overrides first, and then only its own bookkeeping.
    const std::vector<std::string> words =
        i == 0 ? flat.Words(argument) : std::vector<std::string>();
    if (!words.empty() && Has(words[0], "=")) return ParseParameters(words);
    flat.Add(fmt::format("argument {}", i + 1), argument);
  }
  flat.Add("", *keywords);
  // A callable object, as checkpointing needs, carries the settings itself.
  if (const Pickled* function = flat.Member(submission, "function");
      function != nullptr && function->kind == Pickled::Kind::kMap) {
    flat.Add("", *function);
  }
  return flat.Take();
}

}  // namespace gpualert
