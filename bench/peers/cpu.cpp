// Compiled with -O3 -march=native, once for each type.
#include "bench/peers/lapack_solvers.hpp"
#include "bench/peers/loops.hpp"

namespace sprat::bench {
namespace {

/// Only the operations that are timed at every size, which is quicker to compile.
template <class Solvers>
CpuPeer main_peer(std::string_view operation, int size) {
    using Own = Loops<Solvers>;
    CpuPeer peer;
    if (size != Solvers::Square::RowsAtCompileTime) return peer;
    if (operation == "invert") peer = Own::template peer<&Own::invert>(size);
    if (operation == "invert_multiply") peer = Own::template peer<&Own::solve>(size);
    if (operation == "eigh") peer = Own::template peer<&Own::eigh>(size);
    if (operation == "svd") peer = Own::template peer<&Own::svd>(size);
    return peer;
}

template <class Solvers>
CpuPeer inverse_by(int size) {
    return Loops<Solvers>::template peer<&Loops<Solvers>::invert>(size);
}

template <class Scalar, int N>
std::vector<CpuPeer> decompositions(std::string_view operation, int size) {
    using Orthogonal = Loops<OrthogonalSolvers<Scalar, N>>;
    std::vector<CpuPeer> peers{Loops<EigenSolvers<Scalar, N>>::peer(operation, size)};
    if (operation == "pseudo_invert")
        peers.push_back(inverse_by<OrthogonalSolvers<Scalar, N>>(size));
    if (operation == "least_squares")
        peers.push_back(Orthogonal::template peer<&Orthogonal::solve>(size));
    return peers;
}

template <class Element, class Scalar, int N = 2>
std::vector<CpuPeer> eigen_peers(std::string_view operation, int size) {
    if constexpr (N > max_lane_size) {
        return decompositions<Scalar, Eigen::Dynamic>(operation, size);
    } else {
        if constexpr (has_fixed_peer(item_type_of<Matrix<Element, N>>().scalar, N)) {
            if (size == N) return decompositions<Scalar, N>(operation, size);
        }
        return eigen_peers<Element, Scalar, N + 1>(operation, size);
    }
}

template <class Scalar>
CpuPeer closed_form(std::string_view operation, int size) {
    switch (size) {
        case 2: return Loops<ClosedForms<Scalar, 2>>::closed_form_peer(operation, size);
        case 3: return Loops<ClosedForms<Scalar, 3>>::closed_form_peer(operation, size);
        case 4: return Loops<ClosedForms<Scalar, 4>>::closed_form_peer(operation, size);
        default: return {};
    }
}

}  // namespace

template <class Element>
std::vector<CpuPeer> cpu_peers_of(std::string_view operation, int size) {
    using Real = math::RealOf<Element>;
    using Scalar = std::conditional_t<math::is_complex<Element>, std::complex<Real>, Real>;
    std::vector<CpuPeer> peers{Loops<LapackSolvers<Scalar>>::peer(operation, size)};
    if (operation == "invert") peers.push_back(inverse_by<LapackInverseBySolving<Scalar>>(size));
    for (CpuPeer& peer : eigen_peers<Element, Scalar>(operation, size))
        peers.push_back(std::move(peer));
    peers.push_back(closed_form<Scalar>(operation, size));
    if constexpr (std::is_same_v<Element, float>) {
        peers.push_back(main_peer<EigenSolvers<float, 6>>(operation, size));
        peers.push_back(main_peer<EigenSolvers<float, 7>>(operation, size));
        peers.push_back(main_peer<EigenSolvers<float, 8>>(operation, size));
        if (operation == "invert" && size == 16)
            peers.push_back(inverse_by<EigenSolvers<float, 16>>(size));
    }
    peers.erase(
        std::remove_if(peers.begin(), peers.end(), [](const CpuPeer& peer) { return !peer.run; }),
        peers.end());
    return peers;
}

template std::vector<CpuPeer> cpu_peers_of<SPRAT_TYPE>(std::string_view, int);

}  // namespace sprat::bench
