// The known methods that the speed figures are ratios of, and this core's add-and-min peak.
//
// Usage: baselines NAME < prices. Prints the answer, the quickest call's seconds, and the peak resident bytes.
#include <algorithm>
#include <array>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdio>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace {

using Prices = std::vector<int>;
using Clock = std::chrono::steady_clock;

template <class Cell> auto square(int side) { return std::vector(side, std::vector<Cell>(side)); }

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The least term among guesses that enter at the back and leave from the front.
class MonotoneQueue {
  std::deque<std::pair<int, int>> terms_;  // term, guess

 public:
  void enter(int term, int guess) {
    while (!terms_.empty() && terms_.back().first >= term) terms_.pop_back();
    terms_.emplace_back(term, guess);
  }
  template <class HasLeft> int least(HasLeft has_left) {
    while (!terms_.empty() && has_left(terms_.front().second)) terms_.pop_front();
    return terms_.empty() ? INT_MAX : terms_.front().first;
  }
};

// The guessing game by the textbook recurrence: O(n^3).
double cubic(const Prices& price) {
  const int n = price.size();
  auto cost = square<int>(n + 1);
  for (int size = 2; size <= n; size++)
    for (int lo = 0; lo + size <= n; lo++) {
      int least = INT_MAX;
      for (int k = lo; k < lo + size; k++)
        least = std::min(least, price[k] + std::max(cost[lo][k], cost[k + 1][lo + size]));
      cost[lo][lo + size] = least;
    }
  return cost[0][n];
}

// The guessing game where g costs g. Past the crossing the first guess is best, so one queue does: O(n^2).
double classic(const Prices& price) {
  const int n = price.size();
  auto cost = square<int>(n + 2);
  for (int top = 2; top <= n; top++) {
    MonotoneQueue higher;
    int crossing = top - 1;
    for (int first = top - 1; first > 0; first--) {
      while (cost[first][crossing - 1] > cost[crossing + 1][top]) crossing--;
      higher.enter(first + cost[first + 1][top], first);
      const int early = higher.least([=](int guess) { return guess > crossing; });
      cost[first][top] = std::min(early, crossing + 1 + cost[first][crossing]);
    }
  }
  return cost[1][n];
}

// A pass/fail search at any prices, with a queue for each row and each column: O(n^2).
double deques(const Prices& price) {
  const int n = price.size();
  auto cost = square<int>(n + 1);
  std::vector<MonotoneQueue> higher(n + 1);
  for (int lo = n; lo-- > 0;) {
    MonotoneQueue lower;
    int crossing = lo;
    for (int hi = lo + 1; hi <= n; hi++) {
      while (crossing < hi && cost[lo][crossing] < cost[crossing + 1][hi]) crossing++;
      lower.enter(price[hi - 1] + cost[lo][hi - 1], hi - 1);
      higher[hi].enter(price[lo] + cost[lo + 1][hi], lo);
      cost[lo][hi] = std::min(lower.least([=](int guess) { return guess < crossing; }),
                              higher[hi].least([=](int guess) { return guess >= crossing; }));
    }
  }
  return cost[0][n];
}

// A pass/fail search at prices 1..9, by how far each start reaches on each budget: O(n * answer).
double budgets(const Prices& price) {
  const int n = price.size();
  std::array<std::vector<int>, 10> reach, latest;  // latest[p][k]: the last probe up to k that costs p
  for (int p = 0; p < 10; p++) {
    reach[p].resize(n + 1);
    latest[p].resize(n + 1);
    for (int k = 0, found = -1; k <= n; k++) {
      if (k < n && price[k] == p) found = k;
      reach[p][k] = k;
      latest[p][k] = found;
    }
  }
  int budget = 0;
  while (reach[budget % 10][0] < n) {
    budget++;
    reach[budget % 10] = reach[(budget - 1) % 10];
    int* farthest = reach[budget % 10].data();
    for (int p = 1; p < 10 && p <= budget; p++) {
      const int *before = reach[(budget - p) % 10].data(), *probes = latest[p].data();
      for (int lo = 0; lo < n; lo++) {
        const int probe = probes[before[lo]];
        if (probe >= lo) farthest[lo] = std::max(farthest[lo], before[probe + 1]);
      }
    }
  }
  return budget;
}

// A pass/fail search's least mean cost with equal weights, by the textbook recurrence: O(n^3).
double expected(const Prices& price) {
  const int n = price.size();
  auto total = square<double>(n + 1);
  for (int size = 1; size <= n; size++)
    for (int lo = 0; lo + size <= n; lo++) {
      const double outcomes = size + 1;
      double least = HUGE_VAL;
      for (int k = lo; k < lo + size; k++)
        least = std::min(least, price[k] * outcomes + total[lo][k] + total[k + 1][lo + size]);
      total[lo][lo + size] = least;
    }
  return total[0][n] / (n + 1);
}

#ifdef __x86_64__
#define IN_REGISTER(vector) asm volatile("" : "+v"(vector))
#else
#define IN_REGISTER(vector) asm volatile("" : "+w"(vector))
#endif

