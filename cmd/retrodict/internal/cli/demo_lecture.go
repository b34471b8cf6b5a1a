package cli

import (
	"context"
	"io"

	"github.com/retrodict/retrodict/cmd/retrodict/internal/lessons"
	"github.com/retrodict/retrodict/internal/lesson"
)

func lectureDemo() demo {
	return demo{"lecture", "penalties, learned weights and a product, with two unknowns", []string{"report.html"}, runLectureDemo}
}

func runLectureDemo(ctx context.Context, _ uint64, _ func(float64)) (*demoResult, error) {
	lecture, err := lesson.RunLecture(ctx)
	if err != nil {
		return nil, err
	}
	result := lessons.Lecture{Lecture: lecture}
	return &demoResult{text: result.WriteText, json: result.JSON(), files: map[string]func(io.Writer) error{"report.html": result.WriteHTML}}, nil
}
