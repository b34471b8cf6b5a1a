package linop

import "github.com/retrodict/retrodict/internal/kernel/simd"

// sweep is sweepPortable for rising points, no two neighbours of which lie more than step cells apart.
func sweep(sums, at []float32, t *integral, m *mapping, step float32) {
	s, p, a, b, n, fan := &sums[0], &at[0], &t.intercepts[0], &t.slopes[0], len(sums), m.perspective != 0
	switch simd.Active {
	case simd.AVX512:
		switch {
		case step > wideStep:
			sweepGatherAVX512(s, p, a, b, n, &m.offset)
		case step > narrowStep && fan:
			sweepWideFanAVX512(s, p, a, b, n, &m.offset)
		case step > narrowStep:
			sweepWideAVX512(s, p, a, b, n, &m.offset)
		case fan:
			sweepNarrowFanAVX512(s, p, a, b, n, &m.offset)
		default:
			sweepNarrowAVX512(s, p, a, b, n, &m.offset)
		}
	case simd.AVX2:
		switch {
		case step > wideStep:
			sweepGatherAVX2(s, p, a, b, n, &m.offset)
		case step > narrowStep && fan:
			sweepWideFanAVX2(s, p, a, b, n, &m.offset)
		case step > narrowStep:
			sweepWideAVX2(s, p, a, b, n, &m.offset)
		case fan:
			sweepNarrowFanAVX2(s, p, a, b, n, &m.offset)
		default:
			sweepNarrowAVX2(s, p, a, b, n, &m.offset)
		}
	default:
		sweepPortable(sums, at, t, m)
	}
}
