// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

package deblur

import "github.com/retrodict/retrodict/internal/kernel/simd"

// threeTaps filters with (¼, ½, ¼).
func threeTaps(dst []float32, before []float32, here []float32, after []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			threeTapsAVX512(dst[from:to], before[from:to], here[from:to], after[from:to])
		} else {
			threeTapsAVX2(dst[from:to], before[from:to], here[from:to], after[from:to])
		}
		from = to
	}
	threeTapsLoop(dst[from:], before[from:], here[from:], after[from:])
}

// wiener sets gain = 1/(power + weight·roughness), and returns Σ share·power·gain.
func wiener(gain []float32, power []float32, roughness []float32, share []float32, weight float32) (sum float64) {
	from := 0
	for whole := len(gain) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += wienerAVX512(gain[from:to], power[from:to], roughness[from:to], share[from:to], weight)
		} else {
			sum += wienerAVX2(gain[from:to], power[from:to], roughness[from:to], share[from:to], weight)
		}
		from = to
	}
	sum += wienerLoop(gain[from:], power[from:], roughness[from:], share[from:], weight)
	return sum
}

// sumRoots returns Σ weight·√x.
func sumRoots(x []float32, weight []float32) (sum float64) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += sumRootsAVX512(x[from:to], weight[from:to])
		} else {
			sum += sumRootsAVX2(x[from:to], weight[from:to])
		}
		from = to
	}
	sum += sumRootsLoop(x[from:], weight[from:])
	return sum
}

// keepEdges sets the gradient of u, and zeroes it where its square is below the threshold.
func keepEdges(across []float32, down []float32, u []float32, right []float32, below []float32, threshold float32) {
	from := 0
	for whole := len(across) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			keepEdgesAVX512(across[from:to], down[from:to], u[from:to], right[from:to], below[from:to], threshold)
		} else {
			keepEdgesAVX2(across[from:to], down[from:to], u[from:to], right[from:to], below[from:to], threshold)
		}
		from = to
	}
	keepEdgesLoop(across[from:], down[from:], u[from:], right[from:], below[from:], threshold)
}

// converge sets dst to minus the divergence of a field.
func converge(dst []float32, across []float32, fromLeft []float32, down []float32, fromAbove []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			convergeAVX512(dst[from:to], across[from:to], fromLeft[from:to], down[from:to], fromAbove[from:to])
		} else {
			convergeAVX2(dst[from:to], across[from:to], fromLeft[from:to], down[from:to], fromAbove[from:to])
		}
		from = to
	}
	convergeLoop(dst[from:], across[from:], fromLeft[from:], down[from:], fromAbove[from:])
}

// solveBins sets both the solution and s to (data + weight·s)/(power + weight·roughness).
func solveBins(solutionRe []float32, solutionIm []float32, re []float32, im []float32, dataRe []float32, dataIm []float32, power []float32, roughness []float32, weight float32) {
	from := 0
	for whole := len(solutionRe) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			solveBinsAVX512(solutionRe[from:to], solutionIm[from:to], re[from:to], im[from:to], dataRe[from:to], dataIm[from:to], power[from:to], roughness[from:to], weight)
		} else {
			solveBinsAVX2(solutionRe[from:to], solutionIm[from:to], re[from:to], im[from:to], dataRe[from:to], dataIm[from:to], power[from:to], roughness[from:to], weight)
		}
		from = to
	}
	solveBinsLoop(solutionRe[from:], solutionIm[from:], re[from:], im[from:], dataRe[from:], dataIm[from:], power[from:], roughness[from:], weight)
}

// emphasise sets dst = optics·(|D|² + second·|D|⁴).
func emphasise(dst []float32, roughness []float32, optics []float32, second float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			emphasiseAVX512(dst[from:to], roughness[from:to], optics[from:to], second)
		} else {
			emphasiseAVX2(dst[from:to], roughness[from:to], optics[from:to], second)
		}
		from = to
	}
	emphasiseLoop(dst[from:], roughness[from:], optics[from:], second)
}

