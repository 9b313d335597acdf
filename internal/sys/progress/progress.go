// Package progress tells the user how a long run is going.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// Meter reports on one stage, but only once the stage has proved slow.
type Meter struct {
	mutex       sync.Mutex
	done, total float64
	stop, gone  chan struct{}
}

// Start begins a stage of total steps. A terminal gets one line that is redrawn,
// and a log a new line now and then.
func Start(w io.Writer, stage string, total int) *Meter {
	m := &Meter{total: float64(total), stop: make(chan struct{}), gone: make(chan struct{})}
	interval, format, erase := 15*time.Second, "digate: %s\n", ""
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		interval, format, erase = time.Second, "\r\x1b[K%s", "\r\x1b[K"
	}
	go func() {
		defer close(m.gone)
		started, ticker, shown := time.Now(), time.NewTicker(interval), false
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				fmt.Fprintf(w, format, m.line(stage, time.Since(started)))
				shown = true
			case <-m.stop:
				if shown {
					fmt.Fprint(w, erase)
				}
				return
			}
		}
	}()
	return m
}

func (m *Meter) line(stage string, elapsed time.Duration) string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	line := fmt.Sprintf("%s: %d of %d done after %v", stage, int(min(m.done+1e-6, m.total)), int(m.total), elapsed.Round(time.Second))
	if m.done > 0 && m.done < m.total {
		left := time.Duration(float64(elapsed) * (m.total - m.done) / m.done)
		line += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	return line
}

// Step is one step of a stage, which may be done bit by bit.
type Step struct {
	meter *Meter
	done  float64
}

// Step begins a step.
func (m *Meter) Step() *Step { return &Step{meter: m} }

// Advance records that a further fraction of the step is done.
func (s *Step) Advance(fraction float64) {
	s.meter.mutex.Lock()
	defer s.meter.mutex.Unlock()
	fraction = min(fraction, 1-s.done)
	s.done += fraction
	s.meter.done += fraction
}

// Finish records that all of the step is done.
func (s *Step) Finish() { s.Advance(1) }

// Stop ends the stage.
func (m *Meter) Stop() {
	close(m.stop)
	<-m.gone
}
