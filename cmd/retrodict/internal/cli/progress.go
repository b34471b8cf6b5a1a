package cli

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

const (
	progressDelay = time.Second
	progressSteps = 1000
)

// progress is a bar on standard error. It shows only on a terminal, and only once the work has taken a second.
type progress struct {
	steps atomic.Int64
	// stop erases the bar. Call it before printing; further calls do nothing.
	stop func()
}

func startProgress(cmd *cobra.Command, label string) *progress {
	if _, ok := screen(cmd.ErrOrStderr()); !ok {
		return &progress{stop: func() {}}
	}
	return showProgress(label, progressDelay, mpb.WithOutput(cmd.ErrOrStderr()))
}

func showProgress(label string, delay time.Duration, options ...mpb.ContainerOption) *progress {
	p, finished := &progress{}, make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { p.draw(label, delay, options, finished) })
	p.stop = sync.OnceFunc(func() {
		close(finished)
		drawing.Wait()
	})
	return p
}

// set takes the share of the work that is done, from 0 to 1. It fits retrodict.Settings.Progress.
func (p *progress) set(done float64) { p.steps.Store(int64(math.Round(done * progressSteps))) }

func (p *progress) draw(label string, delay time.Duration, options []mpb.ContainerOption, finished <-chan struct{}) {
	start := time.Now()
	select {
	case <-finished:
		return
	case <-time.After(delay):
	}
	bars := mpb.New(append(options, mpb.WithWidth(40))...)
	// The extra step keeps the bar from completing, so that it can be erased.
	bar := bars.AddBar(progressSteps+1,
		mpb.PrependDecorators(decor.Name(label+" ")),
		mpb.AppendDecorators(decor.Percentage(), decor.Name("  "), decor.NewElapsed(decor.ET_STYLE_GO, start)))
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		bar.SetCurrent(min(max(p.steps.Load(), 0), progressSteps))
		select {
		case <-ticker.C:
		case <-finished:
			bar.Abort(true)
			bars.Wait()
			return
		}
	}
}
