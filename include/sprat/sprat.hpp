// All of Sprat: one-matrix calls, batch calls and the frame pipeline.
#pragma once

#include <sprat/batch.hpp>
#include <sprat/math/all.hpp>
#include <sprat/pipeline.hpp>

#if defined(__CUDACC__)
#include <sprat/team_operation.cuh>
#endif
