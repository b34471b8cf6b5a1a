// Code generated from loops.go by internal/kernel/asmgen/loops. DO NOT EDIT.

//go:build !amd64

package deblur

func threeTapsAVX2(dst []float32, before []float32, here []float32, after []float32) {
	panic("amd64 only")
}

func threeTapsAVX512(dst []float32, before []float32, here []float32, after []float32) {
	panic("amd64 only")
}

func wienerAVX2(gain []float32, power []float32, roughness []float32, share []float32, weight float32) (sum float64) {
	panic("amd64 only")
}

func wienerAVX512(gain []float32, power []float32, roughness []float32, share []float32, weight float32) (sum float64) {
	panic("amd64 only")
}

func sumRootsAVX2(x []float32, weight []float32) (sum float64) { panic("amd64 only") }

func sumRootsAVX512(x []float32, weight []float32) (sum float64) { panic("amd64 only") }

func keepEdgesAVX2(across []float32, down []float32, u []float32, right []float32, below []float32, threshold float32) {
	panic("amd64 only")
}

func keepEdgesAVX512(across []float32, down []float32, u []float32, right []float32, below []float32, threshold float32) {
	panic("amd64 only")
}

func convergeAVX2(dst []float32, across []float32, fromLeft []float32, down []float32, fromAbove []float32) {
	panic("amd64 only")
}

func convergeAVX512(dst []float32, across []float32, fromLeft []float32, down []float32, fromAbove []float32) {
	panic("amd64 only")
}

func solveBinsAVX2(solutionRe []float32, solutionIm []float32, re []float32, im []float32, dataRe []float32, dataIm []float32, power []float32, roughness []float32, weight float32) {
	panic("amd64 only")
}

func solveBinsAVX512(solutionRe []float32, solutionIm []float32, re []float32, im []float32, dataRe []float32, dataIm []float32, power []float32, roughness []float32, weight float32) {
	panic("amd64 only")
}

func emphasiseAVX2(dst []float32, roughness []float32, optics []float32, second float32) {
	panic("amd64 only")
}

func emphasiseAVX512(dst []float32, roughness []float32, optics []float32, second float32) {
	panic("amd64 only")
}

func expectPowerAVX2(dst []float32, re []float32, im []float32, emphasis []float32, optics []float32, power []float32, roughness []float32, covariance float32, stiffness float32, smooth float32) {
	panic("amd64 only")
}

func expectPowerAVX512(dst []float32, re []float32, im []float32, emphasis []float32, optics []float32, power []float32, roughness []float32, covariance float32, stiffness float32, smooth float32) {
	panic("amd64 only")
}

func scatterAVX2(share []float32, emphasis []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32) (sum float64) {
	panic("amd64 only")
}

func scatterAVX512(share []float32, emphasis []float32, aRe []float32, aIm []float32, bRe []float32, bIm []float32) (sum float64) {
	panic("amd64 only")
}

func descendAVX2(taps []float32, ahead []float32, product []float32, target []float32, step []float32, momentum float32) {
	panic("amd64 only")
}

func descendAVX512(taps []float32, ahead []float32, product []float32, target []float32, step []float32, momentum float32) {
	panic("amd64 only")
}

func curvatureAVX2(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32) {
	panic("amd64 only")
}

func curvatureAVX512(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32) {
	panic("amd64 only")
}

func imputeAVX2(dst []float32, observed []float32, residual []float32, weight []float32) {
	panic("amd64 only")
}

func imputeAVX512(dst []float32, observed []float32, residual []float32, weight []float32) {
	panic("amd64 only")
}

func clampedProductAVX2(dst []float32, residual []float32, weight []float32) { panic("amd64 only") }

func clampedProductAVX512(dst []float32, residual []float32, weight []float32) { panic("amd64 only") }

func clearAboveAVX2(mask []float32, x []float32, limit float32) { panic("amd64 only") }

func clearAboveAVX512(mask []float32, x []float32, limit float32) { panic("amd64 only") }

func patchAVX2(sums []float32, weight []float32, original []float32) { panic("amd64 only") }

