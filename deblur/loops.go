package deblur

import "github.com/retrodict/retrodict/internal/kernel/vec"

// internal/kernel/asmgen/loops generates vector kernels from these definitions.

// threeTapsLoop filters with (¼, ½, ¼).
func threeTapsLoop(dst, before, here, after []float32) {
	for i := range dst {
		dst[i] = 0.5*here[i] + 0.25*(before[i]+after[i])
	}
}

// wienerLoop sets gain = 1/(power + weight·roughness), and returns Σ share·power·gain.
func wienerLoop(gain, power, roughness, share []float32, weight float32) (sum float64) {
	for i := range gain {
		g := 1 / (power[i] + weight*roughness[i])
		gain[i] = g
		sum += float64(share[i] * power[i] * g)
	}
	return sum
}

// sumRootsLoop returns Σ weight·√x.
func sumRootsLoop(x, weight []float32) (sum float64) {
	for i := range x {
		sum += float64(weight[i] * vec.Sqrt(x[i]))
	}
	return sum
}

// keepEdgesLoop sets the gradient of u, and zeroes it where its square is below the threshold.
func keepEdgesLoop(across, down, u, right, below []float32, threshold float32) {
	for i := range across {
		x, y := right[i]-u[i], below[i]-u[i]
		if x*x+y*y < threshold {
			x, y = 0, 0
		}
		across[i], down[i] = x, y
	}
}

// convergeLoop sets dst to minus the divergence of a field.
func convergeLoop(dst, across, fromLeft, down, fromAbove []float32) {
	for i := range dst {
		dst[i] = fromLeft[i] - across[i] + fromAbove[i] - down[i]
	}
}

// solveBinsLoop sets both the solution and s to (data + weight·s)/(power + weight·roughness).
func solveBinsLoop(solutionRe, solutionIm, re, im, dataRe, dataIm, power, roughness []float32, weight float32) {
	for i := range solutionRe {
		gain := 1 / (power[i] + weight*roughness[i])
		x, y := gain*(dataRe[i]+weight*re[i]), gain*(dataIm[i]+weight*im[i])
		solutionRe[i], solutionIm[i], re[i], im[i] = x, y, x, y
	}
}

// emphasiseLoop sets dst = optics·(|D|² + second·|D|⁴).
func emphasiseLoop(dst, roughness, optics []float32, second float32) {
	for i := range dst {
		dst[i] = optics[i] * roughness[i] * (1 + second*roughness[i])
	}
}

// expectPowerLoop sets dst = emphasis·optics·(re² + im² + covariance/(power + stiffness·roughness)) + smooth·roughness.
func expectPowerLoop(dst, re, im, emphasis, optics, power, roughness []float32, covariance, stiffness, smooth float32) {
	for i := range dst {
		variance := covariance / (power[i] + stiffness*roughness[i])
		dst[i] = emphasis[i]*optics[i]*(re[i]*re[i]+im[i]*im[i]+variance) + smooth*roughness[i]
	}
}

// scatterLoop returns Σ share·|emphasis·a·b|².
func scatterLoop(share, emphasis, aRe, aIm, bRe, bIm []float32) (sum float64) {
	for i := range share {
		sum += float64(share[i] * emphasis[i] * emphasis[i] * (aRe[i]*aRe[i] + aIm[i]*aIm[i]) * (bRe[i]*bRe[i] + bIm[i]*bIm[i]))
	}
	return sum
}

// descendLoop takes one step of projected gradient descent with momentum. ahead is the point where
// product was taken.
func descendLoop(taps, ahead, product, target, step []float32, momentum float32) {
	for i := range taps {
		next := max(ahead[i]+step[i]*(target[i]-product[i]), 0)
		taps[i], ahead[i] = next, next+momentum*(next-taps[i])
	}
}

// curvatureLoop sets dst to the distance of each pixel from the mean of its four neighbours.
func curvatureLoop(dst, here, left, right, up, down []float32) {
	for i := range dst {
		dst[i] = vec.Abs(here[i] - 0.25*(left[i]+right[i]+up[i]+down[i]))
	}
}

// imputeLoop moves each observed pixel toward its prediction, as far as its weight falls short of 1.
func imputeLoop(dst, observed, residual, weight []float32) {
	for i := range dst {
		dst[i] = observed[i] - max(1-weight[i], 0)*residual[i]
	}
}

// clampedProductLoop sets dst = residual·min(weight, 1).
func clampedProductLoop(dst, residual, weight []float32) {
	for i := range dst {
		dst[i] = residual[i] * min(weight[i], 1)
	}
}

// clearAboveLoop zeroes mask where x exceeds the limit.
func clearAboveLoop(mask, x []float32, limit float32) {
	for i := range mask {
		if x[i] > limit {
			mask[i] = 0
		}
	}
}

// patchLoop turns sums into means where they have weight, and takes the original elsewhere.
func patchLoop(sums, weight, original []float32) {
	for i := range sums {
		v := original[i]
		if weight[i] > 0 {
			v = sums[i] / weight[i]
		}
		sums[i] = v
	}
}

