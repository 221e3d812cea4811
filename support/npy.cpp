#include "support/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <sprat/error.hpp>
#include <utility>

#include "kernels/array_rules.hpp"

namespace sprat::support {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;
// How the header's dictionary ends. Readers skip the spaces, so their number can tell a result of
// `sprat run` from the user's own data.
constexpr std::string_view usual_header_end = ", }";
constexpr std::string_view result_header_end = ",       }";

struct Header {
    char kind = 0;
    std::size_t scalar_bytes = 0;
    bool is_big_endian = false;
    bool is_fortran_order = false;
    Shape shape;
};

[[noreturn]] void malformed() { throw Error("the .npy header is malformed"); }

void skip(std::string_view& text, const char* characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// What follows `key` in the header's dictionary.
std::string_view value_of(std::string_view text, std::string_view key) {
    const std::size_t place = text.find(key);
    if (place == std::string_view::npos) malformed();
    text.remove_prefix(place + key.size());
    skip(text, "'\": ");
    if (text.empty()) malformed();
    return text;
}

std::size_t take_number(std::string_view& text) {
    std::size_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{}) malformed();
    text.remove_prefix(end - text.data());
    return number;
}

void parse_descr(std::string_view text, Header& header) {
    if (text.front() == '[') throw Error("it holds records, not a numeric array");
    const std::string_view descr = text.substr(0, text.find_first_of("'\""));
    text = descr;
    skip(text, "<>|=");
    if (text.empty()) malformed();
    header.is_big_endian = descr.front() == '>';
    header.kind = text.front();
    const std::array<std::string_view, 13> readable{"f2", "f4", "f8", "c8", "c16", "i1", "i2",
                                                    "i4", "i8", "u1", "u2", "u4",  "u8"};
    if (std::find(readable.begin(), readable.end(), text) == readable.end()) {
        const bool is_numeric = header.kind == 'c' || header.kind == 'f';
        throw Error(
            fmt::format("its type {:?} is not {}; Sprat reads integers, and real or complex floats "
                        "up to double",
                        descr.substr(0, 20), is_numeric ? "supported" : "numeric"));
    }
    text.remove_prefix(1);
    header.scalar_bytes = take_number(text);
}

Header parse_header(std::string_view text) {
    Header header;
    parse_descr(value_of(text, "descr"), header);
    const std::string_view order = value_of(text, "fortran_order");
    header.is_fortran_order = order.substr(0, 4) == "True";
    if (!header.is_fortran_order && order.substr(0, 5) != "False") malformed();

    std::string_view shape = value_of(text, "shape");
    if (shape.front() != '(') malformed();
    skip(shape, "( ");
    while (shape.substr(0, 1) != ")") {
        header.shape.push_back(take_number(shape));
        skip(shape, "L, ");  // Python 2 wrote 3L.
    }
    return header;
}

std::string read_header_text(std::istream& file) {
    std::array<char, 8> start{};
    file.read(start.data(), start.size());
    if (std::string_view(start.data(), 2) == "PK") {
        throw Error("it is an .npz archive; save one array with numpy.save");
    }
    if (std::string_view(start.data(), magic.size()) != magic) {
        throw Error(file.gcount() == 0 ? "it is empty" : "it is not a .npy file");
    }
    const int version = static_cast<unsigned char>(start[magic.size()]);
    if (file && (version < 1 || version > 3)) {
        throw Error(fmt::format("its .npy version is {}, not 1 to 3", version));
    }
    std::uint32_t length = 0;
    file.read(reinterpret_cast<char*>(&length), version == 1 ? 2 : 4);
    if (length > max_header_bytes) throw Error(fmt::format("its header claims {} bytes", length));
    std::string text(length, ' ');
    if (!file.read(text.data(), length)) throw Error("it is truncated inside its header");
    return text;
}

std::size_t data_bytes(const Header& header) {
    std::size_t bytes = header.scalar_bytes;
    for (const std::size_t size : header.shape) {
        if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
            throw Error("its header claims the impossible shape " + to_string(header.shape));
        }
    }
    return std::count(header.shape.begin(), header.shape.end(), 0) > 0 ? 0 : bytes;
}

std::vector<std::byte> to_c_order(const std::vector<std::byte>& bytes, const Header& header) {
    const Shape& shape = header.shape;
    Shape strides(shape.size(), header.scalar_bytes);
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    }
    std::vector<std::byte> result(bytes.size());
    Shape index(shape.size());
    std::size_t source = 0;
    for (std::size_t target = 0; target < bytes.size(); target += header.scalar_bytes) {
        std::memcpy(&result[target], &bytes[source], header.scalar_bytes);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            source += strides[axis];
            if (++index[axis] < shape[axis]) break;
            source -= strides[axis] * std::exchange(index[axis], 0);
        }
    }
    return result;
}

struct Half {
    std::uint16_t bits;

    explicit operator float() const {
        const int exponent = bits >> 10 & 31;
        const auto fraction = static_cast<float>(bits & 1023);
        float size =
            exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
        return bits >> 15 != 0 ? -size : size;
    }
};

template <class From, class To>
std::vector<std::byte> convert(const std::vector<std::byte>& bytes) {
    const std::size_t count = bytes.size() / sizeof(From);
    std::vector<std::byte> result(count * sizeof(To));
    const auto* const source = reinterpret_cast<const From*>(bytes.data());
    std::transform(source, source + count, reinterpret_cast<To*>(result.data()),
                   [](From value) { return static_cast<To>(value); });
    return result;
}

