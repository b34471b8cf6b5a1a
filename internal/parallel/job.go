package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// job is one call of For.
type job struct {
	task           func(worker, i int)
	tasks, workers int64
	next, left     atomic.Int64 // tasks handed out, and not finished
	seats          atomic.Int64 // helpers that have come
	failure        atomic.Pointer[any]
	done           chan struct{}
}

// Waking a sleeping thread takes as long as many a job. So a helper lingers after one, and takes the next on offer.
var (
	offer     atomic.Pointer[job]
	lingering atomic.Int64
)

// patience is how long a thread waits before it sleeps: a few times the cost of waking it.
const patience = 200 * time.Microsecond

func spinUntil(ready func() bool) bool {
	for start := time.Now(); !ready(); runtime.Gosched() {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

func help(j *job) {
	for j != nil {
		if seat := j.seats.Add(1); seat < j.workers {
			j.work(int(seat))
		}
		last := j
		fresh := func() bool {
			if j = offer.Load(); j == last {
				j = nil
			}
			return j != nil
		}
		lingering.Add(1)
		found := spinUntil(fresh)
		// A caller may have counted on this helper just now.
		if lingering.Add(-1); !found {
			fresh()
		}
	}
}

func (j *job) work(worker int) {
	for i := j.next.Add(1) - 1; i < j.tasks; i = j.next.Add(1) - 1 {
		if j.failure.Load() == nil {
			j.run(worker, int(i))
		}
		if j.left.Add(-1) == 0 {
			close(j.done)
		}
	}
}

func (j *job) run(worker, i int) {
	defer func() {
		if cause := recover(); cause != nil {
			kept := cause // only now on the heap
			j.failure.CompareAndSwap(nil, &kept)
		}
	}()
	j.task(worker, i)
}