// censorLoop sets trust = seen, but 0 where a saturated pixel is predicted brighter still.
func censorLoop(trust, seen, observed, residual []float32, saturated float32) {
	for i := range trust {
		t := seen[i]
		if min(observed[i]-saturated, -residual[i]) > 0 {
			t = 0
		}
		trust[i] = t
	}
}

// lowerLoop sets dst = min(dst, x).
func lowerLoop(dst, x []float32) {
	for i := range dst {
		dst[i] = min(dst[i], x[i])
	}
}

// clearPatchesLoop zeroes both masks where near is positive and the density exceeds the limit.
func clearPatchesLoop(seen, sound, near, density []float32, limit float32) {
	for i := range seen {
		if min(near[i], density[i]-limit) > 0 {
			seen[i], sound[i] = 0, 0
		}
	}
}

// clearPeaksLoop zeroes mask where here exceeds the limit, half of each neighbour, a share of the
// pixel's rise above the local mean, and what that mean has beyond the working range.
func clearPeaksLoop(mask, here, left, right, up, down, pixel, mean []float32, limit, share float32) {
	for i := range mask {
		light := max(share*(pixel[i]-mean[i]), mean[i]-1.5)
		if here[i] > max(max(limit, light), 0.5*max(max(left[i], right[i]), max(up[i], down[i]))) {
			mask[i] = 0
		}
	}
}

// countWithinLoop counts the entries in (low, high].
func countWithinLoop(x []float32, low, high float32) (sum float64) {
	for i := range x {
		inside := 0 * low
		if x[i] > low {
			inside = 1
		}
		if x[i] > high {
			inside = 0
		}
		sum += float64(inside)
	}
	return sum
}

// whittleLoop sets inverse = 1/V and ratio = measured/V², where V = scene·signal + level·noise.
func whittleLoop(inverse, ratio, measured, signal, noise []float32, scene, level float32) {
	for i := range inverse {
		v := 1 / (scene*signal[i] + level*noise[i])
		inverse[i], ratio[i] = v, measured[i]*v*v
	}
}

// whitenerLoop turns |H|² into 1/(|H|·√V).
func whitenerLoop(power, variance []float32) {
	for i := range power {
		power[i] = 1 / (vec.Sqrt(power[i]+1e-18) * vec.Sqrt(variance[i]+1e-30))
	}
}

// variancesLoop sets dst = base + growth·max(signal, 0).
func variancesLoop(dst, signal []float32, base, growth float32) {
	for i := range dst {
		dst[i] = base + growth*max(signal[i], 0)
	}
}

// stabiliseLoop sets dst to the integral of 1/√(dark² + growth·max(x, 0)), under which such noise is even.
func stabiliseLoop(dst, x []float32, dark, growth float32) {
	for i := range dst {
		dst[i] = 2 * x[i] / (dark + vec.Sqrt(dark*dark+growth*max(x[i], 0)))
	}
}

// unstabiliseLoop undoes stabilise in place.
func unstabiliseLoop(x []float32, dark, growth float32) {
	for i := range x {
		x[i] *= dark + 0.25*growth*max(x[i], 0)
	}
}

// stopBandLoop turns x into a gain that is 1 below the limit, and falls steeply above it.
func stopBandLoop(x []float32, limit float32) {
	for i := range x {
		ratio := min(x[i]/limit, 1e6)
		x[i] = 1 / (1 + ratio*ratio)
	}
}

// squareRootLoop sets dst = √x.
func squareRootLoop(dst, x []float32) {
	for i := range dst {
		dst[i] = vec.Sqrt(x[i])
	}
}

// weighResidualLoop turns a prediction above the background into 2·precision·error, and returns Σ precision·error².
func weighResidualLoop(prediction, observed, precision []float32, background float32) (sum float64) {
	for i := range prediction {
		miss := prediction[i] + background - observed[i]
		prediction[i] = 2 * precision[i] * miss
		sum += float64(precision[i] * miss * miss)
	}
	return sum
}

// acquitLoop sets sound = seen where less than a share of the height is unexplained.
func acquitLoop(sound, seen, height, unexplained []float32, share float32) {
	for i := range sound {
		if unexplained[i] < share*height[i] {
			sound[i] = seen[i]
		}
	}
}

// beyondNoiseLoop sets x = |x| − √(multiple·variance).
func beyondNoiseLoop(x, variance []float32, multiple float32) {
	for i := range x {
		x[i] = vec.Abs(x[i]) - vec.Sqrt(multiple*variance[i])
	}
}

// laplacianLoop sets dst = keep·here + gain·(how far each pixel stands above its four neighbours together).
func laplacianLoop(dst, here, left, right, up, down []float32, keep, gain float32) {
	for i := range dst {
		dst[i] = keep*here[i] + gain*(4*here[i]-(left[i]+right[i]+up[i]+down[i]))
	}
}

// inverseRootLoop sets x = 1/√(|x| + shift).
func inverseRootLoop(x []float32, shift float32) {
	for i := range x {
		x[i] = 1 / vec.Sqrt(vec.Abs(x[i])+shift+1e-30)
	}
}
