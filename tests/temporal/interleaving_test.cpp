// Seeded runs of every kind of change and read, in random order, beside a plain model.
#include "support/child.hpp"
#include "support/files.hpp"
#include "temporal/fixture.hpp"

using test::ids;
using test::values;

namespace {

class interleaving {
 public:
  explicit interleaving(std::uint64_t seed) : random_(seed) { save(); }

  void step() {
    constexpr std::array steps{&interleaving::append,        &interleaving::drop,
                               &interleaving::update,        &interleaving::save,
                               &interleaving::load,          &interleaving::fork,
                               &interleaving::leave_an_epoch};
    const std::size_t chosen = random_() % steps.size();
    CAPTURE(chosen);
    (this->*steps[chosen])();
    REQUIRE(agrees());
  }

 private:
  static constexpr std::int64_t nodes = 8;
  static constexpr std::int64_t dropped = 1000;  ///< a time that no query reaches

  /// An edge's feature is its id.
  struct model {
    test::events<> events{{}, {}, {}, nodes};
    ids x = ids(nodes);
  };

  std::int64_t below(std::int64_t limit) {
    return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(limit));
  }
  khop::feature<std::int64_t> x() const { return store_.features.get<std::int64_t>("x"); }

  void append() {
    const std::size_t count = 1 + random_() % 20;
    const auto more = test::random_events(nodes, count, 100, random_());
    store_.append(ctx_, more.src, more.dst, more.times,
                  {.rows = {{khop::edge_key("id"),
                             khop::feature(test::iota(count, std::ssize(now_.events.src)))}}});
    now_.events.src.append_range(more.src);
    now_.events.dst.append_range(more.dst);
    now_.events.times.append_range(more.times);
  }

  void drop() {
    const std::int64_t start = below(100) - 70;
    store_.drop_before(ctx_, start);
    std::ranges::replace_if(
        now_.events.times, [=](std::int64_t time) { return time < start; }, dropped);
  }

  void update() {
    const std::int64_t node = below(nodes);
    now_.x[static_cast<std::size_t>(node)] = below(1000);
    if (below(2) == 0) return x().update(ctx_, now_.x);
    x().update(ctx_, ids{now_.x[static_cast<std::size_t>(node)]}, {node});
  }

  void save() {
    khop::save_temporal_store(folder_ / "store", store_);
    saved_ = now_;
  }

  void load() {
    store_ = khop::load_temporal_store(ctx_, folder_ / "store");
    now_ = saved_;
  }

  /// The child's changes are its own.
  void fork() {
    REQUIRE(test::in_child([&] {
              append(), drop(), update();
              return agrees() ? 0 : 1;
            }) == 0);
  }

  void leave_an_epoch() {
    const auto sampler =
        khop::subgraph_sampler(store_.graph(), {"", test::iota(nodes), ids(nodes, 50)}, {-1});
    const khop::loader loader(ctx_, test::iota(nodes), sampler, store_.features,
                              {.batch_size = 1, .features = {"x"}, .workers = 2});
    for (const auto& batch : loader.epoch(0)) {
      const auto seed = static_cast<std::size_t>(batch.sample.nodes[0]);
      REQUIRE(batch.sample.num_edges() == now_.events.history(batch.sample.nodes[0], 50).size());
      REQUIRE(batch.features.get<std::int64_t>("x")[0] == now_.x[seed]);
      test::check_error([&] { return store_.drop_before(ctx_, 0); }, "between epochs");
      test::check_error([&] { return x().update(ctx_, ids{-1}, {0}); }, "between epochs");
      if (below(3) == 0) break;
    }
  }

  bool agrees() {
    const std::int64_t time = below(120) - 50;
    const auto past =
        khop::sample_temporal(ctx_, store_.graph(), test::iota(nodes), ids(nodes, time), -1);
    ids rows = values(past.eid);
    for (std::int64_t& row : rows) row -= static_cast<std::int64_t>(store_.first_edge());
    bool same = values(x().read(ctx_)) == now_.x &&
                values(store_.features.get<std::int64_t>(khop::edge_key("id")).read(ctx_, rows)) ==
                    values(past.eid);
    for (std::int64_t node = 0; const auto& found : test::rows_of(past, nodes))
      same &= found == now_.events.history(node++, time);
    return same;
  }

  std::mt19937_64 random_;
  khop::cpu ctx_{{.threads = 1}};
  test::scratch_folder folder_;
  model now_, saved_;
  khop::temporal_store<khop::temporal_graph<>> store_{
      now_.events.graph(ctx_),
      {{"x", khop::feature(ids(nodes))}, {khop::edge_key("id"), khop::feature(ids())}}};
};

}  // namespace

TEST_CASE("random interleavings agree with a plain model", "[temporal]") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    interleaving run(seed);
    for (int step = 0; step < 100; ++step) {
      CAPTURE(seed, step);
      run.step();
    }
  }
}
