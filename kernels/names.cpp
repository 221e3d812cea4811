#include "kernels/names.hpp"

#include <sprat/operation.hpp>

namespace sprat {

const char* to_string(ScalarType type) {
    switch (type) {
        case ScalarType::float32: return "float32";
        case ScalarType::float64: return "float64";
        case ScalarType::complex64: return "complex64";
        case ScalarType::complex128: return "complex128";
    }
    return nullptr;
}

std::string to_string(const ItemType& type) {
    return std::to_string(type.rows) + "x" + std::to_string(type.cols) + " " +
           to_string(type.scalar);
}

const char* to_string(Status status) {
    switch (status) {
        case Status::ok: return "ok";
        case Status::non_finite: return "non_finite";
        case Status::singular: return "singular";
        case Status::not_positive_definite: return "not_positive_definite";
        case Status::not_converged: return "not_converged";
        case Status::overflow: return "overflow";
        case Status::skipped: return "skipped";
        case Status::bad_index: return "bad_index";
    }
    return nullptr;
}

const char* to_string(InstructionSet set) {
    switch (set) {
        case InstructionSet::baseline: return "baseline";
        case InstructionSet::avx2: return "avx2";
        case InstructionSet::avx512: return "avx512";
    }
    return nullptr;
}

const char* to_string(Map::Kind kind) {
    switch (kind) {
        case Map::Kind::sqrt: return "sqrt";
        case Map::Kind::inverse_sqrt: return "inverse_sqrt";
        case Map::Kind::log: return "log";
        case Map::Kind::exp: return "exp";
        case Map::Kind::floor: return "floor";
        case Map::Kind::floor_invert: return "floor_invert";
        case Map::Kind::replace: return "replace";
    }
    return nullptr;
}

}  // namespace sprat
