// Every operation of the catalogue, through its typed batch call and its one-matrix call.
#include <sprat/sprat.hpp>

#include "support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

namespace all = detail::catalogue;

// An operation that is missing here does not compile.
template <class Definition>
struct Calls;
#define SPRAT_CALLS(Definition, function)                                                     \
    template <>                                                                               \
    struct Calls<all::Definition> {                                                           \
        static constexpr auto one = [](auto&... given) { return sprat::function(given...); }; \
        static constexpr auto many = [](auto... given) {                                      \
            return batch::function(Cpu{}, given...);                                          \
        };                                                                                    \
    }
SPRAT_CALLS(Invert, invert);
SPRAT_CALLS(InvertMultiply, invert_multiply);
SPRAT_CALLS(SolveTriangular, solve_triangular);
SPRAT_CALLS(Multiply, multiply);
SPRAT_CALLS(LogDeterminant, log_determinant);
SPRAT_CALLS(Cholesky, cholesky);
SPRAT_CALLS(MahalanobisSquared, mahalanobis_squared);
SPRAT_CALLS(Eigh, eigh);
SPRAT_CALLS(Eigvalsh, eigvalsh);
SPRAT_CALLS(SmallestEigenvector, smallest_eigenvector);
SPRAT_CALLS(EighMap<>, eigh_map);
SPRAT_CALLS(EighTransform, eigh_transform);
SPRAT_CALLS(Eig, eig);
SPRAT_CALLS(Svd, svd);
SPRAT_CALLS(SvdFull, svd_full);
SPRAT_CALLS(Svdvals, svdvals);
SPRAT_CALLS(Polar, polar);
SPRAT_CALLS(NearestRotation, nearest_rotation);
SPRAT_CALLS(PseudoInvert, pseudo_invert);
SPRAT_CALLS(PseudoInvertWithRank, pseudo_invert_with_rank);
SPRAT_CALLS(LeastSquares, least_squares);
SPRAT_CALLS(LeastSquaresWithRank, least_squares_with_rank);
SPRAT_CALLS(KalmanPredict, kalman_predict);
SPRAT_CALLS(KalmanUpdate, kalman_update);

template <class Item, class Value>
void assign(Item& target, const Value& value) {
    if constexpr (std::is_same_v<Item, Value>) {
        target = value;
    } else {
        target[0] = value;
    }
}

/// Spreads a one-matrix call's result over the outputs, and returns its status.
template <class Result, class... Outputs>
Status spread(const Result& result, Outputs&... outputs) {
    if constexpr (sizeof...(Outputs) == 0) {
        return result;
    } else if constexpr (sizeof...(Outputs) == 1) {
        const auto& [first, status] = result;
        return assign(outputs..., first), status;
    } else if constexpr (sizeof...(Outputs) == 2) {
        const auto& [first, second, status] = result;
        const auto each = std::tie(outputs...);
        return assign(std::get<0>(each), first), assign(std::get<1>(each), second), status;
    } else {
        const auto& [first, second, third, status] = result;
        std::tie(outputs...) = std::tie(first, second, third);
        return status;
    }
}

template <class Op, class Signature = typename Op::Signature,
          class Indices = std::make_index_sequence<Signature::size>>
struct Typed;

template <class Op, class... Operands, std::size_t... I>
struct Typed<Op, Signature<Operands...>, std::index_sequence<I...>> {
    using Call = Calls<typename Op::Definition>;
    static constexpr bool takes_map = std::is_same_v<typename Op::Setting, Map>;
    static constexpr std::size_t inputs = (std::size_t{Operands::is_read} + ...);

    static void run_batch(support::Job& job) {
        const std::tuple views{View<typename Operands::Item>(job.operand(I))...};
        if constexpr (takes_map) {
            Call::many(std::get<0>(views), Map::inverse_sqrt(), std::get<1>(views), job.status());
        } else {
            Call::many(std::get<I>(views)..., job.status());
        }
    }

    template <std::size_t... Read, std::size_t... Written>
    static void run_each(support::Job& job, std::index_sequence<Read...> /*unused*/,
                         std::index_sequence<Written...> /*unused*/) {
        const Map map = Map::inverse_sqrt();
        for (std::size_t item = 0; item < job.count(); ++item) {
            const auto own =
                std::tie(static_cast<typename Operands::Item*>(job.operand(I).data)[item]...);
            if constexpr (takes_map) {
                job.status()[item] = spread(Call::one(std::get<0>(own), map), std::get<1>(own));
            } else {
                job.status()[item] =
                    spread(Call::one(std::get<Read>(own)...), std::get<inputs + Written>(own)...);
            }
        }
    }

    static void check() {
        const Operation& operation = operation_of<Op>();
        CAPTURE(operation.name, to_string(operation.operands[0].type));
        const std::optional<support::Job> given =
            make_job(operation.name, operation.operands[0].type.scalar, Op::sizes, 100);
        if (!given) throw Error("the operation lacks this type");
        if (!has_state(*given)) add_hard_items(*given);
        support::Job untyped = *given;
        support::Job typed = *given;
        support::Job each = *given;
        targets().back().run(untyped);
        run_batch(typed);
        CHECK(same_results(untyped, 0, typed, 0, typed.count()));

        run_each(each, std::make_index_sequence<inputs>{},
                 std::make_index_sequence<sizeof...(I) - inputs>{});
        CHECK(each.status()[0] == Status::ok);
        if (!has_state(each)) return check_contract(each);
        // Other tests hold the batch filters to one in double.
        for (std::size_t item = 0; item < each.count(); ++item) {
            for (const std::size_t i : {0, 1})
                CHECK(
                    item_of(each.operand(i), item).isApprox(item_of(typed.operand(i), item), 1e-4));
        }
    }
};

template <class... Definitions>
void check_all(detail::List<Definitions...> /*unused*/) {
    (Typed<detail::Builtin<Definitions, float, 3, 2, 2>>::check(), ...);
    (Typed<detail::Builtin<Definitions,
                           std::conditional_t<Definitions::takes_complex, Complex<double>, double>,
                           2, 3, 1>>::check(),
     ...);
}

}  // namespace

TEST_CASE(
    "each typed batch call has the untyped one's bits, and each one-matrix call meets the "
    "contract") {
    check_all(all::All{});
}

}  // namespace sprat::test
