// The built-in operations.
#pragma once

#include <sprat/math/all.hpp>
#include <sprat/ops/kalman.hpp>
#include <sprat/ops/singular.hpp>
#include <sprat/ops/solves.hpp>
#include <sprat/ops/spectral.hpp>
