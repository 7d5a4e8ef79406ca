#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <functional>
#include <map>

#include "core/profile/column.hpp"
#include "core/profile/sampling.hpp"

namespace epicenter::profile {
namespace {

Cell number(double value) { return {Cell::Type::number, mix(std::bit_cast<std::uint64_t>(value)), value}; }
Cell word(int which) { return {Cell::Type::text, mix(which), 4}; }

Column column_of(int rows, const std::function<Cell(int)>& cell) {
  Column column{20};
  for (int row = 0; row < rows; ++row) column.add(cell(row));
  return column;
}

std::map<std::string_view, Statistic> figures(const Column& column) {
  std::map<std::string_view, Statistic> found;
  for (const Statistic& statistic : column.statistics()) found[statistic.metric] = statistic;
  return found;
}

double moved(const Column& before, const Column& after) {
  return distance(before.distribution(), after.distribution());
}

TEST(Column, KeepsASmallSpreadAroundALargeMean) {
  auto found = figures(column_of(9, [](int row) { return number(1e15 + row); }));
  EXPECT_EQ(found["mean"].value, 1e15 + 4);
  EXPECT_DOUBLE_EQ(found["stddev"].value, std::sqrt(7.5));
}

TEST(Column, MarksWhatCouldBeARawValue) {
  auto varied = figures(column_of(100, [](int row) { return number(row); }));
  EXPECT_TRUE(varied["min"].raw && varied["max"].raw);
  EXPECT_FALSE(varied["mean"].raw || varied["stddev"].raw);
  EXPECT_TRUE(figures(column_of(100, [](int /*row*/) { return number(7); }))["mean"].raw);
}

TEST(Column, CountsDistinctValuesExactlyAndThenClosely) {
  const auto distinct = [](int values) {
    return figures(column_of(2 * values, [&](int row) { return word(row % values); }))["distinct_count"]
        .value;
  };
  EXPECT_EQ(distinct(50'000), 50'000);
  EXPECT_NEAR(distinct(60'000), 60'000, 1500);
  EXPECT_NEAR(distinct(900'000), 900'000, 22'000);
}

TEST(Distance, IsThePointsByWhichACategoryGrew) {
  EXPECT_NEAR(moved(column_of(1000, [](int row) { return word(row < 10 ? 1 : 0); }),
                    column_of(1020, [](int row) { return word(row < 60 ? 1 : 0); })),
              4.88, 0.005);
}

TEST(Distance, SeesNumbersShiftAndIgnoresTheirOrder) {
  const Column before = column_of(100'000, [](int row) { return number(row); });
  EXPECT_EQ(moved(before, before), 0);
  EXPECT_LT(moved(before, column_of(100'000, [](int row) { return number(100'000 - row); })), 3);
  EXPECT_NEAR(moved(before, column_of(100'000, [](int row) { return number(row + 30'000); })), 30, 3);
}

TEST(Distance, SeesOneValueFloodTheEndOfAUniqueColumn) {
  EXPECT_NEAR(moved(column_of(200'000, word),
                    column_of(200'000, [](int row) { return word(std::min(row, 140'000)); })),
              30, 0.5);
}

TEST(Sampling, ReadsABoundedNumberOfPagesWhateverTheEstimate) {
  EXPECT_EQ(plan_sampling(1.05e6, 25'000, 1e6).share(), 1);
  EXPECT_DOUBLE_EQ(plan_sampling(1e9, 2e7, 1e6).pages, 0.001);
  EXPECT_DOUBLE_EQ(plan_sampling(1, 1e7, 1e6).pages, 0.025);
  const Sampling small = plan_sampling(20'000, 100, 1000);
  EXPECT_EQ(small.pages, 1) << "so its count is exact";
  EXPECT_DOUBLE_EQ(small.rows, 0.05);
}

}  // namespace
}  // namespace epicenter::profile
