#pragma once

#include <concurrentqueue.h>

#include <optional>

namespace sprat::pipeline {

/// Slot numbers, first in, first out. Call it under one lock: moodycamel keeps order only within
/// one producer token, and only for one consumer at a time.
class SlotQueue {
public:
    explicit SlotQueue(int depth) : queue_(0), token_(queue_) {
        // A token keeps the blocks it has once used, so this is the last allocation.
        const int entries = depth + 2 * static_cast<int>(Queue::BLOCK_SIZE);
        for (int i = 0; i < entries; ++i) push(i);
        while (!empty()) pop();
    }

    void push(int slot) {
        if (!token_.valid() || !queue_.enqueue(token_, slot)) throw std::bad_alloc();
    }

    std::optional<int> pop() {
        int slot = 0;
        return queue_.try_dequeue_from_producer(token_, slot) ? std::optional(slot) : std::nullopt;
    }

    bool empty() const { return queue_.size_approx() == 0; }

private:
    using Queue = moodycamel::ConcurrentQueue<int>;

    Queue queue_;
    moodycamel::ProducerToken token_;
};

}  // namespace sprat::pipeline
