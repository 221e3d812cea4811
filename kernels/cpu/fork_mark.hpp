#pragma once

namespace sprat::detail::cpu {

/// Tells the process that made it from the children of `fork`, which inherit its memory and its
/// locked mutexes but not its threads.
class ForkMark {
public:
    ForkMark();
    bool is_in_child() const;

private:
    unsigned forks_before_;
};

}  // namespace sprat::detail::cpu
