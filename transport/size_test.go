package transport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"testing"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/npy"
	"github.com/retrodict/retrodict/transport"
)

// hemisphere saves SRM files of 112 steps on cells of half a degree, whose plumes widen as they go back westward.
func hemisphere(t testing.TB, files, values int) (paths []string, at *dataset.Measurements) {
	random, rows := rand.New(rand.NewPCG(1, 2)), []string{"station,start,end"}
	for k := range files {
		stop := 24 * float64(k%5)
		text := fmt.Appendf(nil, "%d.00 45.00 %s %s 0.13E+16 336 3 3 0.50 0.50 \"S%d\"\n", 9*k-180, hour(stop-24).Format("20060102 15"), hour(stop).Format("20060102 15"), k)
		for step := 1; step <= 112; step++ {
			count := values / files * step / (112 * 113 / 2)
			for n := range count {
				lat, lon := 10+float64(n/360)/2, float64((18*k+7200-5*step+n%360)%720)/2-180
				text = append(strconv.AppendFloat(text, lat, 'f', 2, 64), ' ')
				text = append(strconv.AppendFloat(text, lon, 'f', 2, 64), ' ')
				text = append(strconv.AppendInt(text, int64(step), 10), ' ')
				text = append(strconv.AppendFloat(text, random.ExpFloat64(), 'E', 6, 64), '\n')
			}
		}
		paths, rows = append(paths, save(t, "field.srm", text)), append(rows, fmt.Sprintf("S%d,@%v,@%v", k, stop-24, stop))
	}
	return paths, table(t, rows...)
}

func TestFieldsDoNotDependOnThreads(t *testing.T) {
	paths, at := hemisphere(t, 6, 60_000)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := load(t, at, transport.Options{}, paths...)
	runtime.GOMAXPROCS(4)
	if together := load(t, at, transport.Options{}, paths...); !reflect.DeepEqual(alone, together) {
		t.Error("four threads give other fields than one")
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := transport.Load(ctx, paths, at, transport.Options{Progress: func(float64) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled load gives %v", err)
	}
}

func TestLimitsAreRefusedBeforeTheValuesAreRead(t *testing.T) {
	var header bytes.Buffer
	if _, err := npy.NewWriter[float32](&header, []int{1, 9000, 8000}); err != nil {
		t.Fatal(err)
	}
	array, at := save(t, "wide.npy", header.Bytes()), table(t, "station,time", "A,@6")
	if err := os.Truncate(array, int64(header.Len())+4*9000*8000); err != nil {
		t.Fatal(err)
	}
	_, err := transport.Load(t.Context(), []string{array}, at, transport.Options{Axes: []string{"y", "x"}})
	wantError(t, err, "wide.npy", "8000 × 9000 cells, past the limit")
	long := save(t, "long.srm", []byte("12 50 20200401 00 20200401 06 1.0E+15 900000 0.5 0.5 1 1 \"A\"\n50 12 1 4\n"))
	_, err = transport.Load(t.Context(), []string{long}, at, transport.Options{})
	wantError(t, err, "long.srm", "limit of 1048576 steps")
}

func BenchmarkSRM(b *testing.B) {
	for _, millions := range []int{10, 100} {
		b.Run(fmt.Sprint(millions, "M"), func(b *testing.B) {
			paths, at := hemisphere(b, 40, millions*1e6)
			for b.Loop() {
				load(b, at, transport.Options{}, paths...)
			}
		})
	}
}
