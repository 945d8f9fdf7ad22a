#include "sources/slurm/notation.h"

#include <gtest/gtest.h>

#include "io/error.h"

namespace exporter::slurm {
namespace {

TEST(SlurmNotation, CountsGpusInEveryForm) {
  const std::pair<const char*, double> cases[] = {
      {"gpu", 1},
      {"gpu:4", 4},
      {"gpu:2080ti", 1},
      {"gpu:1080:2", 2},
      {"gpu:1g.5gb:7(S:0)", 7},
      {"gpu:h100:2(S:0,1),gpu:h200:4(S:0-1)", 6},
      {"gpu:h100:0(IDX:N/A),gpu:h200:3(IDX:0,2-3)", 3},
      {"gpu:(null):2(IDX:0-1)", 2},
      {"gpu:k80:no_consume:2", 2},
      {"gpu:h100(CNT:3)", 3},
      {"gpu:1K", 1024},
      {"gpufs:9,gpu:1,mps:400,shard:gpu:8(4/4,4/4)", 1},
  };
  for (const auto& [text, gpus] : cases) EXPECT_EQ(ParseGres(text).Get(Resource::kGpu), gpus) << text;
}

TEST(SlurmNotation, KeepsOtherGresApartFromTheStandardResources) {
  const Resources resources = ParseGres("disk:2G,N/A,(null)");
  EXPECT_FALSE(resources.Has(Resource::kDisk));
  ASSERT_EQ(resources.others().size(), 1);
  EXPECT_EQ(resources.Get("gres/disk"), 2048 * kMebibyte);
}

TEST(SlurmNotation, TakesOnlyGresFromARequest) {
  const Resources resources = ParseGresRequest("cpu=4,gres/gpu:a100=2,license/matlab:1,gres:gpu");
  EXPECT_EQ(resources.Get(Resource::kGpu), 3);
  EXPECT_TRUE(resources.others().empty());
}

TEST(SlurmNotation, ScalesMemory) {
  EXPECT_EQ(ParseTresMemory("cpu=1,mem=1.50G,node=1"), 1536 * kMebibyte);
  EXPECT_EQ(ParseTresMemory("gres/gpumem=4G,mem=100"), 100 * kMebibyte);
  EXPECT_EQ(ParseTresMemory("cpu=1,node=1"), std::nullopt);
  EXPECT_THROW(ParseTresMemory("mem=much"), Error);
}

TEST(SlurmNotation, CountsArrayTasks) {
  EXPECT_EQ(CountArrayTasks("3-6%2"), 4);
  EXPECT_EQ(CountArrayTasks("1-100:3"), 34);
  EXPECT_EQ(CountArrayTasks("0-1,4,9,120-1...%5"), 4);
  for (const char* bad : {"6-3", "1-9:0", "x", "-1"}) EXPECT_THROW(CountArrayTasks(bad), Error) << bad;
}

}  // namespace
}  // namespace exporter::slurm
