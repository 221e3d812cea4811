// The operands of the built-in operations, with their sizes as letters.
#pragma once

#include <sprat/operation.hpp>

namespace sprat::builtins {

struct Form {
    const char* name;
    std::vector<OperandForm> operands;
    int inputs;
    /// An operation whose kernels also serve, with outputs cropped or dropped; and which of its
    /// operands each of these is.
    std::string_view superset = {};
    std::vector<int> places = {};
};

inline const std::vector<Form>& forms() {
    constexpr Structure regular{true, false};
    constexpr Structure hermitian{false, true};
    constexpr Structure definite{true, true};
    static const auto* const all = new std::vector<Form>{
        {"invert", {{"a", "nn", regular}, {"x", "nn"}}, 1},
        {"invert_multiply", {{"a", "nn", regular}, {"b", "nc"}, {"x", "nc"}}, 2},
        {"multiply", {{"a", "mn"}, {"b", "nc"}, {"x", "mc"}}, 2},
        {"log_determinant", {{"a", "nn", regular}, {"sign", ""}, {"log_abs", ""}}, 1},
        {"cholesky", {{"a", "nn", definite}, {"l", "nn"}}, 1},
        {"mahalanobis_squared", {{"a", "nn", definite}, {"b", "n"}, {"x", ""}}, 2},
        {"eigh", {{"a", "nn", hermitian}, {"values", "n"}, {"vectors", "nn"}}, 1},
        {"eigvalsh", {{"a", "nn", hermitian}, {"values", "n"}}, 1, "eigh", {0, 1}},
        {"smallest_eigenvector", {{"a", "nn", hermitian}, {"vector", "n"}}, 1, "eigh", {0, 2}},
        {"eigh_map", {{"a", "nn", hermitian}, {"x", "nn"}}, 1},
        {"eigh_transform",
         {{"a", "nn", hermitian}, {"b", "nn"}, {"values", "n"}, {"vectors", "nn"}, {"x", "nn"}},
         2},
        {"eig", {{"a", "nn"}, {"values", "n"}, {"vectors", "nn"}}, 1},
        {"svd",
         {{"a", "mn"}, {"u", "mk"}, {"values", "k"}, {"vh", "kn"}},
         1,
         "svd_full",
         {0, 1, 2, 3}},
        {"svd_full", {{"a", "mn"}, {"u", "mm"}, {"values", "k"}, {"vh", "nn"}}, 1},
        {"svdvals", {{"a", "mn"}, {"values", "k"}}, 1, "svd_full", {0, 2}},
        {"polar", {{"a", "mn"}, {"u", "mn"}, {"p", "nn"}}, 1},
        {"nearest_rotation", {{"a", "nn"}, {"x", "nn"}}, 1},
        {"pseudo_invert", {{"a", "mn"}, {"x", "nm"}}, 1, "pseudo_invert_with_rank", {0, 1}},
        {"pseudo_invert_with_rank", {{"a", "mn"}, {"x", "nm"}, {"rank", ""}}, 1},
        {"least_squares",
         {{"a", "mn"}, {"b", "mc"}, {"x", "nc"}},
         2,
         "least_squares_with_rank",
         {0, 1, 2}},
        {"least_squares_with_rank", {{"a", "mn"}, {"b", "mc"}, {"x", "nc"}, {"rank", ""}}, 2},
        {"kalman_predict",
         {{"x", "n"}, {"p", "nn", hermitian}, {"f", "nn"}, {"q", "nn", hermitian}},
         4},
        {"kalman_update",
         {{"x", "n"}, {"p", "nn", hermitian}, {"z", "m"}, {"h", "mn"}, {"r", "mm", definite}},
         5},
    };
    return *all;
}

}  // namespace sprat::builtins
