package contour

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// momentsLoop sets the products of each cell's two diagonal differences.
func momentsLoop(falling, mixed, rising, inside, topLeft, topRight, bottomLeft, bottomRight []float32) {
	for i := range falling {
		f, r := inside[i]*(bottomRight[i]-topLeft[i]), inside[i]*(topRight[i]-bottomLeft[i])
		falling[i], mixed[i], rising[i] = f*f, f*r, r*r
	}
}

// smoothLoop sets dst to the mean of x and its neighbours, weighted 1, 2, 1.
func smoothLoop(dst, before, x, after []float32) {
	for i := range dst {
		dst[i] = 0.25*(before[i]+after[i]) + 0.5*x[i]
	}
}

// orientLoop turns smoothed moments, in place, into a precision along the contour. It is total variation's
// precision, weight/|gradient|, times a factor that grows as the nearby gradients agree in direction.
func orientLoop(falling, mixed, rising, inside, topLeft, topRight, bottomLeft, bottomRight []float32, weight, variance, slack float32) {
	for i := range falling {
		f, r := bottomRight[i]-topLeft[i], topRight[i]-bottomLeft[i]
		mean, half, b := 0.5*(falling[i]+rising[i])+2*variance, 0.5*(falling[i]-rising[i]), mixed[i]
		half, b = half/mean, b/mean
		agreement := half*half + b*b
		spread := vec.Sqrt(agreement)
		p := inside[i] * weight * spread / ((1 + slack - agreement) * vec.Sqrt(8*(f*f+r*r)+16*variance))
		falling[i], mixed[i], rising[i] = p*(spread-half), -p*b, p*(spread+half)
	}
}

// fluxLoop multiplies each cell's diagonal differences by its precision.
func fluxLoop(down, up, falling, mixed, rising, topLeft, topRight, bottomLeft, bottomRight []float32) {
	for i := range down {
		f, r := bottomRight[i]-topLeft[i], topRight[i]-bottomLeft[i]
		down[i], up[i] = falling[i]*f+mixed[i]*r, mixed[i]*f+rising[i]*r
	}
}

// addCornersLoop adds to each pixel what its four cells give it: a + b + sign·(c + d).
func addCornersLoop(dst, a, b, c, d []float32, sign float32) {
	for i := range dst {
		dst[i] += a[i] + b[i] + sign*(c[i]+d[i])
	}
}
