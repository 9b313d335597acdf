package passloss

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/digate/digate/internal/testkit"
	"github.com/digate/digate/internal/toolchain/llvm"
)

var exported = strings.Join(llvm.ExportHeader, ",") + "\nRequire<A, B>,0,0,nan,nan\nSROAPass,3,20,3.0e-02,2.0e-01\n"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	want := []Row{{Pass: "Require<A, B>", Class: "Require<A, B>"}, {Pass: "SROAPass", Class: "SROAPass", MissingValues: 3, MissingLines: 20, Instructions: 100}}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(exported)
	for name, text := range map[string]string{
		"as written": exported, "CRLF and a BOM": "\ufeff" + strings.ReplaceAll(exported, "\n", "\r\n"), "UTF-16": wide,
		"upper-case header": strings.Replace(exported, "Pass Name", "PASS NAME", 1), "empty rows": exported + ",,,,\n\n",
		"a title and a total": "Losses, March\n\n" + exported + "Total,3,20,,\n", "decimals": strings.Replace(exported, ",3,20,", ",3.0,20.00,", 1),
		"semicolons": strings.NewReplacer(",", ";", ".", ",").Replace(exported), "tabs": strings.ReplaceAll(exported, ",", "\t"),
		"other columns": "note,# of missing locations,Missing/Expected location ratio,# of missing debug values,Pass Name\n" +
			",0,,0,\"Require<A, B>\"\nworst,20,0.2,3,SROAPass\n",
	} {
		if table, err := ReadCSV("a.csv", strings.NewReader(text)); err != nil || !cmp.Equal(table.Rows, want) {
			t.Errorf("%s: %+v, %v", name, table, err)
		}
	}
	for text, want := range map[string]string{
		strings.Replace(exported, "values", "", 1):                 `a.csv:1: the header must have one column "# of missing debug values"`,
		"Title\n" + strings.Replace(exported, ",3,", ",3.000,", 1): `a.csv:4: "3.000" may be thousands`,
		strings.Replace(exported, ",3,", ",3.5,", 1):               `a.csv:3: "3.5" is not a count`,
		strings.Replace(exported, ",20,", ",x,", 1):                `a.csv:3: "x" is not a count`,
		strings.Join(llvm.ExportHeader, ","):                       "-strip-debug",
	} {
		if _, err := ReadCSV("a.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOwnCSVReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 100000)
		row := Row{Pass: "p", Class: rapid.StringMatching(`[A-Z][A-Za-z<>," ]*[a-z]`).Draw(t, "class"), Scope: llvm.LoopScope, Empty: count.Draw(t, "empty"),
			MissingLines: count.Draw(t, "lines"), MissingValues: count.Draw(t, "values"), Instructions: count.Draw(t, "instructions")}
		var text strings.Builder
		if err := (&Table{Rows: []Row{row}}).WriteCSV(&text); err != nil {
			t.Fatal(err)
		}
		if table, err := ReadCSV("a.csv", strings.NewReader(text.String())); err != nil || table.Rows[0] != row {
			t.Fatalf("%+v, %v from %s", table, err, &text)
		}
	})
}

func FuzzReadCSV(f *testing.F) {
	testkit.FuzzText(f, func(t *testing.T, text string) {
		if table, err := ReadCSV("a.csv", strings.NewReader(text)); err == nil && len(compare(table, table).Findings) > 0 {
			t.Errorf("%q differs from itself", text)
		}
	}, exported)
}
