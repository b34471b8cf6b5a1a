package errormodel

import (
	"context"
	"slices"

	"github.com/retrodict/retrodict"
	"github.com/retrodict/retrodict/dataset"
	"github.com/retrodict/retrodict/linop"
)

// groups joins numbers into sets, each named by its lowest.
type groups []int

func newGroups(count int) groups {
	g := make(groups, count)
	for i := range g {
		g[i] = i
	}
	return g
}

func (g groups) join(a, b int) {
	kept, merged := min(g[a], g[b]), max(g[a], g[b])
	for i := 0; kept != merged && i < len(g); i++ {
		if g[i] == merged {
			g[i] = kept
		}
	}
}

// NameSpecies returns the problem's details with a species for each reading, where the table gave none and
// M shows that species are measured apart. Each then has errors on its own scale.
func NameSpecies(ctx context.Context, p *retrodict.Problem) (dataset.Details, error) {
	d, u := p.Details, p.Unknowns()
	if u.Species() == 1 || slices.ContainsFunc(d.Kind, func(k dataset.Kind) bool { return k.Species != "" }) {
		return d, nil
	}
	speciesOf, _ := u.Groups(dataset.Species)
	together, seen := newGroups(u.Species()), slices.Repeat([]int{-1}, len(p.Y))
	err := linop.EachRow(ctx, linop.AsMatrix(p.M), 0, len(p.Y), func(i int, row []float64) {
		for j, v := range row {
			if v != 0 && seen[i] >= 0 {
				together.join(seen[i], speciesOf[j])
			} else if v != 0 {
				seen[i] = speciesOf[j]
			}
		}
	})
	if slices.Max(together) == 0 {
		return d, err
	}
	d.Kind = append(slices.Clone(d.Kind), make([]dataset.Kind, len(p.Y)-len(d.Kind))...)
	for i, species := range seen {
		if species >= 0 {
			d.Kind[i].Species = u.Axis(dataset.Species).Label(together[species])
		}
	}
	return d, err
}
