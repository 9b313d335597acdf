//go:build linux

package test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/digate/digate/finding"
	"github.com/digate/digate/internal/testkit"
)

// snapshotWith has one record, whose coverage is the detail. Noise comes before it,
// and is what keeps the file from being too small for its contents.
func snapshotWith(noise int, detail string) string {
	random := make([]byte, noise)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	return string(encoder.EncodeAll(fmt.Appendf(nil, `{"manifest":{"version":1,"units":1,"compiler":"%x"}}
{"unit":{"name":"a","object":"b","measurements":{"coverage":{"status":"measured","detail":{"version":1,%s}}}}}
{"end":1}`, random, detail), nil))
}

func TestInputPastALimitIsRefusedUnderACap(t *testing.T) {
	var groups []string
	for i := range 20000 {
		groups = append(groups, fmt.Sprintf(`"g%d": {"counter.c%[1]d": 1}`, i))
	}
	aliases := "version: 1\nwaivers: &a0 [{rule: x}]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	const result = `{"version": 1, "verdict": "pass", "units": 1, `
	w := newWorkspace(t, "loops.c", loops, "plain.yml", "version: 1",
		"bomb.snapshot", snapshotWith(0, `"files":["`+strings.Repeat("a", 100<<20)+`"]`),
		"empty.snapshot", snapshotWith(1<<16, `"bodies":[`+strings.Repeat("{},", 15<<20)+"{}]"),
		"zeros.snapshot", snapshotWith(1<<16, `"bodies":[`+strings.Repeat("0,", 20<<20)+"0]"),
		"deep.snapshot", snapshotWith(0, `"bodies":`+strings.Repeat("[", 1<<20)),
		"many.json", result+`"findings": [`+strings.Repeat("{},", 5<<20)+"{}]}",
		"deep.json", result+`"findings": `+strings.Repeat("[", 1<<20),
		"wide.json", result+`"head": {"totals": {`+strings.Join(groups, ",")+"}}}",
		"aliases.yml", aliases+"build: *a60",
		"deep.yml", "version: 1\ncorpus: "+strings.Repeat("[", 100000),
		"endless.yml", "version: 1\ncorpus: [{compile-commands: /dev/zero}]")
	w.shell("clang-19 -O2 -g -c loops.c; truncate -s 200M zeros; objcopy --update-section .debug_str=zeros loops.o; objcopy --compress-debug-sections=zlib loops.o bomb.o; rm zeros loops.o")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"stats bomb.o", 3, "bomb.o: .debug_str+0x0"},
		{"stats /dev/zero", 3, "not a regular file"},
		{"diff bomb.snapshot bomb.snapshot", 3, "bomb.snapshot: record 2: it expands to over 1000 times"},
		{"diff empty.snapshot empty.snapshot", 3, "empty.snapshot: record 2: "},
		{"diff zeros.snapshot zeros.snapshot", 3, "/bodies/0"},
		{"merge -o out deep.snapshot", 3, "deep.snapshot: record 2: "},
		{"report many.json", 3, "many.json: the result is larger than the limit"},
		{"report /dev/zero", 3, "larger than the limit"},
		{"report deep.json", 3, "deep.json: not a digate result"},
		{"report wide.json -c plain.yml", 3, "20000 groups"},
		{"measure -o out -c aliases.yml", 2, "aliases.yml: too large once its aliases are expanded"},
		{"measure -o out -c deep.yml", 2, "deep.yml:2: not valid YAML"},
		{"measure -o out -c /dev/zero", 2, "larger than the limit of 512 KiB"},
		{"measure -o out -c endless.yml --compiler clang-19", 3, "/dev/zero is not a file"},
		{"stats -j 99999999999 bomb.o", 2, "number of jobs"},
	} {
		// A gibibyte of memory, and a minute of CPU.
		output := w.shell(fmt.Sprintf("ulimit -d 1048576 -t 60; GITHUB_ACTIONS= %s %s 2>&1 || echo status $?", testkit.Binary(t), c.args))
		if !strings.Contains(output, c.want) || !strings.HasSuffix(output, fmt.Sprintln("status", c.status)) || len(output) > 2000 {
			t.Errorf("%s: want %q and status %d, got:\n%.600s", c.args, c.want, c.status, output)
		}
	}
}

// Head has other code than base, so that no rule for identical code can catch it.
func TestDamagedHeadNeverPasses(t *testing.T) {
	w := newWorkspace(t, "loops.c", loops)
	w.shell("cc='clang-19 -O2 -g -shared -nostdlib -fPIC -fno-semantic-interposition loops.c'; $cc -o base.so; $cc -o head.so" + lessInlining)
	w.digate(0, "diff", "base.so", "head.so")
	whole := []byte(w.read("head.so"))
	refused := func(damage string) {
		if outcome := testkit.Digate(t, w.dir, "diff", "base.so", "damaged.so"); outcome.Status != 1 && outcome.Status != 3 {
			t.Errorf("%s: %+v", damage, outcome)
		}
	}
	for size := 0; size < len(whole); size += 997 {
		w.write("damaged.so", string(whole[:size]))
		refused(fmt.Sprint("cut at ", size))
	}
	object, err := elf.NewFile(bytes.NewReader(whole))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range object.Sections {
		if !strings.HasPrefix(section.Name, ".debug_") {
			continue
		}
		for _, filler := range []string{"\x00", "\xff"} {
			w.write("damaged.so", string(whole[:section.Offset])+strings.Repeat(filler, int(section.Size))+string(whole[section.Offset+section.Size:]))
			refused(fmt.Sprintf("%s filled with %q", section.Name, filler))
		}
		w.write("damaged.so", strings.ReplaceAll(string(whole), section.Name+"\x00", ".xxxxx"+section.Name[6:]+"\x00"))
		refused(section.Name + " missing")
	}
}

func TestLossIsFoundInAFunctionThatLostItsLinkageName(t *testing.T) {
	w := newWorkspace(t, "loops.cpp", loops)
	w.shell("clang-19 -O2 -g -c loops.cpp -o base.o; " + testkit.Planted(t, "kill:last:scale:sample") + " -O2 -g -c loops.cpp -o head.o -mllvm -dwarf-linkage-names=Abstract" + lessInlining)
	w.finding(w.result(0, "diff", "base.o", "head.o"), finding.Finding{Rule: "variable-lost", Variable: "sample", Function: "scale"})
}
