package flexpart

import (
	"context"
	"fmt"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/format/netcdf"
)

// OpenBackward describes the backward run in a file, which it goes on reading. Each release point is a receptor for
// each species that it released. Age classes are added up.
func OpenBackward(ctx context.Context, file *netcdf.File) (*dataset.Backward, error) {
	h, err := readHeader(ctx, file)
	if err != nil {
		return nil, err
	}
	if h.fields != len(h.points) {
		return nil, dataset.Unsupported("the run keeps one field for all its samples; run it with IOUTPUTFOREACHRELEASE=1")
	}
	quantity, knownReceptor := map[float64]dataset.Quantity{1: dataset.Concentration, 2: dataset.MixingRatio, 3: dataset.WetDeposit, 4: dataset.DryDeposit}[h.number("", "ind_receptor", 1)]
	source, knownSource := map[float64]dataset.Source{1: dataset.VolumeRate, 2: dataset.MassRate}[h.number("", "ind_source", 1)]
	averaged := h.seconds("loutaver")
	step := max(h.seconds("loutstep"), averaged)
	if !knownReceptor || !knownSource || averaged == 0 {
		return nil, dataset.Unsupported("the run has an unknown ind_source or ind_receptor, or no averaging time; give the file as FLEXPART wrote it")
	}
	// A stamp is its step's earlier edge.
	steps := make([]dataset.Period, len(h.stamps))
	for i, stamp := range h.stamps {
		steps[i] = dataset.Period{Start: stamp, End: stamp.Add(step)}
	}
	run := &dataset.Backward{Mesh: h.mesh, Source: source}
	h.eachSpecies(func(variable string, tracer dataset.Tracer, masses []float64) {
		for i, p := range h.points {
			if masses[i] <= 0 {
				continue
			}
			// The residence time is counted only while the run averages, which stands for the whole step.
			scale := step.Seconds() / averaged.Seconds()
			if quantity == dataset.WetDeposit || quantity == dataset.DryDeposit {
				scale *= p.Length().Seconds() // these fields give a rate of deposition
			}
			receptor := dataset.Receptor{Tracer: tracer, Quantity: quantity, Name: p.name, Period: p.Period, Steps: steps,
				Height: (p.bottom + p.top) / 2, Radius: max(p.east-p.west, p.north-p.south) / 2}
			receptor.Lon, receptor.Lat = p.centre()
			receptor.Read = func(ctx context.Context, layers int, visit dataset.PlaneVisitor) error {
				return h.readReceptor(ctx, variable+"_mr", i, layers, float32(scale), visit)
			}
			run.Receptors = append(run.Receptors, receptor)
		}
	})
	if len(run.Receptors) == 0 {
		return nil, dataset.Malformed("nothing was released (RELXMASS is 0); give each release a mass")
	}
	return run, nil
}

func (h *header) readReceptor(ctx context.Context, name string, point, layers int, scale float32, visit dataset.PlaneVisitor) error {
	cells, tops := h.mesh.Lon.Count*h.mesh.Lat.Count, len(h.mesh.Tops)
	together := max(1, netcdf.NonzeroBlock/(cells*tops))
	for age := range h.ages {
		for first := 0; first < len(h.stamps); first += together {
			places, values, err := h.file.ReadNonzero(ctx, name, []int{age, point, first, 0, 0, 0},
				[]int{1, 1, min(together, len(h.stamps)-first), tops, h.mesh.Lat.Count, h.mesh.Lon.Count})
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			for k := range values {
				values[k] *= scale
			}
			dataset.SplitPlanes(places, values, cells, func(plane int, cells []int32, values []float32) {
				if plane%tops < layers {
					visit(first+plane/tops, plane%tops, cells, values)
				}
			})
		}
	}
	return nil
}
