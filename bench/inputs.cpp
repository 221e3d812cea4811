#include "bench/inputs.hpp"

#include <cmath>
#include <random>

namespace sprat::bench {

void cluster_spectra(const demo::Job& job) {
    const ArrayView a = job.operand(0);
    const int size = a.type.rows;
    std::vector<std::complex<double>> column(size);
    for (std::size_t item = 0; item < job.count(); ++item) {
        for (int row = 0; row < size; ++row) column[row] = demo::get_entry(a, item, row, 0);
        for (int i = 0; i < size * size; ++i) {
            const int row = i / size;
            const int col = i % size;
            demo::set_entry(a, item, row, col,
                            column[row] * std::conj(column[col]) + (row == col ? 1.0 : 0.0));
        }
    }
}

void spoil_a_tenth(const demo::Job& job) {
    std::mt19937 random(1);
    for (std::size_t item = 0; item < job.count(); ++item) {
        if (random() % 10 == 0) demo::set_entry(job.operand(0), item, 0, 0, NAN);
    }
}

}  // namespace sprat::bench
