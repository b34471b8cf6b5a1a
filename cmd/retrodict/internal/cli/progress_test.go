package cli

import (
	"bytes"
	"sync"
	"testing"

	"github.com/vbauerster/mpb/v8"
)

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestProgressIsSetFromManyThreads(t *testing.T) {
	halfway, writes := make(chan struct{}), 0
	reached := sync.OnceFunc(func() { close(halfway) })
	screen := writerFunc(func(text []byte) (int, error) {
		if writes++; bytes.Contains(text, []byte("50 %")) {
			reached()
		}
		return len(text), nil
	})
	bar := showProgress("solving", 0, mpb.WithOutput(screen), mpb.WithAutoRefresh())
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			bar.set(0.5)
			<-halfway
			bar.stop()
		})
	}
	workers.Wait()
	if writes == 0 { // unguarded, since nothing is drawn after stop
		t.Error("the bar was not drawn")
	}
}
