#include "sparserec/read.hpp"

#include <fmt/format.h>

#include "io/sources/folder.hpp"
#include "sparserec/evaluate.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

using testing::check_error;
using testing::Scratch;

/// "user:item=value ..." in the matrix's order.
std::string spell(const Ratings& ratings) {
  std::string text;
  for (Index user = 0; user < ratings.users().size(); ++user) {
    const SparseRow row = ratings.matrix().row(user);
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += fmt::format("{}{}:{}={}", text.empty() ? "" : " ", ratings.users()[user],
                          ratings.items()[row.indices[i]], row.values[i]);
    }
  }
  return text;
}

Ratings read_text(std::string_view text, const ReadOptions& options = {},
                  const Context& context = {}) {
  return read_ratings(Scratch().write("data.csv", text), options, context);
}

void check_read(const std::string& text, const std::string& expected,
                const ReadOptions& options = {}) {
  CAPTURE(text);
  CHECK(spell(read_text(text, options)) == expected);
}

void check_refused(const std::string& text, const std::vector<std::string_view>& words,
                   const ReadOptions& options = {}) {
  CAPTURE(text.substr(0, 100));
  check_error([&] { read_text(text, options); }, ErrorCode::bad_data, words);
}

std::string first_doubt(std::string_view text, const ReadOptions& options) {
  const std::vector<Message> doubts = read_text(text, options).provenance().doubts;
  return doubts.empty() ? "" : doubts.front();
}

std::string field_of(const Ratings& ratings, std::string_view name, std::string_view item) {
  const std::vector<ItemField>& fields = ratings.metadata().fields;
  const auto field = std::ranges::find(fields, name, &ItemField::name);
  REQUIRE(field != fields.end());
  return std::string(field->values[ratings.items().find(item).value()]);
}

TEST_CASE("rows, however they were saved, give one result") {
  for (const char* text : {
           "1,10,5\n1,20,0\n2,10,3.5\n",
           "2 10 3.5\r1  20  0\r1 10 5",
           "1::10::5::0\n1::20::0::0\n2::10::3.5::0\n",
           "# ratings\n# of May\n1\t10\t5\n\n1\t20\t0\n2\t10\t3.5\n",
           "# item,user,rating\n10,1,5\n20,1,0\n10,2,3.5\n",
           "\xEF\xBB\xBFRATING;Item ID;x;User\r\n5;10;;1\r\n0;20;\"a;\n\";1\r\n3,5;10;;2",
           "Ratings of May,,\n,,\nuser,item,rating\n1,10,5\n,,\n1,20,0\n2,10,\"3,5\"\n",
           ",userId,title,movieId,My rating (1-5),\n0,1,A,10,5,\n1,1,B,20,0,\n2,2,A,10,+3.5,\n",
           "user_id:token|item_id:token|rating:float\n1|10|5.0\n1|20|0\n 2 | \"10\" | 35e-1\n",
       }) {
    check_read(text, "1:10=5 1:20=0 2:10=3.5");
  }
}

TEST_CASE("ids are text") {
  check_read("007,034545104X,1\n07,9007199254740993,2\n7,9007199254740992,3\n",
             "7:9007199254740992=3 07:9007199254740993=2 007:034545104X=1");
  check_read("#1,\"a,\"\"b\"\"\",4\n", "#1:a,\"b\"=4");
  check_read("user1,item1,4\nuser2,item2,5\n", "user1:item1=4 user2:item2=5");
  check_read("ann,034545104X\nbob,0155061224\n", "ann:034545104X=1 bob:0155061224=1");
}

TEST_CASE("the header or the options say whether values are ratings or counts") {
  check_read("user,item,rating,date\na,x,2,2024-02-01\na,x,5,2024-01-01\n", "a:x=2");
  check_read("a,x,2\na,x,5\n", "a:x=5");
  check_read("user,artist,Play Count\na,x,2\na,x,5\n", "a:x=7");
  check_read("a,x,2\na,x,5\n", "a:x=7", {.values = {Feedback::implicit}});
  check_read("user,item\na,x\na,x\n", "a:x=2");
  check_read("a,x,1700000000\na,x,1700000001\n", "a:x=2");
  check_refused("a,x\n", {"no column of ratings"}, {.values = {Feedback::explicit_ratings}});
  check_refused("user,item,joy\na,x,4\n", {"'joy'", "columns"});
}

