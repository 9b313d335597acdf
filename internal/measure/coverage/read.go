package coverage

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/digate/digate/internal/debuginfo/dwarf"
	"github.com/digate/digate/internal/debuginfo/objfile"
	"github.com/digate/digate/internal/debuginfo/span"
	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/internal/measure"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/snapshot"
)

// ErrNoDebugInfo is matched by the error for code or data without DWARF.
var ErrNoDebugInfo = dwarf.ErrNoDebugInfo

// Read measures an object, a program, a library or an archive.
func Read(path string) (snapshot.Metrics, *Detail, error) {
	in, err := objfile.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()
	totals, detail, err := read(in)
	if err != nil {
		return nil, nil, err
	}
	if err := detail.checkWork(); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", escape.Plain(path), err)
	}
	metrics := totals.Metrics()
	pairs, available := detail.countStops()
	metrics[metricStopPairs], metrics[metricStopsAvailable] = float64(pairs), float64(available)
	return metrics, detail, nil
}

// take is Read, with what the unit's sources and the compiler's remarks add.
func take(_ context.Context, job measure.Job) (snapshot.Metrics, *Detail, error) {
	products := job.Outputs
	metrics, detail, err := Read(products.Object)
	if err == nil && job.Compiler != nil {
		detail.SourceDigests = digestSources(job, detail.Files)
	}
	if err == nil && products.Remarks != "" {
		detail.InlinedBare = inlinedBare(products.Remarks, job.Compiler.Identity().HidesDeletedCallees())
	}
	return metrics, detail, err
}

func read(in *objfile.Input) (*locstats.Totals, *Detail, error) {
	totals, shares := &locstats.Totals{}, make([][]*Detail, len(in.Members))
	err := locstats.Each(in, dwarf.Options{}, func(member int, f *objfile.File, data *dwarf.Data) (err error) {
		shares[member], err = readFile(totals, f, data, len(in.Members) > 1)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return totals, merge(slices.Concat(shares...)), nil
}

// readFile returns the shares of one object's Detail. Data may be nil.
func readFile(totals *locstats.Totals, f *objfile.File, data *dwarf.Data, inArchive bool) (shares []*Detail, err error) {
	// A stripped program's symbols are in its debug file.
	symbols := f
	if data != nil {
		symbols = data.File
	}
	s := &source{qualify: inArchive, sequences: map[*dwarf.Unit]func() (*sequences, error){}}
	if s.functions, err = symbols.Functions(); err != nil {
		return nil, err
	}
	if s.code, err = f.Code(); err != nil {
		return nil, err
	}
	var described []dwarf.Range
	if data != nil {
		s.survey(data)
		var collectors []*collector
		if collectors, err = locstats.Count(totals, data, func() *collector { return newCollector(s) }); err != nil {
			return nil, err
		}
		for _, c := range collectors {
			share := c.detail
			shares, described = append(shares, &share), append(described, c.described...)
		}
	}
	rest, err := s.undescribed(symbols, span.Merge(described))
	return append(shares, rest), err
}

func (s *source) survey(data *dwarf.Data) {
	compileUnits := 0
	for _, u := range data.Units {
		if s.infoSize += u.Size(); u.Root.Tag != dwarf.TagPartialUnit {
			compileUnits++
		}
	}
	s.qualify = s.qualify || compileUnits > 1
}

// undescribed lists the code that has no debug info, and all the data.
func (s *source) undescribed(f *objfile.File, described []dwarf.Range) (*Detail, error) {
	rest := &Detail{Files: []string{""}}
	var end uint64
	for _, function := range s.functions {
		if function.Addr < end || function.Size > math.MaxUint32 || span.Contains(described, function.Addr) {
			continue
		}
		end = function.Addr + function.Size
		body := Body{Symbol: symbolName(function), Size: uint32(function.Size)}
		if digest, ok := s.code.Digest(function.Addr, function.Size); ok {
			body.Code = walk.Mix(0, digest)
		}
		rest.Bodies = append(rest.Bodies, body)
	}
	variables, err := f.Variables()
	for _, variable := range variables {
		rest.Undescribed = append(rest.Undescribed, symbolName(variable))
	}
	return rest, err
}

func symbolName(symbol *objfile.Symbol) string { return validText(objfile.StableName(symbol.Name)) }
