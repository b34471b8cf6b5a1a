package transport

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/internal/parallel"
)

// maxCells is the most cells in a layer: those of the globe at 0.03°, or so.
const maxCells = 1 << 26

func checkCells(path string, columns, rows int) error {
	if columns*rows > maxCells {
		return dataset.TooLarge("%s: the grid has %d × %d cells, past the limit of %d; use larger cells or a smaller area", path, columns, rows, maxCells)
	}
	return nil
}

// centresOf lists an axis in rising order, without the digits that float32 added.
func centresOf(axis dataset.Axis) []float64 {
	centres, quantum := make([]float64, axis.Count), math.Pow(10, max(5, math.Ceil(3-math.Log10(math.Abs(axis.Step)))))
	for i := range centres {
		centres[i] = math.Round((axis.First+float64(i)*axis.Step)*quantum) / quantum
	}
	slices.Sort(centres)
	return centres
}

// onceRound leaves out the columns of a global grid that repeat its first ones.
func onceRound(lon dataset.Axis) dataset.Axis {
	lon.Count = min(lon.Count, int(math.Ceil(360/math.Abs(lon.Step)-0.25)))
	return lon
}

func gridOf(mesh dataset.Mesh) Grid {
	return Grid{X: centresOf(onceRound(mesh.Lon)), Y: centresOf(mesh.Lat), Tops: mesh.Tops, spacing: [2]float64{math.Abs(mesh.Lon.Step), math.Abs(mesh.Lat.Step)}}
}

func describeMesh(run *dataset.Backward) string {
	text := fmt.Sprintf("cells of %.6g° × %.6g°", math.Abs(run.Lon.Step), math.Abs(run.Lat.Step))
	if !run.Cropped {
		text = fmt.Sprintf("%d × %d %s", run.Lon.Count, run.Lat.Count, text)
	}
	if text += fmt.Sprintf(" from longitude %.6g and latitude %.6g", run.Lon.First, run.Lat.First); run.Tops != nil {
		text += fmt.Sprintf(", with layers up to %v m", run.Tops)
	}
	return text
}

// settleGrid finds the grid that the runs share, numbers their cells by it, and makes their values per unit released.
func (l *loader) settleGrid() error {
	used := l.used()
	reference := used[max(0, slices.IndexFunc(used, func(r *receptor) bool { return !r.run.Cropped }))]
	mesh := reference.run.Mesh
	if reference.run.Cropped {
		mesh = spanningMesh(used)
	}
	if err := checkCells(reference.path, mesh.Lon.Count, mesh.Lat.Count); err != nil {
		return err
	}
	g := gridOf(mesh)
	if g.X[0] >= 180 {
		mesh.Lon.First -= 360
	} else if g.X[0] < -180.5 {
		mesh.Lon.First += 360
	}
	g = gridOf(mesh)
	l.fields.Grid = g

	placements := map[*dataset.Backward]placement{}
	for _, r := range used {
		if _, seen := placements[r.run]; seen {
			continue
		}
		p, fits := place(r.run, &g, mesh)
		if !fits {
			return fmt.Errorf("%s has %s, but %s has %s; give runs on one grid", r.path, describeMesh(r.run), reference.path, describeMesh(reference.run))
		}
		if (r.Quantity == dataset.MoleFraction) != (reference.Quantity == dataset.MoleFraction) {
			return fmt.Errorf("only one of %s and %s is a footprint of mole fractions; give runs of one kind", r.path, reference.path)
		}
		placements[r.run] = p
	}
	l.reportSources(used)
	parallel.For(len(used), func(_, k int) { l.normalise(used[k], placements[used[k].run]) })
	return nil
}

// spanningMesh returns the least grid that holds runs whose files do not record their own.
func spanningMesh(receptors []*receptor) dataset.Mesh {
	mesh := receptors[0].run.Mesh
	turn := int(math.Round(360 / mesh.Lon.Step))
	circles := math.Abs(float64(turn)*mesh.Lon.Step-360) < mesh.Lon.Step/100
	occupied, west, east, south, north := make([]bool, turn), 0, 0, 0, 0
	for _, r := range receptors {
		column := int(math.Round(math.Remainder(r.run.Lon.First-mesh.Lon.First, 360) / mesh.Lon.Step))
		row := int(math.Round((r.run.Lat.First - mesh.Lat.First) / mesh.Lat.Step))
		west, east, south, north = min(west, column), max(east, column+r.run.Lon.Count), min(south, row), max(north, row+r.run.Lat.Count)
		for i := range r.run.Lon.Count {
			occupied[(column+i+turn)%turn] = true
		}
	}
	if mesh.Lon.Count = east - west; circles {
		if west, mesh.Lon.Count = dataset.ShortestArc(occupied); mesh.Lon.Count == turn { // a map of the world begins at the date line
			west = int(math.Ceil((-180-mesh.Lon.First)/mesh.Lon.Step - 0.01))
		}
	}
	mesh.Lon.First = math.Remainder(mesh.Lon.First+float64(west)*mesh.Lon.Step, 360)
	if mesh.Lon.First == 180 {
		mesh.Lon.First = -180
	}
	mesh.Lat.First, mesh.Lat.Count = mesh.Lat.First+float64(south)*mesh.Lat.Step, north-south
	return mesh
}