// expectPower sets dst = emphasis·optics·(re² + im² + covariance/(power + stiffness·roughness)) + smooth·roughness.
func expectPower(dst []float32, re []float32, im []float32, emphasis []float32, optics []float32, power []float32, roughness []float32, covariance float32, stiffness float32, smooth float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			expectPowerAVX512(dst[from:to], re[from:to], im[from:to], emphasis[from:to], optics[from:to], power[from:to], roughness[from:to], covariance, stiffness, smooth)
		} else {
			expectPowerAVX2(dst[from:to], re[from:to], im[from:to], emphasis[from:to], optics[from:to], power[from:to], roughness[from:to], covariance, stiffness, smooth)
		}
		from = to
	}
	expectPowerLoop(dst[from:], re[from:], im[from:], emphasis[from:], optics[from:], power[from:], roughness[from:], covariance, stiffness, smooth)
}

// scatter returns Σ share·|emphasis·a·b|².
func scatter(share []float32, emphasis []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32) (sum float64) {
	from := 0
	for whole := len(share) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += scatterAVX512(share[from:to], emphasis[from:to], aRe[from:to], aIm[from:to], bRe[from:to], bIm[from:to])
		} else {
			sum += scatterAVX2(share[from:to], emphasis[from:to], aRe[from:to], aIm[from:to], bRe[from:to], bIm[from:to])
		}
		from = to
	}
	sum += scatterLoop(share[from:], emphasis[from:], aRe[from:], aIm[from:], bRe[from:], bIm[from:])
	return sum
}

// descend takes one step of projected gradient descent with momentum. ahead is the point where
// product was taken.
func descend(taps []float32, ahead []float32, product []float32, target []float32, step []float32, momentum float32) {
	from := 0
	for whole := len(taps) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			descendAVX512(taps[from:to], ahead[from:to], product[from:to], target[from:to], step[from:to], momentum)
		} else {
			descendAVX2(taps[from:to], ahead[from:to], product[from:to], target[from:to], step[from:to], momentum)
		}
		from = to
	}
	descendLoop(taps[from:], ahead[from:], product[from:], target[from:], step[from:], momentum)
}

// curvature sets dst to the distance of each pixel from the mean of its four neighbours.
func curvature(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			curvatureAVX512(dst[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to])
		} else {
			curvatureAVX2(dst[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to])
		}
		from = to
	}
	curvatureLoop(dst[from:], here[from:], left[from:], right[from:], up[from:], down[from:])
}

// impute moves each observed pixel toward its prediction, as far as its weight falls short of 1.
func impute(dst []float32, observed []float32, residual []float32, weight []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			imputeAVX512(dst[from:to], observed[from:to], residual[from:to], weight[from:to])
		} else {
			imputeAVX2(dst[from:to], observed[from:to], residual[from:to], weight[from:to])
		}
		from = to
	}
	imputeLoop(dst[from:], observed[from:], residual[from:], weight[from:])
}

// clampedProduct sets dst = residual·min(weight, 1).
func clampedProduct(dst []float32, residual []float32, weight []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			clampedProductAVX512(dst[from:to], residual[from:to], weight[from:to])
		} else {
			clampedProductAVX2(dst[from:to], residual[from:to], weight[from:to])
		}
		from = to
	}
	clampedProductLoop(dst[from:], residual[from:], weight[from:])
}

// clearAbove zeroes mask where x exceeds the limit.
func clearAbove(mask []float32, x []float32, limit float32) {
	from := 0
	for whole := len(mask) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			clearAboveAVX512(mask[from:to], x[from:to], limit)
		} else {
			clearAboveAVX2(mask[from:to], x[from:to], limit)
		}
		from = to
	}
	clearAboveLoop(mask[from:], x[from:], limit)
}

// patch turns sums into means where they have weight, and takes the original elsewhere.
func patch(sums []float32, weight []float32, original []float32) {
	from := 0
	for whole := len(sums) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			patchAVX512(sums[from:to], weight[from:to], original[from:to])
		} else {
			patchAVX2(sums[from:to], weight[from:to], original[from:to])
		}
		from = to
	}
	patchLoop(sums[from:], weight[from:], original[from:])
}

