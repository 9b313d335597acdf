//go:build linux

package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/digate/digate/internal/testkit"
)

// source is a real input, as the text of a file that includes it.
type source struct{ name, text string }

var (
	duktape  = source{"duktape.c", `#include "/usr/share/duktape/duktape.c"`}
	stbImage = source{"stb_image.c", "#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>"}
	stbPNG   = source{"stb_png.c", "#define STBI_ONLY_PNG\n" + stbImage.text}
	trueType = source{"stb_truetype.c", "#define STB_TRUETYPE_IMPLEMENTATION\n#include <stb/stb_truetype.h>"}
	xxHash   = source{"xxhash.c", "#define XXH_STATIC_LINKING_ONLY\n#define XXH_IMPLEMENTATION\n#include <xxhash.h>"}
	format   = source{"fmt.cpp", "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\nstd::string show(double x, int n) { return fmt::format(\"{} {}\", x, n); }"}
	tiny     = source{"tiny.c", "int next(int);\nint sum(int n) {\n  int total = 0;\n  for (int i = 0; i < n; i++)\n    total += next(i);\n  return total;\n}"}
)

var containers = source{"containers.cpp", `#include <algorithm>
#include <map>
#include <string>
#include <vector>
std::vector<int> ranks(const std::vector<std::string> &words) {
  std::map<std::string, int> counts;
  for (const std::string &word : words)
    counts[word]++;
  std::vector<int> sorted;
  for (const auto &entry : counts)
    sorted.push_back(entry.second);
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}`}

// write puts sources in a new folder.
func write(b *testing.B, sources ...source) string {
	dir := b.TempDir()
	for _, s := range sources {
		if err := os.WriteFile(filepath.Join(dir, s.name), []byte(s.text+"\n"), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	return dir
}

// shell runs a command line in dir, and returns how long it took and its output.
func shell(b *testing.B, dir, line string) (time.Duration, string) {
	command := exec.CommandContext(b.Context(), "bash", "-c", line)
	command.Dir = dir
	started := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%.2000s", line, err, output)
	}
	return time.Since(started), string(output)
}

// timed runs digate, which must reach a verdict.
func timed(b *testing.B, dir string, args ...string) (time.Duration, testkit.Outcome) {
	testkit.Binary(b)
	started := time.Now()
	outcome := testkit.Digate(b, dir, args...)
	if outcome.Status > 1 {
		b.Fatalf("digate %s: status %d\n%.2000s%s", strings.Join(args, " "), outcome.Status, outcome.Stdout, outcome.Stderr)
	}
	return time.Since(started), outcome
}

func decode[T any](b *testing.B, outcome testkit.Outcome) (value T) {
	if err := json.Unmarshal([]byte(outcome.Stdout), &value); err != nil {
		b.Fatal(err)
	}
	return value
}
