// What a user's formula can rely on. Compiled by nvcc where there is one.
#include <cmath>
#include <sprat/sprat.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {

/// Its base has an attempt, and a kernel in the library.
struct TwiceTheProduct : ops::Multiply<float, 1> {
    template <class T>
    SPRAT_INLINE void operator()(const Matrix<T, 1>& a, const Matrix<T, 1>& b,
                                 Matrix<T, 1>& x) const {
        x = a * b + a * b;
    }
};

/// Both its methods add to outputs that they take to be zero.
struct Accumulating {
    using Signature =
        sprat::Signature<In<Vector<float, 1>>, Out<Vector<float, 1>>, Sum<Matrix<float, 2>>>;
    static constexpr bool has_attempt = true;

    template <class T>
    SPRAT_INLINE auto attempt(const Vector<T, 1>& r, Vector<T, 1>& copy, Matrix<T, 2>& sum) const {
        (*this)(r, copy, sum);
        return r[0] > T(2);
    }
    template <class T>
    SPRAT_INLINE void operator()(const Vector<T, 1>& r, Vector<T, 1>& copy,
                                 Matrix<T, 2>& sum) const {
        copy[0] += r[0];
        sum(0, 1) += r[0];
    }
};

struct Clamping {
    using Signature =
        sprat::Signature<In<Vector<float, 1>>, Out<Vector<float, 1>>, Sum<Matrix<float, 2>>>;
    int way;

    template <class T>
    SPRAT_INLINE void operator()(const Vector<T, 1>& r, Vector<T, 1>& clamped,
                                 Matrix<T, 2>& sum) const {
        using sprat::max, sprat::min;
        clamped[0] = way == 0   ? min(r[0], T(9))
                     : way == 1 ? min(T(9), r[0])
                     : way == 2 ? max(r[0], T(-9))
                                : max(T(-9), r[0]);
        sum(0, 1) = clamped[0];
    }
};

namespace {

/// Operands in one block of memory, as the GPU's copy needs.
struct Arrays {
    static constexpr std::size_t count = 100;
    float r[count];
    float out[count]{};
    double sum[4]{7, 7, 7, 7};
    Status status[count]{};

    Arrays() {
        for (std::size_t i = 0; i < count; ++i) r[i] = static_cast<float>(i % 5);
    }

    void run(const Operation& operation, const std::vector<ArrayView>& views) {
        targets().back().run(operation, views, status,
                             {reinterpret_cast<std::byte*>(this), sizeof *this, Memory::host});
    }
    void run_with_sum(const Operation& operation, Strides strides = Strides::dense(2, 2)) {
        run(operation, {view(r).array(), view(out).array(),
                        view<2, 2>(sum, 1, Memory::host, strides).array()});
    }
};

}  // namespace

TEST_CASE_METHOD(Arrays, "an operation that derives from a built-in one runs its own code",
                 "[backend]") {
    run(operation_of(TwiceTheProduct{}), {view(r).array(), view(r).array(), view(out).array()});
    CHECK(out[3] == 18);
}

TEST_CASE_METHOD(Arrays, "an attempt's outputs and sums start as zero", "[backend]") {
    run_with_sum(operation_of(Accumulating{}));
    CHECK(std::equal(r, r + count, out));
    CHECK(std::vector(sum, sum + 4) == std::vector<double>{0, 200, 0, 0});
}

TEST_CASE_METHOD(Arrays, "a sum may be column-major, as Eigen's matrices are", "[backend]") {
    run_with_sum(operation_of(Accumulating{}), Strides::column_major(2, 2));
    CHECK(std::vector(sum, sum + 4) == std::vector<double>{0, 0, 200, 0});
}

TEST_CASE_METHOD(Arrays, "min and max do not hide a NaN from the status or a sum", "[backend]") {
    r[1] = NAN;
    run_with_sum(operation_of(Clamping{GENERATE(0, 1, 2, 3)}));
    CHECK(status[1] == Status::non_finite);
    CHECK(sum[1] == 199);
}

}  // namespace sprat::test
