#pragma once

#include <functional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace sparserec {

/// An option that a message speaks of, such as `skip_lines`, perhaps with a value to give it.
struct OptionMention {
  std::string name;
  std::string value;

  bool operator==(const OptionMention&) const = default;
};

/// The text of an error or a notice, in which options stand as `missing=0`. Each front end may
/// spell them as its users type them.
class Message : public std::string {
 public:
  /// `marked` has each option in double brackets: "Give ⟦missing=0⟧, or else ⟦scale⟧".
  Message(std::string marked = {});
  Message(const char* marked) : Message(std::string(marked)) {}
  /// A notice of what went as usual, such as how a file was read. Any other deserves a look.
  static Message routine(std::string marked);

  bool is_routine() const { return is_routine_; }
  std::vector<OptionMention> options() const;
  std::string spell(const std::function<std::string(const OptionMention&)>& spelling) const;
  /// For use within another message.
  const std::string& marked() const { return marked_; }

 private:
  std::string marked_;
  bool is_routine_ = false;
};

}  // namespace sparserec
#pragma GCC visibility pop
