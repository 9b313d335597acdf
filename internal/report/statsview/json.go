package statsview

import (
	"io"

	"github.com/digate/digate/internal/debuginfo/stats/locstats"
	"github.com/digate/digate/internal/debuginfo/stats/walk"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/snapshot"
)

type document struct {
	Version int        `json:"version"`
	Files   []jsonFile `json:"files"`
}

type jsonFile struct {
	File string `json:"file"`
	// Metrics and Sections are of the whole file, and the rest of the selection.
	Metrics        snapshot.Metrics  `json:"metrics"`
	Sections       map[string]uint64 `json:"sections,omitempty"`
	ScopeBytes     uint64            `json:"scope_bytes"`
	CoveredBytes   uint64            `json:"covered_bytes"`
	Buckets        []bucket          `json:"buckets"`
	WorstFunctions []locstats.Row    `json:"worst_functions,omitempty"`
	WorstVariables []locstats.Row    `json:"worst_variables,omitempty"`
}

type bucket struct {
	Coverage  string `json:"coverage"`
	Variables uint64 `json:"variables"`
}

func describe(f File) jsonFile {
	c := f.Selection.Of(f.Totals)
	entry := jsonFile{
		File: f.Path, Metrics: f.Metrics(), Sections: f.Sections, ScopeBytes: c.ScopeBytes, CoveredBytes: c.CoveredBytes,
		WorstFunctions: f.WorstFunctions, WorstVariables: f.WorstVariables,
	}
	for _, m := range locstats.Declarations() {
		if m.Percent() && entry.Metrics[m.Per] > 0 {
			entry.Metrics[m.Name] = 100 * entry.Metrics[m.Of] / entry.Metrics[m.Per]
		}
	}
	for index, count := range c.Buckets {
		entry.Buckets = append(entry.Buckets, bucket{walk.BucketLabel(index), count})
	}
	return entry
}

// JSON writes one document for all the files.
func JSON(w io.Writer, files []File) error {
	doc := document{Version: 1}
	for _, f := range files {
		doc.Files = append(doc.Files, describe(f))
	}
	return escape.JSON(w, doc, "  ")
}
