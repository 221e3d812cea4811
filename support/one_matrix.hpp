// The one-matrix calls, as a user's loop or kernel would make them.
#pragma once

#include <sprat/sprat.hpp>

namespace sprat::support {

template <class Scalar, int N>
struct OneMatrixCall {
    using Square = Matrix<Scalar, N>;
    enum Kind { inverse, solution, decomposition } kind;
    Square* a;
    void* second;
    Square* last;
    Status* status;

    SPRAT_INLINE void operator()(std::size_t i) const {
        if (kind == decomposition) {
            const auto [values, vectors, verdict] = eigh(a[i]);
            static_cast<Vector<Scalar, N>*>(second)[i] = values;
            last[i] = vectors;
            status[i] = verdict;
        } else {
            const auto [x, verdict] = kind == inverse
                                          ? invert(a[i])
                                          : invert_multiply(a[i], static_cast<Square*>(second)[i]);
            last[i] = x;
            status[i] = verdict;
        }
    }
};

/// Calls `use` with a function that computes one item, if the last operand is square.
template <int N = 2, class Use>
void with_one_matrix_call(const Operation& operation, const std::vector<ArrayView>& operands,
                          Status* status, Use use) {
    const std::string_view name = operation.name;
    const auto use_with = [&](auto scalar) {
        using Call = OneMatrixCall<decltype(scalar), N>;
        use(Call{name == "eigh"     ? Call::decomposition
                 : name == "invert" ? Call::inverse
                                    : Call::solution,
                 static_cast<typename Call::Square*>(operands[0].data), operands[1].data,
                 static_cast<typename Call::Square*>(operands.back().data), status});
    };
    const ItemType type = operands.back().type;
    if (is_complex(type.scalar) ||
        (name != "eigh" && name != "invert" && name != "invert_multiply"))
        return;
    if (type.rows == N && type.cols == N) {
        type.scalar == ScalarType::float32 ? use_with(0.0F) : use_with(0.0);
    } else if constexpr (N < 4) {
        with_one_matrix_call<N + 1>(operation, operands, status, use);
    }
}

}  // namespace sprat::support
