package tomo

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/retrodict/retrodict"
)

const negativeCause = "the sinogram is mostly negative, and matter only adds to a line integral; it needs −log of the transmission"

// rangeWarnings says so if more directions are unseen than seen.
func rangeWarnings(angles []float64) []retrodict.Warning {
	if seen := math.Round(seenRange(angles) / degree); seen < 90 {
		return warning("narrow_range", "the views cover only %.0f°, so most edges are unseen, and even crisp shapes may be false; the deviation tells how far to trust them", seen)
	}
	return nil
}

// inputWarnings lists the signs that the readings are no line integrals of a whole object.
func (r *readings) inputWarnings() []retrodict.Warning {
	rows, columns := totals(r.values, r.Detectors)
	ends := r.endReading()
	switch {
	case looksTransposed(rows, columns):
		return warning("transposed", "the sinogram looks transposed: its columns have equal sums, as views do, and its rows do not; it needs one row a view")
	case ends > 0.8 && float64(ends) > 1.1*stat.Mean(columns, nil)/float64(len(rows)):
		return warning("counts", "the sinogram is highest at the detector's ends, so it looks like raw counts; give the flat field, or take −log of the transmission")
	case r.negative():
		return warning("negative", negativeCause)
	case r.truncated():
		return warning("truncated", "the object reaches past the detector's ends, so its edges are reliable but the attenuation may be off by a smooth shade")
	}
	return nil
}

// fitWarnings judges a residual against the noise of the sinogram itself, since the learned noise grows to hide a wrong
// geometry. It takes the products of neighbouring views, to which noise adds nothing.
func (r *readings) fitWarnings(residual []float32, colour float64) []retrodict.Warning {
	// Second differences see less of noise that neighbouring columns share.
	noise, n, views := r.roughness()*colour*colour, r.Detectors, sortedViews(r.Angles)
	// Single bad readings must not decide.
	bound := float32(4 * noise)
	var products, count float64
	for i := 1; i < len(views); i++ {
		for k := range n {
			if a, b := views[i-1]*n+k, views[i]*n+k; r.values[a] > airShare && r.observed[a]*r.observed[b] > 0 {
				products, count = products+float64(min(max(residual[a], -bound), bound)*min(max(residual[b], -bound), bound)), count+1
			}
		}
	}
	pattern := math.Sqrt(max(0, products/max(1, count)-3*noise*noise/math.Sqrt(count)))
	if pattern > noise && pattern > pixelMisfit/float64(r.Size) {
		return warning("misfit", "the image misses the readings in a pattern at least %.1f times as strong as their noise; "+
			"check the axis, the angles, the geometry and the image size", pattern/noise)
	}
	return nil
}

// pixelMisfit, over the image's size, is as much as square pixels miss of exact readings, as a share of a strong one.
const pixelMisfit = 0.5

func warning(code, format string, args ...any) []retrodict.Warning {
	return []retrodict.Warning{retrodict.Warningf(code, format, args...)}
}

func (r *readings) negative() bool {
	return sampledQuantile(r.values, 0.5)+sampledQuantile(r.values, 0.05)+sampledQuantile(r.values, 0.95) < -0.5
}

// wrongSign reports a negative shadow with air beside it. An empty slice with an offset has none.
func (r *readings) wrongSign() bool {
	return r.negative() && math.Abs(float64(r.endReading())) < airShare
}

// totals returns the sum of each view and of each column.
func totals[F float32 | float64](sinogram []F, detectors int) (rows, columns []float64) {
	rows, columns = make([]float64, len(sinogram)/detectors), make([]float64, detectors)
	for view := range rows {
		for k, v := range sinogram[view*detectors:][:detectors] {
			rows[view] += float64(v)
			columns[k] += float64(v)
		}
	}
	return rows, columns
}

// looksTransposed takes a sinogram's totals. Every view of a whole object has the same sum.
func looksTransposed(rows, columns []float64) bool {
	return len(rows) > 2 && len(columns) > 2 && variation(rows) > 0.15 && variation(columns) < variation(rows)/4
}

// isTransposed also wants air in the first and last row. Without it, this may be the inside of a wide, flat object.
func isTransposed(sinogram []float64, detectors int) bool {
	rows, columns := totals(sinogram, detectors)
	return looksTransposed(rows, columns) && max(rows[0], rows[len(rows)-1]) < airShare*slices.Max(rows)
}

func variation(values []float64) float64 {
	mean, deviation := stat.MeanStdDev(values, nil)
	return deviation / math.Abs(mean)
}

// ends returns each view's reading at the detector's two ends, as the median of three columns.
func (r *readings) ends() (first, last []float32) {
	n, width := r.Detectors, min(3, r.Detectors)
	for row := range slices.Chunk(r.values, n) {
		first, last = append(first, sampledQuantile(row[:width], 0.5)), append(last, sampledQuantile(row[n-width:], 0.5))
	}
	return first, last
}

// endReading is the typical reading at the lower of the detector's ends.
func (r *readings) endReading() float32 {
	first, last := r.ends()
	return min(sampledQuantile(first, 0.5), sampledQuantile(last, 0.5))
}

// truncated reports whether the object's shadow passes an end of the detector in a good part of the views.
func (r *readings) truncated() bool {
	first, last := r.ends()
	return float64(max(sampledQuantile(first, 0.85), sampledQuantile(last, 0.85))) > 2*airShare+2*r.roughness()
}
