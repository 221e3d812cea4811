// Compiled with -O3 -march=native, once for each type.
#include "bench/peers/lapack_solvers.hpp"
#include "bench/peers/loops.hpp"
#include "kernels/teams.hpp"

namespace sprat::bench {
namespace {

/// Only the operations that are timed at every size, which is quicker to compile.
template <class Solvers, bool IsStable>
CpuPeer main_peer(std::string_view operation, int size) {
    using Own = Loops<Solvers>;
    CpuPeer peer;
    if (size != Solvers::Square::RowsAtCompileTime) return peer;
    if (operation == "invert") peer = Own::template peer<&Own::invert>(size);
    if (operation == "invert_multiply") peer = Own::template peer<&Own::solve>(size);
    if (operation == "eigh") peer = Own::template peer<&Own::eigh>(size);
    if constexpr (IsStable) {
        if (operation == "svd") peer = Own::template peer<&Own::svd>(size);
    }
    peer.is_stable = IsStable;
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
        peers.push_back(main_peer<ClosedForms<Scalar, 2>, false>(operation, size));
        peers.push_back(main_peer<ClosedForms<Scalar, 3>, false>(operation, size));
    }
    if constexpr (std::is_same_v<Element, float>) {
        peers.push_back(main_peer<EigenSolvers<float, 6>, true>(operation, size));
        peers.push_back(main_peer<EigenSolvers<float, 7>, true>(operation, size));
        peers.push_back(main_peer<EigenSolvers<float, 8>, true>(operation, size));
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
