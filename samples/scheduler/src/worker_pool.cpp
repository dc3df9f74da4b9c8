#include "worker_pool.h"

namespace sched {

WorkerPool::WorkerPool(int worker_count) {
    for (int i = 0; i < worker_count; i++)
        workers_.emplace_back(&WorkerPool::work, this);
}

WorkerPool::~WorkerPool() {
    std::unique_lock<std::mutex> lock(mutex_);
    stopping_ = true;
    lock.unlock();
    changed_.notify_all();
    for (std::thread &worker : workers_)
        worker.join();
}

void WorkerPool::submit(std::function<void()> job) {
    const std::lock_guard<std::mutex> lock(mutex_);
    queue_.push_back(std::move(job));
    changed_.notify_all();
}

void WorkerPool::run_next(std::unique_lock<std::mutex> &lock) {
    const std::function<void()> job = std::move(queue_.front());
    queue_.pop_front();
    running_++;
    lock.unlock();
    job();
    lock.lock();
    running_--;
    changed_.notify_all();
}

void WorkerPool::work() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!stopping_) {
        if (queue_.empty())
            changed_.wait(lock);
        else
            run_next(lock);
    }
}

void WorkerPool::finish() {
    std::unique_lock<std::mutex> lock(mutex_);
    while (!queue_.empty())
        run_next(lock);
    while (running_ > 0)
        changed_.wait(lock);
}

} // namespace sched
