// Picks an operation's operands by role, for the typed pipeline.
#pragma once

#include <sprat/pipeline/runtime.hpp>
#include <tuple>

namespace sprat::detail {

template <class... Tuples>
using Concatenated = decltype(std::tuple_cat(std::declval<Tuples>()...));

template <bool Condition, class T>
using TupleIf = std::conditional_t<Condition, std::tuple<T>, std::tuple<>>;

template <class Signature, Role... Roles>
struct WithRole;

/// The operands that have one of these roles.
template <class... Operands, Role... Roles>
struct WithRole<Signature<Operands...>, Roles...> {
    static constexpr bool has(Role role) { return ((role == Roles) || ...); }
    static constexpr bool is_empty = !(has(Operands::role) || ...);

    template <int Nth>
    using Item = std::tuple_element_t<
        Nth, Concatenated<TupleIf<has(Operands::role), typename Operands::Stored>...>>;
    using ConstViews =
        Concatenated<TupleIf<has(Operands::role), View<const typename Operands::Stored>>...>;

    /// The place in the signature of the nth of them.
    static constexpr int place(int nth) {
        constexpr Role roles[] = {Operands::role...};
        int index = 0;
        while (!has(roles[index]) || nth-- > 0) ++index;
        return index;
    }
};

/// What `submit` takes: a view for each input, then the indices if an operand is indexed. With
/// neither, the count.
template <class Signature, class Inputs = WithRole<Signature, Role::input>,
          class Lookups = WithRole<Signature, Role::indexed>>
using FrameArguments =
    Concatenated<typename Inputs::ConstViews, TupleIf<!Lookups::is_empty, Span<const std::int32_t>>,
                 TupleIf<Inputs::is_empty && Lookups::is_empty, std::size_t>>;

/// Those arguments without their types.
class CollectedInputs {
public:
    template <class... Arguments>
    explicit CollectedInputs(const void* parameters, const Arguments&... arguments) {
        inputs_.parameters = parameters;
        (add(arguments), ...);
    }
    CollectedInputs(const CollectedInputs&) = delete;
    CollectedInputs& operator=(const CollectedInputs&) = delete;

    const FrameInputs& inputs() const { return inputs_; }

private:
    template <class Item>
    void add(const View<Item>& view) {
        views_[inputs_.views.size()] = view.array();
        inputs_.views = {views_.data(), inputs_.views.size() + 1, Memory::host};
        inputs_.count = view.size();
    }
    void add(Span<const std::int32_t> indices) {
        inputs_.indices = indices;
        inputs_.count = indices.size();
    }
    void add(std::size_t count) { inputs_.count = count; }

    std::array<ArrayView, max_operands> views_;
    FrameInputs inputs_;
};

template <class Op, Role TheRole, int Nth, class Holder>
auto items_of(const Holder& holder) {
    using Selection = WithRole<typename Op::Signature, TheRole>;
    using Item = typename Selection::template Item<Nth>;
    const ArrayView array = holder.operand(Selection::place(Nth));
    return Span<Item>(static_cast<Item*>(array.data), array.extent, Memory::host);
}

template <class Item>
Span<const Item> read_only(const Span<Item>& items) {
    return items;
}

}  // namespace sprat::detail
