package test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/digate/digate/internal/testkit"
)

// example is a command in the manual, with the folder that it runs in and its output.
var example = regexp.MustCompile("(?s)<!-- in (\\S+) -->\n```console\n\\$ digate ([^\n]*)\n(.*?)```")

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(testkit.Path("docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("there is no manual", err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, testkit.Path("README.md"), testkit.Path("CHANGELOG.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func TestTheManualsExamplesPrintWhatItSays(t *testing.T) {
	t.Parallel()
	for path, text := range pages(t) {
		for _, match := range example.FindAllStringSubmatch(text, -1) {
			outcome := testkit.Digate(t, testkit.Path(match[1]), strings.Fields(match[2])...)
			printed := strings.Split(outcome.Stdout, "\n")
			for line := range strings.SplitSeq(strings.TrimSpace(match[3]), "\n") {
				if at := slices.Index(printed, line); at >= 0 {
					printed = printed[at+1:]
				} else if line != "..." {
					t.Errorf("%s: digate %s does not print %q:\n%s", filepath.Base(path), match[2], line, outcome.Stdout+outcome.Stderr)
				}
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	texts := pages(t)
	link, punctuation := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for path, text := range texts {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			headings := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(texts[target]), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains(headings, "#-"+match[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", filepath.Base(path), match[0])
			}
		}
	}
}
