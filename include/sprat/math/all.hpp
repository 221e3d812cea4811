// Every one-matrix call. This header needs no library, and also compiles as CUDA and as C++ for
// OpenCL.
#pragma once

#include <sprat/math/cholesky.hpp>
#include <sprat/math/eig.hpp>
#include <sprat/math/eigh_map.hpp>
#include <sprat/math/eigh_transform.hpp>
#include <sprat/math/functions.hpp>
#include <sprat/math/invert.hpp>
#include <sprat/math/kalman.hpp>
#include <sprat/math/log_determinant.hpp>
#include <sprat/math/multiply.hpp>
#include <sprat/math/polar.hpp>
#include <sprat/math/pseudo_invert.hpp>
#include <sprat/math/solve_triangular.hpp>
