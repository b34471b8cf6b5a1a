package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

func TestNestedTasksRunOnceAndWorkersNeverOverlap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for range 200 {
		var runs [20][37]int
		For(len(runs), func(_, outer int) {
			busy := make([]atomic.Bool, Workers())
			Ranges(len(runs[outer]), 5, func(worker, from, to int) {
				if busy[worker].Swap(true) {
					t.Error("two tasks share a worker")
				}
				for i := from; i < to; i++ {
					runs[outer][i]++
				}
				busy[worker].Store(false)
			})
		})
		for _, row := range runs {
			for _, count := range row {
				if count != 1 {
					t.Fatalf("a task ran %d times", count)
				}
			}
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	For(100, func(_, i int) {
		if i == 60 {
			panic("broken")
		}
	})
}
