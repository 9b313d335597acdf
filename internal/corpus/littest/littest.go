// Package littest lists the runs in LLVM's lit tests, each as a unit.
package littest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/digate/digate/internal/corpus/input"
	"github.com/digate/digate/internal/corpus/lit"
	"github.com/digate/digate/internal/sys/disk"
)

// Kind takes the groups that name lit tests, or directories of them.
var Kind = input.Kind{Takes: func(g input.Group) bool { return len(g.Lit) > 0 }, List: listUnits}

// These are config.suffixes and config.excludes of LLVM's lit.cfg.py.
var (
	testSuffixes  = []string{".ll", ".mir", ".test", ".c", ".s", ".txt", ".yaml"}
	excludedNames = []string{"Inputs", "CMakeLists.txt", "README.txt", "LICENSE.txt"}
)

func isTest(path string) bool {
	isExcluded := func(name string) bool { return slices.Contains(excludedNames, name) }
	return slices.Contains(testSuffixes, filepath.Ext(path)) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), isExcluded)
}

// listUnits returns no unit unless some test of the group runs opt or llc.
func listUnits(group input.Group, place input.Place) ([]input.Unit, error) {
	root, err := filepath.Abs(place.Root)
	if err != nil {
		return nil, err
	}
	var testPaths []string
	for _, path := range group.Lit {
		found, err := findTests(disk.Resolve(root, path))
		if err != nil {
			return nil, err
		}
		testPaths = append(testPaths, found...)
	}
	tests, err := input.FromFiles(root, testPaths, nil, "")
	if err != nil {
		return nil, err
	}
	var units []input.Unit
	configs := localConfigs{}
	for _, test := range group.Kept(tests) {
		runs, err := readUnits(test, test.Path(), configs)
		if err != nil {
			return nil, err
		}
		units = append(units, runs...)
	}
	if !slices.ContainsFunc(units, func(unit input.Unit) bool { return unit.Lit.Unusable != lit.NoTool }) {
		return nil, nil
	}
	return units, nil
}

// findTests returns path if it is a file, and the tests under it if it is a directory.
func findTests(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var tests []string
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isTest(name) {
			tests = append(tests, filepath.Join(path, name))
		}
		return err
	})
	return tests, err
}

// Contains reports whether group has the test at file, a slash-separated path from the root.
func Contains(group input.Group, file string) bool {
	return !input.MatchesAny(group.Exclude, file) && slices.ContainsFunc(group.Lit, func(directory string) bool {
		relative, err := filepath.Rel(directory, file)
		return err == nil && (relative == "." || filepath.IsLocal(relative) && isTest(relative))
	})
}

// ListBaseUnits returns the runs of base's version of the test at file. copyPath holds that version.
func ListBaseUnits(root, file, copyPath, groupName string) ([]input.Unit, error) {
	units, err := readUnits(input.Unit{Name: file, Dir: root, Source: filepath.FromSlash(file)}, copyPath, localConfigs{})
	for i := range units {
		units[i].Group = groupName
		units[i].Lit.AsInBase = true
	}
	return units, err
}

// ListRequiredTargets returns, in lower case, the back ends that the runs of the test at file
// require. For a test that cannot be read, they are those that its directory requires.
func ListRequiredTargets(root, file string) []string {
	test := input.Unit{Name: file, Dir: root, Source: filepath.FromSlash(file)}
	configs := localConfigs{}
	conditions := slices.Clone(configs.getConditions(filepath.Dir(test.Path())))
	// Listing the corpus reports a malformed test.
	units, _ := readUnits(test, test.Path(), configs)
	for _, unit := range units {
		if unit.Lit.Unusable == "" {
			conditions = append(conditions, unit.Lit.Conditions...)
		}
	}
	var targets []string
	for _, condition := range conditions {
		targets = append(targets, condition.ListTargets()...)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// readUnits returns a unit for each run of test, whose text is at textPath.
func readUnits(test input.Unit, textPath string, configs localConfigs) ([]input.Unit, error) {
	text, err := lit.Read(textPath)
	if err != nil {
		return nil, err
	}
	runs, err := lit.Parse(filepath.Base(test.Source), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", test.Name, err)
	}
	units := make([]input.Unit, len(runs))
	for i, run := range runs {
		run.Conditions = slices.Concat(configs.getConditions(filepath.Dir(test.Path())), run.Conditions)
		name := fmt.Sprintf("%s:%d", test.Name, run.Line)
		if run.Index > 0 {
			name += fmt.Sprintf(".%d", run.Index+1)
		}
		units[i] = input.Unit{Name: name, Dir: test.Dir, Source: test.Source, Lit: &input.LitRun{Run: run, Path: textPath}}
	}
	return units, nil
}

// localConfigs caches, by directory, the conditions of its lit.local.cfg and of its ancestors'.
type localConfigs map[string][]lit.Condition

func (configs localConfigs) getConditions(directory string) []lit.Condition {
	if conditions, found := configs[directory]; found || directory == filepath.Dir(directory) {
		return conditions
	}
	// Most directories have no such file.
	text, _ := lit.Read(filepath.Join(directory, "lit.local.cfg"))
	configs[directory] = slices.Concat(configs.getConditions(filepath.Dir(directory)), lit.ParseLocalConfig(text))
	return configs[directory]
}
