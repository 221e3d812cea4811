#include "bench/cpu_race.hpp"

namespace sprat::bench {

std::vector<Row> cpu_rows() {
    constexpr ScalarType f32 = ScalarType::float32;
    constexpr ScalarType f64 = ScalarType::float64;
    std::vector<Problem> problems;
    for (const char* operation : {"invert", "invert_multiply", "eigh"}) {
        for (const int size : {2, 3, 4}) problems.push_back({operation, f32, size, 4000});
        problems.push_back({operation, f64, 3, 4000});
        for (const std::size_t count : {100, 1'000'000})
            problems.push_back({operation, f32, 3, count});
    }
    problems.insert(problems.end(), {{"svd", f32, 3, 4000},
                                     {"eigh", ScalarType::complex64, 3, 4000},
                                     {"invert", f32, 16, 4000},
                                     {"eigh", f32, 64, 500},
                                     {"eigh", f64, 64, 500}});
    for (const Problem& problem : every_size(256)) problems.push_back(problem);

    std::vector<Row> rows(problems.size());
    std::transform(problems.begin(), problems.end(), rows.begin(), [](const Problem& problem) {
        return make_row("cpu/batch", problem,
                        [](const Problem& own) { return race_on_cpu(own, own.generate()); });
    });
    return rows;
}

}  // namespace sprat::bench
