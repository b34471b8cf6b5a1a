package transport_test

import (
	"math"
	"testing"

	"github.com/retrodict/retrodict/transport"
)

// resolvedNAME has hourly times, and footprints for every second one that are 1 + the hours back, in steps of two hours.
func resolvedNAME(t testing.TB, variable string, hoursBack ...float64) string {
	f := &ncFile{global: attributes{"site": "TAC"}}
	f.axis("lon", nil, 10, 11)
	f.axis("lat", nil, 50, 51)
	f.axis("time", attributes{"units": "hours since 2020-04-01", "period": "1.0 hours"}, 4, 5, 6, 7)
	f.axis("H_back", nil, hoursBack...)
	f.fill("fp", "lat lon time", nil, func([]int) float64 { return 100 })
	f.fill(variable, "lat lon time H_back", nil, func(i []int) float64 {
		if i[2]%2 == 1 {
			return math.NaN()
		}
		return float64(i[1]) * (1 + hoursBack[i[3]])
	})
	return f.save(t, "tac.nc")
}

func TestTimeResolvedNAME(t *testing.T) {
	at, resolved := table(t, "station,start,end,unit", "TAC,@4,@5,mol/mol", "TAC,@7,@8,mol/mol"), transport.Options{TimeResolved: true}
	for _, path := range []string{resolvedNAME(t, "fp_HiTRes", 0, 2, 4, 6), resolvedNAME(t, "fp_time_resolved", 0, 2, 4)} {
		f := load(t, at, resolved, path)
		wantNear(t, "the first sample", series(f, f.Runs[0][0], 11, 50), 1e-4, scaled(1/areaAt(50)/7200, 5, 3, 1, 0)...)
		wantNear(t, "the second", series(f, f.Runs[1][0], 11, 50), 1e-4, scaled(1/areaAt(50)/7200, 0, 5, 3, 1)...)
		if wantCodes(t, f.Warnings, "residual_left_out"); f.Unit != "mol" || !f.Steps[0].Start.Equal(hour(0)) {
			t.Errorf("the release is in %q, during %v", f.Unit, f.Steps)
		}
		wantCodes(t, load(t, at, transport.Options{}, path).Warnings, "no_sample", "steady_assumed")
		_, warnings, _ := f.SourceMatrix(f.Mean(), []transport.Source{{Lon: 11, Lat: 50, Height: 900}}, false)
		wantCodes(t, warnings, "height_unused")
	}
	_, err := transport.Load(t.Context(), []string{resolvedNAME(t, "fp_HiTRes", 0, 2, 5, 6)}, at, resolved)
	wantError(t, err, "tac.nc", "even steps")
	_, err = transport.Load(t.Context(), []string{resolvedNAME(t, "other", 0, 2)}, at, resolved)
	wantError(t, err, "tac.nc", "no time-resolved")
}
