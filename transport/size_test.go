package transport_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strconv"
	"testing"

	"github.com/retrodict/retrodict/dataset"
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