template <class Signed>
std::vector<std::byte> integers_to_double(const std::vector<std::byte>& bytes, char kind) {
    return kind == 'i' ? convert<Signed, double>(bytes)
                       : convert<std::make_unsigned_t<Signed>, double>(bytes);
}

NpyArray decode(const Header& header, std::vector<std::byte> bytes) {
    const std::size_t part_bytes = header.scalar_bytes / (header.kind == 'c' ? 2 : 1);
    for (std::size_t i = 0; header.is_big_endian && i < bytes.size(); i += part_bytes) {
        std::reverse(&bytes[i], &bytes[i] + part_bytes);
    }
    if (header.is_fortran_order) bytes = to_c_order(bytes, header);
    const std::optional<ScalarType> scalar =
        detail::computed_type(header.kind, header.scalar_bytes);
    if (!scalar) throw Error("its type is not supported");
    if (header.kind == 'f' || header.kind == 'c') {
        if (part_bytes == 2) bytes = convert<Half, float>(bytes);
        return {*scalar, header.shape, std::move(bytes)};
    }
    const auto to_double = header.scalar_bytes == 1   ? integers_to_double<std::int8_t>
                           : header.scalar_bytes == 2 ? integers_to_double<std::int16_t>
                           : header.scalar_bytes == 4 ? integers_to_double<std::int32_t>
                                                      : integers_to_double<std::int64_t>;
    return {*scalar, header.shape, to_double(bytes, header.kind)};
}

NpyArray read_file(const std::filesystem::path& path) {
    std::error_code error;
    const std::size_t file_bytes = std::filesystem::file_size(path, error);
    if (error == std::errc::not_supported) throw Error("it is not a regular file");
    if (error) throw Error(error.message());
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error(std::generic_category().message(errno));

    const Header header = parse_header(read_header_text(file));
    const std::size_t claimed = data_bytes(header);
    const std::size_t held = file_bytes - static_cast<std::size_t>(file.tellg());
    if (claimed > held) {
        throw Error(
            fmt::format("it is truncated: its header claims {} bytes for shape {}, but it holds {}",
                        claimed, to_string(header.shape), held));
    }
    std::vector<std::byte> bytes(claimed);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(claimed))) {
        throw Error("reading it failed");
    }
    return decode(header, std::move(bytes));
}

void write_file(const std::filesystem::path& path, const char* descr, const Shape& shape,
                const void* data, std::size_t bytes, std::string_view header_end) {
    constexpr std::size_t before_text = magic.size() + 4;
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}{}", descr,
                                   to_string(shape), header_end);
    text.append(63 - (before_text + text.size()) % 64, ' ').push_back('\n');
    std::ofstream file(path, std::ios::binary);
    file << magic << '\1' << '\0' << static_cast<char>(text.size() % 256)
         << static_cast<char>(text.size() / 256) << text;
    file.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
    file.close();
    if (!file) throw Error(path.string() + ": " + std::generic_category().message(errno));
}

}  // namespace

void NpyArray::promote(ScalarType wider) {
    if (is_single(scalar) && !is_single(wider)) bytes = convert<float, double>(bytes);
    if (!is_complex(scalar) && is_complex(wider)) {
        bytes = is_single(wider) ? convert<float, std::complex<float>>(bytes)
                                 : convert<double, std::complex<double>>(bytes);
    }
    scalar = wider;
}

NpyArray read_npy(const std::filesystem::path& path) {
    try {
        return read_file(path);
    } catch (const Error& error) {
        throw Error(path.string() + ": " + error.what());
    }
}

void write_result_file(const std::filesystem::path& path, const char* descr, const Shape& shape,
                       const void* data, std::size_t bytes) {
    write_file(path, descr, shape, data, bytes, result_header_end);
}

bool is_result_file(const std::filesystem::path& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(path, error)))
        return false;
    std::ifstream file(path, std::ios::binary);
    try {
        return read_header_text(file).find(result_header_end) != std::string::npos;
    } catch (const Error&) {
        return false;
    }
}

Table read_table(const std::filesystem::path& path, std::size_t columns) {
    NpyArray array = read_npy(path);
    if (is_complex(array.scalar) || array.shape.size() != 2 || array.shape[0] == 0 ||
        array.shape[1] < columns) {
        throw Error(fmt::format(
            "{}: it must hold rows of at least {} real numbers, but it is {} {}", path.string(),
            columns, sprat::to_string(array.scalar), to_string(array.shape)));
    }
    array.promote(ScalarType::float64);
    const auto* const values = reinterpret_cast<const double*>(array.bytes.data());
    Table table{array.shape[1], {values, values + array.shape[0] * array.shape[1]}};
    for (std::size_t i = 0; i < table.rows(); ++i) {
        if (std::all_of(table.row(i), table.row(i) + columns,
                        [](double value) { return std::isfinite(value); }))
            continue;
        throw Error(fmt::format("{}: row {} is not finite", path.string(), i));
    }
    return table;
}

void write_table(const std::filesystem::path& path, const Table& table) {
    write_file(path, npy_descr(ScalarType::float64), {table.rows(), table.columns},
               table.values.data(), table.values.size() * sizeof(double), usual_header_end);
}

const char* npy_descr(ScalarType scalar) {
    constexpr std::array descrs{"<f4", "<f8", "<c8", "<c16"};
    return descrs.at(static_cast<std::size_t>(scalar));
}

std::string to_string(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace sprat::support
