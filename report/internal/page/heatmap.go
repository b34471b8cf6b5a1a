package page

// HeatMap is a [Raster] of equal cells that covers a rectangle.
type HeatMap struct {
	Left, Right, Bottom, Top float64
	Values                   []float64
	Columns                  int
	Scale                    Scale
}

func (h HeatMap) raster() Raster {
	return Raster{X: Edges(h.Left, h.Right, h.Columns), Y: Edges(h.Bottom, h.Top, len(h.Values)/max(h.Columns, 1)), Values: h.Values, Scale: h.Scale}
}

func (h HeatMap) reach(x, y *Extent) { h.raster().reach(x, y) }
func (h HeatMap) draw(c canvas)      { h.raster().draw(c) }
func (h HeatMap) legend(m *markup)   { h.raster().legend(m) }
