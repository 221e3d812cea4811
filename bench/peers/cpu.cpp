// Compiled with -O3 -march=native, once for each type.
#include "bench/peers/lapack_solvers.hpp"
#include "bench/peers/loops.hpp"
#include "kernels/teams.hpp"

namespace sprat::bench {
namespace {

template <class Scalar, int N>
CpuPeer closed_form(std::string_view operation) {
    using Own = Loops<ClosedForms<Scalar, N>>;
    CpuPeer peer = operation == "invert"            ? Own::template peer<&Own::invert>(N)
                   : operation == "invert_multiply" ? Own::template peer<&Own::solve>(N)
                   : operation == "eigh"            ? Own::template peer<&Own::eigh>(N)
                                                    : CpuPeer{};
    peer.is_stable = false;
    return peer;
}

template <class Solvers>
CpuPeer inverse_by(int size) {
    return Loops<Solvers>::template peer<&Loops<Solvers>::invert>(size);
}

template <class Element, class Scalar, int N = 2>
CpuPeer eigen_peer(std::string_view operation, int size) {
    if constexpr (N > max_lane_size) {
        return Loops<EigenSolvers<Scalar, Eigen::Dynamic>>::peer(operation, size);
    } else {
        if constexpr (has_fixed_peer(item_type_of<Matrix<Element, N>>().scalar, N)) {
            if (size == N) return Loops<EigenSolvers<Scalar, N>>::peer(operation, size);
        }
        return eigen_peer<Element, Scalar, N + 1>(operation, size);
    }
}

}  // namespace

template <class Element>
std::vector<CpuPeer> cpu_peers_of(std::string_view operation, int size) {
    using Real = math::RealOf<Element>;
    using Scalar = std::conditional_t<math::is_complex<Element>, std::complex<Real>, Real>;
    std::vector<CpuPeer> peers{Loops<LapackSolvers<Scalar>>::peer(operation, size)};
    if (operation == "invert") peers.push_back(inverse_by<LapackInverseBySolving<Scalar>>(size));
    peers.push_back(eigen_peer<Element, Scalar>(operation, size));
    if constexpr (!math::is_complex<Element>) {
        if (size == 2) peers.push_back(closed_form<Scalar, 2>(operation));
        if (size == 3) peers.push_back(closed_form<Scalar, 3>(operation));
    }
    if constexpr (std::is_same_v<Element, float>) {
        if (operation == "invert" && size == 16)
            peers.push_back(inverse_by<EigenSolvers<float, 16>>(size));
    }
    peers.erase(
        std::remove_if(peers.begin(), peers.end(), [](const CpuPeer& peer) { return !peer.run; }),
        peers.end());
    return peers;
}

template std::vector<CpuPeer> cpu_peers_of<builtins::SPRAT_TYPE>(std::string_view, int);

}  // namespace sprat::bench
