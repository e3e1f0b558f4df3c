#include <gmock/gmock.h>

#include "surereel/probe.h"

namespace surereel {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Report refused() {
  Report report;
  report.ok = false;
  report.libraries = {{"swscale", "5.7.100", "5.5.100", "/a\x1b[2J\"\xff/libswscale.so"}};
  report.decoders = {{"h264", "h264"}, {"av1", std::nullopt}, {"vp9", "libvpx-vp9"}};
  report.findings = {{"some-id", Severity::Refuse, std::string(120, 'x') + " tail", "Upgrade."}};
  return report;
}

TEST(ReportText, ShowsTheVerdictAndKeepsPathsAsText) {
  EXPECT_THAT(to_text(refused()),
              AllOf(HasSubstr("REFUSED"), HasSubstr("(built for 5.5.100)"),
                    HasSubstr("h264, av1 (missing), vp9 (libvpx-vp9)"),
                    HasSubstr("refuse      some-id\n"), HasSubstr("x\n            tail\n"),
                    HasSubstr(R"(/a\x1b[2J"\xff/)"), Not(HasSubstr("\x1b"))));
}

TEST(ReportJson, HasAFormatAndKeepsPathsAsText) {
  EXPECT_THAT(to_json(refused()),
              AllOf(HasSubstr(R"("format": 1)"), HasSubstr(R"("ok": false)"),
                    HasSubstr(R"("av1": null)"), HasSubstr(R"("severity": "refuse")"),
                    HasSubstr(R"("/a\u001b[2J\"\ufffd/libswscale.so")")));
}

}  // namespace
}  // namespace surereel