// censor sets trust = seen, but 0 where a saturated pixel is predicted brighter still.
func censor(trust []float32, seen []float32, observed []float32, residual []float32, saturated float32) {
	from := 0
	for whole := len(trust) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			censorAVX512(trust[from:to], seen[from:to], observed[from:to], residual[from:to], saturated)
		} else {
			censorAVX2(trust[from:to], seen[from:to], observed[from:to], residual[from:to], saturated)
		}
		from = to
	}
	censorLoop(trust[from:], seen[from:], observed[from:], residual[from:], saturated)
}

// lower sets dst = min(dst, x).
func lower(dst []float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			lowerAVX512(dst[from:to], x[from:to])
		} else {
			lowerAVX2(dst[from:to], x[from:to])
		}
		from = to
	}
	lowerLoop(dst[from:], x[from:])
}

// clearPatches zeroes both masks where near is positive and the density exceeds the limit.
func clearPatches(seen []float32, sound []float32, near []float32, density []float32, limit float32) {
	from := 0
	for whole := len(seen) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			clearPatchesAVX512(seen[from:to], sound[from:to], near[from:to], density[from:to], limit)
		} else {
			clearPatchesAVX2(seen[from:to], sound[from:to], near[from:to], density[from:to], limit)
		}
		from = to
	}
	clearPatchesLoop(seen[from:], sound[from:], near[from:], density[from:], limit)
}

// clearPeaks zeroes mask where here exceeds the limit, half of each neighbour, a share of the
// pixel's rise above the local mean, and what that mean has beyond the working range.
func clearPeaks(mask []float32, here []float32, left []float32, right []float32, up []float32, down []float32, pixel []float32, mean []float32, limit float32, share float32) {
	from := 0
	for whole := len(mask) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			clearPeaksAVX512(mask[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to], pixel[from:to], mean[from:to], limit, share)
		} else {
			clearPeaksAVX2(mask[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to], pixel[from:to], mean[from:to], limit, share)
		}
		from = to
	}
	clearPeaksLoop(mask[from:], here[from:], left[from:], right[from:], up[from:], down[from:], pixel[from:], mean[from:], limit, share)
}

// countWithin counts the entries in (low, high].
func countWithin(x []float32, low float32, high float32) (sum float64) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += countWithinAVX512(x[from:to], low, high)
		} else {
			sum += countWithinAVX2(x[from:to], low, high)
		}
		from = to
	}
	sum += countWithinLoop(x[from:], low, high)
	return sum
}

// whittle sets inverse = 1/V and ratio = measured/V², where V = scene·signal + level·noise.
func whittle(inverse []float32, ratio []float32, measured []float32, signal []float32, noise []float32, scene float32, level float32) {
	from := 0
	for whole := len(inverse) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			whittleAVX512(inverse[from:to], ratio[from:to], measured[from:to], signal[from:to], noise[from:to], scene, level)
		} else {
			whittleAVX2(inverse[from:to], ratio[from:to], measured[from:to], signal[from:to], noise[from:to], scene, level)
		}
		from = to
	}
	whittleLoop(inverse[from:], ratio[from:], measured[from:], signal[from:], noise[from:], scene, level)
}

// whitener turns |H|² into 1/(|H|·√V).
func whitener(power []float32, variance []float32) {
	from := 0
	for whole := len(power) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			whitenerAVX512(power[from:to], variance[from:to])
		} else {
			whitenerAVX2(power[from:to], variance[from:to])
		}
		from = to
	}
	whitenerLoop(power[from:], variance[from:])
}

// variances sets dst = base + growth·max(signal, 0).
func variances(dst []float32, signal []float32, base float32, growth float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			variancesAVX512(dst[from:to], signal[from:to], base, growth)
		} else {
			variancesAVX2(dst[from:to], signal[from:to], base, growth)
		}
		from = to
	}
	variancesLoop(dst[from:], signal[from:], base, growth)
}