// placement gives the common grid's column and row for each of a run's own. A column that repeats another has -1.
type placement struct{ columns, rows []int32 }

func place(run *dataset.Backward, g *Grid, mesh dataset.Mesh) (p placement, fits bool) {
	fits = slices.Equal(run.Tops, g.Tops) && (run.Cropped || onceRound(run.Lon).Count == len(g.X) && run.Lat.Count == len(g.Y))
	along := func(axis dataset.Axis, centres []float64, step float64) (indices []int32) {
		step = math.Abs(step)
		fits = fits && math.Abs(math.Abs(axis.Step)-step) < step/100
		for i := range axis.Count {
			offset := axis.First + float64(i)*axis.Step - centres[0]
			offset -= 360 * math.Floor((offset+step/2)/360)
			index := math.Round(offset / step)
			fits = fits && math.Abs(offset/step-index) < 0.1 && int(index) < len(centres)
			indices = append(indices, int32(index))
		}
		return indices
	}
	p.columns, p.rows = along(onceRound(run.Lon), g.X, mesh.Lon.Step), along(run.Lat, g.Y, mesh.Lat.Step)
	p.columns = append(p.columns, slices.Repeat([]int32{-1}, run.Lon.Count-len(p.columns))...)
	return p, fits
}

func (l *loader) reportSources(used []*receptor) {
	has := func(source dataset.Source) bool {
		return slices.ContainsFunc(used, func(r *receptor) bool { return r.run.Source == source })
	}
	if l.Released == 0 && has(dataset.RunAmount) {
		l.notes.add("amount_assumed", amountAssumed)
	}
	l.air.converted = has(dataset.MassRate)
	// One ppm per µmol is one mol/mol per mole, so the two kinds of footprint differ only in their names.
	if has(dataset.MicromoleFlux) {
		l.fields.Unit = "µmol"
	} else if has(dataset.MoleFlux) {
		l.fields.Unit = "mol"
	}
	if r := used[0]; r.run.Source == dataset.MoleFlux && r.Steps != nil {
		l.notes.add("residual_left_out", "the time-resolved footprints reach back %s from a sample's end; what was released before that is left out, so a source further upwind is not seen",
			inDaysOrHours(r.End.Sub(r.Steps[len(r.Steps)-1].Start).Seconds()))
	} else if r.run.Resolve != nil && !l.Steady {
		l.notes.add("steady_assumed", "the release is taken to be steady; for one that varies, %s also has time-resolved footprints", r.path)
	}
}

const amountAssumed = "cdump files do not record how much was released, so each run is taken to have released 1 unit in all; " +
	"state the amount, which is rate × hours in the CONTROL file"

// normalise puts a receptor's field on the common grid, per unit released in a cell during a step, or per unit a second if it has no steps.
func (l *loader) normalise(r *receptor, p placement) {
	g, width := &l.fields.Grid, int32(r.run.Lon.Count)
	perArea := make([]float64, len(p.rows))
	for j, row := range p.rows {
		if perArea[j] = 1; r.run.Source != dataset.Amount && r.run.Source != dataset.RunAmount {
			perArea[j] = 1 / g.Area(int(row)*len(g.X))
		}
	}
	for k := range r.field {
		plane, scale, middle := &r.field[k], 1.0, 0.0
		switch r.run.Source {
		case dataset.RunAmount:
			scale /= cmp.Or(l.Released, 1)
		case dataset.VolumeRate, dataset.MassRate:
			bottom, top := layerBounds(g.Tops, plane.Layer)
			scale, middle = 1/(top-bottom), (bottom+top)/2
			fallthrough
		case dataset.MicromoleFlux, dataset.MoleFlux:
			if r.Steps != nil {
				scale /= r.Steps[plane.Step].Length().Seconds()
			}
		}
		kept := 0
		for n, cell := range plane.Cells {
			column, row := p.columns[cell%width], cell/width
			value := float64(plane.Values[n]) * scale * perArea[row]
			if r.run.Source == dataset.MassRate {
				value /= airDensity(terrainAt(r.run.Terrain, int(cell)) + middle)
			}
			if column >= 0 && float32(value) != 0 {
				plane.Cells[kept], plane.Values[kept] = p.rows[row]*int32(len(g.X))+column, float32(value)
				kept++
			}
		}
		plane.Cells, plane.Values = plane.Cells[:kept], plane.Values[:kept]
		plane.sort()
	}
}

// sort makes the cells rise.
func (p *Plane) sort() {
	if slices.IsSorted(p.Cells) {
		return
	}
	keys := make([]uint64, len(p.Cells))
	for k, cell := range p.Cells {
		keys[k] = uint64(cell)<<32 | uint64(math.Float32bits(p.Values[k]))
	}
	slices.Sort(keys)
	for k, key := range keys {
		p.Cells[k], p.Values[k] = int32(key>>32), math.Float32frombits(uint32(key))
	}
}
