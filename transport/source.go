package transport

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
)

// Source is a known place of release.
type Source struct {
	// Name may be empty.
	Name string
	// Lon and Lat are in degrees or, on a grid of metres, x and y. Height is in metres above the ground.
	Lon, Lat, Height float64
}

// SourceMatrix builds the labelled matrix of some known sources from one field for each reading, as [Fields.Mean] and [Fields.Member]
// return them. It has a column for each species, site, height and step. Steps after the last sample are left out.
// A source takes the values of its cell or, with interpolate, of the four around it.
func (f *Fields) SourceMatrix(fields []Field, sources []Source, interpolate bool) (*dataset.Array, []retrodict.Warning, error) {
	if len(sources) == 0 || len(fields) != len(f.Runs) {
		return nil, nil, errors.New("a matrix needs a source, and one field for each reading")
	}
	species, speciesOf := f.species()
	steps := f.stepsBeforeLastSample()
	taps, layers := make([][]Tap, len(sources)), make([]int, len(sources))
	var columns []column
	var n notes
	for k, source := range sources {
		if taps[k] = f.taps(source.Lon, source.Lat, interpolate); taps[k] == nil {
			west, _, south, _ := f.Bounds(0)
			_, east, _, north := f.Bounds(f.Cells() - 1)
			return nil, nil, fmt.Errorf("the source at %v, %v lies off the fields, which reach from %.6g to %.6g eastward and from %.6g to %.6g northward; give the longitude first",
				source.Lon, source.Lat, west, east, south, north)
		}
		release := dataset.Release{Name: source.Name, Lon: source.Lon, Lat: source.Lat}
		if f.Tops != nil {
			if layers[k] = layerAt(f.Tops, source.Height); layers[k] < 0 {
				return nil, nil, fmt.Errorf("%v m is above the runs' layers, whose tops are at %v m; choose a lower height", source.Height, f.Tops)
			}
			release.Bottom, release.Top = layerBounds(f.Tops, layers[k])
		} else if source.Height > 0 {
			n.addOnce("height_unused", "the fields have no layers, so the source's height is not used; footprints and SRM files are for a release near the ground")
		}
		for other := range k {
			if slices.Equal(taps[other], taps[k]) && layers[other] == layers[k] {
				return nil, nil, fmt.Errorf("sources %d and %d lie in one cell and layer, so no reading can tell them apart; give one of them", other+1, k+1)
			}
		}
		for sp := range species {
			for _, release.Period = range steps {
				columns = append(columns, column{Release: release, species: sp})
			}
		}
	}
	axes, err := arrange(columns, species, &n)
	if err != nil {
		return nil, nil, err
	}
	if last := &axes[len(axes)-1]; f.Undated {
		*last = dataset.Dimension{Name: dataset.Time, Size: last.Size}
	}
	matrix := &dataset.Array{Axes: append([]dataset.Dimension{{}}, axes...), Unit: f.Unit}
	if err := allocate(matrix, f.Readings, len(fields)); err != nil {
		return nil, nil, err
	}
	for row, field := range fields {
		for _, plane := range field {
			for k := 0; k < len(sources) && plane.Step < len(steps); k++ {
				value := 0.0
				for _, t := range taps[k] {
					value += t.Weight * plane.At(t.Cell)
				}
				for sp := range species {
					if plane.Layer == layers[k] && (speciesOf[row] == sp || speciesOf[row] < 0) {
						matrix.Data[row*matrix.Shape[1]+columns[(k*len(species)+sp)*len(steps)+plane.Step].index] = value
					}
				}
			}
		}
	}
	if !slices.ContainsFunc(matrix.Data, func(v float64) bool { return v != 0 }) {
		n.add("source_unseen", "no field reaches the source, so the matrix is all 0")
	}
	return matrix, n, nil
}

// species returns those that the readings name, or one without a name, and each reading's. That is -1 for a reading that names none.
func (f *Fields) species() (names []string, of []int) {
	of = slices.Repeat([]int{-1}, len(f.Runs))
	for i, name := range f.Readings.SpeciesNames() {
		if name != "" {
			names = withSpecies(names, name)
			of[i] = indexOfSpecies(names, name)
		}
	}
	if names == nil {
		names = []string{""}
	}
	return names, of
}

// stepsBeforeLastSample returns the steps that a reading can have seen, or one zero period for a steady release.
func (f *Fields) stepsBeforeLastSample() []dataset.Period {
	if f.Steps == nil {
		return []dataset.Period{{}}
	}
	if f.Undated || f.Readings.End == nil || f.Readings.Undated {
		return f.Steps
	}
	end, count := slices.MaxFunc(f.Readings.End, time.Time.Compare), 1
	for k, step := range f.Steps {
		if step.Start.Before(end) {
			count = k + 1
		}
	}
	for _, runs := range f.Runs { // a reading's only time may be its start
		for _, field := range runs {
			if len(field) > 0 {
				count = max(count, field[len(field)-1].Step+1)
			}
		}
	}
	return f.Steps[:count]
}
