// A job's arrays in GPU memory, for tests and benchmarks.
#pragma once

#include <memory>

#include "kernels/cuda/launch.hpp"
#include "support/job.hpp"

namespace sprat::support {

using detail::cuda::check;

using DeviceMemory = std::unique_ptr<std::byte, cudaError_t (*)(void*)>;

inline DeviceMemory allocate_on_device(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating");
    return {static_cast<std::byte*>(memory), cudaFree};
}

/// Returns when the copy has ended, in either direction.
inline void copy_bytes(void* target, const void* source, std::size_t bytes) {
    check(cudaMemcpy(target, source, bytes, cudaMemcpyDefault), "copying");
    check(cudaDeviceSynchronize(), "copying");
}

class DeviceJob {
public:
    explicit DeviceJob(const Job& job)
        : status_(allocate_on_device(job.count())), count_(job.count()) {
        for (const ArrayView& view : job.operands()) {
            const std::size_t bytes = count_ * view.type.bytes();
            std::byte* const array = arrays_.emplace_back(allocate_on_device(bytes)).get();
            copy_bytes(array, view.data, bytes);
            operands_.push_back(ArrayView::dense(array, count_, view.type, Memory::device));
        }
    }

    const std::vector<ArrayView>& operands() const { return operands_; }
    Span<Status> status() const {
        return {reinterpret_cast<Status*>(status_.get()), count_, Memory::device};
    }

    /// Waits for the GPU, then copies every array back.
    void download(Job& job) const {
        check(cudaDeviceSynchronize(), "waiting for the GPU");
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            copy_bytes(job.operand(i).data, operands_[i].data, count_ * operands_[i].type.bytes());
        }
        copy_bytes(job.status().data(), status_.get(), count_);
    }

private:
    std::vector<DeviceMemory> arrays_;
    std::vector<ArrayView> operands_;
    DeviceMemory status_;
    std::size_t count_;
};

/// A copy of host memory that holds operands in any layout.
class DeviceCopy {
public:
    explicit DeviceCopy(Span<std::byte> host)
        : host_(host), copy_(allocate_on_device(host.size())) {
        copy_bytes(copy_.get(), host.data(), host.size());
    }

    template <class T>
    Span<T> moved(Span<T> span) const {
        return {static_cast<T*>(moved(span.data())), span.size(), Memory::device};
    }

    std::vector<ArrayView> moved(std::vector<ArrayView> views) const {
        for (ArrayView& view : views) {
            view.data = moved(view.data);
            view.memory = Memory::device;
            if (view.is_gathered) view.indices = moved(view.indices);
        }
        return views;
    }

    void download() const { copy_bytes(host_.data(), copy_.get(), host_.size()); }

private:
    void* moved(const void* address) const {
        return copy_.get() + (static_cast<const std::byte*>(address) - host_.data());
    }

    Span<std::byte> host_;
    DeviceMemory copy_;
};

}  // namespace sprat::support