TEST_CASE("columns may be chosen by role, name or number") {
  for (const char* columns :
       {"item,-,rating,user", "wer,was,wie", "4,1,3", "user=WER,item=1,rating=wie"}) {
    check_read("was,wo,wie,wer\nx,Ulm,4,a\n", "a:x=4", {.columns = columns});
  }
  check_read("x,a,4\n", "a:x=4", {.columns = "item,user,rating"});
  check_read("user,item,rating,date\na,x,4,May\n", "a:x=4", {.columns = "time=-"});
  check_refused("was,wer,wie\nx,a,4\n", {"does not name", "columns"});
  check_refused("user,item,rating\na,x,4\n", {"'who'"}, {.columns = "user=who"});
  check_refused("user,artistId,trackId\na,x,y\n", {"'artistId' and 'trackId'"});
  check_error([] { read_text("a,x\n", {.columns = "user,user"}); }, ErrorCode::invalid_argument);
}

TEST_CASE("a bad row is refused with its place and its cause") {
  for (const std::string value : {"", "n/a", "NaN", "inf", "1e60", "4 stars"}) {
    check_refused("user,item,rating\na,x,4\nb,x," + value + "\n", {"data.csv, line 3, field 3"});
  }
  check_refused("ann,dune,n/a\nbob,dune,4\n", {"line 1, field 3"});
  check_refused("user,item,rating\na,x,3,5\n", {"line 2", "decimal comma"});
  check_refused("11,12,3,5\n11,13,4,0\n", {"decimal comma"});
  check_refused("user;item;plays\na;x;1,308\n", {"thousands"});
  check_refused("user;item;plays\na;x;1.308\na;y;870\n", {"thousands"});
  check_refused("user,item,rating\n1,2,3\nTotal,2,3\n", {"line 3", "totals"});
  check_refused("user,item\na,x\nuser,item\n", {"line 3", "header comes again"});
  check_refused("a,x,4\nuser,item,rating\nb,x,3\n", {"line 1", "above the header"});
  check_refused("My ratings\n1,2,3\n1,3,4\n", {"line 1", "skip_lines"});
  check_refused("user,item,rating,date\na,x,4,01/02/2024\n", {"line 2, field 4"});
  check_refused("a,x,4\nb," + std::string(1025, 'x') + ",4\n", {"line 2, field 2", "1024"});
  check_refused("", {"empty"});
  check_refused("user,item\n", {"no ratings"});
  check_read("a,x,4\nb,x,n/a\n", "a:x=4", {.missing = "n/a"});
}

TEST_CASE("a file that fits two layouts gets a message") {
  for (const char* text : {"5,3,0,1\n4,0,0,1\n", "0,0,0,2,2\n1,1,1,0,0\n", "4.5,,3\n,2.5,1\n",
                           "name,Dune,Alien\nann,4,5\n", "user,10,20\n1,4,5\n2,3,3\n"}) {
    check_refused(text, {"layout=sheet"});
  }
  for (const char* text :
       {"1 20 30\n2 40 50\n3 20 60\n", "ann,dune,alien\nbob,up,heat\n", "1 2 3\n2 4\n3 5 6\n"}) {
    check_refused(text, {"layout=lists"});
  }
}

TEST_CASE("sheets") {
  const ReadOptions sheet{.layout = Layout::sheet};
  for (const char* text : {"user,x,y\na,5,\nb,0,2\n", ",x,y\na,5,\nb,0,2\n", "x,y\na,5,\nb,0,2\n",
                           "x,User ID,y\n5,a,\n0,b,2\n", "Survey,,\nWer,x,y\na,5,\nb,0,2\n"}) {
    check_read(text, "a:x=5 b:x=0 b:y=2", sheet);
  }
  check_read("userId,10,20\n7,5,\n9,,2\n", "7:10=5 9:20=2", sheet);
  check_read("Survey,\n,\n5,\n,2\n", "1:1=5 2:2=2", sheet);
  check_read("x,y\n5,\n,2\n", "1:x=5 2:y=2", sheet);
  check_read("a,5,\nb,,2\n", "a:1=5 b:2=2", sheet);
  check_read("4,-3\n,\n1,\n", "1:1=4 1:2=-3 3:1=1", sheet);
  check_read("1,99.0,4\n2,0,3\n", "1:2=4 2:1=0 2:2=3",
             {.layout = Layout::sheet, .skipped_columns = {"1"}, .missing = "99"});
  CHECK(testing::to_dense(
            read_text("0,0\n2,0\n0,0\n", {.layout = Layout::sheet, .missing = "0"}).matrix()) ==
        testing::Dense{{0, 0}, {2, 0}, {0, 0}});
  check_refused("0,x,3,1\n1,2,3,4\n", {"line 1, field 2"}, sheet);
  check_refused("user,x,Total\na,5,5\n", {"skip_columns=3"}, sheet);
  check_refused(",3,4\n5,,2\n4,1,\n", {"header"}, sheet);
  CHECK(first_doubt("0,0\n0,1\n", sheet).find("missing=0") != std::string::npos);
  CHECK(first_doubt("wer,x\n104,1\n101,5\n", sheet).find("row_labels") != std::string::npos);
  CHECK(first_doubt("1,4,\n2,3,3\n1,,5\n2,1,1\n1,2,\n", sheet).find("skip_columns=1") !=
        std::string::npos);
}

