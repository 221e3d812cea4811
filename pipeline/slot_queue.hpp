#pragma once

#include <concurrentqueue.h>

namespace sprat::detail::pipeline {

/// Slot numbers, first in, first out. Call it under one lock: moodycamel keeps order only within
/// one producer token, and only for one consumer at a time.
class SlotQueue {
public:
    explicit SlotQueue(int depth) : queue_(0), token_(queue_) {
        // A token keeps the blocks it has once used, so this is the last allocation.
        const int entries = depth + 2 * static_cast<int>(Queue::BLOCK_SIZE);
        for (int i = 0; i < entries; ++i) push(i);
        for (int i = 0; i < entries; ++i) pop();
    }

    void push(int slot) {
        if (!token_.valid() || !queue_.enqueue(token_, slot)) throw std::bad_alloc();
    }

    /// The queue must not be empty.
    int pop() {
        int slot = 0;
        while (!queue_.try_dequeue_from_producer(token_, slot)) {
        }
        return slot;
    }

private:
    using Queue = moodycamel::ConcurrentQueue<int>;

    Queue queue_;
    moodycamel::ProducerToken token_;
};

}  // namespace sprat::detail::pipeline
