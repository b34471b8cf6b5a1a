package cli

import (
	"context"
	"io"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/lessons"
	"github.com/retrodict/retrodict/internal/lesson"
)

func toyDemo() demo {
	return demo{"toy", "the paper's example with three unknowns: Figs. 1 to 3", []string{"report.html"}, runToyDemo}
}

func runToyDemo(ctx context.Context, seed uint64, _ func(float64)) (*demoResult, error) {
	toy, err := lesson.RunToy(ctx, seed)
	if err != nil {
		return nil, err
	}
	result := lessons.Toy{Toy: toy}
	return &demoResult{text: result.WriteText, json: result.JSON(), files: map[string]func(io.Writer) error{"report.html": result.WriteHTML}}, nil
}