// stabilise sets dst to the integral of 1/√(dark² + growth·max(x, 0)), under which such noise is even.
func stabilise(dst []float32, x []float32, dark float32, growth float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			stabiliseAVX512(dst[from:to], x[from:to], dark, growth)
		} else {
			stabiliseAVX2(dst[from:to], x[from:to], dark, growth)
		}
		from = to
	}
	stabiliseLoop(dst[from:], x[from:], dark, growth)
}

// unstabilise undoes stabilise in place.
func unstabilise(x []float32, dark float32, growth float32) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			unstabiliseAVX512(x[from:to], dark, growth)
		} else {
			unstabiliseAVX2(x[from:to], dark, growth)
		}
		from = to
	}
	unstabiliseLoop(x[from:], dark, growth)
}

// stopBand turns x into a gain that is 1 below the limit, and falls steeply above it.
func stopBand(x []float32, limit float32) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			stopBandAVX512(x[from:to], limit)
		} else {
			stopBandAVX2(x[from:to], limit)
		}
		from = to
	}
	stopBandLoop(x[from:], limit)
}

// squareRoot sets dst = √x.
func squareRoot(dst []float32, x []float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			squareRootAVX512(dst[from:to], x[from:to])
		} else {
			squareRootAVX2(dst[from:to], x[from:to])
		}
		from = to
	}
	squareRootLoop(dst[from:], x[from:])
}

// weighResidual turns a prediction above the background into 2·precision·error, and returns Σ precision·error².
func weighResidual(prediction []float32, observed []float32, precision []float32, background float32) (sum float64) {
	from := 0
	for whole := len(prediction) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := min(whole, from+2048)
		if simd.Active == simd.AVX512 {
			sum += weighResidualAVX512(prediction[from:to], observed[from:to], precision[from:to], background)
		} else {
			sum += weighResidualAVX2(prediction[from:to], observed[from:to], precision[from:to], background)
		}
		from = to
	}
	sum += weighResidualLoop(prediction[from:], observed[from:], precision[from:], background)
	return sum
}

// acquit sets sound = seen where less than a share of the height is unexplained.
func acquit(sound []float32, seen []float32, height []float32, unexplained []float32, share float32) {
	from := 0
	for whole := len(sound) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			acquitAVX512(sound[from:to], seen[from:to], height[from:to], unexplained[from:to], share)
		} else {
			acquitAVX2(sound[from:to], seen[from:to], height[from:to], unexplained[from:to], share)
		}
		from = to
	}
	acquitLoop(sound[from:], seen[from:], height[from:], unexplained[from:], share)
}

// beyondNoise sets x = |x| − √(multiple·variance).
func beyondNoise(x []float32, variance []float32, multiple float32) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			beyondNoiseAVX512(x[from:to], variance[from:to], multiple)
		} else {
			beyondNoiseAVX2(x[from:to], variance[from:to], multiple)
		}
		from = to
	}
	beyondNoiseLoop(x[from:], variance[from:], multiple)
}

// laplacian sets dst = keep·here + gain·(how far each pixel stands above its four neighbours together).
func laplacian(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32, keep float32, gain float32) {
	from := 0
	for whole := len(dst) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			laplacianAVX512(dst[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to], keep, gain)
		} else {
			laplacianAVX2(dst[from:to], here[from:to], left[from:to], right[from:to], up[from:to], down[from:to], keep, gain)
		}
		from = to
	}
	laplacianLoop(dst[from:], here[from:], left[from:], right[from:], up[from:], down[from:], keep, gain)
}

// inverseRoot sets x = 1/√(|x| + shift).
func inverseRoot(x []float32, shift float32) {
	from := 0
	for whole := len(x) &^ 15; from < whole && simd.Active != simd.Portable; {
		to := whole
		if simd.Active == simd.AVX512 {
			inverseRootAVX512(x[from:to], shift)
		} else {
			inverseRootAVX2(x[from:to], shift)
		}
		from = to
	}
	inverseRootLoop(x[from:], shift)
}
