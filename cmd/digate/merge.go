package main

import (
	"io"

	"github.com/digate/digate/snapshot"
)

type mergeCommand struct {
	Output string   `short:"o" required:"" placeholder:"SNAPSHOT" help:"The snapshot to write."`
	Shards []string `arg:"" name:"shard" help:"Every shard of one run, in any order."`
}

func (mergeCommand) Help() string {
	return `Examples:
  digate merge -o head.snapshot part1.snapshot part2.snapshot`
}

func (c *mergeCommand) Run(s *session) error {
	return s.saveSnapshot(c.Output, func(w io.Writer) (snapshot.Summary, error) { return snapshot.Merge(w, c.Shards) })
}
