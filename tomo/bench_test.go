package tomo_test

import (
	"fmt"
	"testing"

	"github.com/retrodict/retrodict/tomo"
	"github.com/retrodict/retrodict/tomo/phantom"
)

func BenchmarkReconstruct(b *testing.B) {
	for _, views := range []int{30, 180} {
		scan := simulate(phantom.Head(1), views, func(s *tomo.Scan) { s.Size, s.Detectors = 255, 255 })
		for _, method := range methods {
			b.Run(fmt.Sprintf("%s/views=%d", method, views), func(b *testing.B) {
				for b.Loop() {
					reconstruct(b, scan, tomo.Options{Method: method})
				}
			})
		}
	}
}

func BenchmarkLevels(b *testing.B) {
	disc := phantom.Phantom{{Density: 1, A: 0.9, B: 0.9}, {Density: -1, X: 0.4, A: 0.2, B: 0.3}, {Density: -1, X: -0.2, Y: 0.3, A: 0.3, B: 0.1}}
	scan := simulate(disc, 180, over(90), func(s *tomo.Scan) {
		s.Size, s.Detectors, s.SourceToAxis, s.SourceToDetector, s.Pitch = 512, 560, 2800, 3500, 1.25
	})
	for b.Loop() {
		reconstruct(b, scan, tomo.Options{Levels: 2})
	}
}
