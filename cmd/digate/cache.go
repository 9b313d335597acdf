package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/digate/digate/internal/build"
	"github.com/digate/digate/internal/sys/cache"
	"github.com/digate/digate/internal/textutil/escape"
	"github.com/digate/digate/internal/textutil/phrase"
)

type cacheCommand struct {
	Do string `arg:"" optional:"" enum:"show,clear" default:"show" help:"show (the default) or clear."`
}

func (cacheCommand) Help() string {
	return `DIGATE_CACHE moves the cache. Baselines are not kept in it.

Examples:
  digate cache
  digate cache clear`
}

func (c *cacheCommand) Run(s *session) error {
	store, err := cache.Open()
	if err != nil {
		return err
	}
	if c.Do == "clear" {
		if err := errors.Join(store.Clear(), build.RemoveIdleCheckouts(store.Dir)); err != nil {
			return err
		}
	}
	results, resultBytes := store.Usage()
	checkouts, checkoutBytes := build.CheckoutUsage(store.Dir)
	_, err = fmt.Fprintf(s.stdout, "%s\n  %s: %s of at most %s\n  %s of base: %s\n", escape.Plain(store.Dir),
		phrase.Count(results, "result"), humanize.IBytes(uint64(resultBytes)), humanize.IBytes(cache.DefaultLimit),
		phrase.Count(checkouts, "checkout"), humanize.IBytes(uint64(checkoutBytes)))
	return err
}
