// Threads, with output that no schedule changes.
#include <condition_variable>
#include <deque>
#include <future>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

int slow() {
  static std::vector<int> shared = (std::this_thread::sleep_for(1ms), std::vector<int>{1, 2, 3});
  return shared[2];
}

int main() {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<int> queue;
  std::once_flag once;
  auto total = std::make_shared<int>(0);
  std::vector<std::thread> workers;
  for (int worker = 0; worker < 3; worker++)
    workers.emplace_back([&, total] {
      thread_local std::string name = "a name that is too long to be short";
      std::call_once(once, [&] { *total = 1000; });
      int factor = slow();
      std::cout << "hello " << std::flush;
      for (;;) {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return !queue.empty(); });
        if (queue.front() < 0) return;
        *total += queue.front() * factor;
        queue.pop_front();
      }
    });
  for (int item = 20; item >= -1; item--) {
    std::lock_guard lock(mutex);
    queue.push_back(item);
    item < 0 ? changed.notify_all() : changed.notify_one();
  }
  for (auto &worker : workers) worker.join();
  std::cout << *total << '\n';
  try { workers[0].join(); } catch (const std::system_error &e) { std::cout << e.what() << '\n'; }

  auto answer = std::async(std::launch::async, [] { return std::string(30, 'x'); });
  auto failure = std::async([]() -> int { throw std::range_error("from afar"); }).share();
  std::cout << answer.get() << '\n';
  try { failure.get(); } catch (const std::range_error &e) { std::cout << e.what() << '\n'; }

  std::promise<int> promise;
  auto future = promise.get_future();
  auto start = std::chrono::steady_clock::now();
  std::cout << (future.wait_for(2ms) == std::future_status::timeout) << (std::chrono::steady_clock::now() - start >= 2ms);
  try { promise.get_future(); } catch (const std::future_error &e) { std::cout << e.what() << '\n'; }
  std::thread([dropped = std::move(promise)] {}).detach();
  try { future.get(); } catch (const std::future_error &e) { std::cout << e.what() << '\n'; }
}
