#include "io/container.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

namespace fs = std::filesystem;

Arrays small_arrays() {
  Arrays arrays;
  arrays.put_text("name", "odd length");
  arrays.put("none", std::vector<Index>{});
  arrays.put("values", std::vector<float>{1, -2, 0.5});
  return arrays;
}

Arrays bytes_of_size(std::size_t size) {
  std::vector<char> bytes(size);
  for (std::size_t i = 0; i < size; i += 101) bytes[i] = static_cast<char>(i);
  Arrays arrays;
  arrays.put("bytes", std::move(bytes));
  return arrays;
}

std::string saved(const Arrays& arrays) {
  const Scratch scratch;
  save_container(scratch.path() / "file", "test", arrays, {});
  return read_file(scratch.path() / "file");
}

void check_refused(const std::string& bytes, const std::vector<std::string_view>& words = {}) {
  const Buffer<char> copy(bytes.begin(), bytes.end());
  check_error([&] { open_container(std::as_bytes(std::span(copy)), {}, "file", "test", {}); },
              ErrorCode::bad_data, words);
}

std::string resealed(std::string bytes) {
  const std::uint64_t sum =
      container_checksum(std::as_bytes(std::span(bytes).first(bytes.size() - 8)), {});
  std::memcpy(&bytes[bytes.size() - 8], &sum, 8);
  return bytes;
}

/// The wait status of a process that runs `action`, and exits with what that returns.
int status_of_child(FunctionRef<int()> action) {
  const pid_t child = fork();
  if (child == 0) _exit(action());
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status;
}

}  // namespace

TEST_CASE("arrays come back aligned, and outlive their file") {
  const Scratch scratch;
  const fs::path path = scratch.path() / "file";
  save_container(path, "test", small_arrays(), {});
  CHECK(is_container(path));
  const Arrays loaded = load_container(path, "test", {});
  save_container(path, "test", Arrays(), {});

  CHECK(loaded.text("name") == "odd length");
  CHECK(loaded.vector<Index>("none").empty());
  CHECK(std::ranges::equal(loaded.vector<float>("values"), std::vector<float>{1, -2, 0.5}));
  for (const auto& entry : loaded.all()) {
    CHECK(reinterpret_cast<std::uintptr_t>(entry.second.bytes.data()) % 64 == 0);
  }
  CHECK(saved(loaded) == saved(small_arrays()));
  CHECK(load_container(path, "test", {}).all().empty());
}

TEST_CASE("the writer and the reader agree on either side of a chunk's end") {
  const Scratch scratch;
  for (const std::size_t size : {(1 << 20) - 65, (1 << 20) - 64, (1 << 20) - 63, 3 << 20}) {
    const Arrays arrays = bytes_of_size(size);
    std::string bytes = saved(arrays);
    const Arrays loaded = load_container(scratch.write("file", bytes), "test", {.threads = 3});
    CHECK((loaded.text("bytes") == arrays.text("bytes")));
    bytes[bytes.size() - 9] ^= 1;
    check_refused(bytes, {"checksum"});
  }
}

TEST_CASE("every flipped bit and every truncation is refused") {
  const std::string whole = saved(small_arrays());
  for (std::size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string bytes = whole;
    bytes[bit / 8] ^= static_cast<char>(1 << bit % 8);
    check_refused(bytes);
  }
  for (std::size_t size = 0; size < whole.size(); ++size) {
    check_refused(whole.substr(0, size), {size < 8 ? "not a sparserec test file" : "cut short"});
  }
  check_refused(whole + "\n", {"too long"});
}

TEST_CASE("a right checksum does not excuse a wrong header or directory") {
  const auto with_byte = [](std::size_t at, char value) {
    std::string bytes = saved(small_arrays());
    bytes[at] = value;
    return resealed(bytes);
  };
  check_refused(with_byte(8, 2), {"format 2", "Upgrade"});
  check_refused(with_byte(24, 'b'), {"is a sparserec best file"});
  check_refused(with_byte(15, 127), {"damaged"});
  check_refused(with_byte(47, -1), {"past its end"});
  check_refused(with_byte(56, 'z'), {"not sorted"});
}

TEST_CASE("what is no container is named for what it is") {
  const Scratch scratch;
  const auto load = [](const fs::path& path) { load_container(path, "test", {}); };
  check_error([&] { load(scratch.path() / "absent"); }, ErrorCode::io, {"absent", "No such file"});
  check_error([&] { load(scratch.path()); }, ErrorCode::io, {"folder"});
  check_error([&] { load(scratch.write("empty", "")); }, ErrorCode::bad_data, {"not a sparserec"});
  CHECK(!is_container(scratch.write("text", "user,item,rating\n")));
  CHECK(!is_container(scratch.path()));
}

TEST_CASE("a save that is cut off leaves the old file whole") {
  const Scratch scratch;
  const std::string old = saved(small_arrays());
  const fs::path path = scratch.write("file", old);
  const Arrays large = bytes_of_size(3 << 20);
  const auto files = [&] { return std::distance(fs::directory_iterator(scratch.path()), {}); };

  SUBCASE("by a kill") {
    const int status = status_of_child([&] {
      const auto die_midway = [](const Progress& progress) {
        if (progress.done > 0) raise(SIGKILL);
      };
      save_container(path, "test", large, {.progress = die_midway});
      return 0;
    });
    CHECK(WTERMSIG(status) == SIGKILL);
  }
  SUBCASE("by a write that fails") {
    const int status = status_of_child([&] {
      const rlimit limit{1 << 20, 1 << 20};
      signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &limit);
      try {
        save_container(path, "test", large, {});
      } catch (const Error& error) {
        return error.code() == ErrorCode::io ? 7 : 1;
      }
      return 0;
    });
    CHECK(WEXITSTATUS(status) == 7);
    CHECK(files() == 1);
  }
  SUBCASE("by the caller") {
    int polls = 0;
    const Context context{.cancelled = [&] { return ++polls == 2; }};
    check_error([&] { save_container(path, "test", large, context); }, ErrorCode::cancelled);
    CHECK(files() == 1);
  }
  CHECK(read_file(path) == old);
}

}  // namespace sparserec::testing
