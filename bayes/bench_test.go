package bayes

import (
	"fmt"
	"testing"

	"github.com/retrodict/retrodict"
)

func BenchmarkMethods(b *testing.B) {
	for _, size := range [][2]int{{500, 20}, {3000, 120}, {1000, 1000}, {300, 6000}} {
		n := size[1]
		p := blurred(box(n, n/3, n/2, 5), size[0], 1, 1)
		for _, method := range []retrodict.Method{LSAPC{}, ARD{}, Auto{}} {
			b.Run(fmt.Sprintf("%s/%dx%d", method.Name(), size[0], n), func(b *testing.B) {
				for b.Loop() {
					result, _ := retrodict.Solve(b.Context(), p, method, nil)
					b.ReportMetric(float64(result.Iterations), "iterations")
				}
			})
		}
	}
}
