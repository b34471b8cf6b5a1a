// Command library times one call of the library, on input that is already in memory, and prints the best time in seconds.
// bench/speed.py runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/bayes"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/deblur"
	"github.com/retrodict/retrodict/forecast"
	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/internal/kernel/fft"
	"github.com/retrodict/retrodict/linop"
	"github.com/retrodict/retrodict/locate"
	"github.com/retrodict/retrodict/penalty"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/transport"
)

// seeded has the command's seed, so that both do the same work.
var seeded = &release.Options{Settings: retrodict.Settings{Seed: 1}}

func must[T any](value T, err error) T {
	if err != nil && !errors.Is(err, retrodict.ErrNotConverged) {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) < 4 {
		log.Fatal("usage: library solve|forecast|map|locate|deblur|tomo|project|fft|read VARIANT INPUT...")
	}
	work := prepare(context.Background(), os.Args[1], os.Args[2], os.Args[3:])
	best := time.Hour
	for began, runs := time.Now(), 0; time.Since(began) < 300*time.Millisecond || (runs < 2 && best < time.Second); runs++ {
		start := time.Now()
		work()
		took := time.Since(start)
		if best = min(best, took); took > 5*time.Millisecond {
			runtime.GC() // Python frees a result at once, too.
		}
	}
	fmt.Println(best.Seconds())
}

func prepare(ctx context.Context, task, variant string, inputs []string) func() {
	switch task {
	case "solve":
		return solver(ctx, variant, must(release.Load(ctx, release.Files{Matrix: inputs[0], Measurements: inputs[1]})).Problem)
	case "forecast":
		c := must(release.Load(ctx, release.Files{Matrix: inputs[0], Measurements: inputs[1]}))
		return func() { must(forecast.Make(ctx, must(release.Analyse(ctx, c, seeded)))) }
	case "locate":
		at := must(format.ReadMeasurements(ctx, inputs[0]))
		fields := must(transport.Load(ctx, inputs[1:], at, transport.Options{}))
		return func() { must(locate.Locate(ctx, fields, &locate.Options{Seed: seeded.Settings.Seed})) }
	case "map":
		axes := must(dataset.ParseAxes(strings.Split(variant, ",")))
		c := must(release.Load(ctx, release.Files{Matrix: inputs[0], Measurements: inputs[1], FirstGuess: inputs[2], Axes: axes}))
		return func() { must(release.Analyse(ctx, c, seeded)) }
	case "deblur":
		picture, options := must(deblur.ReadPicture(ctx, inputs[0])), new(deblur.Options)
		if variant == "known" {
			options.Kernel = must(deblur.ReadKernel(ctx, inputs[1]))
		}
		return func() { must(deblur.Restore(ctx, picture, options)) }
	case "tomo":
		array := must(format.ReadArray(ctx, inputs[0]))
		sinogram := make([]float32, len(array.Data))
		for i, v := range array.Data {
			sinogram[i] = float32(v)
		}
		scan := tomo.NewScan(array.Shape[0], array.Shape[1], sinogram)
		return func() { must(tomo.Reconstruct(ctx, scan, &tomo.Options{Method: tomo.Method(variant)})) }
	case "project":
		size, views := must(strconv.Atoi(inputs[0])), must(strconv.Atoi(inputs[1]))
		projector := must(linop.NewProjector(tomo.NewScan(views, size).Geometry))
		image, sinogram := make([]float32, size*size), make([]float32, size*views)
		if variant == "back" {
			return func() { projector.Adjoint(image, sinogram) }
		}
		return func() { projector.Apply(sinogram, image) }
	case "fft":
		size := must(strconv.Atoi(inputs[0]))
		plan, image := fft.New(size, size), make([]float32, size*size)
		spectrum := plan.NewSpectrum()
		return func() { plan.Forward(spectrum, image); plan.Inverse(image, spectrum) }
	case "read":
		return func() { must(format.ReadArray(ctx, inputs[0])) }
	}
	log.Fatalf("there is no task %q", task)
	return nil
}

// solver mirrors the flags that bench/races.py gives the command.
func solver(ctx context.Context, variant string, problem retrodict.Problem) func() {
	published := bayes.Options{AsPublished: true}
	method := map[string]retrodict.Method{
		"auto": bayes.Auto{}, "gibbs": bayes.Gibbs{}, "ls-apc": bayes.LSAPC{Options: published}, "ls-apci": bayes.LSAPCi{Options: published},
		"ard": bayes.ARD{}, "ridge": bayes.Ridge{}, "ols": penalty.OLS{}, "nnls": penalty.NNLS{}, "lasso": penalty.Lasso{},
		"tikhonov": penalty.Tikhonov{}, "tikhonov with ratios": penalty.Tikhonov{Alpha: 1}, "lp": penalty.Lp{P: 1.5, Alpha: 1},
	}[variant]
	settings := seeded.Settings
	switch variant {
	case "ard", "ridge", "tikhonov":
		problem.AllowNegative = true
	case "ls-apc", "ls-apci":
		settings.MaxIterations, settings.FixedIterations = 500, true
	}
	if variant == "ls-apci" || variant == "tikhonov with ratios" {
		problem.Species, problem.Ratios = []string{"a", "b"}, []retrodict.Ratio{{Numerator: "b", Denominator: "a", Low: 0.5, High: 2}}
	}
	return func() { must(retrodict.Solve(ctx, &problem, method, &settings)) }
}
