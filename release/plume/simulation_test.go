package plume

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func TestColumnLoadsHoldWhatWasReleased(t *testing.T) {
	const cellKm = 2
	s := downwind(Nuclide{}, grid(0, -30, cellKm, 50, 30)...)
	s.column, s.Samples, s.Sample = true, 3, time.Hour
	third := mat.NewDense(len(s.Stations), s.Samples, matrix(t, s, steady).RawMatrix().Data).ColView(2)
	near(t, "the load over the grid", mat.Sum(third)*cellKm*cellKm*1e6, becquerels, 0.01)
}

func TestAFootprintCarriesTheFluxDownwind(t *testing.T) {
	flux := 0.0
	for north := -100.0; north <= 100; north++ {
		flux += steady.footprint(Station{East: 50, North: north}, Station{}, 8) * 1e3 * steady.MixingHeight * steady.Speed
	}
	// 1 ppb of methane is 0.667 µg/m³ at 20 °C.
	near(t, "the kg/h through a line across the wind", flux*0.667e-9*secondsPerHour, 1, 0.01)
	if upwind := steady.footprint(Station{East: -10}, Station{}, 8); upwind != 0 {
		t.Errorf("a tower upwind reads %g", upwind)
	}
}