func patchAVX512(sums []float32, weight []float32, original []float32) { panic("amd64 only") }

func censorAVX2(trust []float32, seen []float32, observed []float32, residual []float32, saturated float32) {
	panic("amd64 only")
}

func censorAVX512(trust []float32, seen []float32, observed []float32, residual []float32, saturated float32) {
	panic("amd64 only")
}

func lowerAVX2(dst []float32, x []float32) { panic("amd64 only") }

func lowerAVX512(dst []float32, x []float32) { panic("amd64 only") }

func clearPatchesAVX2(seen []float32, sound []float32, near []float32, density []float32, limit float32) {
	panic("amd64 only")
}

func clearPatchesAVX512(seen []float32, sound []float32, near []float32, density []float32, limit float32) {
	panic("amd64 only")
}

func clearPeaksAVX2(mask []float32, here []float32, left []float32, right []float32, up []float32, down []float32, pixel []float32, mean []float32, limit float32, share float32) {
	panic("amd64 only")
}

func clearPeaksAVX512(mask []float32, here []float32, left []float32, right []float32, up []float32, down []float32, pixel []float32, mean []float32, limit float32, share float32) {
	panic("amd64 only")
}

func countWithinAVX2(x []float32, low float32, high float32) (sum float64) { panic("amd64 only") }

func countWithinAVX512(x []float32, low float32, high float32) (sum float64) { panic("amd64 only") }

func whittleAVX2(inverse []float32, ratio []float32, measured []float32, signal []float32, noise []float32, scene float32, level float32) {
	panic("amd64 only")
}

func whittleAVX512(inverse []float32, ratio []float32, measured []float32, signal []float32, noise []float32, scene float32, level float32) {
	panic("amd64 only")
}

func whitenerAVX2(power []float32, variance []float32) { panic("amd64 only") }

func whitenerAVX512(power []float32, variance []float32) { panic("amd64 only") }

func variancesAVX2(dst []float32, signal []float32, base float32, growth float32) {
	panic("amd64 only")
}

func variancesAVX512(dst []float32, signal []float32, base float32, growth float32) {
	panic("amd64 only")
}

func stabiliseAVX2(dst []float32, x []float32, dark float32, growth float32) { panic("amd64 only") }

func stabiliseAVX512(dst []float32, x []float32, dark float32, growth float32) { panic("amd64 only") }

func unstabiliseAVX2(x []float32, dark float32, growth float32) { panic("amd64 only") }

func unstabiliseAVX512(x []float32, dark float32, growth float32) { panic("amd64 only") }

func stopBandAVX2(x []float32, limit float32) { panic("amd64 only") }

func stopBandAVX512(x []float32, limit float32) { panic("amd64 only") }

func squareRootAVX2(dst []float32, x []float32) { panic("amd64 only") }

func squareRootAVX512(dst []float32, x []float32) { panic("amd64 only") }

func weighResidualAVX2(prediction []float32, observed []float32, precision []float32, background float32) (sum float64) {
	panic("amd64 only")
}

func weighResidualAVX512(prediction []float32, observed []float32, precision []float32, background float32) (sum float64) {
	panic("amd64 only")
}

func acquitAVX2(sound []float32, seen []float32, height []float32, unexplained []float32, share float32) {
	panic("amd64 only")
}

func acquitAVX512(sound []float32, seen []float32, height []float32, unexplained []float32, share float32) {
	panic("amd64 only")
}

func beyondNoiseAVX2(x []float32, variance []float32, multiple float32) { panic("amd64 only") }

func beyondNoiseAVX512(x []float32, variance []float32, multiple float32) { panic("amd64 only") }

func laplacianAVX2(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32, keep float32, gain float32) {
	panic("amd64 only")
}

func laplacianAVX512(dst []float32, here []float32, left []float32, right []float32, up []float32, down []float32, keep float32, gain float32) {
	panic("amd64 only")
}

func inverseRootAVX2(x []float32, shift float32) { panic("amd64 only") }

func inverseRootAVX512(x []float32, shift float32) { panic("amd64 only") }
