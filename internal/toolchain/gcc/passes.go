package gcc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus"
	"github.com/digate/digate/internal/sys/proc"
	"github.com/digate/digate/internal/toolchain"
)

// lastPass turns bindings into the locations that the DWARF gets.
const lastPass = "rtl-vartrack"

// pass is one place in the pipeline, named as -fdisable- names it.
type pass struct {
	name string
	// on is whether it runs on a plain function; more may run on others.
	on bool
}

// passes lists, in order, the passes that can dump code.
func (g *GCC) passes(ctx context.Context, unit corpus.Unit) ([]pass, error) {
	output, err := g.execContext.RunDriver(ctx, proc.Command{Dir: unit.WorkDir(), Stdin: []byte("int probe(void) { return 0; }\n"),
		Args: append(g.driver(unit), "-fdump-passes", "-S", "-o", "-", "-x", string(unit.Language()), "-")})
	return readPasses(string(output.Stderr)), err
}

func readPasses(listing string) []pass {
	var passes []pass
	for line := range strings.Lines(listing) {
		title, state, found := strings.Cut(line, ":")
		kind, title, _ := strings.Cut(strings.TrimSpace(title), "-")
		if !found || kind != "tree" && kind != "rtl" {
			continue
		}
		// A pass called "rtl pre" dumps as "pre".
		name := kind + "-" + title[strings.LastIndexByte(title, ' ')+1:]
		on := strings.Contains(state, "ON") && !strings.Contains(state, "FORCED_OFF")
		if passes = append(passes, pass{name, on}); name == lastPass {
			break
		}
	}
	return passes
}

// observer looks for watches in the dumps of one compiler and unit.
type observer struct {
	gcc      *GCC
	unit     corpus.Unit
	passes   []pass
	watchers []*watcher
	// seen has a sighting for each watcher, by pass. ran has the passes that
	// dumped any function.
	seen map[string][]sighting
	ran  map[string]bool
}

func (g *GCC) observer(ctx context.Context, unit corpus.Unit, watches []Watch) (*observer, error) {
	o := &observer{gcc: g, unit: unit, seen: map[string][]sighting{}, ran: map[string]bool{}}
	for _, watch := range watches {
		o.watchers = append(o.watchers, newWatcher(watch))
	}
	var err error
	if o.passes, err = g.passes(ctx, unit); err == nil && o.index(lastPass) < 0 {
		err = toolchain.Unsupported("GCC does not list its passes")
	}
	return o, err
}

func (o *observer) index(name string) int {
	return slices.IndexFunc(o.passes, func(p pass) bool { return p.name == name })
}

// observe dumps those of the passes that it has not seen yet. All the dumps of a
// large file would take gigabytes, so only some are on disk at a time.
func (o *observer) observe(ctx context.Context, wanted []string) error {
	const dumpsAtOnce = 48
	var names []string
	for _, p := range o.passes {
		if o.seen[p.name] == nil && slices.Contains(wanted, p.name) && !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	for batch := range slices.Chunk(names, dumpsAtOnce) {
		if err := o.dump(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (o *observer) dump(ctx context.Context, names []string) error {
	dir, remove, err := o.gcc.execContext.Scratch.Dir()
	if err != nil {
		return err
	}
	defer remove()
	_, err = o.gcc.frontEnd(ctx, o.unit, dumpFlags(dir, names, nil)...)
	if failure := toolchain.AsFailure(err); failure != nil {
		// GCC reads these flags before it loads plugins, and refuses their passes.
		refused := func(name string) bool { return bytes.Contains(failure.Stderr, []byte("-fdump-"+name+dumpDetails)) }
		_, err = o.gcc.frontEnd(ctx, o.unit, dumpFlags(dir, names, refused)...)
	}
	if err != nil {
		return err
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		kind, short, _ := strings.Cut(name, "-")
		if numbered, _ := filepath.Glob(filepath.Join(dir, "*"+kind[:1]+"."+short)); len(numbered) > 0 {
			path = numbered[0]
		}
		if err := o.read(name, path); err != nil {
			return fmt.Errorf("reading the dump of %s: %w", name, err)
		}
	}
	return nil
}

const dumpDetails = "-lineno-uid-blocks="

// dumpFlags dump passes into dir. A plugin's pass is dumped only along with all
// of its kind, and under a name of GCC's choice; the others are thrown away.
func dumpFlags(dir string, names []string, ofPlugin func(name string) bool) []string {
	flags := []string{"-S", "-o", filepath.Join(dir, "unit.s"), "-dumpdir", dir + string(filepath.Separator)}
	for _, name := range names {
		if kind, _, _ := strings.Cut(name, "-"); ofPlugin != nil && ofPlugin(name) {
			flags = slices.Insert(flags, 0, "-fdump-"+kind+"-all"+dumpDetails+os.DevNull)
		} else {
			flags = append(flags, "-fdump-"+name+dumpDetails+filepath.Join(dir, name))
		}
	}
	return flags
}

func (o *observer) read(name, path string) error {
	seen := make([]sighting, len(o.watchers))
	o.seen[name] = seen
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	return readDump(file, func(b *body) {
		o.ran[name] = true
		for i, w := range o.watchers {
			w.look(b, &seen[i])
		}
	})
}
