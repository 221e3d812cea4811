// All of Sprat: one-matrix calls, batch calls and the frame pipeline.
#pragma once

#include <sprat/batch.hpp>
#include <sprat/pipeline.hpp>
