//go:build linux

package debugger_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/debuginfo/debugger/debuggertest"
	"github.com/digate/digate/internal/testkit"
)

// subject has aggregates in pieces, bit-fields, floats, salvaged expressions, entry values, a
// tail call and an inlined frame.
const subject = `volatile long sink;
struct pair { int low; short high; };
struct flags { unsigned kind : 3; int level : 7; double weight; };
#define OUT __attribute__((noinline))
OUT void idle(void) { sink = 0; }
OUT void keep(const void *p) { sink = p != 0; }
static int twice(int half) {
  int whole = half * 2;
  sink = whole;
  idle();
  return whole + sink;
}
OUT long entered(long key, int small) {
  sink = key + small;
  idle();
  sink = 1;
  return 2;
}
OUT long forwarded(long key) {
  return entered(key + 1, -4);
}
OUT double mixed(struct pair p, float scale, int n) {
  struct pair q = {p.low + n, p.high};
  struct flags f = {5, -9, 0.25};
  int row[3] = {n, -n, 7};
  int unused = n * 3 - 1;
  long wide = n;
  unsigned char narrow = n;
  keep(&f);
  keep(row);
  double total = 0;
  for (int i = 0; i < 3; i++) {
    total += scale * twice(q.low + i);
    sink = q.high;
  }
  sink = n;
  return total;
}
int main(void) {
  struct pair p = {sink + 11, -12};
  sink = mixed(p, 1.5f, sink - 300);
  sink = entered(77, 3);
  sink = forwarded(40);
  return 0;
}
`

func TestReadsWhatGDBReads(t *testing.T) {
	t.Parallel()
	testkit.SkipIfShort(t)
	// gdb 13 finds entry values in clang's objects only with DWARF 4.
	for _, command := range []string{"gcc -O0", "gcc -O2", "gcc -Og -gdwarf-3", "clang-22 -O0", "clang-22 -O2 -gdwarf-4", "clang-16 -O1 -gdwarf-4"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "subject.c"), []byte(subject), 0o600); err != nil {
				t.Fatal(err)
			}
			compiler := exec.CommandContext(t.Context(), "sh", "-c", command+" -g -no-pie -fno-pie subject.c -o subject")
			compiler.Dir = dir
			if output, err := compiler.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			path := filepath.Join(dir, "subject")
			ours, theirs := debuggertest.Read(t, path, "subject.c", 10), debuggertest.ReadWithGDB(t, path, "subject.c", 10)
			if len(ours) != len(theirs) {
				t.Fatalf("%d stops, where gdb has %d", len(ours), len(theirs))
			}
			compared := 0
			for i := range ours {
				read, wanted := strings.Fields(ours[i]), strings.Fields(theirs[i])
				// gdb 13 has no entry value for a vector register of clang's.
				if !strings.Contains(theirs[i], "scale=") {
					read = slices.DeleteFunc(read, func(word string) bool { return word == "scale=1069547520" })
				}
				// It also shows zeros for what comes after a variable's last piece.
				if !strings.Contains(ours[i], "q.high=") {
					wanted = slices.DeleteFunc(wanted, func(word string) bool { return word == "q.high=0" })
				}
				slices.Sort(read)
				if slices.Sort(wanted); !slices.Equal(read, wanted) {
					t.Errorf("read %v,\nwhere gdb has %v", read, wanted)
				}
				compared += len(read) - 1
			}
			if compared < 100 {
				t.Errorf("only %d values were compared", compared)
			}
		})
	}
}