// Adds and minima a second with no memory traffic. Seven chains hide the latency, and fit in 16 registers.
template <class Vector> double pairs_per_second() {
  constexpr int kChains = 7;
  constexpr long kRounds = 60'000'000;
  Vector least[kChains], term[kChains], other = Vector{} + 1.5;
  for (int i = 0; i < kChains; i++) {
    least[i] = term[i] = Vector{} + (2.0 + i);
    IN_REGISTER(term[i]);
  }
  const auto start = Clock::now();
  for (long round = 0; round < kRounds; round++) {
    IN_REGISTER(other);
#pragma GCC unroll 7
    for (int i = 0; i < kChains; i++) {
      const Vector sum = term[i] + other;
      least[i] = least[i] < sum ? least[i] : sum;
    }
  }
  const double seconds = seconds_since(start);
#pragma GCC unroll 7
  for (int i = 0; i < kChains; i++) IN_REGISTER(least[i]);
  return kRounds * kChains * (sizeof(Vector) / sizeof(double)) / seconds;
}

double peak(const Prices&) {
  using Two = double __attribute__((vector_size(16)));
  double best = pairs_per_second<Two>();
#ifdef __AVX__
  using Four = double __attribute__((vector_size(32)));
  best = std::max(best, pairs_per_second<Four>());
#endif
#ifdef __AVX512F__
  using Eight = double __attribute__((vector_size(64)));
  best = std::max(best, pairs_per_second<Eight>());
#endif
  return best;
}

// The next two take the weights of the outcomes, and give the least mean number of probes.

// Knuth's method: the best first probe of a range lies between those of the two ranges just inside it.
double knuth(const Prices& weight) {
  const size_t count = weight.size();
  std::vector<long long> before(count + 1), total(count * count);
  std::vector<int> cut(count * count);  // the last outcome of the lower side
  for (size_t i = 0; i < count; i++) {
    before[i + 1] = before[i] + weight[i];
    cut[i * count + i] = i;
  }
  for (size_t first = count - 1; first-- > 0;) {
    for (size_t last = first + 1; last < count; last++) {
      const size_t here = first * count + last;
      const size_t highest = std::min<size_t>(cut[here + count], last - 1);
      long long least = -1;
      for (size_t k = cut[here - 1]; k <= highest; k++) {
        const long long sides = total[first * count + k] + total[(k + 1) * count + last];
        if (least < 0 || sides <= least) {
          least = sides;
          cut[here] = k;
        }
      }
      total[here] = least + before[last + 1] - before[first];
    }
  }
  return double(total[count - 1]) / before[count];
}

// Garsia and Wachs's method on a plain array, which is quadratic at worst.
double garsia_wachs(const Prices& weight) {
  const long long endless = 1LL << 62;
  std::vector<long long> waiting(weight.rbegin(), weight.rend()), row = {endless};
  waiting.insert(waiting.begin(), endless);
  long long total = 0, last_sum = 0;
  std::vector<size_t> unsettled;  // for each new sum, how many items follow it in the row
  while (!waiting.empty()) {
    row.push_back(waiting.back());
    waiting.pop_back();
    for (unsettled = {0}; !unsettled.empty();) {
      size_t place = row.size() - 1 - unsettled.back();
      if (place < 3 || row[place - 2] > row[place]) {
        unsettled.pop_back();
        continue;
      }
      last_sum = row[place - 2] + row[place - 1];
      total += last_sum;
      row.erase(row.begin() + place - 1);
      for (place -= 2; row[place - 1] < last_sum; place--) row[place] = row[place - 1];
      row[place] = last_sum;
      unsettled.push_back(row.size() - 1 - place);
    }
  }
  return double(total) / last_sum;
}

long peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  long kilobytes = 0;
  for (std::string word; status >> word;)
    if (word == "VmHWM:") status >> kilobytes;
  return 1024 * kilobytes;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, double (*)(const Prices&)> methods = {
      {"cubic", cubic},     {"classic", classic},   {"deques", deques},
      {"budgets", budgets}, {"expected", expected}, {"peak", peak},
      {"knuth", knuth},     {"garsia_wachs", garsia_wachs}};
  if (argc != 2 || !methods.count(argv[1])) {
    std::cerr << "usage: baselines cubic|classic|deques|budgets|expected|peak|knuth|garsia_wachs < prices\n";
    return 2;
  }
  Prices price;
  for (int next; std::cin >> next;) price.push_back(next);
  // At least two calls, since a virtual machine's host may charge the first for fresh memory.
  double answer = 0, least = HUGE_VAL, total = 0;
  long memory = 0;
  for (int calls = 0; calls < 2 || (total < 0.5 && calls < 10'000); calls++) {
    const auto start = Clock::now();
    answer = std::max(answer, methods.at(argv[1])(price));  // only the peak's varies
    const double seconds = seconds_since(start);
    least = std::min(least, seconds);
    total += seconds;
    if (!calls) memory = peak_resident_bytes();
  }
  std::printf("%.17g %.9f %ld\n", answer, least, memory);
}
