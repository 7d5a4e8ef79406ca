#include "core/names/names.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/names/directory.hpp"
#include "core/names/pattern.hpp"

namespace epicenter::names {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Directory directory_of(const std::vector<std::string>& names) {
  Directory directory;
  for (const std::string& name : names) directory.add(display(name));
  return directory;
}

TEST(Names, QuotingAndSpacesDoNotMatter) {
  for (const char* name : {"Raw.Orders", "  Raw.Orders\t", R"("Raw"."Orders")", "`Raw`.`Orders`",
                           "[Raw].[Orders]", R"("Raw" . [Orders])", "\xEF\xBB\xBFRaw.Orders\xC2\xA0"}) {
    EXPECT_EQ(display(name), "Raw.Orders") << name;
    EXPECT_EQ(key(name), "raw.orders") << name;
  }
}

TEST(Names, ADotInsideQuotesIsNotASeparator) {
  EXPECT_THAT(parts(R"("a.b".c)"), ElementsAre("a.b", "c"));
  EXPECT_EQ(display("[a.b].`c`"), R"("a.b".c)");
  EXPECT_NE(key(R"("a.b".c)"), key(R"(a."b.c")"));
  EXPECT_NE(key(R"("a.b".c)"), key("a.b.c"));
  EXPECT_EQ(join({"my.db", "public", "it\"s"}), R"("my.db".public.it"s)");
}

TEST(Names, OtherPunctuationIsOrdinary) {
  for (const char* name : {"s3://bucket/day=1/part.parquet", "[EU] Sales v1.2", "Rev. by region",
                           "db..orders", "..", "it's", "27\" screens", "postgres://[::1]:5432/db.t"}) {
    EXPECT_EQ(display(name), name);
  }
  EXPECT_EQ(display(R"("say ""hi""")"), R"(say "hi")");
}

TEST(Names, CaseFoldsBeyondAscii) {
  EXPECT_EQ(key("ÜBERSICHT.Straße"), key("übersicht.STRASSE"));
  EXPECT_EQ(key("ΟΔΟΣ"), key("οδος"));
  EXPECT_EQ(key("Cafe\xCC\x81"), key("café"));
  EXPECT_NE(key("cafe"), key("café"));
}

TEST(Names, ColumnsFollowTheSameRules) {
  EXPECT_EQ(column_display(R"( "Order Id" )"), "Order Id");
  EXPECT_EQ(column_key("[ID]"), "id");
  EXPECT_EQ(column_key("`Address`.`Zip`"), column_key(R"("address.zip")"));
}

TEST(Names, EmptyAndOverlongOnesAreRefused) {
  EXPECT_THROW(checked_display(R"( "" )", "asset"), Error);
  EXPECT_THROW(checked_display(std::string(max_name_bytes + 1, 'x'), "asset"), Error);
  EXPECT_THROW(checked_display(std::string(1'000'000, '['), "asset"), Error);
  EXPECT_NO_THROW(checked_display('"' + std::string(max_name_bytes, 'x') + '"', "asset"));
}

TEST(Names, AnyDisplayNameReadsBackAsItself) {
  const std::vector<std::string> pieces{"a", "B", ".", ".", "\"", "`", "[", "]", " ", "\t", "é", "\xC2\xA0"};
  std::mt19937 random{1};
  for (int round = 0; round < 100'000; ++round) {
    std::string name;
    for (auto length = random() % 11; length > 0; --length) name += pieces[random() % pieces.size()];
    ASSERT_EQ(display(display(name)), display(name)) << name;
    ASSERT_EQ(column_display(column_display(name)), column_display(name)) << name;
  }
}

TEST(Directory, TriesTheRulesInOrder) {
  Directory directory = directory_of({"orders", "prod.raw.orders", "prod.raw.users", "prod.marts.dim_users"});
  directory.add_other_name(1, "users", Rule::alias);
  directory.add_other_name(2, "orders", Rule::alias);
  directory.add_other_name(3, "raw.users", Rule::former_name);
  directory.add_other_name(0, "dim_users", Rule::short_name);
  directory.add_other_name(3, "people", Rule::short_name);
  EXPECT_EQ(directory.find("ORDERS"), 0);
  EXPECT_EQ(directory.find("users"), 1);
  EXPECT_EQ(directory.find("raw.users"), 3);
  EXPECT_EQ(directory.find("dim_users"), 3);
  EXPECT_EQ(directory.find("People"), 3);
  EXPECT_EQ(directory.find("raw.users", Rule::alias), std::nullopt);
}

TEST(Directory, ASuffixIsMadeOfWholeParts) {
  const Directory directory = directory_of({"prod.raw.raw_orders", R"(prod."a.b".c)"});
  EXPECT_EQ(directory.find(R"("RAW".raw_orders)"), 0);
  EXPECT_EQ(directory.find("orders"), std::nullopt);
  EXPECT_EQ(directory.find("[a.b].c"), 1);
  EXPECT_EQ(directory.find("b.c"), std::nullopt);
}

TEST(Directory, AModelNameSettlesAnAmbiguousSuffix) {
  Directory directory = directory_of({"prod.raw.orders", "prod.marts.orders"});
  EXPECT_EQ(directory.find("orders"), std::nullopt);
  const Error error = directory.unresolved("orders");
  EXPECT_EQ(error.detail(), "It matches prod.marts.orders and prod.raw.orders.");
  EXPECT_EQ(error.hint(), R"(Add the schema, as in "marts.orders".)");
  directory.add_other_name(1, "orders", Rule::short_name);
  EXPECT_EQ(directory.find("orders"), 1);
}

TEST(Directory, AConnectorYieldsToATableOfTheSameName) {
  const Directory directory = directory_of({"connector.payments", "prod.raw.payments", "connector.stripe"});
  EXPECT_EQ(directory.find("payments"), 1);
  EXPECT_EQ(directory.find("stripe"), 2);
}

TEST(Directory, ExactSpellingChoosesOnlyBetweenTwins) {
  const Directory directory = directory_of({"db.Orders", "db.orders", "a.Users", "b.users"});
  EXPECT_EQ(directory.find(R"("db"."Orders")"), 0);
  EXPECT_EQ(directory.find("orders"), 1);
  EXPECT_EQ(directory.find("DB.ORDERS"), std::nullopt);
  EXPECT_THAT(directory.unresolved("ORDERS").hint(), HasSubstr("letter case"));
  EXPECT_EQ(directory.find("users"), std::nullopt);
}

TEST(Directory, SuggestsNamesForAnUnknownOne) {
  const Directory directory = directory_of({"prod.raw.orders", "prod.raw.users"});
  EXPECT_EQ(directory.unresolved("dev.raw.orders").detail(), "Similar names: prod.raw.orders.");
  EXPECT_EQ(directory.unresolved("ordres").detail(), "Similar names: prod.raw.orders.");
  EXPECT_EQ(directory.unresolved("refunds").detail(), "");
}

TEST(Directory, CopesWithOneTableInEverySchema) {
  Directory directory;
  for (int schema = 0; schema < 100'000; ++schema) directory.add("s" + std::to_string(schema) + ".events");
  for (int round = 0; round < 10'000; ++round) ASSERT_EQ(directory.find("events"), std::nullopt);
  EXPECT_THAT(directory.unresolved("events").detail(), HasSubstr("and 99,995 more"));
}

TEST(Pattern, MatchesAsLikeDoes) {
  const auto matches = [](const char* pattern, const char* name) {
    return Pattern{pattern}.matches(key(name));
  };
  EXPECT_TRUE(matches(R"("RAW".%)", "raw.Orders"));
  EXPECT_TRUE(matches("%.a%b", "x.ab.ab"));
  EXPECT_TRUE(matches("caf_%", "CAFÉ"));
  EXPECT_TRUE(matches(R"(stg\_%)", "stg_x"));
  EXPECT_FALSE(matches(R"(stg\_%)", "stgax"));
  EXPECT_FALSE(matches("raw", "raw.orders"));
  EXPECT_FALSE(matches("caf__", "café"));
  EXPECT_THROW(Pattern{"a\\"}, Error);
}

}  // namespace
}  // namespace epicenter::names
