// Package parallel spreads numbered tasks over the processor's cores.
//
// Callers cut their work by its size, never by the number of workers, so that results are the same
// for any number of threads.
package parallel

import "runtime"

// Workers is the most tasks that run at once.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls task(worker, i) for each i in [0, n) and waits for all of them.
// Calls with the same worker, which is below [Workers], never overlap, so it can index scratch memory.
// A task's panic goes on in the caller, which can recover from it.
func For(n int, task func(worker, i int)) {
	workers := min(n, Workers())
	if workers <= 1 {
		for i := range n {
			task(0, i)
		}
		return
	}
	j := &job{task: task, tasks: int64(n), workers: int64(workers), done: make(chan struct{})}
	j.left.Store(j.tasks)
	offer.Store(j)
	for range j.workers - 1 - lingering.Load() {
		go help(j)
	}
	j.work(0)
	offer.CompareAndSwap(j, nil)
	if !spinUntil(func() bool { return j.left.Load() == 0 }) {
		<-j.done
	}
	if cause := j.failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Ranges cuts [0, n) into pieces of the given size and calls task on each, as [For] does.
func Ranges(n, size int, task func(worker, from, to int)) {
	For((n+size-1)/size, func(worker, i int) { task(worker, i*size, min(n, (i+1)*size)) })
}
