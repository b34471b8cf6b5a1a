package netcdf

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/internal/raw"
	"github.com/retrodict/retrodict/internal/memory"
)

// childArgument is the whole command line of the child.
const childArgument = "--serve-libnetcdf"

// ErrStopped says that the child of [Isolate] ended at its work. No file that was open then can be read any further.
var ErrStopped = errors.New("libnetcdf crashed, stalled or ran out of memory on the file")

var isolation struct {
	sync.Mutex
	wanted bool
	child  *child
}

// Isolate keeps the library out of this process, so that a damaged file that crashes or stalls it gives an error.
// When the first file is opened, the program is started again as a child that does all the reading.
// In that child Isolate never returns, so call it first in main.
func Isolate() {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		serve()
		// An orderly exit may run the library's own clean-up, which waits for a call that never ends.
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Kill()
		}
		os.Exit(0)
	}
	isolation.Lock()
	defer isolation.Unlock()
	isolation.wanted = true
}

// child is the parent's end of the process that holds the library. It ends when the parent does.
type child struct {
	sync.Mutex
	process  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
	// numbers is the stream under replies. A block follows its reply as bare bytes.
	numbers *bufio.Reader
	dead    atomic.Bool
}

// sharedChild returns a living child, or nil if none is wanted or the system will not start one.
func sharedChild() *child {
	isolation.Lock()
	defer isolation.Unlock()
	if isolation.wanted && (isolation.child == nil || isolation.child.dead.Load()) {
		isolation.child = startChild()
	}
	return isolation.child
}

func startChild() *child {
	program, err := os.Executable()
	process := exec.Command(program, childArgument)
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if errors.Join(err, inErr, outErr) != nil || process.Start() != nil {
		return nil
	}
	numbers := bufio.NewReader(out)
	return &child{process: process, requests: gob.NewEncoder(in), replies: gob.NewDecoder(numbers), numbers: numbers}
}

// errorKinds lists the errors that keep their kind between processes.
func errorKinds() []error {
	return []error{dataset.ErrMalformed, dataset.ErrUnsupported, dataset.ErrTooLarge}
}

// relayed is an error from the child.
type relayed struct {
	text string
	kind error
}

func (e relayed) Error() string { return e.text }
func (e relayed) Unwrap() error { return e.kind }

func (c *child) ask(r request, into []float64) (got reply, err error) {
	c.Lock()
	defer c.Unlock()
	if err = c.requests.Encode(r); err == nil {
		err = c.replies.Decode(&got)
	}
	if err == nil && got.Failure != "" {
		return reply{}, relayed{got.Failure, errorKinds()[got.Kind]}
	}
	if err == nil {
		_, err = io.ReadFull(c.numbers, raw.Bytes(into))
	}
	if err == nil {
		return got, nil
	}
	if !c.dead.Swap(true) {
		_ = c.process.Process.Kill() // most often it has ended already
		_ = c.process.Wait()
	}
	return reply{}, relayed{ErrStopped.Error() + ": it is probably damaged, or has a group that links to itself; " +
		"copy it again, or save the arrays on their own", errors.Join(ErrStopped, dataset.ErrMalformed)}
}

// serve is the child. It returns when the parent has gone, or a request has used up its allowance.
func serve() {
	// A terminal signals both processes. The parent must not take that for a crash.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	var deadline atomic.Int64
	requests := make(chan request)
	go func() {
		s := server{files: map[int32]*File{}, replies: gob.NewEncoder(os.Stdout)}
		for r := range requests {
			_, _ = load() // its time is not the file's; answer reports a failure
			deadline.Store(int64(processorTime() + r.allowance()))
			got, numbers := s.answer(r)
			deadline.Store(0)
			// These fail only if the parent has gone, which ends the requests too.
			_ = s.replies.Encode(got)
			_, _ = os.Stdout.Write(raw.Bytes(numbers))
		}
	}()
	orphaned := make(chan struct{})
	go func() {
		defer close(orphaned)
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var r request
			if decoder.Decode(&r) != nil {
				return
			}
			requests <- r
		}
	}()
	for {
		select {
		case <-orphaned:
			return
		case <-time.After(100 * time.Millisecond):
			if limit := time.Duration(deadline.Load()); limit != 0 && processorTime() > limit {
				return
			}
		}
	}
}

type server struct {
	files   map[int32]*File
	replies *gob.Encoder
	block   []float64
}

func (s *server) answer(r request) (got reply, numbers []float64) {
	lib, err := load()
	f := s.files[r.File]
	if r.Action == openFile {
		f = &File{lib: lib, size: r.Size, isMAT: r.IsMAT}
	}
	if len(s.block) < r.Count {
		s.block = memory.Room[float64](r.Count)
	}
	if err == nil {
		got, err = f.do(context.Background(), r, s.block[:r.Count])
	}
	switch {
	case err != nil:
		kind := slices.IndexFunc(errorKinds(), func(kind error) bool { return errors.Is(err, kind) })
		return reply{Failure: err.Error(), Kind: max(0, kind)}, nil
	case r.Action == openFile:
		s.files[f.id] = f
	case r.Action == closeFile:
		delete(s.files, r.File)
	}
	return got, s.block[:r.Count]
}
