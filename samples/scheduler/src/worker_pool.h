// Runs jobs on a few threads, so that the blocks of a function are scheduled side by side.
#ifndef SCHEDULER_WORKER_POOL_H
#define SCHEDULER_WORKER_POOL_H

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sched {

class WorkerPool {
  public:
    explicit WorkerPool(int worker_count);
    ~WorkerPool();

    void submit(std::function<void()> job);
    // Returns once every job has ended. The caller does the jobs that no worker has taken.
    void finish();

  private:
    void work();
    void run_next(std::unique_lock<std::mutex> &lock);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::function<void()>> queue_;
    std::vector<std::thread> workers_;
    int running_ = 0;
    bool stopping_ = false;
};

} // namespace sched

#endif