TEST_CASE("lists") {
  const Ratings ratings = read_text("a x y x\nb\nc z \n", {.layout = Layout::lists});
  CHECK(spell(ratings) == "a:x=2 a:y=1 c:z=1");
  CHECK(ratings.users().size() == 3);
  CHECK_FALSE(ratings.interpretation().is_explicit());
}

TEST_CASE("Matrix Market") {
  const std::string banner = "%%MatrixMarket matrix ";
  const std::string general = banner + "coordinate real general\n";
  check_read(general + "% a, \"b\n\n2 3 2\n1 03 -1.5\n2 1 0\n", "1:3=-1.5 2:1=0");
  check_read(banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "1:1=1 1:2=1 2:1=1");
  check_read(banner + "array real general\n2 2\n1\n2\n3\n4\n", "1:1=1 1:2=3 2:1=2 2:2=4");
  check_read(banner + "array integer symmetric\n2 2\n1\n2\n3\n", "1:1=1 1:2=2 2:1=2 2:2=3");
  check_read(banner + "array real skew-symmetric\n2 2\n7\n", "1:2=-7 2:1=7");
  CHECK(read_text(general + "5 4 0\n").items().size() == 4);
  CHECK(read_text(general + "4000000000 4000000000 1\n7 7 1\n").users().size() == 1);
  check_refused(general + "2 2 99999999999\n1 1 1\n", {"promises 99999999999"});
  check_refused(general + "2 2 1\n3 1 1\n", {"line 3, field 1"});
  check_refused(banner + "coordinate complex general\n1 1 0\n", {"'complex'"});
}

TEST_CASE("a long file gives the same ratings, and the same first error, at any thread count") {
  std::string text = "user,item,rating\n";
  const std::string padding(100, ' ');
  for (int i = 0; i < 9000; ++i)
    text += fmt::format("{},{},{}{}\n", i % 97, i % 89, i % 5, padding);
  CHECK((spell(read_text(text, {}, {.threads = 1})) == spell(read_text(text, {}, {.threads = 7}))));
  CHECK(read_text(text).provenance().duplicates == 9000 - 97 * 89);
  check_error([&] { read_text(text + "1,1,x\n" + text, {}, {.threads = 7}); }, ErrorCode::bad_data,
              {"line 9002,"});
  check_error([&] { read_text(text, {}, {.memory_limit = 1000}); }, ErrorCode::out_of_memory);
  check_error([&] { read_text(text, {}, {.cancelled = [] { return true; }}); },
              ErrorCode::cancelled);
}

TEST_CASE("what comes megabytes into a file is read as it would be at the start") {
  std::string text = "user,item,rating,remark\r\n";
  for (int i = 0; i < 4500; ++i) text += fmt::format("u{},a,1,{}\r\n", i, std::string(1000, '.'));
  for (const int threads : {1, 7}) {
    const auto read = [&](const std::string& end) {
      return read_text(text + end, {}, {.threads = threads});
    };
    const Ratings ratings = read("Zoë,b,2,\"two\r\nlines\"\r\nu7,b,3,");
    CHECK(ratings.size() == 4502);
    CHECK(ratings.matrix().row(ratings.users().find("Zoë").value_or(0)).values[0] == 2);
    check_error([&] { read("Zo\xEB,b,2,\r\n"); }, ErrorCode::bad_data, {"line 4502:", "encoding"});
    check_error([&] { read({"u,b,2,\0\r\n", 9}); }, ErrorCode::bad_data,
                {"line 4502:", "encoding"});
    check_error([&] { read("u,b,2,\"\n\"\nu,c,x,"); }, ErrorCode::bad_data, {"line 4504,"});
  }
}

