package cli

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/retrodict/retrodict/format"
	"github.com/retrodict/retrodict/release"
	"github.com/retrodict/retrodict/report"
)

// load reads the case. Its second result waits for the inputs' digests.
func (s *caseSettings) load(ctx context.Context) (*release.Case, func() ([]report.Input, error), error) {
	ratios, err := parseRatios(s.ratios)
	if err != nil {
		return nil, nil, err
	}
	matrix, measurements := s.matrix, s.measurements
	if measurements == "" {
		matrix, measurements = matrix+":M", matrix+":y"
	}
	m, err := format.ReadArray(ctx, matrix)
	if err != nil {
		return nil, nil, err
	}
	y, err := format.ReadArray(ctx, measurements)
	if err != nil {
		return nil, nil, err
	}
	if len(m.Shape) != 2 {
		return nil, nil, fmt.Errorf("%s is not a matrix", matrix)
	}
	c := &release.Case{Unit: s.unit}
	if c.M = m.Stored; c.M == nil {
		c.M = mat.NewDense(m.Shape[0], m.Shape[1], m.Data)
	}
	c.Y, c.Species, c.Ratios, c.Interleaved, c.AllowNegative = y.Data, trimmed(s.species), ratios, s.interleaved, s.allowNegative
	return c, func() ([]report.Input, error) { return nil, nil }, nil
}
