#pragma once

#include <sprat/ops/eigh.hpp>

namespace sprat {

template <>
struct detail::SettingRules<Map> : SettingRules<NoSetting> {
    static const char* flaw(const Map& map, int rows, bool is_single) {
        const auto fits = [=](double value) {
            return math::abs(is_single ? static_cast<float>(value) : value) <
                   math::Limits<double>::infinity;
        };
        if (!fits(map.absolute_floor) || !fits(map.relative_floor) || map.absolute_floor < 0 ||
            map.relative_floor < 0)
            return "a floor must be finite and not negative";
        bool has_spectrum = map.spectrum_size == rows;
        for (int i = 0; i < rows; ++i) has_spectrum = has_spectrum && fits(map.spectrum[i]);
        return map.kind != Map::Kind::replace || has_spectrum
                   ? nullptr
                   : "replace needs one finite value for each eigenvalue";
    }
};

namespace detail::catalogue {

/// With the user's own function, it is compiled in the user's build.
template <class Function = Map, Entries Result = Entries::alike>
struct EighMap : Spectral<EighMap<Function, Result>, families::Eigh::map, Function> {
    static constexpr const char* name = "eigh_map";
    static constexpr const char* summary = "X = V·f(Λ)·Vᴴ.";
    // clang 15 cannot deduce an array's length in a class template.
    static constexpr OperandSpec operands[2]{input("a", "nn", hermitian),
                                             output("x", "nn", Result)};
    static constexpr bool is_in_library = std::is_same_v<Function, Map>;

    template <class Parts, class A, class X>
    SPRAT_INLINE static auto finish(const Parameters<Function>& given, const Parts& parts,
                                    const A& a, X& x) {
        return store(math::apply_map(a, parts, given.extent.rows, given.setting), x);
    }
};

/// A function that returns a complex number makes the result complex.
template <class Function, class Real>
inline constexpr Entries entries_of_map =
    math::is_complex<decltype(std::declval<const Function&>()(Real()))> ? Entries::complex
                                                                        : Entries::alike;
template <class Real>
inline constexpr Entries entries_of_map<Map, Real> = Entries::alike;

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N, class Function = Map>
using EighMap =
    detail::Builtin<detail::catalogue::EighMap<Function, detail::catalogue::entries_of_map<
                                                             Function, math::RealOf<Element>>>,
                    Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class Function, class X>
auto eigh_map(Where where, View<A> a, const Function& f, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::EighMap<typename A::Element, A::rows, Function>(f), a, x,
                        status);
}
}  // namespace batch

}  // namespace sprat