TEST_CASE("of two faults the earlier is reported, however far the threads read ahead") {
  std::string text = "user,item,rating,remark\n";
  for (int i = 0; i < 5000; ++i)
    text += fmt::format("{},a,{},{}\n", i, i == 300 ? "x" : "1", std::string(1000, '.'));
  for (const int threads : {1, 16}) {
    check_error([&] { read_text(text + "\xFF", {}, {.threads = threads}); }, ErrorCode::bad_data,
                {"line 302,"});
  }
}

TEST_CASE("rows in any order are grouped by user, and the last of a pair still wins") {
  std::string text = "user,item,rating\n";
  for (int i = 0; i < 60'000; ++i) text += fmt::format("{},{},{}\n", i % 3, i % 2, i);
  for (const int threads : {1, 7}) {
    CHECK(spell(read_text(text, {}, {.threads = threads})) ==
          "0:0=59994 0:1=59997 1:0=59998 1:1=59995 2:0=59996 2:1=59999");
  }
}

TEST_CASE("a test file takes the training file's columns and meaning, and loses shared pairs") {
  const Scratch folder;
  const auto train = folder.write("train.csv", "item,user,rating\nx,a,1\ny,a,5\n");
  const auto test = folder.write("test.csv", "x,a,2\nz,b,10\n");
  const Fold fold = read_fold(train, test);
  CHECK(spell(fold.train) == "a:x=1 a:y=5");
  CHECK(spell(fold.test) == "b:z=10");
  CHECK(fold.train.items().size() == 3);
  CHECK(fold.test.interpretation().liked == 4);
  CHECK(fold.test.provenance().notes.size() == 1);

  CHECK(spell(read_ratings(folder.path())) == "a:x=2 a:y=5 b:z=10");
  CHECK(spell(fold.whole_test()) == "a:x=2 b:z=10");
  const Split folds = given_split(folder.path());
  REQUIRE(folds.size() == 1);
  CHECK(spell(folds.fold(0).test) == "b:z=10");
  check_error([&] { evaluate(Split(read_fold(train, train)), {.models = {"baseline"}}); },
              ErrorCode::bad_data, {"nothing is left"});
  check_error([&] { read_fold(train, folder.write("pairs", "b,z\n")); }, ErrorCode::bad_data,
              {"no column of ratings"});
}

TEST_CASE("a MovieLens folder brings its titles, genres and tags") {
  const Scratch folder;
  folder.write("ratings.dat", "1::10::5::0\n1::20::3::0\n");
  folder.write("movies.dat", "10::Caf\xE9 (1999)::Drama|War\n30::Unseen (2001)::Comedy\n");
  const Ratings ratings = read_ratings(folder.path());
  CHECK(ratings.items().size() == 2);
  CHECK(field_of(ratings, "title", "10") == "Café (1999)");
  CHECK(field_of(ratings, "title", "20").empty());
  CHECK(field_of(read_ratings(folder.path(), {.keep_unrated_items = true}), "genres", "30") ==
        "Comedy");

  folder.write("movies.dat", "10::Café (1999)::Drama|War\n");
  folder.write("tags.dat", "1::10::slow::0\n2::10::\"long\", dull::0\n");
  CHECK(field_of(read_ratings(folder.path()), "title", "10") == "Café (1999)");
  CHECK(field_of(read_ratings(folder.path()), "tags", "10") == "slow|\"long\", dull");
}

TEST_CASE("any table of items gives its text, labels and flags") {
  const Scratch folder;
  const ReadOptions options{
      .items = folder.write(
          "items.csv",
          "Stock\nName,Price,SKU,Tags,Plot,Red,Blue\nHat,9.5,x,\"wool, warm\",A hat.,1,0\n")};
  const Ratings ratings = read_text("a,x,4\n", options);
  CHECK(ratings.metadata().fields.size() == 4);
  CHECK(field_of(ratings, "title", "x") == "Hat");
  CHECK(field_of(ratings, "tags", "x") == "wool|warm");
  CHECK(field_of(ratings, "plot", "x") == "A hat.");
  CHECK(field_of(ratings, "genres", "x") == "Red");
  check_refused("a,y,4\n", {"describes none"}, options);
}

}  // namespace
}  // namespace sparserec
