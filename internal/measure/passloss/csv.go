package passloss

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/toolchain/llvm"
)

// ownHeader names the columns that follow debugify's.
var ownHeader = []string{"Pipeline name", "Runs on", "# of empty locations", "# of dropped variables", "# of instructions", "# of values"}

// WriteCSV writes debugify's columns, then digate's own.
func (t *Table) WriteCSV(w io.Writer) error {
	ratio := func(missing, expected int) string {
		if expected == 0 {
			return ""
		}
		return strconv.FormatFloat(float64(missing)/float64(expected), 'e', 6, 64)
	}
	records := [][]string{slices.Concat(llvm.ExportHeader, ownHeader)}
	for _, row := range t.Rows {
		dropped := ""
		if t.CountsDrops {
			dropped = strconv.Itoa(row.Dropped)
		}
		records = append(records, []string{
			escape.Cell(row.Class), strconv.Itoa(row.MissingValues), strconv.Itoa(row.MissingLines),
			ratio(row.MissingValues, row.Values), ratio(row.MissingLines, row.Instructions),
			escape.Cell(row.Pass), string(row.Scope), strconv.Itoa(row.Empty), dropped, strconv.Itoa(row.Instructions), strconv.Itoa(row.Values),
		})
	}
	return csv.NewWriter(w).WriteAll(records)
}

// Limits on a CSV file; opt's have about a hundred rows.
const (
	maxCSVBytes = 16 << 20
	maxCSVRows  = 10000
)

// headerLine finds the header, below any title, by the column that every table has.
var headerLine = regexp.MustCompile(`(?im)^(?:.*([,;\t|]))?[" ]*pass[ _]+name[" ]*([,;\t|]|$)`)

// totalRow is the name of a row that a person added below the passes.
var totalRow = regexp.MustCompile(`(?i)^((grand|sub) ?)?(totals?|sum|average|mean)\b`)

// ReadCSV reads what opt's -debugify-export or WriteCSV wrote, also once a
// spreadsheet has saved it. The name is used in errors.
func ReadCSV(name string, r io.Reader) (*Table, error) {
	tooLarge := fmt.Errorf("%s: larger than the limit of %d MiB or %d rows", name, maxCSVBytes>>20, maxCSVRows)
	limited := &io.LimitedReader{R: r, N: maxCSVBytes + 1}
	decoded, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if limited.N == 0 {
		return nil, tooLarge
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	at := headerLine.FindStringIndex(text)
	if at == nil {
		return nil, fmt.Errorf("%s: no line has the header that opt writes, %q", name, strings.Join(llvm.ExportHeader, ","))
	}
	reader := csv.NewReader(strings.NewReader(strings.Repeat("\n", strings.Count(text[:at[0]], "\n")) + text[at[0]:]))
	separators := headerLine.FindStringSubmatch(text[at[0]:at[1]])
	reader.Comma = rune(cmp.Or(separators[2], separators[1], ",")[0])
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, reader.Comma != '\t'
	table := &Table{Imported: true}
	var header columns
	for {
		fields, err := reader.Read()
		switch {
		case len(table.Rows) > maxCSVRows:
			return nil, tooLarge
		case errors.Is(err, io.EOF) && len(table.Rows) == 0:
			return nil, fmt.Errorf("%s: no passes; opt skips input that already has debug info, unless given -strip-debug", name)
		case errors.Is(err, io.EOF):
			return table, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", name, err)
		case header == nil:
			header, err = readHeader(fields)
		case strings.TrimSpace(strings.Join(fields, "")) != "":
			err = table.addRecord(header, fields)
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
	}
}

// columns are a file's headings, in lower case.
type columns []string

func heading(text string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, "_", " "))), " ")
}

func readHeader(fields []string) (columns, error) {
	var header columns
	for _, field := range fields {
		header = append(header, heading(field))
	}
	for _, needed := range llvm.ExportHeader[:3] {
		first := slices.Index(header, heading(needed))
		if first < 0 || slices.Contains(header[first+1:], heading(needed)) {
			return nil, fmt.Errorf("the header must have one column %q", needed)
		}
	}
	return header, nil
}

// cell is empty if there is no such column.
func (c columns) cell(fields []string, name string) string {
	if index := slices.Index(c, heading(name)); index >= 0 && index < len(fields) {
		return strings.TrimSpace(fields[index])
	}
	return ""
}

// rejoin mends a pass's name that has commas, which opt does not quote. The parts of
// such a name are inside angle brackets.
func (c columns) rejoin(fields []string) []string {
	name := slices.Index(c, heading(llvm.ExportHeader[0]))
	depth := 0
	for end := name; end < len(fields); end++ {
		if depth += strings.Count(fields[end], "<") - strings.Count(fields[end], ">"); depth <= 0 {
			parts := slices.Clone(fields[name : end+1])
			for i, part := range parts {
				parts[i] = strings.TrimSpace(part)
			}
			return slices.Concat(fields[:name], []string{strings.Join(parts, ", ")}, fields[end+1:])
		}
	}
	return fields
}

func (t *Table) addRecord(header columns, fields []string) error {
	fields = header.rejoin(fields)
	var named []string
	for _, name := range llvm.ExportHeader {
		named = append(named, header.cell(fields, name))
	}
	isTotal := func(field string) bool { return totalRow.MatchString(strings.TrimSpace(field)) }
	if isTotal(named[0]) || named[0] == "" && slices.ContainsFunc(fields, isTotal) || heading(named[0]) == heading(llvm.ExportHeader[0]) {
		return nil
	}
	if len(fields) > len(header) && strings.TrimSpace(strings.Join(fields[len(header):], "")) != "" {
		return fmt.Errorf("%d columns where the header has %d", len(fields), len(header))
	}
	exported, err := llvm.ParseExported(named)
	row := Row{Pass: cmp.Or(header.cell(fields, ownHeader[0]), exported.Class), Class: exported.Class, Scope: llvm.Scope(header.cell(fields, ownHeader[1])),
		MissingLines: exported.MissingLines, MissingValues: exported.MissingValues, Instructions: exported.Instructions}
	if err == nil && slices.Contains(header, heading(ownHeader[2])) {
		row.Empty, err = llvm.ParseCount(header.cell(fields, ownHeader[2]))
	}
	t.Add(&Table{Rows: []Row{row}})
	return err
}

// Align makes two tables comparable when either came from opt, which knows only
// class names, module and function passes, and missing lines and values.
func Align(a, b *Table) {
	fromOpt := func(t *Table) bool { return !slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Scope != "" }) }
	if fromOpt(b) {
		a, b = b, a
	}
	if !fromOpt(a) || fromOpt(b) {
		return
	}
	b.CountsDrops = false
	b.Rows = slices.DeleteFunc(b.Rows, func(r Row) bool { return r.Scope != llvm.ModuleScope && r.Scope != llvm.FunctionScope })
	for i := range b.Rows {
		b.Rows[i].Empty, b.Rows[i].Dropped = 0, 0
		if index := slices.IndexFunc(a.Rows, func(r Row) bool { return r.Class == b.Rows[i].Class }); index >= 0 {
			a.Rows[index].Pass = b.Rows[i].Pass
		}
	}
}
