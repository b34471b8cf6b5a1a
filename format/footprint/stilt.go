package footprint

import (
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/retrodict/retrodict/dataset"
)

// STILT's names give the receptor as 201512100000_-111.85_40.77_21_foot.nc or, in older versions, as
// 2015090421_40.48N111.84W00005.nc and foot2015x09x04x21x40.48Nx111.84Wx00005.nc.
var (
	signedName  = regexp.MustCompile(`(\d{12})_(-?[\d.]+)_(-?[\d.]+)_(\d+(?:\.\d+)?)?`)
	compassName = regexp.MustCompile(`(\d{4}(?:x?\d\d){3,4})[x_]([\d.]+)([NS])x?([\d.]+)([EW])x?(\d+)?`)
)

func receptorNamed(name string) (r dataset.Receptor, ok bool) {
	number := func(digits, side string) float64 {
		v, err := strconv.ParseFloat(digits, 64)
		if err != nil {
			return math.NaN()
		} else if side == "S" || side == "W" {
			return -v
		}
		return v
	}
	var stamp string
	if g := compassName.FindStringSubmatch(name); g != nil {
		stamp, r.Lat, r.Lon, r.Height = strings.ReplaceAll(g[1], "x", "")+"00", number(g[2], g[3]), number(g[4], g[5]), number(g[6], "")
	} else if g := signedName.FindStringSubmatch(name); g != nil {
		stamp, r.Lon, r.Lat, r.Height = g[1], number(g[2], ""), number(g[3], ""), number(g[4], "")
	} else {
		return r, false
	}
	instant, err := time.Parse("200601021504", stamp[:12])
	r.Name, r.Quantity, r.Period = name, dataset.MoleFraction, dataset.Period{Start: instant, End: instant}
	return r, err == nil && math.Abs(r.Lat) <= 90 && math.Abs(r.Lon) <= 360
}

// describeSTILT adds the one receptor of a STILT file, whose times are the starts of the hours of release.
func (f *footprints) describeSTILT(run *dataset.Backward, name string) error {
	receptor, ok := receptorNamed(name)
	if !ok {
		return dataset.Unsupported("STILT records the receptor only in the file's name; restore a name such as 201512100000_-111.85_40.77_21_foot.nc (time, lon, lat, height)")
	}
	// A footprint that was summed over time has only the receptor's own.
	if summed := len(f.times) == 1 && f.times[0].Equal(receptor.End); !summed {
		for _, start := range f.times {
			receptor.Steps = append(receptor.Steps, dataset.Period{Start: start, End: start.Add(time.Hour)})
		}
	}
	receptor.Read = func(ctx context.Context, _ int, visit dataset.PlaneVisitor) error {
		for first, count := 0, max(1, len(f.times)); first < count; first += f.together() {
			planes, err := f.read(ctx, first, min(f.together(), count-first))
			if err != nil {
				return err
			}
			for k, p := range planes {
				visit(first+k, 0, p.cells, p.values)
			}
		}
		return nil
	}
	run.Source, run.Receptors = dataset.MicromoleFlux, []dataset.Receptor{receptor}
	return nil
}
